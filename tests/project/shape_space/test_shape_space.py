import numpy as np
import pytest
from msgspec.structs import replace

from gcm_studio.errors import StudioError
from gcm_studio.model.records import ItemSide, Landmark, ProtocolCurve, Trace
from gcm_studio.project.shape_space.space import ShapeOptions, ShapeSpaceCache, shape_space
from tests.support.shape_studies import FLAG, marks_of, put, scattered, study_of


def test_place_size_and_rotation_change_no_distance():
    shapes = scattered()
    turns = np.exp(np.arange(20) * (0.05 + 1j))[:, None]
    moved = (shapes[..., 0] + 1j * shapes[..., 1]) * turns + 7
    one, other = (
        shape_space(study_of(shapes)),
        shape_space(study_of(np.dstack([moved.real, moved.imag]))),
    )
    np.testing.assert_allclose(other.distances, one.distances)
    np.testing.assert_allclose(other.centroid_size, one.centroid_size * abs(turns[:, 0]))
    assert len(one.explained) == 2 * len(FLAG) - 4


def test_the_shape_at_a_specimens_scores_is_that_specimen():
    space = shape_space(study_of(scattered()))
    np.testing.assert_allclose(space.shape_at(dict(enumerate(space.scores[3]))), space.aligned[3])


def test_axes_keep_their_signs_where_a_fresh_analysis_flips_them():
    shapes, cache, live, fresh = scattered(), ShapeSpaceCache(), [], []
    shapes[::2, 1] += (9, 0)
    shapes[::2, 4] -= (9, 0)
    for step in np.linspace(-4, 4, 5):
        study = study_of(
            shapes
            + step
            * (np.arange(20) % 2 == 0)[:, None, None]
            * np.outer(np.eye(7)[1] + np.eye(7)[4], (1, 0))
        )
        live.append(cache.of(study).scores[0, 0] > 0)
        fresh.append(shape_space(study).scores[0, 0] > 0)
    assert (len(set(live)), len(set(fresh))) == (1, 2)


def test_a_live_analysis_follows_edits_and_a_change_of_side():
    shapes, cache = scattered(110), ShapeSpaceCache()
    study = study_of(shapes)
    assert cache.of(study) is cache.of(study)
    for first, mirrored in ((shapes[0] ** 1.01, False), (shapes[0] * (-1, 1), True)):
        study = put(study, marks_of(first[None]))
        live = cache.of(study)
        np.testing.assert_allclose(live.distances, shape_space(study).distances)
        assert live.mirrored.tolist() == [mirrored] + [False] * 109


def test_mirror_images_are_reflected_unless_asked_not_to():
    shapes = scattered()
    plain = shape_space(study_of(shapes))
    shapes[:4] *= (-1, 1)
    space = shape_space(study_of(shapes))
    np.testing.assert_allclose(space.distances, plain.distances)
    assert "Reflected 4 specimens" in space.remarks[0]
    assert "Not reflected" in shape_space(study_of(shapes), ShapeOptions(reflect=False)).remarks[0]


def test_a_specimen_of_the_other_side_has_its_pairs_relabelled():
    face = np.array([[-50.0, 0], [60, 5], [0, 80], [4, -40], [0, 30]])
    shapes = scattered(typical=face, sd=0.5)
    plain = shape_space(study_of(shapes))
    shapes[0] = (shapes[0] * (-1, 1))[[1, 0, 2, 3, 4]]
    pairs = [Landmark("L0", "L0", 0, pair="L1"), Landmark("L1", "L1", 1, pair="L0")]
    study = study_of(shapes, *pairs)
    study = put(study, [ItemSide("s0", study.settings.reflected_side)])
    np.testing.assert_allclose(shape_space(study).distances, plain.distances)


def test_absent_landmarks_are_left_out_and_counted_or_estimated_and_flagged():
    shapes = scattered(sd=0.2)
    shapes[2] = FLAG @ [[1.2, 0.1], [0, 0.9]]
    whole = shape_space(study_of(shapes))
    shapes[2, 5] = np.nan
    omitted = shape_space(study_of(shapes))
    assert omitted.left_out == {"s2": "Lacks L5"}
    assert "Left out 1 specimen (s2) for lack of L5" in omitted.remarks[0]
    estimated = shape_space(study_of(shapes), ShapeOptions(missing="estimate"))
    assert np.argwhere(estimated.estimated).tolist() == [[2, 5]]
    np.testing.assert_allclose(estimated.aligned, whole.aligned, atol=1e-3)


