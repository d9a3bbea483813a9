"""A notation whose meaning is plain is read with no option, and any other is refused."""

import json

import pytest
from tiny import model_of, tiny_bundle

import rnng
from rnng import RnngError, Tree
from rnng.storage.folder import load_config
from rnng.training.corpus import read_corpus
from rnng.training.settings import configure

OWLS = "(S (NP (JJ Old) (JJ grey) (NNS owls)) (VP (VBP hoot)) (. .))"
TRACED = "(IP (NP-SBJ *pro*) (C 0) (V sleeps) (P now))"
LEMMAS = "(IP (NP-SBJ *con*) (N owls-owl) (V ate-eat) (N mice-mouse) (A to-day-to-day) (. .-.))"
WORDS = ["owls", "ate", "mice", "to-day", "."]


@pytest.fixture
def file(tmp_path):
    def write(text, name="a.mrg"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("(S (NP (JJ Old) (JJ grey) (NNS owls)) (VP (VBP hoot))) (. .)", "joined"),
        ("( (S (NP (JJ Old) (JJ grey) (NNS owls))\n  (VP (VBP hoot))) ) (. .)", "joined"),
        ("(S (NP (JJ 0=Old) (JJ 1=grey) (NNS 2=owls)) (VP (VBP 3=hoot)) (. 4=.))", "numbers"),
        ("(S (NP (JJ Old) (@NP (JJ grey) (NNS owls))) (@S (VP (VBP hoot)) (. .)))", "binarising"),
        (
            "(S (NP^<S> (JJ Old) (NP|<JJ-NNS>^<S> (JJ grey) (NNS owls))) "
            "(S|<VP-.> (VP^<S-ROOT> (VBP hoot)) (. .)))",
            "binarising",
        ),
    ],
)
def test_other_notations_give_the_same_trees_and_say_so(file, caplog, text, note):
    caplog.set_level("INFO", "rnng")
    assert list(map(str, rnng.read_trees(file(f"{text}\n{text}\n")))) == [OWLS] * 2
    assert [note in message for message in caplog.messages] == [True]


@pytest.mark.parametrize(
    "text",
    [
        "(S (X 0=1) (X is) (X false))",
        "(S (ADVP|PRT (RB up)) (IN @) (@ (NN home)))",
        "(S (UH *sigh*) (SYM *) (CD 0))",
        "(NP (JJ well-off) (NN stay-at-homes))",
        "(S (N học sinh) (V đi học))",
    ],
)
def test_what_only_looks_like_a_notation_stays(file, text):
    assert list(map(str, rnng.read_trees(file(text)))) == [text]


def test_a_mark_joins_only_a_tree_of_its_own_line(file):
    trees = rnng.read_trees(file("(`` ``) (S (V go)) (. !) (S (V stay))\n(. ?)\n"))
    assert [tree.words() for tree in trees] == [["``", "go", "!"], ["stay"], ["?"]]


def test_a_parser_s_stop_outside_its_tree_is_read_likewise(file):
    parses = file(OWLS.replace(" (. .))", ") (. .)"), "parses.mrg")
    assert rnng.compare(file(OWLS), parses, parses, resamples=100)["f1_a"] == 100


def test_a_model_that_learnt_binarised_nodes_goes_on_getting_them(file):
    path = file("(S (A a) (@S (A b) (S|<A-A> (A c) (A d))))")
    for known in ("S",), ("S", "@S", "S|<A"):
        assert read_corpus(path, None, configure({}), "utf-8", known).train.labels() == tuple(
            sorted(known)
        )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(S (VP (V 0=wake) (P 2=up)) (N 1=him))", "line 1: its words are numbered out of order"),
        ("(S (NP the cat) (VP meows))", r"as \(XX word\)"),
    ],
)
def test_trees_that_cannot_be_read_rightly_are_refused(file, text, message):
    with pytest.raises(RnngError, match=message):
        rnng.read_trees(file(text))


def test_a_string_with_no_tags_is_refused():
    with pytest.raises(RnngError, match=r"as \(XX word\)"):
        Tree.from_string("(S (NP the cat) (VP meows))")


def test_plain_traces_and_lemmas_go_unless_they_are_asked_for(run):
    def words(text, *flags):
        return run("trees", "-", "--format", "tokens", *flags, stdin=text).stdout.split()

    assert words(TRACED) == ["sleeps", "now"]
    assert words(TRACED, "--keep-traces") == ["*pro*", "0", "sleeps", "now"]
    assert words(LEMMAS * 400) == WORDS * 400
    assert words(LEMMAS, "--keep-lemmas")[:2] == ["owls-owl", "ate-eat"]
    assert "--keep-lemmas keeps them" in run("trees", "-", stdin=LEMMAS).stderr


def test_files_with_and_without_lemmas_are_not_read_as_one(file, tmp_path):
    file(LEMMAS), file(OWLS, "b.mrg")
    with pytest.raises(RnngError, match=r"a.mrg has its words as word-lemma, and .*b.mrg does not"):
        rnng.read_trees(tmp_path)
    assert len(rnng.read_trees(tmp_path, strip_lemmas=False)) == 2


@pytest.mark.parametrize(
    ("flags", "recorded", "words"),
    [((), (True, True), 5), (("--keep-traces", "--keep-lemmas"), (False, False), 6)],
)
def test_a_model_records_the_notation_and_reads_later_trees_so(
    run, file, tmp_path, flags, recorded, words
):
    path, out = file(LEMMAS), tmp_path / "model"
    run("train", "-", "--dev", path, "--arch", "ngram", "--out", out, *flags, stdin=LEMMAS)
    settings = load_config(out).settings
    assert (settings.drop_traces, settings.strip_lemmas) == recorded
    assert json.loads(run("evaluate", path, "-m", out, "--json").stdout)["words"] == words
    assert "already trained" in run("train", path, "--dev", path, "--out", out, "--resume").stderr
    rows = run("surprisal", path, "--input", "trees", "--trees", path, "-m", out, "--json").stdout
    assert len(json.loads(rows)["rows"]) == words


def test_a_model_that_learnt_from_text_goes_by_the_notation(file):
    assert model_of(tiny_bundle("ngram", input="lines")).evaluate(file(LEMMAS))["words"] == 5


def test_a_teacher_s_trees_are_in_no_notation(file):
    taught = [file(LEMMAS, "taught.mrg")]
    for gold in LEMMAS, OWLS:
        corpus = read_corpus(file(gold), None, configure({}), "utf-8", labelled=taught, decided=())
        assert list(corpus.train)[-1].words()[:2] == ["*con*", "owls-owl"]
        assert set(corpus.notation.values()) == {gold == LEMMAS}
