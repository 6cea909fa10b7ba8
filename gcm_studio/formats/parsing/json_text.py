"""JSON into typed structures, with errors that name the place."""

import re
from typing import TypeVar

import msgspec

from gcm_studio.formats.source import Source
from gcm_studio.tasks import check_cancelled
from gcm_studio.text import quoted

T = TypeVar("T")


def decode_json(source: Source, schema: type[T], title: str) -> T:
    check_cancelled()
    if not source.text or source.text.isspace():
        raise source.error("the file is empty")
    try:
        return msgspec.json.decode(source.text, type=schema, strict=False)
    except msgspec.ValidationError as error:
        raise source.error(f"it is not valid {title}: {error}") from error
    except msgspec.DecodeError as error:
        content = source.text.encode()
        place = re.search(r" \(byte (\d+)\)", str(error))
        at = int(place[1]) if place else len(content.rstrip())
        cause = "the JSON is cut short"
        if place:  # the text there shows the common causes: NaN, a comment, a stray comma
            found = content[at : at + 20].decode(errors="ignore").partition("\n")[0]
            cause = f"{error}, at {quoted(found)}"
        raise source.error(cause, content.count(b"\n", 0, at) + 1) from error
    except RecursionError as error:
        raise source.error("the JSON is nested too deeply") from error
