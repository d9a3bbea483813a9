"""A trained generator's weights, under the names and in the layout of `rnng.reference`."""

from collections.abc import Mapping

import torch
from torch import Tensor

from rnng.errors import RnngError

NOT_COVERED = (
    "The reference model is the top-down RNNG of Dyer et al. (2016), with or without its ablations."
    " Give a model whose `arch` is full, stack-only, no-history, no-buffer or no-stack, trained"
    " top-down and with no pretrained network; rnng.load opens any other."
)

_RENAMED = {
    "encoder.nonterminal_embeddings": "nonterminal_embeddings",
    "encoder.action_embeddings": "action_embeddings",
    "encoder.composition.output.weight": "composition.weight",
    "encoder.composition.output.bias": "composition.bias",
    "encoder.mix.weight": "mix.weight",
    "encoder.mix.bias": "mix.bias",
    "action_head.weight": "action_logits.weight",
    "action_head.bias": "action_logits.bias",
    "word_head.classes.weight": "class_logits.weight",
    "word_head.classes.bias": "class_logits.bias",
    "word_head.vectors": "word_logits.weight",
    "word_head.bias": "word_logits.bias",
}
_LSTMS = {
    "encoder.stack": "stack_lstm",
    "encoder.history": "history_lstm",
    "encoder.buffer.lstm": "buffer_lstm",
    "encoder.composition.rightward": "rightward_lstm",
    "encoder.composition.leftward": "leftward_lstm",
}
_OF_LSTM = {"weight": "weight_ih", "recurrent": "weight_hh", "bias": "bias_ih"}


def reference_weights(parameters: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Convert every parameter, or refuse a network that has one which the reference lacks."""
    weights = {}
    for name, tensor in parameters.items():
        module, _, part = name.rpartition(".")
        lstm, _, layer = module.partition(".layers.")
        if name in _RENAMED:
            weights[_RENAMED[name]] = tensor
        elif lstm in _LSTMS:
            converted = f"{_LSTMS[lstm]}.{_OF_LSTM[part]}_l{layer or 0}"
            weights[converted] = _in_torch_layout(tensor)
            if part == "bias":  # `nn.LSTM` has two, and adds them
                weights[converted.replace("bias_ih", "bias_hh")] = torch.zeros_like(tensor)
        elif not name.startswith("forecast."):  # which only prunes a search
            raise RnngError(NOT_COVERED)
    return weights


def _in_torch_layout(tensor: Tensor) -> Tensor:
    """`nn.LSTM` has a row for each unit of each gate, and puts the output gate last."""
    input_gate, forget_gate, output_gate, candidate = tensor.t().chunk(4)
    return torch.cat([input_gate, forget_gate, candidate, output_gate])
