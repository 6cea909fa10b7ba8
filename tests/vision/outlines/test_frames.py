import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from gcm_studio.vision.outlines.silhouette import find_silhouette
from gcm_studio.vision.outlines.threshold_checks import threshold_signs
from gcm_studio.vision.outlines.thresholding import Foreground, Threshold

LEAF = (90, 70, 230, 150)
FRAMES = {
    "one pixel": [((0, 0, 319, 219), 0, 1)],
    "wide": [((0, 0, 319, 219), 0, 30)],
    "grey": [((0, 0, 319, 219), 110, 6)],
    "inset": [((8, 8, 311, 211), 0, 3)],
    "inset hairline": [((8, 8, 311, 211), 0, 1)],
    "double": [((0, 0, 319, 219), 0, 3), ((7, 7, 312, 212), 0, 2)],
    "one side": [((0, 188, 319, 219), 0, 32)],
    "two sides": [((0, 0, 319, 24), 0, 25), ((0, 195, 319, 219), 0, 25)],
    "a corner": [((0, 0, 319, 19), 0, 20), ((0, 0, 19, 219), 0, 20)],
    "three sides": [((0, 0, 319, 230), 0, 4)],
}


def scan(bands, leaf=LEAF):
    image = Image.new("L", (320, 220), 250)
    draw = ImageDraw.Draw(image)
    draw.ellipse((*leaf[:2], leaf[2] - 1, leaf[3] - 1), fill=30)
    for box, shade, width in bands:
        draw.rectangle(box, outline=shade, width=width)
    return image


def extent(image, channel="brightness"):
    shades = Foreground.of(np.asarray(image), channel)
    found = find_silhouette(shades, Threshold(channel))
    assert not threshold_signs(shades, Threshold(channel), found).others
    return (*found.vertices.min(axis=0), *found.vertices.max(axis=0))


@pytest.mark.parametrize("light_on_dark", [False, True])
@pytest.mark.parametrize("frame", FRAMES)
def test_the_object_is_outlined_and_not_its_frame(frame, light_on_dark):
    image = scan(FRAMES[frame])
    assert extent(ImageOps.invert(image) if light_on_dark else image) == pytest.approx(LEAF, abs=1)


@pytest.mark.parametrize("channel", ["brightness", "colour"])
@pytest.mark.parametrize("frame", ["one pixel", "wide", "inset", "a corner"])
def test_a_frame_is_found_in_a_blurred_jpeg(frame, channel):
    file = io.BytesIO()
    blurred = scan(FRAMES[frame]).filter(ImageFilter.GaussianBlur(0.8))
    ImageOps.colorize(blurred, "darkgreen", "white").save(file, "JPEG", quality=70)
    assert extent(Image.open(file), channel) == pytest.approx(LEAF, abs=1.5)


def test_a_slanting_frame_is_found():
    image = scan([((0, 0, 319, 219), 0, 8)]).rotate(0.7, fillcolor=0)
    assert extent(image) == pytest.approx(LEAF, abs=1.5)


def test_an_object_that_meets_the_frame_ends_there():
    image = scan([((0, 0, 319, 219), 0, 5)], leaf=(-30, 70, 150, 150))
    assert extent(image) == pytest.approx((5, 70, 150, 150), abs=1)


@pytest.mark.parametrize("bands", [[], FRAMES["one pixel"]])
@pytest.mark.parametrize("card", [(10, 10, 310, 210), (10, 10, 310, 100), (20, 60, 300, 160)])
def test_the_margin_round_a_rectangular_object_is_no_frame(card, bands):
    image = scan(bands, leaf=(100, 70, 110, 80))
    ImageDraw.Draw(image).rectangle((*card[:2], card[2] - 1, card[3] - 1), fill=30)
    assert extent(image) == pytest.approx(card, abs=1)
