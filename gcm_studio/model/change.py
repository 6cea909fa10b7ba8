"""What a tool asks of the project: one step of undo."""

from dataclasses import dataclass

from gcm_studio.model.records import Record


@dataclass(frozen=True)
class Change:
    """Records to put and to delete, together."""

    label: str  # completes "Undo ...", as in "place thumb tip"
    put: tuple[Record, ...] = ()
    delete: tuple[Record, ...] = ()
    item: str = ""  # where undo and redo take the user
    landmark: str = ""
