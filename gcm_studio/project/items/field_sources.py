"""Fields that are written in an item's name, or in the names of the folders round its file."""

import re
from functools import lru_cache

from gcm_studio.errors import StudioError
from gcm_studio.model.name_matching import path_parts
from gcm_studio.text import quoted

_ANY = "*"
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}|\*")


def fields_from_name(pattern: str, name: str) -> dict[str, str] | None:
    """The fields in a name, less its folders and image suffix. None if it does not fit.

    Each field ends where the text after it first occurs, and the last takes the rest. A star
    stands for a part that is not wanted. Raises StudioError for a pattern that cannot be used.

    >>> fields_from_name("{species}_{site}_*", "day 1/perch_north_07_b.JPG")
    {'species': 'perch', 'site': 'north'}
    """
    fields, expression = _compiled(pattern)
    found = expression.fullmatch(path_parts(name)[-1])
    if found is None:
        return None
    return {field: value for field, value in zip(fields, found.groups(), strict=True) if field}


def fields_from_folders(pattern: str, path: str) -> dict[str, str] | None:
    """The fields that a file's folders give, the last being its own. None if it has too few.

    Raises StudioError for a pattern that names no field.

    >>> fields_from_folders("species/*/side", "../photos/perch/2021/left/07.jpg")
    {'species': 'perch', 'side': 'left'}
    """
    fields = [part.strip(" {}") for part in re.split(r"[/\\]", pattern.strip("/\\ "))]
    fields = ["" if field == _ANY else field for field in fields]
    _check(fields, pattern, "species/site")
    folders = [part for part in path_parts(path)[:-1] if part != ".."]
    if len(folders) < len(fields):
        return None
    pairs = zip(fields, folders[-len(fields) :], strict=True)
    return {field: folder for field, folder in pairs if field}


@lru_cache(maxsize=8)
def _compiled(pattern: str) -> tuple[list[str], re.Pattern[str]]:
    first, *rest = _PLACEHOLDER.split(path_parts(pattern.strip().removesuffix(".*"))[-1])
    fields, texts = [(field or "").strip() for field in rest[::2]], rest[1::2]
    _check(fields, pattern, "{species}_{site}_{n}")
    if any(brace in text for text in (first, *texts) for brace in "{}"):
        raise StudioError(f"The pattern {quoted(pattern)} has a brace with no partner.")
    if not all(texts[:-1]):
        raise StudioError(f"The pattern {quoted(pattern)} needs text, such as _, between fields.")
    # Atomic groups, or a long name that does not fit would be divided in every possible way.
    early = "".join(f"(?>(.+?){re.escape(text)})" for text in texts[:-1])
    return fields, re.compile(f"{re.escape(first)}{early}(.+){re.escape(texts[-1])}")


def _check(fields: list[str], pattern: str, example: str) -> None:
    named = [field.casefold() for field in fields if field]
    if not named:
        raise StudioError(f"The pattern {quoted(pattern)} names no field. Write it as {example}.")
    if len(set(named)) < len(named):
        raise StudioError(f"The pattern {quoted(pattern)} names a field twice.")
