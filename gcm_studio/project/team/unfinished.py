"""Images that an annotator has drawn on and not finished, whose boxes may not count."""

from collections.abc import Collection, Iterable

from gcm_studio.model.change import Change
from gcm_studio.model.records import Box, Finished, Record
from gcm_studio.model.study import Study
from gcm_studio.project.team.assignments import WorkItem
from gcm_studio.text import counted, listed


def unfinished_images(study: Study, records: Iterable[Record | None], name: str) -> list[WorkItem]:
    """Those of `name`, in the project's order. An imported box finishes its image."""
    drawn, finished = set[WorkItem](), set[WorkItem]()
    for one in records:
        if isinstance(one, Box | Finished) and one.annotator == name and one.item in study.items:
            is_open = isinstance(one, Box) and one.origin != "imported"
            (drawn if is_open else finished).add(WorkItem(one.item, one.repeat))
    return sorted(drawn - finished, key=lambda one: (study.items[one.item].order, one))


def own_unfinished(study: Study, name: str) -> list[WorkItem]:
    records = (one for data in study.by_item.values() for one in data.records.values())
    return unfinished_images(study, records, name)


def unfinished_text(study: Study, images: Collection[WorkItem]) -> str:
    names = list(dict.fromkeys(study.items[one.item].name for one in images))
    return (
        f"Not finished: {counted(len(names), 'image')} with boxes ({listed(names)}). "
        "Those boxes stay out of the consensus wherever someone else has finished the image."
    )


def own_unaccepted(study: Study, name: str) -> list[WorkItem]:
    """Images where `name` has added or changed proposals, which are no boxes until accepted."""
    images = set[WorkItem]()
    for item in study.items:
        data = study.data(item)
        edited = {one.repeat for one in data.pre_labels if one.annotator == name}
        finished = {one.repeat for one in data.finished if one.annotator == name}
        images |= {WorkItem(item, repeat) for repeat in edited - finished}
    return sorted(images, key=lambda one: (study.items[one.item].order, one))


def unaccepted_text(study: Study, images: Collection[WorkItem]) -> str:
    names = list(dict.fromkeys(study.items[one.item].name for one in images))
    return (
        f"Not accepted: the proposals that you changed on {counted(len(names), 'image')} "
        f"({listed(names)}). Nothing of them counts until you accept them."
    )


def finish_images(images: Iterable[WorkItem], name: str) -> Change:
    return Change("finish images", put=tuple(Finished(at.item, name, at.repeat) for at in images))
