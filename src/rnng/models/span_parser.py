"""A chart parser on a pretrained encoder (Kitaev and Klein, 2018), which labels text for RNNGs."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from rnng.arrays import Ints, ints
from rnng.engine.products import Linear
from rnng.engine.tensors import as_index, take, to_host
from rnng.layers.dropout import Dropout
from rnng.models.lexicon import Lexicon
from rnng.models.pretrained import PretrainedEncoder
from rnng.models.protocols import Words
from rnng.settings.schema import Settings
from rnng.trees.charts import best_spans, chains_of, tree_of
from rnng.trees.tree import Leaf, Tree

NO_PHRASE = 0  # the class of a span that is no constituent; chains are numbered from 1
_UNSEEN = -100  # a dev tree's chain or tag that training lacked, which `cross_entropy` skips


class SpanParser(nn.Module):
    """Each span is classified alone, from its first and last words, and CKY finds the best tree.

    A span's class is its chain of labels, such as (S, VP), or no phrase. Kitaev and Klein train by
    a margin between whole trees; a cross-entropy for each span needs no search.
    """

    def __init__(self, settings: Settings, lexicon: Lexicon) -> None:
        super().__init__()
        assert lexicon.encoder is not None
        self.vocabulary, self.chains, self.tags = lexicon.vocabulary(), lexicon.chains, lexicon.tags
        self._chain_numbers = {chain: number for number, chain in enumerate(self.chains, 1)}
        self._tag_numbers = {tag: number for number, tag in enumerate(self.tags)}
        self.context = PretrainedEncoder(lexicon.encoder, settings.freeze_encoder)
        self.cases = nn.Parameter(torch.zeros(3, self.context.width))  # an encoder may be uncased
        self.dropout = Dropout(settings.dropout)
        self.ends = Linear(self.context.width, 4 * settings.width)
        self.chain_head = Linear(settings.width, 1 + len(self.chains))
        self.tag_head = Linear(self.context.width, len(self.tags))

    def _read(self, sentences: Sequence[Words]) -> tuple[Tensor, Tensor]:
        """For each word, its vectors as an end of a span, and the logits of its tag."""
        cases = [word.isupper() + (word != word.lower()) for words in sentences for word in words]
        vectors = self.dropout(self.context(sentences) + take(self.cases, cases))
        return self.ends(vectors), self.tag_head(vectors)

    def _classify(self, ends: Tensor, lengths: Ints) -> Tensor:
        """The logits of every span, [spans, 1 + chains], in the order of `np.triu_indices`.

        The vector of a span from word i to word j is ReLU(a_i + b_j + c_i * d_j).
        """
        as_first, as_last = ends.chunk(2, dim=1)
        starts = lengths.cumsum() - lengths
        first, last = np.hstack(
            [start + np.array(np.triu_indices(n)) for start, n in zip(starts, lengths, strict=True)]
        )
        a, c = take(as_first, first).chunk(2, dim=1)
        b, d = take(as_last, last).chunk(2, dim=1)
        return self.chain_head(torch.addcmul(a + b, c, d).relu())

    def log_prob(self, trees: Sequence[Tree]) -> Tensor:
        """Of the class of every span and the tag of every word, summed for each tree."""
        sentences = [tree.words() for tree in trees]
        ends, tag_logits = self._read(sentences)
        lengths = ints(map(len, sentences))
        chains = np.concatenate([self._classes(tree) for tree in trees])
        tags = [self._tag_numbers.get(tag, _UNSEEN) for tree in trees for tag in tree.tags()]
        of_spans = _sums(self._classify(ends, lengths), chains, lengths * (lengths + 1) // 2)
        return of_spans + _sums(tag_logits, ints(tags), lengths)

    def _classes(self, tree: Tree) -> Ints:
        length = len(tree.leaves())
        chart = np.full((length, length), NO_PHRASE)
        for (start, stop), chain in chains_of(tree).items():
            chart[start, stop - 1] = self._chain_numbers.get(chain, _UNSEEN)
        return chart[np.triu_indices(length)]

    @torch.no_grad()
    def parse(self, sentences: Sequence[Words]) -> list[tuple[Tree, float]]:
        """The tree whose spans' classes have the greatest sum of log probabilities, and the sum."""
        ends, tag_logits = self._read(sentences)
        tags = (self.tags[number] for number in tag_logits.argmax(1).tolist())
        return [
            self._best_tree(own, [Leaf(next(tags), word) for word in words])
            for words, own in zip(sentences, ends.split(list(map(len, sentences))), strict=True)
        ]

    def _best_tree(self, ends: Tensor, leaves: list[Leaf]) -> tuple[Tree, float]:
        length = len(leaves)
        log_probs = to_host(self._classify(ends, ints([length])).log_softmax(1))
        of_nothing, of_chains = log_probs[:, NO_PHRASE], log_probs[:, 1:]
        cells = np.triu_indices(length)
        gains, best = np.zeros((length, length)), np.zeros((length, length), np.int64)
        gains[cells], best[cells] = of_chains.max(1) - of_nothing, of_chains.argmax(1)
        phrases = {(i, j): self.chains[best[i, j - 1]] for i, j in best_spans(gains)}
        score = of_nothing.sum() + sum(gains[i, j - 1] for i, j in phrases)
        return tree_of(phrases, leaves), float(score)


def _sums(logits: Tensor, classes: Ints, sizes: Ints) -> Tensor:
    """The log probabilities of these classes, summed over each run of so many rows."""
    nats = nn.functional.cross_entropy(logits, as_index(classes, logits), reduction="none")
    return -torch.stack([run.sum() for run in nats.split(sizes.tolist())])
