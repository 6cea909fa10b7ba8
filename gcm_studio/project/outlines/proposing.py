"""Proposes the outlines of a project's images from those of a few seeds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from gcm_studio.errors import InputError, StudioError
from gcm_studio.model.records import DEFAULT_CURVE
from gcm_studio.model.study import Study
from gcm_studio.project.images.loading import grouped_by_image
from gcm_studio.project.images.pool import in_parallel, one_blas_thread
from gcm_studio.project.images.working_copies import spanning_items
from gcm_studio.project.models.catalogue import ModelError
from gcm_studio.project.outlines.finders import (
    BuiltInFinder,
    OutlineFinder,
    OutlineSeed,
    PretrainedFinder,
    read_seed,
)
from gcm_studio.project.outlines.reviewing import FoundOutline, is_open, seed_items, unreviewed
from gcm_studio.tasks import Progress, no_progress, part_of
from gcm_studio.text import counted, listed, quoted

MOST_SEEDS = 8
_LEARNING = 0.1  # of the progress


@dataclass
class ProposedOutlines:
    seeds: list[str]
    models: bool  # whether the pretrained models made them all
    found: list[FoundOutline] = field(default_factory=list)
    left_out: float | None = None  # the seeds' mean IoU, each found from the others
    notes: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        made = [one for one in self.found if one.curve is not None]
        how = "the pretrained models" if self.models else "the built-in method"
        seeds = counted(len(self.seeds), "seed")
        parts = [f"Proposed {counted(len(made), 'outline')} from {seeds}, with {how}."]
        if flagged := sum(bool(one.flag) for one in made):
            parts.append(f"Flagged {flagged:,} for checking.")
        if failed := len(self.found) - len(made):
            parts.append(f"Found none for {counted(failed, 'image')}.")
        if self.left_out is not None:
            parts.append(f"Leave-one-out IoU on the seeds: {self.left_out:.3f}.")
        return " ".join(parts)


def propose_outlines(
    study: Study,
    seeds: Sequence[str] | None = None,
    progress: Progress = no_progress,
    *,
    curve: str = DEFAULT_CURVE,
    models: bool = False,
    found: Callable[[FoundOutline], None] | None = None,
    items: Sequence[str] | None = None,
) -> ProposedOutlines:
    """For those of `items`, or of all images, that have no outline or an unreviewed one.

    It changes nothing. `found` gets each outline as it is finished, the most uncertain of the
    earlier ones first. If the models fail, the built-in method does the rest.
    """
    study = study.for_task("landmarks")
    examples, notes = _read_seeds(study, seeds, curve)
    made = ProposedOutlines([seed.item for seed in examples], bool(models), notes=notes)
    wanted = set(study.items if items is None else items) - set(made.seeds)
    order = grouped_by_image(study, dict.fromkeys([*unreviewed(study, curve), *study.items]))
    left = [i for i in order if i in wanted and study.items[i].image and is_open(study, i, curve)]

    def run(kind: type[OutlineFinder]) -> None:
        with one_blas_thread():
            finder = kind(study, examples, part_of(progress, 0, _LEARNING))
        made.left_out, done = finder.left_out, {one.item for one in made.found}
        rest = [item for item in left if item not in done]
        work = partial(_outline, finder, curve)
        for _, one in in_parallel(work, rest, part_of(progress, _LEARNING, 1)):
            made.found.append(one)
            if found is not None:
                found(one)

    if left and made.models:
        try:
            run(PretrainedFinder)
        except ModelError as error:
            made.models = False
            rest = counted(len(left) - len(made.found), "image")
            made.notes.append(f"{error} The built-in method was used for {rest}.")
    if left and not made.models:
        run(BuiltInFinder)
    return made


def _outline(finder: OutlineFinder, name: str, item: str) -> FoundOutline:
    try:
        return FoundOutline(item, name, *finder.find(item))
    except ModelError:
        raise
    except InputError as error:  # with no path, which would crowd out the cause
        return FoundOutline(item, name, None, flag=f"Its file: {error.cause}")
    except StudioError as error:
        return FoundOutline(item, name, None, flag=str(error))


def _read_seeds(
    study: Study, chosen: Sequence[str] | None, curve: str
) -> tuple[list[OutlineSeed], list[str]]:
    own = seed_items(study, curve)
    if bare := [quoted(study.items[item].name) for item in chosen or () if item not in own]:
        raise StudioError(
            f"A seed needs an image and a closed curve named {quoted(curve)} that someone has "
            f"drawn or accepted. There is none on {listed(bare)}."
        )
    items, notes = list(own if chosen is None else chosen), []
    if not items:
        raise StudioError(
            f"No image has a closed curve named {quoted(curve)} to learn from. "
            "Outline one or two specimens first."
        )
    if len(items) > MOST_SEEDS:
        notes.append(f"Learnt from the {MOST_SEEDS} most varied of {len(items):,} seeds.")
        items = spanning_items(study, MOST_SEEDS, items)
    seeds, failures = [], []
    for item in items:
        try:
            seeds.append(read_seed(study, item, curve))
        except StudioError as error:
            failures.append(f"The seed {quoted(study.items[item].name)} is left out. {error}")
    if not seeds:
        raise StudioError(" ".join(["No seed can be used.", *failures]))
    return seeds, notes + failures
