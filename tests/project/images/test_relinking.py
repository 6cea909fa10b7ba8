import unicodedata

import pytest
from PIL import Image

from gcm_studio.model.records import Item
from gcm_studio.project.images.relinking import lost_images, search_folder
from gcm_studio.project.open_project import OpenProject


@pytest.fixture
def search(tmp_path):
    def run(links, files):
        for name, shade in files.items():
            (tmp_path / "new" / name).parent.mkdir(parents=True, exist_ok=True)
            Image.new("L", (4, 3), shade).save(tmp_path / "new" / name)
        with OpenProject.create(tmp_path / "s.gcm") as project:
            project.add_import([Item(one, one, 0, f"../old/{one}", 4, 3) for one in links], [])
            lost = lost_images(project.study, project.folder)
            result = search_folder(project.study, project.folder, lost, tmp_path / "new")
        found = {item: one.link.removeprefix("../new/") for item, one in result.found.items()}
        return found, result.left

    return run


def test_files_of_one_name_go_to_the_items_of_their_folders(search):
    found, left = search(["a/1.png", "b/1.png", "c/1.png"], {"a/1.png": 0, "b/1.png": 9})
    assert found == {"a/1.png": "a/1.png", "b/1.png": "b/1.png"}
    assert "another image" in left["c/1.png"]


def test_copies_are_one_file_but_different_files_are_not_guessed_between(search):
    files = {"x/1.png": 0, "y/1.png": 0, "x/2.png": 0, "y/2.png": 9}
    found, left = search(["1.png", "2.png"], files)
    assert found == {"1.png": "x/1.png"}
    assert "2 different files" in left["2.png"]


def test_case_and_the_form_of_accents_do_not_matter(search):
    found, _ = search(["Ål.PNG"], {unicodedata.normalize("NFD", "ål.png"): 0})
    assert list(found) == ["Ål.PNG"]
