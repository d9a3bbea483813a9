"""Write docs/results.md from the files in experiments/results."""

from collections.abc import Callable, Iterable
from operator import itemgetter
from string import Template
from typing import Any

import dyer_claims
import kuncoro_claims
import successor_claims
from figures import HERE, Row, change, interval, pick, read, table

BLIMP = "BLiMP, the first 100 pairs of 20 paradigms"


def gain(row: dict[str, Any]) -> str:
    return f"{row['millinats_per_word']:.1f} ± {row['standard_error']:.1f}"


def english() -> str:
    results = read("english-masc")
    models = sorted(results["models"], key=lambda name: name != "RNNG")

    def line(title: str, part: str, figure: Callable[[dict[str, Any]], object]) -> Row:
        rows = (results["rows"].get(f"{model}, {part}") for model in models)
        return [title, *(row and figure(row) for row in rows)]

    f1, perplexity = itemgetter("f1"), itemgetter("perplexity")
    lines: list[Row] = [
        ["Parameters", *(f"{results['models'][model]['parameters']:,}" for model in models)],
        line("MASC test as released: F1", "released", f1),
        line("MASC test as released: perplexity", "released", perplexity),
        line("MASC test repaired: F1", "repaired", f1),
        line("MASC test repaired: perplexity", "repaired", perplexity),
        line("Natural Stories: F1", "stories", f1),
        line("Natural Stories: perplexity", "stories", perplexity),
        line("SyntaxGym, the 25 standard suites", "syntaxgym", interval),
    ]
    gyms = (results["rows"][f"{model}, syntaxgym"] for model in models)
    lines += [*circuits(gyms), line(BLIMP, "blimp", interval)]
    return table(["", *models], lines)


GPT2 = "openai-community/gpt2"
CONSTRUCTIONS = {"NPS": "NP/S", "NPZ": "NP/Z", "MVRR": "MV/RR"}


def packaged() -> str:
    """`english-masc` has its figures from `english.py`."""
    rows, alone = read("pretrained-english")["rows"], read("english-masc")["rows"]
    parts = {"masc": "released", "stories": "stories", "syntaxgym": "syntaxgym", "blimp": "blimp"}
    rows |= {f"english-masc, {part}": alone[f"RNNG, {name}"] for part, name in parts.items()}
    models = "english-gpt2", GPT2, "english-masc"

    def line(title: str, part: str, figure: Callable[[dict[str, Any]], object]) -> Row:
        return [title, *(figure(rows[f"{model}, {part}"]) for model in models)]

    def right(row: dict[str, Any]) -> str | None:
        counts = row["right_trees"] and [row["right_trees"][name] for name in CONSTRUCTIONS]
        return counts and f"{sum(counts)} ({', '.join(map(str, counts))})"

    lines = [
        line("MASC test as released: F1", "masc", itemgetter("f1")),
        line("Natural Stories: F1", "stories", itemgetter("f1")),
        line("Right trees for 36 garden paths (NP/S, NP/Z, MV/RR)", "sap", right),
        line("MASC test as released: perplexity", "masc", itemgetter("perplexity")),
        line("Natural Stories: perplexity", "stories", itemgetter("perplexity")),
        line("SyntaxGym, the 25 standard suites", "syntaxgym", interval),
        line(BLIMP, "blimp", interval),
    ]
    return table(["", "`english-gpt2`", "GPT-2", "`english-masc`"], lines)


def garden_path_effects() -> str:
    rows = read("pretrained-english")["rows"]
    effects = {
        f"`{model}`: `{measure}`": effect
        for model in ("english-gpt2", "english-masc")
        for measure, effect in rows[f"{model}, sap"]["effects"].items()
    }
    published = rows["english-gpt2, sap"]["published"]
    effects |= {"Published: GPT-2": published["gpt2"], "Published: RNNG": published["rnng"]}
    lines = (
        [name, *("{:.1f} ± {:.1f}".format(*effect[kind]) for kind in CONSTRUCTIONS)]
        for name, effect in effects.items()
    )
    return table(["Bits above the control", *CONSTRUCTIONS.values()], lines)


