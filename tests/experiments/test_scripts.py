"""Every experiment runs from end to end, on toy data."""

import json
import math
import random

import pandas as pd
import pytest
from script_folder import run_main
from tiny_backbone import on_backbone
from tiny_encoder import save_encoder
from toy import toy_trees

import rnng
from rnng.storage import folder
from rnng.training.settings import configure, read_settings

RECIPE = """
size = "tiny"
epochs = 1
learning_rate = 0.03
spelling_rate = 0.01
tokeniser = "english"
"""
GULORDAVA = """pattern,constr_id,sent_id,form,class,type,prefix,n_attr
N_V,1,1,sleeps,correct,original,the cat,0
N_V,1,1,cat,wrong,original,the cat,0
"""
PAIR = {"good": "the cat sleeps", "bad": "the cat the"}
SENTENCES = {"ambiguous": "the cat sees a dog sleeps.", "unambiguous": "the big cat sleeps."}


@pytest.fixture(scope="module")
def inputs(module, tmp_path_factory):
    """A folder like DATA, with a few lines in each file."""
    data = tmp_path_factory.mktemp("data")
    conditions = [
        {"condition_name": name, "regions": [{"region_number": 1, "content": text}]}
        for name, text in PAIR.items()
    ]
    suite = {
        "predictions": [{"type": "formula", "formula": "(1;%good%) < (1;%bad%)"}],
        "items": [{"item_number": 1, "conditions": conditions}],
    }
    pair = {f"sentence_{name}": text for name, text in PAIR.items()}
    files = {
        "recipe.toml": RECIPE,
        "masc/train.mrg": toy_trees(24, seed=0),
        "masc/dev.mrg": toy_trees(4, seed=1),
        "masc/test.mrg": toy_trees(4, seed=2),
        "naturalstories/all-parses.txt.penn": toy_trees(3, seed=3),
        "blimp/pairs.jsonl": json.dumps(pair | {"UID": "pairs"}),
        "agreement/subj_agr_filtered.gold": "2\tsleeps\tcat\t0\n2\tsees\tzzz\t1\n",
        "agreement/subj_agr_filtered.text": "the cat sleeps . <eos>\nthe dog sees a cat . <eos>\n",
        "agreement/generated.tab": GULORDAVA.replace(",", "\t"),
        **{
            f"syntaxgym/{name}.json": json.dumps(suite | {"meta": {"name": name, "metric": "sum"}})
            for name in module("suites").STANDARD.split()
        },
        **stories(),
        **garden_paths(),
    }
    for name, text in files.items():
        (data / name).parent.mkdir(exist_ok=True)
        (data / name).write_text(text)
    return data


def stories():
    rng, rows = random.Random(0), []
    for item in 1, 2, 3:
        text = " ".join(
            f"{rng.choice(['The', 'A'])} {rest}."
            for rest in rng.sample(
                ["cat sees a dog", "horse likes a big barn", "hungry dog sleeps", "big cat meows"],
                4,
            )
        )
        rows += [(word, zone, item) for zone, word in enumerate(text.split(), 1)]
    words = pd.DataFrame(rows, columns=["word", "zone", "item"])
    times = words.assign(meanItemRT=[rng.gauss(300, 20) for _ in rows])
    return {
        "naturalstories/all_stories.tok": words.to_csv(sep="\t", index=False),
        "naturalstories/processed_wordinfo.tsv": times.to_csv(sep="\t", index=False),
    }


def garden_paths():
    """The critical word is the last. The published GPT-2 is one bit more surprised at a path."""
    rows = [
        (item, "NPZ", ambiguity, len(text.split()), text)
        for item in (1, 2)
        for ambiguity, text in SENTENCES.items()
    ]
    columns = ["item", "construction", "ambiguity", "critical_word", "sentence"]
    items = pd.DataFrame(rows, columns=columns)
    published = items.rename(columns={"critical_word": "word_number"}).assign(
        gpt2_nats=math.log(2) * (items["ambiguity"] == "ambiguous"), rnng_nats=1
    )
    return {
        "sap/garden_paths.csv": items.to_csv(index=False),
        "sap/published_surprisals.csv": published.to_csv(index=False),
    }


@pytest.fixture
def experiment(module, tmp_path):
    """Runs a script, and gives the rows of the file that it wrote."""

    def run(name, *arguments):
        run_main(module(name), *arguments, "--results", tmp_path / "results")
        (written,) = (tmp_path / "results").glob("*.json")
        return json.loads(written.read_bytes())["rows"]

    return run


