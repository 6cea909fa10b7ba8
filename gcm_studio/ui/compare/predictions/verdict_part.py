"""The two comparisons with intervals: a run with the annotators, and a run with another."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from gcm_studio.project.importing.images.image_items import has_image_file
from gcm_studio.project.predictions.comparison import ErrorComparison
from gcm_studio.project.predictions.difference import RunDifference, run_difference
from gcm_studio.project.predictions.verdict import AnnotatorVerdict, verdict_of
from gcm_studio.project.team.assigning import assign_again
from gcm_studio.project.team.assignments import team_of
from gcm_studio.text import counted
from gcm_studio.ui.compare.predictions.interval_table import IntervalTable
from gcm_studio.ui.compare.predictions.live_predictions import LivePredictions, ScoredRun
from gcm_studio.ui.compare.predictions.part import (
    ALL_LANDMARKS,
    ResultPart,
    on_opening,
    sentence_label,
    show_remarks,
)
from gcm_studio.ui.core.view import Prompt
from gcm_studio.ui.widgets.chooser import Chooser
from gcm_studio.ui.widgets.controls import boxed, button, column, frame, label, row
from gcm_studio.ui.widgets.segments import Segments

_HINT = "Click a landmark for its crops."
_NO_IMAGES = "There are no images to mark them on. Import those, or the second marks."
_NONE = " "  # the choice of no second run, which is no run's name


class _ComparisonPart(ResultPart):
    def __init__(self, live: LivePredictions) -> None:
        super().__init__(live)
        self.sentence, self.remarks = sentence_label(), label(role="muted", wrap=True)
        self.table = IntervalTable()
        self.box = boxed(self.table)
        self.body = column(self.sentence, self.remarks, self.box, None, spacing=10)
        self.body.setStretch(2, 1000)
        self.lay_out(self.body)
        self.box.hide()
        self._landmarks: list[str] = []  # of the rows
        on_opening(self.table, self._open)

    def show_landmarks(
        self,
        overall: ErrorComparison,
        by_landmark: Mapping[str, ErrorComparison],
        unit: str,
        names: tuple[str, str],
    ) -> None:
        self._landmarks = ["", *by_landmark]
        rows = [replace(overall, name=ALL_LANDMARKS), *by_landmark.values()]
        self.table.show_comparisons("Landmark", rows, unit, names)
        self.box.setVisible(overall.points > 0)

    def _open(self, row: int) -> None:
        self.landmark_opened.emit(self._landmarks[row] if self._landmarks else "")


class VerdictPart(_ComparisonPart):
    prompt = Prompt(
        "Is the run as good as the annotators?",
        f"Both are measured against the other marks, in place of the ground truth. {_HINT}",
    )

    def __init__(self, live: LivePredictions) -> None:
        super().__init__(live)
        self.verdict: AnnotatorVerdict | None = None
        self.by = Segments({"landmark": "By landmark", "annotator": "By annotator"})
        self.advice = label(wrap=True)
        self.annotator = Chooser("Who marks them again", compact=True)
        tip = "Put them on that annotator's list in Mark, where earlier marks are hidden"
        self.assign = button("", self._assign, role="primary", tip=tip)
        self._asking = frame(row(self.assign, label("to"), self.annotator, None))
        self.question = frame(column(self.advice, self._asking, margin=12, spacing=10), "question")
        self.body.insertWidget(2, self.question)
        self.body.insertLayout(3, row(self.by, None))
        self.question.hide()
        self.by.hide()
        self.by.chosen.connect(self._fill)

    def work(self, scored: ScoredRun) -> Callable[[], AnnotatorVerdict]:
        return partial(verdict_of, scored.study, scored.pairs, scored.run.name, self.live.unit)

    def show_result(self, verdict: AnnotatorVerdict) -> None:
        self.verdict, again = verdict, verdict.to_mark_again
        self.sentence.setText(verdict.sentence)
        show_remarks(self.remarks, [*verdict.remarks, "" if again else verdict.advice])
        markable = self._markable()
        self.advice.setText(verdict.advice if markable else f"{verdict.advice}\n\n{_NO_IMAGES}")
        self.question.setVisible(bool(again))
        self._asking.setVisible(bool(markable))
        self.assign.setText(f"Assign {counted(len(markable), 'specimen')}")
        self.annotator.offer([self.workspace.annotator, *team_of(self.workspace.study)])
        self.by.setVisible(len(verdict.by_annotator) > 1)
        self._fill()

    def _fill(self) -> None:
        assert self.verdict is not None
        verdict = self.verdict
        names = ("Run", "Repeats" if verdict.basis == "repeats" else "Annotators")
        if self.by.choice == "annotator" and len(verdict.by_annotator) > 1:
            self._landmarks, names = [], ("Run", "Annotator")
            self.table.show_comparisons("Annotator", verdict.by_annotator, verdict.unit, names)
        else:
            self.show_landmarks(verdict.overall, verdict.by_landmark, verdict.unit, names)

    def _markable(self) -> list[str]:
        """Of the specimens to mark again, those with an image or a curve to mark on."""
        assert self.verdict is not None
        study, folder = self.workspace.study, self.workspace.project.folder
        again = (item for item in self.verdict.to_mark_again if item in study.items)
        return [
            item
            for item in again
            if has_image_file(study.items[item], folder) or study.data(item).curves
        ]

    def _assign(self) -> None:
        items, annotator = self._markable(), self.annotator.choice
        if self.workspace.try_apply(lambda study: assign_again(study, items, annotator)):
            what = counted(len(items), "specimen")
            self.workspace.confirmed.emit(f"Assigned {what} to {annotator}. They are in Mark.")


class TwoRunsPart(_ComparisonPart):
    prompt = Prompt("Which of two runs is better?", f"Both are scored on the same points. {_HINT}")

    def __init__(self, live: LivePredictions) -> None:
        super().__init__(live)
        self.second = Chooser("The run to compare with", compact=True)
        self.second.setMaximumWidth(320)
        self.second.chosen.connect(partial(live.choose, "second"))
        self.body.insertLayout(0, row(label("Compare with"), self.second, None))

    def refresh(self) -> None:
        live = self.live
        others = [name for name, run in live.runs.items() if run is not live.run]
        if others and live.choice("second") not in (*others, _NONE):
            live.choose("second", others[-1])
            return
        self.second.offer_titled({_NONE: "No second run", **{name: name for name in others}})
        self.second.choose(live.choice("second"))
        self.second.setEnabled(bool(others))
        super().refresh()

    def work(self, scored: ScoredRun) -> Callable[[], RunDifference | None]:
        if scored.second is None:
            return lambda: None
        names = (scored.run.name, scored.second_name)
        return partial(
            run_difference, scored.study, scored.pairs, scored.second, *names, self.live.unit
        )

    def show_result(self, found: RunDifference | None) -> None:
        show_remarks(self.remarks, found.remarks if found else [])
        if found is None:
            verb = "Choose" if self.second.isEnabled() else "Import"
            self.sentence.setText(f"{verb} a second run, to see which is better on each landmark.")
            self.box.hide()
        else:
            self.sentence.setText(found.sentence)
            names = ("This run", "The other")
            self.show_landmarks(found.overall, found.by_landmark, found.unit, names)
