"""What the parts are given, and the fixed samples that they work on."""

import random
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import rnng

HERE = Path(__file__).parent
RNNG = (sys.executable, "-m", "rnng")

Figures = dict[str, Any]
Sentences = Sequence[Sequence[str]]
Value = TypeVar("Value")


@dataclass(frozen=True)
class Setup:
    data: Path
    programs: list[str]
    also: list[str]
    packaged: str
    model: Path | None
    minicons: Path | None
    peer: Path | None
    peer_python: Path
    quick: bool
    scratch: Path

    def choose(self, real: Value, quick: Value) -> Value:
        return quick if self.quick else real

    def sample(self, count: int, lengths: range = range(1, 501)) -> list[rnng.Tree]:
        """MASC dev trees in a fixed random order, so a larger sample starts with a smaller one."""
        trees = rnng.read_trees(self.data / "masc" / "dev.mrg")
        random.Random(0).shuffle(trees)
        return [t for t in trees if len(t.words()) in self.choose(lengths, range(3, 7))][:count]


def words_of(trees: Sequence[rnng.Tree]) -> Sentences:
    return [tree.words() for tree in trees]


def count_words(sentences: Sentences) -> int:
    return sum(map(len, sentences))
