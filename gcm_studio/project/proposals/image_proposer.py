"""Proposes free landmarks from the items' images, and remembers what it found on each."""

import threading
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.model.item_image import ItemImage
from gcm_studio.model.runs import Proposals
from gcm_studio.model.study import Study
from gcm_studio.project.images.fingerprints import ImageBasis
from gcm_studio.project.images.pool import in_parallel, one_blas_thread
from gcm_studio.project.landmarks.truth import LandmarkTruth, landmark_truth
from gcm_studio.project.proposals.curve_proposer import CurveProposer, traced_by_hand, untraced
from gcm_studio.project.proposals.proposals import ItemProposals, Proposal, from_run
from gcm_studio.project.proposals.proposer import MOST_LEFT_OUT, UNTESTED, mean_of_known
from gcm_studio.project.proposals.relearning import MOST_SEEDS
from gcm_studio.project.proposals.seed_choice import LEAST_SEEDS, curve_length, decided
from gcm_studio.project.proposals.seed_images import (
    SavedSeeds,
    SeedImages,
    image_or_reason,
    marked_points,
    pixel_size,
    seed_images,
)
from gcm_studio.project.traces.truth import counted_traces
from gcm_studio.tasks import Progress, no_progress
from gcm_studio.text import listed, quoted

if TYPE_CHECKING:
    from gcm_studio.vision.landmarks.model import LandmarkModel, Located

NO_SPECIMEN = "nothing in it looks like the seeds"
_BESIDE_SAVED = 10  # of a project's own seeds, however many a saved protocol has


@dataclass(frozen=True, eq=False)
class Question:
    """What is asked of one item's image."""

    item: str
    known: Floats  # (landmarks, 2) in the item's coordinates; NaN is unmarked
    wanted: Bools
    length: float  # of its curve, or NaN
    basis: ImageBasis
    marked: Floats  # as `known`, but also on an item whose marks are not read
    curves: tuple[str, ...]  # of the protocol, that are wanted


@dataclass(frozen=True, eq=False)
class _Trained:
    model: "LandmarkModel"
    images: SeedImages
    curves: CurveProposer


