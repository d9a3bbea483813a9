"""From sizes, options and a TOML file to one checked configuration."""

import difflib
import os
import tomllib
from collections.abc import Mapping
from typing import Any, get_args

from pydantic import ValidationError

from rnng.choices import Size
from rnng.errors import RnngError
from rnng.files import PathLike, read_lines
from rnng.models.config import Config, ModelConfig, TrainingConfig, explain

_SIZES: dict[Size, dict[str, Any]] = {
    "tiny": {"layers": 1, "width": 32, "dropout": 0.1, "learning_rate": 0.01, "softmax": "full"},
    "small": {"layers": 2, "width": 128, "dropout": 0.2},
    "base": {"layers": 2, "width": 256, "dropout": 0.3},
}
_PARSER_SIZES: dict[Size, dict[str, Any]] = {
    "tiny": _SIZES["tiny"],
    "small": {"layers": 2, "width": 64, "dropout": 0.2},
    "base": {"layers": 2, "width": 128, "dropout": 0.2},
}
_SECTIONS = {
    **dict.fromkeys(ModelConfig.model_fields, "model"),
    **dict.fromkeys(TrainingConfig.model_fields, "training"),
    **dict.fromkeys(("name", "licence", "credit", "notes"), "about"),
}


def read_settings(path: PathLike) -> dict[str, Any]:
    try:
        settings = tomllib.loads("\n".join(line for _, line in read_lines(path)))
        configure(settings)
    except tomllib.TOMLDecodeError as error:
        raise RnngError(f'{path}: {error}. Write a setting a line, as arch = "full".') from None
    except _SettingError as error:
        raise RnngError(f"{path}: {error}") from None
    return settings


class _SettingError(RnngError):
    pass


def configure(settings: Mapping[str, Any], base: Config | None = None) -> Config:
    """These flat settings, over those of their `size`, over `base` or else the defaults."""
    sections = (base or Config()).model_dump()
    settings = dict(settings)
    size = settings.pop("size", None if base else "base")
    if size is not None:
        if size not in get_args(Size):
            raise _SettingError(f"size must be one of {', '.join(get_args(Size))}.")
        parser = settings.get("arch", sections["model"]["arch"]) == "discriminative"
        preset = (_PARSER_SIZES if parser else _SIZES)[size]
        if settings.get("clusters"):
            preset = {**preset, "softmax": "classes"}
        if base:  # a run that goes on keeps whatever was set over its preset
            preset = {name: preset[name] for name in ("layers", "width")}
        settings = preset | settings
    for name, value in settings.items():
        if name not in _SECTIONS:
            near = difflib.get_close_matches(name, [*_SECTIONS, "size"], n=1)
            remedy = f"Did you mean {near[0]}?" if near else "docs/training.md lists them."
            if isinstance(value, dict):
                remedy = "Settings go under no [section]."
            raise _SettingError(f"there is no setting {name!r}. {remedy}")
        plain = os.fspath(value) if isinstance(value, os.PathLike) else value
        sections[_SECTIONS[name]][name] = plain
    try:
        return Config.model_validate(sections)
    except ValidationError as error:
        raise _SettingError(f"setting {explain(error).partition('.')[2]}.") from None


def check_pairings(config: Config) -> None:
    """Refuse a setting that this architecture would ignore."""
    model, training = config.model, config.training
    parser = model.design.family == "discriminative"
    if (model.tags or training.vectors) and not parser:
        raise RnngError("--tags and --vectors are inputs of a parser. Add --arch discriminative.")
    syntactic = model.design.family != "sequential"
    if not syntactic and (model.unlabelled or model.transitions != "top-down"):
        raise RnngError(f"--arch {model.arch} has no trees. Drop --transitions and --unlabelled.")
    if model.transitions == "bottom-up" and not model.design.stack:
        raise RnngError("--transitions bottom-up chooses from the stack. Use another --arch.")
    if model.max_unary and model.transitions == "top-down":
        raise RnngError("max_unary is a cap of --transitions in-order and bottom-up.")
    if model.attention_bilstm and not model.design.attention:
        raise RnngError("attention_bilstm is a setting of --arch gated-attention.")
    if model.vocabulary == "subwords" and (parser or training.clusters):
        raise RnngError("--arch discriminative and --clusters need --vocabulary words.")
    if training.clusters and (parser or model.arch == "ngram" or model.softmax != "classes"):
        raise RnngError("--clusters is for --softmax classes, in a generator or --arch lstm.")


def differences(first: Config, second: Config) -> list[str]:
    """The settings that differ, each with its value in `first`."""
    old, new = first.model_dump(), second.model_dump()
    return [
        f"{name} = {old[section][name]!r}"
        for name, section in _SECTIONS.items()
        if old[section][name] != new[section][name] and name != "checkpoint_seconds"
    ]
