from dataclasses import replace

import pytest
from hypothesis import given
from strategies import trees

from rnng.errors import RnngError
from rnng.metrics.brackets import Status, Summary, compare, score_parses
from rnng.metrics.parameters import COLLINS
from rnng.trees.tree import Leaf, parse_brackets

LEAVES = {"the": "(DT The) (JJ hungry)", "cat": "(NN cat)", "meows": "(VBZ meows)", "stop": "(. .)"}
GOLD = "(S (NP {the} {cat}) (VP {meows}) {stop})"
MISPARSED = "(S (NP {the}) (VP {cat} {meows}) {stop})"


def parse(text):
    [(_, tree)] = parse_brackets([(1, text.format(**LEAVES))], "text")
    return tree


def counts(gold, test, parameters=COLLINS):
    score = compare(parse(gold), parse(test), parameters)
    return score.matched, score.gold, score.test, score.crossing


@pytest.mark.parametrize(
    ("gold", "test", "expected"),
    [
        (GOLD, "(S (NP {the} {cat}) (VP {meows} {stop}))", (3, 3, 3, 0)),
        (GOLD, "(S (NP (NP {the} {cat})) (VP {meows}) {stop})", (3, 3, 4, 0)),
        (GOLD, MISPARSED, (1, 3, 3, 1)),
        (f"( {GOLD})", GOLD, (3, 4, 3, 0)),
        (f"(ROOT {GOLD})", GOLD, (3, 4, 3, 0)),
        (f"(TOP {GOLD})", GOLD, (3, 3, 3, 0)),
        ("(S-1 (NP (-NONE- *)) (PRT=2 (RP up)))", "(S (ADVP (RP up)))", (2, 2, 2, 0)),
        ("(NP;x (N a))", "(NP (N a))", (0, 1, 1, 0)),
    ],
)
def test_matched_gold_test_and_crossing(gold, test, expected):
    assert counts(gold, test) == expected


def test_unlabelled():
    assert counts("(A (N a))", "(B (N a))", replace(COLLINS, labelled=False)) == (1, 1, 1, 0)


def test_equal_labels_do_not_chain():
    parameters = replace(COLLINS, equal_labels=frozenset({("A", "B"), ("B", "C")}))
    assert counts("(A (N a))", "(C (N a))", parameters) == (0, 1, 1, 0)


@pytest.mark.parametrize(
    ("test", "status"),
    [
        (GOLD.replace("{stop}", "(XX .)"), Status.ERROR),
        (GOLD.replace("{cat}", "(NN dog)"), Status.ERROR),
        ("(S {stop})", Status.SKIPPED),
        ("(())", Status.SKIPPED),
    ],
)
def test_unscored_sentences(test, status):
    score = compare(parse(GOLD), parse(test))
    assert (score.status, score.length, score.gold) == (status, 5, 0)


def test_a_quote_taken_for_a_possessive_is_restored():
    quote, possessive = "(S (NP (N cats) ('' ')) (V go))", "(S (NP (N cats) (POS ')) (V go))"
    parameters = replace(COLLINS, quote_labels=frozenset({"''", "POS"}))
    assert compare(parse(quote), parse(possessive)).status is Status.ERROR
    assert counts(quote, possessive, parameters) == (2, 2, 2, 0)
    assert counts(possessive, quote, parameters) == (2, 2, 2, 0)


@given(trees())
def test_a_tree_matches_itself(tree):
    summary = score_parses([tree], [tree])
    assert (summary.f1, summary.complete_match, summary.average_crossing) == (100, 100, 0)


def test_an_empty_summary_is_all_zeros():
    assert set(Summary().to_dict().values()) == {0}


def test_gold_tags_decide_what_is_punctuation_in_a_parse():
    gold = parse(GOLD)
    untagged = parse(MISPARSED).with_leaves(Leaf("XX", word) for word in gold.words())
    assert score_parses([gold], [untagged]).f1 == pytest.approx(100 / 3)


def test_a_failed_parse_lowers_recall():
    gold = parse(GOLD)
    summary = score_parses([gold, gold], [gold, None])
    assert (summary.precision, summary.recall, summary.complete_match) == (100, 50, 50)


def test_a_parse_of_other_words_is_refused():
    with pytest.raises(RnngError, match=r"Sentence 1: .* 5 words and the parse has 1"):
        score_parses([parse(GOLD)], [parse("(S {cat})")])
