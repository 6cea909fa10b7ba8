"""The protocol's wireframe: the links between landmarks that are drawn to show a shape."""

from gcm_studio.model.change import Change
from gcm_studio.model.records import LandmarkLink
from gcm_studio.model.study import Study


def link_between(one: str, other: str) -> LandmarkLink:
    return LandmarkLink(*sorted((one, other)))


def link_columns(study: Study) -> list[tuple[int, int]]:
    """The links as places in `study.landmarks`, counted from 0."""
    column = {landmark: n for n, landmark in enumerate(study.landmarks)}
    ends = ((column[first], column[second]) for first, second in study.catalogue.links)
    return sorted((min(both), max(both)) for both in ends)


def toggle_link(study: Study, one: str, other: str) -> Change:
    """Link two landmarks or, if they are linked, part them."""
    link = link_between(one, other)
    if link.key in study.catalogue.records:
        return Change("remove a link", delete=(link,), landmark=other)
    return Change("link two landmarks", (link,), landmark=other)


def clear_links(study: Study) -> Change:
    return Change("clear the wireframe", delete=tuple(study.catalogue.all(LandmarkLink)))
