import numpy as np
import pytest

from gcm_studio.vision.boxes.anchors import moved, offsets
from gcm_studio.vision.boxes.descriptors import DescribedImage, SummedArea, turned_offsets
from tests.support.counters import counters

BOX, OBJECT = np.array([[20.0, 30, 56, 58]]), np.array([[25.0, 28, 50, 66]])


def described(pixels):
    grid = pixels[..., :2].astype(np.float32) / 255
    return DescribedImage(np.ascontiguousarray(pixels), grid, grid)


def turned(pixels, boxes, symmetry):
    height, width = pixels.shape[:2]
    if symmetry & 1:
        pixels, boxes = pixels[:, ::-1], boxes[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [width, 0] * 2
    if symmetry & 2:
        pixels, boxes = pixels[::-1], boxes[:, [0, 3, 2, 1]] * [1, -1, 1, -1] + [0, height] * 2
    return (pixels.swapaxes(0, 1), boxes[:, [1, 0, 3, 2]]) if symmetry & 4 else (pixels, boxes)


def test_means_count_parts_of_cells_and_continue_the_edge():
    table = SummedArea(np.float32([[[0], [4]], [[8], [12]]]), width=20, height=20)
    means = table.means(np.array([[-10.0, 0, 15]]), np.array([[0.0, 10, 20]]))
    assert means[0, ..., 0] == pytest.approx(np.array([[0, 4 / 3], [8, 28 / 3]]))


@pytest.mark.parametrize("symmetry", range(8))
def test_a_turned_descriptor_is_that_of_the_turned_image(symmetry):
    pixels = counters(0)[0]
    other, (box, target) = turned(pixels, np.vstack([BOX, OBJECT]), symmetry)
    expected = described(other).describe(box[None], 4)
    found = described(pixels).describe(BOX, 4).turned(symmetry)
    for part, wanted in zip(found.parts(), expected.parts(), strict=True):
        assert part == pytest.approx(wanted, abs=0.03)
    by = turned_offsets(offsets(BOX, OBJECT), symmetry)
    assert moved(box[None], by)[0] == pytest.approx(target)


def test_anchors_are_described_as_any_box_is():
    image = described(counters(0)[0])
    ((boxes, dense),) = image.anchors(np.array([30.0, 20]), 4)
    assert (boxes.min(axis=0)[:2] <= 0).all()
    assert (boxes.max(axis=0)[2:] >= [128, 96]).all()
    for part, wanted in zip(dense.parts(), image.describe(boxes, 4).parts(), strict=True):
        np.testing.assert_allclose(part, wanted, atol=0.02)
