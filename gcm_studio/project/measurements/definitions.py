"""The protocol's measurements: what each type is made of, and the changes that edit them."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from gcm_studio.errors import StudioError
from gcm_studio.formats import limits
from gcm_studio.formats.protocol_file import SavedMeasurement
from gcm_studio.model.change import Change
from gcm_studio.model.records import Measurement, ProtocolCurve, new_id
from gcm_studio.model.study import Study
from gcm_studio.text import listed, plain_name, quoted

CENTROID_SIZE = Measurement("centroid_size", "centroid size", "centroid size")
TYPES = {
    "distance": "two landmarks, or more for a path through them",
    "angle": "three landmarks with the vertex second, or four for two lines",
    "ratio": "two lengths or two areas, the numerator first",
    "length": "one curve",
    "area": "one curve, or three or more landmarks in order round the edge",
}
"""What each type is made of."""

_POWERS = {CENTROID_SIZE.type: 1, "distance": 1, "length": 1, "area": 2}


def power_of(measurement: Measurement) -> int:
    """Of the unit of length: 0 for an angle or a ratio."""
    return _POWERS.get(measurement.type, 0)


def unit_of(measurement: Measurement, length_unit: str) -> str:
    """
    >>> unit_of(Measurement("a", "a", "area"), "mm")
    'mm²'
    """
    return ("°" if measurement.type == "angle" else "", length_unit, f"{length_unit}²")[
        power_of(measurement)
    ]


def is_of_curve(measurement: Measurement) -> bool:
    return measurement.type in ("length", "area") and len(measurement.parts) == 1


def measurements_of(study: Study) -> list[Measurement]:
    """Centroid size, if there are landmarks enough, and then the protocol's own."""
    size = [CENTROID_SIZE] if len(study.landmarks) > 1 else []
    return [*size, *study.catalogue.measurements.values()]


def curve_choices(study: Study) -> dict[str, str]:
    """Names by reference: a protocol's curve goes by its id, and an outline by its name."""
    traced = {id_: one.name for id_, one in study.protocol_curves.items()}
    return traced | {name: name for name in study.curve_names if name not in traced.values()}


def part_choices(study: Study, measurement: Measurement) -> dict[str, str]:
    """The names of all that could be a part of it, by reference."""
    if measurement.type == "ratio":
        return {one.id: one.name for one in measurements_of(study) if power_of(one)}
    if measurement.type == "length" or is_of_curve(measurement):
        # An outline may be measured before it is traced, or after the protocol has taken it up.
        return (
            {name: name for name in measurement.parts}
            | _retired_curves(study)
            | curve_choices(study)
        )
    return {id_: one.name for id_, one in study.landmarks.items()}


def part_names(study: Study, measurement: Measurement) -> list[str]:
    names = part_choices(study, measurement)
    return [names.get(part, "?") for part in measurement.parts]


def fault_of(study: Study, measurement: Measurement) -> str:
    """Why it cannot be measured, as a sentence. Empty if it can."""
    type_, parts, name = measurement.type, measurement.parts, quoted(measurement.name)
    if type_ == CENTROID_SIZE.type:
        return ""
    if type_ not in TYPES:
        return f"{name} is of the unknown type {quoted(type_)}. Choose from {', '.join(TYPES)}."
    count, distinct = len(parts), len(set(parts))
    fits = {
        "distance": distinct >= 2,
        "angle": count == distinct == 3 or (count == 4 and _are_two_lines(parts)),
        "ratio": count == distinct == 2,
        "length": count == 1,
        "area": count == 1 or count == distinct >= 3,
    }
    if not fits[type_]:
        return f"{name} needs {TYPES[type_]}."
    retired = _retired_curves(study)
    if not part_choices(study, measurement).keys() >= set(parts) or retired.keys() & set(parts):
        return f"{name} uses something that is no longer in the protocol. Edit or remove it."
    terms = [one for one in measurements_of(study) if type_ == "ratio" and one.id in parts]
    if len(set(map(power_of, terms))) > 1:
        return f"{name} needs {TYPES[type_]}, so that it has no unit."
    return next(filter(None, (fault_of(study, term) for term in terms)), "")


