"""Files that name numbered classes: YOLO's data.yaml, a list of names, or Open Images' table."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gcm_studio.errors import InputError
from gcm_studio.formats import limits
from gcm_studio.formats.contents import Contents
from gcm_studio.formats.format import Format, one_by_one
from gcm_studio.formats.source import Source
from gcm_studio.text import distinct, plain_name

FOLDERS_UP = 3  # from labels/train, or runs/detect/predict, to the top of a data set

_YAML = (".yaml", ".yml")
_ALWAYS_LISTS = (".names", ".labels")  # Darknet's obj.names, and Roboflow's _darknet.labels
LIST_NAMES = ("classes.txt", "predefined_classes.txt", "class_names.txt", "names.txt", "labels.txt")
KEYPOINT_LIST = "keypoints.txt"
_OPEN_IMAGES_ID = re.compile(r'^ *"?/[mg]/\w+"? *(?P<delimiter>[,;\t])', re.MULTILINE)


def _recognises(source: Source) -> bool:
    if source.suffix in _YAML:
        return re.search(r"""\bnames["']?\s*:""", source.text) is not None
    if source.suffix == ".csv":
        return _OPEN_IMAGES_ID.search(source.text[:200]) is not None
    if source.suffix in _ALWAYS_LISTS:
        return True
    is_listed = source.path.name.lower() in LIST_NAMES or source.path.name == KEYPOINT_LIST
    return is_listed and not re.search(r"([\s,;][-0-9.]+){3}", source.text[:300].partition("\n")[0])


def _yaml_entries(source: Source) -> dict[str, object]:
    import yaml

    limits.YAML_LENGTH.check(len(source.text), source.path)
    try:
        # This loader builds only text, lists and tables, and shares what an alias repeats.
        data = yaml.load(source.text.replace("\xa0", " "), yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        cause = f"the YAML is damaged: {error.problem!s:.200}"
        advice = "; indent with spaces, not tabs" if r"character '\t'" in cause else ""
        raise source.error(cause + advice, line) from error
    except yaml.YAMLError as error:
        raise source.error("the YAML holds a control character") from error
    except RecursionError as error:
        raise source.error("the YAML is nested too deeply") from error
    return data if isinstance(data, dict) else {}


def _from_yaml(source: Source) -> dict[str, str]:
    names = _yaml_entries(source).get("names")
    if isinstance(names, list):
        names = {str(number): name for number, name in enumerate(names)}
    if not isinstance(names, dict) or not all(
        re.fullmatch(r"[0-9]{1,5}", key) and isinstance(name, str) for key, name in names.items()
    ):
        raise source.error("names must be a list of classes, or a table of numbers and classes")
    return {str(int(key)): names[key] for key in sorted(names, key=int)}


def _from_open_images(source: Source) -> dict[str, str]:
    names = {}
    for line in source.text.splitlines():
        if found := _OPEN_IMAGES_ID.match(line):
            (row,) = csv.reader([line[:1000]], delimiter=found["delimiter"], skipinitialspace=True)
            if len(row) > 1:
                names[row[0].strip()] = row[1]
    return names


def read_names(source: Source) -> Contents:
    if source.suffix in _YAML:
        names = _from_yaml(source)
    elif source.suffix == ".csv":
        names = _from_open_images(source)
    else:
        # A blank line takes a number, as it does in Darknet and labelImg.
        lines = re.split(r"\r*\n|\r", source.text)
        names = {str(number): name for number, name in enumerate(lines) if plain_name(name)}
    if not names:
        raise source.error("it names no classes")
    limits.CLASSES.check(len(names), source.path)
    limits.check_names(names.values(), source.path)
    labels = distinct(plain_name(name) or key for key, name in names.items())
    return Contents(path=source.path, class_names=dict(zip(names, labels, strict=True)))


def _near(folder: Path) -> Iterator[list[Source]]:
    """The files that may name classes, in a folder and then in each of those above it."""
    folder = folder.resolve()
    for place in (folder, *folder.parents[:FOLDERS_UP]):
        paths = []
        with suppress(OSError):
            paths = [
                path
                for path in sorted(place.iterdir())
                if path.suffix.lower() in (*_YAML, *_ALWAYS_LISTS)
                or path.name.lower() in LIST_NAMES
                if path.is_file() and not path.name.startswith(".")
            ]
        yield [Source(path) for path in paths]


def names_near(folder: Path) -> list[Contents]:
    """The readable files of names in the nearest folder that has any."""
    for sources in _near(folder):
        found = []
        for source in sources:
            with suppress(InputError):
                if _recognises(source):
                    found.append(read_names(source))
        if found:
            return found
    return []


def nearest_yaml(folder: Path) -> dict[str, object]:
    """The entries of the YAML files in the nearest folder that names classes, all as text."""
    for sources in _near(folder):
        with suppress(InputError):
            if described := [source for source in sources if _recognises(source)]:
                files = (_yaml_entries(each) for each in described[::-1] if each.suffix in _YAML)
                return {key: value for entries in files for key, value in entries.items()}
    return {}


def _read(source: Source) -> Contents:
    """The list of keypoints is read with the labels that it names."""
    return Contents(path=source.path) if source.path.name == KEYPOINT_LIST else read_names(source)


CLASS_NAMES = Format(
    name="class-names",
    title="Class names",
    suffixes=(*_ALWAYS_LISTS, *_YAML, ".txt", ".csv"),
    recognises=_recognises,
    read=one_by_one(_read),
)
