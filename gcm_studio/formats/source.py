"""A file that is being imported. It is decoded once, however many formats look at it."""

import locale
import sys
from functools import cached_property
from pathlib import Path

from gcm_studio.errors import InputError

MAX_TEXT_MEGABYTES = 200
MAX_JSON_MEGABYTES = 600  # most of a large COCO file is masks, which are never built

CODE_PAGE = locale.getencoding() if sys.platform == "win32" else "cp1252"
"""What a spreadsheet on this machine saves in, when it is not told to use Unicode."""


class Source:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.suffix = path.suffix.lower()
        self.used_code_page = False  # known once `text` is read

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(cause, file=self.path, line=line)

    @cached_property
    def text(self) -> str:
        """The whole file. Raises InputError if it is too large, unreadable or not text."""
        from charset_normalizer import from_bytes

        limit = MAX_JSON_MEGABYTES if self.suffix == ".json" else MAX_TEXT_MEGABYTES
        try:
            if self.path.stat().st_size > limit * 1_000_000:
                raise self.error(f"the file is over the limit of {limit} MB")
            content = self.path.read_bytes()
        except OSError as error:
            raise self.error(f"it cannot be read: {error.strerror}") from error
        # A few names among numbers are too little to judge a language by: left to do so, the
        # library takes good UTF-8 for Korean. So it goes by what decodes, with next to no sample.
        encodings = ["utf_8", "utf_16", "utf_32", CODE_PAGE]
        decoded = from_bytes(
            content, steps=1, chunk_size=1, threshold=10, cp_isolation=encodings
        ).best()
        if decoded is None:
            raise self.error("it is not text; save it as UTF-8")
        self.used_code_page = not decoded.encoding.startswith("utf")
        return str(decoded).removeprefix("\ufeff")
