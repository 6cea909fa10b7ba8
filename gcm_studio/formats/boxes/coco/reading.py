"""The COCO format, which tells a data set from a list of results."""

import re

from gcm_studio.formats.boxes.coco.data_set import read_data_set
from gcm_studio.formats.boxes.coco.entries import (
    CocoDataSet,
    CocoResult,
)
from gcm_studio.formats.boxes.coco.results import read_results
from gcm_studio.formats.boxes.coco.writing import write_coco
from gcm_studio.formats.contents import (
    Contents,
)
from gcm_studio.formats.format import Format, one_by_one
from gcm_studio.formats.parsing.json_text import decode_json
from gcm_studio.formats.source import Source


def _recognises(source: Source) -> bool:
    def has_list(key: str) -> bool:
        return re.search(rf'"{key}"\s*:\s*\[', source.text) is not None

    if _is_list(source):
        return (has_list("bbox") or has_list("keypoints")) and '"image_id"' in source.text
    return has_list("images") and (has_list("annotations") or has_list("categories"))


def _is_list(source: Source) -> bool:
    return re.match(r"\s*\[", source.text) is not None


def _read(source: Source) -> Contents:
    if _is_list(source):
        return read_results(source, decode_json(source, list[CocoResult], "COCO results"))
    return read_data_set(source, decode_json(source, CocoDataSet, "COCO"))


COCO = Format(
    name="coco",
    title="COCO JSON",
    suffixes=(".json",),
    recognises=_recognises,
    read=one_by_one(_read),
    write=write_coco,
    subjects=("boxes",),
)
