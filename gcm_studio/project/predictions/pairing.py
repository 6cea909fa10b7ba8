"""Pairs each true specimen with a run's landmarks on it. Every score of predictions starts here."""

import math
import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.metrics.predictions.assignment import EXTRA, assign
from gcm_studio.metrics.predictions.distances import spans
from gcm_studio.metrics.predictions.oks import PredictedInstances, TrueInstances
from gcm_studio.model.records import Key, LandmarkMark
from gcm_studio.model.runs import LandmarkPredictions, Proposals
from gcm_studio.model.study import ItemData, Study
from gcm_studio.project.landmarks.truth import LandmarkTruth, LandmarkTruthCache
from gcm_studio.project.predictions import instances

ScorableRun = LandmarkPredictions | Proposals
_MATCHING_SIGMA = 0.07  # about the mean of COCO's; a choice of sigmas never changes the pairs


@dataclass(frozen=True, eq=False)
class PairedLandmarks:
    """The n marked specimens that a run covers, with its k landmarks. NaN is absent or missing."""

    study: Study  # the whole one, less the marks that are only this run's accepted proposals
    items: tuple[str, ...]  # ids, in the project's order
    landmarks: tuple[str, ...]
    truth: Floats  # (n, k, 2) in each item's own coordinates
    predicted: Floats  # (n, k, 2)
    confidences: Floats  # (n, k)
    mm_per_unit: Floats  # (n)
    size: Floats  # (n) the span: the greatest distance between two true landmarks
    area: Floats  # (n) for OKS
    rows: Ints  # (n) of the run, and -1 for a missed specimen
    consensus: LandmarkTruth  # of these specimens and others, with all the protocol's landmarks
    true_instances: TrueInstances  # all that OKS mAP is computed from
    predicted_instances: PredictedInstances
    extras: Mapping[str, Floats]  # (m, k, 2) by image: predicted specimens that match no true one
    scores: Floats  # (n) of the whole predicted specimens
    unit: str  # of the coordinates: "px" or "units"
    unmarked: tuple[str, ...]  # left out: the items that it predicted on, which have no truth
    not_run: tuple[str, ...]  # left out: the marked specimens that it does not cover
    unknown: tuple[str, ...]  # left out: the names in its file that are no item's
    seeds: tuple[str, ...]  # left out: the specimens that it was learnt from
    accepted: int  # left out: its own proposals, accepted unmoved

    @cached_property
    def distances(self) -> Floats:
        """(n, k) in the coordinates' units."""
        offsets = self.predicted - self.truth
        return np.asarray(np.hypot(offsets[..., 0], offsets[..., 1]))

    @cached_property
    def marked(self) -> Bools:
        """(n, k) where there is a true landmark."""
        return np.asarray(~np.isnan(self.truth[..., 0]))

    @cached_property
    def missing(self) -> Bools:
        """(n, k) where a true landmark has no prediction."""
        return np.asarray(self.marked & np.isnan(self.predicted[..., 0]))

    @property
    def extra(self) -> int:
        return sum(map(len, self.extras.values()))

    @property
    def missed(self) -> tuple[str, ...]:
        """The specimens that no prediction matches. All their landmarks are missing."""
        return tuple(self.items[row] for row in np.flatnonzero(self.rows < 0))


def scorable_runs(study: Study) -> dict[str, ScorableRun]:
    """By name: imported predictions, and then the program's own proposals of landmarks."""
    runs: dict[str, ScorableRun] = dict(study.runs(LandmarkPredictions))
    own = study.runs(Proposals).items()
    return runs | {name: run for name, run in own if run.landmarks and name not in runs}


def paired(study: Study, run: ScorableRun) -> PairedLandmarks:
    """The pairs of a study or a subset. Asked again, it works only on what an edit touched."""
    whole = study.whole or study
    stored = whole.stored_runs.get(run.id)
    run = stored if isinstance(stored, ScorableRun) else run
    if isinstance(run, LandmarkPredictions):
        run = _joined(run, whole.catalogue)
    return _pairer(run).of(study)


_joined = lru_cache(maxsize=4)(instances.joined_by_name)


@lru_cache(maxsize=4)
def _pairer(run: ScorableRun) -> "_Pairer":
    return _Pairer(run)


