"""Landmarks in the shape that pose formats take: marks on instances, beside their images."""

from dataclasses import replace

from gcm_studio.formats.contents import Contents, Instance, ItemEntry, MarkEntry, MeanEntry
from gcm_studio.formats.pose.poses import INDIVIDUAL
from gcm_studio.model.records import Region
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.class_numbers import class_entries
from gcm_studio.project.exporting.contents import item_entries, landmark_names


def as_instances(study: Study, contents: Contents) -> Contents:
    """The consensus becomes marks. A specimen that is a whole image stays a plain entry."""
    entries = item_entries(study.whole or study)
    regions = {entries[id].name: region for id, region in study.regions.items() if id in entries}
    labels = {id: entry.name for id, entry in class_entries(study).items()}
    labels |= {id: labels[into] for id, into in study.catalogue.class_merges.items()}
    items: dict[str, ItemEntry] = {}
    for entry in contents.items:
        region = regions.get(entry.instance.image if entry.instance else entry.name)
        if region is not None and region.image in entries:
            image = items.setdefault(entries[region.image].name, entries[region.image])
            own = entry.instance or _instance(entry, region, labels.get(region.label, ""))
            entry = replace(entry, instance=replace(own, image=image.name))
        items[entry.name] = entry
    links, pairs = _links_and_pairs(study)
    return replace(
        contents,
        items=list(items.values()),
        marks=contents.marks or list(map(_as_mark, contents.means)),
        means=(),
        links=links,
        pairs=pairs,
    )


def _instance(entry: ItemEntry, region: Region, label: str) -> Instance:
    track = entry.fields.get(INDIVIDUAL, "")
    return Instance("", region.corners, label, track, area=region.area, crowd=region.crowd)


def _as_mark(mean: MeanEntry) -> MarkEntry:
    point = None if mean.x is None or mean.y is None else (mean.x, mean.y)
    return MarkEntry(mean.item, mean.landmark, point, occluded=mean.occluded)


def _links_and_pairs(study: Study) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """The wireframe and the left-right pairs, by the landmarks' names."""
    names = landmark_names(study)
    links = [(names[a], names[b]) for a, b in study.catalogue.links]
    pairs = [
        (names[id], names[one.pair])
        for id, one in study.landmarks.items()
        if id < one.pair and one.pair in names and study.landmarks[one.pair].pair == id
    ]
    return links, pairs
