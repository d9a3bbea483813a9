"""Laying sequences of pieces out for the network, with little padding and no prefix twice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from rnng.arrays import Bools

Pieces = tuple[int, ...]


@dataclass
class Row:
    """A prefix tree of sequences, flattened. Each of its nodes is one position of the input."""

    pieces: list[int] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)
    paths: dict[Pieces, list[int]] = field(default_factory=dict)  # the nodes of each sequence

    def __len__(self) -> int:
        return len(self.pieces)

    @property
    def branches(self) -> bool:
        return self.depths[-1] != len(self) - 1

    def add(self, sequence: Pieces, shared: list[int]) -> None:
        """Add a sequence whose first pieces are the `shared` nodes."""
        new = sequence[len(shared) :]
        self.paths[sequence] = [*shared, *range(len(self), len(self) + len(new))]
        self.pieces += new
        self.depths += range(len(shared), len(sequence))

    def visible(self, width: int) -> Bools:
        """[width, width]: a node attends to itself and its ancestors, and padding to itself."""
        on_one_path = np.eye(width, dtype=bool)
        for path in self.paths.values():
            on_one_path[np.ix_(path, path)] = True
        return np.tril(on_one_path)


def into_rows(sequences: Sequence[Pieces], largest_tree: int) -> list[Row]:
    """A row branches only while it stays within `largest_tree` nodes."""
    rows: list[Row] = []
    last: Pieces = ()
    for sequence in sorted(set(sequences)):  # so each shares the most with the one before it
        shared = _common_length(last, sequence)
        if rows and len(rows[-1]) + len(sequence) - shared <= largest_tree:
            rows[-1].add(sequence, rows[-1].paths[last][:shared])
        else:
            rows.append(Row())
            rows[-1].add(sequence, [])
        last = sequence
    return rows


def into_batches(rows: Sequence[Row], positions: int) -> Iterator[list[Row]]:
    """Rows of like length, up to so many positions with their padding. Trees go with trees."""
    for branches in True, False:
        waiting = sorted((row for row in rows if row.branches == branches), key=len, reverse=True)
        while waiting:
            count = max(1, positions // len(waiting[0]))
            yield waiting[:count]
            waiting = waiting[count:]


def _common_length(first: Pieces, second: Pieces) -> int:
    differences = (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))