def gains_over_gpt2() -> str:
    rows, lines = read("pretrained-english")["rows"], []
    for context, part in ("sentence", "times"), ("text", "times-in-context"):
        for baseline, found in rows[f"english-gpt2, {part}"].items():
            both = found["surprisal and syntactic_surprisal"]
            gains = map(gain, [found["GPT-2"], both, both["over_gpt2"]])
            lines.append([f"`{context}`, {baseline}", *gains])
    return table(["Context, alignment", "GPT-2", "With `syntactic_surprisal`", "Difference"], lines)


def circuits(reports: Iterable[dict[str, Any]]) -> list[Row]:
    together = zip(*(report["circuits"] for report in reports), strict=True)
    return [[f"Circuit: {same[0]['name']}", *(c["accuracy"] for c in same)] for same in together]


def suites() -> str:
    rows = read("suites-masc")["rows"]
    models = "5-gram", "LSTM", "RNNG"
    gym, blimp = ([rows[f"{kind}, {model}"] for model in models] for kind in ("SyntaxGym", "BLiMP"))

    lines: list[Row] = [
        ["SyntaxGym, the 25 standard suites", *map(interval, gym)],
        ["The same, by first predictions only", *(r["score_first_predictions"] for r in gym)],
        ["SyntaxGym, all 28", *(r["score_all"] for r in gym)],
        *circuits(gym),
        [BLIMP, *map(interval, blimp)],
    ]
    return table(["Accuracy in percent (95% interval)", *models], lines)


def natural_stories() -> str:
    by_baseline: dict[str, dict[str, str]] = {}
    for name, row in read("natural_stories-masc")["rows"].items():
        model, _, baseline = name.partition(", ")
        by_baseline.setdefault(baseline, {})[model] = gain(row)
    models = list(next(iter(by_baseline.values())))
    return table(["Alignment", *models], ([name, *r.values()] for name, r in by_baseline.items()))


def reanalysis() -> str:
    def line(name: str, row: dict[str, Any]) -> Row:
        measure, construction = name.split(", ")
        return [
            f"`{measure}`",
            {"MVRR": "MV/RR", "NPS": "NP/S", "NPZ": "NP/Z"}[construction],
            *(f"{row[kind]:.2f}" for kind in ("ambiguous", "unambiguous")),
            "{difference:+.2f} ± {standard_error:.2f}".format(**row).replace("-", "−"),
            *pick(row, "higher", "lower"),
        ]

    header = ["Measure", "Construction", "Garden path", "Control", "Difference", "Higher", "Lower"]
    return table(header, (line(*named) for named in read("reanalysis-masc")["rows"].items()))


def transition_systems() -> str:
    """The top-down model is the one of the sections above."""
    rows = read("kuncoro2018-masc")["rows"] | {
        "SyntaxGym, top-down": read("suites-masc")["rows"]["SyntaxGym, RNNG"],
        **{
            name.replace("RNNG", "top-down"): row
            for name, row in read("natural_stories-masc")["rows"].items()
        },
    }
    return table(
        ["MASC", "F1", "Perplexity", "SyntaxGym", "Natural Stories", "Punctuation controlled"],
        (
            [
                system,
                *pick(rows[system], "f1", "perplexity"),
                interval(rows[f"SyntaxGym, {system}"]),
                gain(rows[f"{system}, shifted"]),
                gain(rows[f"{system}, shifted, punctuation controlled"]),
            ]
            for system in ("top-down", "in-order", "bottom-up")
        ),
    )


def keyaki() -> str:
    rows = read("kuncoro2018-keyaki")["rows"]
    return table(
        ["Keyaki (Japanese)", "F1", "Perplexity"],
        ([name, *pick(rows[name], "f1", "perplexity")] for name in ("top-down", "in-order")),
    )


