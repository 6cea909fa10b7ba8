"""What every sample's folder has in common."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from gcm_studio.project.samples.about import About

PREVIEW_SIZE = (600, 360)
LEFT_TO_MARK = 4
"""The last specimens or images of each sample open without marks."""

TRUTH = "exact truth"
"""The annotator under whose name the generator's own points and boxes go."""


def simulated_name(number: int) -> str:
    return f"simulated {number + 1:02}"


def write_table(path: Path, header: str, rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(header.split(","))
        table.writerows(rows)


def write_about(folder: Path, about: About) -> None:
    (folder / "about.json").write_bytes(msgspec.json.format(msgspec.json.encode(about)) + b"\n")
