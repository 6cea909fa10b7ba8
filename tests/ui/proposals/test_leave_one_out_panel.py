import numpy as np
import pytest
from msgspec.structs import replace

from gcm_studio.model.records import Item
from gcm_studio.model.runs import Proposals
from gcm_studio.model.study import Study
from gcm_studio.ui.proposals.leave_one_out_panel import errors_as_lengths
from tests.support.landmark_studies import line, shapes


@pytest.mark.parametrize(("scale", "error", "unit"), [(None, 2.0, "units"), (0.5, 1.0, "mm")])
def test_a_run_of_fractions_is_shown_as_lengths_on_the_mean_seed(scale, error, unit):
    records = shapes([line(100), line(300), line(900)], ("tip", "base"))
    study = Study.of([replace(r, scale=scale) if isinstance(r, Item) else r for r in records])
    none = np.empty(0, np.int64)
    run = Proposals(
        name="proposals",
        seeds=("s0", "s1"),
        basis="",
        items=(),
        landmarks=("tip", "base"),
        item_index=none,
        landmark_index=none,
        points=np.empty((0, 2)),
        positions=np.empty(0),
        uncertainty=np.empty(0),
        expected=np.array([0.01, -1.0]),
    )
    errors, found = errors_as_lengths(study, run)
    assert (errors, found) == (pytest.approx([error, np.nan], nan_ok=True), unit)
