import io
import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from toy import SENTENCE, TREE

from rnng import Tree


@pytest.fixture
def model(trained):
    return "--model", trained(), "--beam", 10


def frame(result):
    return pd.read_csv(io.StringIO(result.stdout), sep="\t", keep_default_na=False, na_values=[""])


def error_of(result):
    assert result.stdout == "" and len(result.stderr.splitlines()) <= 2
    return result.stderr


def test_help_and_the_tree_commands_do_not_import_torch(toy):
    path = str(toy / "dev.mrg")
    calls = [["--help"], ["train", "--help"], ["trees", path, "--format", "actions"]]
    calls += [["trees", path, "--format", "pretty"], ["evalb", path, path]]
    script = f"""
import sys
from rnng.cli import main
for arguments in {calls}:
    main(arguments, standalone_mode=False)
assert "torch" not in sys.modules
"""
    assert "FMeasure" in subprocess.check_output([sys.executable, "-c", script], text=True)


def test_trees_in_each_format(run):
    source = "( (S (NP-SBJ (NN pen-LRB-s-RRB-)) (-NONE- *)) )\n( (CODE x) )"
    expected = {
        "ptb": "(S (NP (NN pen-LRB-s-RRB-)))\n",
        "tokens": "pen(s)\n",
        "actions": "NT(S) NT(NP) GEN(pen-LRB-s-RRB-) REDUCE REDUCE\n",
    }
    for notation, text in expected.items():
        assert run("trees", "--format", notation, stdin=source).stdout == text
    assert Tree.from_json(run("trees", "--format", "json", stdin=source).stdout).words() == [
        "pen(s)"
    ]
    stats = json.loads(run("trees", "--stats", "--json", stdin=source).stdout)
    assert stats == {"trees": 1, "words": 1, "skipped": 1}


def test_evalb_reproduces_the_sample_report(run, data):
    gold, test, prm, report = (data / "evalb" / f"sample.{e}" for e in ("gld", "tst", "prm", "rsl"))
    assert run("evalb", gold, test, "-p", prm, "--classic").stdout == report.read_text()


def test_blank_lines_a_bom_crlf_and_a_hash_change_nothing_else(run, model, tmp_path):
    (tmp_path / "text").write_bytes(f"\ufeff{SENTENCE}\r\n\r\n# a cat\r\n{SENTENCE}".encode())
    first, blank, comment, last = run("parse", tmp_path / "text", *model).stdout.splitlines()
    assert (first, blank, last) == (TREE, "", TREE) and " #)" in comment
    rows = frame(run("surprisal", tmp_path / "text", *model))
    assert list(rows) == ["sentence_id", "token_id", "token", "surprisal", "unknown"]
    assert rows.sentence_id.unique().tolist() == [1, 3, 4]
    assert rows.surprisal[:7].tolist() == rows.surprisal[-7:].tolist()


def test_a_refused_sentence_keeps_its_place_and_costs_no_other(run, model):
    text = f"{SENTENCE}\n{'cat ' * 501}\n{'x' * 200_000}\n{SENTENCE}\n"
    result = run("parse", *model, stdin=text, status=1)
    assert result.stdout.splitlines() == [TREE, "", "", TREE]
    assert "standard input, line 2: 501 tokens" in result.stderr and "line 3" in result.stderr
    rows = frame(run("surprisal", *model, stdin=text, status=1)).groupby("sentence_id").surprisal
    assert rows.size().tolist() == [7, 501, 1, 7] and rows.count().tolist() == [7, 0, 0, 7]


def test_tokens_keep_their_spelling_and_offsets(run, model):
    text = '“Pen(s)”, NA didn\'t "go"'
    rows = frame(run("surprisal", "--text", text, "--offsets", "--eos", *model))
    assert rows.token.iloc[-1] == "</s>"
    assert [text[int(r.start) : int(r.end)] for r in rows[:-1].itertuples()] == [*rows.token[:-1]]
    assert (
        frame(run("surprisal", "-t", text, "--input", "tokens", *model)).token.tolist()
        == text.split()
    )


def test_nbest_lists_can_be_reranked(run, model, trained, toy, tmp_path):
    gold, nbest = toy / "dev.mrg", tmp_path / "nbest"
    parser = trained("discriminative")
    run("parse", gold, "--input", "trees", "--nbest", 3, "--model", parser, "--output", nbest)
    assert len(nbest.read_text().splitlines()) == 36
    reranked = json.loads(run("evaluate", gold, "--candidates", nbest, *model[:2], "--json").stdout)
    searched = json.loads(run("evaluate", gold, *model, "--json").stdout)
    assert reranked["f1"] == searched["f1"] == 100
    assert reranked["perplexity"] == pytest.approx(searched["perplexity"], rel=0.03)
    nbest.write_text("-3.5\n(S (NN other))")
    failed = run("evaluate", gold, "--candidates", nbest, *model[:2], status=1)
    assert "line 2: no gold tree" in error_of(failed)


def test_evaluate_prints_its_settings_and_null_for_what_a_model_lacks(run, model, trained, toy):
    assert "word beam" in run("evaluate", toy / "dev.mrg", *model).stdout
    for arch, lacking in ("ngram", "f1"), ("discriminative", "perplexity"):
        scores = json.loads(run("evaluate", toy / "dev.mrg", "-m", trained(arch), "--json").stdout)
        assert scores[lacking] is None and scores["sentences"] == 12


