"""What the files of formats 1 to 4 mean in the present one.

Their settings were flat, with a value for every name, and some weights had other names.
"""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from torch import Tensor

from rnng.settings.flat import nest, validate
from rnng.settings.schema import About, Config, Frozen

_LAST_FLAT_FORMAT = 4
_RENAMED = {
    "hints": "look_ahead_table",
    "actions": "action_head",
    "words": "word_head",
    "encoder.markers": "encoder.nonterminal_embeddings",
    "encoder.closers": "encoder.closing_embeddings",
    "encoder.actions": "encoder.action_embeddings",
    "encoder.output": "encoder.buffer.lstm",
    "encoder.composition.own": "encoder.composition.label_vectors",
}
_OLD_NAME = re.compile(rf"(?<=^network\.)({'|'.join(map(re.escape, _RENAMED))})\b")


class _FlatConfig(Frozen):
    model: dict[str, Any]
    training: dict[str, Any]
    about: About | None = None


def upgrade_config(content: Any, version: int, history: Path | None = None) -> Config:
    """Give the `history` of a finished model, which shows the epoch that its weights are from."""
    if version > _LAST_FLAT_FORMAT:
        return Config.model_validate(content)
    old = _FlatConfig.model_validate(content)
    config = nest(validate(old.model | old.training), old.about)
    if history is None:
        return config
    about = config.about.model_copy(
        update={"epoch": _best_epoch(history) or config.training.epochs}
    )
    return config.model_copy(update={"about": about})


def _best_epoch(history: Path) -> int | None:
    """The first with the lowest dev loss, or else the last. An imported model has no history."""
    try:
        epochs = [json.loads(line) for line in history.read_bytes().splitlines()]
        scored = [epoch for epoch in epochs if epoch["dev_loss"] is not None]
        best = min(scored, key=lambda epoch: epoch["dev_loss"]) if scored else epochs[-1]
        return int(best["epoch"])
    except (OSError, LookupError, TypeError, ValueError):  # a model opens without its history
        return None


def upgrade_weights(tensors: Mapping[str, Tensor], version: int) -> dict[str, Tensor]:
    if version > _LAST_FLAT_FORMAT:
        return dict(tensors)
    return {
        _OLD_NAME.sub(lambda old: _RENAMED[old[0]], name): tensor
        for name, tensor in tensors.items()
    }
