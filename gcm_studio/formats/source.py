"""A file that is being imported. It is decoded once, however many formats look at it."""

import locale
import re
import sys
from collections.abc import Callable
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, TypeVar

from gcm_studio.errors import InputError
from gcm_studio.formats import limits
from gcm_studio.formats.tables.roles import TableChoices
from gcm_studio.tasks import check_cancelled

CODE_PAGE = locale.getencoding() if sys.platform == "win32" else "cp1252"
"""What a spreadsheet on this machine saves in, when it is not told to use Unicode."""

_Answer = TypeVar("_Answer")
_MARKUP = (".json", ".xml", ".gcmprotocol")  # in which lines mean nothing
_LINE_ENDS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"  # those of `str.splitlines`


def _declared_encoding(data: bytes) -> str | None:
    """The encoding of an XML declaration, unless it is Unicode, which the bytes show.

    Python's XML parser cannot be left to it, as it reads no multi-byte encoding such as GBK.
    """
    from charset_normalizer.utils import any_specified_encoding

    declaration = re.match(rb"\s*<\?xml[^>]*", data)
    name = any_specified_encoding(declaration[0].strip()) if declaration else None
    return None if name is None or name.startswith("utf") else name


class Source:
    def __init__(self, path: Path, choices: TableChoices | None = None) -> None:
        self.path = path
        self.choices = choices or TableChoices()
        self.suffix = path.suffix.lower()
        self.used_code_page = False  # known once `text` is read
        self.answers: dict[object, Any] = {}  # see `once_per_source`

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(cause, file=self.path, line=line)

    def read_bytes(self) -> bytes:
        """The file's bytes. Raises InputError if it is too large or unreadable."""
        check_cancelled()
        limit = limits.JSON_SIZE if self.suffix == ".json" else limits.FILE_SIZE
        try:
            limit.check(self.path.stat().st_size / limits.MEGABYTE, self.path)
            return self.path.read_bytes()
        except OSError as error:
            raise self.error(f"it cannot be read: {error.strerror}") from error

    @cached_property
    def text(self) -> str:
        """The whole file. Raises InputError if it is too large, unreadable or not text."""
        from charset_normalizer import from_bytes

        # A few names among numbers are too little to judge a language by: left to do so, the
        # library takes good UTF-8 for Korean. So it goes by what decodes, with next to no sample.
        data = self.read_bytes()
        declared = _declared_encoding(data)
        allowed = [declared] if declared else ["utf_8", "utf_16", "utf_32", CODE_PAGE]
        decoded = from_bytes(data, steps=1, chunk_size=1, threshold=10, cp_isolation=allowed).best()
        if decoded is None:
            kind = f"in {declared}, the encoding that it declares" if declared else "text"
            raise self.error(f"it is not {kind}; save it as UTF-8")
        self.used_code_page = not declared and not decoded.encoding.startswith("utf")
        text = str(decoded).removeprefix("\ufeff")
        if self.suffix not in _MARKUP and len(text) > limits.LINE_LENGTH.most:
            self._check_lines(text)
        return text

    def _check_lines(self, text: str) -> None:
        ends = {end: text.count(end) for end in _LINE_ENDS if end in text}  # finding is faster
        limits.LINES.check(sum(ends.values()) - ("\r" in ends and text.count("\r\n")), self.path)
        limits.LINE_LENGTH.check(max(map(len, text.splitlines())), self.path)


def once_per_source(ask: Callable[[Source], _Answer]) -> Callable[[Source], _Answer]:
    """Keeps the answer to a question that several formats ask of every file in a folder."""

    @wraps(ask)
    def remembered(source: Source) -> _Answer:
        if ask not in source.answers:
            source.answers[ask] = ask(source)
        answer: _Answer = source.answers[ask]
        return answer

    return remembered
