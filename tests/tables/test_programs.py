"""The files of Ibex, PCIbex, Praat and Whisper, through the command and through Python."""

import io
import json

import pandas as pd
import pytest
from praatio import textgrid
from tiny import model_of, tiny_bundle

import rnng
from rnng import RnngError
from rnng.lm.loading import language_model

SEVEN = ["Time", "MD5", "Controller name", "Item number", "Element number", "Type", "Group"]
DASHED = ["Word number", "Word", "Reading time", "Newline?"]
PENN = ["PennElementType", "PennElementName", "Parameter", "Value", "EventTime"]
READ = [
    "9,ab,DashedSentence,4,0,easy,1,1,Well%2C,310,False",
    '9,ab,DashedSentence,4,0,easy,1,2,"go_on",420,False',
]
ASKED = "9,ab,Question,4,1,easy,1,Sure?,Yes"
WORDS = [(0.1, 0.3, "we"), (0.3, 0.7, 'left "it"'), (1.5, 1.6, "so")]


def named(names, first=1, form="# {}. {}."):
    return [form.format(n, name) for n, name in enumerate(names, first)]


def columns(names):
    return ["# Columns below this comment are as follows:", *named(SEVEN + names)]


def in_turns(*kinds):
    lines = [f"# The lines below this comment are in groups of {len(kinds)}."]
    for n, names in enumerate(kinds, 1):
        lines += [f"# Line {n}:", *named(SEVEN + names, form="#     Col. {}: {}.")]
    return lines


def one_line(names):
    return "# ...First 7... " + " -- ".join(named(names, 8, "[{}] {}"))


PCIBEX = [
    *columns([*PENN, "Type", "Comments"]),
    "9,ab,PennController,4,0,easy,1,PennController,4,_Trial_,Start,5,x,NULL",
    *named(["Reading time", "Comments"], 14),
    "9,ab,PennController,4,0,easy,1,Controller-DashedSentence,s,1,Well%2C,6,x,310,NULL",
    '9,ab,PennController,4,0,easy,1,Controller-DashedSentence,s,2,"go_on",6,x,420,NULL',
    *named(["Comments"], 14),
    "9,ab,PennController,4,0,easy,1,Scale,rating,1,Yes,7,x,NULL",
]


@pytest.fixture
def write(tmp_path):
    def write(lines, name="results.csv"):
        (tmp_path / name).write_text("\n".join(lines))
        return tmp_path / name

    return write


@pytest.fixture
def score(run, monkeypatch):
    model = language_model(tiny_bundle("ngram"))
    monkeypatch.setattr("rnng.lm.loading.open_model", lambda *_: model)
    return lambda *args: pd.read_table(io.StringIO(run("surprisal", *args).stdout))


@pytest.fixture
def grid(tmp_path):
    def save(form="long_textgrid", tiers=("phones", "Ann - words")):
        whole = textgrid.Textgrid()
        for name in tiers:
            whole.addTier(textgrid.IntervalTier(name, WORDS[: 1 if name == "phones" else 3], 0, 2))
        whole.save(str(tmp_path / "a.TextGrid"), form, includeBlankSpaces=True)
        return tmp_path / "a.TextGrid"

    return save


@pytest.mark.parametrize(
    "lines",
    [
        [*columns(DASHED), *READ, *columns(["Question", "Answer"]), ASKED],
        [*in_turns(["Question", "Answer"], DASHED), ASKED, READ[0], ASKED, READ[1]],
        [one_line(DASHED), READ[0], one_line(DASHED), READ[1], one_line(["Q", "A"]), ASKED],
        PCIBEX,
    ],
)
def test_results_give_a_row_for_each_word_read(write, lines):
    again = [line.replace("9,ab", "9,cd") for line in lines]
    records = rnng.read_words(write([*lines, *lines, *again]), "ibex")
    names = "Participant", "Trial", "Word number", "Word", "Reading time", "Type"
    assert [[record[name] for name in names] for record in records] == [
        [participant, trial, *word, "easy"]
        for participant, trial in [(1, 1), (1, 2), (2, 1)]
        for word in [(1, "Well,", 310), (2, '"go_on"', 420)]
    ]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([*columns(DASHED), READ[0].replace("%2C", ",")], "line 13: 12 cells.*%2C"),
        ([*columns(["Question", "Answer"]), ASKED], r"\.log\(\)"),
        (READ, "no comments name its columns"),
    ],
)
def test_results_that_cannot_be_read(write, lines, message):
    with pytest.raises(RnngError, match=message):
        rnng.read_words(write(lines), "ibex")


def test_decimal_times_are_numbers_and_words_stay_text(write):
    lines = [
        f"9,ab,DashedSentence,4,0,1.10,1,{n},{word},{time},False"
        for n, word, time in [(1, "3.5", "310.25"), (2, "12", "420")]
    ]
    records = rnng.read_words(write([*columns(DASHED), *lines]), "ibex")
    found = [(one["Word"], one["Reading time"], one["Type"]) for one in records]
    assert found == [("3.5", 310.25, "1.10"), ("12", 420, "1.10")]


