import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

from rnng.storage.hub import PACKAGED

EXPERIMENTS = Path(__file__).parents[1] / "experiments"


def test_the_page_of_results_is_what_the_committed_figures_give(monkeypatch):
    monkeypatch.syspath_prepend(EXPERIMENTS)
    import write_results

    assert write_results.page() == (EXPERIMENTS.parent / "docs" / "results.md").read_text("utf-8")


def test_the_papers_experiments_run_on_any_treebank(toy, tmp_path):
    splits = toy / "dev.mrg", toy / "dev.mrg", toy / "train.mrg"
    options = "--size", "tiny", "--epochs", "1", "--sample", "2", "--results", tmp_path
    subprocess.run(
        [sys.executable, EXPERIMENTS / "dyer2016.py", "toy", *splits, *options],
        env=os.environ | {"RNNG_CACHE": str(tmp_path)},
        check=True,
    )
    rows = json.loads((tmp_path / "dyer2016-toy.json").read_text())["rows"]
    assert [row["sentences"] for row in rows.values()] == [2] * 5
    assert [row["f1"] is None for row in rows.values()] == [True, True, False, False, False]


def test_the_readme_and_the_card_repeat_the_committed_figures():
    rows = json.loads((EXPERIMENTS / "results" / "english-masc.json").read_text("utf-8"))["rows"]
    readme = (EXPERIMENTS.parent / "README.md").read_text("utf-8")
    card = (PACKAGED / "README.md").read_text("utf-8")
    for name in "released", "repaired", "stories":
        assert "| {f1:.1f} | {perplexity:,.1f} |".format(**rows[f"RNNG, {name}"]) in card
    for name in "released", "stories":
        assert "{f1:.1f} on".format(**rows[f"RNNG, {name}"]) in readme
    for name in "syntaxgym", "blimp":
        score = "{score:.1f}".format(**rows[f"RNNG, {name}"])
        assert f"{score} on" in readme and f"{score}% on" in card


def test_the_manual_lists_the_suites_that_the_experiments_score(monkeypatch):
    monkeypatch.syspath_prepend(EXPERIMENTS)
    standard = runpy.run_path(str(EXPERIMENTS / "suites.py"))["STANDARD"].split()
    page = (EXPERIMENTS.parent / "docs" / "suites.md").read_text("utf-8")
    table = page[page.index("| Circuit | The 25") :].split("\n\n")[0]
    cells = " ".join(row.split("|")[2] for row in table.splitlines())
    assert sorted(re.findall("`(.*?)`", cells)) == standard and len(standard) == 25
