"""The parts of docs/results.md on unsupervised RNNGs and Transformer Grammars."""

from figures import Row, convergence, differences, interval, pick, read, table


def unsupervised() -> str:
    results = read("kim2019-masc_quarter")
    rows, models = results["rows"], results["models"]
    lines: list[Row] = [
        [f"`{name}`", *map(rows[name].get, ("perplexity", "span_corpus_f1", "span_sentence_f1"))]
        for name in models
    ]
    for name in "left_branching", "right_branching", "random", "best_binary":
        scores = pick(rows["unsupervised"], f"{name}_corpus_f1", f"{name}_sentence_f1")
        lines.append([f"{name.replace('_', ' ').capitalize()} trees", None, *scores])
    own = table(["Model", "Perplexity", "Corpus F1", "Sentence F1"], lines)
    return "\n\n".join([own, differences(rows), convergence(models)])


def transformers() -> str:
    results = read("sartran2022-masc_quarter")
    rows, models = results["rows"], results["models"]
    lines: list[Row] = [
        [f"`{name}`", *pick(rows[name], "perplexity", "f1"), interval(rows[f"SyntaxGym, {name}"])]
        for name in models
    ]
    own = table(["Model", "Perplexity", "F1", "SyntaxGym"], lines)
    return "\n\n".join([own, differences(rows), convergence(models)])


def parts() -> dict[str, str]:
    """By their names in the template."""
    return {"unsupervised": unsupervised(), "transformers": transformers()}
