"""Training a guide. The RNNG that it will steer is already trained, and stays as it is."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor

from rnng.backbone.loading import open_backbone, open_pinned
from rnng.backbone.reading import Backbone
from rnng.errors import RnngError
from rnng.messages import option
from rnng.models.bundle import Bundle
from rnng.runtime.parallel import Team
from rnng.settings.config import BackboneConfig, Config, GuideConfig
from rnng.training.corpus import Corpus
from rnng.training.features import SENTENCES_IN_A_FILE, Features
from rnng.training.fine_tuning import licence_and_credit, take_over
from rnng.training.variational import Sums
from rnng.trees.tree import Tree


def choose_layers(backbone: Backbone, given: Sequence[int] | None) -> tuple[int, ...]:
    """By default, those a third and two thirds of the way up, where most of the syntax is."""
    thirds = (max(1, round(backbone.depth * part / 3)) for part in (1, 2))
    layers = tuple(dict.fromkeys(given or thirds))
    if max(layers) > backbone.depth:
        raise RnngError(f"{backbone.name} has layers 0 to {backbone.depth}. Change guide_layers.")
    return layers


def new_guided_bundle(
    start: Bundle, corpus: Corpus, config: Config, device: torch.device
) -> Bundle:
    """This RNNG, with an untrained guide."""
    settings = config.settings
    assert settings.language_model
    if foreign := sorted(set(corpus.labels) - set(start.lexicon.labels)):
        raise RnngError(
            f"{settings.init} lacks these trees' label {foreign[0]}. "
            f"Fine-tune it on them first, by {option('init')} without {option('language_model')}."
        )
    backbone = open_backbone(settings.language_model, device)
    layers = choose_layers(backbone, settings.guide_layers)
    pinned = BackboneConfig(
        name=backbone.name
        if backbone.revision
        else str(Path(backbone.name).expanduser().resolve()),
        revision=backbone.revision,
        fingerprint=backbone.fingerprint,
    )
    config = config.with_settings(guide_layers=layers)
    guide = GuideConfig(inputs=len(layers) * backbone.width)
    torch.manual_seed(settings.seed)
    parts = {"backbone": pinned, "guide": guide, "forecast": start.config.forecast}
    config = config.model_copy(update={**parts, "parser": start.config.parser})
    bundle = Bundle(config, start.lexicon)
    assert bundle.guide
    bundle.load(start.state_dict() | bundle.guide.state_dict(prefix="guide."))
    _annotate(bundle, start, corpus)

    sample = list(islice(corpus.train.sentences(), SENTENCES_IN_A_FILE))
    features = Features(backbone, layers)
    features.add(sample)
    bundle.guide.standardise(features.of(sample))
    return bundle


def with_guide_of(parent: Bundle, start: Bundle, corpus: Corpus, config: Config) -> Bundle:
    """The RNNG `start`, which was fine-tuned from the parent's, with the parent's guide."""
    parts = {"backbone": parent.config.backbone, "guide": parent.config.guide}
    bundle = Bundle(config.model_copy(update=parts), start.lexicon)
    take_over(bundle, parent.state_dict() | start.state_dict())
    _annotate(bundle, start, corpus)
    return bundle


def _annotate(bundle: Bundle, start: Bundle, corpus: Corpus) -> None:
    about, words = start.config.about, corpus.train.leaf_counts().total()
    inherited = licence_and_credit(bundle.config.about, about)
    bundle.annotate(trees=len(corpus.train), words=words, parent=about.parent, **inherited)


class GuideLoss:
    """Making one freezes all but the guide, and runs the backbone over the corpus."""

    def __init__(self, bundle: Bundle, corpus: Corpus, team: Team) -> None:
        guide, pinned = bundle.guide, bundle.config.backbone
        assert guide and pinned
        bundle.requires_grad_(False)
        guide.requires_grad_(True)
        backbone = open_pinned(pinned.name, pinned.revision, pinned.fingerprint, guide.mean.device)
        self._guide, self._features = guide, Features(backbone, guide.layers)
        self._features.add(corpus.train.sentences(), team)
        self._features.add(tree.words() for tree in corpus.dev)

    def __call__(self, bundle: Bundle, trees: Sequence[Tree], epoch: float) -> tuple[Tensor, Sums]:
        derivations = [self._guide.space.derive(tree) or [] for tree in trees]
        nats = self._guide.loss(derivations, self._features.of(tree.words() for tree in trees))
        return nats, {"nats": nats.item()}
