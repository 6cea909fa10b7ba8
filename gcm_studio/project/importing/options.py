"""What the user can tell an import that its files do not."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from gcm_studio.errors import StudioError
from gcm_studio.formats.format import Choice, ChoiceNeeded
from gcm_studio.formats.limits import NAME_LENGTH
from gcm_studio.formats.parsing.numbers import MILLIMETRES_IN
from gcm_studio.formats.tables.roles import ColumnRole
from gcm_studio.text import as_text, quoted

DEFAULT_ANNOTATOR = "imported"
ANNOTATOR_SOURCES = ("file", "ending", "folder")
POINT_KINDS = ("landmarks", "curves")
MARK_KINDS = ("truth", "predictions")
SIZE_PATTERN = r"\s*([1-9][0-9]{0,8})\s*[xX×]\s*([1-9][0-9]{0,8})\s*"


def size_in(text: str) -> tuple[int, int] | None:
    """
    >>> size_in("640 x 480"), size_in("640")
    ((640, 480), None)
    """
    found = re.fullmatch(SIZE_PATTERN, text)
    return (int(found[1]), int(found[2])) if found else None


@dataclass(frozen=True)
class ImportOptions:
    closed: bool | None = None  # for curves whose file does not say
    annotator: str | None = None  # for marks whose file does not say
    format: str | None = None
    run: str | None = None  # the name of a run; landmarks that come with it are predictions
    size: tuple[int, int] | None = None  # width and height, for items whose size is unknown
    annotator_from: str | None = None  # one of ANNOTATOR_SOURCES: what names a file's annotator
    points: str | None = None  # one of POINT_KINDS, for points whose file does not say
    y_up: bool | None = None  # overrides the direction of y in files of landmarks or curves
    scale_unit: str | None = None  # a key of MILLIMETRES_IN: that of TPS's SCALE
    same_specimens: bool | None = None  # whether names that only count mean those already there
    where: tuple[str, ...] = ()  # FIELD=VALUE: the items that a run may join
    name_fields: str | None = None  # a pattern in names, such as {species}_{site}_{n}
    folder_fields: str | None = None  # the fields that folders give, such as species/site
    columns: tuple[ColumnRole, ...] = ()  # for tables whose headers do not show their roles
    dimensions: int | None = None  # 2, for coordinates that are only numbered and might be 3D
    marks_are: str | None = None  # one of MARK_KINDS, for a file that looks like predictions
    by_order: bool | None = None  # predicted landmarks are the protocol's, in its order

    def __post_init__(self) -> None:
        for value, known in (
            (self.annotator_from, ANNOTATOR_SOURCES),
            (self.points, POINT_KINDS),
            (self.marks_are, MARK_KINDS),
            (self.scale_unit, tuple(MILLIMETRES_IN)),
        ):
            if value not in (None, *known):
                raise StudioError(f"{value!r} is not one of {', '.join(known)}.")
        if self.dimensions not in (None, 2):
            raise StudioError("Only 2D points can be read, so dimensions can only be 2.")
        for name in (self.annotator or "", self.run or ""):
            if len(name) > NAME_LENGTH.most:
                raise StudioError(f"{quoted(name)} is over the limit of {NAME_LENGTH}.")

    def answered(self, question: ChoiceNeeded, choice: Choice) -> "ImportOptions":
        answer: dict[str, Any] = {question.option: choice.value}
        if question.option == "where":
            answer["where"] = (choice.value,)
        return replace(self, **answer)

    def annotator_for(self, named: str) -> str:
        return named or self._annotator

    @cached_property
    def _annotator(self) -> str:
        return as_text(self.annotator or "").strip() or DEFAULT_ANNOTATOR
