"""A scratch project, the computers that work on it, and the check that nothing is lost."""

import random
from itertools import count
from pathlib import Path

import numpy as np

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import Item, ItemCurve, Landmark, Record
from gcm_studio.model.runs import Correspondence
from gcm_studio.project.open_project import OpenProject

from .marker import Marker, Survey
from .program import Program
from .promises import Promises, require

ITEMS, LANDMARKS = 6, 4  # few, so that many clicks move a mark
OFFICE = "office"  # the computer that made the project
VISITOR = "visitor"  # one that never marks, and so has no safety copy to fall back on


class Trial:
    def __init__(self, root: Path, seed: str) -> None:
        self.root = root
        self.folder = root / "drive" / "study.gcm"
        self.rng = random.Random(seed)
        self._programs: list[Program] = []
        self._passes = count(1)

    def __enter__(self) -> "Trial":
        maker = self.start(OFFICE)
        maker.do(_make_project, self.folder)
        maker.kill()
        return self

    def __exit__(self, *_: object) -> None:
        for program in self._programs:
            program.kill()

    @property
    def clicks_promised(self) -> int:
        return sum(program.promises.on_computer for program in self._programs)

    def home(self, computer: str) -> Path:
        return self.root / "computers" / computer

    def new_pass(self) -> int:
        """A program with a repeat of its own alone decides where those marks lie."""
        return next(self._passes)

    def start(self, computer: str) -> Program:
        program = Program(self.home(computer), Promises(computer), self.rng.getrandbits(32))
        self._programs.append(program)
        return program

    def open(self, computer: str, annotator: str = "ana", folder: Path | None = None) -> Program:
        program = self.start(computer)
        program.do(Marker.open, folder or self.folder, annotator)
        return program

    def close(self, program: Program) -> None:
        require(program.do(Marker.close), "The project would not close.")
        program.kill()

    def visit(self, computer: str) -> Survey:
        """Open the project, check it, make one click and close it."""
        program = self.open(computer)
        survey = self.check(program)
        program.do(Marker.mark, 1, self.new_pass())
        self.close(program)
        return survey

    def losses(self, survey: Survey, computer: str) -> list[str]:
        """What a computer should have found, and did not."""
        lost = [
            f"the mark {key}"
            for program in self._programs
            for key in program.promises.broken(survey.marks, computer)
        ]
        return lost + ["an item"] * (ITEMS - survey.items) + ["the run"] * (1 - survey.runs)

    def check(self, program: Program) -> Survey:
        """Require that an open project holds all that its computer was promised."""
        survey, computer = program.do(Marker.survey), program.promises.computer
        lost = self.losses(survey, computer)
        require(not lost, f"{len(lost)} lost on the computer {computer}, such as {lost[:1]}.")
        return survey

    def check_afresh(self, computer: str = VISITOR, *, conflicts: bool = False) -> Survey:
        """Require that the project opens whole, and with no warning."""
        program = self.open(computer)
        survey = self.check(program)
        self.close(program)
        require(not survey.warnings, f"The project opened with warnings: {survey.warnings}")
        require(conflicts or not survey.conflicts, "Edits conflict that were made in turn.")
        return survey

    def require_tidy(self) -> None:
        """Require that saving has cleared away the backup copies of its files."""
        backups = [
            *self.folder.glob("edits/*.kept-*"),
            *self.folder.glob("edits/ana.*.recovered-*"),
        ]
        require(not backups, f"{len(backups)} backup files are left, such as {backups[:1]}.")


def _make_project(_: Marker, folder: Path) -> None:
    square = Curve([[0, 0], [100, 0], [100, 100], [0, 100]], closed=True)
    items = tuple(f"shape{number}" for number in range(ITEMS))
    records: list[Record] = [Item(item, item) for item in items]
    records += [ItemCurve(item, "outline", square) for item in items]
    records += [Landmark(f"point{n}", f"point {n}", n, "outline") for n in range(LANDMARKS)]
    positions = np.tile(np.arange(4) / 4, (ITEMS, 1))
    versions = (square.version,) * ITEMS
    run = Correspondence(name="corners", items=items, curve_versions=versions, positions=positions)
    with OpenProject.create(folder) as project:
        project.add_import(records, [run])
