"""The table of outliers or disagreements, or of the corrections so far."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtWidgets import QHeaderView

from gcm_studio.model.study import Study
from gcm_studio.project.review.correction_list import ListedCorrection
from gcm_studio.project.review.outliers.outlier import TITLES, Outlier
from gcm_studio.ui.widgets.table import Column, Table

_WIDEST_COLUMN = 140  # pixels
_WHAT = 3  # the column of landmarks or classes


@dataclass(frozen=True)
class _Nouns:
    item: str
    what: str


_NOUNS = {"landmarks": _Nouns("Specimen", "Landmark"), "boxes": _Nouns("Image", "Class")}


class OutlierTable(Table):
    def __init__(self, task: str) -> None:
        super().__init__()
        self._nouns = _NOUNS[task]

    def show_outliers(self, study: Study, outliers: Sequence[Outlier]) -> None:
        self._show_words(
            Column("Kind", [TITLES[one.kind] for one in outliers]),
            Column(self._nouns.item, [_name(study, one.item) for one in outliers]),
            Column("Annotator", [one.annotator for one in outliers]),
            Column(self._nouns.what, [one.what for one in outliers]),
            Column("Why", [one.why for one in outliers]),
        )
        # An incomplete set lists many landmarks, and would take the room of every row's reason.
        if single := [one.what for one in outliers if one.kind != "incomplete"]:
            self._fit(_WHAT, Column(self._nouns.what, single))

    def show_corrections(self, study: Study, corrections: Sequence[ListedCorrection]) -> None:
        self._show_words(
            Column("Correction", [one.verdict for one in corrections]),
            Column(self._nouns.item, [_name(study, one.first.item) for one in corrections]),
            Column("Annotator", [one.annotator for one in corrections]),
            Column(self._nouns.what, [one.what for one in corrections]),
            Column("By", [one.first.reviewer for one in corrections]),
            Column("Reason", [one.first.reason for one in corrections]),
        )

    def _show_words(self, *columns: Column) -> None:
        """The last column holds a sentence, and gets the room that the others can spare."""
        self.show_columns(columns)
        for section, column in enumerate(columns[:-1]):
            self._fit(section, column)

    def _fit(self, section: int, column: Column) -> None:
        header, width_of = self.horizontalHeader(), self.fontMetrics().horizontalAdvance
        longest = max(column.values, key=len, default="")
        width = max(width_of(longest), width_of(column.title))
        header.setSectionResizeMode(section, QHeaderView.ResizeMode.Interactive)
        header.resizeSection(section, min(width + 20, _WIDEST_COLUMN))


def _name(study: Study, item: str) -> str:
    return study.items[item].name if item in study.items else ""
