"""What the user can tell an import that its files do not."""

from dataclasses import dataclass, replace
from typing import Any

from gcm_studio.formats.format import Choice, ChoiceNeeded

DEFAULT_ANNOTATOR = "imported"


@dataclass(frozen=True)
class ImportOptions:
    closed: bool | None = None  # for curves whose file does not say
    annotator: str | None = None  # for marks whose file does not say
    format: str | None = None
    run: str | None = None  # the name of the correspondence or detections
    size: tuple[int, int] | None = None  # width and height, for items whose size is unknown

    def answered(self, question: ChoiceNeeded, choice: Choice) -> "ImportOptions":
        answer: dict[str, Any] = {question.option: choice.value}
        return replace(self, **answer)

    def annotator_for(self, named: str) -> str:
        return named or (self.annotator or "").strip() or DEFAULT_ANNOTATOR
