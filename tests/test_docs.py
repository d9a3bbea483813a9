"""The manual says what the code does."""

import re
from pathlib import Path

import pytest

import rnng
from rnng.choices import ABILITIES
from rnng.cli import main
from rnng.measures.measuring import manual_table
from rnng.settings.schema import Given

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("experiments/*.md")])


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def anchors(path):
    headings = re.findall(r"^#+ (.*)", page(path), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: str(path.relative_to(ROOT)))
def test_links_and_options_exist(path):
    text = page(path)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = path.parent / (name or path.name)
        assert target.exists()
        assert not anchor or anchor in anchors(target)
    for command, rest in re.findall(r"^(?:\.venv/bin/)?rnng (\w+)(.*)", text, re.MULTILINE):
        known = {flag for option in main.commands[command].params for flag in option.opts}
        assert set(re.findall(r"--[a-z-]+", rest)) <= known


def test_the_readme_lists_every_page():
    for path in ROOT.glob("docs/*.md"):
        assert f"(docs/{path.name})" in page("README.md")


def test_every_public_name_is_shown():
    for name in rnng.__all__:
        assert re.search(rf"`{name}[`(]", page("docs/python.md")), name


def test_the_table_of_pairings_is_the_codes():
    for task in "parse", "evaluate", "surprisal", "predict", "sample":
        cells = [
            ", ".join(f"`{search}`" for search in able[task]) or "yes" if task in able else "no"
            for able in ABILITIES.values()
        ]
        assert f"| `{task}` | {' | '.join(cells)} |" in page("docs/searches.md")


def test_every_setting_is_described():
    for name in Given.model_fields:
        assert f"`{name}`" in page("docs/training.md")


def test_the_table_of_measures_is_the_codes():
    assert manual_table() in page("docs/reading.md"), "run scripts/write-measures"
