from PIL import Image

from gcm_studio.project.importing import import_into
from gcm_studio.ui.exporting.split_dialog import SplitDialog


def test_a_data_set_is_split_and_exported_with_its_images(launch, tmp_path):
    (tmp_path / "photos").mkdir()
    rows = ["image,class,xmin,ymin,xmax,ymax", *(f"{n}.png,cat,1,1,5,5" for n in range(10))]
    (tmp_path / "boxes.csv").write_text("\n".join(rows))
    for n in range(10):
        Image.new("L", (8, 8), n).save(tmp_path / "photos" / f"{n}.png")
    import_into(tmp_path / "pets.gcm", [tmp_path / "boxes.csv", tmp_path / "photos"])
    user = launch(tmp_path / "pets.gcm")
    user.press("Ctrl+E")
    export = user.dialog
    assert not export.splits.isVisible()
    export.format.setCurrentText("YOLO labels")
    export.path.setText("set")
    export.images.choose("copy")
    user.settle()
    user.push(export.splits.make)
    asking = export.findChild(SplitDialog)
    asking.shares.insert("70/40")  # as typing does, in place of the default
    user.settle()
    assert "add up to 110" in asking.status.text()
    assert not asking.go.isEnabled()
    asking.shares.setText("70/30")
    user.settle()
    user.push(asking.go)
    assert export.splits.counts.text() == "train 7, val 3"
    user.push(export.go)
    user.settle()
    assert len(list((tmp_path / "set" / "images" / "val").iterdir())) == 3
