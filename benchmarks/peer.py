"""rnng-pytorch, given one of our models. Words and actions go to it as numbers.

Its number 0 is padding, so each of its numbers is ours plus one.
"""

import json
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor
from workload import HERE, Figures, Sentences, Setup

from rnng import Leaf, Tree
from rnng.layers.lstm import LSTMLayer
from rnng.models.bundle import Bundle
from rnng.models.generator import Generator
from rnng.trees.tree import NO_TAG

Sizes = tuple[int, int, int]
"""Action beam, word beam and fast-track."""

_NEVER = -100.0  # the logit of padding


class Searched(NamedTuple):
    seconds: float
    states: int
    beams: list[list[Tree]]  # the last of each sentence


@dataclass(frozen=True)
class Peer:
    setup: Setup
    bundle: Bundle

    def train(
        self, trees: Sequence[Tree], trials: list[tuple[int, int]], steps: int
    ) -> list[Figures]:
        """Time so many steps at each (batch size, threads)."""
        space = self.bundle.network.space
        examples = [(self._number(t.words()), [a + 1 for a in space.derive(t)]) for t in trees]
        return self._call("train", examples=examples, trials=trials, steps=steps)

    def tune_search(
        self, sentences: Sentences, sizes: Sizes, trials: list[tuple[int, int]]
    ) -> list[Figures]:
        """Estimate the seconds that the search takes at each (batch size, threads)."""
        return self._call_with_weights("tune_search", sentences, sizes=sizes, trials=trials)

    def search(
        self, sentences: Sentences, ladder: list[Sizes], batch_size: int, threads: int
    ) -> list[Searched]:
        """At each of the ladder's sizes."""
        settings = {"ladder": ladder, "batch_size": batch_size, "threads": threads}
        return [
            Searched(one["seconds"], one["states"], list(map(self._trees, one["beams"], sentences)))
            for one in self._call_with_weights("search", sentences, **settings)
        ]

    def _number(self, words: Sequence[str]) -> list[int]:
        return [number + 1 for number in self.bundle.network.vocabulary.encode(words)]

    def _trees(self, beam: list[list[int]], words: Sequence[str]) -> list[Tree]:
        space, leaves = self.bundle.network.space, [Leaf(NO_TAG, word) for word in words]
        return [space.tree([action - 1 for action in actions], leaves) for actions in beam]

    def _call_with_weights(self, task: str, sentences: Sentences, **arguments: Any) -> Any:
        weights, numbered = export_weights(self.bundle.network), list(map(self._number, sentences))
        return self._call(task, weights=weights, sentences=numbered, **arguments)

    def _call(self, task: str, **arguments: Any) -> Any:
        config, lexicon = self.bundle.settings, self.bundle.lexicon
        shape = config.model_dump(include={"width", "layers", "dropout"})
        shape |= {"words": len(lexicon.words), "labels": list(lexicon.labels)}
        job = self.setup.scratch / "peer.pt"
        torch.save((task, shape, arguments), job)
        command = [self.setup.peer_python, "-W", "ignore", HERE / "peer_process.py", job]
        environment = os.environ | {"PYTHONPATH": str(self.setup.peer)}
        return json.loads(subprocess.check_output(command, env=environment))


def export_weights(network: Generator) -> dict[str, Tensor]:
    """The inverse of `rnng import`, for the fixed-stack model."""
    encoder, composition = network.encoder, network.encoder.composition
    vectors = _padded(network.word_head.vectors, 0)
    weights = {
        "emb.0.weight": vectors,
        "vocab_mlp.weight": vectors,
        "vocab_mlp.bias": _padded(network.word_head.bias, _NEVER),
        "action_mlp.weight": _padded(network.action_head.weight, 0),
        "action_mlp.bias": _padded(network.action_head.bias, _NEVER),
        "rnng.nt_emb.0.weight": encoder.nonterminal_embeddings[:-1],
        "rnng.initial_emb.0.weight": encoder.nonterminal_embeddings[-1:],
        **encoder.mix.state_dict(prefix="rnng.output.1."),
        **composition.output.state_dict(prefix="rnng.composition.output.1."),
        **_lstm(composition.rightward, "rnng.composition.rnn.{}_l0"),
        **_lstm(composition.leftward, "rnng.composition.rnn.{}_l0_reverse"),
    }
    for number, layer in enumerate(encoder.stack.layers):
        weights |= _lstm(layer, f"rnng.stack_rnn.lstm.{number}.{{}}")
    return weights


def _padded(rows: Tensor, value: float) -> Tensor:
    return torch.cat([torch.full_like(rows[:1], value), rows])


def _lstm(layer: LSTMLayer, pattern: str) -> dict[str, Tensor]:
    tensors = {
        "weight_ih": layer.weight.T,
        "weight_hh": layer.recurrent.T,
        "bias_ih": layer.bias,
        "bias_hh": torch.zeros_like(layer.bias),
    }
    # PyTorch puts the candidate before the output gate.
    return {
        pattern.format(name): tensor.unflatten(0, (4, -1))[[0, 1, 3, 2]].flatten(0, 1)
        for name, tensor in tensors.items()
    }
