"""The columns that tables may have, and the headers that users give them."""

import re
from collections.abc import Mapping, Sequence

CORNERS = ("xmin", "ymin", "xmax", "ymax")
PREDICTED_CORNERS = tuple(f"{corner}_pred" for corner in CORNERS)
CENTRE = ("xcentre", "ycentre")
COORDINATES = frozenset({"x", "y", "position", *CORNERS, *PREDICTED_CORNERS, *CENTRE})
NAMES = frozenset({"item", "annotator", "curve", "landmark", "class", "class_pred"})

# Without case, spaces or punctuation. Where a table has several, the earliest counts.
_SPELLINGS = {
    "item": "shape shapeid shapename specimen specimenid specimenname image imagename filename "
    "imagefile imagepath imageid img file path item sample sampleid individual frame name id "
    "frameidx",
    "annotator": "annotator annotatorid annotatorname observer rater raterid worker workerid "
    "operator digitizer digitiser labeller labeler",
    "repeat": "repeat replicate rep pass repetition replica replication repeatno replicateno",
    "curve": "curve curvename curveid",
    "closed": "closed isclosed",
    "landmark": "landmark landmarkname landmarkid lm keypoint bodypart",
    "point": "point pointid",
    "position": "position",
    "x": "x xcoord xcoordinate xpx bboxx",
    "y": "y ycoord ycoordinate ypx bboxy",
    "z": "z zcoord zcoordinate",
    "sd": "sd sdxmin",
    "uncertainty": "uncertainty",
    "occluded": "occluded",
    "class": "class classname label labelname category categoryname classid categoryid "
    "classes labels cls",
    "xmin": "xmin x1 left minx xtl",
    "ymin": "ymin y1 top miny ytl",
    "xmax": "xmax x2 right maxx xbr",
    "ymax": "ymax y2 bottom maxy ybr",
    "x3": "x3",  # then x1 and x2 are not a box's left and right
    "xcentre": "xcenter xcentre centerx centrex cx xc xmid midx bboxcx",
    "ycentre": "ycenter ycentre centery centrey cy yc ymid midy bboxcy",
    "angle": "angle rotation theta",
    "width": "bboxwidth boxwidth bboxw boxw w width",
    "height": "bboxheight boxheight bboxh boxh h height",
    "image_width": "imagewidth imgwidth imagew imgw",
    "image_height": "imageheight imgheight imageh imgh",
    "score": "score confidence conf probability prob scores confidences confs probabilities probs "
    "confidencescore confscore confidencelevel likelihood objectness",
    "difficult": "difficult isdifficult",
    "crowd": "crowd iscrowd isgroupof",
    "area": "area",
}
_ONLY_OF_CENTRED_BOXES = (*CENTRE, "xcentre_pred", "angle")
_CLASS_NAMES = ("classname", "labelname", "categoryname", "name", "label", "category")
_COUNTED_FROM_ONE = {f"{axis}{n}": f"{axis}{n + 1}" for axis in "xy" for n in range(3)}
_TRUE = ("true", "truth", "gt", "actual")
_PREDICTED = ("pred", "predicted", "prediction", "det")
_SCORED = ("detection", "model", "class", "cls", "box", "bbox", "obj", "object")


def _with_affixes(words: Sequence[str], affixes: Sequence[str]) -> list[str]:
    return [both for word in words for affix in affixes for both in (word + affix, affix + word)]


def _all_spellings() -> dict[str, tuple[str, int]]:
    words = {column: spellings.split() for column, spellings in _SPELLINGS.items()}
    for column in (*CORNERS, "class", "xcentre"):
        words[f"{column}_pred"] = _with_affixes(words[column], _PREDICTED)
    for column in (*CORNERS, "class"):
        words[column] += _with_affixes(words[column], _TRUE)
    words["score"] += _with_affixes(words["score"], (*_PREDICTED, *_SCORED))
    return {word: (column, rank) for column in words for rank, word in enumerate(words[column])}


_COLUMN_AND_RANK = _all_spellings()


def plain(header: str) -> str:
    """
    >>> plain(" X_Min (px)")
    'xmin'
    """
    return re.sub(r"[(\[][^()\[\]]*[)\]]|[\W_]", "", header.casefold())


def known_column(header: str) -> str | None:
    return _COLUMN_AND_RANK.get(plain(header), (None,))[0]


def find_columns(headers: Sequence[str], roles: Mapping[int, str] | None = None) -> dict[str, int]:
    """The place of each known column. Stated `roles`, by place, come before what headers say.

    >>> find_columns(["ID", "Specimen", "notes", "x_min"])
    {'item': 1, 'xmin': 3}
    """
    roles = roles or {}
    words = ["" if place in roles else plain(header) for place, header in enumerate(headers)]
    if "x0" in words:
        words = [_COUNTED_FROM_ONE.get(word, word) for word in words]
    found = [(_COLUMN_AND_RANK.get(word), place) for place, word in enumerate(words)]
    columns = {role: place for place, role in roles.items() if role not in ("field", "ignore")}
    if COORDINATES & columns.keys():  # so x1 and x2 may be other than a box's sides
        found = [
            (known, place) for known, place in found if known and _goes_with(known[0], columns)
        ]
    for (column, _), place in sorted((known, place) for known, place in found if known):
        columns.setdefault(column, place)
    if "name" in words and words.index("name") != columns["item"]:
        columns.setdefault("class", words.index("name"))
    for side in ("width", "height"):  # beside w and h, they are the image's
        if side in words and words.index(side) != columns[side]:
            columns.setdefault(f"image_{side}", words.index(side))
    if not {*CENTRE, "width", "height"} <= columns.keys() or {"x", "xmin"} & columns.keys():
        return {name: at for name, at in columns.items() if name not in _ONLY_OF_CENTRED_BOXES}
    return columns


def _goes_with(column: str, stated: Mapping[str, int]) -> bool:
    are_points = "x" in stated and not stated.keys() & {*CORNERS, *CENTRE}
    return column != "x3" and not (are_points and column in (*CORNERS, *CENTRE))


def class_name_columns(column: str, headers: Sequence[str]) -> list[int]:
    """The places of the columns that may hold the names of `class` or `class_pred`, best first.

    >>> class_name_columns("class", ["class", "name", "Class name"])
    [2, 1]
    """
    words = [plain(header) for header in headers]
    if column == "class":
        spellings = [*_CLASS_NAMES, *_with_affixes(_CLASS_NAMES, _TRUE)]
    else:
        spellings = _with_affixes(_CLASS_NAMES, _PREDICTED)
    return [words.index(word) for word in spellings if word in words]