def test_predict_sample_and_info(run, model, trained):
    result = json.loads(run("predict", "--text", "the", "--top", 2, "--json", *model).stdout)
    assert [list(word) for word in result["words"]] == [["word", "probability"]] * 2
    assert result["parses"][0]["parse"] == "(S (NP the"
    trees = run("sample", "--count", 3, *model).stdout
    assert run("trees", stdin=trees).stdout == trees and trees.count("\n") == 3
    assert run("sample", "-m", trained("ngram"), "--prefix", "a cat").stdout.startswith("a cat")
    assert json.loads(run("info", *model[:2], "--json").stdout)["training_trees"] == 200


def test_a_table_comes_back_with_its_measures(run, model, tmp_path):
    (tmp_path / "in.csv").write_text('Study 1\n\nItem;Word\n007;the\n007;cat\n007;meows.\nNA;"\n')
    options = ["--input", "table", "--column", "word", "--group", "item", "--measures", "unknown"]
    run("surprisal", tmp_path / "in.csv", *options, *model, "--output", tmp_path / "out.xlsx")
    rows = pd.read_excel(tmp_path / "out.xlsx", dtype={"Item": str}, keep_default_na=False)
    assert rows.Item.tolist() == ["007"] * 3 + ["NA"] and rows.unknown.tolist() == [0, 0, 0, 1]
    tokens = frame(run("surprisal", "--text", "the cat meows.", *model)).surprisal
    assert rows.surprisal[:3].sum() == pytest.approx(tokens.sum(), abs=1e-3)


def test_surprisal_draws_a_plot(run, model, tmp_path):
    run("surprisal", "-t", SENTENCE, "-t", "a barn sleeps", "--plot", tmp_path / "p.svg", *model)
    assert ">barn<" in (tmp_path / "p.svg").read_text()


def test_bad_input_leaves_an_old_output_and_the_input_alone(run, model, tmp_path):
    old, text = tmp_path / "old.txt", tmp_path / "text"
    old.write_text("results")
    text.write_bytes("café".encode("cp1252"))
    for command in "parse", "surprisal":
        assert "line 1" in error_of(run(command, text, *model, "--output", old, status=1))
        assert "also an input" in error_of(run(command, old, *model, "--output", old, status=1))
    assert old.read_text() == "results"
    assert "café" in run("parse", text, *model, "--encoding", "cp1252").stdout


def test_sentences_before_a_fault_are_still_written(run, model):
    result = run("parse", *model, stdin=SENTENCE.encode() + b"\n\xff\n", status=1)
    assert result.stdout == f"{TREE}\n" and "line 2" in result.stderr


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("config.json", lambda b: b.replace(b'_version": ', b'_version": 9'), "Upgrade rnng"),
        ("config.json", lambda b: b[:50], "damaged"),
        ("config.json", lambda b: b"[]", "damaged"),
        ("config.json", lambda b: b.replace(b'"width": 32', b'"width": 33'), "does not fit"),
        ("vocabulary.json", lambda b: b.replace(b'"cat"', b'"rat"'), "has changed"),
        ("vocabulary.json", lambda b: b"", "damaged"),
        ("model.safetensors", lambda b: b[:-9], "damaged"),
        ("model.safetensors", lambda b: b[:-9] + b"123456789", "has changed"),
        ("model.safetensors", None, "missing"),
        ("config.json", None, "no model here"),
    ],
)
def test_a_damaged_model_is_named(run, trained, tmp_path, name, damage, message):
    path = shutil.copytree(trained(), tmp_path / "model") / name
    path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    error = error_of(run("parse", "--text", "a", "--model", path.parent, status=1))
    assert message in error and name in error


@pytest.mark.parametrize(
    ("content", "message"), [("", "no tree"), (f"{TREE}\n{TREE[:-1]}", "line 2: unbalanced")]
)
def test_a_bad_treebank_makes_no_folder(run, tmp_path, content, message):
    (tmp_path / "bad.mrg").write_text(content)
    assert message in error_of(
        run("train", tmp_path / "bad.mrg", "--out", tmp_path / "m", status=1)
    )
    assert not (tmp_path / "m").exists()


def test_a_wrong_option_takes_one_line(run):
    assert "rnng parse --help" in error_of(run("parse", "--format", "xml", status=2))


def test_texts_given_apart_stay_apart_as_prose(run, model):
    assert (
        run("parse", "-t", "a cat", "-t", "a dog", "--input", "prose", *model).stdout.count("\n")
        == 2
    )


def test_late_faults_cost_no_finished_work(run, model, tmp_path):
    states, table = tmp_path / "states.npy", tmp_path / "out.json"
    run("surprisal", *model, "--states", states, stdin=b"a cat\n\xff", status=1)
    assert np.load(states).shape == (2, 32)
    too_many = "--plot", tmp_path / "p.svg", "--json", "--output", table
    run("surprisal", *model, *too_many, stdin="cat\n" * 9, status=1)
    assert len(json.loads(table.read_text())["rows"]) == 9


def test_an_output_cannot_replace_the_model_or_belie_its_name(run, trained, tmp_path):
    for output in trained() / "config.json", tmp_path / "a.gz", tmp_path / "a.xlsx":
        assert output.name in error_of(run("info", "-m", trained(), "-o", output, status=1))
