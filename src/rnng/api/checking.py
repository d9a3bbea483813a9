"""The types of a public call's arguments, which pydantic checks against the annotations.

Which values have a meaning is for the code that uses them to say.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from inspect import Parameter
from numbers import Real
from types import GenericAlias, NoneType, UnionType
from typing import Annotated, Any, Literal, Union, cast, get_args, get_origin

from pydantic import BeforeValidator, InstanceOf, Strict, TypeAdapter, ValidationError

from rnng.api.loaded import Loaded
from rnng.errors import RnngError
from rnng.tables.frames import is_frame


class DataFrame:
    """It stands in annotations for that of pandas, which is never imported."""


def _as_list(value: Any) -> Any:
    is_list = isinstance(value, Iterable) and not (
        isinstance(value, str | bytes) or is_frame(value)
    )
    return list(value) if is_list else value


def _frame(value: Any) -> Any:
    if not is_frame(value):
        raise ValueError("not a DataFrame")
    return value


_LISTS = Iterable, Sequence, list
_CHECKS: dict[Any, Any] = {
    Any: Any,
    NoneType: None,
    int: int,
    float: int | float,
    bool: Annotated[bool, BeforeValidator(lambda v: None if isinstance(v, str) else v)],
    DataFrame: Annotated[Any, BeforeValidator(_frame)],
}
_NAMES: dict[Any, tuple[str, str]] = {
    bool: ("True or False", "truth values"),
    int: ("a whole number", "whole numbers"),
    float: ("a number", "numbers"),
    str: ("a string", "strings"),
    os.PathLike: ("a path", "paths"),
    Mapping: ("a record", "records"),
    Loaded: ("a Model", "Models"),
    NoneType: ("None", "Nones"),
}


def accept(place: str, value: Any, kind: Any, default: Any) -> Any:
    """The value, with lists for iterables and Python's numbers for NumPy's.

    Where they are not of the kind, None stands for the `default`, if there is one, and False for
    None.
    """
    try:
        return _adapter(kind).validate_python(value)
    except ValidationError as error:
        if value is None and default is not Parameter.empty:
            return default
        if value is False and NoneType in _choices(kind):
            return None
        raise RnngError(f"{place} is {_misfit(value, error)}. Give {_describe(kind)}.") from None


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(_check(kind))


def _check(kind: Any) -> Any:
    """Left to itself, pydantic would check an iterable lazily, and convert strings and objects."""
    origin = get_origin(kind) or kind
    if origin in (Union, UnionType):
        return Union[tuple(map(_check, get_args(kind)))]  # noqa: UP007
    if origin in _LISTS:
        members = GenericAlias(list, _check(get_args(kind)[0]))
        return Annotated[members, Strict(), BeforeValidator(_as_list)]
    if origin is Literal:
        return InstanceOf[str]
    return _CHECKS[origin] if origin in _CHECKS else cast(Any, InstanceOf)[origin]


def _choices(kind: Any) -> tuple[Any, ...]:
    return get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)


def _misfit(value: Any, error: ValidationError) -> str:
    """The value, down to the first member that is to blame."""
    path: list[int] = []
    for fault in error.errors():
        numbers = [step for step in fault["loc"] if isinstance(step, int)]
        if len(numbers) > len(path) and numbers[: len(path)] == path:
            path, value = numbers, fault["input"]
    return "".join(f"a list whose member {n + 1} is " for n in path) + _show(value)


def _show(value: Any) -> str:
    if isinstance(value, str | Real | None):
        return repr(value) if len(repr(value)) <= 40 else f"{value!r:.37}..."
    if type(value).__module__.startswith("nltk."):
        return "from NLTK, and needs `Tree.from_nltk`"
    return f"of type {type(value).__name__}"


def _describe(kind: Any, plural: bool = False) -> str:
    names: list[str] = []
    for one in _choices(kind):
        origin = get_origin(one) or one
        if origin is Literal:
            names += (f'"{value}"' for value in get_args(one))
        elif origin in _LISTS:
            members = _describe(get_args(one)[0], plural=True)
            names.append(f"{'lists' if plural else 'a list'} of {members}")
        elif origin is str and os.PathLike[str] in _choices(kind):
            continue  # it is a path too
        elif origin is not NoneType or plural:
            name = origin.__name__
            names.append(_NAMES.get(origin, (f"a {name}", f"{name}s"))[plural])
    return (" or " if plural else ", or ").join(dict.fromkeys(names))
