import pytest
from tiny import model_of, tiny_bundle

from rnng.errors import RnngError
from rnng.suites.reading import Pairs, read_suites

PAIRS = [("Bees hum.", "Bees hums."), ("It is.", "It are.")]


def each(form):
    return "".join(form.replace("GOOD", good).replace("BAD", bad) for good, bad in PAIRS)


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("a.jsonl", each('{"ID": 0, "good_sentence": "GOOD", "bad_sentence": "BAD"}\n'), {}),
        ("a.jsonl", each('{"yes": "GOOD", "no": "BAD"}\n'), {"good": "yes", "bad": "no"}),
        ("a.tsv", "sen\tverb\twrong_sen\n" + each("GOOD\tx\tBAD\n"), {}),
        ("a.csv", "no,yes\n" + each("BAD,GOOD\n"), {"good": "yes", "bad": "1"}),
        ("a.txt", each("True\tGOOD\nFalse\tBAD\n"), {"layout": "labelled"}),
        ("a.txt", each("0 BAD\n1 GOOD\n\n"), {"layout": "labelled", "good": "1", "bad": "0"}),
        ("a.txt", each("BAD\nGOOD\n"), {"layout": "bad-first"}),
        ("a.txt", each("GOOD\nBAD\n\n"), {"layout": "good-first"}),
        ("a.txt", each("GOOD\n*BAD\n"), {"layout": "good-first"}),
        ("a.csv", "good,bad\n" + each("GOOD,* BAD\n"), {}),
        ("a.csv", "prefix,sen,wrong_sen\nBees,Bees hum.,Bees hums.\nIt,It is.,It are.\n", {}),
    ],
)
def test_every_layout_gives_the_same_pairs(tmp_path, name, text, options):
    (tmp_path / name).write_text(text, "utf-8")
    (suite,) = read_suites(tmp_path, pairs=Pairs(**options))
    assert [(i.conditions["good"][1], i.conditions["bad"][1]) for i in suite.items] == PAIRS
    assert (suite.name, suite.with_end) == ("a", True)


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("a.jsonl", '{"yes": "a", "no": "b"}', {}, "`good` and `bad`, from 'yes', 'no'"),
        ("a.txt", "True\ta\nFalse\tb\n", {}, 'layout="labelled"'),
        ("a.txt", "True\ta\nFalse\tb\n", {"layout": "bad-first"}, "line 1: has a tab"),
        ("a.txt", "True\ta\nTrue\tb\nFalse\tc\n", {"layout": "labelled"}, "line 1: no line next"),
        ("a.txt", "True\ta\tnote\n", {"layout": "labelled"}, "over two columns"),
        ("a.txt", "yes\ta\n", {"layout": "labelled"}, "line 1: starts with 'yes'"),
        ("a.txt", "a\nb\nc\n", {"layout": "bad-first"}, "unpaired"),
        ("a.txt", "True a b\nFalse b a\n", {"layout": "good-first"}, 'layout="labelled"'),
        ("a.txt", "0,a b\n1,b a\n", {"layout": "bad-first"}, 'layout="labelled"'),
        ("a.txt", "a b\n*b a\n", {"layout": "bad-first"}, "line 1: the star is on the good"),
        ("a.txt", "a b\n＊b a\n", {"layout": "bad-first"}, "line 1: the star is on the good"),
        ("a.csv", "text,good,bad\na b,1,0\nb a,0,1\n", {}, 'labels, not .*layout="labelled"'),
        ("a.csv", "text,good,bad\na b,TRUE,\nb a,,TRUE\n", {}, "labels, not sentences"),
        ("a.csv", "start,good,bad\nThe bees,hum,hums\n", {}, "'start' holds text. .* `prefix`"),
        ("a.csv", "prefix,good,bad\nThe bees,hum,\n", {}, "line 2: the words for 'bad' are blank"),
        ("a.csv", "a,b\n", {"good": "a"}, "go together"),
    ],
)
def test_refusals(tmp_path, name, text, options, message):
    (tmp_path / name).write_text(text, "utf-8")
    with pytest.raises(RnngError, match=message):
        read_suites(tmp_path / name, pairs=Pairs(**options))


@pytest.mark.parametrize(
    ("name", "text", "last"),
    [
        ("a.csv", "Prefix,good,bad\nb b,a,UNK\n", ""),
        ("a.csv", "prefix,good,bad,suffix\nb b,a,UNK,a b\n", "a b"),
        ("a.jsonl", '{"prefix": "b b", "good": "a", "bad": "UNK"}', ""),
    ],
)
def test_both_sides_are_read_after_their_prefix(tmp_path, name, text, last):
    (tmp_path / name).write_text(text, "utf-8")
    model = model_of(tiny_bundle("ngram"))
    report = model.suite(tmp_path / name, items=True)
    good, bad = (
        [row["surprisal"] for row in model.surprisal(f"b b {word} {last}")] for word in ("a", "UNK")
    )
    regions = [bits for one in (good, bad) for bits in (sum(one[:2]), one[2], sum(one[3:]))]
    assert [row["surprisal"] for row in report["regions"]] == pytest.approx(regions)
    assert report["score"] == 100 * (sum(good) < sum(bad))


@pytest.mark.parametrize(
    "text", ["good,bad\nblick,bnick\n", "note,good,bad\nword order,猫睡,睡猫\n"]
)
def test_pairs_with_no_spaces_may_be_whole(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    assert read_suites(tmp_path)[0].with_end


def test_the_layout_decides_which_sentence_should_win(tmp_path):
    (tmp_path / "a.txt").write_text("a\na b a b\n")
    model = model_of(tiny_bundle("ngram"))
    scores = [model.suite(tmp_path, layout=one)["score"] for one in ("good-first", "bad-first")]
    assert scores == [100, 0]
