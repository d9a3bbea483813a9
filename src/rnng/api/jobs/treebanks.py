"""The jobs on trees alone, which need no PyTorch unless a model is compared."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from rnng.api.jobs.outputs import Command, claimed
from rnng.choices import by_usual_name
from rnng.errors import RnngError
from rnng.io.files import PathLike, as_list
from rnng.metrics.brackets import Summary
from rnng.metrics.evalb import report, score_files, score_trees
from rnng.metrics.parameters import COLLINS, Parameters, read_parameters
from rnng.tasks.dependencies import Converter, as_conllu, attachment, converter
from rnng.transitions import make_system
from rnng.transitions.node_counts import NodeCounts, node_counts
from rnng.trees.tree import Tree
from rnng.trees.treebank import Treebank as Treebank


@dataclass(frozen=True)
class Read:
    """A treebank as models see it. Each method reads it, as a stream."""

    _treebank: Treebank
    _to_arcs: Converter
    _dependencies: PathLike | None

    def trees(self) -> Iterator[Tree]:
        return (entry.tree for entry in self._treebank)

    def conllu(self) -> Iterator[str]:
        return as_conllu(self.trees(), self._to_arcs)

    def oracles(self, transitions: str) -> Iterator[Iterable[object]]:
        return map(make_system(by_usual_name(transitions)).oracle, self.trees())

    def node_counts(self) -> Iterator[list[NodeCounts]]:
        return map(node_counts, self.trees())

    def facts(self) -> dict[str, float]:
        """Its counts, and how well its heads agree with the dependencies, if any were given."""
        treebank, scores = self._treebank, {}
        if self._dependencies:
            gold = list(self.trees())
            scores = attachment(self._dependencies, treebank.encoding, gold, self._to_arcs)(gold)
        else:
            deque(treebank, maxlen=0)  # reading counts them
        counts = {"trees": treebank.trees, "words": treebank.words, "skipped": treebank.skipped}
        return {**counts, **scores}


@contextmanager
def read(
    treebank: Treebank,
    *,
    heads: PathLike | None = None,
    dependencies: PathLike | None = None,
    command: Command | None = None,
) -> Iterator[Read]:
    with claimed(command, [*as_list(treebank.sources), heads, dependencies]):
        yield Read(treebank, converter(heads), dependencies)


class Scored(NamedTuple):
    summary: Summary
    rules: Parameters

    def report(self, classic: bool) -> str:
        """As EVALB prints it."""
        return report(self.summary, self.rules, classic=classic)


@contextmanager
def evalb(
    gold: PathLike | Tree | Iterable[Tree],
    test: PathLike | Tree | Iterable[Tree | None],
    parameters: PathLike | None,
    encoding: str,
    command: Command | None = None,
) -> Iterator[Scored]:
    with claimed(command, [gold, test, parameters]):
        rules = read_parameters(parameters, encoding) if parameters else COLLINS
        if isinstance(gold, str | os.PathLike) and isinstance(test, str | os.PathLike):
            yield Scored(score_files(gold, test, rules, encoding), rules)
        elif isinstance(gold, str | os.PathLike) or isinstance(test, str | os.PathLike):
            raise RnngError("Give two files or two lists of trees. `read_trees` makes a list.")
        else:
            yield Scored(score_trees(as_list(gold), as_list(test), rules), rules)


@contextmanager
def compare(
    gold: Treebank,
    a: Any,
    b: Any,
    options: Mapping[str, Any],
    *,
    parameters: PathLike | None,
    command: Command | None = None,
    **settings: Any,
) -> Iterator[dict[str, Any]]:
    """Each of `a` and `b` is a `comparison.System`: a model, or a file or list of its parses."""
    from rnng.tasks import comparison  # it needs NumPy

    with claimed(command, [*as_list(gold.sources), a, b, parameters]):
        yield comparison.compare(gold, a, b, options, parameters=parameters, **settings)