class ImageProposer:
    """It learns when it is first needed, which takes seconds. Several threads may share one.

    All the seeds' landmarks are learnt, since those on curves help to find the specimen too.
    """

    def __init__(self, study: Study, seeds: Sequence[str], saved: SavedSeeds | None) -> None:
        self._study = study = study.whole or study
        self.saved, self.landmarks = saved, tuple(study.landmarks)
        self._saved_points = saved.points(self.landmarks) if saved else np.empty((0, 0, 2))
        self.most_seeds = max(MOST_SEEDS, len(self._saved_points) + _BESIDE_SAVED)
        having = [item for item in seeds if item in study.items and study.items[item].image]
        self.seeds = tuple(having[: self.most_seeds - len(self._saved_points)])
        self._truth = landmark_truth(study, self.seeds)
        self.free = np.array([not each.curve for each in study.landmarks.values()], np.bool_)
        self.seed_bases = {item: seed_basis(study, self._truth, item) for item in self.seeds}
        traced = set().union(*(traced_by_hand(study, item) for item in self.seeds))
        self.curves = tuple(id for id in study.protocol_curves if id in traced)  # that it proposes
        self.entries = study.protocol_curves
        self.runs: set[str] = set()  # the ids of those that hold its results, or its forerunners'
        self.successor: ImageProposer | None = None  # learnt from more seeds since
        self.problem = ""  # why it cannot learn, if that is known beforehand
        self._found: dict[str, ItemProposals] = {}
        self._asked: dict[str, set[str]] = {}  # the landmarks that were wanted then
        self._located: dict[str, tuple[ImageBasis, Located]] = {}  # where a refit starts
        self._trained: _Trained | None = None
        self._lock = threading.Lock()

    @classmethod
    def of_run(cls, study: Study, run: Proposals, saved: SavedSeeds | None) -> "ImageProposer":
        """The one that made a run, with its results."""
        proposer = cls(study, run.image_seeds, saved)
        proposer.landmarks = run.landmarks
        bases = map(ImageBasis.read, run.seed_bases)
        proposer.seed_bases = dict(zip(run.image_seeds, bases, strict=True))
        proposer.runs.add(run.id)
        for item, own in from_run(run).items():
            kept = {id: each for id, each in own.landmarks.items() if each.radius is not None}
            proposer._found[item] = replace(own, landmarks=kept)
        return proposer

    @property
    def newest(self) -> "ImageProposer":
        return self.successor.newest if self.successor else self

    @property
    def seed_count(self) -> int:
        unreadable = self._trained.images.unreadable if self._trained else {}
        return len(self.seeds) - len(unreadable) + len(self._saved_points)

    @property
    def counts(self) -> Ints:
        """How many seeds have each free landmark."""
        counts: Ints = (self._truth.n > 0).sum(axis=0)
        if self.saved:
            counts += (~np.isnan(self._saved_points[..., 0])).sum(axis=0)
        return counts * self.free

    @property
    def taught(self) -> list[str]:
        """The landmarks that it proposes."""
        return list(compress(self._truth.landmarks, self._proposed))

    @property
    def _proposed(self) -> Bools:
        return self.free if self.problem else self.counts > 0

    def has_protocol_of(self, study: Study) -> bool:
        free = [not each.curve for each in study.landmarks.values()]
        same = self._truth.landmarks == tuple(study.landmarks) and self.free.tolist() == free
        return same and self.entries == study.protocol_curves

    @property
    def curve_errors(self) -> dict[str, float]:
        """By id, each curve's leave-one-out error in px. Empty until it has learnt."""
        return self._trained.curves.errors if self._trained else {}

    @property
    def warnings(self) -> list[str]:
        warnings, entries = [], self.entries
        if self._trained and (faults := self._faults(self._trained.images)):
            warnings.append(f"The images of these seeds were not learnt from: {faults}.")
        if names := listed(quoted(c.name) for id, c in entries.items() if id not in self.curves):
            warnings.append(f"Not proposed, as no seed of this project has a trace of it: {names}.")
        if self.curves and len(self.landmarks) < 2:
            warnings.append("Curves are proposed between landmarks, and at least two are needed.")
        return warnings

    def learn(self, progress: Progress = no_progress) -> _Trained:
        """Raises StudioError if too few seeds have an image that can be read."""
        from gcm_studio.vision.landmarks.model import LandmarkModel, MarkedImage

        with self._lock:
            if self.problem:
                raise StudioError(self.problem)
            if self._trained is None:
                marked = [item for item in self.seeds if self._truth.n[self._truth.row[item]].any()]
                images = seed_images(self._study, landmark_truth(self._study, marked), self.saved)
                if len(images.seeds) < LEAST_SEEDS:
                    faults = self._faults(images)
                    raise StudioError(
                        f"Too few seeds have an image that can be read: {len(images.seeds)}, and "
                        f"at least {LEAST_SEEDS} are needed."
                        + (f" Not read: {faults}." if faults else "")
                    )
                seeds = [MarkedImage(seed.pixels, seed.points) for seed in images.seeds]
                with one_blas_thread():
                    curves = CurveProposer(self._study, images.seeds)
                    self._trained = _Trained(LandmarkModel(seeds, progress), images, curves)
            return self._trained

    def leave_one_out(self, progress: Progress = no_progress, but: Container[str] = ()) -> Floats:
        """The mean error (3, landmarks): as a fraction, in px and in mm. NaN is unknown."""
        trained = self.learn()
        every = trained.images.seeds
        tried = [number for number, seed in enumerate(every) if seed.item not in but]
        seeds = [every[number] for number in tried[:MOST_LEFT_OUT]]
        errors = np.full((len(seeds), 3, len(self.free)), np.nan)
        for number, located in in_parallel(trained.model.left_out, tried[: len(seeds)], progress):
            row = tried.index(number)
            seed = seeds[row]
            off = np.linalg.norm(located.points - seed.points, axis=1) * seed.pixel_size
            length = curve_length(self._study, seed.item)
            whole = located.span * seed.pixel_size if np.isnan(length) else length
            errors[row] = off / whole, off, off * (seed.scale or np.nan)
        errors[..., self.counts < LEAST_SEEDS] = np.nan
        if not all(seed.scale for seed in seeds):
            errors[:, 2] = np.nan
        return mean_of_known(errors)

    def questions(
        self, study: Study, truth: LandmarkTruth, unread: frozenset[str] = frozenset()
    ) -> list[Question]:
        """Of the items in `truth` that have a landmark to find. Marks on `unread` are ignored."""
        hidden = np.array([item in unread for item in truth.items], np.bool_)[:, None]
        wanted = (~decided(truth) | hidden) & self._proposed
        marked = np.dstack([truth.x, truth.y])
        known = np.where(hidden[..., None], np.nan, marked)
        lengths = np.array([curve_length(study, item) for item in truth.items])
        # A proposal that was accepted unmoved is no reason to move the others.
        moved = np.where(((truth.sd_count > 0) | truth.overridden)[..., None], known, np.nan)
        flat = moved.reshape(len(known), 2 * len(truth.landmarks))
        given = np.nan_to_num(np.column_stack([flat, lengths]))
        questions = []
        for row in np.flatnonzero(wanted.any(axis=1) | bool(self.curves)).tolist():
            item, length = truth.items[row], float(lengths[row])
            curves = tuple(id for id in untraced(study, item) if id in self.curves)
            if (curves or wanted[row].any()) and (study.items[item].image or np.isnan(length)):
                basis = ImageBasis.of(study, item, _rounded(given[row]))
                questions.append(
                    Question(item, known[row], wanted[row], length, basis, marked[row], curves)
                )
        return questions

    def remembered(self, question: Question, *, any_marks: bool = False) -> ItemProposals | None:
        """The last answer, if it still holds or, with `any_marks`, if it is of the same image."""
        if (own := self._found.get(question.item)) is None:
            return None
        basis = ImageBasis.read(own.basis)
        wanted, given = self._wanted(question), {*own.landmarks, *own.curves}
        asked = self._asked.get(question.item, given)
        holds = question.basis.is_as(basis) and (wanted <= asked or not given)
        if not (holds or (any_marks and question.basis.has_image_of(basis))):
            return None
        if given <= wanted:
            return own
        return replace(
            own,
            landmarks={k: v for k, v in own.landmarks.items() if k in wanted},
            curves={k: v for k, v in own.curves.items() if k in wanted},
        )

    def _wanted(self, question: Question) -> set[str]:
        return {*compress(self._truth.landmarks, question.wanted), *question.curves}

    def answers(
        self, study: Study, questions: Sequence[Question], progress: Progress = no_progress
    ) -> Iterator[tuple[str, ItemProposals]]:
        """Each item with its proposals, as they are finished on all cores."""
        if not all(map(self.remembered, questions)):
            self.learn()
        for question, own in in_parallel(lambda one: self.answer(study, one), questions, progress):
            yield question.item, own

    def answer(self, study: Study, question: Question) -> ItemProposals:
        if (own := self.remembered(question)) is None:
            own = replace(self._predict(study, question), basis=str(question.basis))
            self._found[question.item] = own
            self._asked[question.item] = self._wanted(question)
        return own

    def _predict(self, study: Study, question: Question) -> ItemProposals:
        trained = self.learn()
        image = image_or_reason(study, question.item, trained.images.side)
        if isinstance(image, str):
            return ItemProposals(flag=image)
        own = (
            self._landmarks(trained, question, image) if question.wanted.any() else ItemProposals()
        )
        if not question.curves:
            return own
        points = question.marked.copy()
        for column, landmark in enumerate(self._truth.landmarks):
            if (each := own.landmarks.get(landmark)) and np.isnan(points[column, 0]):
                points[column] = each.x, each.y
        span = np.nanmax(np.linalg.norm(points[:, None] - points, axis=2), initial=0.0)
        whole = float(span if np.isnan(question.length) else question.length)
        return replace(own, curves=trained.curves.propose(image, points, question.curves, whole))

    def _landmarks(self, trained: _Trained, question: Question, image: ItemImage) -> ItemProposals:
        known = None if np.isnan(question.known).all() else image.frame.to_pixels(question.known)
        basis, earlier = self._located.get(question.item, (question.basis, None))
        earlier = earlier if question.basis.has_image_of(basis) else None
        with one_blas_thread():
            located = trained.model.predict(image.pixels, known, earlier)
        self._located[question.item] = question.basis, located
        points, size = image.frame.to_item(located.points), pixel_size(image)
        whole = located.span * size if np.isnan(question.length) else question.length
        radii = np.maximum(located.uncertainty * size, UNTESTED * whole * (self.counts == 1))
        values = np.column_stack([points, radii / whole, radii])
        landmarks = {}
        for column in np.flatnonzero(question.wanted & np.isfinite(values).all(axis=1)):
            x, y, fraction, radius = values[column].tolist()
            landmarks[self._truth.landmarks[column]] = Proposal(x, y, None, fraction, radius)
        flag = "" if located.has_specimen else NO_SPECIMEN
        return ItemProposals(landmarks, bool(located.mirrored) and not flag, flag)

    def _faults(self, images: SeedImages) -> str:
        names = self._study.items
        return listed(f"{quoted(names[k].name)} ({why})" for k, why in images.unreadable.items())


def seed_basis(study: Study, truth: LandmarkTruth, item: str) -> ImageBasis:
    traces = (trace for trace in counted_traces(study, item) if trace.origin != "proposal")
    clicks = np.array([value for trace in traces for value in trace.clicks])
    marks = np.append(np.nan_to_num(marked_points(truth, item)), clicks)
    return ImageBasis.of(study, item, _rounded(marks))


def _rounded(values: Floats) -> bytes:
    """The same on any computer, though a mean's last bits are not."""
    return values.astype("<f4").tobytes()
