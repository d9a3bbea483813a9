"""A pretrained Hugging Face encoder, as a vector for each word. It needs the `encoder` extra."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import functional_call

from rnng.arrays import Ints, ints
from rnng.backbone.products import Products
from rnng.engine.products import autocast, present_precision, product
from rnng.engine.tensors import as_index, take
from rnng.errors import RnngError, need_extra
from rnng.io.progress import is_quiet
from rnng.layers.dropout import quicken_dropout
from rnng.messages import option
from rnng.models.lexicon import EncoderParts
from rnng.models.protocols import Words
from rnng.text.typography import as_meant
from rnng.text.vocabulary import plain

_WIDEST_WINDOW = 512
_PIECES_AT_ONCE = 1024
_MOST_PADDING = 48  # pieces in a batch, beyond which a second batch costs less

# Settings by which `transformers` can be made to fetch or run code. They are never passed on.
_UNSAFE = "auto_map", "quantization_config", "attn_implementation", "experts_implementation"


def fetch(name: str, layers: int | None = None) -> tuple[EncoderParts, dict[str, Tensor]]:
    """What builds the encoder of this Hub id or folder again with no network, and its weights.

    With `layers`, only so many of the lowest are kept.
    """
    need_extra("encoder", option("encoder"), "transformers")
    from transformers import AutoModel, AutoTokenizer
    from transformers.utils import logging as their_logging

    if is_quiet():
        their_logging.disable_progress_bar()
    try:
        splitter = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = AutoModel.from_pretrained(name, trust_remote_code=False, dtype=torch.float32)
    except Exception as error:  # each tokenizer and model has errors of its own
        raise RnngError(
            f"{option('encoder', name)} cannot be loaded: {_first_line(error)}"
        ) from None
    if model.config.is_encoder_decoder or not splitter.is_fast:
        raise RnngError(
            f"{option('encoder', name)}: give an encoder with a fast tokenizer, such as BERT."
        )
    if layers and layers > model.config.num_hidden_layers:
        raise RnngError(
            f"{option('encoder', name)} has {model.config.num_hidden_layers} layers. "
            "Lower encoder_layers."
        )
    if layers:
        model.config.num_hidden_layers = layers
        weights, model = model.state_dict(), AutoModel.from_config(model.config)
        model.load_state_dict(weights, strict=False)
    positions = getattr(model.config, "max_position_embeddings", 0)  # 0 or less: no limit
    room = positions - 2 if positions > 2 else _WIDEST_WINDOW  # RoBERTa keeps two for itself
    parts = EncoderParts(
        config=model.config.to_dict() | {"_name_or_path": ""},
        tokenizer=splitter.backend_tokenizer.to_str(),
        window=min(splitter.model_max_length, room),
        # SentencePiece would put one before nearly every word of Chinese or Japanese.
        blank=splitter.backend_tokenizer.token_to_id("\N{LOWER ONE EIGHTH BLOCK}"),
    )
    return parts, model.state_dict()


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


class Window(NamedTuple):
    pieces: slice  # what the encoder reads
    kept: slice  # those that take their vectors from it


def windows(start: int, stop: int, size: int) -> Iterator[Window]:
    """Cover these pieces so that each has a quarter of a window, if any, on either side."""
    done, margin = start, size // 4
    while done < stop:
        first = max(start, min(done - margin, stop - size))
        last = min(first + size, stop)
        reach = stop if last == stop else last - margin
        yield Window(slice(first, last), slice(done, reach))
        done = reach


class PretrainedEncoder(nn.Module):
    """A word is the normalised mean of its pieces, and a piece a learnt mixture of the layers."""

    def __init__(self, parts: EncoderParts, frozen: bool) -> None:
        need_extra("encoder", "A parser with a pretrained encoder", "transformers")
        from tokenizers import Tokenizer
        from transformers import AutoConfig, AutoModel

        super().__init__()
        self._parts = parts
        settings = {k: v for k, v in parts.config.items() if k[:1] != "_" and k not in _UNSAFE}
        try:
            config = AutoConfig.for_model(**settings)
            # On a CPU the fused attention is the slower for sentences, and much so with dropout.
            self.model: Any = AutoModel.from_config(
                config, trust_remote_code=False, attn_implementation="eager"
            )
            quicken_dropout(self.model)
            self.layer_weights = nn.Parameter(torch.zeros(config.num_hidden_layers + 1))
            self.frozen, self.width = frozen, config.hidden_size
            self._set_splitter(Tokenizer.from_str(parts.tokenizer), parts.window)
            self.model.requires_grad_(not frozen).eval()
            # A treebank has too few of the pieces to teach this table, and its gradient is costly.
            self.model.get_input_embeddings().requires_grad_(False)
            self._try_out()
        except Exception as error:  # neither library says what it raises
            reason = _first_line(error)
            raise RnngError(f"The pretrained encoder cannot be built: {reason}") from error

    def _set_splitter(self, splitter: Any, window: int) -> None:
        self._splitter = splitter
        self._splitter.no_padding()
        self._splitter.no_truncation()
        self._splitter.encode_special_tokens = True  # a user's "[SEP]" is text
        example = self._splitter.encode("a")
        inner = np.flatnonzero(ints(example.special_tokens_mask) == 0)
        self._before, self._after = example.ids[: inner[0]], example.ids[inner[-1] + 1 :]
        self._size = max(1, min(window, _WIDEST_WINDOW) - len(self._before) - len(self._after))

    @torch.no_grad()
    def _try_out(self) -> None:
        """Read a whole window of the highest piece: what can read that can read any text."""
        special = {n for n, one in self._splitter.get_added_tokens_decoder().items() if one.special}
        highest, whole = max({*self._splitter.get_vocab().values()} - special), slice(0, self._size)
        next(self._read(self.model, [highest] * self._size, [Window(whole, whole)]))

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process builds its own, as `transformers` adds hooks that cannot be pickled."""
        return PretrainedEncoder, (self._parts, self.frozen), self.state_dict()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.load_state_dict(state)

    def train(self, mode: bool = True) -> "PretrainedEncoder":
        return super().train(mode and not self.frozen)

    def forward(self, sentences: Sequence[Words]) -> Tensor:
        """[words, width], one sentence after another. A word with no piece gets zeros."""
        pieces: list[int] = []
        word_of: list[int] = []
        spans: list[Window] = []
        words = 0
        for sentence in sentences:
            numbers, owners = self._split(sentence)
            spans += windows(len(pieces), len(pieces) + len(numbers), self._size)
            pieces += numbers
            word_of += (owners + words).tolist()
            words += len(sentence)
        sums = self.layer_weights.new_zeros(words, self.width)
        with self._running() as run:  # once for all batches, so that each weight is rounded once
            read = list(self._read(run, pieces, spans))
        owners = ints(word_of)
        for places, vectors in read:
            sums = sums.index_add(0, as_index(owners[places], sums), vectors)
        return nn.functional.layer_norm(sums, [self.width])  # which makes a sum a mean

    @contextmanager
    def _running(self) -> Iterator[Callable[..., Any]]:
        """The encoder, as a function at the present precision.

        With no gradient to keep, bfloat16 serves for the states between the products too.
        """
        if torch.is_grad_enabled():
            with autocast(self.layer_weights.device):
                yield self.model
        elif present_precision() == "bfloat16":
            table = self.model.get_input_embeddings().weight
            weights = {n: w.bfloat16() for n, w in self.model.named_parameters() if w is not table}
            yield lambda inputs_embeds, **rest: functional_call(
                self.model, weights, kwargs={"inputs_embeds": inputs_embeds.bfloat16(), **rest}
            )
        else:
            with Products(lambda rows, matrix, _: product(rows, matrix)):
                yield self.model

    def count_pieces(self, words: Words) -> int:
        """How many positions the sentence takes, with the marks at its ends."""
        return len(self._before) + len(self._split(words)[0]) + len(self._after)

    def _split(self, words: Words) -> tuple[list[int], Ints]:
        """The pieces of the words as running text, and the word of each."""
        spellings = [as_meant(plain(word)) for word in words]
        found = self._splitter.encode(" ".join(spellings), add_special_tokens=False)
        ends = np.cumsum([len(spelling) + 1 for spelling in spellings]) - 1
        owners = ends.searchsorted(ints(start for start, _ in found.offsets), side="right")
        read = ints(found.ids) != self._parts.blank
        return ints(found.ids)[read].tolist(), owners[read].clip(max=len(words) - 1)

    def _read(
        self, run: Callable[..., Any], pieces: list[int], spans: list[Window]
    ) -> Iterator[tuple[Ints, Tensor]]:
        """Batch by batch: the places of some pieces, and their vectors."""
        weights, added = self.layer_weights, [*self._before, *self._after]
        table = self.model.get_input_embeddings()(as_index([*added, *pieces], weights))
        before, after = np.split(np.arange(len(added)), [len(self._before)])
        places = np.arange(len(pieces))
        for batch in _of_like_length(spans):
            texts = [np.r_[before, len(added) + places[read], after] for read, _ in batch]
            lengths = ints(map(len, texts))
            real = np.arange(lengths.max()) < lengths[:, None]
            rows = np.zeros(real.shape, np.int64)
            rows[real] = np.concatenate(texts)
            layers = run(
                inputs_embeds=take(table, rows.ravel()).view(*real.shape, -1),
                attention_mask=as_index(real.astype(np.int64), weights),
                output_hidden_states=True,
            ).hidden_states
            shares = zip(weights.softmax(0), layers, strict=True)
            mixture = reduce(torch.add, (share * layer.float() for share, layer in shares))
            found = rows - len(added)
            starts, stops = np.array([(kept.start, kept.stop) for _, kept in batch]).T[:, :, None]
            chosen = np.flatnonzero((starts <= found) & (found < stops) & real)
            yield found.ravel()[chosen], take(mixture.view(-1, self.width), chosen)


def _of_like_length(spans: list[Window]) -> Iterator[list[Window]]:
    def length(window: Window) -> int:
        return int(window.pieces.stop - window.pieces.start)

    batch: list[Window] = []
    padding = 0
    for window in sorted(spans, key=length, reverse=True):
        widest = length(batch[0] if batch else window)
        padding += widest - length(window)
        if padding > _MOST_PADDING or widest * len(batch) > _PIECES_AT_ONCE:
            yield batch
            batch, padding = [], 0
        batch.append(window)
    if batch:
        yield batch
