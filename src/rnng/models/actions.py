"""From a state's vector to the probabilities of its actions."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from rnng.arrays import Bools, Ints, ints
from rnng.engine.plan import Plan
from rnng.engine.products import Linear
from rnng.engine.store import States
from rnng.engine.tensors import as_index, take
from rnng.layers.softmax import masked_log_softmax
from rnng.transitions.space import ActionSpace
from rnng.transitions.system import Counts


class Choosing(NamedTuple):
    """Some states that are about to act, as rows of tables that also hold their stacks."""

    summaries: Tensor
    below: Ints
    items: Ints  # as in `Counts`
    rows: Ints
    counts: Counts  # of the rows
    largest: Ints  # for each of the rows, the largest size of a REDUCE that is asked about

    @staticmethod
    def of_plan(plan: Plan, summaries: Tensor) -> "Choosing":
        rows = np.arange(len(summaries))
        largest = np.zeros_like(rows)
        np.maximum.at(largest, plan.steps.state, plan.space.parts(plan.steps.action)[1])
        return Choosing(summaries, ints(plan.below), plan.counts.items, rows, plan.counts, largest)

    @staticmethod
    def of_states(states: States) -> "Choosing":
        columns, counts = states.store.columns, states.counts
        tables = columns["summary"], columns["below"], Counts(*columns["counts"].T).items
        return Choosing(*tables, states.rows, counts, counts.items)


class ActionSoftmax(nn.Linear):
    """One softmax over the legal actions."""

    def __init__(self, width: int, space: ActionSpace) -> None:
        super().__init__(width, len(space))

    def log_probs(self, states: Choosing, allowed: Bools) -> Tensor:
        """[states, actions]"""
        return masked_log_softmax(self(take(states.summaries, states.rows)), allowed)


class StickBreaking(nn.Module):
    """p(REDUCE(X, k)) = p(REDUCE) b_k Π_{i<k} (1 - b_i) p(X | k) (Kuncoro et al., 2018).

    b_i is the chance that the phrase starts at the i-th item from the top. It and the label are
    read from ReLU(A u + B u_i), where u is the present state and u_i was the state when that item
    was on top. b is 0 for too few children and 1 at the bottom, so the sizes sum to 1.
    """

    def __init__(self, width: int, space: ActionSpace) -> None:
        super().__init__()
        self.space = space
        hidden = max(width // 2, 2)
        self.kinds = nn.Linear(width, space.plain + 1)
        self.present = Linear(width, hidden)
        self.earlier = Linear(width, hidden)
        self.output = nn.Linear(hidden, 1 + len(space.labels))  # b, then the labels

    def log_probs(self, states: Choosing, allowed: Bools) -> Tensor:
        """[states, actions], as wide as the largest size asked about needs."""
        plain, count = self.space.plain, len(states.rows)
        present = take(states.summaries, states.rows)
        of_kinds = masked_log_softmax(self.kinds(present), allowed[:, : plain + 1])

        # From here on there is a row for each pair of a state and a size.
        tops = _item_tops(states)
        owner, place = np.nonzero(tops >= 0)
        distinct, top_of = np.unique(tops[owner, place], return_inverse=True)
        earlier = take(self.earlier(take(states.summaries, distinct)), top_of)
        logits = self.output((take(self.present(present), owner) + earlier).relu())

        fewest, most = self.space.system.extents(states.counts)
        too_few = torch.as_tensor(place + 1 < fewest[owner], device=present.device)
        bottom = torch.as_tensor(place + 1 == most[owner], device=present.device)
        stops = logsigmoid(logits[:, 0]).masked_fill(bottom, 0).masked_fill(too_few, -torch.inf)
        passes = logsigmoid(-logits[:, 0]).masked_fill(too_few, 0)
        cells = as_index(owner * tops.shape[1] + place, present)
        passed = passes.new_zeros(tops.size).index_copy(0, cells, passes).view(tops.shape).cumsum(1)
        of_sizes = take(of_kinds[:, plain], owner) + passed.flatten()[cells] - passes + stops

        of_pairs = of_sizes[:, None] + logits[:, 1:].log_softmax(1)
        table = of_pairs.new_full((tops.size, of_pairs.shape[1]), -torch.inf)
        table = table.index_copy_(0, cells, of_pairs).view(count, -1)
        return torch.cat([of_kinds[:, :plain], table], dim=1)


def _item_tops(states: Choosing) -> Ints:
    """[states, sizes]: the row at which each item ends, from the top down, and then -1."""
    tops = np.full((len(states.rows), max(states.largest.max(), 1)), -1)
    going = np.flatnonzero(states.largest > 0)
    rows = states.rows[going]
    while len(going):
        places = states.counts.items[going] - states.items[rows]
        met = tops[going, places]  # of a word's pieces, the last is met first and stays
        tops[going, places] = np.where(met < 0, rows, met)
        rows = states.below[rows]
        more = states.counts.items[going] - states.items[rows] < states.largest[going]
        going, rows = going[more], rows[more]
    return tops


ActionHead = ActionSoftmax | StickBreaking


def new_action_head(width: int, space: ActionSpace) -> ActionHead:
    return (StickBreaking if space.sized else ActionSoftmax)(width, space)