def agreement() -> str:
    rows = read("agreement-masc")["rows"]
    sets = {name: rows.pop(name) for name in ("Linzen", "Gulordava")}
    lines: list[Row] = []
    for number, name in enumerate(sets):
        for groups in zip(*(row["suites"][number]["groups"] for row in rows.values()), strict=True):
            if groups[0]["by"] == "attractors":
                errors = (100.0 - group["accuracy"] for group in groups)
                lines.append([name, *pick(groups[0], "value", "items"), *errors])
    shares = " and ".join(
        f"{row['unknown_verb']:.0f}% of the {row['items']:,} items of {name} et al."
        for name, row in sets.items()
    )
    errors = table(["Error in percent", "Attractors", "Items", *rows], lines)
    return f"{errors}\n\nThe models lack one of the two verb forms in {shares}"


def encoder() -> str:
    rows = read("encoder-masc")["rows"]
    names = {
        "greedy, all test trees": "Parser, greedy",
        "beam, all test trees": "Parser, `--beam 10`",
        "greedy": "Parser, greedy",
        "generator, beam": "Generator, beam",
        "generator, importance sampling": "Generator, with the parser as proposal",
    }
    return table(
        ["MASC test", "Sentences", "F1", "Perplexity", "Core seconds"],
        (
            [
                title,
                f"{rows[name]['sentences']:,}",
                *pick(rows[name], "f1", "perplexity"),
                round(rows[name]["core_seconds"]),
            ]
            for name, title in names.items()
        ),
    )


def sentence_splitting() -> str:
    rows = read("splitting")["sentences"]
    header = [f"In {text} ({row['gold']:,} boundaries)" for text, row in rows["rnng"].items()]
    return table(
        ["Splitter", *header],
        ([name, *(row["f1"] for row in texts.values())] for name, texts in rows.items()),
    )


def tokenising() -> str:
    rows = read("splitting")["tokens"]
    return table(
        ["Treebank", "Tokeniser", "Tokens", "F1"],
        (
            [name, f"`{row['tokeniser']}`", f"{row['gold']:,}", row["f1"]]
            for name, row in rows.items()
        ),
    )


def fine_tuning() -> str:
    results = read("fine_tuning-craft")
    losses = table(
        ["CRAFT trees", "Learning rate", "CRAFT dev loss", "MASC dev loss"],
        (
            [f"{row.get('trees', 0):,}", str(row.get("rate", ""))]
            + [f"{row[treebank]:.2f}" for treebank in ("CRAFT", "MASC")]
            for row in results["models"].values()
        ),
    )
    rows = results["rows"]

    scores = table(
        ["Test, and CRAFT trees", "Sentences", "F1", "Change", "Perplexity", "Change"],
        (
            [
                *(name, row["sentences"], row["f1_a"], change(row, "", 1)),
                *(f"{row['perplexity_a']:,.0f}", change(row, "perplexity_", 0)),
            ]
            for name, row in rows.items()
        ),
    )
    method = (
        "These are at the best rate and the default search, on a fixed random sample of each test "
        "set.\nA change is from `english-masc`, with the 95% interval of "
        "[`rnng compare`](comparing.md). MASC is repaired.\n"
        "100 trees had 10 epochs, and 1,000 had 4, after which the loss was still falling."
    )
    return f"{losses}\n\n{method}\n\n{scores}"


def page() -> str:
    softmax = read("softmax-masc")["rows"]
    return Template((HERE / "results.template.md").read_text(encoding="utf-8")).substitute(
        packaged=packaged(),
        garden_path_effects=garden_path_effects(),
        gains_over_gpt2=gains_over_gpt2(),
        english=english(),
        fine_tuning=fine_tuning(),
        **dyer_claims.parts(),
        **kuncoro_claims.parts(),
        softmax=table(
            ["Softmax", "Core minutes", "Dev perplexity"],
            ([name, *row.values()] for name, row in softmax.items()),
        ),
        suites=suites(),
        natural_stories=natural_stories(),
        reanalysis=reanalysis(),
        transition_systems=transition_systems(),
        keyaki=keyaki(),
        agreement=agreement(),
        **successor_claims.parts(),
        encoder=encoder(),
        sentence_splitting=sentence_splitting(),
        tokenising=tokenising(),
    )


if __name__ == "__main__":
    (HERE.parent / "docs" / "results.md").write_text(page(), encoding="utf-8")
