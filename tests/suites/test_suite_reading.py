import gzip
import json
from collections import Counter

import pytest

from rnng.errors import RnngError
from rnng.suites.reading import read_suites


def condition(name, *texts):
    regions = [{"region_number": n, "content": text} for n, text in enumerate(texts, 1)]
    return {"condition_name": name, "regions": regions}


def syntaxgym(formula="(2;%a%) < (2;%b%)", second=None, metric="sum"):
    conditions = [condition("a", " It ", "is"), second or condition("b", "It", "are")]
    suite = {
        "meta": {"name": "number_it", "metric": metric},
        "predictions": [{"type": "formula", "formula": formula}],
        "items": [{"item_number": 7, "conditions": conditions}],
    }
    return json.dumps(suite, indent=1)


@pytest.fixture
def read(tmp_path):
    def read(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_suites(tmp_path / name)

    return read


def test_syntaxgym(read):
    (suite,) = read("a.json", syntaxgym())
    assert (suite.name, suite.circuit, suite.with_end) == ("number_it", "agreement", False)
    assert suite.items[0].conditions["a"] == {1: "It", 2: "is"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", "good\tbad\nYes, it is.\tYes, it are.\n"),
        ("a.csv", 'id,Bad,Good\n,,\n1,"Yes, it are.","Yes, it is."\n'),
        ("a.txt", "\ufeffgrammatical;ungrammatical\r\nYes, it is.;Yes, it are.\r\n"),
        ("a.json", '\n{"sentence_good": "Yes, it is.", "sentence_bad": "Yes, it are."}\n\n'),
        ("a.jsonl", '{"construction": "a", "sentences": ["Yes, it is.", "Yes, it are."]}'),
    ],
)
def test_pairs(read, name, text):
    (suite,) = read(name, text)
    assert (suite.name, suite.with_end) == ("a", True)
    assert [item.conditions for item in suite.items] == [
        {"good": {1: "Yes, it is."}, "bad": {1: "Yes, it are."}}
    ]


def test_either_of_linzens_files_finds_the_other(read, tmp_path):
    (tmp_path / "a.gold").write_text("2\tis\tare\t0\n")
    (suite,) = read("a.text", "the NN is here . <eos>\n")
    assert suite.items[0].conditions["bad"] == {1: "the NN", 2: "are"}
    assert read_suites(tmp_path) == [suite]
    with pytest.raises(RnngError, match="'is' is not at position 2"):
        read("a.text", "it is here")
    with pytest.raises(RnngError, match="one line in both"):
        read("a.text", "the cat is\nit is\n")


def test_a_folder_passes_over_other_files(tmp_path):
    (tmp_path / "LICENSE.txt").write_text("Free")
    with pytest.raises(RnngError, match="holds no suite"):
        read_suites(tmp_path)
    (tmp_path / "a.json.gz").write_bytes(gzip.compress(syntaxgym().encode()))
    assert len(read_suites([tmp_path, tmp_path / "a.json.gz"])) == 1


GULORDAVA = "pattern\tconstr_id\tsent_id\tform\tclass\ttype\tprefix\tn_attr\n"
FAULTS = [
    ("a.json", syntaxgym("(2;%a%) <"), r"formula '\(2;%a%\) <'.* at the end"),
    ("a.json", syntaxgym("(2;%c%) > 0"), r"item 7, formula '\(2;%c%\) > 0'.*Use a, b"),
    ("a.json", syntaxgym("(3;%a%) > 0"), "item 7, formula .* no region 3"),
    ("a.json", syntaxgym(second=condition("a", "It")), "item 7: condition 'a' is given 2"),
    ("a.json", syntaxgym(second=condition("b", " ", "")), "item 7: .* blank"),
    ("a.json", syntaxgym(second=condition("b", "It", None)), "item 7: .*content"),
    ("a.json", syntaxgym(metric="mode"), "metric.*median"),
    ("a.json", syntaxgym()[:-9], r"line \d+, column \d+: this is not JSON"),
    ("a.json", "[" * 100_000, "too deep"),
    ("a.json", "[]", "must be an object"),
    ("a.jsonl", "", "no items"),
    ("a.jsonl", '\n{"sentence_good": "It is."}', "line 2: `sentence_bad` is missing"),
    ("a.tsv", "It is.\tIt are.\n", "`good` and `bad`. This one has 'It is.', 'It are.'"),
    ("a.tsv", "good\tbad\nIt is.\t\n", "line 2: .* blank"),
    ("a.tab", GULORDAVA + "P\t0\t0\tis\tcorrect\toriginal\tIt\t0\n", "line 2: .* one wrong row"),
]


@pytest.mark.parametrize(("name", "text", "message"), FAULTS, ids=[f[2] for f in FAULTS])
def test_a_fault_names_its_place(read, name, text, message):
    with pytest.raises(RnngError, match=f"{name}.*{message}"):
        read(name, text)


@pytest.mark.parametrize(
    ("folder", "suites", "items"),
    [("syntaxgym", 28, 688), ("blimp", 20, 20_000), ("marvin_linzen", 22, 3_600)],
)
def test_published_suites(data, folder, suites, items):
    found = read_suites(data / folder)
    assert (len(found), sum(len(suite.items) for suite in found)) == (suites, items)


def test_published_agreement_sets(data):
    gulordava, linzen = read_suites(data / "agreement")
    assert Counter(i.groups["type"] for i in gulordava.items) == {"original": 41, "generated": 369}
    assert not any('""' in item.conditions["good"][1] for item in gulordava.items)
    assert len(linzen.items) == 7_489
    assert {item.groups["attractors"] for item in linzen.items} == {0, 1, 2, 3, 4}
