"""Starting from a trained model, whose words are kept, and whose labels and tags may grow."""

import logging
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from rnng.arrays import ints
from rnng.models.bundle import Bundle
from rnng.settings.config import About, Config, Parent
from rnng.storage.card import describe
from rnng.training.corpus import Corpus

logger = logging.getLogger(__name__)

# The tables that go on after their last label, and by how many rows.
_ROWS_AFTER_LABELS = {
    "network.encoder.nonterminal_embeddings": 1,
    "guide.labels": 2,
    "guide.parents": 2,
    "guide.child_labels": 2,
    "guide.phrases.weight": 1,
    "guide.phrases.bias": 1,
}


def bundle_to_fine_tune(parent: Bundle, corpus: Corpus, config: Config) -> Bundle:
    """The parent's network, less any guide or parser, with room for new labels and tags."""
    leaves, old = corpus.train.leaf_counts(), parent.lexicon
    tags = sorted({leaf.tag for leaf in leaves} - set(old.tags)) if old.tags else []
    grown = {"labels": corpus.labels, "tags": (*old.tags, *tags)}
    lexicon = old.model_copy(update=grown | {"parser": None})
    backbone = None if parent.guide else parent.config.backbone
    bundle = Bundle(config.model_copy(update={"backbone": backbone}), lexicon)
    take_over(bundle, parent.state_dict())

    facts = describe(parent)
    name = facts["name"] or Path(config.settings.init or "").name
    origin = Parent(name=name, **{fact: facts[fact] for fact in ("version", "licence", "credit")})
    inherited = licence_and_credit(config.about, origin)
    bundle.annotate(trees=len(corpus.train), words=leaves.total(), parent=origin, **inherited)

    for kind, new in ("labels", corpus.labels[len(old.labels) :]), ("tags", tags):
        if new:
            logger.info(f"New {kind}: {' '.join(new)}")
    unknown = bundle.unknown([leaf.word for leaf in leaves])
    if share := np.average(unknown, weights=ints(leaves.values())):
        logger.info(f"The vocabulary is that of {name}, which lacks {share:.0%} of these tokens.")
    return bundle


def take_over(bundle: Bundle, weights: Mapping[str, Tensor]) -> None:
    """Load weights that may be those of a model with fewer labels and tags."""
    wanted = bundle.state_dict()
    bundle.load({name: _grown(name, weights[name], own.shape) for name, own in wanted.items()})


def _grown(name: str, old: Tensor, shape: torch.Size) -> Tensor:
    """A new row is the mean of the old ones, so a new label starts no likelier than the average."""
    if old.shape == shape:
        return old
    if name == "network.look_ahead_table":  # here 0 holds nothing against a new label
        return torch.nn.functional.pad(old, (0, shape[1] - old.shape[1]))
    end = len(old) - _ROWS_AFTER_LABELS.get(name, 0)
    new = old[:end].mean(0).expand(shape[0] - len(old), *shape[1:])
    return torch.cat([old[:end], new, old[end:]])


def licence_and_credit(own: About, source: About | Parent) -> dict[str, str]:
    """Those of the source, where none was given."""
    return {
        name: getattr(source, name)
        for name in ("licence", "credit")
        if getattr(own, name) == About.model_fields[name].default
    }
