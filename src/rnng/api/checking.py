"""The types of a public call's arguments, which pydantic checks against the annotations.

Which values have a meaning is for the code that uses them to say.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from inspect import Parameter, formatannotation
from numbers import Real
from types import GenericAlias, NoneType, UnionType
from typing import Annotated, Any, Literal, Union, cast, get_args, get_origin

from pydantic import BeforeValidator, InstanceOf, Strict, TypeAdapter, ValidationError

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
        if value is False and NoneType in get_args(kind):
            return None
        fault = f"{place} is {_misfit(value, error)}."
        raise RnngError(f"{fault} Give a value of type {_spell(kind)}.") from None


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


def _spell(kind: Any) -> str:
    """As an annotation is written, without the names of modules."""
    return re.sub(r"(\w+\.)+", "", formatannotation(kind))
