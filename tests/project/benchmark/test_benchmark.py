from itertools import permutations

import numpy as np
import pytest

from gcm_studio.correspondence.registry import method_named
from gcm_studio.errors import StudioError
from gcm_studio.metrics.gcm.bootstrap import resampled_sums
from gcm_studio.model.study import Study
from gcm_studio.project.benchmark.plan import Plan
from gcm_studio.project.benchmark.running import run_benchmark
from gcm_studio.project.benchmark.sources import BenchmarkSource
from gcm_studio.project.gcm.scores import GcmScorer
from gcm_studio.project.gcm.summary import gcm_summary
from tests.support.landmark_studies import blob, line, mark, run_on, shapes

STORED = Plan(runs=None)


def on_lines(places, runs, name="set", **fields):
    """One landmark on each line. A run puts its middle point at the places given for it."""
    lines = [line(100)] * len(places)
    marks = [mark(lines, k, "a", place) for k, place in enumerate(places)]
    made = [
        run_on(lines[: len(middles)], [[0, middle, 1] for middle in middles], run, **fields)
        for run, middles in runs.items()
    ]
    return BenchmarkSource(name, Study.of([*shapes(lines), *marks], made))


def table_of(*sources, plan=STORED):
    return run_benchmark(sources, plan)["geodesic"]


def places(count, seed=0):
    return np.random.default_rng(seed).normal(0.5, 0.08, count)


def part_way(truth, share):
    return 0.5 + share * (truth - 0.5)


@pytest.fixture(scope="module")
def blobs():
    """Closed curves, two annotators, a missing landmark, and a run that goes both ways."""
    random = np.random.default_rng(1)
    curves = [blob(random, closed=True) for _ in range(6)]
    marks = [
        mark(curves, k, who, random.normal(place, 0.02), landmark)
        for k in range(6)
        for who in "ab"
        for landmark, place in (("tip", 0.0), ("heel", 0.4))
        if (k, landmark) != (2, "heel") and (k, who) != (4, "b")
    ]
    rows = [(-1) ** k * np.sort(random.uniform(size=9)) % 1 for k in range(6)]
    return Study.of([*shapes(curves, ("tip", "heel")), *marks], [run_on(curves, rows)])


def test_the_percentages_are_those_of_the_gcm_command(blobs):
    tables = run_benchmark([BenchmarkSource("blobs", blobs)], STORED)
    given, baseline = gcm_summary(blobs, "given"), gcm_summary(blobs)
    for figure, key in (("geodesic", "geodesic_fraction"), ("mahalanobis", "mahalanobis")):
        found = tables[figure].rows[0].cells[0].percent.value
        assert found == pytest.approx(100 * given[key] / baseline[key])


def test_a_draw_sums_the_pairs_of_different_shapes_as_often_as_they_were_drawn(blobs):
    carried = GcmScorer().score(blobs, "outline")["given"].carried
    drawn, expected = [0, 0, 0, 2, 5, 5], 0.0
    for i, k in permutations(drawn, 2):
        if i != k:
            gap = np.abs(carried.gamma.on_shape(k, carried.t[i]) - carried.truth[k]) % 1
            expected += np.nansum(np.minimum(gap, 1 - gap))
    taken = np.bincount(drawn)[None].astype(float)
    assert resampled_sums(carried, np.ones((6, 2)), taken) == pytest.approx([expected])


def test_more_shapes_than_one_block_give_the_same_figure():
    source = on_lines(places(150), {"half": part_way(places(150), 0.5)})
    expected = gcm_summary(source.study, "half")["percent_of_arclength"]
    assert table_of(source).rows[0].cells[0].percent.value == pytest.approx(expected)


def test_pairing_tells_a_small_steady_gain_from_chance():
    truth = places(20)
    noise, other = np.random.default_rng(2).normal(0, 0.03, (2, 20))
    runs = {"one": truth + noise, "steady": truth + 0.95 * noise, "chance": truth + noise[::-1]}
    table = table_of(on_lines(truth, runs | {"far": truth + 4 * other}))
    one, steady = (row.cells[0].percent.interval for row in table.rows[:2])
    assert one[0] < steady[1]  # the two intervals alone could not tell
    differ = {table.rows[k].entry.name: d.excludes_zero for k, d in table.differences(0, 0).items()}
    assert differ == {"steady": True, "chance": False, "far": True}
    assert [row.cells[0].may_be_best for row in table.rows] == [False, False, True, False]


