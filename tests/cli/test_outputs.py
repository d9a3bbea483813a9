"""No output harms an input or belies its name, and nothing given is ignored in silence."""

import io
import json
import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import click
import pytest
from toy import SENTENCE, TREE

import rnng
from rnng.cli import main, options


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    """A folder with a treebank, `x.mrg`."""
    monkeypatch.chdir(tmp_path)
    Path("x.mrg").write_text(f"{TREE}\n")


@pytest.fixture
def shell(monkeypatch):
    """Runs the command with its standard streams redirected to files."""

    def invoke(line, stdin=os.devnull, appending=os.devnull):
        with (
            Path(stdin).open() as source,
            Path(appending).open("a") as sink,
            monkeypatch.context() as patch,
        ):
            patch.setattr(sys, "stdin", source)
            patch.setattr(sys, "stdout", sink)
            main(line.format(stdout=f"/dev/fd/{sink.fileno()}").split(), standalone_mode=False)

    return invoke


@pytest.mark.parametrize(
    ("line", "streams"),
    [
        ("trees -o x.mrg", {"stdin": "x.mrg"}),
        ("parse -o x.mrg", {"stdin": "x.mrg"}),
        ("trees x.mrg", {"appending": "x.mrg"}),
        ("compare x.mrg x.mrg x.mrg", {"appending": "x.mrg"}),
        ("trees .", {"appending": "x.mrg"}),
        ("trees x.mrg -o {stdout}", {"appending": "x.mrg"}),
        ("surprisal", {"stdin": "x.mrg", "appending": "x.mrg"}),
    ],
)
def test_a_redirection_cannot_harm_an_input(shell, line, streams):
    with pytest.raises(click.ClickException, match="also an input"):
        shell(line, **streams)
    assert Path("x.mrg").read_text() == f"{TREE}\n"


def test_two_outputs_cannot_meet_by_a_redirection(shell):
    with pytest.raises(click.ClickException, match="file of another output"):
        shell("surprisal --text a --methods m.md", appending="m.md")


def test_a_name_of_standard_output_appends(shell):
    Path("all").write_text("earlier\n")
    shell("trees x.mrg -o {stdout}", appending="all")
    assert Path("all").read_text() == f"earlier\n{TREE}\n"


def test_a_new_file_in_the_folder_that_is_read_is_no_input(shell):
    shell("trees .", appending="z.mrg")
    assert Path("z.mrg").read_text() == f"{TREE}\n"


@pytest.mark.parametrize(
    "line",
    [
        "evaluate x.mrg -o e.xlsx",
        "suite x.mrg -o e.xlsx",
        "suite x.mrg --items e.parquet",
        "report x.mrg -o e.xlsx",
        "parse x.mrg -o e.xlsx",
        "surprisal x.mrg -o e.ods",
        "surprisal x.mrg --states no/e.npy",
    ],
)
def test_a_name_that_cannot_be_written_is_refused_before_the_model_is_opened(run, line):
    assert line.split()[-1] in run(*line.split(), "--model", "absent", status=1).stderr
    assert [path.name for path in Path().iterdir()] == ["x.mrg"]


@pytest.mark.parametrize(
    ("command", "name", "choice"),
    [
        ("trees x.mrg", "a.svg", "--format svg"),
        ("trees x.mrg", "a.CONLLU", "--format conllu"),
        ("trees x.mrg", "a.jsonl", "--format json"),
        ("trees x.mrg", "a.tsv", "--format counts"),
        ("trees x.mrg", "a.json", "--json"),
        ("trees x.mrg --format json", "a.json", ""),
        ("trees x.mrg", "a.run1", ""),
        ("evalb x.mrg x.mrg", "a.json", "--json"),
        ("compare x.mrg x.mrg x.mrg", "a.json", "--json"),
        ("parse -t cats -m {model}", "a.svg", "--format svg"),
        ("sample -m {model}", "a.conllu", "--format conllu"),
    ],
)
def test_the_extension_chooses_the_format(run, trained, command, name, choice):
    arguments = command.format(model=trained()).split()
    assert "will hold" not in run(*arguments, "-o", name).stderr
    assert Path(name).read_text() == run(*arguments, *choice.split()).stdout


@pytest.mark.parametrize(
    ("command", "name", "content"),
    [
        ("report -t cats -m {rnng}", "f.svg", "HTML"),
        ("surprisal -t cats -m {ngram}", "s.rds", "TSV"),
        ("evaluate x.mrg -m {ngram}", "x.csv", "plain text"),
        ("sample -m {ngram}", "s.svg", "plain text"),
        ("compare x.mrg x.mrg x.mrg", "c.csv", "plain text"),
        ("trees x.mrg", "t.png", "bracketed trees"),
        ("trees x.mrg --format ptb", "t.json", "bracketed trees"),
        ("trees x.mrg --json", "t.svg", "JSON"),
    ],
)
def test_a_name_of_another_type_draws_a_warning(run, trained, command, name, content):
    arguments = command.format(rnng=trained(), ngram=trained("ngram")).split()
    assert f"{name} will hold {content}," in run(*arguments, "-o", name).stderr
    assert Path(name).read_text() == run(*arguments, "-o", "-").stdout


