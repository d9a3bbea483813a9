"""The models inside the package."""

import json
import random
import tomllib
from pathlib import Path

import pytest

import rnng
from rnng.named import NAMED
from rnng.storage.folder import load_config


@pytest.fixture(scope="module", params=["english", "english-masc", "english-attention"])
def model(request):
    return rnng.load(request.param)


def test_they_are_small_and_credit_their_corpus():
    sizes = {n: sum(f.stat().st_size for f in one.folder.iterdir()) for n, one in NAMED.items()}
    assert sizes["english"] < 18_000_000 and sizes["english-masc"] < 16_000_000
    assert sum(sizes.values()) < 60_000_000
    authors = {"chinese": "Sen Yang", "japanese": "Alastair Butler"}
    for name, one in NAMED.items():
        assert authors.get(name, "Nancy Ide") in (one.folder / "README.md").read_text("utf-8")


@pytest.mark.parametrize("search", ["beam", "greedy", "importance"])
def test_the_default_model_parses_by_each_search_with_no_other_model(search):
    assert str(rnng.load().parse("The cat saw a dog.", search=search)) == (
        "(S (NP (DT The) (NN cat)) (VP (VBD saw) (NP (DT a) (NN dog))) (. .))"
    )


def test_english_masc_keeps_its_numbers():
    rows = rnng.load("english-masc").surprisal("The horse raced past the barn fell.")
    assert rows[-2]["surprisal"] == pytest.approx(12.19, abs=0.01)


def test_english_attention_keeps_the_head_noun_of_a_subject():
    phrases = rnng.load("english-attention").phrases("The keys to the cabinet are here.")
    weights = {" ".join(phrase.tree.words()): phrase.attention for phrase in phrases}
    assert weights["The keys"] == pytest.approx([0.24, 0.76], abs=0.01)
    assert weights["The keys to the cabinet"] == pytest.approx([0.88, 0.12], abs=0.01)


def test_a_class_is_not_sought_by_the_beam_of_one_of_its_words(model):
    """The other words of the class of "While" start other phrases."""
    default, wide = (
        model.surprisal("While", measures="syntactic_surprisal", preset=preset)[0]
        for preset in ("default", "careful")
    )
    assert default["syntactic_surprisal"] == pytest.approx(wide["syntactic_surprisal"], abs=0.05)


@pytest.mark.parametrize(
    "text", ["The government plans to raise taxes were", "The boat floated down the river sank"]
)
def test_the_default_search_recovers_from_a_garden_path_that_left_it_few_parses(text):
    stuck, default, wide = (
        rnng.load().surprisal(text, **options)[-1]["surprisal"]
        for options in ({"go_back": 0}, {}, {"threshold": 11})
    )
    assert stuck > wide + 1.5 and default == pytest.approx(wide, abs=0.3)


@pytest.mark.parametrize(
    ("options", "bits"),
    [
        ({"beam": 30}, [18.003, 15.798, 3.055]),
        ({"beam": 100, "word_beam": 10, "fast_track": 1}, [18.015, 15.858, 2.916]),
        ({"word_beam": 20}, [18.005, 15.79, 3.056]),
        ({"threshold": 7}, [18.0, 15.729, 3.137]),
        ({"beam": 30, "threshold": 5, "go_back": 3}, [18.049, 15.795, 3.076]),
    ],
    ids=str,
)
def test_the_plain_preset_gives_the_numbers_that_a_size_gave_in_0_4(options, bits):
    text = "The horse raced past the barn fell."
    rows = rnng.load("english-masc").surprisal(text, preset="plain", **options)
    assert [row["surprisal"] for row in rows[-3:]] == pytest.approx(bits, abs=0.002)


def test_it_gives_the_n_best_list_of_0_4_too():
    text = "The horse raced past the barn fell."
    parses = rnng.load("english-masc").nbest(text, 7, preset="plain", beam=8)
    expected = [-59.798, -62.963, -63.223, -67.305, -68.305, -72.717, -74.226]
    assert [parse.log_prob for parse in parses] == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize("name", NAMED)
def test_each_has_the_default_search_of_its_recipe(name):
    recipe = tomllib.loads(
        (Path(__file__).parents[1] / "recipes" / f"{name}.toml").read_text("utf-8")
    )
    settings = load_config(NAMED[name].folder).settings
    assert (settings.threshold, settings.go_back) == (recipe["threshold"], recipe["go_back"])


def test_grammar_surprisal_is_the_sum_of_its_parts(model):
    for row in model.surprisal(
        "The cat saw a dog.", measures="grammar_surprisal,structural,lexical"
    ):
        assert row["grammar_surprisal"] == row["surprisal"]
        assert row["grammar_surprisal"] == pytest.approx(
            row["structural"] + row["lexical"], abs=1e-4
        )


@pytest.mark.parametrize("command", ["parse", "surprisal", "predict"])
def test_results_give_its_name_and_version(run, command):
    found = json.loads(run(command, "--text", "Hello", "--json").stdout)
    assert (found["model"], found["model_version"]) == ("english", "2")


def test_a_report_gives_its_name_and_version(run):
    assert '"english 2"' in run("report", "--text", "Hello", "--out", "-").stdout


def test_no_word_is_unknown_and_a_rare_one_costs_more(model):
    rows = model.surprisal(["I saw the dog.", "I saw the żubroń."], measures="surprisal,unknown")
    bits = {row["token"]: row["surprisal"] for row in rows}
    assert not any(row["unknown"] for row in rows) and bits["żubroń"] > bits["dog"] + 10


def test_it_reads_brackets_hyphens_and_typeset_signs(model):
    tree = model.parse("“My sister (a well-known doctor) left…”")
    tags = dict(zip(tree.words(), tree.tags(), strict=True))
    assert [tags[sign] for sign in "“(-)”"] == ['"', "-LRB-", "HYPH", "-RRB-", '"']
    assert tags["…"] == model.parse("“My sister (a well-known doctor) left...”").tags()[-2]
    assert "(NP (DT a) (ADJP (RB well) (HYPH -) (VBN known)) (NN doctor))" in str(tree)


def test_it_parses_raw_text(model):
    assert str(model.parse("She didn’t read the report.")) == (
        "(S (NP (PRP She)) (VP (VBD did) (RB n’t) (VP (VB read) (NP (DT the) (NN report)))) (. .))"
    )


def test_it_is_surprised_by_scrambled_words(model):
    rows = model.surprisal(["We will meet in the morning.", "We meet will the in morning."])
    plain, scrambled = (sum(r["surprisal"] for r in rows if r["sentence_id"] == n) for n in (1, 2))
    assert scrambled > plain + 10


def test_it_parses_a_sample_of_masc_dev(model, data, tmp_path):
    trees = random.Random(0).sample(rnng.read_trees(data / "masc" / "dev.mrg"), 60)
    (tmp_path / "gold.mrg").write_text("\n".join(map(str, trees)), encoding="utf-8")
    scores = model.evaluate(tmp_path / "gold.mrg", beam=20)
    assert scores["f1"] > 75 and scores["tag_accuracy"] > 90
