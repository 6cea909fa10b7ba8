"""Through any two formats, shapes keep all that both can hold, and the rest is reported."""

import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gcm_studio.errors import StudioError
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import Item, ItemCurve, Landmark, LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.exporting import export
from gcm_studio.project.exporting.choices import writers
from gcm_studio.project.landmarks.truth import landmark_truth
from gcm_studio.text import natural_order
from tests.project.conftest import Importer

NAMES = ["a", "é b", "007", "NA", "1,0X", "12", "#3", "-x", "a=b", "ID", "w.jpg", "it's"]
PROTOCOLS = [["LM1", "LM2", "LM3"], ["tip", "NA", "x", "-eye"], ["tip"], ["P1", "P2", "P10"]]
CURVE_NAMES = [["outline"], ["curve 1", "curve 2", "curve 3"], ["keel", "back"]]
numbers = st.one_of(
    st.integers(0, 4000).map(float),
    st.floats(-1e4, 1e4, allow_subnormal=False).map(lambda value: round(value, 14)),
    st.sampled_from([0.0, -1.0, 0.1 + 0.2, 1.5e-7, 9999.0]),
)
points = st.one_of(st.tuples(numbers, numbers), numbers.map(lambda value: (value, value)))


def pairs(subject):
    # Those that hold instances are for training, and flip or round: see test_pose_sets.py.
    lossless = [each for each in writers(subject) if "instances" not in each.holds]
    every = list(product(lossless, repeat=2))
    return pytest.mark.parametrize("formats", every, ids=[f"{a.name}-{b.name}" for a, b in every])


@st.composite
def studies(draw, subject):
    names = draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=3, unique=True))
    scales, y_up = st.sampled_from([None, 0.25, 1 / 300]), draw(st.booleans())
    records = [Item(n, n, k, scale=draw(scales), y_up=y_up) for k, n in enumerate(names)]
    if subject == "landmarks":
        protocol = draw(st.sampled_from(PROTOCOLS))
        records += [Landmark(name, name, order) for order, name in enumerate(protocol)]
        for item, (k, landmark) in product(names, enumerate(protocol)):
            place = draw(st.one_of(points, st.just(())) if k else points)
            records.append(LandmarkMark(item, "ann", landmark, *place, origin="imported"))
    else:
        closed = draw(st.booleans())
        for item, (k, name) in product(names, enumerate(draw(st.sampled_from(CURVE_NAMES)))):
            vertices = [(5.0, 6.0), *draw(st.lists(points, max_size=9)), (70.0, 8.5)]
            if not k or draw(st.booleans()):
                records.append(ItemCurve(item, name, Curve(vertices, closed=closed)))
    return Study().with_records({record.key: record for record in records})


def through(study, chosen, what):
    """The study after an export and an import, and all that the export said."""
    with tempfile.TemporaryDirectory() as folder:
        out, importer = Path(folder, f"out{chosen.suffixes[0]}"), Importer(Path(folder))
        said = export(study, out, what, format=chosen.name)
        importer.files(out.name)
    return importer.study, " ".join(said)


def check_specimens(before, after, chosen, said):
    assert len(after.items) == len(before.items)
    for old, new in zip(before.items.values(), after.items.values(), strict=True):
        assert new.name == old.name or old.name in said.partition("name")[2]
        if "scales" in chosen.holds:
            assert new.scale == old.scale
        elif old.scale:
            assert "no scale" in said


def places(study):
    truth = landmark_truth(study)
    return np.dstack([truth.x, truth.y])


@pytest.mark.slow
@pairs("landmarks")
@pytest.mark.parametrize("what", ["consensus", "marks"])
@settings(max_examples=12)
@given(study=studies("landmarks"))
def test_landmarks_survive_every_pair_of_formats(formats, what, study):
    for chosen in formats:
        if chosen.name == "nts" and len(study.landmarks) == 1:
            with pytest.raises(StudioError, match="one landmark"):
                through(study, chosen, what)
            return
        after, said = through(study, chosen, what)
        check_specimens(study, after, chosen, said)
        if not after.landmarks:
            assert "read back as absent" in said
            return
        old, new = ([one.name for one in each.landmarks.values()] for each in (study, after))
        assert new == old or ("names" not in chosen.holds and ", ".join(old) in said)
        rows = zip(study.items.values(), places(study), places(after), strict=True)
        for item, given_points, read in rows:
            if not np.array_equal(given_points, read, equal_nan=True):
                assert item.name in said.partition("read back as absent")[2]
                assert ((given_points == read) | np.isnan(read)).all()
        if np.isnan(places(after)).all():
            return
        study = after


@pytest.mark.slow
@pairs("curves")
@settings(max_examples=12)
@given(study=studies("curves"))
def test_curves_survive_every_pair_of_formats(formats, study):
    for chosen in formats:
        after, said = through(study, chosen, "curves")
        check_specimens(study, after, chosen, said)
        for ids in zip(study.items, after.items, strict=True):
            old, new = (each.data(id).curves for each, id in zip((study, after), ids, strict=True))
            assert list(new) == list(old) or ("names" not in chosen.holds and "names" in said)
            ordered = ([own[name] for name in sorted(own, key=natural_order)] for own in (old, new))
            for one, other in zip(*ordered, strict=True):
                assert one.vertices.tolist() == other.vertices.tolist()
                assert one.closed == other.closed or "is closed" in said
        study = after
