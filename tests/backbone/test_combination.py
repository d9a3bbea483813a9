"""An RNNG on a language model: the RNNG's beam and trees, and the backbone's probabilities."""

import json
import math
import shutil

import numpy as np
import pandas as pd
import pytest
from tiny import all_trees, model_of, tiny_bundle
from tiny_backbone import on_backbone, real_gpt2, save_backbone

import rnng
from rnng import RnngError
from rnng.backbone.download import as_hub_id
from rnng.named import NAMED
from rnng.storage import folder

TEXT = "the hungry cat sees a dog. a dog meows."
SMALL = {"beam": 10}


@pytest.fixture(scope="module")
def combined(trained, saved_backbone, tmp_path_factory):
    out = tmp_path_factory.mktemp("combined")
    folder.save(on_backbone(folder.load(trained(vocabulary="subwords")), saved_backbone()), out)
    return out


def table(model, text=TEXT, **options):
    return pd.DataFrame(model.surprisal(text, input="prose", eos=True, **options))


@pytest.mark.parametrize("context", ["sentence", "text"])
def test_each_measure_is_that_of_the_part_that_gives_it(combined, trained, saved_backbone, context):
    both = table(rnng.load(combined), measures="all", context=context, **SMALL)
    words = table(rnng.load(saved_backbone()), measures="all", context=context)
    grammar = table(rnng.load(trained(vocabulary="subwords")), measures="all", **SMALL)
    assert set(both) == {*words, *grammar}
    for name in both.columns[3:]:
        source = words if name in words else grammar
        assert both[name].tolist() == pytest.approx(source[name].tolist(), nan_ok=True), name
    assert (both.structural + both.lexical).tolist() == pytest.approx(grammar.surprisal, abs=1e-4)
    assert both.grammar_surprisal.tolist() == pytest.approx(grammar.surprisal, abs=1e-4)


def test_the_backbones_own_measures_need_no_search(combined, monkeypatch):
    model, own = rnng.load(combined), ["lm_surprisal", "next_entropy"]
    searched = table(model, measures=[*own, "entropy"], **SMALL)
    monkeypatch.setattr(model._model.bundle.generator, "start", None)
    pd.testing.assert_frame_equal(table(model, measures=own), searched.drop(columns="entropy"))


def test_an_unpruned_beam_gives_every_tree_its_exact_score(saved_backbone):
    bundle = on_backbone(tiny_bundle(), saved_backbone())
    trees = all_trees(bundle.network.space, "ab")
    found = model_of(bundle).nbest("a b", len(trees), preset="plain", beam=100_000, margin=math.inf)
    assert dict(found) == pytest.approx(
        dict(zip(trees, bundle.network.log_prob(trees).tolist(), strict=True))
    )


def test_later_words_batches_and_other_texts_change_nothing(combined):
    model, options = rnng.load(combined), {"context": "text", "measures": "syntactic_surprisal"}
    columns = ["surprisal", "syntactic_surprisal"]
    alone = table(model, **options, **SMALL)[columns].to_numpy()
    shorter = table(model, "the hungry cat sees a dog. a dog", **options, **SMALL)
    assert shorter[columns].to_numpy()[:-1] == pytest.approx(alone[: len(shorter) - 1], abs=1e-4)
    for size in 1, 3:
        after = table(
            model, ["a cat sleeps. a dog meows.", TEXT], batch_size=size, **options, **SMALL
        )
        assert after[columns].to_numpy()[-len(alone) :] == pytest.approx(alone, abs=1e-4)


def test_a_state_has_the_backbones_words_and_the_grammars_parses(combined, trained, saved_backbone):
    both, words = (rnng.load(one).start("the").feed("cat") for one in (combined, saved_backbone()))
    grammar = rnng.load(trained(vocabulary="subwords")).start("the cat")
    assert (both.surprisal, both.next_words()) == (words.surprisal, words.next_words())
    assert both.parses() == grammar.parses()


def test_perplexity_is_the_backbones_and_f1_the_grammars(combined, trained, saved_backbone, toy):
    both = rnng.load(combined).evaluate(toy / "dev.mrg", **SMALL)
    words = rnng.load(saved_backbone()).evaluate(toy / "dev.mrg")
    grammar = rnng.load(trained(vocabulary="subwords")).evaluate(toy / "dev.mrg", **SMALL)
    assert (both["perplexity"], both["f1"]) == pytest.approx((words["perplexity"], grammar["f1"]))


def test_every_command_works_or_refuses_in_a_line(run, combined, toy, tmp_path):
    model = "--model", combined, "--beam", 10
    run("surprisal", *model, "-t", "the cat", "--states", tmp_path / "states.npy")
    assert np.load(tmp_path / "states.npy").shape == (2, 32)
    assert '"surprisals"' in run("report", *model, "-t", "the cat meows.", "-o", "-").stdout
    for refused in (
        ["sample", *model],
        ["evaluate", toy / "dev.mrg", "-m", combined, "--candidates", toy / "dev.mrg"],
        ["parse", "-m", combined, "-t", "a", "--search", "importance"],
    ):
        assert run(*refused, status=1).stderr.count("\n") == 1


def test_only_the_same_backbone_can_stand_in(combined, trained, saved_backbone, tmp_path):
    copy = shutil.copytree(saved_backbone(), tmp_path / "copy")
    expected = rnng.load(combined).surprisal("the cat", **SMALL)
    assert rnng.load(combined, backbone=copy).surprisal("the cat", **SMALL) == expected
    other = rnng.load(combined, backbone=save_backbone("gpt2", tmp_path / "other", seed=1))
    with pytest.raises(RnngError, match=r"other weights.*Give `backbone` a copy of"):
        other.surprisal("the cat")
    with pytest.raises(RnngError, match="is for an RNNG on a language model"):
        rnng.load(trained(), backbone=copy)


def test_a_folder_of_the_owners_name_does_not_hide_a_pinned_backbone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "owner").mkdir()
    assert as_hub_id("owner/name") is None
    assert as_hub_id("owner/name@abc") == ("owner/name", "abc")


def test_the_named_models_are_listed_and_described_with_no_backbone(run, monkeypatch):
    monkeypatch.setattr("rnng.lm.loading.open_backbone", None)
    names = [one["name"] for one in json.loads(run("models", "--json").stdout)["models"]]
    english = ["english", "english-masc", "english-attention", "english-gpt2"]
    assert names == [*english, "chinese", "japanese"]
    for name in names:
        assert name in run("models").stdout
        assert json.loads(run("info", "-m", name, "--json").stdout)["name"] == name


def test_the_packaged_model_stands_on_the_real_gpt2(run):
    gpt2 = real_gpt2()
    measures = "lm_surprisal,grammar_surprisal,bottom_up"
    arguments = "-t", "The old man knows my sister.", "--measures", measures, "--json"
    found = json.loads(run("surprisal", "-m", "english-gpt2", *arguments).stdout)
    assert found["settings"]["backbone_revision"] == gpt2.revision
    assert folder.load_config(NAMED["english-gpt2"].folder).backbone.fingerprint == gpt2.fingerprint
    assert [row["bottom_up"] for row in found["rows"]] == [0, 0, 1, 0, 0, 2, 1]
    assert all(row["grammar_surprisal"] != row["lm_surprisal"] for row in found["rows"])
    assert found["model_version"] == f"4+english.{rnng.load().info()['version']}"
    alone = rnng.load(gpt2.name).surprisal("The old man knows my sister.")
    expected = [row["surprisal"] for row in alone]
    assert [row["lm_surprisal"] for row in found["rows"]] == pytest.approx(expected, abs=1e-3)
