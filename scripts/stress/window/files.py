"""What other processes do with the project: prepare it, edit it, and read it afresh."""

import json
import random
import time
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from typer.testing import CliRunner

from gcm_studio.cli.registry import app
from gcm_studio.model.change import Change
from gcm_studio.model.records import Box, ItemField, LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.box_changes import BoxState, delete_box, draw_box, own_boxes
from gcm_studio.project.landmarks.marking import ItemMarking
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.samples.catalogue import find_sample, sample_project

from ..marker import Marker
from ..promises import require

ANNOTATORS = ("ana", "ben", "simulated 01")  # both processes mark under these names
FIELD, VALUES = "site", ("north", "south", "east")

Marks = dict[str, tuple[dict[str, str], list[LandmarkMark], list[Box]]]
"""The fields, landmarks and boxes of each item."""


def marks_of(study: Study) -> Marks:
    data = {item: study.data(item) for item in study.items}
    return {item: (one.fields, one.marks, one.boxes) for item, one in data.items()}


def prepare(_: Marker, sample: str) -> Path:
    """A copy of a sample, with a field to choose subsets by."""
    folder = sample_project(find_sample(sample))
    with OpenProject.open(folder) as project:
        items = enumerate(project.study.items)
        project.add_import([ItemField(item, FIELD, VALUES[n % len(VALUES)]) for n, item in items])
    return folder


def edit(_: Marker, folder: Path, seed: int, watched: int) -> None:
    """Make and save a few edits, half of them on the item at the place `watched`."""
    project, rng = _kept_open(folder), random.Random(seed)
    project.annotator = rng.choice(ANNOTATORS)
    for _edit in range(rng.randint(1, 5)):
        project.refresh()
        items = list(project.study.items)
        item = rng.choice([items[watched % len(items)], rng.choice(items)])
        project.apply(_random_change(project.study, item, project.annotator, rng))
        time.sleep(rng.uniform(0, 0.05))
    require(project.store.flush().status == "saved", "The second process could not save.")


def read_marks(_: Marker, folder: Path) -> Marks:
    with OpenProject.open(folder) as project:
        require(not project.warnings, f"The project opens with warnings: {project.warnings}")
        return marks_of(project.study)


def command_line(_: Marker, words: list[str]) -> dict[str, Any]:
    """What a command prints as JSON. It is empty if the command refuses."""
    result = CliRunner().invoke(app, [*words, "--json"])
    return {} if result.exit_code else dict(json.loads(result.stdout))


@cache
def _kept_open(folder: Path) -> OpenProject:
    return OpenProject.open(folder)


def _random_change(study: Study, item: str, annotator: str, rng: random.Random) -> Change:
    if rng.random() < 0.15:
        return Change("set a field", (ItemField(item, FIELD, rng.choice(VALUES)),))
    deletes, x, y = rng.random() < 0.3, rng.uniform(0, 300), rng.uniform(0, 200)
    if study.classes:
        if deletes and (boxes := own_boxes(study, item, annotator)):
            return delete_box(max(boxes, key=lambda box: box.order))
        corners = (x, y, x + rng.uniform(20, 90), y + rng.uniform(20, 90))
        return draw_box(study, item, annotator, BoxState(rng.choice(list(study.classes)), corners))
    marking = ItemMarking(study, item, annotator)
    if deletes and marking.marks:
        return marking.delete(rng.choice(list(marking.marks)))
    if not study.landmarks:
        return Change("")
    return marking.place(rng.choice(list(study.landmarks)), np.array([x, y]))
