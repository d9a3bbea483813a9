"""What the parts are given, and the fixed samples that they work on."""

import random
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from processes import Usage, watch

import rnng
from rnng.trees.tree import without_spaces

HERE = Path(__file__).parent
RNNG = (sys.executable, "-m", "rnng")
# Training is measured without the regularisers, which the peers lack.
PLAIN = {"word_dropout": 0, "recurrent_dropout": 0, "spelling_rate": 0, "averaging": 0}

Figures = dict[str, Any]
Sentences = Sequence[Sequence[str]]
Value = TypeVar("Value")


@dataclass(frozen=True)
class Setup:
    data: Path
    model: Path | None
    parser: Path | None
    packaged: Path | None
    variants: list[Path] | None
    grammar: Path | None
    peer: Path | None
    urnng_peer: Path | None
    minicons: Path | None
    also: list[str]
    peer_python: Path
    quick: bool
    scratch: Path

    def choose(self, real: Value, quick: Value) -> Value:
        return quick if self.quick else real

    def treebank(self, name: str) -> Path:
        return self.data / name / self.choose("train.mrg", "dev.mrg")

    def sample(self, count: int, lengths: range = range(1, 501)) -> list[rnng.Tree]:
        """MASC dev trees in a fixed random order, so a larger sample starts with a smaller one."""
        trees = rnng.read_trees(self.data / "masc" / "dev.mrg")
        random.Random(0).shuffle(trees)
        return [t for t in trees if len(t.words()) in self.choose(lengths, range(3, 7))][:count]

    def command(self, name: str, *arguments: object) -> list[object]:
        """An `rnng` command that uses the packaged model, or what stands in for it."""
        return [*RNNG, name, *arguments, *(["--model", self.packaged] if self.packaged else [])]

    def write_sentences(self, sentences: Sentences) -> Path:
        path = self.scratch / "sentences.txt"
        lines = (" ".join(map(without_spaces, words)) + "\n" for words in sentences)
        path.write_text("".join(lines), encoding="utf-8")
        return path

    def surprisal_command(self, sentences: Sentences, *arguments: object) -> list[object]:
        return self.command(
            "surprisal", self.write_sentences(sentences), "--input", "tokens", *arguments
        )

    def watch_search(self, command: list[object]) -> tuple[Usage, int]:
        """Run an `rnng` command, and count the states that it computes."""
        answer = self.scratch / "states.txt"
        usage = watch([sys.executable, HERE / "states.py", answer, *command[len(RNNG) :]])
        return usage, int(answer.read_text())


def words_of(trees: Sequence[rnng.Tree]) -> Sentences:
    return [tree.words() for tree in trees]


def count_words(sentences: Sentences) -> int:
    return sum(map(len, sentences))


def timed(function: Callable[..., object], *arguments: Any, **options: Any) -> float:
    started = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - started
