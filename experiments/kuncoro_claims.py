"""The parts of docs/results.md that hold converged models to Kuncoro et al. (2017)."""

from collections.abc import Sequence
from typing import Any

from dyer2016 import BEAM
from figures import Row, change, convergence, differences, pick, read, table
from kuncoro2017 import MODELS, SEED, rival


def generators(results: dict[str, Any], names: Sequence[str]) -> str:
    """Their scores, the paired differences among them, and how far they were trained."""
    rows, scores = results["rows"], ("f1", "unlabelled_f1", "uas", "las", "perplexity")
    own = table(
        ["Model", "F1", "Unlabelled F1", "UAS", "LAS", "Perplexity"],
        ([f"`{name}`", *map(rows[name].get, scores)] for name in names),
    )
    pairs = [f"{name} - {rival(name)}" for name in names if rival(name) in {*names} - {name}]
    paired = differences({pair: rows[pair] for pair in pairs})
    trained = convergence({name: results["models"][name] for name in names})
    return "\n\n".join([own, paired, trained])


def on_all_trees() -> str:
    """The `full` model is that of dyer2016.py."""
    rows = {"full-seed-1": read("dyer2016-masc")["rows"][BEAM]} | read("kuncoro2017-masc")["rows"]
    lines = ([f"`{name}`", *pick(row, "f1", "perplexity")] for name, row in rows.items())
    return table(["On all of MASC", "F1", "Perplexity"], lines)


def heads(row: dict[str, Any]) -> str:
    """Of one model."""
    choices = "attention", "leftmost", "rightmost"
    lines: list[Row] = [
        [f"It is the head by `{found['rules']}` rules", *pick(found, *choices, "random")]
        for found in row["heads"]
    ]
    lines += [
        [f"UAS against `{found['rules']}` rules", *pick(found, *choices), None]
        for found in row["attachment"]
    ]
    return table(["Child, in percent", "Most attended", "Leftmost", "Rightmost", "Random"], lines)


def children(row: dict[str, Any]) -> str:
    lines: list[Row] = [
        [name, f"{found['phrases']:,}"]
        + [f"{found[weight]:.2f}" for weight in ("weight", "equal")]
        + [found["most_attended"]]
        for name, found in row["children"].items()
    ]
    header = ["Child", "Phrases", "Mean weight", "If equal", "Most attended, in percent"]
    return table(header, lines)


def examples(row: dict[str, Any]) -> str:
    def weighted(phrase: dict[str, Any]) -> str:
        pairs = zip(phrase["children"], phrase["weights"], strict=True)
        return " ".join(f"{child} ({weight:.2f})" for child, weight in pairs)

    phrases = sorted(row["examples"], key=lambda phrase: phrase["label"])
    return table(["Phrase", "Children"], ([p["label"], weighted(p)] for p in phrases))


def parts() -> dict[str, str]:
    """By their names in the template."""
    results, analysed = read("kuncoro2017-masc_quarter"), read("attention-masc_quarter")["rows"]
    attentive = "gated-attention", "unlabelled-gated-attention"
    labelled, unlabelled = pick(analysed, *attentive)
    collins = next(found for found in labelled["heads"] if found["rules"] == "collins")
    found = {
        "ablations": generators(results, [name for name in MODELS if name not in attentive]),
        "on_all_trees": on_all_trees(),
        "attentive": generators(results, [rival("gated-attention"), *attentive]),
        "labels_recovered": f"{unlabelled['label_recovery']['accuracy']:.0f}%",
        "unlabelled_selectivity": f"{unlabelled['attention']['perplexity']:.2f}",
        "heads": heads(labelled),
        "children": children(labelled),
        "examples": examples(labelled),
        "selectivity": "{perplexity:.2f}, and that of equal weights is {uniform:.2f}".format_map(
            labelled["attention"]
        ),
        "preposition": f"{labelled['children']['The preposition of a PP']['weight']:.2f}",
        "collins": f"{collins['attention']:.0f}%",
        "over_random": change(labelled["leads"]["random"], "", 1),
        "over_leftmost": change(labelled["leads"]["leftmost"], "", 1),
    }
    for arch in "stack-only", "no-stack":
        row = results["rows"][f"{arch}-seed-{SEED} - full-seed-{SEED}"]
        found[arch.replace("-", "_")] = change(row, "perplexity_", 1)
    return found
