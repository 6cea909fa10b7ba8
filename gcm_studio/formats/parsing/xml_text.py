"""XML into elements, with no entities, bounded nesting, and errors that name the place."""

import io
import re
from xml.etree.ElementTree import Element, ParseError
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from gcm_studio.formats import limits
from gcm_studio.formats.parsing.numbers import LARGEST, NumberError, read_numbers
from gcm_studio.formats.source import Source
from gcm_studio.tasks import cancellable
from gcm_studio.text import quoted

_CUT_SHORT = ("no element found", "unclosed token")


def root_name(source: Source) -> str:
    """The root element's name, found without parsing, so in a damaged file too."""
    start = re.sub(r"<!--.*?(-->|\Z)", "", source.text[:20_000], flags=re.DOTALL)
    found = re.search(r"<(?:\w+:)?(\w+)", start)
    return found[1] if found else ""


def parse_xml(source: Source, root: str, title: str) -> Element:
    """The root element, with namespaces dropped from the tags. Raises InputError."""
    text = source.text.lstrip()
    if not text:
        raise source.error("the file is empty")
    limits.XML_TAGS.check(text.count("<"), source.path)
    if "<!ATTLIST" in text:  # a long default would be copied to every element
        raise source.error("the XML declares attributes, which are not read")
    depth = 0
    try:
        for event, element in cancellable(iterparse(io.StringIO(text), events=("start", "end"))):
            depth += 1 if event == "start" else -1
            limits.NESTING.check(depth, source.path)
            element.tag = element.tag.rpartition("}")[2]
    except DefusedXmlException as error:
        raise source.error("the XML defines entities, which are not read") from error
    except ParseError as error:
        cause = ErrorString(error.code)
        line = error.position[0] + source.text.count("\n", 0, len(source.text) - len(text))
        fault = "is cut short" if cause in _CUT_SHORT else f"is damaged: {cause}"
        raise source.error(f"the XML {fault}", line) from error
    if element.tag != root:
        raise source.error(f"it is not {title}: its root is {quoted(element.tag)}, not {root!r}")
    assert isinstance(element, Element)
    return element


def text_of(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def number(source: Source, text: str | None, what: str) -> float:
    if not text or not text.strip():
        raise source.error(f"{what} is missing")
    try:
        value = float(read_numbers([text.strip()])[0])
    except NumberError as error:
        raise source.error(f"{what} {error}") from error
    if not abs(value) < LARGEST:
        raise source.error(f"{what} is {quoted(text)}, which is not a usable number")
    return value


def is_set(text: str | None) -> bool:
    return (text or "").strip().lower() in ("1", "1.0", "true", "yes")
