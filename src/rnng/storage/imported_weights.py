"""The weights of an rnng-pytorch model, under the names and in the layout of a `Generator`.

Words and states there may differ in width. Here the narrower is filled out with zeros, which
changes nothing: an LSTM or ReLU unit with no weights and no bias always gives 0.
"""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn.functional import pad

from rnng.settings.schema import Settings

Weights = Mapping[str, Tensor]
Layer = tuple[Tensor, Tensor, Tensor]
"""Input weight, recurrent weight and bias, gates first: input, forget, output, candidate."""


def convert_weights(given: Weights, rows: list[int], settings: Settings) -> dict[str, Tensor]:
    """`rows` are those of the words to keep. Takes the fixed-stack model and the older one."""
    old = {
        name.removeprefix("rnng.").replace("stack_to_hidden.", "output."): tensor.float()
        for name, tensor in given.items()
    }

    def widen(tensor: Tensor, axis: int, blocks: int = 1) -> Tensor:
        parts = tensor.movedim(axis, -1).unflatten(-1, (blocks, -1))
        return pad(parts, (0, settings.width - parts.shape[-1])).flatten(-2).movedim(-1, axis)

    labels = old["nt_emb.0.weight"]
    if settings.transitions == "in-order":
        labels = labels[:-1]  # FINISH was counted as a label, which left a row that is never read
    nonterminals = torch.cat([labels, old["initial_emb.0.weight"]])
    composer = widen(old["composition.output.1.weight"], 1, blocks=2)
    new = {
        "encoder.nonterminal_embeddings": widen(nonterminals, 1),
        "encoder.composition.output.weight": widen(composer, 0),
        "encoder.composition.output.bias": widen(old["composition.output.1.bias"], 0),
        "encoder.mix.weight": widen(widen(old["output.1.weight"], 1), 0),
        "encoder.mix.bias": widen(old["output.1.bias"], 0),
        "action_head.weight": widen(old["action_mlp.weight"][1:], 1),  # action 0 is the padding
        "action_head.bias": old["action_mlp.bias"][1:],
        "word_head.vectors": widen(old["emb.0.weight"][rows], 1),
        "word_head.bias": old["vocab_mlp.bias"][rows],
        "word_head.classes.weight": torch.zeros(1, settings.width),
        "word_head.classes.bias": torch.zeros(1),
    }
    layers = {f"stack.layers.{n}": _stack_layer(old, n) for n in range(settings.layers)}
    layers["composition.rightward"] = _torch_layer(old, "composition.rnn.{}_l0")
    layers["composition.leftward"] = _torch_layer(old, "composition.rnn.{}_l0_reverse")
    for name, layer in layers.items():
        weight, recurrent, bias = (widen(tensor, 0, blocks=4) for tensor in layer)
        new[f"encoder.{name}.weight"] = widen(weight, 1).T
        new[f"encoder.{name}.recurrent"] = widen(recurrent, 1).T
        new[f"encoder.{name}.bias"] = bias
    return new


def _stack_layer(old: Weights, number: int) -> Layer:
    joined = old.get(f"stack_rnn.linears.{number}.weight")
    if joined is None:
        return _torch_layer(old, f"stack_rnn.lstm.{number}.{{}}")
    width = len(joined) // 4  # the older model has one matrix for the input and the state
    return joined[:, :-width], joined[:, -width:], old[f"stack_rnn.linears.{number}.bias"]


def _torch_layer(old: Weights, pattern: str) -> Layer:
    """PyTorch's own LSTMs have two biases, and put the candidate before the output gate."""

    def get(name: str) -> Tensor:
        input_gate, forget_gate, candidate, output_gate = old[pattern.format(name)].chunk(4)
        return torch.cat([input_gate, forget_gate, output_gate, candidate])

    return get("weight_ih"), get("weight_hh"), get("bias_ih") + get("bias_hh")
