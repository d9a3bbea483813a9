import pytest

from rnng import RnngError
from rnng.dependencies.conllu import GoldSentence
from rnng.dependencies.convert import Arc
from rnng.metrics.attachment import check_alignment, score_attachments

ARCS = [Arc(2, "nsubj:pass"), Arc(0, "root"), Arc(2, "obj"), Arc(2, "punct")]
GOLD = GoldSentence(["a", "b\u2009c", "d-LRB-", "."], ARCS, [False] * 3 + [True], "gold, line 3")
WORDS = ["a", "b c", "d(", "."]


def test_subtypes_and_punctuation_do_not_count_but_failures_do():
    guess = [Arc(2, "nsubj"), Arc(0, "root"), Arc(2, "obl"), Arc(3, "punct")]
    assert score_attachments([GOLD, GOLD], [guess, None]) == pytest.approx(
        {"uas": 50, "las": 100 / 3, "uas_with_punctuation": 37.5, "las_with_punctuation": 25}
    )


def test_escapes_and_kinds_of_space_do_not_part_words():
    check_alignment([GOLD], [WORDS], "gold")


@pytest.mark.parametrize(
    ("sentences", "message"),
    [
        ([["A", *WORDS[1:]]], "gold, line 3: word 1 of sentence 1 is 'a' here, but 'A'"),
        ([WORDS[:3]], "word 4 of sentence 1 is '.' here, but missing"),
        ([[*WORDS, "e"]], "word 5 of sentence 1 is missing here"),
        ([WORDS, WORDS], "gold: the number of sentences is 1 here, but 2"),
    ],
)
def test_other_sentences_are_refused(sentences, message):
    with pytest.raises(RnngError, match=message):
        check_alignment([GOLD], sentences, "gold")