@pytest.fixture
def study(experiment, inputs):
    """Likewise, for a script that trains on a treebank. Each has its own cache."""

    def run(name, *arguments):
        splits = (inputs / "masc" / f"{split}.mrg" for split in ("train", "dev", "test"))
        options = "--recipe", inputs / "recipe.toml", "--sample", 2
        return experiment(name, name, *splits, *arguments, *options)

    return run


@pytest.fixture
def generator(trained):
    return trained(softmax="classes")


def test_labels(study, tmp_path):
    rows = study("labels")
    assert rows["unlabelled-gated-attention - gated-attention"]["sentences"] == 2
    assert rows["unlabelled-gated-attention"]["trees"] == 4
    assert len(list(tmp_path.glob("results/*.png"))) == 1


def test_attention(experiment, inputs, trained, tmp_path):
    model = trained(arch="gated-attention")
    (row,) = experiment(
        "attention", inputs / "masc/test.mrg", "--model", model, "--figures"
    ).values()
    assert 0 < row["children"]["The last noun of a simple NP"]["weight"] < 1
    assert row["children"]["The conjunction of an NP"] == {"phrases": 0}
    for heads in row["heads"]:
        lead = row["leads"][heads["rules"]]["rightmost"]["difference"]
        assert lead == pytest.approx(heads["attention"] - heads["rightmost"])
    assert len(list(tmp_path.glob("results/*.png"))) == 2


def test_kim2019(study):
    rows = study("kim2019")
    difference = rows["fine-tuned"]["perplexity"] - rows["supervised"]["perplexity"]
    found = rows["fine-tuned - supervised"]["perplexity_difference"]
    assert found == pytest.approx(difference, abs=0.02)


def test_encoder(experiment, inputs, tmp_path):
    settings = {"arch": "discriminative", "encoder": save_encoder("bert", tmp_path / "encoder")}
    recipe = tmp_path / "encoder.toml"
    recipe.write_text("".join(f"{name} = '{value}'\n" for name, value in settings.items()))
    splits = (inputs / "masc" / f"{split}.mrg" for split in ("train", "dev", "test"))
    rows = experiment("encoder", "encoder", *splits, "--recipe", recipe, "--epochs", 1)
    assert [row["settings"]["search"] for row in rows.values()] == ["greedy", "beam"]


def test_fine_tuning(experiment, module, inputs, toy, generator, monkeypatch):
    monkeypatch.setattr(module("fine_tuning"), "EPOCHS", {4: 1, 8: 1})
    monkeypatch.setattr(module("fine_tuning"), "RATES", [0.001, 0.003])
    rows = experiment("fine_tuning", inputs / "masc", inputs / "masc", "--model", generator)
    assert rows["CRAFT, 8 trees"]["sentences"] == 4
    assert len([name for name in rows if name.startswith("Dev loss")]) == 4
    own_loss = rnng.load(generator).info()["scores"]["dev_loss"]
    assert module("fine_tuning").loss(generator, toy / "dev.mrg") == pytest.approx(own_loss, 1e-3)


def test_an_in_order_model_is_measured_part_by_part(
    experiment, module, inputs, trained, saved_backbone
):
    model = trained(transitions="in-order", softmax="classes")
    given = inputs, "--model", model, "--gpt2", saved_backbone()
    experiment("packaged", *given)
    more = "--only", "repaired", "--repaired", inputs / "masc", "--set", "beam=7"
    rows = experiment("packaged", *given, *more)

    assert list(rows) == [*module("packaged").PARTS, "repaired, beam=7"]
    assert rows["repaired, beam=7"]["settings"]["beam"] == 7
    assert [rows[part]["sentences"] for part in ("masc", "stories")] == [4, 3]
    assert rows["sap"]["right_trees"] == {"NPZ": 0}
    assert rows["sap"]["published"]["gpt2"]["NPZ"] == pytest.approx([1, 0])
    gains = rows["times"]["shifted, punctuation controlled"]
    both = gains["with surprisal and syntactic_surprisal"]
    added = both["millinats_per_word"] - gains["GPT-2"]["millinats_per_word"]
    assert both["over_gpt2"]["millinats_per_word"] == pytest.approx(added)


def test_a_backbones_surprisal_is_not_added_to_itself(
    experiment, inputs, generator, saved_backbone, tmp_path
):
    folder.save(on_backbone(folder.load(generator), saved_backbone()), tmp_path / "model")
    models = "--model", tmp_path / "model", "--gpt2", saved_backbone()
    rows = experiment("packaged", inputs, *models, "--only", "times-in-context")
    assert list(rows["times-in-context"]["shifted"]) == ["GPT-2", "with syntactic_surprisal"]


