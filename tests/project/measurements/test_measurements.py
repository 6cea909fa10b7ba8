import csv

import numpy as np
import pytest

from gcm_studio import StudioError
from gcm_studio.formats.protocol_file import read_protocol
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import (
    Item,
    ItemCurve,
    ItemField,
    Landmark,
    LandmarkMark,
    Measurement,
    ProtocolCurve,
    Trace,
)
from gcm_studio.model.study import Study
from gcm_studio.project.exporting import export
from gcm_studio.project.landmarks.protocol_reuse import adopt_protocol, write_protocol
from gcm_studio.project.measurements.definitions import define_by_names, remove
from gcm_studio.project.measurements.table import MeasurementCache, measurement_table

TRIANGLE = np.array([[0, 0], [4, 0], [0, 3]])
DEFINED = [
    ("long", "distance", "bc"),
    ("short", "distance", "ac"),
    ("corner", "angle", "bac"),
    ("inside", "area", "abc"),
    ("slant", "ratio", ["long", "short"]),
    ("edge", "length", ["base"]),
    ("square", "area", ["outline"]),
]


def put(study, records):
    return study.with_records({record.key: record for record in records})


def marks(item, annotator, size, **more):
    points = zip("abc", (TRIANGLE * size).tolist(), strict=True)
    trace = Trace(item, annotator, "k", (0, 0, 4 * size, 0), **more)
    return [trace, *(LandmarkMark(item, annotator, id, *point, **more) for id, point in points)]


@pytest.fixture
def study():
    """Two annotators mark a 3-4-5 triangle at once and three times its size. A pixel is 0.5 mm."""
    study = Study.of(
        [
            Item("s", "s", scale=0.5),
            ItemField("s", "sex", "f"),
            ItemCurve("s", "outline", Curve([[0, 0], [6, 0], [6, 6], [0, 6]], closed=True)),
            *(Landmark(id, id, order) for order, id in enumerate("abc")),
            ProtocolCurve("k", "base", start="a", end="b"),
            *marks("s", "ann", 1),
            *marks("s", "bo", 3),
        ]
    )
    for name, type, parts in DEFINED:
        study = put(study, define_by_names(study, name, type, list(parts)).put)
    return study


def test_values_are_of_the_consensus_and_sds_of_the_annotators(study):
    table, size, half = measurement_table(study), np.sqrt(50 / 3), np.sqrt(0.5)
    assert table.units == ["mm", "mm", "mm", "°", "mm²", "", "mm", "mm²"]
    assert table.values[0] == pytest.approx([size, 5, 3, 90, 6, 5 / 3, 4, 9])
    sd = [size * half, 5 * half, 3 * half, 0, 12 * half, 0, 4 * half, np.nan]
    assert table.sd[0] == pytest.approx(sd, nan_ok=True)
    assert measurement_table(study, "px").values[0, [1, 3, 4]] == pytest.approx([10, 90, 24])


def test_repeats_are_averaged_and_unmoved_proposals_enter_no_sd(study):
    cache = MeasurementCache()
    cache.of(study)
    more = [*marks("s", "ann", 3, repeat=2), *marks("s", "cy", 9, origin="proposal")]
    table = cache.of(put(study, more), "px")
    assert (table.n[0, 1], table.sd[0, 1]) == (2, pytest.approx(np.std([10, 15], ddof=1)))


def test_a_specimen_with_no_scale_keeps_its_angles_and_is_named(study):
    table = measurement_table(put(study, [Item("t", "bare", 1), *marks("t", "ann", 1)]))
    assert np.isnan(table.values[1, 1])
    assert table.values[1, [3, 5]] == pytest.approx([90, 5 / 3])
    assert "with no scale: bare" in table.remarks[0]


@pytest.mark.parametrize(
    ("type", "parts", "cause"),
    [
        ("angle", ["a", "b"], "three landmarks"),
        ("distance", ["a", "z"], "no 'z'"),
        ("ratio", ["long", "inside"], "no unit"),
        ("volume", ["a"], "unknown type"),
    ],
)
def test_a_faulty_definition_is_refused(study, type, parts, cause):
    with pytest.raises(StudioError, match=cause):
        define_by_names(study, "new", type, parts)


def test_a_part_of_a_ratio_stays(study):
    with pytest.raises(StudioError, match="part of slant"):
        remove(study, next(iter(study.catalogue.measurements)))


def test_the_export_has_fields_and_may_be_of_one_annotator(study, tmp_path):
    export(study, tmp_path / "m.csv", "measurements", annotator="bo")
    (row,) = csv.DictReader((tmp_path / "m.csv").read_text().splitlines())
    assert list(row)[:4] == ["item", "sex", "unit", "centroid_size"]
    assert (row["unit"], row["long"], row["long_sd"], row["long_n"]) == ("mm", "7.5", "", "1")


def test_they_travel_in_a_saved_protocol(study, tmp_path):
    write_protocol(study, tmp_path, tmp_path / "p.gcmprotocol")
    saved = read_protocol(tmp_path / "p.gcmprotocol")
    other = Study.of(adopt_protocol(Study(), tmp_path, saved, with_guide=False).put)
    own = list(other.catalogue.measurements.values())
    assert [(one.name, one.type) for one in own] == [each[:2] for each in DEFINED]
    assert own[5].parts == tuple(other.protocol_curves)


def test_traces_on_imported_landmarks_give_a_length_its_sd():
    records = [Item("s", "s"), ProtocolCurve("c", "edge", 0, start="a", end="b")]
    for order, (name, x) in enumerate({"a": 0, "b": 80}.items()):
        records += [Landmark(name, name, order)]
        records += [LandmarkMark("s", "imported", name, x, 0, origin="imported")]
    records += [
        Measurement("l", "edge length", "length", ("c",), 0),
        Measurement("d", "chord", "distance", ("a", "b"), 1),
        Trace("s", "ann", "c", (0, 0, 80, 0)),
        Trace("s", "bo", "c", (0, 0, 40, 30, 80, 0)),
    ]
    table = measurement_table(Study.of(records))
    assert table.n[0].tolist() == [1, 2, 1]
    assert table.sd[0, 1] == pytest.approx((table.values[0, 1] - 80) * 2**0.5)
    assert table.sd[0, 1] > 20 / 2**0.5  # the bent trace is longer than its chords, 100 in all
