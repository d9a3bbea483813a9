import io
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rnng
from rnng.errors import RnngError
from rnng.reports import pictures
from rnng.reports.conditions import recorded_sentences
from rnng.reports.means import means
from rnng.reports.pictures import check_plot
from rnng.reports.plot import MAX_SENTENCES, MAX_WORDS, plot_surprisal

pytest.importorskip("matplotlib")

CAT = [("The", 3.0), ("cat", 9.5)]


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF")])
def test_the_name_picks_the_format(tmp_path, name, start):
    plot_surprisal({"surprisal": [CAT]}, tmp_path / name, "bits")
    assert (tmp_path / name).read_bytes().startswith(start)


def test_words_stay_text(tmp_path):
    words = ["$x$", r"$\frac$", "<b>", "猫"]
    sentences = [[(word, 1.0) for word in words], [], [("a\0", None)]]
    plot_surprisal({"surprisal": sentences}, tmp_path / "a.svg", "nats")
    found = {t.text for t in ElementTree.parse(tmp_path / "a.svg").findall(".//{*}text")}
    assert found >= {*words, "a\ufffd", "3", "Surprisal (nats)"}


@pytest.mark.parametrize(
    ("sentences", "message"),
    [([[]], "nothing"), ([CAT] * (MAX_SENTENCES + 1), "up to"), ([CAT * MAX_WORDS], "up to")],
)
def test_size_is_limited(tmp_path, sentences, message):
    with pytest.raises(RnngError, match=message):
        plot_surprisal({"surprisal": sentences}, tmp_path / "a.png", "bits")
    assert not any(tmp_path.iterdir())


def test_what_cannot_be_written_is_refused_early(tmp_path, monkeypatch):
    with pytest.raises(RnngError, match=r"\.png, \.svg or \.pdf"):
        check_plot(tmp_path / "a.gif")
    with pytest.raises(RnngError, match="folder that exists"):
        check_plot(tmp_path / "missing" / "a.png")
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(RnngError, match="`plot` extra"):
        check_plot(tmp_path / "a.png")


def items(subjects):
    """The verb's surprisal is 10 × the item in the long condition, whose subject is two words."""
    sentences = {"long": [("Big", "np"), ("cat{}", "np"), ("ran.", "verb")]}
    sentences["short"] = [("Then", "adverb"), *sentences["long"][1:]]
    return [
        {"subject": subject, "kind": kind, "word": word.format(item), "region": region}
        | {"surprisal": 10.0 * item if (kind, region) == ("long", "verb") else 1.0}
        for subject in range(subjects)
        for item in range(1, 6)
        for kind, words in sentences.items()
        for word, region in words
    ]


def test_means_sum_a_region_and_count_each_sentence_once():
    once, thrice = (means(recorded_sentences(items(n), None, [], ["kind"], None)) for n in (1, 3))
    regions, conditions = once
    assert once == thrice
    assert regions == ["adverb", "np", "verb"]
    adverb, subject, verb = conditions["long"]
    assert (adverb, subject) == (None, ("Big cat1", 2, 2, 2))
    assert verb.mean == 30
    assert verb.high - verb.low == pytest.approx(2 * 1.96 * (200 / 5) ** 0.5, rel=0.1)


def test_the_command_and_python_draw_the_same_means(run, trained, tmp_path):
    table = pd.DataFrame(items(2)).drop(columns="surprisal").to_csv(index=False)
    options = "--column", "word", "--condition", "kind", "--plot", tmp_path / "a.svg"
    result = run("surprisal", "-m", trained("ngram"), "--input", "table", *options, stdin=table)
    scored = pd.read_csv(io.StringIO(result.stdout), sep="\t")
    rnng.plot_surprisal(scored, tmp_path / "b.svg", condition="kind")
    first, second = (
        [t.text for t in ElementTree.parse(tmp_path / name).findall(".//{*}text")]
        for name in ("a.svg", "b.svg")
    )
    assert first == second
    assert {"long", "short", "np", "Big cat1"} <= set(first)
    with pytest.raises(RnngError, match=r"not 10 of up to 3.*`condition`"):
        rnng.plot_surprisal(scored, tmp_path / "c.svg")


