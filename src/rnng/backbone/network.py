"""A `transformers` model in two halves: from pieces to states, and from states to the next piece.

Run whole, it would hold logits for every position at once, and could not stop at a lower layer.
Architectures differ too much to be taken apart, so hooks on the whole model do the parting.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, nullcontext, suppress
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rnng.arrays import Bools
from rnng.backbone.attention import HIDDEN, AttentionInBlocks
from rnng.backbone.int8 import int8_product
from rnng.backbone.packing import Row, into_rows
from rnng.backbone.products import Products
from rnng.engine.products import product
from rnng.errors import RnngError

_WIDEST_WINDOW = 8192  # pieces; it bounds the memory of a model that allows more, or has no limit
_LARGEST_TREE = 384  # nodes; attention costs their square, and fewer make slow matrix products
_LARGEST_TREE_IN_BLOCKS = 1024  # where attention costs no more in a larger one
_LOGITS_AT_ONCE = 20_000_000  # 80 MB
_LOGITS_IN_CACHE = 1 << 20  # 4 MB
_LIMITS = "max_position_embeddings", "max_seq_len", "context_length"
_LOCAL_LIMITS = "sliding_window", "window_size", "attention_chunk_size"
_EXAMPLES = [(5, 6, 7, 8), (5, 9, 10, 11)]  # any pieces will do, to learn how a model behaves

_hooked = threading.Lock()  # a hook would act on every thread's call


class _Enough(Exception):
    """Ends a forward pass that has reached the highest layer wanted."""


class Network:
    """Layer 0 is the embeddings, and layer `depth` is what the output layer reads."""

    def __init__(self, model: Any, starts_word: Bools) -> None:
        self.model, config = model, model.config.get_text_config()
        self.depth: int = config.num_hidden_layers
        self._output: nn.Linear = model.get_output_embeddings()
        pieces, self.width = self._output.weight.shape
        self.inner_width: int = config.hidden_size  # of the layers below the top
        starts = np.zeros(pieces, np.float32)
        starts[np.flatnonzero(starts_word[:pieces])] = 1
        self.starts_word = torch.as_tensor(starts, device=self.device)  # 1 or 0, for each piece
        self.marks_spaces = bool(starts.any())
        self._readers = [*_text_layers(model, self.depth), self._output]  # of each layer's states
        self._on_cpu = self.device.type == "cpu"
        self._attends_in_blocks = self._on_cpu and config._attn_implementation == "sdpa"

        widest = min([_WIDEST_WINDOW, *_rope_switches(config)])
        self.window = _least(config, _LIMITS, widest) - _first_position(model)
        states, logits = self._read_examples()
        if not _close(logits[0, 0], logits[1, 0]):
            raise RnngError(
                "a later piece changes its predictions, so it is not a causal language model. "
                "Give one that reads from left to right, such as openai-community/gpt2."
            )
        self._has_plain_output = _close(logits, self._output(states), tolerance=1e-6)
        affordable = _LARGEST_TREE_IN_BLOCKS if self._attends_in_blocks else _LARGEST_TREE
        # A tree's own mask would take the place of a sliding window's.
        largest = _least(config, _LOCAL_LIMITS, min(self.window, affordable))
        self.largest_tree = largest if self._reads_trees(states) else 0

    @property
    def device(self) -> torch.device:
        return self._output.weight.device

    @property
    def output_vectors(self) -> Tensor:
        """[pieces, width]"""
        return self._output.weight

    @torch.no_grad()
    def states(
        self, rows: Sequence[Row], layers: Sequence[int], int8: bool = False
    ) -> dict[int, Tensor]:
        """For each layer, [rows, positions, width]. No layer above the highest is run."""
        found: dict[int, Tensor] = {}

        def keep(layer: int, _: nn.Module, args: Any, kwargs: Any) -> None:
            found[layer] = args[0] if args else kwargs["hidden_states"]
            if layer == max(layers):
                raise _Enough

        in_blocks = self._attends_in_blocks and any(row.branches for row in rows)
        with (
            AttentionInBlocks() if in_blocks else nullcontext(),
            Products(int8_product if int8 else lambda rows, matrix, _: product(rows, matrix)),
            suppress(_Enough),
        ):
            self._run(self._inputs(rows), {layer: partial(keep, layer) for layer in layers})
        return found

    @torch.no_grad()
    def logits(self, top_states: Tensor) -> Tensor:
        """[positions, width] to [positions, pieces]."""
        if self._has_plain_output:
            return nn.functional.linear(top_states, self._output.weight, self._output.bias).float()
        # The model scales or caps its logits, so let it: its output layer is handed these states.
        anything = {"input_ids": torch.zeros(1, 1, dtype=torch.long, device=self.device)}
        return self._run(anything, {self.depth: lambda *_: ((top_states[None],), {})})[0].float()

    def logit_blocks(self, top_states: Tensor) -> Iterator[tuple[slice, slice, Tensor]]:
        """All the logits, in blocks of [pieces, positions], each after its pieces and positions."""
        weight, bias = self._output.weight, self._output.bias
        pieces, positions = len(weight), len(top_states)
        if not self._has_plain_output:
            for some in _slices(positions, _LOGITS_AT_ONCE // pieces):
                yield slice(0, pieces), some, self.logits(top_states[some]).T
            return
        at_once = _LOGITS_IN_CACHE if self._on_cpu else _LOGITS_AT_ONCE
        for some in _slices(pieces, at_once // positions):
            logits = product(weight[some], top_states.T).float()
            yield some, slice(0, positions), logits if bias is None else logits + bias[some, None]

    def _run(self, inputs: dict[str, Tensor], hooks: dict[int, Callable[..., Any]]) -> Tensor:
        with _hooked, ExitStack() as stack:
            for layer, hook in hooks.items():
                reader = self._readers[layer]
                stack.enter_context(reader.register_forward_pre_hook(hook, with_kwargs=True))
            return self.model(**inputs, use_cache=False).logits

    def _inputs(self, rows: Sequence[Row]) -> dict[str, Tensor]:
        """Padding is on the right, where no real position sees it."""
        width = max(map(len, rows))

        def padded(values: list[list[int]]) -> Tensor:
            lines = [line + [0] * (width - len(line)) for line in values]
            return torch.tensor(lines, device=self.device)

        inputs = {"input_ids": padded([row.pieces for row in rows])}
        if any(row.branches for row in rows):
            visible = torch.from_numpy(np.stack([row.visible(width) for row in rows]))
            inputs["attention_mask"] = torch.where(visible[:, None].to(self.device), 0.0, HIDDEN)
            inputs["position_ids"] = padded([row.depths for row in rows])
        return inputs

    @torch.no_grad()
    def _read_examples(self) -> tuple[Tensor, Tensor]:
        """Their top states and their logits, from the model run in the usual way."""
        seen: list[Tensor] = []
        inputs = self._inputs(into_rows(_EXAMPLES, 0))
        logits = self._run(inputs, {self.depth: lambda _, args, __: seen.append(args[0])})
        return seen[0], logits

    def _reads_trees(self, expected: Tensor) -> bool:
        """Whether it obeys a mask and positions. Recurrent layers and ALiBi do not."""
        (tree,) = into_rows(_EXAMPLES, _LARGEST_TREE)
        try:
            states = self.states([tree], [self.depth])[self.depth][0]
        except (RuntimeError, TypeError, ValueError, IndexError):
            return False
        paths = torch.tensor(list(tree.paths.values()), device=self.device)
        return _close(states[paths], expected)


def _slices(count: int, size: int) -> list[slice]:
    size = max(1, size)
    return [slice(start, start + size) for start in range(0, count, size)]


def _close(first: Tensor, second: Tensor, tolerance: float = 1e-4) -> bool:
    return bool((first - second).abs().max() <= tolerance * second.abs().max())


@torch.no_grad()
def _text_layers(model: Any, depth: int) -> nn.ModuleList:
    """The first list of so many layers that a text goes through. A vision tower may be as deep."""
    lists = (part for part in model.modules() if isinstance(part, nn.ModuleList))
    candidates = [part for part in lists if len(part) == depth]
    used: set[nn.Module] = set()
    with ExitStack() as stack:
        for layers in candidates:
            stack.enter_context(layers[0].register_forward_pre_hook(lambda one, _: used.add(one)))
        model(input_ids=torch.tensor(_EXAMPLES, device=model.device), use_cache=False)
    for layers in candidates:
        if layers[0] in used:
            return layers
    raise RnngError(f"it has no plain list of its {depth} layers. Choose another model.")


def _rope_switches(config: Any) -> list[int]:
    """The lengths beyond which LongRoPE gives other frequencies to every position of a batch."""
    rope = getattr(config, "rope_parameters", None) or {}
    kinds = [one for one in (rope, *rope.values()) if isinstance(one, dict)]  # of layer
    switching = [one for one in kinds if one.get("rope_type") == "longrope"]
    return [one["original_max_position_embeddings"] for one in switching]


def _first_position(model: Any) -> int:
    """RoBERTa's family counts positions from just after the number of its padding."""
    for name, part in model.named_modules():
        if name.endswith("position_embeddings") and getattr(part, "padding_idx", None) is not None:
            return part.padding_idx + 1
    return 0


def _least(config: Any, names: Sequence[str], most: int) -> int:
    """The smallest of these settings. One that is missing, 0 or negative sets no limit."""
    limits = (getattr(config, name, None) for name in names)
    return min([most, *(limit for limit in limits if isinstance(limit, int) and limit > 0)])
