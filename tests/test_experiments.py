"""The pages repeat the committed figures. tests/experiments/ runs the scripts."""

import json
import re
from pathlib import Path

import pytest
from script_folder import script_folder
from test_docs import anchors

from rnng.named import NAMED

ROOT = Path(__file__).parents[1]
EXPERIMENTS = ROOT / "experiments"
ENGLISH = [name for name in NAMED if name.startswith("english")]


def figures(name):
    """A packaged model's committed results by part: those of its default search, if it has any."""
    rows = json.loads((EXPERIMENTS / "results" / f"packaged-{name}.json").read_bytes())["rows"]
    return {row.partition(", ")[0]: rows[row] for row in sorted(rows, reverse=True)}


@pytest.mark.parametrize("name", ENGLISH)
def test_the_card_and_the_list_of_models_repeat_the_committed_figures(name):
    found, card = figures(name), (NAMED[name].folder / "README.md").read_text("utf-8")
    for part in "masc", "stories":
        assert "| {f1:.1f} | {perplexity:,.1f} |".format(**found[part]) in card
    suites = {part: found[part]["score"] for part in ("syntaxgym", "blimp")}
    assert all(f"{score:.1f}% on" in card for score in suites.values())
    scores = {"masc_f1": found["masc"]["f1"], **suites}
    assert NAMED[name].scores == {part: round(score, 1) for part, score in scores.items()}


def test_the_readme_repeats_the_committed_figures():
    readme = (ROOT / "README.md").read_text("utf-8")
    models = list(map(figures, ["english", "english-gpt2"]))
    lines = ("masc", "f1"), ("stories", "f1"), ("stories", "perplexity")
    for part, score in *lines, ("syntaxgym", "score"), ("blimp", "score"):
        values = (model[part][score] for model in models)
        assert " | ".join(f"{value:,.1f}" for value in values) in readme


@pytest.mark.parametrize("name", ENGLISH)
def test_the_page_of_results_repeats_the_committed_figures(name):
    found, page = figures(name), (ROOT / "docs" / "results.md").read_text("utf-8")
    cells = [f"{found[part][s]:,.1f}" for part in ("masc", "stories") for s in ("f1", "perplexity")]
    for part in "syntaxgym", "blimp":
        cells.append("{score:.1f} ({low:.1f}–{high:.1f})".format(**found[part]))
    assert [cell for cell in cells if f"| {cell} " not in page] == []


@pytest.mark.parametrize("name", sorted(NAMED.keys() - ENGLISH))
def test_the_other_languages_repeat_the_committed_figures(name):
    rows = json.loads((EXPERIMENTS / "results" / "languages.json").read_bytes())["rows"]
    gold, raw = rows[f"{name}, gold"], rows[f"{name}, raw"]
    for page in NAMED[name].folder / "README.md", ROOT / "docs" / "results.md":
        for score in gold["f1"], raw["f1"], raw["word_f1"], gold["perplexity"]:
            assert f"| {score:,.1f} |" in page.read_text("utf-8")
    assert round(gold["f1"], 1) in NAMED[name].scores.values()


def test_the_page_of_results_repeats_the_weights_of_attention():
    rows = json.loads((EXPERIMENTS / "results" / "attention.json").read_bytes())["rows"]
    page = (ROOT / "docs" / "results.md").read_text("utf-8")
    for child, found in rows["english-attention, test"]["children"].items():
        assert (
            "| {} | {weight:.2f} | {equal:.2f} | {most_attended:.1f} |".format(child, **found)
            in page
        )


def test_the_pages_hold_the_tables_of_the_claims():
    with script_folder(EXPERIMENTS) as module:
        tables = module("claims_tables").tables(EXPERIMENTS / "results")
    pages = ROOT / "docs" / "results.md", EXPERIMENTS / "claims.md"
    text = "".join(page.read_text("utf-8") for page in pages)
    assert [table for table in tables if table not in text] == []


@pytest.mark.parametrize("page", sorted(EXPERIMENTS.glob("*.md")), ids=lambda page: page.name)
def test_the_links_of_the_studies_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
        target = EXPERIMENTS / name
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_manual_lists_the_suites_that_the_experiments_score():
    with script_folder(EXPERIMENTS) as module:
        standard = module("suites").STANDARD.split()
    page = (ROOT / "docs" / "suites.md").read_text("utf-8")
    table = page[page.index("| Circuit | The 25") :].split("\n\n")[0]
    cells = " ".join(row.split("|")[2] for row in table.splitlines())
    assert sorted(re.findall("`(.*?)`", cells)) == standard and len(standard) == 25
