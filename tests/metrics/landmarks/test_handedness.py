import numpy as np
import pytest

from gcm_studio.metrics.landmarks.handedness import handedness

WING = np.array([0, 3 + 1j, 6 + 1.6j, 9 + 1.2j, 10, 8 - 2j, 5 - 2.6j, 2 - 1.2j, 4 + 0.2j, 6 - 1j])
FACE = np.array([4j, -4j, -2 + 2j, 2 + 2j, -1.5 - 2j, 1.5 - 2j, -3, 3])  # pairs follow the midline


def specimens(shape, count, mirrored=(), noise=0.1, seed=0):
    random = np.random.default_rng(seed)
    shapes = shape + noise * (random.normal(size=(count, len(shape), 2)) @ [1, 1j])
    shapes[list(mirrored)] = shapes[list(mirrored)].conj()
    poses = random.uniform(1, 9, (count, 1)) * np.exp(1j * random.uniform(0, 7, (count, 1)))
    return shapes * poses + random.uniform(0, 500, (count, 1))


def mirrored(shapes):
    return np.flatnonzero(handedness(shapes) < 0).tolist()


@pytest.mark.parametrize("shape", [WING, FACE, WING[[0, 2, 6]]])
def test_mirror_images_are_found_in_any_pose(shape):
    assert mirrored(specimens(shape, 30, [0, 7, 8])) == [0, 7, 8]


def test_of_two_halves_the_first_specimens_is_not_the_mirrored_one():
    assert mirrored(specimens(WING, 10, range(5))) == [5, 6, 7, 8, 9]
    assert mirrored(specimens(WING, 2, [1])) == [1]


def test_no_specimen_needs_all_its_landmarks():
    shapes = specimens(WING, 20, [3, 4])
    for row in range(20):
        shapes[row, [row % 10, (row + 3) % 10]] = np.nan
    shapes[9, 2:] = np.nan
    assert mirrored(shapes) == [3, 4]
    assert handedness(shapes)[9] == 0


def test_a_misplaced_landmark_neither_makes_nor_hides_a_mirror_image():
    shapes = specimens(WING, 20, [3])
    for row in (3, 5):
        shapes[row, 6] += 4 * (shapes[row, 2] - shapes[row, 6])
    assert mirrored(shapes) == [3]


def test_one_swapped_pair_of_several_is_no_mirror_image():
    shapes = specimens(FACE, 20)
    shapes[4, [6, 7]] = shapes[4, [7, 6]]
    assert mirrored(shapes) == []


@pytest.mark.parametrize("count", [3, 5, 9])
def test_shapes_that_bend_either_way_from_a_line_have_no_side(count):
    random, along = np.random.default_rng(count), np.linspace(-1, 1, count)
    bent = along + 0.2j * random.normal(size=(40, 1)) * along**2
    assert not handedness(bent).any()
    assert mirrored(specimens(along + 0j, 40, noise=0.03)) == []


def test_too_little_to_compare_gives_no_answer():
    assert handedness(WING[None]).tolist() == [0]
    assert not handedness(np.zeros((4, 5), complex)).any()
    assert not handedness(specimens(WING[:2], 6)).any()
