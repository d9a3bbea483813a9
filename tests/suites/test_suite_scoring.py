import pytest

from rnng.suites.formula import Formula
from rnng.suites.intervals import mean_of, wilson
from rnng.suites.scoring import Scores, score_suites
from rnng.suites.suite import Item, Suite, whole_sentence_item
from rnng.suites.summary import item_rows, region_rows, summarise
from rnng.suites.tokens import to_sentence


def by_length(texts):
    """A word costs a bit a letter, and the end 100 a word. Words with a z are unknown."""
    for (sentence,) in texts:
        words = sentence.words
        scores = Scores(
            [float(len(w)) for w in words], 100.0 * len(words), ["z" in w for w in words]
        )
        yield None if "FAIL" in words else scores


def score(*suites, scorer=by_length):
    return score_suites(suites, scorer, "english", 50)


def pairs(*sentences, **settings):
    items = [whole_sentence_item("1", "here", good=good, bad=bad) for good, bad in sentences]
    return Suite("pairs", "table", items, **settings)


def read(regions, **settings):
    suite = Suite("s", "k", [Item("1", "here", {"good": regions, "bad": regions})], **settings)
    return score(suite)[0].outcomes[0].conditions["good"]


def test_regions_add_up_to_the_sentence():
    reading = read({1: "", 2: "The dog didn't", 3: "", 4: ",", 5: "well-fed, bark.", 6: ""})
    assert reading.regions == {1: 0, 2: 12, 3: 0, 4: 1, 5: 14, 6: 0}
    assert reading.value(None) == len("Thedogdidn't,well-fed,bark.")


@pytest.mark.parametrize(
    ("metric", "value"),
    [("sum", 9), ("mean", 3), ("median", 2), ("range", 5), ("max", 6), ("min", 1)],
)
def test_metrics(metric, value):
    assert read({1: "a an sheeps", 2: ""}, metric=metric).regions == {1: value, 2: 0}


def test_only_whole_sentences_pay_for_the_end():
    assert read({1: "a", 2: "cat"}).value(None) == 4
    whole = read({1: "a", 2: "cat"}, with_end=True)
    assert (whole.value(None), whole.value(2)) == (204, 3)


def test_ties_and_failures_count_as_wrong():
    suite = pairs(("a", "an"), ("an", "a"), ("cat", "dog"), ("a", "FAIL"))
    report = summarise(score(suite))
    assert [report["suites"][0][key] for key in ("items", "accuracy", "tied")] == [4, 25, 25]
    assert report["failed"] == 1
    assert [row["surprisal"] for row in region_rows(score(suite))][-2:] == [1, None]


def test_only_contrasting_words_count_as_unknown():
    results = score(pairs(("zoo is", "zoo are"), ("it is", "it iz")))
    assert [row["unknown"] for row in item_rows(results)] == [False, True]


def test_every_prediction_must_hold():
    predictions = [Formula.parse("(1;%good%) < (1;%bad%)"), Formula.parse("(1;%good%) > 1")]
    results = score(pairs(("a", "an"), ("an", "the"), predictions=predictions), pairs(("a", "an")))
    suite = summarise(results)["suites"][0]
    assert [one["accuracy"] for one in (suite, *suite["predictions"])] == [50, 100, 50]
    assert [row["prediction_2"] for row in item_rows(results)] == [False, True, None]


def test_means_weigh_suites_equally():
    right, wrong = pairs(*[("a", "an")] * 3, circuit="c"), pairs(("an", "a"), circuit="c")
    report = summarise(score(right, wrong, pairs(("a", "an"))))
    assert report["score"] == pytest.approx(200 / 3)
    assert [(c["items"], c["accuracy"]) for c in report["circuits"]] == [(4, 50)]


def test_accuracy_by_attractors():
    items = [
        Item("1", "here", {"good": {1: good}, "bad": {1: "an"}}, {"attractors": count})
        for good, count in [("a", 10), ("the", 2), ("a", 2)]
    ]
    groups = summarise(score(Suite("s", "k", items)))["suites"][0]["groups"]
    assert [(group["value"], group["accuracy"]) for group in groups] == [(2, 50), (10, 100)]


def test_each_spelling_is_scored_once_and_in_order():
    seen = []

    def scorer(texts):
        seen.extend((sentence.words, sentence.gaps[1]) for (sentence,) in texts)
        return by_length(texts)

    score(pairs(("b!", "a c"), ("b !", "a b")), pairs(("a c", "b!")), scorer=scorer)
    assert seen == [(["a", "b"], " "), (["a", "c"], " "), (["b", "!"], ""), (["b", "!"], " ")]


def test_tokenised_text_follows_the_model_but_keeps_placeholders():
    text = "<unk> NNS do n't `` off-world '' -LRB- PRP$"
    sentence = to_sentence(text, "here", "english", 50, tokenised=True)
    assert " ".join(sentence.words) == "<unk> NNS do n't “ off - world ” -LRB- PRP$"
    assert sentence.tokens[7].start == text.index("world")


def test_intervals():
    estimate = wilson([True] * 81 + [False] * 182)
    assert estimate == pytest.approx((30.80, 25.53, 36.62), abs=0.01)
    assert wilson([False] * 20) == pytest.approx((0, 0, 16.11), abs=0.01)
    assert mean_of([estimate]) == pytest.approx(estimate)
    four = mean_of([estimate] * 4)
    assert four.high - four.low == pytest.approx((estimate.high - estimate.low) / 2)
