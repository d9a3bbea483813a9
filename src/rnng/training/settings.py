"""From sizes, options and a TOML file to one checked configuration."""

import math
import os
from collections.abc import Iterable, Mapping
from typing import Any, get_args

from pydantic import ValidationError

from rnng.choices import DESIGNS, Size
from rnng.errors import RnngError, did_you_mean
from rnng.io.files import PathLike, read_toml
from rnng.settings.flat import DEFAULTS, GUIDE_SETTINGS, MODEL_SETTINGS, flatten, revise, validate
from rnng.settings.pairings import combine
from rnng.settings.schema import Config, explain
from rnng.storage.folder import load_config
from rnng.storage.hub import find_folder, is_pretrained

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
_SPAN_PARSER: dict[str, Any] = {
    "dropout": 0.1,
    "epochs": 3,
    "learning_rate": 0.001,
    "warmup": 0.08,
    "weight_decay": 0.01,
    "clip": 1.0,
}
# How english-masc is trained. It suits the supervised RNNGs and the LSTM, at sizes above `tiny`.
_TO_CONVERGE: dict[str, Any] = {
    "epochs": 16,
    "batch_size": 64,
    "learning_rate": 0.005,
    "weight_decay": 0.2,
    "word_dropout": 0.12,
    "recurrent_dropout": 0.3,
    "spelling_rate": 0.001,
    "averaging": 0.5,
}
_PATIENCE = 2  # unless the user says how many epochs to train for
_FEWEST_BATCHES, _FEWEST_UPDATES = 16, 640  # in an epoch and in the schedule, for a small treebank
_MAX_WORDS = 60  # of an unsupervised RNNG, whose charts grow as the cube of the length
FINE_TUNING_RATE = 0.001  # chosen by experiments/fine_tuning.py
# These say how a model is trained, and so do not pass from one to the next with `init`.
_NOT_OF_THE_SHAPE = (
    "init",
    "supervised",
    "clusters",
    "spelling_rate",
    "encoder_rate",
    "inference_rate",
    "elbo_samples",
    "anneal_epochs",
    "inference_epochs",
)
# These pass on, and may be changed, as no weight depends on them.
_ADJUSTABLE = (
    *("dropout", "word_dropout", "recurrent_dropout", "freeze_encoder", "tokeniser"),
    *("max_open", "max_streak", "max_unary"),
    *("guide_dropout", "opening_weight", "phrase_weight", "span_weight"),
)


def read_settings(path: PathLike) -> dict[str, Any]:
    settings = read_toml(path, 'Write a setting a line, as arch = "full".')
    try:
        _checked(settings)
    except RnngError as error:
        raise RnngError(f"{path}: {error}") from None
    return settings


def configure(settings: Mapping[str, Any], base: Config | None = None) -> Config:
    """These flat settings, over those of their `size`, over `base` or else the defaults."""
    size, given = _checked(settings)
    if base is None:
        return combine(_preset(size or "base", given) | given, given, None)
    earlier = flatten(base)
    if size:  # a run that goes on keeps whatever was set over its preset
        preset = _preset(size, earlier | given)
        earlier |= {name: preset[name] for name in ("layers", "width")}
    return combine(earlier | given, given, base.about)


def _checked(settings: Mapping[str, Any]) -> tuple[Size | None, dict[str, Any]]:
    """The size and the other settings, each with a known name and a possible value."""
    given = {
        name: os.fspath(value) if isinstance(value, os.PathLike) else value
        for name, value in settings.items()
    }
    size = given.pop("size", None)
    if size is not None and size not in get_args(Size):
        raise RnngError(f"size must be one of {', '.join(get_args(Size))}.")
    for name, value in given.items():
        if name not in DEFAULTS:
            remedy = did_you_mean(name, [*DEFAULTS, "size"]) or "docs/training.md lists them."
            if isinstance(value, dict):
                remedy = "Settings go under no [section]."
            raise RnngError(f"there is no setting {name!r}. {remedy}")
    try:
        return size, validate(given)
    except ValidationError as error:
        raise RnngError(f"setting {explain(error)}.") from None


