"""The roles that a user can give a table's columns, where their headers do not show them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gcm_studio.errors import StudioError
from gcm_studio.formats.tables.headers import COORDINATES, known_column
from gcm_studio.text import quoted

FIELD, IGNORE = "field", "ignore"
FIELD_PREFIX = "field:"  # of a header, for a field whose name would have another meaning

ROLES = {
    "item": "Specimen or image",
    "annotator": "Annotator",
    "repeat": "Repeat",
    FIELD: "Field",
    IGNORE: "Ignore",
    "landmark": "Landmark",
    "x": "x",
    "y": "y",
    "occluded": "Occluded",
    "curve": "Curve",
    "closed": "Closed",
    "point": "Point number",
    "position": "Position",
    "class": "Class",
    "score": "Score",
    "xmin": "xmin",
    "ymin": "ymin",
    "xmax": "xmax",
    "ymax": "ymax",
    "xcentre": "Box centre x",
    "ycentre": "Box centre y",
    "width": "Box width",
    "height": "Box height",
    "image_width": "Image width",
    "image_height": "Image height",
    "difficult": "Difficult",
    "crowd": "Crowd",
    "area": "Area",
    "class_pred": "Predicted class",
    "xmin_pred": "Predicted xmin",
    "ymin_pred": "Predicted ymin",
    "xmax_pred": "Predicted xmax",
    "ymax_pred": "Predicted ymax",
}
"""Each role, and its title in the window."""

_NUMBERED = re.compile(r"#([1-9][0-9]{0,5})")


@dataclass(frozen=True)
class ColumnRole:
    role: str  # a key of ROLES
    header: str  # or the column's number from 1, as in #3

    @classmethod
    def named(cls, role: str, header: str) -> "ColumnRole":
        """A role may be spelt as any header that has it. Raises StudioError.

        >>> ColumnRole.named("Specimen", " leaf")
        ColumnRole(role='item', header='leaf')
        """
        word = role.strip().lower()
        found = word if word in ROLES else known_column(word)
        if found is None or found not in ROLES:
            raise StudioError(f"{quoted(role)} is no role of a column. Use {', '.join(ROLES)}.")
        if not header.strip():
            raise StudioError(f"The role {found} needs a header, or a column's number such as #2.")
        return cls(found, header.strip())

    @property
    def is_numbered(self) -> bool:
        return _NUMBERED.fullmatch(self.header) is not None

    def place_in(self, headers: Sequence[str]) -> int | None:
        if found := _NUMBERED.fullmatch(self.header):
            return int(found[1]) - 1 if int(found[1]) <= len(headers) else None
        if self.header in headers:
            return headers.index(self.header)
        folded = [header.casefold() for header in headers]
        return folded.index(self.header.casefold()) if self.header.casefold() in folded else None


@dataclass(frozen=True)
class TableChoices:
    """What the user has said about the tables of an import."""

    columns: tuple[ColumnRole, ...] = ()
    are_landmarks: bool = False  # x and y, where nothing names a landmark or a curve
    are_2d: bool = False  # coordinates that are only numbered
    are_predictions: bool = False  # what is wanted of a file that also has a person's marks

    @property
    def numbers_coordinates(self) -> bool:
        return any(each.is_numbered and each.role in COORDINATES for each in self.columns)

    def roles_in(self, headers: Sequence[str]) -> dict[int, str]:
        """The stated roles of one table's columns, by place."""
        roles = {at: FIELD for at, header in enumerate(headers) if header.startswith(FIELD_PREFIX)}
        for each in self.columns:
            if (place := each.place_in(headers)) is not None:
                roles[place] = each.role
        return roles
