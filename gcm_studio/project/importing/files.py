"""Finds the files of an import, learns the format of each, and reads them."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from gcm_studio.errors import InputError
from gcm_studio.formats import limits
from gcm_studio.formats.contents import Contents
from gcm_studio.formats.format import Choice, ChoiceNeeded, Format
from gcm_studio.formats.registry import FORMATS, format_named
from gcm_studio.formats.source import CODE_PAGE, Source
from gcm_studio.formats.tables.field_tables import FIELDS
from gcm_studio.formats.tables.roles import TableChoices
from gcm_studio.project.importing.validation import validated
from gcm_studio.storage.store import is_project
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, listed, natural_order


def read_files(
    paths: Sequence[Path], format_name: str | None, choices: TableChoices | None = None
) -> tuple[list[Contents], list[str]]:
    """The contents of files and folders, and warnings about the files that were skipped."""
    chosen = format_named(format_name) if format_name else None
    groups: dict[tuple[Path, Format], list[Source]] = {}
    unknown: list[Source] = []
    warnings = []
    for path, was_named in cancellable(_files(paths).items()):
        source = Source(path, choices)
        try:
            fitting = [each for each in _with_suffix(source.suffix) if each.recognises(source)]
        except InputError as error:
            if was_named:
                raise
            warnings.append(f"Skipped {error}.")
            continue
        if found := _choose(source, fitting, chosen, was_named):
            groups.setdefault((path.parent, found), []).append(source)
        else:
            unknown.append(source)
    skipped = [source for source in unknown if not _join_as_empty(source, groups, chosen)]
    if skipped:
        names = listed(source.path.name for source in skipped)
        warnings.append(f"Skipped {counted(len(skipped), 'file')} of no known kind: {names}.")
    contents: list[Contents] = []
    for (_, found), sources in groups.items():
        sources.sort(key=lambda source: natural_order(source.path.name))
        contents += map(validated, found.read(sources))
    if old := [s.path.name for sources in groups.values() for s in sources if s.used_code_page]:
        warnings.append(
            f"Not in UTF-8, so read as {CODE_PAGE}: {listed(old)}. "
            "If letters in names look wrong, save the file as UTF-8."
        )
    return contents, warnings


@cache
def _with_suffix(suffix: str) -> tuple[Format, ...]:
    return tuple(each for each in FORMATS if suffix in each.suffixes)


def _choose(
    source: Source, fitting: list[Format], chosen: Format | None, was_named: bool
) -> Format | None:
    if chosen in fitting:
        return chosen
    if fitting[1:] or (chosen and was_named):
        fitting = [each for each in fitting if each is not FIELDS]
    if was_named and not fitting:
        # The likeliest reader is the one that can say what is wrong with the file.
        by_suffix = next((each for each in FORMATS if source.suffix in each.suffixes), None)
        if chosen is None and by_suffix is None:
            names = ", ".join(each.name for each in FORMATS)
            raise source.error(f"it is of no known kind. The formats are {names}")
        return chosen or by_suffix
    if len(fitting) > 1 and fitting[0].file_per_image:
        raise ChoiceNeeded(
            "What are the four numbers of each box?",
            option="format",
            choices=[Choice(each.title, each.name, f"--format {each.name}") for each in fitting],
            file=source.path,
        )
    return fitting[0] if fitting else None


def _join_as_empty(
    source: Source, groups: dict[tuple[Path, Format], list[Source]], chosen: Format | None
) -> bool:
    """Add an empty file to the files of boxes beside it, as an image with no objects."""
    for each in FORMATS:
        key = (source.path.parent, each)
        is_likely = key in groups or (each is chosen and not groups)
        if each.file_per_image and is_likely and source.suffix in each.suffixes:
            if source.text.strip():
                return False
            groups.setdefault(key, []).append(source)
            return True
    return False


def _files(paths: Sequence[Path]) -> dict[Path, bool]:
    """Each file once, and whether the user named it rather than its folder."""
    found: dict[Path, bool] = {}
    places: dict[str, Path] = {}
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 - unlike Path.exists, it never raises
            raise InputError("there is no such file or folder", file=path)
        if not path.is_dir() and not path.is_file():
            raise InputError("it is not an ordinary file", file=path)
        if path.is_dir() and is_project(path):
            raise InputError("it is a project; export from it, and import that", file=path)
        for file in cancellable(_walk(path)) if path.is_dir() else [path]:
            first = places.setdefault(os.path.abspath(file), file)  # noqa: PTH100 - keeps links
            found[first] = found.get(first, False) or file is path
            limits.FILES.check(len(found), path, what="the import")
    return found


def _walk(top: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"it cannot be read: {error.strerror}", file=error.filename) from error

    for parent, folders, files in os.walk(top, onerror=refuse):
        shown = (name for name in folders if not name.startswith((".", "__MACOSX")))
        folders[:] = sorted(
            (n for n in shown if not is_project(Path(parent, n))), key=natural_order
        )
        folder = Path(parent)
        for name in sorted(files, key=natural_order):
            if not name.startswith(".") and (file := folder / name).is_file():
                yield file
