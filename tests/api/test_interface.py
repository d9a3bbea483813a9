"""What `help()`, an editor and a newcomer see of the Python interface."""

import inspect
import json
import pydoc
import subprocess
import sys

import numpy as np
import pytest
from tiny import model_of, tiny_bundle
from toy import QUICK, SENTENCE, TREE

import rnng
from rnng import RnngError, Tree
from rnng.lm.options import Options
from rnng.measures import definitions as measures
from rnng.settings.schema import Given

SEARCHES = (
    "parse",
    "nbest",
    "surprisal",
    "phrases",
    "start",
    "sample",
    "evaluate",
    "suite",
    "report",
)


def test_every_public_name_exists_and_says_what_it_is():
    for name in rnng.__all__:
        assert getattr(rnng, name).__doc__, name


@pytest.mark.parametrize("name", SEARCHES)
def test_help_names_and_explains_every_option(name):
    method = getattr(rnng.Model, name)
    assert set(Options.model_fields) <= set(inspect.signature(method).parameters)
    assert inspect.signature(method).return_annotation is not inspect.Signature.empty
    for option in Options.model_fields:
        assert f"{option}: " in method.__doc__


def test_editors_and_the_command_know_the_declared_options_and_no_other(run):
    assert set(rnng.SearchOptions.__annotations__) == set(Options.model_fields)
    usage = run("surprisal", "--help").stdout
    assert all(f"--{name.replace('_', '-')} " in usage for name in Options.model_fields)


@pytest.mark.parametrize(
    "wrong", [{"beam": 0}, {"word_beam": 10**6}, {"threshold": np.nan}, {"exponent": np.inf}]
)
def test_an_option_keeps_to_its_declared_limits(wrong):
    with pytest.raises(RnngError, match=f"Option {next(iter(wrong))}: Input should be"):
        Options.resolve(wrong, "parse", ("beam", "importance"), "A model")


def test_help_lists_the_measures(run):
    shown, usage = pydoc.render_doc(rnng.Model.surprisal), run("surprisal", "--help").stdout
    for name in measures.MEASURES:
        assert f"{name}: " in shown and name in usage


@pytest.fixture
def declared():
    """Measures that a test declares are forgotten after it."""
    before = dict(measures.MEASURES)
    yield measures
    measures.MEASURES.clear()
    measures.MEASURES.update(before)


def test_a_declaration_is_all_that_a_measure_needs(declared):
    @declared.at_each_word("the beam", "mean", "last")
    def top_share(beam):
        """The share of the best hypothesis."""
        return beam.shares.max()

    @declared.of_sentence("the beam", "information", "sum", uses=("top_share",))
    def doubt(sentence):
        """Minus its logarithm."""
        return -np.log(sentence.values["top_share"])

    model = model_of(tiny_bundle())
    rows = model.surprisal("a b", measures="doubt", beam=8)
    shares = [model.start(text, beam=8).parses(1)[0].probability for text in ("a", "a b")]
    assert [row["doubt"] for row in rows] == pytest.approx(-np.log2(shares))
    assert "top_share" not in rows[0]
    with pytest.raises(RnngError, match=r"no measure 'doubt', which needs the beam"):
        model_of(tiny_bundle("lstm")).surprisal("a", measures="doubt")


def test_a_measure_with_too_few_values_gives_no_empty_column(declared):
    @declared.of_sentence("nothing", "count", "sum")
    def letters(sentence):
        return [len(word) for word in sentence.words]

    with pytest.raises(ValueError, match="letters must give a value for each word and one for"):
        model_of(tiny_bundle("lstm")).surprisal("a", measures="letters")


def test_a_message_suits_its_interface(run, trained, caplog):
    folder = trained("ngram")
    told = run("surprisal", "-m", folder, "-t", "a b c", "--max-tokens", 2, status=1).stderr
    assert "raise --max-tokens." in told
    rnng.load(folder).surprisal("a b c", max_tokens=2)
    assert caplog.messages[-1].endswith("raise `max_tokens`.")


def test_a_misspelt_option_or_measure_gets_the_right_one():
    model = model_of(tiny_bundle())
    with pytest.raises(RnngError, match="Did you mean measures"):
        model.surprisal("a", measure="entropy")
    with pytest.raises(RnngError, match="Did you mean entropy"):
        model.surprisal("a", measures="entrpy")


def test_sentences_given_as_tokens_are_refused(caplog):
    model, sentences = model_of(tiny_bundle()), ["It works.", "So do I."]
    caplog.set_level("INFO", "rnng")
    model.nbest(["a", "b"], 1, beam=4)
    assert not caplog.text
    model.nbest(["a", "b", "New York"], 1, beam=4)
    assert "'New York' holds a space" in caplog.text
    with pytest.raises(RnngError, match=r"'It works\.' holds a space"):
        model.nbest(sentences, 1, beam=4)
    for settling in {"input": "tokens"}, {"as_is": True}:
        assert model.nbest(sentences, 1, beam=4, **settling)[0].tree.words() == sentences


