"""Training, from Python."""

from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

import torch

from rnng.api.jobs.training import train_into
from rnng.api.model import Model, load
from rnng.api.public import public
from rnng.api.settings import TrainingSettings
from rnng.choices import FORECAST_STATES
from rnng.io.files import PathLike, as_list
from rnng.teaching.forecasts import forecast_into
from rnng.trees.treebank import Trees


@public
def train(
    treebank: Trees,
    *,
    out: PathLike,
    dev: Trees | None = None,
    raw: PathLike | Iterable[PathLike] = (),
    raw_words: int | None = None,
    teacher: PathLike | None = None,
    parser_words: int | None = None,
    config: PathLike | None = None,
    resume: bool = False,
    overwrite: bool = False,
    encoding: str = "utf-8",
    device: str | torch.device = "auto",
    tensorboard: PathLike | None = None,
    **settings: Unpack[TrainingSettings],  # type: ignore[misc]
) -> Model:
    """Train on treebank files, folders or a list of trees. The best model is saved in `out`.

    dev: the trees on which the best epoch is chosen, and a generator's forecast is checked.
    raw: files or folders of running text, which a teacher parses for the model to learn from too.
    raw_words: take only about so many words of it, in passages from all over it.
    teacher: that parser. Without it one is trained first, on `encoder` if that is given.
    parser_words: the model's own parser learns from only about so many of the labelled words.
        With 0 the model has no parser.
    config: a TOML file of settings, over which those given here take precedence.
    resume: go on from the last checkpoint in `out`.
    overwrite: replace the model in `out`.
    tensorboard: a folder to log the losses in.
    """
    train_into(
        out=out,
        treebank=treebank,
        dev=dev,
        raw=as_list(raw),
        raw_words=raw_words,
        teacher=teacher,
        parser_words=parser_words,
        config=config,
        resume=resume,
        overwrite=overwrite,
        encoding=encoding,
        device=str(device),
        tensorboard=tensorboard,
        **settings,
    )
    return load(Path(out), device=str(device))


@public
def add_forecast(
    model: PathLike,
    *,
    out: PathLike,
    dev: Trees | None = None,
    states: int = FORECAST_STATES,
    overwrite: bool = False,
    encoding: str = "utf-8",
    device: str | torch.device = "auto",
) -> Model:
    """Save in `out` a copy of a generator that sees the next word coming, and so searches faster.

    dev: trees to check it on, as `train` does. If it fails the check, nothing is saved.
    states: how many of the model's own states it learns from.
    overwrite: replace the model in `out`, which may be `model`.
    """
    forecast_into(out, model, states, dev, encoding, overwrite, str(device))
    return load(Path(out), device=str(device))
