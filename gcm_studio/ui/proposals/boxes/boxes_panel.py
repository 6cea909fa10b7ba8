"""The seeds and the review of boxes."""

from dataclasses import dataclass, replace

from gcm_studio.model.records import new_id
from gcm_studio.model.runs import Detections
from gcm_studio.project.boxes.pre_labels import PreLabelSource
from gcm_studio.project.learnt_boxes.finding import (
    LEARNT_RUN,
    SEED_COUNT,
    ImageBoxes,
    LearntBoxes,
    finished_images,
    learn_boxes,
)
from gcm_studio.project.learnt_boxes.seeds import MOST_SEEDS
from gcm_studio.project.models.catalogue import FEATURES
from gcm_studio.project.models.features import DinoFeatures
from gcm_studio.tasks import Progress, part_of
from gcm_studio.text import counted, unused
from gcm_studio.ui.boxes.pre_labels.choice import PreLabelChoice
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.proposals.review_loop.arriving_job import Send
from gcm_studio.ui.proposals.review_loop.images_panel import (
    ImageSeeds,
    ImagesPanel,
    LearningReport,
    Work,
)
from gcm_studio.ui.proposals.review_loop.proposal_queue import QueueTerms
from gcm_studio.ui.widgets.confidence_slider import ConfidenceSlider
from gcm_studio.ui.widgets.controls import frame, label, row
from gcm_studio.vision.features import GradientFeatures

_LEARNING = 0.4  # of the progress
_CONFIDENT = 0.5  # boxes to add or delete
_GROWTH = 1.4  # of the seeds, after which it learns again


@dataclass(frozen=True)
class ProposedImage:
    uncertainty: float
    flag: str


@dataclass(frozen=True)
class _Arrival:
    learnt: LearntBoxes
    item: str
    boxes: ImageBoxes


_TERMS = QueueTerms[ProposedImage](
    "image",
    "How many boxes you can expect to add or delete, at the suggested confidence",
    lambda study: _CONFIDENT,
    is_confident=lambda image, limit: not image.flag and image.uncertainty <= limit,
    can_accept=lambda image: not image.flag,
    unit="boxes",
)


class BoxesPanel(ImagesPanel[ProposedImage]):
    """New proposals replace the old once they cover the same images, so cancelling loses none."""

    def __init__(self, workspace: Workspace) -> None:
        seeds = ImageSeeds(workspace, SEED_COUNT, "boxes", finished_images)
        super().__init__(workspace, seeds, _TERMS, (FEATURES,))
        self._received: dict[str, ImageBoxes] = {}
        self._unstored: Detections | None = None
        self._run_id = ""  # of all the stages of one run, since accepted boxes name it
        self._learnt_at = 0  # how many images were finished when it last began to learn
        self._choice = workspace.shared(PreLabelChoice)
        self._basis: tuple[object, object] = (None, None)
        self._waiting: dict[str, ProposedImage] = {}
        self.slider = ConfidenceSlider()
        self.slider.chosen.connect(self._choose_confidence)
        self.confidence = self.slider.number
        words = label("Confidence", "muted", tip="It starts where leave-one-out gave the best F1.")
        self._threshold = frame(row(words, self.slider))
        self.bars.addWidget(self._threshold)
        self.job.ended.connect(self._store_run)

    @property
    def run(self) -> Detections | None:
        """The newest that was learnt from seeds."""
        learnt = [run for run in self._workspace.study.runs(Detections).values() if run.seeds]
        return self._unstored or max(learnt, key=lambda run: run.created, default=None)

    @property
    def source(self) -> PreLabelSource | None:
        if (run := self.run) is None:
            return None
        return PreLabelSource(run, self._choice.confidence_for(run))

    def waiting(self) -> dict[str, ProposedImage]:
        study, run = self._workspace.subset_for("boxes"), self.run
        if self._basis[0] is not study or self._basis[1] is not run:
            self._basis, left = (study, run), study.items.keys() - finished_images(study)
            rows = zip(run.items, run.uncertainty.tolist(), run.flags, strict=True) if run else ()
            entries = [(item, ProposedImage(n, flag)) for item, n, flag in rows if item in left]
            entries.sort(key=lambda entry: (not entry[1].flag, -entry[1].uncertainty))
            self._waiting = dict(entries)
        return self._waiting

    def relearn_if_due(self) -> None:
        """Learning means proposing on every image again, so it waits for the seeds to grow."""
        had = self._learnt_at or (len(self.run.seeds) if self.run else 0)
        due = min(max(had + 2, round(had * _GROWTH)), MOST_SEEDS)
        if had < due <= len(finished_images(self._workspace.study)):
            self.relearn()

    def refresh(self) -> None:
        source = self.source if self.reviewing else None
        self._threshold.setVisible(source is not None)
        if source is not None:
            self.slider.show_confidence(source.confidence, source.run.scores)
        super().refresh()

    def _choose_confidence(self, confidence: float) -> None:
        if run := self.run:
            self._choice.choose_confidence(run, confidence)
        self.changed.emit()

    def _learnt_from(self) -> str:
        if (run := self.run) is None:
            return ""
        classes = self._workspace.study.classes
        scores = [
            f"{classes[label].name} {score:.2f}"
            for label, score in zip(run.left_out_labels, run.left_out_ap.tolist(), strict=True)
            if score >= 0 and label in classes
        ]
        basis = f"From {counted(len(run.seeds), 'seed')}, {run.method}"
        if len(scores) > 3:
            scores = [f"mean {run.left_out_ap[run.left_out_ap >= 0].mean():.2f}"]
        return f"{basis}." + f"\nLeave-one-out AP50: {', '.join(scores)}" * bool(scores)

    def _open_items(self, *, resuming: bool) -> list[str]:
        study = self._workspace.subset_for("boxes")
        skipped = {*finished_images(study), *(self.waiting() if resuming else ())}
        return [item.id for item in study.items.values() if item.image and item.id not in skipped]

    def _work(self, items: list[str]) -> Work:
        study, items = self._workspace.study, list(dict.fromkeys([*self.waiting(), *items]))
        self._received, self._run_id = {}, new_id()
        self._learnt_at = len(finished_images(study))

        def work(pretrained: bool, progress: Progress, send: Send) -> LearningReport:
            features = DinoFeatures() if pretrained else GradientFeatures()
            learnt = learn_boxes(study, None, features, part_of(progress, 0, _LEARNING))
            for item, boxes in learnt.find_all(study, items, part_of(progress, _LEARNING, 1)):
                send(_Arrival(learnt, item, boxes))
            return LearningReport("", learnt.notes)

        return work

    def _store(self, results: list[_Arrival]) -> None:
        self._received |= {one.item: one.boxes for one in results}
        if self.waiting().keys() <= self._received.keys():
            runs = self._workspace.study.runs(Detections)
            name = unused(LEARNT_RUN, [name for name, run in runs.items() if not run.seeds])
            run = results[0].learnt.run_of(name, self._received)
            self._unstored = replace(run, id=self._run_id)

    def _store_run(self) -> None:
        if self._unstored is not None:
            self._workspace.project.add_in_background(runs=[self._unstored])
            self._unstored = None
