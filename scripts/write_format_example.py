"""Write the example of the present storage format, which every later version must open.

Run it once for a new format, after writing tests/storage/format_<number>/expected.json.
Added fields and kinds need no new format, and an example that exists is never written again.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace
from PIL import Image

from gcm_studio.geometry.curve import Curve
from gcm_studio.locations import HOME_VARIABLE
from gcm_studio.model.change import Change
from gcm_studio.model.records import AnnotatorRecord, LandmarkMark, Record
from gcm_studio.model.runs import RUN_TYPES, Run
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.team.packs.making import is_own, make_packs
from gcm_studio.project.team.packs.working import open_pack, write_return
from gcm_studio.storage.hdf5 import edit_tables
from gcm_studio.storage.hdf5.document import FORMAT

EXAMPLE = Path(__file__).parents[1] / "tests" / "storage" / f"format_{FORMAT}"
ANNOTATOR, SENDER = "simulated 1", "simulated 3"

Rows = dict[str, list[dict[str, Any]]]


def _value(plain: Any) -> Any:
    if isinstance(plain, dict):
        return Curve(plain["vertices"], closed=plain["closed"])
    if isinstance(plain, list):
        return tuple(plain) if all(isinstance(one, str) for one in plain) else np.array(plain)
    return plain


def _build(rows: Rows, kinds: dict[str, Any]) -> list[Any]:
    """Fields that a row does not give take their defaults."""
    return [
        kinds[kind](**{name: _value(value) for name, value in row.items()})
        for kind in rows
        for row in rows[kind]
    ]


def _write_project(folder: Path, records: list[Record], runs: list[Run], outvoted: Record) -> None:
    with OpenProject.create(folder, "simulated lead") as project:
        (folder / "images").mkdir()
        pixels = np.arange(48, dtype=np.uint8).reshape(6, 8)
        Image.fromarray(pixels).save(folder / "images" / "tile.png")
        project.add_import([record for record in records if not is_own(record, ANNOTATOR)], runs)
    marks = [one for one in records if isinstance(one, LandmarkMark) and is_own(one, ANNOTATOR)]
    with OpenProject.open(folder, ANNOTATOR) as here, OpenProject.open(folder, ANNOTATOR) as there:
        there.apply(Change("conflict", (outvoted,)))
        here.apply(Change("place", (replace(marks[0], x=2.0), replace(marks[0], repeat=3))))
        here.apply(Change("move and delete", tuple(marks), (replace(marks[0], repeat=3),)))
        here.apply(Change("slip", delete=(marks[1],)))
        here.undo()


def _write_packs(folder: Path, returned: list[AnnotatorRecord], scratch: Path) -> None:
    with OpenProject.open(folder) as lead:
        (pack,) = make_packs(lead.store, lead.study, [SENDER], scratch).files
    shutil.copy(pack, EXAMPLE / "work.gcmpack")
    with OpenProject.open(open_pack(pack).folder, SENDER) as own:
        own.apply(Change("place", tuple(returned)))
        write_return(own.store, own.study, EXAMPLE / "work.gcmreturn")


def main() -> None:
    if (EXAMPLE / "study.gcm").exists():
        raise SystemExit(f"{EXAMPLE} holds its example already, which must stay as it is.")
    given = json.loads((EXAMPLE / "expected.json").read_text(encoding="utf-8"))
    records, outvoted, returned = (
        _build(given[part], edit_tables.KINDS) for part in ("records", "outvoted", "returned")
    )
    with tempfile.TemporaryDirectory() as scratch:
        os.environ[HOME_VARIABLE] = scratch
        folder = EXAMPLE / "study.gcm"
        runs = _build(given["runs"], {each.kind: each for each in RUN_TYPES})
        _write_project(folder, records, runs, outvoted[0])
        _write_packs(folder, returned, Path(scratch))


if __name__ == "__main__":
    main()
