"""The names of a project's files. They are for users: readers go by content alone."""

import hashlib
import re
import unicodedata

PROJECT_FILE = "project.h5"
EDITS = "edits"
RUNS = "runs"

_MAX_CHARACTERS = 32  # at four bytes each, well within every file system's 255
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


def digest(content: str | bytes, characters: int = 8) -> str:
    raw = content.encode(errors="surrogatepass") if isinstance(content, str) else content
    return hashlib.sha256(raw).hexdigest()[:characters]


def safe_name(text: str) -> str:
    """A part of a file name that every system accepts, and keeps apart from any other text's.

    >>> safe_name("ana"), safe_name("Ana"), safe_name("../李")
    ('ana', 'ana-dea210f0', '李-f9feaf42')
    """
    if re.fullmatch(r"[a-z0-9]+", text) and _usable(text):
        return text
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower())
    return "-".join(filter(None, ["-".join(words)[:_MAX_CHARACTERS], digest(text)]))


def _usable(name: str) -> bool:
    return len(name) <= _MAX_CHARACTERS and not _WINDOWS_DEVICE.fullmatch(name)
