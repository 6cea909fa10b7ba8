"""The checks of the Python API's arguments. Each error begins with the name of its argument."""

import functools
import inspect
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral
from types import NoneType, UnionType
from typing import Any, ParamSpec, SupportsFloat, TypeVar, Union, get_args, get_origin

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.formats.parsing.numbers import LARGEST
from gcm_studio.geometry.arrays import Floats

P = ParamSpec("P")
T = TypeVar("T")

# For each annotation: what passes for it, and its name in an error.
_TYPES: dict[Any, tuple[Any, str]] = {
    NoneType: (NoneType, ""),
    str: (str, "text"),
    os.PathLike: (os.PathLike, "a path"),
    bool: ((np.bool_, Integral, NoneType), "True or False"),
    int: (SupportsFloat, "a whole number"),
    float: (SupportsFloat, "a number"),
    tuple: (Iterable, "a pair of numbers"),
    Iterable: (Iterable, "a list"),
    Sequence: (Iterable, "a list"),
    Mapping: (Mapping, "a mapping of names"),
    Callable: (Callable, "a function"),
}


def checked(function: Callable[P, T]) -> Callable[P, T]:
    """Refuses an argument that is not of its annotated type, before anything is done."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        for name, value in signature.bind(*args, **kwargs).arguments.items():
            parameter = signature.parameters[name]
            for one in value if parameter.kind is parameter.VAR_POSITIONAL else [value]:
                if not _fits(one, parameter.annotation):
                    wanted = _wanted(parameter.annotation)
                    raise StudioError(f"{name}: give {wanted}, not {_described(one)}.")
        return function(*args, **kwargs)

    return call


def _choices(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def _wanted(annotation: Any) -> str:
    kinds = [get_origin(choice) or choice for choice in _choices(annotation)]
    if os.PathLike in kinds:
        return "a path"
    of_texts = {get_origin(one) for one in _choices(annotation) if get_args(one) == (str,)}
    named = (_TYPES[k][1] + " of texts" * (k in of_texts) for k in kinds if k is not NoneType)
    return " or ".join(named)


def _described(value: object) -> str:
    plain = type(value).__name__
    return f"{plain} {value!r:.40}" if isinstance(value, list | tuple | str) else plain


def _fits(value: Any, annotation: Any) -> bool:
    return any(_is_one(value, choice) for choice in _choices(annotation))


def _is_one(value: Any, annotation: Any) -> bool:
    kind, parts = get_origin(annotation) or annotation, get_args(annotation)
    if kind not in _TYPES:  # an array, which is checked as it is read
        return True
    if not isinstance(value, _TYPES[kind][0]):
        return False
    if kind in (int, float):
        return not np.ndim(value)
    if kind is tuple:
        return np.shape(np.array(value, dtype=object)) == (2,) and _fits(value[0], int)
    if kind in (Iterable, Sequence) and parts == (str,) and isinstance(value, list | tuple):
        return all(isinstance(one, str | Integral | os.PathLike) for one in value)
    if kind is Mapping and parts[1] in (str, str | None, str | Sequence[str]):
        return all(one is None or _fits(one, parts[1]) for one in value.values())
    return True


def from_tensor(values: Any) -> Any:
    """A torch tensor as an array, whatever its device and precision. Anything else as it is."""
    if not hasattr(values, "detach"):
        return values
    values = values.detach().cpu()
    return (values.double() if values.is_floating_point() else values).numpy()


def as_list(argument: str, values: Any, specimens: list[str] | None = None) -> list[Any]:
    is_scalar = isinstance(values, np.ndarray) and not values.ndim
    if (
        isinstance(values, str | bytes | Mapping | set)
        or not isinstance(values, Iterable)
        or is_scalar
    ):
        raise StudioError(f"{argument}: give a list, not {type(values).__name__}.")
    every = list(values)
    if specimens is not None and len(every) != len(specimens):
        raise StudioError(
            f"{argument}: there are {len(every):,}, but {len(specimens):,} specimens."
        )
    return every


def as_numbers(argument: str, values: Any) -> Floats:
    try:
        values = from_tensor(values)
        if np.iscomplexobj(values):
            raise TypeError
        is_masked = isinstance(values, np.ma.MaskedArray)
        numbers = np.array(values.astype(float).filled(np.nan) if is_masked else values, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise StudioError(f"{argument}: it is not a regular array of real numbers.") from None
    if (np.abs(numbers) > LARGEST).any():
        raise StudioError(f"{argument}: it holds an infinite number, or one above {LARGEST:g}.")
    return numbers
