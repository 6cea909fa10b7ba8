import pytest

from gcm_studio.project.orientation.mirror_images import mirror_images
from tests.support.wings import wing_records


@pytest.mark.parametrize(
    ("command", "verdict", "mirrored"),
    [
        ("keep", "Mirror image", {"w2"}),
        ("not mirrored", "Not mirrored", set()),
        ("exclude", "Excluded", set()),
        ("swap", "Swapped", None),
    ],
)
def test_a_mirror_image_is_settled_by_a_button(launch, make_project, command, verdict, mirrored):
    user = launch(make_project(wing_records(mirrored=("w2",), paired=True)))
    user.open_tab("Review")
    user.settle()
    queue = user.view.queue
    assert not queue.buttons["not mirrored"].isVisible()
    queue.step(1, pytest.fail)
    user.settle()
    assert (queue.current.kind, user.view.workspace.item) == ("mirror", "w2")
    user.push(queue.buttons[command])
    user.settle()
    assert {one.verdict for one in queue.corrections} == {verdict}
    if mirrored is None:
        assert len(queue.corrections) == 4  # two pairs of each of two annotators
    else:
        assert mirror_images(user.view.workspace.study).items == mirrored
        assert not [one for one in queue.outliers if one.kind == "mirror"]
