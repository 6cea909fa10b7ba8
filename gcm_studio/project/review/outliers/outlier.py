"""One outlier or disagreement in the Review queue."""

from dataclasses import dataclass
from typing import Literal

from gcm_studio.model.records import Key
from gcm_studio.project.review.landmark_corrections import Slot

Kind = Literal[
    "conflict",
    "mirror",
    "swap",
    "far",
    "shape",
    "order",
    "absent",
    "incomplete",
    "disputed",
    "class",
    "duplicate",
    "no area",
]

TITLES: dict[Kind, str] = {
    "conflict": "Edit conflict",
    "mirror": "Mirror image",
    "swap": "Swapped pair",
    "far": "Far from the others",
    "shape": "Shape outlier",
    "order": "Out of order",
    "absent": "Absence disputed",
    "incomplete": "Incomplete",
    "disputed": "Disputed box",
    "class": "Class differs",
    "duplicate": "Duplicate box",
    "no area": "Box of no area",
}


@dataclass(frozen=True)
class Outlier:
    kind: Kind
    severity: float  # for a distance, how many times its limit
    item: str
    annotator: str
    what: str  # the names of the landmarks, or of the class
    why: str
    slots: tuple[Slot, ...] = ()  # the landmark marks that it is about, made or lacking
    boxes: tuple[str, ...] = ()  # ids of the drawn boxes that it is about
    true_box: str = ""  # the id of the true or disputed box that they are part of
    distance: float | None = None  # in the item's units
    conflict: Key = ()

    @property
    def is_mirrored_specimen(self) -> bool:
        """Whether it is about a whole specimen, and not one annotator's marks on it."""
        return self.kind == "mirror" and not self.slots

    @property
    def identity(self) -> tuple[object, ...]:
        """What stays the same while edits elsewhere move its figures."""
        return (self.kind, self.item, self.slots, self.boxes, self.conflict)
