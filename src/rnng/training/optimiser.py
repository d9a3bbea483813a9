"""How a gradient becomes a step: AdamW, and for a large corpus Muon (Jordan et al., 2024)."""

import math
from itertools import groupby
from typing import Any

import torch
from torch import Tensor, nn

from rnng.layers.lstm import LSTMLayer
from rnng.layers.softmax import WordSoftmax
from rnng.models.bundle import Bundle
from rnng.training.spelling import Spelling

Moments = dict[int, dict[str, Tensor]]  # for each parameter, by its position

# At the full rate, Adam soon makes attention's scores differ by a hundred nats. The softmax then
# passes no gradient, and the first child that it happened to favour stays the head for good.
_QUERY_SHARE = 0.01
_MOMENTUM = 0.9
_NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315  # the coefficients of x, x³ and x⁵
_ADAMS_STEP = 0.2  # its usual root mean square, which Muon's is scaled to (Liu et al., 2025)


class Optimiser:
    """It decays matrices and leaves biases alone."""

    def __init__(self, bundle: Bundle) -> None:
        settings, shares = bundle.settings, _shares_of_rate(bundle)
        # An inference network's gradient is noisy, so it is clipped alone.
        inference = list(bundle.inference.parameters()) if bundle.inference else []
        rest = [p for p in bundle.parameters() if all(p is not q for q in inference)]
        self._parts, self._clip = ([p for p in rest if p.requires_grad], inference), settings.clip
        ordered = [p for part in self._parts for p in sorted(part, key=lambda p: p.ndim < 2)]
        hidden = _hidden_matrices(bundle) - shares.keys() if settings.optimiser == "muon" else ()

        def treatment(p: Tensor) -> tuple[bool, float, bool]:
            return p.ndim > 1, shares.get(p, 1), p in hidden

        groups: list[dict[str, Any]] = []
        for (is_matrix, share, by_muon), some in groupby(ordered, treatment):
            decay = settings.weight_decay if is_matrix else 0.0
            groups.append(
                {"params": list(some), "weight_decay": decay, "share": share, "muon": by_muon}
            )
        self.spelling = None
        if not bundle.guide and settings.spelling_rate:
            (softmax,) = (part for part in bundle.modules() if isinstance(part, WordSoftmax))
            self.spelling = Spelling(softmax, bundle.vocabulary)
            share = settings.spelling_rate / settings.learning_rate
            groups.append({"params": [self.spelling.parts], "share": share, "muon": False})
        self._adam = torch.optim.AdamW(groups, settings.learning_rate, fused=True)
        self._dtype = getattr(torch, settings.precision)

    @property
    def moments(self) -> Moments:
        return self._adam.state_dict()["state"]

    def restore(self, moments: Moments) -> None:
        self._adam.load_state_dict({**self._adam.state_dict(), "state": moments})

    def zero_grad(self) -> None:
        self._adam.zero_grad()

    def step(self, rate: float) -> None:
        for part in self._parts:
            nn.utils.clip_grad_norm_(part, self._clip)
        for group in self._adam.param_groups:
            group["lr"] = rate * group["share"]
            for matrix in group["params"] if group["muon"] else ():
                self._muon(matrix, group["lr"], group["weight_decay"])
        if self.spelling:
            self.spelling.collect()
        self._adam.step()
        if self.spelling:
            self.spelling.spread()

    @torch.no_grad()
    def _muon(self, matrix: Tensor, rate: float, decay: float) -> None:
        """Nesterov's momentum, made orthogonal, so that no direction is learnt before the rest.

        It uses the gradient up, so Adam skips the matrix. PyTorch's own Muon is always in bfloat16,
        which is many times slower on a CPU that lacks it.
        """
        if (gradient := matrix.grad) is None:
            return
        state = self._adam.state[matrix]
        if not state:
            state.update(step=matrix.new_zeros(()), momentum=torch.zeros_like(matrix))
        state["momentum"].lerp_(gradient, 1 - _MOMENTUM)
        direction = orthogonalised(gradient.lerp(state["momentum"], _MOMENTUM).to(self._dtype))
        size = _ADAMS_STEP * math.sqrt(max(matrix.shape))
        matrix.mul_(1 - rate * decay).sub_(direction, alpha=rate * size)
        matrix.grad = None


def orthogonalised(matrix: Tensor) -> Tensor:
    """The same singular vectors with singular values near 1, by five steps of Newton-Schulz."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    a, b, c = _NEWTON_SCHULZ
    x = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


def _hidden_matrices(bundle: Bundle) -> set[Tensor]:
    """Those between layers of the full width. Tables of words and output layers are not."""
    kinds = LSTMLayer, nn.LSTM, nn.Linear
    layers = (one for one in bundle.network.modules() if isinstance(one, kinds))
    matrices = (p for layer in layers for p in layer.parameters() if p.ndim == 2)
    return {matrix for matrix in matrices if min(matrix.shape) >= bundle.settings.width}


def _shares_of_rate(bundle: Bundle) -> dict[Tensor, float]:
    """The parameters that have a learning rate of their own, as a share of the common one."""
    common = bundle.settings.learning_rate
    shares: dict[nn.Module, float] = {}
    if bundle.inference:
        shares[bundle.inference] = bundle.settings.inference_rate / common
    if pretrained := bundle.pretrained_encoder:
        shares[pretrained.model] = bundle.settings.encoder_rate / common
    if bundle.tree_model and (attention := bundle.tree_model.encoder.attention):
        shares[attention.query_state] = shares[attention.query_label] = _QUERY_SHARE
    return {p: share for module, share in shares.items() for p in module.parameters()}
