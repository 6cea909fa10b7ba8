"""Repeats that a table names in letters or words, as numbers."""

import re
from collections.abc import Sequence

_SERIES = (
    "a b c d e f g h",
    "i ii iii iv v vi vii viii ix x",
    "first second third fourth fifth sixth",
)


def numbered_repeats(names: Sequence[str]) -> dict[str, int]:
    """The number of each name. A known series keeps its numbers, so that files agree.

    >>> numbered_repeats(["B", "c"]), numbered_repeats(["rep10", "rep2"])
    ({'B': 2, 'c': 3}, {'rep10': 10, 'rep2': 2})
    >>> numbered_repeats(["test", "retest"])
    {'test': 1, 'retest': 2}
    """
    for series in map(str.split, _SERIES):
        if all(name.casefold() in series for name in names):
            return {name: series.index(name.casefold()) + 1 for name in names}
    found = [re.fullmatch(r"\D*([0-9]{1,3})\D*", name) for name in names]
    numbers = [int(each[1]) for each in found if each]
    if len(set(numbers)) == len(names):
        return {name: n + (0 in numbers) for name, n in zip(names, numbers, strict=True)}
    return {name: number for number, name in enumerate(names, start=1)}
