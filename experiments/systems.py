"""What a model makes of each test sentence, kept in the cache, and paired tests between models."""

import time
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from cache import cached

import rnng
from rnng.choices import RESAMPLES
from rnng.dependencies.conllu import GoldSentence
from rnng.dependencies.tags import is_punctuation
from rnng.lm.loading import open_model
from rnng.lm.reader import Reader
from rnng.metrics.attachment import score_attachments
from rnng.metrics.comparison import Output, compare_outputs
from rnng.metrics.parameters import Parameters
from rnng.metrics.punctuation import parameters_for
from rnng.tasks.dependencies import converter
from rnng.trees.treebank import Entry


class Systems:
    """Models and their searches, by name, on some gold trees."""

    def __init__(self, gold: list[rnng.Tree], rules: Parameters | None = None) -> None:
        self.gold, self.rules = gold, (rules or parameters_for(gold)).for_normalised_trees(())
        self.outputs: dict[str, Output] = {}

    def run(self, name: str, model: Path, **options: Any) -> dict[str, Any]:
        """The scores of the model in this folder."""
        found = cached(lambda: self._read(model, options), "read", model, options, self.gold)
        trees = [tree and rnng.Tree.from_string(tree) for tree in found.pop("trees")]
        log_probs = found.pop("log_probs")
        self.outputs[name] = Output(*(some if any(some) else None for some in (trees, log_probs)))
        scores = self.compare(name, name)
        counts = {count: scores[count] for count in ("sentences", "words")}
        own = {score: scores[f"{score}_a"] for score in ("f1", "perplexity", "failed")}
        return counts | own | found

    def compare(self, first: str, second: str, labelled: bool = True) -> dict[str, Any]:
        """As `rnng compare` does, less the rows by label and by length."""
        a, b = self.outputs[first], self.outputs[second]
        rules = replace(self.rules, labelled=labelled)
        scores = compare_outputs(self.gold, a, b, rules, RESAMPLES, seed=1)
        return {name: value for name, value in scores.items() if not isinstance(value, list)}

    def difference(self, first: str, second: str, labelled: bool = True) -> dict[str, Any]:
        """The first less the second."""
        scores, names = self.compare(first, second, labelled), ("difference", "low", "high", "p")
        return {name: value for name, value in scores.items() if name.endswith(names)}

    def attachment(self, name: str) -> dict[str, float]:
        """UAS and LAS, with the parses and the gold trees both converted by the content rules."""
        to_arcs = converter("content")
        gold = [
            GoldSentence(tree.words(), to_arcs(tree), list(map(is_punctuation, tree.leaves())), "")
            for tree in self.gold
        ]
        parses = self.outputs[name].parses or ()
        scores = score_attachments(gold, [tree and to_arcs(tree) for tree in parses])
        return {score: scores[score] for score in ("uas", "las")}

    def _read(self, folder: Path, options: dict[str, Any]) -> dict[str, Any]:
        started, reader = time.process_time(), Reader.of(open_model(folder), "evaluate", options)
        entries = [Entry(tree, f"tree {number}") for number, tree in enumerate(self.gold, 1)]
        results = list(reader.read(reader.splitter().trees(entries)))
        sizes = [result.effective_samples for result in results if result.effective_samples]
        gives_words = "surprisal" in reader.model.abilities
        return {
            "trees": [str(result.parses[0].tree) if result.parses else None for result in results],
            "log_probs": [result.log_prob if gives_words else None for result in results],
            "effective_sample_size": fmean(sizes) if sizes else None,
            "core_seconds": time.process_time() - started,
        }
