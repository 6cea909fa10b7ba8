import pytest
from PIL import Image

from gcm_studio.errors import InputError


def write_image(importer, name, size=(40, 30), **options):
    Image.new("RGB", size).save(importer.write(name, ""), **options)


def links(importer):
    return {item.name: item.image for item in importer.study.items.values()}


def test_a_folder_of_images_gives_upright_items_in_natural_order(importer):
    exif = Image.Exif()
    exif[0x0112] = 6
    write_image(importer, "写真/leaf 10.JPG", exif=exif)
    write_image(importer, "写真/leaf 2.png")
    importer.write("写真/broken.png", "not an image")
    plan = importer.files("写真")
    assert [(i.image, i.width, i.height) for i in importer.study.items.values()] == [
        ("../写真/leaf 2.png", 40, 30),
        ("../写真/leaf 10.JPG", 30, 40),
    ]
    assert "broken.png" in plan.warnings[0]
    assert importer.files("写真").records == ()


@pytest.mark.parametrize("steps", [["m.csv", "photos"], ["photos", "m.csv"], ["."]])
def test_images_and_marks_meet_by_name_in_any_order(importer, steps):
    importer.write("m.csv", "shape,landmark,x,y / axe-2.20,tip,1,2")
    write_image(importer, "photos/Axe-2.20.png")
    for step in steps:
        importer.files(step)
    (item,) = importer.study.items.values()
    assert item.image == "../photos/Axe-2.20.png"
    assert importer.study.data(item.id).marks


@pytest.mark.parametrize("steps", [["one", "two"], ["."]])
def test_different_images_of_one_name_stay_apart(importer, steps):
    write_image(importer, "one/a.png")
    write_image(importer, "two/a.png", (9, 9))
    for step in steps:
        importer.files(step)
    assert list(links(importer).values()) == ["../one/a.png", "../two/a.png"]


def test_a_moved_image_is_linked_again(importer):
    write_image(importer, "old/a.png")
    importer.files("old")
    (importer.folder / "old").rename(importer.folder / "new")
    importer.files("new")
    assert links(importer) == {"a.png": "../new/a.png"}


def test_a_figure_beside_a_table_is_no_item(importer):
    importer.write("m.csv", "shape,landmark,x,y / a,tip,1,2")
    write_image(importer, "figure.png")
    assert importer.files(".").warnings == ("Skipped 1 image that no file names: figure.png.",)
    assert links(importer) == {"a": ""}


def test_a_folder_with_nothing_usable_is_refused(importer):
    importer.write("notes.docx", "words")
    with pytest.raises(InputError, match=r"nothing here can be imported.*notes\.docx"):
        importer.files(".")
