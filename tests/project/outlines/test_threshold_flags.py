"""Which outlines from a threshold are flagged."""

from PIL import Image, ImageDraw

from gcm_studio.model.records import Item
from gcm_studio.model.study import Study
from gcm_studio.project.outlines.batch import Outlining, make_outlines


def test_wrong_outlines_are_flagged_and_a_label_in_every_image_is_not(tmp_path):
    items = [Item(str(k), str(k), k, f"{k}.png", 240, 160) for k in range(8)]
    for item in items:
        image = Image.new("L", (240, 160), 20)
        draw = ImageDraw.Draw(image)
        draw.rectangle((12, 12, 50, 40), fill=220)
        if item.id == "1":  # a dim tip
            draw.polygon([(180, 80), (225, 95), (180, 110)], fill=95)
        draw.ellipse((90 + item.order, 60, 190, 130), fill=220)
        if item.id == "2":  # a bracket that is larger than the specimen
            draw.line([(25, 140), (25, 25), (220, 25)], fill=220, width=26)
        image.save(tmp_path / item.image)
    study = Study().with_records({item.key: item for item in items})
    assert make_outlines(study, tmp_path, Outlining()).warnings == {
        "1": "A faint part may be cut off.",
        "2": "The largest of 2 objects.",
    }
