import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from rnng.named import NAMED

EXPERIMENTS = Path(__file__).parents[1] / "experiments"


def test_the_papers_experiments_run_on_any_treebank(toy, tmp_path):
    splits = toy / "dev.mrg", toy / "dev.mrg", toy / "train.mrg"
    (recipe := tmp_path / "quick.toml").write_text('size = "tiny"\nspelling_rate = 0.01')
    options = "--recipe", recipe, "--epochs", "1", "--sample", "2", "--results", tmp_path
    subprocess.run(
        [sys.executable, EXPERIMENTS / "dyer2016.py", "toy", *splits, *options],
        env=os.environ | {"RNNG_CACHE": str(tmp_path)},
        check=True,
    )
    rows = json.loads((tmp_path / "dyer2016-toy.json").read_text())["rows"]
    systems = [row for name, row in rows.items() if " - " not in name]
    assert [row["sentences"] for row in systems] == [2] * 5
    assert [row["f1"] is None for row in systems] == [True, True, False, False, False]
    difference = rows["LSTM"]["perplexity"] - rows["5-gram"]["perplexity"]
    assert rows["LSTM - 5-gram"]["perplexity_difference"] == pytest.approx(difference, abs=0.02)


def figures(name):
    """A packaged model's committed results, by part."""
    file, row = ("english-masc", "RNNG") if name == "english-masc" else ("pretrained-english", name)
    rows = json.loads((EXPERIMENTS / "results" / f"{file}.json").read_text("utf-8"))["rows"]
    found = {key.partition(", ")[2]: rows[key] for key in rows if key.startswith(f"{row}, ")}
    return {"masc": found.get("released"), **found}


@pytest.mark.parametrize("name", NAMED)
def test_the_card_and_the_list_of_models_repeat_the_committed_figures(name):
    found, card = figures(name), (NAMED[name].folder / "README.md").read_text("utf-8")
    for part in {"masc", "repaired", "stories"} & set(found):
        assert "| {f1:.1f} | {perplexity:,.1f} |".format(**found[part]) in card
    suites = {part: found[part]["score"] for part in ("syntaxgym", "blimp")}
    assert all(f"{score:.1f}% on" in card for score in suites.values())
    scores = {"masc_f1": found["masc"]["f1"], **suites}
    assert NAMED[name].scores == {part: round(score, 1) for part, score in scores.items()}


def test_the_readme_repeats_the_committed_figures():
    readme = (EXPERIMENTS.parent / "README.md").read_text("utf-8").replace("| |", "|  |")
    models = list(map(figures, ["english-gpt2", "openai-community/gpt2", "english-masc"]))
    lines = ("masc", "f1"), ("stories", "f1"), ("masc", "perplexity")
    for part, score in *lines, ("syntaxgym", "score"), ("blimp", "score"):
        values = (model[part][score] for model in models)
        assert " | ".join(f"{value:,.1f}" if value else "" for value in values) in readme


def test_the_manual_lists_the_suites_that_the_experiments_score(monkeypatch):
    monkeypatch.syspath_prepend(EXPERIMENTS)
    standard = runpy.run_path(str(EXPERIMENTS / "suites.py"))["STANDARD"].split()
    page = (EXPERIMENTS.parent / "docs" / "suites.md").read_text("utf-8")
    table = page[page.index("| Circuit | The 25") :].split("\n\n")[0]
    cells = " ".join(row.split("|")[2] for row in table.splitlines())
    assert sorted(re.findall("`(.*?)`", cells)) == standard and len(standard) == 25
