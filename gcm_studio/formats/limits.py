"""The limits of one import. docs/formats.md states each of them, which a test checks."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from gcm_studio.errors import InputError


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str

    def __str__(self) -> str:
        return f"{self.most:,} {self.unit}"

    def check(self, amount: float, file: Path, line: int | None = None, what: str = "it") -> None:
        if amount > self.most:
            raise InputError(f"{what} is over the limit of {self}", file=file, line=line)


MEGABYTE = 1_000_000

FILES = Limit(200_000, "files")
FILE_SIZE = Limit(200, "MB")
JSON_SIZE = Limit(600, "MB of JSON")  # most of a large COCO file is masks, which are never built
UNPACKED_SIZE = Limit(200, "MB unpacked")
GUIDE_SIZE = Limit(100, "MB for a guide image")
SEEDS = Limit(100, "seeds")
SEED_SIDE = Limit(4_096, "pixels a side of a seed")
LINES = Limit(3_000_000, "lines")
LINE_LENGTH = Limit(2_000_000, "characters a line")
YAML_LENGTH = Limit(1_000_000, "characters of YAML")
XML_TAGS = Limit(10_000_000, "tags")
NESTING = Limit(32, "levels of nesting")
ROIS = Limit(20_000, "ROIs")
MAT_ARRAYS = Limit(1_000_000, "arrays")
MAT_VALUES = Limit(20_000_000, "values")
HDF5_VALUES = Limit(10_000_000, "elements an array")
MEGAPIXELS = Limit(120, "megapixels")
IMAGE_SIDE = Limit(32_000, "pixels a side")  # Qt draws no more
VERTICES = Limit(1_000_000, "vertices a curve")
LANDMARKS = Limit(10_000, "landmarks")
MEASUREMENTS = Limit(500, "measurements")
CURVES = Limit(1_000, "curves of a protocol")
SEMILANDMARKS = Limit(1_000, "semilandmarks a curve")
CLASSES = Limit(100_000, "classes")
MARKS = Limit(1_000_000, "landmark marks")
TRUE_BOXES = Limit(1_000_000, "true boxes")
NAME_LENGTH = Limit(1_000, "characters a name")


def check_names(names: Iterable[str], file: Path) -> None:
    for name in names:
        if len(name) > NAME_LENGTH.most:
            NAME_LENGTH.check(len(name), file, what=repr(f"{name[:30]}…"))
        if "\0" in name:
            cause = f"the name {name[:60]!r} holds a NUL character, so the file may be damaged"
            raise InputError(cause, file=file)
