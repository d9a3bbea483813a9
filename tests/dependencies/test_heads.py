from pathlib import Path

import pytest

from rnng.dependencies import heads
from rnng.dependencies.heads import load_rules
from rnng.errors import RnngError
from rnng.trees.tree import Leaf, Tree


def phrase(label, categories):
    return Tree(label, [Leaf(category, "w") for category in categories.split()])


@pytest.mark.parametrize(
    ("label", "categories", "head"),
    [
        ("S", "NP VP .", 1),
        ("VP", "VB TO VP", 1),  # the order of the categories counts before that of the children
        ("PP", "IN IN NP", 1),
        ("SBAR", "IN S", 0),
        ("NP", "DT NN NNS", 2),  # but the nouns rank equally
        ("NP", "NNP POS", 1),
        ("NP", "NP , NP PP", 0),
        ("NP", "ADJP CD", 0),
        ("NP", "CD JJ", 0),
        ("NP", "JJ DT", 0),
        ("NP", "PDT DT", 1),
        ("NP", "DT NN CC NN", 1),
        ("NP", "NN , CC NN", 0),
        ("NP", "CC NN", 1),
        ("FRAG", "ADVP NP .", 1),
        ("PRN", "-LRB- NP -RRB-", 1),
        ("PRN", "-LRB- -RRB-", 0),
        ("UNHEARD", "A B", 0),
    ],
)
def test_collins_rules(label, categories, head):
    assert load_rules("collins").head(phrase(label, categories)) == head


def test_a_table_for_another_language(tmp_path):
    path = tmp_path / "rules.toml"
    path.write_text('default = "right"\n[phrases]\n"文 節" = ["left A > B", "right C"]', "utf-16")
    with pytest.raises(RnngError, match="Save it as UTF-8"):
        load_rules(path)
    path.write_text(path.read_text("utf-16"), "utf-8-sig")
    rules = load_rules(path)
    assert rules.head(phrase("文", "B A A")) == 1
    assert rules.head(phrase("節", "C C D")) == 1
    assert rules.head(phrase("NP", "A B")) == 1
    assert not rules.english_relations


@pytest.mark.parametrize("name", heads.TABLES)
def test_a_copy_saved_on_windows_is_the_same_table(name, tmp_path):
    text = Path(heads.__file__).with_name(f"{name}.toml").read_text("utf-8")
    (tmp_path / "copy.toml").write_text(text, "utf-8-sig", newline="\r\n")
    assert load_rules(tmp_path / "copy.toml") == load_rules(name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rules"),
        ("[phrases]\nVP = left", "line 2"),
        ('VP = "left"', "unknown key 'VP'"),
        ('[phrases]\nVP = "up VB"', "key VP: 'up VB' is not a rule"),
        ("[phrases]\nVP = []", "key VP"),
        ('[phrases]\nVP = "left"\n"S VP" = "left"', "key VP: this label has two rules"),
        ('[phrases]\ndefault = "left"', "key default: move this above"),
        ("conjunctions = 3\n[phrases]", "key conjunctions"),
        ('relations = "french"\n[phrases]', "key relations"),
    ],
)
def test_a_bad_table_is_named(text, message, tmp_path):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(RnngError, match=f"bad.toml.*{message}"):
        load_rules(tmp_path / "bad.toml")


def test_a_misspelt_name_lists_the_tables():
    with pytest.raises(RnngError, match=r"colins: .*content, collins"):
        load_rules("colins")
