"""Users' names as text: making them distinct, and quoting, listing and counting them."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator
from itertools import count

_QUOTED, _LISTED = 60, 200  # characters
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_INVISIBLE = re.compile(
    r"\x1b\[[0-9;]*m|[\xad\u200b\u200e\u200f\u2060\ufeff]"
)  # with a terminal's colour codes, but not joiners, which some scripts need


class Note(str):
    """A line among an export's warnings that reports no loss, so nobody need confirm it."""


def unused(name: str, taken: Container[str]) -> str:
    """
    >>> unused("a", {"a", "a (2)"})
    'a (3)'
    """
    return _numbered(name, count(2), taken) if name in taken else name


def _numbered(name: str, numbers: Iterator[int], taken: Container[str]) -> str:
    return next(new for number in numbers if (new := f"{name} ({number})") not in taken)


def distinct(names: Iterable[str]) -> list[str]:
    """
    >>> distinct(["a", "a", "a (2)"])
    ['a', 'a (3)', 'a (2)']
    """
    result = list(names)
    taken = set(result)
    numbers: dict[str, Iterator[int]] = {}  # those yet to be tried, for each name seen so far
    for index, name in enumerate(result):
        if name in numbers:
            result[index] = _numbered(name, numbers[name], taken)
            taken.add(result[index])
        else:
            numbers[name] = count(2)
    return result


def plain_name(name: str) -> str:
    r"""A name as it reads: with ordinary spaces, composed accents and nothing invisible.

    >>> plain_name(" stop\xa0 sign\u200b"), plain_name("cafe\u0301") == "caf\xe9"
    ('stop sign', True)
    """
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", name).split()))


def folded(name: str) -> str:
    """For comparing file names: systems differ in case, and in how they store accents."""
    return unicodedata.normalize("NFC", name).casefold()


def as_text(name: str) -> str:
    r"""A name that can be written out. Python gives the bytes of a file's name that are not UTF-8
    as lone surrogates, which no encoding takes.

    >>> as_text("caf\udce9.png")
    'caf%E9.png'
    """
    return _SURROGATE.sub(lambda found: f"%{ord(found[0]) & 0xFF:02X}", name)


def quoted(text: str) -> str:
    """Text from a file, short and free of control characters, for a message."""
    return repr(text if len(text) <= _QUOTED else f"{text[:_QUOTED]}…")


def listed(names: Iterable[str], most: int = 8) -> str:
    """
    >>> listed("abcdefghij")
    'a, b, c, d, e, f, g, h and 2 more'
    """
    shown = [n if n.isprintable() and len(n) <= _LISTED else quoted(n) for n in names]
    rest = len(shown) - most
    return ", ".join(shown[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def counted(number: int, noun: str) -> str:
    """
    >>> counted(1, "box"), counted(1200, "box"), counted(0, "curve")
    ('1 box', '1,200 boxes', '0 curves')
    """
    ending = "" if number == 1 else "es" if noun.endswith(("s", "x")) else "s"
    return f"{number:,} {noun}{ending}"


def natural_order(name: str) -> tuple[str, str]:
    """A sort key that puts "leaf 2" before "leaf 10"."""
    return (re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name.casefold()), name)
