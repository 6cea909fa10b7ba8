"""How well annotators agree on boxes: their first repeats, as drawn. NaN is undefined."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from gcm_studio.formats.tables.headers import CORNERS
from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.boxes import iou
from gcm_studio.gui_priority import yielding_to_gui
from gcm_studio.metrics.boxes.agreement import matched_overlaps
from gcm_studio.metrics.boxes.consensus import corners_of, group_boxes
from gcm_studio.metrics.landmarks.consensus import pooled_sd
from gcm_studio.model.records import Box
from gcm_studio.model.study import Study
from gcm_studio.project.analysis.landmarks import Spot, falling
from gcm_studio.project.boxes.truth import counting_annotators
from gcm_studio.project.images.scales import length_unit
from gcm_studio.text import counted

LOOSE, STRICT = 0.5, 0.75


@dataclass(frozen=True)
class Agreement:
    """The box agreement of two annotators, or its sum over several pairs."""

    first: str
    second: str  # empty in a sum
    images: int  # counted once for each pair
    first_boxes: int
    second_boxes: int
    matched: int
    matched_75: int
    f1: float
    f1_75: float
    mean_iou: float
    worst: Spot | None  # the image with the most unmatched boxes


@dataclass(frozen=True)
class EdgeRow:
    edge: str
    sd: float
    percent_of_side: float
    unit: str  # of `sd`


@dataclass(frozen=True)
class ClassDisagreement:
    first: str
    second: str
    objects: int
    worst: Spot


@dataclass(frozen=True)
class BoxStatistics:
    images: int  # with two annotators or more
    objects: int  # drawn by two annotators or more
    overall: Agreement
    pairs: list[Agreement]  # the lowest F1 first
    by_annotator: list[Agreement]  # each against all the others
    edges: list[EdgeRow]
    class_disagreements: list[ClassDisagreement]
    notes: list[str]


@dataclass(frozen=True)
class _AnnotatorPair:
    """Two annotators on one image."""

    item: str
    boxes: dict[str, int] = field(default_factory=dict)  # by annotator
    matched: int = 0
    matched_75: int = 0
    overlap: float = 0.0  # summed over the matches


def box_statistics(study: Study) -> BoxStatistics | None:
    """Inter-observer agreement on boxes, or None if no counted annotator has drawn one."""
    pairings: list[_AnnotatorPair] = []
    groups: list[list[Box]] = []
    any_box, accepted = False, 0
    for item in yielding_to_gui(study.items):
        data = study.data(item)
        annotators = sorted(counting_annotators(data, study.catalogue.left_out))
        boxes = [box for box in data.boxes if box.repeat == 1 and box.annotator in annotators]
        drawn = [box for box in boxes if box.origin != "proposal"]
        any_box |= bool(boxes)
        if len(annotators) > 1:
            accepted += len(boxes) - len(drawn)
            objects = group_boxes(boxes, study.settings.box_group_iou) if drawn != boxes else []
            pairings += _compare_pairs(item, annotators, drawn, objects)
            groups += [g for g in group_boxes(drawn, study.settings.box_group_iou) if len(g) > 1]
    if not any_box:
        return None
    shared: defaultdict[tuple[str, ...], list[_AnnotatorPair]] = defaultdict(list)
    for pairing in pairings:
        for who in (tuple(pairing.boxes), *((name,) for name in pairing.boxes)):
            shared[who].append(pairing)
    rows = [_summed(shared[who], *who) for who in sorted(shared)]
    rows.sort(key=lambda row: falling(-row.f1))
    notes = [] if pairings else ["Agreement needs an image that two annotators have finished."]
    if accepted:
        notes.append(
            f"Left out: {counted(accepted, 'pre-label')} accepted unmoved, and the other "
            "annotator's box of each such object."
        )
    return BoxStatistics(
        images=len({pairing.item for pairing in pairings}),
        objects=len(groups),
        overall=_summed(pairings, ""),
        pairs=[row for row in rows if row.second],
        by_annotator=[row for row in rows if not row.second],
        edges=_edges(study, groups),
        class_disagreements=_class_disagreements(study, groups),
        notes=notes,
    )


def _corners(boxes: Iterable[Box]) -> Floats:
    return np.array([corners_of(box) for box in boxes], dtype=np.float64).reshape(-1, 4)


def _compare_pairs(
    item: str, annotators: list[str], drawn: list[Box], objects: list[list[Box]]
) -> list[_AnnotatorPair]:
    """A pair is not compared on those `objects` for which either accepted a proposal unmoved."""
    accepted: dict[str, set[str]] = {name: set() for name in annotators}
    for group in objects:
        for box in group:
            if box.origin == "proposal":
                accepted[box.annotator].update(member.id for member in group)
    own = {name: [box for box in drawn if box.annotator == name] for name in annotators}
    corners = {name: _corners(boxes) for name, boxes in own.items()}
    labels = {name: np.array([b.label for b in boxes], dtype=str) for name, boxes in own.items()}
    pairings = []
    for a, b in combinations(annotators, 2):
        overlaps = iou(corners[a][:, None], corners[b][None]) * (labels[a][:, None] == labels[b])
        in_a, in_b = (
            [n for n, box in enumerate(own[one]) if box.id not in accepted[other]]
            for one, other in ((a, b), (b, a))
        )
        overlaps = overlaps[in_a][:, in_b]
        loose, strict = (matched_overlaps(overlaps, level) for level in (LOOSE, STRICT))
        boxes = {a: len(in_a), b: len(in_b)}
        pairings.append(_AnnotatorPair(item, boxes, len(loose), len(strict), float(loose.sum())))
    return pairings


def _summed(pairings: list[_AnnotatorPair], first: str, second: str = "") -> Agreement:
    boxes = sum(sum(one.boxes.values()) for one in pairings)
    own = sum(one.boxes[first or min(one.boxes)] for one in pairings)
    loose, strict = sum(one.matched for one in pairings), sum(one.matched_75 for one in pairings)
    worst = max(pairings, key=lambda one: sum(one.boxes.values()) - 2 * one.matched, default=None)
    return Agreement(
        first=first,
        second=second,
        images=len(pairings),
        first_boxes=own,
        second_boxes=boxes - own,
        matched=loose,
        matched_75=strict,
        f1=2 * loose / boxes if boxes else math.nan,
        f1_75=2 * strict / boxes if boxes else math.nan,
        mean_iou=sum(one.overlap for one in pairings) / loose if loose else math.nan,
        worst=Spot(worst.item) if worst else None,
    )


def _edges(study: Study, groups: list[list[Box]]) -> list[EdgeRow]:
    if not groups:
        return []
    corners = [_corners(group) for group in groups]
    sd = np.array([one.std(axis=0, ddof=1) for one in corners]).T
    means = np.array([one.mean(axis=0) for one in corners]).T
    upward = np.array([study.items[group[0].item].y_up for group in groups])
    sd = np.where(upward, sd[[0, 3, 2, 1]], sd)  # so that ymin is the top edge on every image
    sides = np.tile(means[2:] - means[:2], (2, 1))
    annotators = np.array([len(group) for group in groups])
    unit = length_unit((study.items[group[0].item] for group in groups), "px")
    lengths, shares = pooled_sd(sd * unit.factors, annotators), pooled_sd(sd / sides, annotators)
    return [
        EdgeRow(edge, float(lengths[k]), 100 * float(shares[k]), unit.name)
        for k, edge in enumerate(CORNERS)
    ]


def _class_disagreements(study: Study, groups: list[list[Box]]) -> list[ClassDisagreement]:
    names = {label: one.name for label, one in study.classes.items()}
    found: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for group in groups:
        for pair in combinations(sorted({names.get(box.label, box.label) for box in group}), 2):
            found[pair][group[0].item] += 1
    rows = [
        ClassDisagreement(*pair, items.total(), Spot(items.most_common(1)[0][0]))
        for pair, items in sorted(found.items())
    ]
    return sorted(rows, key=lambda row: -row.objects)
