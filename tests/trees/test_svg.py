from itertools import pairwise
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from tiny import tiny_bundle

from rnng.cli import main
from rnng.lm.loading import language_model
from rnng.trees.brackets import MAX_NESTING
from rnng.trees.svg import svg, svg_page
from rnng.trees.tree import Leaf, Tree


def flat(*words):
    return Tree("S", [Leaf("X", word) for word in words])


def texts(document):
    return ElementTree.fromstring(document).findall(".//{*}text")


@pytest.mark.parametrize("word", ["<b>", "&", "&amp;", "</script>", "]]>", '"', "$x$", "猫"])
def test_markup_stays_text(word):
    assert [t.text for t in texts(svg(Tree(word, [Leaf(word, word)])))] == [word] * 3


@pytest.mark.parametrize("character", ["\0", "\x1b", "\x85", "\ud800", "\uffff"], ids=ascii)
def test_characters_that_xml_forbids_are_marked(character):
    assert texts(svg(flat(f"a{character}b")))[-1].text == "a\ufffdb"


def test_wide_words_do_not_collide():
    words = [t for t in texts(svg(flat(*["法制建设同步"] * 3))) if len(t.text) == 6]
    assert all(float(b.get("x")) - float(a.get("x")) > 6 * 14 for a, b in pairwise(words))


def test_a_long_label_stays_on_the_page():
    document = svg(Tree("W" * 20, [Leaf("X", "a")]))
    middle = float(texts(document)[0].get("x"))
    assert 10 * 14 < middle < int(ElementTree.fromstring(document).get("width")) - 10 * 14


def test_the_deepest_tree():
    tree = flat("a")
    for _ in range(MAX_NESTING - 1):
        tree = Tree("S", [tree, Leaf("X", "b")])
    assert len(texts(tree._repr_svg_())) == 3 * MAX_NESTING


def test_a_page_runs_downwards():
    found = texts(svg_page([flat("a"), "not parsed", flat("b")]))
    assert [t.text for t in found] == ["S", "X", "a", "not parsed", "S", "X", "b"]
    assert all(int(a.get("y")) < int(b.get("y")) for a, b in pairwise(found))
    assert texts(svg_page([])) == []


def test_the_command_writes_one_document():
    result = CliRunner().invoke(main, ["trees", "--format", "svg"], "(S (X a))\n(S (X b))\n")
    assert [t.text for t in texts(result.stdout)] == ["S", "X", "a", "S", "X", "b"]


@pytest.fixture
def run(monkeypatch):
    monkeypatch.setattr("rnng.lm.loading.open_model", lambda *_: language_model(tiny_bundle()))
    return lambda command, text="": CliRunner().invoke(main, f"{command} --format svg", text)


def test_every_sentence_keeps_its_place_among_parses(run):
    result = run("parse --nbest 2 --max-tokens 2", "a b\n\na b a\n")
    captions = [t.text for t in texts(result.stdout) if t.text.startswith("Sentence")]
    assert all(caption.startswith("Sentence 1: log probability -") for caption in captions[:2])
    assert captions[2:] == ["Sentence 2: blank", "Sentence 3: not parsed"]
    assert result.exit_code == 1


def test_samples_share_one_document(run):
    result = run("sample --count 3 --max-length 5")
    assert len(ElementTree.fromstring(result.stdout).findall("{*}g")) == 3
