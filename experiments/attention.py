"""Where gated attention goes in a model that has it: on gold trees, and on some examples."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from report import Report, model_arguments, name_of

import rnng
from rnng.analysis.attention import ALL, by_label, head_agreement, most_attended
from rnng.analysis.phrases import Phrase
from rnng.arrays import Floats
from rnng.choices import RESAMPLES
from rnng.dependencies.heads import load_rules
from rnng.metrics.bootstrap import paired

RULES = "collins", "content"
FIGURES = "attention.png", "heads.png"
# Attention depends on what came before, so the example phrases stand in whole sentences.
EXAMPLES = (
    "(S (NP (DT The) (JJ final) (NN hour)) (VP (VBD passed) (ADVP (RB quickly))) (. .))",
    """(S (NP (NNS Teachers) (CC and) (NNS students)) (VP (VBD signed) (NP (NP (DT a) (NN letter))
        (PP (IN of) (NP (NN protest))))) (. .))""",
    """(S (NP (PRP We)) (VP (MD will) (RB not) (VP (VB leave) (NP (DT the) (NN office) (NNS keys))
        (PP (IN with) (NP (PRP them))))) (. .))""",
)


def tags(phrase: Phrase) -> list[str]:
    """The children's, with nothing for a child that is a phrase."""
    return [child.tag if isinstance(child, rnng.Leaf) else "" for child in phrase.tree.children]


def preposition(phrase: Phrase) -> int | None:
    return 0 if phrase.tree.label == "PP" and tags(phrase)[0] in ("IN", "TO") else None


def last_noun(phrase: Phrase) -> int | None:
    found = tags(phrase)
    is_simple = phrase.tree.label == "NP" and all(found) and "CC" not in found
    return len(found) - 1 if is_simple and found[-1].startswith("NN") else None


def conjunction(phrase: Phrase) -> int | None:
    return tags(phrase).index("CC") if phrase.tree.label == "NP" and "CC" in tags(phrase) else None


def verb(phrase: Phrase) -> int | None:
    return 0 if phrase.tree.label == "VP" and tags(phrase)[0].startswith("VB") else None


# The children that the paper singles out. Each function finds one, in a phrase of its kind.
CHILDREN = {
    "The preposition of a PP": preposition,
    "The last noun of a simple NP": last_noun,
    "The conjunction of an NP": conjunction,
    "The verb that opens a VP": verb,
}


def attention_to(find: Callable[[Phrase], int | None], phrases: Sequence[Phrase]) -> dict[str, Any]:
    found = [(phrase, child) for phrase in phrases if (child := find(phrase)) is not None]
    if not found:
        return {"phrases": 0}
    return {
        "phrases": len(found),
        "weight": fmean(phrase.attention[child] for phrase, child in found),
        "equal": fmean(1 / len(phrase.attention) for phrase, _ in found),
        "most_attended": 100 * fmean(most_attended(phrase) == child for phrase, child in found),
    }


def with_a_choice(model: rnng.Model, trees: list[rnng.Tree]) -> list[Sequence[Phrase]]:
    """Each sentence's phrases of two children or more."""
    sentences = []
    for tree in trees:
        with suppress(rnng.RnngError):  # a new label; `rnng analyze` counts these trees
            sentences.append(by_label(model.phrases(tree)).get(ALL, []))
    return sentences


def leads(sentences: Sequence[Sequence[Phrase]], rules: str) -> dict[str, dict[str, float]]:
    """How much more often attention finds the rules' head than other guesses do, in points."""
    table = {rules: load_rules(rules)}
    rows = [head_agreement({ALL: phrases}, table)[0] for phrases in sentences if phrases]

    def counts(guess: str) -> Floats:
        return np.array([[(row[guess] * row["phrases"], row["phrases"])] for row in rows])

    def percent(sums: Floats) -> Floats:
        return sums[..., 0] / sums[..., 1]

    return {
        guess: paired(counts("attention"), counts(guess), percent, RESAMPLES, seed=1)[0]._asdict()
        for guess in ("leftmost", "rightmost", "random")
    }


def example(phrase: Phrase) -> dict[str, Any]:
    children = [
        child.word if isinstance(child, rnng.Leaf) else child.label
        for child in phrase.tree.children
    ]
    return {"label": phrase.tree.label, "children": children, "weights": phrase.attention}


def main() -> None:
    parser = model_arguments(__doc__)
    parser.add_argument("gold", type=Path, help="a treebank file, whose name is the row's")
    parser.add_argument("--figures", action="store_true", help="keep them beside the results")
    arguments = parser.parse_args()
    report, model = Report("attention", arguments), rnng.load(arguments.model)
    name = name_of(arguments.model)
    report.introduce(arguments.model)

    with TemporaryDirectory() as out:
        summary = model.analyze(arguments.gold, out=out, heads=RULES)
        for figure in FIGURES if arguments.figures else ():
            shutil.copy(Path(out, figure), arguments.results / f"{name}-{figure}")
    sentences = with_a_choice(model, rnng.read_trees(arguments.gold))
    phrases = list(chain(*sentences))
    examples = chain(*with_a_choice(model, list(map(rnng.Tree.from_string, EXAMPLES))))
    figures = {
        "children": {kind: attention_to(find, phrases) for kind, find in CHILDREN.items()},
        "leads": {rules: leads(sentences, rules) for rules in RULES},
        "examples": list(map(example, examples)),
    }
    report.record(f"{name}, {arguments.gold.stem}", summary | figures)


if __name__ == "__main__":
    main()
