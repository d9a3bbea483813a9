"""How far surprisals move when the search is run again with a wider beam."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rnng.arrays import Floats


@dataclass
class Stability:
    tokens: int = 0
    total: float = 0.0
    absolute: float = 0.0
    largest: float = 0.0
    largest_at: str = ""

    def add(self, words: Sequence[str], shifts: Floats, place: str) -> None:
        self.tokens += len(words)
        self.total += float(shifts.sum())
        self.absolute += float(np.abs(shifts).sum())
        worst = int(np.abs(shifts).argmax())
        if abs(shifts[worst]) >= abs(self.largest):
            self.largest, self.largest_at = float(shifts[worst]), f"{words[worst]!r} ({place})"

    def to_dict(self) -> dict[str, Any]:
        return {
            "mean_shift": self.total / self.tokens,
            "mean_absolute_shift": self.absolute / self.tokens,
            "largest_shift": self.largest,
            "largest_at": self.largest_at,
        }

    def describe(self, unit: str) -> str:
        return (
            "With the wider beam, a token's surprisal moved by {mean_absolute_shift:.3f} {unit} on "
            "average (net {mean_shift:+.3f}), and at most by {largest_shift:+.2f}, at {largest_at}."
        ).format(unit=unit, **self.to_dict())
