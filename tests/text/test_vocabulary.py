import unicodedata

import pytest

from rnng.text.unknown import unknown_class
from rnng.text.vocabulary import Vocabulary


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("Zorbing", "UNK-INITC-ing"),
        ("blorfs", "UNK-LC-s"),
        ("glorpus", "UNK-LC"),
        ("3-D", "UNK-CAPS-NUM-DASH"),
        ("1987", "UNK-NUM"),
        ("Cat", "UNK-INITC-KNOWNLC"),
        ("McGlorp", "UNK-CAPS"),
        ("iPhone", "UNK-LC"),
        ("oddly", "UNK-LC-ly"),
        ("***", "UNK"),
        ("抗体", "UNK-HAN-2"),
        ("中华人民共和国", "UNK-HAN-4"),
        ("三十五个", "UNK-HAN-NUM"),
        ("１９８７年", "UNK-HAN-NUM"),
        ("トロッコ", "UNK-KATA-4"),
        ("転がる", "UNK-HAN-KANA-る"),
    ],
)
def test_unknown_classes(word, expected):
    assert unknown_class(word, {"cat"}) == expected


def symbols(vocabulary, text):
    return [vocabulary.symbols[number] for number in vocabulary.encode(text.split())]


def test_rare_words_become_classes_and_unseen_classes_fall_back():
    vocabulary = Vocabulary.build(["cat", "cat", "dog", "running"], min_count=2)
    assert vocabulary.counts == {"cat": 2, "UNK-LC": 1, "UNK-LC-ing": 1, "UNK": 0}
    assert symbols(vocabulary, "cat dog flying blorfs 1987 猫") == [
        *["cat", "UNK-LC", "UNK-LC-ing", "UNK-LC", "UNK", "UNK"]
    ]
    assert vocabulary.unknown(["cat", "dog"]) == [False, True]


def test_typography_changes_no_number():
    vocabulary = Vocabulary.build(["café", "n't", '"', "(", "-LSB-"], min_count=1)
    typed = f"{unicodedata.normalize('NFD', 'café')} n’t “ ” -LRB- [ ca\u00adfé"
    assert symbols(vocabulary, typed) == ["café", "n't", '"', '"', "(", "[", "café"]


def test_a_mark_that_the_model_lacks_takes_its_other_spelling():
    vocabulary = Vocabulary.build(['"', "'", "...", "--"], min_count=1)
    assert symbols(vocabulary, "`` ` … — ''") == ['"', "'", "...", "--", '"']


def test_quotes_take_the_penn_treebanks_spelling_where_the_model_has_only_that():
    vocabulary = Vocabulary.build(["``", "''", "a"], min_count=1)
    assert symbols(vocabulary, '" a " “ a ”') == ["``", "a", "''"] * 2
    assert vocabulary.encode(["a", ".", "”"]) == vocabulary.encode(["a", ".", '"'])
    assert symbols(vocabulary, 'a . "')[-1] == "''"
