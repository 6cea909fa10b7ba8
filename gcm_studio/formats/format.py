"""What a format provides, and how it asks the user to settle an ambiguity."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from gcm_studio.errors import InputError
from gcm_studio.formats.contents import Contents, ItemEntry
from gcm_studio.formats.source import Source

Subject = Literal["curves", "landmarks", "proposals", "boxes"]  # a run's points are landmarks
ShapeDetail = Literal["names", "scales", "curves", "TPS lines", "fields", "occlusion", "instances"]
"""What a file of landmarks may hold besides coordinates. The names are of landmarks and curves."""

Reader = Callable[[Sequence[Source]], Iterable[Contents]]


@dataclass(frozen=True)
class Written:
    """One file's bytes or, for a format with one file per image, each file's by name."""

    content: bytes | Mapping[str, bytes]
    warnings: Sequence[str] = ()  # what the format could not hold
    beside: Mapping[str, bytes] = field(default_factory=dict)  # more files, by their suffixes
    images: Mapping[str, str] = field(default_factory=dict)  # where each item's belongs, by name
    specimens: Sequence[tuple[str, ItemEntry]] = ()  # by their ids in a file that MorphoJ reads


@dataclass(frozen=True, kw_only=True)
class Format:
    name: str
    title: str
    suffixes: tuple[str, ...]  # lower case; exports use the first
    recognises: Callable[[Source], bool]  # a quick check: a damaged file is still recognised
    read: Reader  # given all of one folder's files of this format
    write: Callable[[Contents], Written] | None = None
    subjects: tuple[Subject, ...] = ()  # what `write` takes
    holds: tuple[ShapeDetail, ...] = ("names",)
    file_per_image: bool = False  # so an empty file is an image with nothing on it


def one_by_one(read: Callable[[Source], Contents]) -> Reader:
    """The reader of a format whose files each stand alone."""
    return lambda sources: map(read, sources)


@dataclass(frozen=True)
class Choice:
    label: str  # for a button
    value: bool | int | str  # for the option
    flag: str  # the same on the command line


class ChoiceNeeded(InputError):
    """A file that can be read in several ways.

    A dialog shows `question` and the `choices`, and imports again with the field `option` of
    its options set to the chosen value. The message names the command line's flags.
    """

    def __init__(
        self,
        question: str,
        *,
        option: str,
        choices: Sequence[Choice],
        file: Path,
        line: int | None = None,
    ) -> None:
        self.question, self.option, self.choices = question, option, tuple(choices)
        flags = " or ".join(f"{choice.flag} ({choice.label})" for choice in choices)
        super().__init__(f"{question} Add {flags}.", file=file, line=line)
