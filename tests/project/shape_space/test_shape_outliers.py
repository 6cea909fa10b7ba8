import numpy as np
import pytest
from msgspec.structs import replace

from gcm_studio.errors import StudioError
from gcm_studio.model.records import ItemSide
from gcm_studio.project.shape_space.outliers import fix_outlier, shape_outliers
from gcm_studio.project.shape_space.space import shape_space
from tests.support.shape_studies import marks_of, put, scattered, study_of

CLEAN = shape_space(study_of(scattered()))


def fixed(study, cause):
    """The one outlier with a cause, and the space after its fix, which must leave none."""
    space = shape_space(study)
    (outlier,) = (one for one in shape_outliers(space) if one.cause)
    assert (outlier.item, outlier.cause) == ("s0", cause)
    after = shape_space(put(study, fix_outlier(space, outlier, "reviewer").put))
    assert not any(one.cause for one in shape_outliers(after))
    assert after.study.data("s0").marks == study.data("s0").marks
    return outlier, after


def test_clean_specimens_are_ranked_with_no_cause_and_no_fix():
    outliers = shape_outliers(CLEAN, 5)
    assert [one.distance for one in outliers] == sorted(CLEAN.distances, reverse=True)[:5]
    assert not any(one.cause or one.fix for one in outliers)
    with pytest.raises(StudioError, match="has no fix"):
        fix_outlier(CLEAN, outliers[0], "reviewer")


@pytest.mark.parametrize("pair", [[2, 3], [0, 2], [4, 5]])
def test_swapped_landmarks_are_swapped_back(pair):
    shapes = scattered()
    shapes[0, pair] = shapes[0, pair[::-1]]
    outlier, after = fixed(study_of(shapes), "swap")
    assert outlier.landmarks == tuple(f"L{k}" for k in pair)
    np.testing.assert_allclose(after.distances, CLEAN.distances)


def test_only_the_annotator_who_swapped_is_corrected():
    shapes = scattered()
    study = study_of(shapes, *marks_of(shapes[:1, [0, 1, 3, 2, 4, 5, 6]], "ben"))
    outlier, after = fixed(study, "swap")
    assert "as marked by ben" in outlier.why
    np.testing.assert_allclose(after.distances, CLEAN.distances)


def test_a_stray_point_moves_to_its_estimate_and_is_flagged():
    shapes = scattered()
    shapes[0, 5] += (40, -30)
    _, after = fixed(study_of(shapes), "stray")
    assert np.argwhere(after.estimated).tolist() == [[0, 5]]
    assert abs(after.used.points[0, 5] - scattered()[0, 5]).max() < 5


def test_a_stray_mark_is_excluded_where_another_annotator_has_it_right():
    shapes = scattered()
    stray = shapes[:1].copy()
    stray[0, 5] += (80, -60)
    _, after = fixed(study_of(shapes, *marks_of(stray, "ben")), "stray")
    np.testing.assert_allclose(after.distances, CLEAN.distances)


def test_a_lone_mirror_image_ranks_first_until_it_is_confirmed():
    shapes = scattered()
    shapes[0] *= (-1, 1)
    outlier, after = fixed(study_of(shapes), "mirror")
    assert outlier.beyond
    assert outlier.distance > 0.5
    np.testing.assert_allclose(after.distances, CLEAN.distances)


def test_a_side_that_the_marks_contradict_is_changed():
    study = study_of(scattered())
    _, after = fixed(put(study, [ItemSide("s0", study.settings.reflected_side)]), "mirror")
    np.testing.assert_allclose(after.distances, CLEAN.distances)


@pytest.mark.parametrize("wrong", [0.2, 0.007])
def test_a_wrong_scale_is_found_though_the_shape_is_usual(wrong):
    study = study_of(scattered(), scales=[wrong] + [0.02] * 19)
    _, after = fixed(study, "scale")
    assert after.study.items["s0"] == replace(study.items["s0"], scale=after.used.scales[0])
    assert after.used.scales[0] == pytest.approx(0.02)
    assert shape_outliers(shape_space(study), 1)[-1].cause == "scale"
