"""The name of a learnt run, and what is reported about it."""

from gcm_studio.errors import StudioError
from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Study
from gcm_studio.project.learnt_boxes.finding import LEARNT_RUN
from gcm_studio.text import as_text, counted, quoted


def run_name(study: Study, wanted: str | None) -> str:
    """A learnt run replaces an earlier one of its name, but never a detector's."""
    name = as_text((wanted or "").strip()) or LEARNT_RUN
    earlier = study.runs(Detections).get(name)
    if earlier and not earlier.seeds:
        raise StudioError(f"The project has another run named {quoted(name)}. Choose a new name.")
    return name


def left_out_by_name(study: Study, run: Detections) -> dict[str, float | None]:
    """The leave-one-out AP50 of each class, or None."""
    return {
        study.catalogue.every_class[label].name: ap if ap >= 0 else None
        for label, ap in zip(run.left_out_labels, run.left_out_ap.tolist(), strict=True)
    }


def summary_of(study: Study, run: Detections) -> str:
    boxes = counted(int((run.scores >= run.confidence).sum()), "box")
    images, seeds = counted(len(run.listed), "image"), counted(len(run.seeds), "seed")
    lines = [
        f"Proposed {boxes} on {images} at a confidence of {run.confidence:.2f} or more, from "
        f"{seeds} with {run.method}, as the run {quoted(run.name)}.",
        "Leave-one-out AP50 on the seeds:",
    ]
    for name, ap in left_out_by_name(study, run).items():
        lines.append(f"{'unknown' if ap is None else f'{ap:.2f}':>8}  {name}")
    return "\n".join(lines)
