"""The classic garden paths of the SAP Benchmark (Huang et al., 2024)."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

import rnng
from rnng import Tree
from rnng.trees.tree import phrase_spans

ITEM = ["construction", "item", "ambiguity"]


def is_right(tree: Tree, verb: int, construction: str) -> bool:
    """Whether the token at `verb` starts the VP of the clause that the construction calls for."""
    spans = list(phrase_spans(tree))
    starts = {id(phrase): start for phrase, start, _ in spans}
    parents = {id(child): phrase for phrase, _, _ in spans for child in phrase.children}
    for clause, _, _ in spans:
        for subject, predicate in zip(clause.children, clause.children[1:], strict=False):
            labels = [getattr(node, "label", None) for node in (clause, subject, predicate)]
            if labels != ["S", "NP", "VP"] or starts[id(predicate)] != verb:
                continue
            is_short = verb - starts[id(subject)] in (2, 3)
            if construction == "NPS":
                return is_short and clause is not tree and parents[id(clause)].label == "SBAR"
            return clause is tree and (
                is_short if construction == "NPZ" else starts[id(subject)] == 0
            )
    return False


def right_trees(model: rnng.Model, folder: Path, **search: Any) -> dict[str, int]:
    """How many ambiguous sentences of each construction get the right reading."""
    items = pd.read_csv(folder / "garden_paths.csv").query("ambiguity == 'ambiguous'")
    right = dict.fromkeys(items["construction"], 0)
    for item, tree in zip(
        items.itertuples(), model.parse(items["sentence"], **search), strict=True
    ):
        verb = len(model.tokenise(" ".join(item.sentence.split()[: item.critical_word - 1])))
        right[item.construction] += tree is not None and is_right(tree, verb, item.construction)
    return right


def at_critical_word(words: pd.DataFrame, folder: Path) -> pd.DataFrame:
    """Those of these rows that are a sentence's disambiguating verb."""
    critical = pd.read_csv(folder / "garden_paths.csv")[[*ITEM, "critical_word"]]
    return words.merge(critical.rename(columns={"critical_word": "word_number"}))


def effects(verbs: pd.DataFrame, columns: Sequence[str]) -> dict[str, dict[str, list[float]]]:
    """For each column and construction: ambiguous less control, and its standard error by items."""
    values = verbs.set_index(ITEM)[list(columns)].astype(float)
    differences = values.xs("ambiguous", level=2) - values.xs("unambiguous", level=2)
    return {
        column: {
            kind: [some.mean(), some.sem()] for kind, some in differences[column].groupby(level=0)
        }
        for column in columns
    }


def measured_effects(
    model: rnng.Model, folder: Path, measures: Sequence[str], **search: Any
) -> dict[str, Any]:
    items = pd.read_csv(folder / "garden_paths.csv")
    words = model.surprisal(items, column="sentence", rows="sentences", measures=measures, **search)
    return effects(at_critical_word(words.drop(columns="critical_word"), folder), measures)


def published_effects(folder: Path) -> dict[str, Any]:
    """Those of the authors' GPT-2 and RNNG, in bits."""
    words = pd.read_csv(folder / "published_surprisals.csv")
    words = words.assign(**{name: words[f"{name}_nats"] / math.log(2) for name in ("gpt2", "rnng")})
    return effects(at_critical_word(words, folder), ["gpt2", "rnng"])
