from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import Item, ItemCurve, Landmark, LandmarkMark, ProtocolCurve, Trace
from gcm_studio.model.study import Study
from gcm_studio.project.proposals.seed_choice import suggest_seeds


def test_traced_specimens_are_the_seeds_where_all_have_landmarks():
    records = [Landmark("tip", "tip", 0), ProtocolCurve("c", "groove", 0)]
    for n in range(8):
        outline = Curve([[0, 0], [50 + 20 * n, 0], [60, 40], [0, 50]], closed=True)
        records += [Item(f"s{n}", f"s{n}", n), ItemCurve(f"s{n}", "outline", outline)]
        records += [LandmarkMark(f"s{n}", "ann", "tip", 0, 0)]
    traces = [Trace(item, "ann", "c", (5, 5, 20, 20, 30, 10)) for item in ("s4", "s5")]
    assert set(suggest_seeds(Study.of(records), 2)) != {"s4", "s5"}
    assert set(suggest_seeds(Study.of(records + traces), 2)) == {"s4", "s5"}