def test_results_need_no_option(write, score):
    assert score(write(PCIBEX)).equals(score(write(PCIBEX), "--input", "ibex"))


def test_results_get_the_numbers_of_the_plain_words(write, score):
    plain = write(["word", "Well,", '"go on"'], "plain.tsv")
    options = "--input", "table", "--column", "word", "--rows", "words", "--quoting", "none"
    expected = pytest.approx(score(plain, *options).surprisal.tolist(), abs=1e-4)
    assert score(write(PCIBEX), "--input", "ibex").surprisal.tolist() == expected
    tidied = write(["n,word", "1,Well%2C", '2,"""go_on"""'], "tidied.csv")
    assert score(tidied, "--input", "ibex", "--column", "word").surprisal.tolist() == expected
    model = model_of(tiny_bundle("ngram"))
    for frame in pd.read_csv(tidied), pd.DataFrame(rnng.read_words(write(PCIBEX), "ibex")):
        assert model.surprisal(frame, input="ibex", column="word").surprisal.tolist() == expected


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
def test_a_textgrid_gives_events(grid, form):
    assert rnng.read_words(grid(form), "textgrid") == [
        {"onset": 0.1, "duration": 0.2, "word": "we"},
        {"onset": 0.3, "duration": 0.4, "word": 'left "it"'},
        {"onset": 1.5, "duration": 0.1, "word": "so"},
    ]
    assert len(rnng.read_words(grid(form), "textgrid", tier="Phones")) == 1


def test_textgrids_that_are_unclear_or_damaged(grid, write):
    with pytest.raises(RnngError, match="`tier`, from 1 'Ann', 2 'Bo'"):
        rnng.read_words(grid(tiers=["Ann", "Bo"]), "textgrid")
    text = grid().read_text()
    for damaged, message in (text[:-30], "damaged"), (text.replace("= 1.5", "= 0.2"), "rise"):
        with pytest.raises(RnngError, match=message):
            rnng.read_words(write([damaged]), "textgrid")
    short = grid("short_textgrid").read_text()
    for damaged, message in (short[:-20], "stops short"), (short + '2\n3\n"on"', "more than"):
        with pytest.raises(RnngError, match=message):
            rnng.read_words(write([damaged]), "textgrid")


def test_whisper_gives_whole_words(write):
    pieces = [(" A", 0, 0.1), (" well", 0.1, 0.3), ("-fed", 0.3, 0.9), (" cat.", 1, 1.2)]
    words = [{"word": word, "start": start, "end": end} for word, start, end in pieces]
    for transcript in {"segments": [{"words": words[:2]}, {"words": words[2:]}]}, {"words": words}:
        records = rnng.read_words(write([json.dumps(transcript)]), "whisper")
        assert [tuple(record.values()) for record in records] == [
            (0, 0.1, "A"),
            (0.1, 0.8, "well-fed"),
            (1, 0.2, "cat."),
        ]
    for text, message in ('{"segments": [{"text": "A"}]}', "word_timestamps"), ("[1]", "Whisper"):
        with pytest.raises(RnngError, match=message):
            rnng.read_words(write([text]), "whisper")


def test_an_events_file_has_no_empty_cell(grid, score, run, tmp_path):
    output = tmp_path / "task-story_events.tsv"
    run("surprisal", grid(), "--input", "textgrid", "--skip", "we", "--output", output)
    assert output.read_text().splitlines()[:2] == [
        "onset\tduration\tword\tsurprisal\tunknown",
        "0.1\t0.2\twe\tn/a\tn/a",
    ]


def test_a_transcript_is_one_text(grid, saved_backbone):
    model, frame = rnng.load(saved_backbone()), pd.DataFrame(rnng.read_words(grid(), "textgrid"))
    alone, after = (
        model.surprisal(frame, column="word", pause=0.5, context=context).surprisal.tolist()
        for context in ("sentence", "text")
    )
    assert alone[2] == pytest.approx(model.surprisal("so")[0]["surprisal"], abs=1e-4)
    assert after[2] == pytest.approx(model.surprisal('we left "it" so')[-1]["surprisal"], abs=1e-4)


def test_each_text_of_the_command_is_read_alone(run, saved_backbone):
    options = "--model", saved_backbone(), "--input", "prose", "--context", "text", "--json"
    rows = json.loads(run("surprisal", "-t", "Go. Stay.", "-t", "Go. Stay.", *options).stdout)[
        "rows"
    ]
    surprisals = [row["surprisal"] for row in rows]
    assert surprisals[:4] == pytest.approx(surprisals[4:], abs=1e-4)