def test_repeats_lie_where_they_would_as_specimens():
    shapes = scattered(sd=4)
    errors = np.random.default_rng(5).normal(0, 0.5, shapes.shape)
    errors[10:] = 0
    study = study_of(shapes + errors, *marks_of((shapes - errors)[:10], "ben"))
    space = shape_space(study)
    repeats = space.repeats
    assert repeats.row.tolist() == np.repeat(range(10), 2).tolist()
    assert repeats.annotator == ("ana", "ben") * 10
    np.testing.assert_allclose(
        repeats.scores.reshape(10, 2, -1).mean(axis=1), space.scores[:10], atol=1e-4
    )
    assert repeats.share == pytest.approx(
        2 * repeats.distances @ repeats.distances / 20 / space.total_variance, 1e-2
    )


def test_unscaled_specimens_have_no_size_in_mm_and_a_message():
    space = shape_space(study_of(scattered(4), scales=[0.5, None, 0.5, 0.5]))
    assert space.unit == "mm"
    np.testing.assert_allclose(space.centroid_size, space.own_size * [0.5, np.nan, 0.5, 0.5])
    assert "no scale (s1). Set the scale" in space.remarks[0]


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        (scattered(2), "needs 3 specimens with every point, and has 2. Mark more"),
        (scattered(5)[:, :2], "needs 3 points, and the protocol gives 2. Add landmarks"),
        (np.array([FLAG, 2 * FLAG, FLAG + 3]), "have the same shape"),
        (np.array([FLAG, FLAG**2, 0 * FLAG + 0.1]), r"\(s2\) with all points in one place"),
    ],
)
def test_a_study_with_no_shape_space_is_told_what_to_do(shapes, message):
    with pytest.raises(StudioError, match=message):
        shape_space(study_of(shapes))


def traced(shapes, count=None):
    """With a curve from L0 to L1, through a point that strays along it."""
    bulges = np.random.default_rng(2).normal((45, -30), (8, 1), (len(shapes), 2))
    traces = [
        Trace(f"s{row}", "ana", "c", tuple(np.r_[own[0], own[0] + bulge, own[1]].tolist()))
        for row, (own, bulge) in enumerate(zip(shapes[:count], bulges, strict=False))
    ]
    return study_of(shapes, ProtocolCurve("c", "edge", start="L0", end="L1", points=5), *traces)


def test_a_curve_that_hardly_a_specimen_has_is_left_out():
    space = shape_space(traced(scattered(6), 2))
    assert (len(space.items), len(space.point_names)) == (6, 7)
    assert "Left out edge" in space.remarks[0]


def test_sliding_is_the_same_on_a_mirror_image_and_on_an_identical_repeat():
    study, options = traced(scattered(8)), ShapeOptions(sliding="procrustes")
    plain = shape_space(study, options)
    assert plain.total_variance < shape_space(study).total_variance
    assert plain.links[0] == (0, 7)
    data = study.data("s0")
    clicks = tuple((np.reshape(data.traces[0].clicks, (-1, 2)) * (-1, 1)).ravel().tolist())
    mirrored = [*(replace(m, x=-m.x) for m in data.marks), replace(data.traces[0], clicks=clicks)]
    space = shape_space(put(study, [*mirrored, *(replace(r, repeat=2) for r in mirrored)]), options)
    np.testing.assert_allclose(space.distances, plain.distances, atol=1e-4)
    np.testing.assert_allclose(space.repeats.distances, [0, 0], atol=1e-4)


@pytest.mark.slow
def test_live_sliding_in_a_large_study_stays_close_to_a_fresh_one():
    study, options, cache = (
        traced(scattered(100)),
        ShapeOptions(sliding="bending"),
        ShapeSpaceCache(),
    )
    before = cache.of(study, options).distances[0]
    mark = study.data("s0").marks[0]
    study = put(study, [replace(mark, x=mark.x + 15)])
    live = cache.of(study, options).distances
    assert live[0] > 1.5 * before
    np.testing.assert_allclose(live, shape_space(study, options).distances, atol=1e-3)