def _preset(size: Size, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The defaults that depend on other settings."""
    design = DESIGNS[settings.get("arch", DEFAULTS["arch"])]
    if design.family == "chart":
        preset = dict(_SPAN_PARSER)
    elif design.transformer:
        preset = _TRANSFORMER_SIZES[size] | {"schedule": "cosine"}
    else:
        preset = dict((_PARSER_SIZES if design.family == "discriminative" else _SIZES)[size])
    if _starts_afresh(size, settings):
        preset = _TO_CONVERGE | preset | ({} if "epochs" in settings else {"patience": _PATIENCE})
    if settings.get("clusters"):
        preset["softmax"] = "classes"
    if settings.get("init") and not settings.get("language_model"):
        preset["learning_rate"] = FINE_TUNING_RATE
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


def _starts_afresh(size: Size | None, settings: Mapping[str, Any]) -> bool:
    """Whether `_TO_CONVERGE` suits this network, and all its weights start at random."""
    arch = settings.get("arch", DEFAULTS["arch"])
    other_kind = size == "tiny" or arch in ("ngram", "urnng") or DESIGNS[arch].transformer
    return not (other_kind or any(map(settings.get, ("init", "language_model", "encoder"))))


def for_corpus(config: Config, settings: Mapping[str, Any], sentences: int, dev: bool) -> Config:
    """Few sentences get smaller batches and, if a `dev` loss can end the run, more epochs."""
    if not _starts_afresh(settings.get("size"), settings):
        return config
    size, epochs = config.training.batch_size, config.training.epochs
    if "batch_size" not in settings:
        size = min(size, max(1, sentences // _FEWEST_BATCHES))
    if dev and "epochs" not in settings:
        epochs = max(epochs, _FEWEST_UPDATES // max(math.ceil(sentences / size), _FEWEST_BATCHES))
    return revise(config, batch_size=size, epochs=epochs)


def initial_config(settings: Mapping[str, Any]) -> Config | None:
    """That of the model which `init` names, if any."""
    if not (init := _checked(settings)[1].get("init")):
        return None
    if is_pretrained(init):
        raise RnngError(
            f"{init} is a pretrained language model, and those stay frozen. To put an RNNG on it, "
            "give it as --language-model."
        )
    config = load_config(find_folder(init))
    if config.model.arch == "ngram":
        raise RnngError(
            f"{init} is an n-gram model, which is counted and has no weights to fine-tune. Drop "
            "--init, and train --arch ngram on its files and these together."
        )
    return config


def with_initial_model(settings: Mapping[str, Any]) -> Mapping[str, Any]:
    """Add the shape of the model that `init` names, if any."""
    if (start := initial_config(settings)) is None:
        return settings
    size, given = _checked(settings)
    if size:
        raise RnngError(f"--init keeps the shape of {given['init']}. Drop the setting size.")
    if given.get("language_model"):  # the RNNG is not trained, so nothing of it may change
        return _passed_on(start, (name for name in MODEL_SETTINGS if name != "init"), given, ())
    names = (name for name in MODEL_SETTINGS if name not in _NOT_OF_THE_SHAPE)
    return _passed_on(start, names, given, _ADJUSTABLE)


def with_initial_guide(settings: Mapping[str, Any], start: Config) -> Mapping[str, Any]:
    """Add the settings that fine-tune the guide of `start`."""
    names = (name for name in GUIDE_SETTINGS if name != "init")
    given = {"learning_rate": FINE_TUNING_RATE} | _checked(settings)[1]
    return _passed_on(start, names, given, _ADJUSTABLE)


def _passed_on(
    start: Config, names: Iterable[str], given: dict[str, Any], adjustable: tuple[str, ...]
) -> dict[str, Any]:
    """The given settings, over these of `start`."""
    old, passed = flatten(start), {}
    for name in names:
        value = old.get(name, DEFAULTS[name])
        if given.get(name, value) != value and name not in adjustable:
            raise RnngError(f"--init keeps the shape of {given['init']}. Drop the setting {name}.")
        if name in old:
            passed[name] = value
    return passed | given


def differences(first: Config, second: Config) -> list[str]:
    """The settings that differ and that the weights depend on, each with its value in `first`."""
    old, new = {"init": None} | flatten(first), flatten(second)
    return [
        f"{name} = {value!r}"
        for name, value in old.items()
        if new.get(name, value) != value and name not in ("checkpoint_seconds", "patience")
    ]