def paired_items(conditions, count=8):
    """Items differ far more than conditions do."""
    rng = np.random.default_rng(0)
    values = 50 * rng.random((count, 1)) + rng.random((count, conditions)) + np.arange(conditions)
    records = [
        {"item": item, "kind": f"k{kind}", "word": f"w{item}", "surprisal": value}
        for (item, kind), value in np.ndenumerate(values)
    ]
    return records, values


def bars(records, **options):
    _, conditions = means(recorded_sentences(records, None, [], ["kind"], None, **options))
    return {name: regions[0] for name, regions in conditions.items()}


def test_the_bars_of_two_conditions_add_up_to_the_paired_interval():
    records, values = paired_items(2)
    first, second = bars(records).values()
    interval = stats.ttest_rel(values[:, 1], values[:, 0]).confidence_interval()
    assert (second.low - first.high, second.high - first.low) == pytest.approx(interval)
    assert [first.mean, second.mean] == pytest.approx(values.mean(axis=0))
    assert first.high < second.low


def test_bars_within_items_ignore_what_an_item_adds_to_every_condition():
    records, _ = paired_items(3)
    raised = [one | {"surprisal": one["surprisal"] + 100 * one["item"]} for one in records]
    before, after = ([bar.high - bar.low for bar in bars(r).values()] for r in (records, raised))
    assert before == pytest.approx(after)


def test_a_paired_plot_names_what_it_leaves_out_and_shows_the_words_of_one_item(caplog):
    records, values = paired_items(2)
    filler = {"item": 99, "kind": "other", "word": "x", "surprisal": 1.0}
    found = bars([*records[:0:-1], filler])
    assert {name: (one.words, one.mean) for name, one in found.items()} == {
        f"k{n}": ("w1", pytest.approx(values[1:, n].mean())) for n in range(2)
    }
    assert "0 (no 'k0')" in caplog.text and "fillers: 'other'" in caplog.text


def test_a_sentence_that_contexts_give_other_surprisals_still_counts_once():
    rows = [one | {"surprisal": one["surprisal"] + one["subject"]} for one in items(3)]
    same = [one | {"surprisal": one["surprisal"] + 1} for one in items(1)]
    found, once = (means(recorded_sentences(r, None, [], ["kind"], None)) for r in (rows, same))
    assert found == once


def test_the_axis_says_whether_items_are_paired(run, trained, tmp_path):
    table = pd.DataFrame(paired_items(2)[0]).rename(columns={"item": "set"})
    rnng.plot_surprisal(table, tmp_path / "a.svg", condition="kind", group="set")
    rnng.plot_surprisal(table, tmp_path / "b.svg", condition="kind", item="set")
    options = "--column", "word", "--group", "set", "--group", "kind", "--plot", tmp_path / "c.svg"
    design = "--condition", "kind", "--item", "set"
    stdin = table.drop(columns="surprisal").to_csv(index=False)
    run("surprisal", "-m", trained("ngram"), *options, *design, stdin=stdin)
    says = ["within-item" in (tmp_path / f"{name}.svg").read_text("utf-8") for name in "abc"]
    assert says == [False, True, True]


def test_punctuated_rows_are_drawn_in_the_sentences_of_the_written_text():
    pairs = [("cats", "Cats"), ("uh", None), ("purr", "purr."), ("dogs", "Dogs"), ("do", "do!")]
    rows = [{"w": word, "written": text, "surprisal": text and 1.0} for word, text in pairs]
    found = recorded_sentences(rows, "w", [], [], None)
    assert [[point.word for point in one] for one in found] == [["Cats", "purr."], ["Dogs", "do!"]]


def test_a_font_that_was_installed_after_matplotlibs_first_use_is_found(monkeypatch):
    fonts = pytest.importorskip("matplotlib.font_manager")
    late = [font.fname for font in fonts.fontManager.ttflist if font.name == "STIXGeneral"]
    early = [font for font in fonts.fontManager.ttflist if font.name == "DejaVu Sans"]
    monkeypatch.setattr(fonts.fontManager, "ttflist", early)
    monkeypatch.setattr(fonts, "findSystemFonts", lambda: late)
    sign = {"\N{MATHEMATICAL SCRIPT CAPITAL A}"}
    assert pictures._fonts(sign)[1] == sign
    pictures._add_new_fonts()
    assert pictures._fonts(sign) == (["DejaVu Sans", "STIXGeneral"], set())
