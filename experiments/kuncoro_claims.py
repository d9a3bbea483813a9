"""The parts of docs/results.md that hold converged models to Kuncoro et al. (2017)."""

from typing import Any

from dyer2016 import BEAM
from figures import Row, change, convergence, pick, read, table
from kuncoro2017 import SEED


def generators(results: dict[str, Any]) -> str:
    """Their scores, the paired differences that were measured, and how far they were trained."""
    rows, names = results["rows"], results["models"]
    scores = "f1", "unlabelled_f1", "uas", "las", "perplexity"
    tables = [
        table(
            ["Model", "F1", "Unlabelled F1", "UAS", "LAS", "Perplexity"],
            ([f"`{name}`", *map(rows[name].get, scores)] for name in names),
        )
    ]
    differences: list[Row] = [
        [f"`{name}`".replace(" - ", "` − `"), change(row, "", 1), change(row, "perplexity_", 1)]
        for name, row in rows.items()
        if name not in names
    ]
    if differences:
        tables.append(table(["Difference", "F1", "Perplexity"], differences))
    return "\n\n".join([*tables, convergence(names)])


def ablations() -> dict[str, Any]:
    """The results on all of MASC, after the `full` model of dyer2016.py."""
    ours, dyer = read("kuncoro2017-masc"), read("dyer2016-masc")
    return {
        "models": {"full-seed-1": dyer["models"]["full"]} | ours["models"],
        "rows": {"full-seed-1": dyer["rows"][BEAM]} | ours["rows"],
    }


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
    ablated, attentive = ablations(), read("attention-masc_quarter")["rows"]
    labelled, unlabelled = pick(attentive, "gated-attention", "unlabelled-gated-attention")
    collins = next(found for found in labelled["heads"] if found["rules"] == "collins")
    found = {
        "ablations": generators(ablated),
        "attentive": generators(read("kuncoro2017-masc_quarter")),
        "labels_recovered": f"{unlabelled['label_recovery']['accuracy']:.0f}%",
        "unlabelled_selectivity": f"{unlabelled['attention']['perplexity']:.2f}",
        "heads": heads(labelled),
        "children": children(labelled),
        "examples": examples(labelled),
        "selectivity": "{perplexity:.2f}, and that of equal weights is {uniform:.2f}".format_map(
            labelled["attention"]
        ),
        "preposition": f"{labelled['children']['The preposition of a PP']['weight']:.2f}",
        "collins": "{attention:.0f}% of phrases, the leftmost child in {leftmost:.0f}%, and a "
        "random one in {random:.0f}%".format_map(collins),
    }
    for arch, seed in ("full", 1), ("stack-only", SEED), ("no-stack", SEED):
        perplexity = ablated["rows"][f"{arch}-seed-{seed}"]["perplexity"]
        found[arch.replace("-", "_")] = f"{perplexity:.0f}"
    return found