def test_the_draws_follow_the_seed_and_not_the_other_sets():
    source = on_lines(places(8), {"run": places(8, 1)})

    def ends(*sources, seed=0):
        table = table_of(*sources, plan=Plan(runs=None, seed=seed))
        return table.rows[0].cells[len(sources) - 1].percent.interval

    assert ends(source) == ends(on_lines(places(6), {}), source) != ends(source, seed=1)


def test_ranks_mean_and_median_and_a_row_that_lacks_a_set():
    truth = places(6)
    exact, none = truth, part_way(truth, 0)
    table = table_of(
        on_lines(truth, {"a": exact, "b": none, "c": exact}, "mean"),
        on_lines(truth, {"a": exact, "b": none}, "x"),
        on_lines(truth, {"a": none, "b": none}, "x"),
    )
    assert table.columns == ("mean (2)", "x", "x (2)", "mean", "median")
    a, b, c = (row.cells for row in table.rows)
    assert [cell.percent.value for cell in a] == pytest.approx([0, 0, 100, 100 / 3, 0])
    assert [cell.rank for cell in b] == [3, 2, 1, 2, 2]
    assert [cell.rank for cell in c] == [1, None, None, None, None]
    assert "c on x, x (2): No such run is stored." in table.notes


def test_a_seeded_run_is_not_ranked_and_gets_a_row_without_its_seeds():
    truth = places(8)
    middles = np.r_[truth[:2], [0.5] * 6]
    table = table_of(on_lines(truth, {"semi": middles}, used_items=("s0", "s1")))
    assert [row.entry.name for row in table.rows] == ["semi", "semi, without its seeds"]
    whole, fair = (row.cells[0] for row in table.rows)
    assert (whole.from_marks, whole.rank, fair.from_marks) == (True, None, False)
    assert fair.percent.interval == pytest.approx((100, 100))  # it is arclength on those shapes


def test_a_run_on_few_of_the_shapes_has_no_rank_and_no_interval():
    (row,) = table_of(on_lines(places(8), {"few": [0.5] * 3})).rows
    cell = row.cells[0]
    assert (cell.percent.value, cell.rank, cell.percent.interval) == (
        pytest.approx(100),
        None,
        None,
    )


def test_a_method_is_swept_over_the_options_that_it_heeds_and_a_stored_namesake_kept():
    methods = (method_named("handmade"), method_named("euclidean"))
    plan = Plan(methods, ("handmade",), points=(16,), nodes=(1, 2), iterations=1)
    table = table_of(on_lines(places(5), {"handmade": places(5)}), plan=plan)
    names = ["handmade", "euclidean, 1 nodes", "euclidean, 2 nodes", "handmade (stored)"]
    assert [row.entry.name for row in table.rows] == names
    assert {name: list(line) for name, line in table.sweep(0, "nodes").items()} == {
        "euclidean": [1, 2]
    }


def test_a_set_without_the_figure_is_left_out_with_the_reason(blobs):
    single = on_lines(places(5), {}, "single")
    table = run_benchmark([single, BenchmarkSource("blobs", blobs)], STORED)["mahalanobis"]
    assert table.sets == ("blobs",)
    assert "single is left out. It needs two annotators" in table.notes[0]
    with pytest.raises(StudioError, match=r"nothing to score.*two annotators"):
        run_benchmark([single], STORED, figures=["mahalanobis"])


def test_two_equally_good_runs_are_seldom_called_different():
    random, called = np.random.default_rng(0), 0
    for _ in range(40):
        truth = random.normal(0.5, 0.08, 10)
        runs = {name: truth + random.normal(0, 0.03, 10) for name in "ab"}
        called += table_of(on_lines(truth, runs)).differences(0, 0)[1].excludes_zero
    assert called <= 5  # 2 are expected
