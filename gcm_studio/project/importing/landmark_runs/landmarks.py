"""Joins a run's landmarks to the protocol's: by name, by number, or in a confirmed order."""

import re
from collections.abc import Sequence

from gcm_studio.errors import InputError
from gcm_studio.formats.contents import Contents
from gcm_studio.formats.format import Choice, ChoiceNeeded
from gcm_studio.model.records import Landmark
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.matching import match_names
from gcm_studio.text import as_text, counted, listed

_NUMBERED = re.compile(r"(?:lm?|landmark|point|pt?|kp|keypoint)?[ _-]?([0-9]{1,6})", re.IGNORECASE)
_MOST_PAIRS = 20  # in a message


def in_counting_order(names: Sequence[str]) -> list[str] | None:
    """The names by their numbers, if they only count from 0 or 1.

    >>> in_counting_order(["1", "2", "0"]), in_counting_order(["LM1", "LM3"])
    (['0', '1', '2'], None)
    """
    matches = ((_NUMBERED.fullmatch(name), name) for name in names)
    numbers = {int(found[1]): name for found, name in matches if found}
    first = 0 if 0 in numbers else 1
    if numbers.keys() != set(range(first, first + len(names))):
        return None
    return [numbers[number] for number in sorted(numbers)]


def join_landmarks(
    draft: Draft, file: Contents, given: Sequence[str], *, has_boxes: bool
) -> dict[str, str]:
    """The id of each of the file's landmarks that has one. Raises ChoiceNeeded.

    A detector's boxes can be scored without landmarks, so those need not join.
    """
    numbers = in_counting_order(given)
    names = numbers or list(given)
    protocol = list(draft.study.landmarks.values())
    if not protocol:
        awaits_truth = has_boxes and (file.joins_by_id or not draft.study.items)
        if not awaits_truth:
            return draft.landmarks_named(names)
        draft.warnings.append(
            f"The project has no landmarks, so only the boxes of {file.path.name} can be scored."
        )
        return {name: as_text(name) for name in names}
    by_name = {landmark.name: landmark for landmark in protocol}
    own_numbers = in_counting_order(list(by_name))
    protocol = [by_name[name] for name in own_numbers] if own_numbers else protocol
    in_order = dict(zip(names, protocol, strict=False))
    joined = match_names(names, protocol)
    is_whole = len(joined) == len(names) == len(protocol)
    if draft.options.by_order:
        joined = in_order
        draft.summary.append(f"Landmarks are joined by their order: {_pairs(joined)}.")
    elif numbers and own_numbers and len(names) == len(protocol) and not is_whole:
        joined = in_order
        draft.summary.append(f"Landmarks are joined by their numbers: {_pairs(joined, 3)}.")
    elif not joined or (numbers and not is_whole and (file.numbered or len(joined) < len(names))):
        if has_boxes and len(names) != len(protocol):
            joined = {}
        else:
            raise _question(file, names, protocol)
    _warn_of_the_rest(draft, file, names, joined)
    if not joined:
        return {name: as_text(f"{file.path.stem} {name}") for name in names}
    return {name: landmark.id for name, landmark in joined.items()}


def _pairs(joined: dict[str, Landmark], most: int = _MOST_PAIRS) -> str:
    return listed((f"{name} as {landmark.name}" for name, landmark in joined.items()), most)


def _question(file: Contents, names: list[str], protocol: list[Landmark]) -> InputError:
    pairs = dict(zip(names, protocol, strict=False))
    if len(names) == len(protocol):
        cause, label = "Its landmarks do not have the protocol's names", "Join them by order"
    else:
        cause = f"It has {counted(len(names), 'landmark')}, and the protocol has {len(protocol)}"
        label = f"Join the first {len(pairs)} by order"
    return ChoiceNeeded(
        f"{cause}. Are they in the same order: {_pairs(pairs)}? If not, give them the same names.",
        option="by_order",
        choices=[Choice(label, True, "--by-order")],
        file=file.path,
    )


def _warn_of_the_rest(
    draft: Draft, file: Contents, names: list[str], joined: dict[str, Landmark]
) -> None:
    unknown = [name for name in names if name not in joined]
    lacking = [each.name for each in draft.study.landmarks.values() if each not in joined.values()]
    if unknown:
        advice = " If the order is the same, say so (--by-order)."
        draft.warnings.append(
            f"The protocol lacks {counted(len(unknown), 'predicted landmark')}, left out: "
            f"{listed(unknown)}.{advice if len(unknown) == len(lacking) else ''}"
        )
    if lacking:
        draft.warnings.append(f"{file.path.name} has no predictions of {listed(lacking)}.")