@pytest.mark.parametrize(
    ("command", "idle"),
    [
        ("trees x.mrg", "--transitions in-order"),
        ("trees x.mrg --stats", "--format svg"),
        ("trees x.mrg --json", "--format pretty"),
        ("evalb x.mrg x.mrg --json", "--classic"),
        ("surprisal -t cats -m {ngram}", "--seed 3"),
        ("surprisal -t cats -m {ngram}", "--drop-traces"),
        ("surprisal -t cats -m {ngram}", "--encoding cp1252"),
        ("sample -m {ngram}", "--input tokens"),
        ("sample -m {rnng}", "--beam 5"),
    ],
)
def test_an_option_with_no_effect_draws_a_warning(run, trained, command, idle):
    arguments = command.format(rnng=trained(), ngram=trained("ngram")).split()
    plain, warned = run(*arguments), run(*arguments, *idle.split())
    assert f"{idle.split()[0]} has no effect" in warned.stderr and "effect" not in plain.stderr
    assert warned.stdout == plain.stdout


def test_a_seed_that_is_used_draws_none(run, trained):
    model = trained("ngram")
    for command in ("sample", "-m", model), ("compare", "x.mrg", model, model):
        assert "effect" not in run(*command, "--seed", 2).stderr


def test_an_option_that_a_later_one_overrides_draws_a_warning(run):
    result = run("trees", "x.mrg", "--format", "svg", "--format=ptb")
    assert "only the last --format" in result.stderr and result.stdout == f"{TREE}\n"


def test_the_dev_file_is_not_trained_on(run, toy):
    Path("corpus").mkdir()
    shutil.copy(toy / "train.mrg", "corpus")
    Path("corpus/dev.mrg").write_text("(S (NN zebras) (VB graze))")
    log = run("train", "corpus", "--dev", "corpus/dev.mrg", "--arch", "ngram", "--out", "m").stderr
    assert "as it is in --dev: corpus/dev.mrg" in log and "training data too" not in log
    assert "on 200 trees from train.mrg." in log


def test_repeated_files_and_dev_sentences_that_are_trained_on_are_named(run):
    shutil.copy("x.mrg", "copy.mrg")
    log = run("train", "x.mrg", "./x.mrg", "--dev", "copy.mrg", "--arch", "ngram", "--out", "m")
    assert log.stderr.count("x.mrg is named twice") == 1
    assert "1 of 1 dev sentences are in the training data too" in log.stderr
    assert rnng.load("m").info()["training_trees"] == 2


@pytest.mark.parametrize(
    "line",
    [
        "trees loop",
        "trees x.mrg -o loop",
        "suite loop -m {ngram}",
        "train loop --out m",
        "train x.mrg --dev loop --out m",
        "train x.mrg --out loop",
        "info -m loop",
    ],
)
def test_a_loop_of_links_is_named(run, trained, line):
    Path("loop").symlink_to("loop")
    assert "loop" in run(*line.format(ngram=trained("ngram")).split(), status=1).stderr


def test_on_windows_paths_are_expanded_but_text_and_line_ends_are_not(trained, monkeypatch):
    def output_of(*arguments):
        console = io.TextIOWrapper(io.BytesIO(), newline="\r\n")
        with monkeypatch.context() as patch:
            patch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
            patch.setattr(options, "ON_WINDOWS", True)
            patch.setattr(sys, "argv", ["rnng", *map(str, arguments)])
            patch.setattr(sys, "stdout", console)
            main(standalone_mode=False)
        return console.buffer.getvalue().decode()

    monkeypatch.setenv("STEM", "x")
    assert output_of("trees", "*.mrg", "$STEM.mrg") == f"{TREE}\n" * 2
    scoring = "surprisal", "-m", trained("ngram"), "--input", "tokens", "--json"
    rows = json.loads(output_of(*scoring, "-t", "$STEM", "-t", "*.mrg"))["rows"]
    assert [row["token"] for row in rows] == ["$STEM", "*.mrg"]


def test_python_guards_its_outputs_too(trained, caplog):
    model = rnng.load(trained())
    with pytest.raises(rnng.RnngError, match="also an input"):
        model.surprisal(SENTENCE, measures="top_down", trees="x.mrg", methods="x.mrg")
    model.report("cats", out="page.pdf", seed=2)
    assert "page.pdf will hold HTML" in caplog.text and "`seed` has no effect" in caplog.text
