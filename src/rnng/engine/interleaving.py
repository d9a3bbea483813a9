"""The order in which to run a stack LSTM whose phrases are composed from its own outputs."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rnng.arrays import Ints, ints
from rnng.engine.forest import Forest, PhraseItems, Trie, level_index, runs
from rnng.engine.tensors import as_index


class Stacks(NamedTuple):
    """States, each an item on top of an earlier state. Given items are numbered before phrases."""

    below: Sequence[int]  # -1 for the bottom
    items: Sequence[int]
    phrases: Sequence[PhraseItems]  # in the order of the states that first hold them
    contexts: Sequence[int]  # the state that each phrase is composed in


class Padded(NamedTuple):
    """Phrases as tensors. Each list of children is filled out with row 0."""

    labels: Tensor  # [phrases]
    children: Tensor  # [tables, phrases, most children] each child's row in each table
    padding: Tensor  # [phrases, most children] True where there is no child
    sizes: Ints

    @staticmethod
    def of(phrases: Sequence[PhraseItems], rows: Sequence[Ints], like: Tensor) -> "Padded":
        """For each table, `rows` has those of all the children, one phrase after another."""
        sizes = ints(len(phrase) - 1 for phrase in phrases)
        real = np.arange(sizes.max()) < sizes[:, None]
        children = np.zeros((len(rows), *real.shape), np.int64)
        children[:, real] = rows
        labels = as_index([phrase[0] for phrase in phrases], like)
        padding = torch.as_tensor(~real, device=like.device)
        return Padded(labels, level_index(children, like.device), padding, sizes)

    def part(self, some: slice) -> "Padded":
        most = int(self.sizes[some].max())
        children, padding = self.children[:, some, :most], self.padding[some, :most]
        return Padded(self.labels[some], children, padding, self.sizes[some])


def all_children(phrases: Sequence[PhraseItems]) -> Ints:
    return ints(child for phrase in phrases for child in phrase[1:])


class Schedule(NamedTuple):
    stack: Forest
    readers: list[Forest]  # none, or those that read each phrase's children rightward and leftward
    phrases: Padded  # in the order of their making; of the readers' rows, or else of the items'
    contexts: Tensor  # [phrases] rows of the stack
    made: list[slice]  # the phrases that each level allows


def schedule_stacks(given: Tensor, stacks: Stacks, bilstm: bool) -> tuple[Schedule, Ints, Ints]:
    """Run each cell as early as it can be. Each state's row and each item's come with it."""
    stack, first = Trie(), len(given)
    readers = {step: Trie() for step in (1, -1) if bilstm}
    read: dict[int, list[list[int]]] = {step: [] for step in readers}  # the cell at each child
    cells: list[int] = []
    ready = [0] * first

    def compose_up_to(item: int) -> None:
        for number in range(len(ready) - first, item + 1 - first):
            level = stack.level[cells[stacks.contexts[number]]]
            for step, reader in readers.items():
                path = [0]
                for child in stacks.phrases[number][1:][::step]:
                    path.append(reader.extend(path[-1], child, ready[child]))
                read[step].append(path[1:][::step])
                level = max(level, reader.level[path[-1]])
            ready.append(level)

    for below, item in zip(stacks.below, stacks.items, strict=True):
        compose_up_to(item)
        cells.append(stack.extend(cells[below] if below >= 0 else 0, item, ready[item]))
    compose_up_to(first + len(stacks.phrases) - 1)

    levels, height = ints(ready[first:]), max(*stack.level, *ready)
    order = np.argsort(levels, kind="stable")
    item_rows = np.append(np.arange(first), first + np.argsort(order))
    forest, rows = stack.schedule(given.device, height, item_rows)
    phrases = [stacks.phrases[number] for number in order]
    forests, children = [], []
    for step, reader in readers.items():
        own_forest, own_rows = reader.schedule(given.device, height, item_rows)
        forests.append(own_forest)
        children.append(own_rows[ints(chain.from_iterable(read[step][n] for n in order))])
    schedule = Schedule(
        forest,
        forests,
        Padded.of(phrases, children or [item_rows[all_children(phrases)]], given),
        as_index(rows[ints(cells)[ints(stacks.contexts)[order]]], given),
        runs(levels[order].searchsorted(np.arange(height + 1) + 1)),
    )
    return schedule, rows[cells], item_rows