def define(study: Study, name: str, type_: str, parts: Sequence[str], id_: str = "") -> Change:
    """Add a measurement or, given its id, change one. Parts are references. Raises StudioError."""
    own, name = study.catalogue.measurements, plain_name(name)
    if not name or len(name) > limits.NAME_LENGTH.most or "\0" in name:
        raise StudioError(
            f"A measurement needs a name, of up to {limits.NAME_LENGTH.most:,} characters."
        )
    others = [one.name for one in (CENTROID_SIZE, *own.values()) if one.id != id_]
    if name.casefold() in {CENTROID_SIZE.id, *map(str.casefold, others)}:
        raise StudioError(f"There is a measurement named {quoted(name)} already.")
    if id_ not in own and len(own) >= limits.MEASUREMENTS.most:
        raise StudioError(f"A protocol holds at most {limits.MEASUREMENTS}.")
    order = own[id_].order if id_ in own else max((m.order for m in own.values()), default=-1) + 1
    made = Measurement(id_ or new_id(), name, type_, tuple(parts), order)
    if type_ == CENTROID_SIZE.type:
        raise StudioError("Centroid size is always measured, and needs no definition.")
    after = study.with_records({made.key: made})
    for one in (made, *_ratios_of(study, made.id)):
        if (fault := fault_of(after, one)) and (one is made or not fault_of(study, one)):
            raise StudioError(fault)
    return Change(f"{'edit' if id_ in own else 'add'} the measurement {name}", (made,))


def define_by_names(study: Study, name: str, type_: str, parts: Sequence[str]) -> Change:
    """As `define`, with the parts' names. It replaces a measurement of the same name."""
    draft = Measurement("", name, type_, tuple(parts))
    choices = curve_choices(study) if is_of_curve(draft) else part_choices(study, draft)
    ids = {title: id_ for id_, title in choices.items()}
    if type_ in TYPES and (unknown := [quoted(part) for part in parts if part not in ids]):
        raise StudioError(
            f"{quoted(name)} needs {TYPES[type_]}, and there is no {listed(unknown)}. "
            f"The choices: {listed(ids, 40) or 'none yet'}."
        )
    return define(study, name, type_, [ids.get(p, p) for p in parts], _id_named(study, name))


def remove(study: Study, id_: str) -> Change:
    """Raises StudioError while a ratio uses it."""
    gone = study.catalogue.measurements[id_]
    if ratios := [one.name for one in _ratios_of(study, id_)]:
        raise StudioError(f"{quoted(gone.name)} is part of {listed(ratios)}. Remove that first.")
    return Change(f"remove the measurement {gone.name}", delete=(gone,))


def saved_measurements(study: Study) -> list[SavedMeasurement]:
    """For a protocol's file. One that has lost a part is left out, as that part is."""
    sound = (one for one in study.catalogue.measurements.values() if not fault_of(study, one))
    return [SavedMeasurement(one.name, one.type, part_names(study, one)) for one in sound]


def adopted_measurements(
    study: Study, saved: Iterable[SavedMeasurement], curves: Mapping[str, str]
) -> list[Measurement]:
    """`study` has the file's landmarks already. `curves` renames outlines. Raises StudioError."""
    made: list[Measurement] = []
    first = max((one.order for one in study.catalogue.measurements.values()), default=-1) + 1
    for place, one in sorted(enumerate(saved), key=lambda pair: pair[1].type == "ratio"):
        known = _id_named(study, one.name)
        if is_of_curve(Measurement("", "", one.type, tuple(one.of))):
            ids = {name: id_ for id_, name in curve_choices(study).items()}
            curve = ids.get(one.of[0]) or curves.get(one.of[0], one.of[0])
            (record,) = define(study, one.name, one.type, [curve], known).put
        else:
            (record,) = define_by_names(study, one.name, one.type, one.of).put
        assert isinstance(record, Measurement)
        made.append(record if known else replace(record, order=first + place))
        study = study.with_records({record.key: made[-1]})
    return made


def _retired_curves(study: Study) -> dict[str, str]:
    return {one.id: one.name for one in study.catalogue.all(ProtocolCurve) if one.retired}


def _are_two_lines(parts: Sequence[str]) -> bool:
    first, second = set(parts[:2]), set(parts[2:])
    return len(first) == len(second) == 2 and first != second


def _ratios_of(study: Study, id_: str) -> list[Measurement]:
    every = study.catalogue.measurements.values()
    return [one for one in every if one.type == "ratio" and id_ in one.parts]


def _id_named(study: Study, name: str) -> str:
    every = study.catalogue.measurements.values()
    return next((m.id for m in every if m.name.casefold() == plain_name(name).casefold()), "")