class _Pairer:
    """Follows one run through a study's edits. Specimens are matched in the whole study."""

    def __init__(self, run: ScorableRun) -> None:
        self._source, self._run = run, instances.as_predictions(run)
        self._points, self._confidences = self._run.points, instances.confidences_of(self._run)
        self._rows_on: dict[str, list[int]] = {item: [] for item in self._run.items}
        for row, number in enumerate(self._run.item_index.tolist()):
            self._rows_on[self._run.items[number]].append(row)
        self._lock = threading.Lock()
        self._truths = LandmarkTruthCache()
        self._stripped: dict[str, tuple[ItemData, ItemData]] = {}
        self._assigned: dict[str, tuple[object, Ints]] = {}
        self._sized: tuple[Floats, Floats] = (np.empty((0, 0, 2)), np.empty(0))
        self._last: tuple[Study, PairedLandmarks] | None = None

    def of(self, study: Study) -> PairedLandmarks:
        with self._lock:
            if self._last is None or self._last[0] is not study:
                self._last = (study, self._pair(study))
            return self._last[1]

    def _pair(self, subset: Study) -> PairedLandmarks:
        run, whole = self._run, subset.whole or subset
        study = self._without_own_proposals(whole)
        landmarks = tuple(id for id in study.landmarks if id in run.landmarks)
        columns = np.array([run.landmarks.index(id) for id in landmarks], np.int64)
        image_of, others = self._specimens(study)
        specimens = tuple(image_of)
        consensus = self._truths.of(study, specimens)
        every_point = np.stack([consensus.x, consensus.y], axis=-1)
        points = every_point[:, [consensus.column[id] for id in landmarks]]
        self._drop_unasked(points, specimens, columns)

        images = _numbered(study, {*image_of.values(), *run.items})
        row_image = np.array([images[item] for item in run.items], np.int64)[run.item_index]
        true_image = np.array([images[image] for image in image_of.values()], np.int64)
        row_class, true_class = instances.class_numbers(study, run, specimens)
        corners, area, crowd = instances.boxes_of(study, specimens, every_point)
        truth = TrueInstances(true_image, true_class, points, area, corners, crowd)
        found = instances.predicted_instances(run, columns, row_image, row_class)
        taken = self._match(study, landmarks, image_of, found, truth)
        rows = np.full(len(specimens), -1)
        rows[taken[taken >= 0]] = np.flatnonzero(taken >= 0)

        inside = np.array([item in subset.items for item in specimens], np.bool_)
        scored = np.flatnonzero(inside & truth.wanted)
        judged = np.zeros(len(images), np.bool_)  # the images on which a prediction can be wrong
        judged[true_image[scored]] = True
        with_wanted = set(true_image[truth.wanted].tolist())
        bare = [image for image, number in images.items() if number not in with_wanted]
        if run.scores.size:
            judged[[images[image] for image in bare if _known_in_full(subset, image)]] = True
        entered = judged[row_image] & np.append(inside, True)[np.where(taken < 0, -1, taken)]
        items = tuple(specimens[row] for row in scored)
        extra_rows = defaultdict(list)
        for row in np.flatnonzero(entered & (taken == EXTRA)).tolist():
            extra_rows[run.items[run.item_index[row]]].append(row)
        in_pixels = all(  # a run may have been converted to the units of a specimen with a scale
            one.image or one.width or (run.unit == "px" and not one.scale)
            for one in (study.items[item] for item in items)
        )
        learnt = self._source
        seeds = {*learnt.seeds, *learnt.image_seeds} if isinstance(learnt, Proposals) else set()
        return PairedLandmarks(
            study=study,
            items=items,
            landmarks=landmarks,
            truth=points[scored],
            predicted=_rows_or_nan(found.points, rows[scored]),
            confidences=_rows_or_nan(self._confidences[:, columns], rows[scored]),
            mm_per_unit=np.array([study.items[item].scale or np.nan for item in items]),
            size=self._spans(every_point)[scored],
            area=truth.area[scored],
            rows=rows[scored],
            consensus=consensus,
            true_instances=truth.take(judged[true_image] & (inside | ~truth.wanted)),
            predicted_instances=found.take(entered),
            extras={image: found.points[own] for image, own in extra_rows.items()},
            scores=_rows_or_nan(
                run.scores, rows[scored] if run.scores.size else np.full(len(items), -1)
            ),
            unit="px" if in_pixels else "units",
            unmarked=tuple(
                image
                for image in bare
                if image in subset.items and self._rows_on.get(image) and not judged[images[image]]
            ),
            not_run=tuple(
                item
                for item in others
                if item in subset.items and item not in seeds and study.data(item).marks
            ),
            unknown=tuple(item for item in run.items if item not in study.items),
            seeds=tuple(item for item in others if item in seeds and item in subset.items),
            accepted=sum(
                len(whole.data(item).records) - len(study.data(item).records)
                for item in study.touched_since(whole) & subset.items.keys()
            ),
        )

    def _specimens(self, study: Study) -> tuple[dict[str, str], list[str]]:
        """For each covered specimen, the item that its rows name; and the other items.

        A model that finds and scores specimens writes nothing for an image where it found none. So
        it also covers the other images of the splits that it names.
        """
        regions = {item: study.data(item).region for item in study.items}
        trays = {region.image for region in regions.values() if region}
        searched = self._run.scores.size > 0
        splits = {study.data(item).fields.get("split") for item in self._rows_on if searched}
        image_of, others = {}, []
        for item, region in regions.items():
            image = region.image if region and item not in self._rows_on else item
            covered = image in self._rows_on or (
                searched and study.data(image).fields.get("split") in splits
            )
            if not covered:
                others.append(item)
            elif region or item not in trays or study.data(item).marks:
                image_of[item] = image
        return image_of, others

    def _without_own_proposals(self, study: Study) -> Study:
        changed = {}
        for item, data in study.by_item.items():
            if item not in self._stripped or self._stripped[item][0] is not data:
                own: dict[Key, None] = {
                    mark.key: None
                    for mark in data.marks
                    if mark.origin == "proposal" and self._proposed(study, mark)
                }
                self._stripped[item] = (data, data.after(own) if own else data)
            if self._stripped[item][1] is not data:
                changed[item] = self._stripped[item][1]
        return (
            replace(study, by_item={**study.by_item, **changed}, _subsets={}) if changed else study
        )

    def _proposed(self, study: Study, mark: LandmarkMark) -> bool:
        """Whether an accepted proposal is this run's. Our own always is, however relearnt."""
        if isinstance(self._source, Proposals):
            return True
        if mark.point is None or mark.landmark not in self._run.landmarks:
            return False
        data = study.data(mark.item)
        rows = self._rows_on.get(mark.item) or self._rows_on.get(
            data.region.image if data.region else "", []
        )
        points = self._points[rows, self._run.landmarks.index(mark.landmark)]
        points = points[~np.isnan(points[:, 0])]
        on_curves = [
            c.at(c.project(p)) for c in data.curves.values() if mark.snapped for p in points
        ]
        return any(math.dist(point, mark.point) < 1e-6 for point in (*points, *on_curves))

    def _drop_unasked(self, points: Floats, specimens: Sequence[str], columns: Ints) -> None:
        """No landmark that is marked already is proposed, except on held-out specimens."""
        if isinstance(self._source, Proposals):
            held_out = set(self._source.held_out)
            for number, item in enumerate(specimens):
                if item not in held_out:
                    asked = self._run.found[self._rows_on.get(item, [])].sum(axis=0)
                    points[number, asked[columns] == 0] = np.nan

    def _match(
        self,
        study: Study,
        landmarks: Sequence[str],
        image_of: dict[str, str],
        found: PredictedInstances,
        truth: TrueInstances,
    ) -> Ints:
        """As `assign`, for all the rows. A lone row on a lone specimen is always its own."""
        on_image = defaultdict(list)
        for number, image in enumerate(image_of.values()):
            on_image[image].append(number)
        cocos = instances.coco_sigmas(study)
        sigmas = np.array([cocos.get(landmark, _MATCHING_SIGMA) for landmark in landmarks])
        specimens, wanted = list(image_of), truth.wanted
        taken = np.full(len(found.score), EXTRA)
        for image, numbers in on_image.items():
            rows = self._rows_on.get(image)
            if not rows or not landmarks:
                continue
            if len(rows) == len(numbers) == 1 and wanted[numbers[0]]:
                taken[rows[0]] = numbers[0]
                continue
            basis = (study.catalogue, [study.data(specimens[number]) for number in numbers])
            if image not in self._assigned or self._assigned[image][0] != basis:
                own = assign(found.take(np.array(rows)), truth.take(np.array(numbers)), sigmas)
                self._assigned[image] = (basis, own)
            own = self._assigned[image][1]
            taken[rows] = np.where(own < 0, own, np.take(numbers, own.clip(0)))
        return taken

    def _spans(self, points: Floats) -> Floats:
        before, sizes = self._sized
        if before.shape != points.shape:
            sizes = spans(points)
        else:
            changed = (before.view(np.int64) != points.view(np.int64)).any(axis=(1, 2))
            sizes = sizes.copy()
            sizes[changed] = spans(points[changed])
        self._sized = (points, sizes)
        return sizes


def _numbered(study: Study, images: set[str]) -> dict[str, int]:
    """As pycocotools ranks equal scores: by the images' ids in their file, if numbers."""
    ids = {id: item.source_id for id, item in study.items.items() if id in images}
    order = list(ids)
    if all(source.isdecimal() for source in ids.values()):
        order.sort(key=lambda id: int(ids[id]))
    return {id: number for number, id in enumerate([*order, *sorted(images - ids.keys())])}


def _known_in_full(study: Study, image: str) -> bool:
    """Whether an image with no true landmark is known to show nothing that should be found."""
    data = (study.whole or study).data(image)
    shown = (image, *study.specimens_on.get(image, ()))
    nothing_to_mark = bool(data.finished) and all(box.origin == "imported" for box in data.boxes)
    return nothing_to_mark and any(item in study.items for item in shown)


def _rows_or_nan(values: Floats, rows: Ints) -> Floats:
    """A row of -1 gives NaN."""
    return np.concatenate([values, np.full((1, *values.shape[1:]), np.nan)])[rows]
