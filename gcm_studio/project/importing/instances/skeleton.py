"""The wireframe and the left-right pairs that a file gives the landmarks that it adds."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from gcm_studio.formats.contents import Contents
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.landmarks.wireframe import link_between
from gcm_studio.text import counted

_LEFT = re.compile(r"(?<![a-z])left(?![a-z])")


def pairs_by_name(names: Sequence[str]) -> list[tuple[str, str]]:
    """
    >>> pairs_by_name(["Left_eye", "nose", "Right_eye", "cleft", "left_ear"])
    [('Left_eye', 'Right_eye')]
    """
    folded = {name.casefold(): name for name in names}
    partners = ((name, folded.get(_LEFT.sub("right", name.casefold()))) for name in names)
    return [(name, other) for name, other in partners if other not in (None, name) and other]


def add_skeletons(draft: Draft, files: Sequence[Contents]) -> None:
    """Landmarks that the project had already keep the links and pairs that the user left them."""
    links, pairs = set(), 0
    for file in files:
        names = {name for both in (*file.links, *file.pairs) for name in both}
        found = draft.landmarks.match(names)
        new = {name: one.id for name, one in found.items() if one.id not in draft.before.landmarks}
        links |= {
            link_between(new[a], new[b]) for a, b in file.links if a != b and {a, b} <= new.keys()
        }
        for both in file.pairs:
            ends = [draft.landmarks.records[new[name]] for name in both if name in new]
            if len(ends) == 2 and not any(one.pair for one in ends):
                draft.put(replace(a, pair=b.id) for a, b in (ends, ends[::-1]))
                pairs += 1
    draft.put(sorted(links, key=lambda link: link.key))
    if links:
        draft.summary.append(f"A wireframe of {counted(len(links), 'link')}, from the skeleton.")
    if pairs:
        draft.summary.append(f"{counted(pairs, 'left-right pair')} of landmarks.")
