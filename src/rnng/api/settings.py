"""The keywords of `train`, for `help()`. They are made from `settings/schema.py`."""

from collections.abc import Sequence
from types import UnionType
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict, Union, get_args, get_origin

from rnng.choices import Transitions
from rnng.io.files import PathLike
from rnng.settings.schema import Given, Source


def _keyword(kind: Any) -> Any:
    """The type that a caller may give for a setting of this type. None asks for the default."""
    origin, members = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):  # with None
        return _keyword(members[0])
    return _one_value(kind) | None


def _one_value(kind: Any) -> Any:
    if kind == Source:
        return PathLike
    if kind == Transitions:
        return Literal[Transitions, "left-corner"]
    if get_origin(kind) is tuple:
        return Sequence[_one_value(get_args(kind)[0])]  # type: ignore[misc]
    return get_args(kind)[0] if get_origin(kind) is Annotated else kind


if TYPE_CHECKING:
    TrainingSettings = dict[str, Any]
else:
    TrainingSettings = TypedDict(
        "TrainingSettings",
        {name: _keyword(field.annotation) for name, field in Given.model_fields.items()},
        total=False,
    )
    TrainingSettings.__doc__ = "\n".join(
        [
            "Settings of the model and of its training. `docs/training.md` gives their defaults.\n",
            *(f"{name}: {field.description}" for name, field in Given.model_fields.items()),
        ]
    )
