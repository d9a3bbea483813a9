"""What the models that rnng trains have in common as language models."""

from typing import Any

import torch

from rnng.choices import WITH_OWN_PARSER
from rnng.lm.language_model import (
    LanguageModel,
)
from rnng.messages import option
from rnng.models.bundle import Bundle
from rnng.storage.card import describe, identify
from rnng.text.sentences import Sentence, limit_pieces


class Trained(LanguageModel):
    bundle: Bundle

    def __init__(self, bundle: Bundle) -> None:
        model = bundle.settings
        self.bundle, self.kind = bundle, option("arch", model.arch)
        self.abilities, self.own_proposal = model.design.abilities, model.design.latent
        if bundle.own_parser:
            self.abilities = WITH_OWN_PARSER
        self.tokeniser = bundle.tokeniser

    @property
    def device(self) -> torch.device:
        return next(self.bundle.parameters(), torch.empty(0)).device

    def identity(self) -> dict[str, Any]:
        return identify(self.bundle)

    def describe(self) -> dict[str, Any]:
        return describe(self.bundle)

    def limit(self, sentence: Sentence, max_tokens: int) -> Sentence:
        return limit_pieces(sentence, self.bundle.vocabulary, max_tokens)
