"""The seeds and the review of landmarks."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox

from gcm_studio.model.runs import LandmarkPredictions
from gcm_studio.project.proposals.predicted import LooseInstance, make_specimens
from gcm_studio.project.proposals.proposals import ItemProposals
from gcm_studio.project.proposals.seed_images import SavedSeeds, saved_of
from gcm_studio.text import counted
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.proposals.landmark_seeds import LandmarkSeeds
from gcm_studio.ui.proposals.learnt_protocols import LearntProtocolJob
from gcm_studio.ui.proposals.live_proposals import LiveProposals
from gcm_studio.ui.proposals.propose_job import ProposeJob
from gcm_studio.ui.proposals.review_loop.steps_panel import StepsPanel
from gcm_studio.ui.proposals.review_order import Queue
from gcm_studio.ui.proposals.wording import LANDMARK_TERMS, PREDICTION_TERMS
from gcm_studio.ui.widgets.controls import (
    button,
    frame,
    label,
    narrow_combo,
    row,
    set_entries,
    tooltip,
)

_OWN = "Proposals from the seeds"


class ProposePanel(StepsPanel[ItemProposals]):
    seed_list: LandmarkSeeds
    job: ProposeJob

    def __init__(self, workspace: Workspace, live: LiveProposals) -> None:
        job = ProposeJob(workspace, live)
        super().__init__(workspace, LandmarkSeeds(workspace), LANDMARK_TERMS, job)
        self._live = live
        self.files = LearntProtocolJob(workspace)
        self.with_saved = QCheckBox("Learn from the reused protocol too")
        self.with_saved.setChecked(True)
        self.with_saved.setToolTip(tooltip("Seeds that are not marked are then passed over."))
        tip = "Keep the proposals as they are. Your next edit updates them again."
        self.stop = button("Cancel", live.cancel_update, tip=tip)
        for small in (self.stop, self.files.open, self.files.save):
            self.first_row.addWidget(small)
        self.summary.setMinimumHeight(self.files.save.sizeHint().height())
        self.bars.addWidget(self.files)
        self.bars.addWidget(self.with_saved)
        self.runs = narrow_combo()
        self.runs.setAccessibleName("Run to review")
        self.runs.setToolTip(tooltip("A model's predicted landmarks can be reviewed as proposals."))
        self.runs.activated.connect(self._choose_run)
        runs = row(label("Run", "muted"), self.runs)
        runs.setStretch(1, 1)
        self._runs = frame(runs)
        self.body.insertWidget(0, self._runs)
        tip = "The model found these on images, in no specimen's box. Each becomes a specimen."
        self.make = button("", self._make_specimens, tip=tip)
        self.least_score = QDoubleSpinBox(prefix="score ≥ ", singleStep=0.05, value=0.5)
        self.least_score.setAccessibleName("Least score of a new specimen")
        self.least_score.setToolTip(tooltip("Predictions with a lower score make no specimen."))
        self.least_score.valueChanged.connect(self._show_runs)
        making = row(self.make, self.least_score)
        making.setStretch(0, 1)
        self._making = frame(making)
        self.bars.insertWidget(1, self._making)
        self.offer_switch("propose")
        live.choice.chosen.connect(self._take_run)
        job.began.connect(self._begin_review)
        job.finished.connect(self.finished)
        self.files.opened.connect(self._propose_from)
        self.files.failed.connect(self._fail)

    @property
    def arriving(self) -> bool:
        return self._live.arriving

    def waiting(self) -> Queue:
        return self._live.queue()

    def propose(self, *, resuming: bool = False) -> None:
        self._leave_predictions()
        self.seed_list.refresh()
        run = self._live.run
        if run is not None and run.saved_protocol and (resuming or self.with_saved.isChecked()):
            seeds, saved = self.seed_list.begun, partial(saved_of, self._workspace.study, run)
            self._start(list(run.seeds) if resuming else seeds, saved, resuming=resuming)
        else:
            seeds = list(run.seeds if run and resuming else self.seed_list.seeds)
            self._start(seeds, lambda: None, resuming=resuming)

    def _propose_from(self, saved: SavedSeeds) -> None:
        self._leave_predictions()
        self.with_saved.setChecked(True)
        self.seed_list.refresh()
        self.seed_list.choose(self.seed_list.begun)
        self._start(self.seed_list.begun, lambda: saved)

    def _start(
        self, seeds: list[str], saved: Callable[[], SavedSeeds | None], *, resuming: bool = False
    ) -> None:
        self.job.propose(seeds, self.seed_list.method.currentText(), saved, resuming=resuming)
        self._fail("")
        self._live.changed.emit()

    def _choose_run(self, at: int) -> None:
        self._live.choice.choose(self.runs.itemText(at) if at else "")

    def _take_run(self) -> None:
        self.job.cancel()
        self.seed_list.choose(self.seed_list.seeds)  # so that no late suggestion moves the user
        self._live.refresh()
        if self._live.predicted is not None or self._live.run:
            self._begin_review()
        else:
            self.steps.buttons["seeds"].click()

    def _leave_predictions(self) -> None:
        if self._live.predicted is not None:
            self._live.choice.choose("")

    def _loose(self) -> dict[str, list[LooseInstance]]:
        """The predicted instances with no specimen, on the images of the subset."""
        subset, predicted = self._workspace.subset_for("landmarks"), self._live.predicted
        if predicted is None or not predicted.loose:
            return {}
        images = {region.image for id, region in subset.regions.items() if id in subset.items}
        return {k: own for k, own in predicted.loose.items() if k in subset.items or k in images}

    def _likely(self) -> dict[str, list[LooseInstance]]:
        least = self.least_score.value()
        return {
            image: [one for one in own if one.score is None or one.score >= least]
            for image, own in self._loose().items()
        }

    def _make_specimens(self) -> None:
        loose = self._likely()
        self.accepting.apply(
            "Making specimens",
            lambda study: make_specimens(study, loose),
            records=2 * sum(map(len, loose.values())),
            then=self._begin_review,
        )

    def _show_runs(self) -> None:
        names, chosen = (
            list(self._workspace.study.runs(LandmarkPredictions)),
            self._live.choice.predictions,
        )
        set_entries(self.runs, [_OWN, *names])
        self.runs.setCurrentIndex(names.index(chosen.name) + 1 if chosen else 0)
        self._runs.setVisible(bool(names))
        self.queue.use_terms(PREDICTION_TERMS if chosen else LANDMARK_TERMS)
        scores = [one.score for own in self._loose().values() for one in own]
        likely = sum(map(len, self._likely().values()))
        self.make.setText(f"Make {counted(likely, 'specimen')}")
        self.make.setEnabled(likely > 0)
        self.least_score.setVisible(any(score is not None for score in scores))
        self._making.setVisible(self.reviewing and bool(scores))

    def refresh(self) -> None:
        live, reviewing, run = self._live, self.reviewing, self._live.run
        self._show_runs()
        self.with_saved.setVisible(not reviewing and run is not None and bool(run.saved_protocol))
        has_images = any(item.image for item in self._workspace.study.items.values())
        self.switch.setVisible(has_images and not self._workspace.in_pack)
        self.title.setVisible(self.switch.isHidden())
        self.stop.setVisible(reviewing and live.relearning)
        self.files.open.setVisible(not reviewing and has_images)
        can_save = run is not None and run.from_images and not (live.arriving or live.relearning)
        self.files.save.setVisible(reviewing and can_save)
        super().refresh()

    def _remarks(self) -> str:
        live = self._live
        if live.predicted is not None:
            return "\n".join(live.predicted.remarks) if self.reviewing else ""
        return live.problem or "\n".join(live.proposal_set.warnings if live.proposal_set else ())

    def _unreached(self) -> int:
        run, study = self._live.run, self._workspace.subset_for("landmarks")
        if run is None or not run.from_images or not run.within:
            return 0
        return sum(not study.data(item).marks for item in study.items.keys() - set(run.within))

    def _review_summary(self, left: int) -> str:
        live = self._live
        if live.predicted is not None:
            return f"{left:,} to review, least confident first." if left else "Nothing to review."
        if not left and live.relearning:
            return "None left to review. Learning…"
        if not left:
            return "No proposal is left to review." if live.run else "Mark the seeds, and propose."
        if live.updated:
            return f"{left:,} to review. Updating: {live.updated:,} done."
        if live.proposal_set is None or live.relearning:
            return f"{left:,} to review." + " Learning…" * live.relearning
        return f"{left:,} to review, from {live.proposal_set.seed_count} seeds."
