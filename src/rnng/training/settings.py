"""From sizes, options and a TOML file to one checked configuration."""

import difflib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from rnng.choices import DESIGNS, Size
from rnng.errors import RnngError
from rnng.files import PathLike, read_toml
from rnng.models.build import action_space
from rnng.models.config import Config, ModelConfig, TrainingConfig, explain
from rnng.storage.folder import load_config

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
_TRANSFORMER_SIZES: dict[Size, dict[str, Any]] = {
    "tiny": _SIZES["tiny"] | {"layers": 2, "attention_heads": 2},
    "small": {"layers": 3, "width": 128, "dropout": 0.1, "learning_rate": 0.003},
    "base": {"layers": 4, "width": 256, "dropout": 0.1, "learning_rate": 0.001},
}
_MAX_WORDS = 60  # of an unsupervised RNNG, whose charts grow as the cube of the length
_CAPS = "max_open", "max_streak", "max_unary"
_LATENT = (
    "supervised",
    "init",
    "elbo_samples",
    "anneal_epochs",
    "inference_epochs",
    "inference_rate",
    "inference_width",
)
_SECTIONS = {
    **dict.fromkeys(ModelConfig.model_fields, "model"),
    **dict.fromkeys(TrainingConfig.model_fields, "training"),
    **dict.fromkeys(("name", "version", "licence", "credit", "notes"), "about"),
}


def read_settings(path: PathLike) -> dict[str, Any]:
    settings = read_toml(path, 'Write a setting a line, as arch = "full".')
    try:
        configure(settings)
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
        preset = _preset(size, {"arch": sections["model"]["arch"]} | settings)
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


def _preset(size: Size, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The defaults that depend on other settings."""
    design = next((d for name, d in DESIGNS.items() if name == settings["arch"]), None)
    if design is None:  # it is named later
        return {}
    if design.transformer:
        preset = _TRANSFORMER_SIZES[size] | {"schedule": "cosine"}
    else:
        preset = dict((_PARSER_SIZES if design.family == "discriminative" else _SIZES)[size])
    if settings.get("clusters"):
        preset["softmax"] = "classes"
    if design.latent:
        preset["max_words"] = _MAX_WORDS
        if settings.get("supervised"):
            preset["inference_rate"] = 0.003
        elif settings.get("init"):
            preset |= {"input": "lines", "anneal_epochs": 0, "learning_rate": 0.0005}
        else:
            preset |= {"input": "lines", "inference_epochs": 2}
        if (preset | dict(settings)).get("input") == "lines":
            preset["tokeniser"] = "english"
    return preset


def with_initial_model(settings: Mapping[str, Any]) -> Mapping[str, Any]:
    """Add the shape of the model that `init` names, if any."""
    if not (init := configure(settings).training.init):
        return settings
    model = load_config(Path(init).expanduser()).model
    if not model.design.latent:
        raise RnngError(f"{init}: --init takes a model of --arch urnng, and this is {model.arch}.")
    shape = model.model_dump()
    for name, value in settings.items():
        if name == "size" or (not name.endswith("dropout") and shape.get(name, value) != value):
            raise RnngError(f"--init keeps the shape of {init}. Drop the setting {name}.")
    return shape | dict(settings)


def check_pairings(config: Config) -> None:
    """Refuse a setting that this architecture would ignore."""
    model, training = config.model, config.training
    parser = model.design.family == "discriminative"
    if not parser and (names := _changed(config, ("tags", "vectors", "encoder"))):
        raise RnngError(f"--{names[0]} is an input of a parser. Add --arch discriminative.")
    if not model.encoder and (names := _changed(config, ("freeze_encoder", "encoder_rate"))):
        raise RnngError(f"{names[0]} is a setting of a pretrained encoder. Add --encoder NAME.")
    if model.freeze_encoder and _changed(config, ("encoder_rate",)):
        raise RnngError("A frozen encoder does not learn. Drop encoder_rate or --freeze-encoder.")
    syntactic = model.design.family != "sequential"
    if not syntactic and (model.unlabelled or model.transitions != "top-down"):
        raise RnngError(f"--arch {model.arch} has no trees. Drop --transitions and --unlabelled.")
    design = model.design
    if (design.latent or design.transformer) and model.transitions != "top-down":
        raise RnngError(f"--arch {model.arch} has its own transition system. Drop --transitions.")
    if design.latent and model.vocabulary == "subwords":
        raise RnngError("--arch urnng brackets whole words. Use --vocabulary words.")
    if not design.latent and (names := _changed(config, _LATENT)):
        raise RnngError(f"{names[0]} is a setting of --arch urnng.")
    if training.input != "trees" and syntactic and (training.supervised or not design.latent):
        who = "--supervised" if training.supervised else f"--arch {model.arch}"
        raise RnngError(f"{who} learns from trees, not from text. Drop --input {training.input}.")
    if not design.transformer and (names := _changed(config, ("attention_heads", "feed_forward"))):
        raise RnngError(f"{names[0]} is a setting of the Transformers.")
    if design.transformer and model.recurrent_dropout:
        raise RnngError("A Transformer has no recurrent weights. Drop recurrent_dropout.")
    if design.transformer and model.width % model.attention_heads:
        raise RnngError("The width must be a multiple of attention_heads.")
    if model.transitions == "bottom-up" and not model.design.stack:
        raise RnngError("--transitions bottom-up chooses from the stack. Use another --arch.")
    caps = vars(action_space(model, ()).system)
    if names := _changed(config, (name for name in _CAPS if name not in caps)):
        raise RnngError(
            f"{names[0]} is no cap of this transition system, which has "
            f"{' and '.join(caps) or 'none'}."
        )
    if model.attention_bilstm and not model.design.attention:
        raise RnngError("attention_bilstm is a setting of --arch gated-attention.")
    if model.vocabulary == "subwords" and (parser or training.clusters):
        raise RnngError("--arch discriminative and --clusters need --vocabulary words.")
    if training.spelling_rate and (parser or model.arch == "ngram"):
        raise RnngError("spelling_rate is a setting of the networks that predict words.")
    if training.clusters and (parser or model.arch == "ngram" or model.softmax != "classes"):
        raise RnngError("--clusters is for --softmax classes, in a generator or --arch lstm.")


def _changed(config: Config, names: Iterable[str]) -> list[str]:
    """Those of these settings that are not at their defaults."""
    changed = config.model_dump(exclude_defaults=True)
    return [name for name in names if name in changed.get(_SECTIONS[name], ())]


def differences(first: Config, second: Config) -> list[str]:
    """The settings that differ, each with its value in `first`."""
    old, new = first.model_dump(), second.model_dump()
    return [
        f"{name} = {old[section][name]!r}"
        for name, section in _SECTIONS.items()
        if old[section][name] != new[section][name] and name != "checkpoint_seconds"
    ]
