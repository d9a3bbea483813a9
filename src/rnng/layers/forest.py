"""Sequences that share their beginnings, and the order in which to run an LSTM over them."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rnng.arrays import Ints, ints

SKIP = -1


class Level(NamedTuple):
    """Cells that can be computed together, since all that they read is ready."""

    cells: slice  # their rows
    inputs: Tensor  # [cells] what each reads
    parents: Tensor  # [cells] the row that each continues
    sources: slice  # the distinct parents, as a part of `Forest.sources`
    fan: Tensor  # [cells] which of those is each cell's parent


class Forest(NamedTuple):
    """Cells in order of level. Row 0 is the empty sequence, and is in no level."""

    size: int
    levels: list[Level]
    sources: Tensor  # each level's distinct parent rows, one level after another


class Trie:
    """Collects cells, each an input read after a parent cell. Equal cells are kept once."""

    def __init__(self) -> None:
        self._cells: dict[tuple[int, int], int] = {(0, SKIP): 0}
        self.level = [0]

    def extend(self, parent: int, item: int, ready: int = 0) -> int:
        """The cell that reads `item` after `parent`; the item exists once level `ready` is done."""
        cell = self._cells.setdefault((parent, item), len(self.level))
        if cell == len(self.level):
            self.level.append(max(self.level[parent], ready) + 1)
        return cell

    def schedule(
        self, device: torch.device, height: int = 0, item_rows: Ints | None = None
    ) -> tuple[Forest, Ints]:
        """A forest of at least `height` levels, and each cell's row in it.

        Give `item_rows` if the table of inputs is not in the order of the items' numbers.
        """
        size = len(self.level)
        order = np.argsort(self.level, kind="stable")
        rows = np.argsort(order)
        level = ints(self.level)[order]
        parents, items = np.array(list(self._cells))[order].T
        parents = rows[parents]
        if item_rows is not None:
            items = item_rows[items]
        sources, fan = np.unique(level * size + parents, return_inverse=True)
        numbers = np.arange(max(height, level[-1]) + 2)
        first_source = np.searchsorted(sources, numbers * size)
        columns = torch.as_tensor(
            np.stack([items, parents, fan - first_source[level]]), device=device
        )
        levels = []
        cell_bounds = pairwise(np.searchsorted(level, numbers[1:]).tolist())
        for (start, stop), span in zip(cell_bounds, pairwise(first_source[1:]), strict=True):
            inputs, parent_rows, fans = columns[:, start:stop].unbind()
            levels.append(Level(slice(start, stop), inputs, parent_rows, slice(*span), fans))
        return Forest(size, levels, torch.as_tensor(sources % size, device=device)), rows


def grow(parents: Iterable[int], items: Iterable[int], device: torch.device) -> tuple[Forest, Ints]:
    """The forest of nodes that each read an item after an earlier node, and each node's row.

    A parent of -1 starts a sequence. A node whose item is `SKIP` stays where its parent is.
    """
    trie = Trie()
    cells: list[int] = []
    for parent, item in zip(parents, items, strict=True):
        cell = cells[parent] if parent >= 0 else 0
        cells.append(cell if item == SKIP else trie.extend(cell, item))
    forest, rows = trie.schedule(device)
    return forest, rows[cells]
