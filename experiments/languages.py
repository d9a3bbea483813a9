"""Measure a model of another language than English. languages.md describes the parts."""

import time
from pathlib import Path
from typing import Any

from cache import cached
from report import Report, model_arguments, name_of, option_value
from searches import Figures, Model, evaluate, suite
from splitting import score, spans

import rnng
from rnng import Leaf, Tree
from rnng.metrics.brackets import score_parses
from rnng.metrics.punctuation import parameters_for


def over_characters(tree: Tree) -> Tree:
    """The same brackets, with a leaf for each character."""
    children: list[Tree | Leaf] = []
    for child in tree.children:
        if isinstance(child, Tree):
            children.append(over_characters(child))
        else:
            children += [Leaf(child.tag, character) for character in child.word]
    return Tree(tree.label, tuple(children))


def score_by_characters(gold: list[Tree], found: list[Tree | None]) -> Figures:
    """A word or a bracket is right if it has the gold one's characters, however they are cut."""
    pairs = list(zip(gold, found, strict=True))
    words = score((spans(a.words()), spans(b.words()) if b else set()) for a, b in pairs)
    references = list(map(over_characters, gold))
    parses = [  # with the gold tags, which say what is punctuation
        tree and over_characters(tree).with_leaves(reference.leaves())
        for reference, tree in zip(references, found, strict=True)
    ]
    f1 = score_parses(references, parses, parameters_for(references)).f1
    return {"failed": found.count(None), "word_f1": words["f1"], "f1": f1}


def as_text(gold: list[Tree]) -> list[str]:
    return ["".join(tree.words()) for tree in gold]


@cached
def from_raw_text(model: Model, gold: list[Tree], **search: Any) -> Figures:
    return score_by_characters(gold, rnng.load(model).parse(as_text(gold), input="lines", **search))


def speed(model: Model, gold: list[Tree], **search: Any) -> Figures:
    """Of surprisals from raw text, once the model is loaded. `english` reads the same way."""
    loaded = rnng.load(model)
    is_unspaced = "segmenter" in loaded.info()
    texts = as_text(gold) if is_unspaced else [" ".join(tree.words()) for tree in gold]
    loaded.surprisal(texts[:20], input="lines", **search)
    started = time.process_time()
    rows = loaded.surprisal(texts, input="lines", **search)
    return {"words": len(rows), "words_per_second": len(rows) / (time.process_time() - started)}


def main() -> None:
    parser = model_arguments(__doc__)
    add = parser.add_argument
    add("test", type=Path, help="gold trees")
    add("--only", nargs="+", choices=["gold", "raw", "speed", "pairs"], default=["gold", "raw"])
    add("--set", nargs="+", default=[], metavar="OPTION=VALUE", help="in place of a default")
    add("--pairs", type=Path, help="for that part: minimal pairs, as of SLING")
    arguments = parser.parse_args()
    if "pairs" in arguments.only and not arguments.pairs:
        parser.error("the part `pairs` needs --pairs")
    model, search = arguments.model, dict(map(option_value, arguments.set))
    report = Report("languages", arguments)
    report.introduce(model)
    gold = rnng.read_trees(arguments.test)

    parts = {
        "gold": lambda: evaluate(model, gold, **search),
        "raw": lambda: from_raw_text(model, gold, **search),
        "speed": lambda: speed(model, gold, **search),
        "pairs": lambda: suite(model, [arguments.pairs], **search),
    }
    for part in arguments.only:
        report.record(", ".join([name_of(model), part, *arguments.set]), parts[part]())


if __name__ == "__main__":
    main()
