import threading

from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.proposals.propagation import propagate
from tests.support.pixel_method import (
    CURVES,
    EXPECTED,
    project_with_images,
    register_pixel_method,
)


def test_a_method_reads_pixels_off_the_windows_thread(tmp_path, monkeypatch, launch):
    values, threads = register_pixel_method(monkeypatch)
    folder = project_with_images(tmp_path)
    with OpenProject.open(folder) as project:
        project.add_import((), propagate(project.study, method="pixel")[1])
    values.clear()
    threads.clear()

    user = launch(folder)
    user.open_tab("Propose")
    user.workspace.go_to(item="s4")
    user.settle()
    start = user.view.points()["c"]
    user.drag(start, CURVES[4].at(user.view.proposals.landmarks["c"].position + 0.03))
    user.settle()
    assert {(0, 100), (4, 104)} <= values <= EXPECTED
    assert threading.main_thread() not in threads
