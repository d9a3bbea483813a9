"""How far each preset is from a beam ten times as wide as the default, measure by measure."""

import math
import tempfile
from pathlib import Path
from statistics import correlation
from typing import Any

import numpy as np
from cache import cached
from report import QUOTES_AS_PUNCTUATION, Report, model_arguments, name_of
from searches import Figures, Model, difference

import rnng

CONVERGING = "surprisal", "grammar_surprisal", "structural", "lexical", "syntactic_surprisal"
GROWING = "entropy", "distance"  # with the beam, so only their correlation can be asked for
PRESETS = "quick", "default", "careful"


def ten_times_as_wide(model: Model) -> dict[str, Any]:
    """It has room for ten times the hypotheses, and keeps those that are a tenth as likely."""
    default = rnng.load(model).evaluate([rnng.Tree.from_string("(S (UH Yes))")])["settings"]
    sizes = {name: default[name] * 10 for name in ("beam", "word_beam", "fast_track")}
    return sizes | {name: default[name] + math.log(10) for name in ("margin", "threshold")}


@cached
def search(model: Model, sentences: list[list[str]], **options: Any) -> Figures:
    """Each measure of each word, in nats, and the trees of the same search."""
    measures = [*CONVERGING, *GROWING]
    with tempfile.TemporaryDirectory() as scratch:
        saved = Path(scratch, "trees.mrg")
        rows = rnng.load(model).surprisal(
            sentences, measures=measures, unit="nats", save_trees=saved, rerank=0, **options
        )
        trees = list(map(str, rnng.read_trees(saved)))
    return {name: [row[name] for row in rows] for name in measures} | {"trees": trees}


def errors(gold: list[rnng.Tree], found: Figures, wide: Figures) -> Figures:
    trees, wide_trees = (list(map(rnng.Tree.from_string, one["trees"])) for one in (found, wide))
    scores = difference(gold, trees, wide_trees, parameters=QUOTES_AS_PUNCTUATION)
    return {
        "sentences": len(gold),
        "words": len(found["surprisal"]),
        **{name: float(abs(np.subtract(found[name], wide[name])).mean()) for name in CONVERGING},
        **{name: correlation(found[name], wide[name]) for name in GROWING},
        "f1": scores["f1_a"],
        **{name: scores[name] for name in ("difference", "low", "high")},
        "other_trees": sum(a != b for a, b in zip(trees, wide_trees, strict=True)),
    }


def main() -> None:
    parser = model_arguments(__doc__)
    parser.add_argument("dev", type=Path, help="MASC dev, from recipes/prepare_masc.py")
    parser.add_argument("--only", nargs="+", choices=PRESETS, default=PRESETS)
    arguments = parser.parse_args()
    report, model = Report("search-errors-english", arguments), arguments.model
    gold = rnng.read_trees(arguments.dev)[7::10]  # the defaults were chosen on other sentences
    sentences = [tree.words() for tree in gold]

    wide = search(model, sentences, **ten_times_as_wide(model))
    for preset in arguments.only:
        found = search(model, sentences, preset=preset)
        report.record(f"{name_of(model)}, {preset}", errors(gold, found, wide))


if __name__ == "__main__":
    main()