def test_languages(experiment, inputs, generator):
    given = inputs / "masc/test.mrg", "--model", generator, "--pairs", inputs / "blimp/pairs.jsonl"
    rows = experiment("languages", *given, "--only", "gold", "raw", "speed", "pairs")
    gold, raw, speed, pairs = rows.values()
    assert gold["sentences"] == 4 and speed["words"] == gold["words"]
    assert raw["word_f1"] < 50 and pairs["score"] == 100  # English cannot do without its spaces


def test_reanalysis(experiment, inputs, generator):
    rows = experiment("reanalysis", inputs / "sap", "--model", generator)
    row = rows["surprisal, NPZ"]
    assert row["difference"] == pytest.approx(row["ambiguous"] - row["unambiguous"], abs=0.01)
    assert row["higher"] + row["lower"] == row["items"] == 2


def test_search_errors(experiment, tmp_path):
    (dev := tmp_path / "dev.mrg").write_text(toy_trees(28, seed=1))
    rows = experiment("search_errors", dev, "--model", "english", "--only", "quick", "careful")
    quick, careful = rows["english, quick"], rows["english, careful"]
    assert careful["surprisal"] == careful["grammar_surprisal"] < quick["surprisal"]
    assert careful["syntactic_surprisal"] < quick["syntactic_surprisal"]


def test_going_back(experiment, module, inputs, generator, monkeypatch):
    monkeypatch.setattr(module("going_back"), "CLASSICS", ["the cat sees a dog *sleeps."])
    rows = experiment("going_back", inputs / "sap", "--model", generator)
    assert [row["words"] for row in rows.values()] == [4, 1]
    assert all(row["default"]["beyond_tolerance"] == 0 for row in rows.values())


def test_splitting(module, tmp_path):
    trees = [rnng.Tree.from_string(f"(S (PRP It) (VBZ {verb}) (. .))") for verb in ("is", "was")]
    conllu = "".join(
        f"# text = It {tree.words()[1]}.\n"
        + "".join(line for line in rnng.to_conllu(tree).splitlines(True) if line[0] != "#")
        for tree in trees
    )
    files = {file: "(IP (NN 猫) (PU 。))" for file, _ in module("splitting").UNSPACED.values()}
    for name, text in (files | {"gum/test.conllu": conllu}).items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text, "utf-8")
    run_main(module("splitting"), tmp_path, "--output", tmp_path / "figures.json")
    figures = json.loads((tmp_path / "figures.json").read_bytes())
    assert figures["sentences"]["rnng"]["documents"] == {"gold": 1, "f1": 100}
    assert [row["f1"] for row in figures["tokens"].values()] == [100] * 4


def test_claims(study, inputs, trained):
    proposal = "--proposal", trained(arch="discriminative")
    rows = study("claims", inputs, "--models", "lstm", "full", "--seed", 2, *proposal)
    parts = [name.partition(", ")[2] for name in rows if name.startswith("lstm-seed-2")]
    assert parts == ["beam", "syntaxgym", "agreement"]
    beam, sampling = (rows[f"full-seed-2, {part}"] for part in ("beam", "sampling"))
    assert sampling["settings"]["search"] == "importance" != beam["settings"]["search"]
    assert len(rows["full-seed-2, syntaxgym"]["suites"]) == 25
    errors = rows["full-seed-2, agreement"]
    assert (list(errors["linzen"]), list(errors["gulordava"])) == (["0", "1"], ["0"])


def test_the_claims_take_a_transformer_and_some_of_the_parts(study, inputs):
    rows = study("claims", inputs, "--models", "transformer-grammar", "--only", "beam")
    assert {name: row["sentences"] for name, row in rows.items()} == {
        "transformer-grammar-seed-1, beam": 2
    }


def test_a_trial_of_a_setting_sees_no_test_set(study, inputs):
    rows = study("claims", inputs, "--models", "lstm", "--trial", "width=8")
    assert {name: list(row) for name, row in rows.items()} == {
        "lstm-width=8-seed-1, dev": ["dev_loss"]
    }


def test_agreement_counts_errors(module, inputs, generator):
    """The toy grammar has `the cat sleeps`, and never `the cat cat`."""
    errors = module("suites").agreement(generator, inputs / "agreement")
    assert errors["linzen"]["0"] == errors["gulordava"]["0"] == 0


def test_the_recipe_of_the_claims_suits_every_design(module):
    recipe = read_settings(module("report").RECIPES / "claims.toml")
    del recipe["recurrent_dropout"]  # which the study keeps from a Transformer
    for design in module("claims").DESIGNS.values():
        settings = configure(recipe | design).settings
        assert (settings.epochs, settings.pieces) == (2, 16_000)
