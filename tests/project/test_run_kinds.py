"""A new kind of run needs its class and a line in each table, and no other code."""

from dataclasses import dataclass

import numpy as np
import pytest

from gcm_studio.formats.contents import Contents, MarkEntry
from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.records import Item
from gcm_studio.model.runs import RUN_TYPES, Run
from gcm_studio.model.study import Study
from gcm_studio.project.exporting import export, export_choices
from gcm_studio.project.exporting.runs import RUN_EXPORTERS, RunExporter
from gcm_studio.project.importing import ImportOptions
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.matching import NameIndex
from gcm_studio.project.importing.runs import RUN_IMPORTERS, RunImporter, add_runs
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.study_summary import count_contents, name_contents
from gcm_studio.storage.hdf5.document import BadContent
from gcm_studio.storage.hdf5.run_tables import encode_run
from gcm_studio.ui.shell.views import RUN_VIEWS, RunView, tasks_of

ITEMS = [Item("a", "left", 0), Item("b", "right", 1)]
POINTS = np.array([[1.5, 2.0], [3.0, 4.25]])


@dataclass(frozen=True, eq=False, kw_only=True)
class Centres(Run):
    kind = "centres"
    points: Floats

    def fault(self):
        return None if len(self.points) == len(self.items) else "lacks a centre"


@dataclass(frozen=True, eq=False, kw_only=True)
class CentresFile(Contents):
    centres: Floats


def add_centres(draft, file, name, _sized):
    run = Centres(name=name, items=tuple(draft.study.items), points=file.centres)
    draft.add_run(run, "centres")


def centres_contents(study, out, run):
    pairs = zip(run.items, run.points.tolist(), strict=True)
    marks = [MarkEntry(study.items[id].name, "centre", tuple(xy), run.name) for id, xy in pairs]
    return Contents(path=out, marks=marks)


@pytest.fixture(autouse=True)
def _registered():
    lines = [
        (RUN_TYPES, Centres),
        (RUN_IMPORTERS, RunImporter(lambda file: isinstance(file, CentresFile), add_centres)),
        (RUN_EXPORTERS, RunExporter(Centres, "Centres", "landmarks", centres_contents)),
        (RUN_VIEWS, RunView(Centres, "evaluate")),
    ]
    for table, line in lines:
        table.append(line)
    yield
    for table, line in lines:
        table.remove(line)


def test_it_is_imported_stored_counted_and_exported(tmp_path):
    folder = tmp_path / "p.gcm"
    draft = Draft(Study.of(ITEMS), ImportOptions(), folder)
    add_runs(draft, [CentresFile(path=tmp_path / "net.txt", centres=POINTS)], NameIndex(ITEMS))
    with OpenProject.create(folder) as project:
        project.add_import(ITEMS, draft.runs)
    with OpenProject.open(folder) as project:
        study = project.study
        assert project.warnings == []
    assert np.array_equal(study.runs(Centres)["net"].points, POINTS)
    assert count_contents(study)["runs"] == 1
    assert name_contents(study)["runs"] == ["net"]

    (choice,) = export_choices(study)
    assert choice.title == "Centres: net"
    export(study, tmp_path / "out.csv", choice.what, choice.run, kind=choice.kind)
    table = np.genfromtxt(
        tmp_path / "out.csv", delimiter=",", names=True, dtype=None, encoding="utf-8-sig"
    )
    assert table["shape"].tolist() == ["left", "right"]
    assert np.array_equal(np.c_[table["x"], table["y"]], POINTS)


def test_its_view_decides_the_task():
    run = Centres(name="net", items=("a", "b"), points=POINTS)
    assert tasks_of(Study.of(ITEMS)) == ["boxes", "landmarks"]
    assert tasks_of(Study.of(ITEMS, [run])) == ["boxes"]


def test_storage_refuses_a_run_with_a_fault():
    with pytest.raises(BadContent, match="lacks a centre"):
        encode_run(Centres(name="net", items=("a",), points=POINTS))


def test_every_kind_has_a_view():
    assert [each.run_type for each in RUN_VIEWS] == RUN_TYPES
