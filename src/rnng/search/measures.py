"""What the word beam says about each word, beside its surprisal. Information is in nats."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rnng.arrays import Floats, entropy, ints, log_normalise
from rnng.engine.tensors import to_host
from rnng.models.baselines import NGram, WordNetwork
from rnng.models.generator import Generator
from rnng.models.protocols import Words
from rnng.search.hypotheses import BackPointer, Hypotheses, unwind
from rnng.search.prefixes import BeamPrefix
from rnng.search.synchronous import END, Found, Pruner, Step, search
from rnng.transitions.system import REDUCE, SHIFT, trace

Measures = dict[str, Floats]
"""For each name, a value for each word and then for the end.

That of `state` is a vector, and that of `rivals` a `Rivals`.
"""


@dataclass(frozen=True)
class Rivals:
    """The hypotheses that reach a word, best first, with their shares of its probability."""

    trails: Sequence[BackPointer]
    shares: Floats


Row = dict[str, float | Floats | Rivals]


def measure(
    model: Generator, sentences: Sequence[Words], pruner: Pruner, names: Collection[str]
) -> list[tuple[Found, Measures]]:
    """Search, and take the measures. The costly ones are taken only if they are in `names`."""
    observer = _Observer(model, pruner, names, len(sentences))
    results = []
    for found, rows in zip(
        search(model, sentences, pruner, observer.watch), observer.rows, strict=True
    ):
        measures: Measures = {}
        if found.derivations:
            measures = {name: np.array([row[name] for row in rows]) for name in rows[0]}
            measures |= _of_one_derivation(model, found.derivations[0][0])
            measures["entropy_change"] = np.diff(measures["entropy"], prepend=0)
            if "lexical" in measures:
                surprisals = -np.diff(found.log_prefixes)
                measures["structural"] = (surprisals - measures["lexical"]).clip(0)
        results.append((found, measures))
    return results


def measure_without_beam(
    model: WordNetwork | NGram, words: Words, names: Collection[str]
) -> Measures:
    measures: Measures = {}
    tokens = model.vocabulary.encode(words)
    ends = model.vocabulary.word_ends(tokens)
    if "next_entropy" in names:
        entropies = [entropy(model.next_log_probs(tokens[: end + 1])) for end in ends]
        measures["next_entropy"] = np.append(entropies, np.nan)
    if "state" in names and isinstance(model, WordNetwork):
        measures["state"] = np.pad(
            model.states(tokens)[ends], [(0, 1), (0, 0)], constant_values=np.nan
        )
    return measures


class _Observer:
    def __init__(
        self, model: Generator, pruner: Pruner, names: Collection[str], count: int
    ) -> None:
        self.model, self.pruner, self.names = model, pruner, names
        self.rows: list[list[Row]] = [[] for _ in range(count)]
        self._paid: dict[int, tuple[BackPointer, float]] = {}  # for earlier pieces

    def watch(self, step: Step) -> None:
        arrived, after = step.arrived, step.after
        costs = self._word_costs(step) if {"lexical", "structural"} & set(self.names) else None
        rows: dict[int, Row] = {}
        for owner, target in enumerate(step.targets.tolist()):
            mine = arrived.origins.owners == owner
            if not mine.any() or (target != END and self.model.vocabulary.continues[target]):
                continue
            log_shares = log_normalise(arrived.origins.log_probs[mine])
            shares = np.exp(log_shares)
            trails = list(arrived[mine].back_pointers())
            opened, closed, length = np.array(list(map(self._since_last_word, trails))).T
            rows[owner] = {
                "entropy": entropy(log_shares),
                "hypotheses": len(shares),
                "distance": length.max(),
                "expected_opened": shares @ opened,
                "expected_closed": shares @ closed,
                **self._of_states(None if target == END else after[after.owners == owner], shares),
            }
            if costs is not None:
                rows[owner]["lexical"] = shares @ costs[mine]
            if "rivals" in self.names:
                rows[owner]["rivals"] = Rivals(trails, shares)
        for sentence, owner in zip(step.sentences, step.owners.tolist(), strict=True):
            if owner in rows:
                self.rows[sentence].append(rows[owner])

    def _word_costs(self, step: Step) -> Floats:
        """-log p(word | the hypothesis's state), summed over the pieces so far."""
        shifts = step.arrived.tokens != END
        moves, costs = step.arrived[shifts], np.zeros(len(shifts))
        if shifts.any():
            earlier = [
                self._paid.get(id(trail), (None, 0))[1] for trail in moves.origins.back_pointers
            ]
            costs[shifts] = earlier - self.model.token_log_probs(moves.origins.states, moves.tokens)
        inside = self.model.vocabulary.continues[moves.tokens]
        pairs = zip(step.after.back_pointers[inside], costs[shifts][inside], strict=True)
        self._paid = {id(trail): (trail, cost) for trail, cost in pairs}
        return costs

    def _since_last_word(self, trail: BackPointer) -> tuple[int, int, int]:
        """How many phrases were opened and closed, and how many actions taken, for this word."""
        space, continues = self.model.space, self.model.vocabulary.continues
        kinds: list[int] = []
        while trail:
            trail, action, token = trail
            if kinds and action == SHIFT and not continues[token]:
                break
            if not kinds or action != SHIFT:  # a word's pieces are one action
                kinds.append(space.kind(action))
        return kinds.count(space.system.labelled), kinds.count(REDUCE), len(kinds)

    def _of_states(self, beam: Hypotheses | None, shares: Floats) -> Row:
        """Measures of the states after the word. At the end, only the whole tree is left."""
        row: Row = {"expected_depth": shares @ beam.states.counts.items if beam else 1.0}
        if "state" in self.names:
            nothing = np.full(self.model.width, np.nan)
            row["state"] = shares @ to_host(beam.states.get("summary")) if beam else nothing
        if "next_entropy" in self.names:
            row["next_entropy"] = np.nan
            if beam:
                alone = replace(beam, owners=np.zeros_like(beam.owners))
                next_words = BeamPrefix(self.model, self.pruner, alone).next_log_probs()
                row["next_entropy"] = entropy(next_words)
        return row


def _of_one_derivation(model: Generator, trail: BackPointer) -> Measures:
    space, (actions, tokens) = model.space, unwind(trail)
    kinds = space.kinds(ints(actions))
    inside = (kinds == SHIFT) & model.continues(ints(tokens))
    last = np.flatnonzero((kinds == SHIFT) & ~inside)
    starts = np.append(0, last + 1)
    states = trace(space.system, map(space.action, actions), inside.tolist())
    depths = np.array([counts.items for counts in states], float)
    return {
        "opened": np.add.reduceat((kinds == space.system.labelled).astype(float), starts),
        "closed": np.add.reduceat((kinds == REDUCE).astype(float), starts),
        "depth": depths[np.append(last + 1, -1)],
    }