@pytest.mark.parametrize("command", ["parse", "surprisal", "predict", "sample"])
def test_json_has_the_settings_that_repeat_it(run, trained, command):
    arguments = command, "--prefix" if command == "sample" else "--text", "the cat", "--json"
    first = json.loads(run(*arguments, "-m", trained(), "--beam", 9, "--threshold", 3).stdout)
    settings = first["settings"]
    assert (settings["rnng_version"], settings["context"]) == (rnng.__version__, "sentence")
    names = "search", "beam", "word_beam", "fast_track", "margin", "threshold", "go_back"
    again = [part for n in names for part in (f"--{n.replace('_', '-')}", settings[n])]
    assert json.loads(run(*arguments, "-m", trained(), *again).stdout) == first


def test_trees_in_memory_are_evaluated_as_their_file_is(trained, toy):
    model, trees = rnng.load(trained()), rnng.read_trees(toy / "dev.mrg")
    assert model.evaluate(iter(trees), beam=6) == model.evaluate(toy / "dev.mrg", beam=6)
    wrapped = Tree.from_string(f"(ROOT {TREE})")
    assert model.evaluate(wrapped, beam=6)["f1"] == 100


def test_training_names_every_setting():
    assert set(rnng.TrainingSettings.__annotations__) == set(Given.model_fields)
    assert "epochs" in inspect.signature(rnng.train).parameters


def test_trees_in_memory_train_the_model_that_their_file_does(trained, toy, tmp_path):
    train, dev = (iter(rnng.read_trees(toy / f"{name}.mrg")) for name in ("train", "dev"))
    model = rnng.train(train, dev=dev, out=tmp_path / "model", arch="lstm", **QUICK)
    assert model.surprisal(SENTENCE) == rnng.load(trained("lstm")).surprisal(SENTENCE)
    assert model.info()["training_data"] == ["a list of trees"]


def test_functions_give_what_the_commands_print(run, tmp_path):
    gold = Tree.from_string(TREE)
    flat = Tree("S", gold.leaves())
    (tmp_path / "gold.mrg").write_text(f"{gold}\n" * 3)
    (tmp_path / "test.mrg").write_text(f"{gold}\n\n{flat}\n")
    files = tmp_path / "gold.mrg", tmp_path / "test.mrg"
    scores = json.loads(run("evalb", *files, "--json").stdout)
    assert rnng.evalb(*files) == rnng.evalb([gold] * 3, [gold, None, flat]) == scores
    assert scores["recall"] == 62.5

    assert rnng.to_conllu([gold] * 3) == run("trees", files[0], "--format", "conllu").stdout
    lines = run("trees", files[0], "--format", "counts").stdout.splitlines()[1:8]
    counts = [list(map(str, row)) for row in rnng.node_counts(gold)]
    assert counts == [line.split("\t")[2:] for line in lines]


def test_methods_write_what_the_commands_write(run, trained, toy, tmp_path):
    folder, page = trained("gated-attention"), tmp_path / "page.html"
    model = rnng.load(folder)
    run("report", "-m", folder, "-t", SENTENCE, "--beam", 6, "-o", page)
    assert model.report(SENTENCE, beam=6, out=tmp_path / "own.html") + "\n" == page.read_text()
    assert (tmp_path / "own.html").read_text() + "\n" == page.read_text()

    conllu = run(
        "parse", "-m", folder, "-t", "the cat meows .", "--format", "conllu", "--heads", "attention"
    )
    assert model.to_conllu(model.parse("the cat meows ."), heads="attention") == conllu.stdout

    summary = model.analyze(rnng.read_trees(toy / "dev.mrg"), out=tmp_path / "seen", points=10)
    assert summary == json.loads((tmp_path / "seen" / "summary.json").read_text())

    rnng.plot_surprisal(model.surprisal(["the cat", "", "a dog"], beam=6), tmp_path / "plot.svg")
    assert ">dog<" in (tmp_path / "plot.svg").read_text()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rnng.evalb("gold.mrg", []), "two files or two lists"),
        (lambda: rnng.evalb([Tree.from_string(TREE)], []), "1 gold trees but 0"),
        (lambda: rnng.node_counts(TREE), "Give a value of type Tree"),
        (lambda: rnng.to_conllu([None]), "member 1 is None"),
        (lambda: rnng.plot_surprisal([{"word": "a"}], "a.png"), "takes records"),
    ],
)
def test_functions_refuse_what_is_not_theirs(call, message):
    with pytest.raises(RnngError, match=message):
        call()


def test_help_and_functions_of_trees_need_no_pytorch():
    code = (
        "import sys, rnng, rnng.cli; rnng.evalb, rnng.read_trees; sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
