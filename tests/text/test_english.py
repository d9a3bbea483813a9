import pytest
from hypothesis import given
from hypothesis import strategies as st

from rnng.text.english import tokenise


def spaced(line, split_hyphens=True):
    return " ".join(token.text for token in tokenise(line, split_hyphens=split_hyphens))


CASES = [
    ("The cat sleeps.", "The cat sleeps ."),
    ("I don't, can't, won't and cannot", "I do n't , ca n't , wo n't and can not"),
    ("She’s gonna say they shouldn’t’ve", "She ’s gon na say they should n’t ’ve"),
    ("DON'T, 'tis dont", "DO N'T , 't is do nt"),
    ("wannabe cannoli", "wannabe cannoli"),
    ("the dog's and the cats' tea", "the dog 's and the cats ' tea"),
    ("O'Neill's goin' at six o'clock", "O'Neill 's goin' at six o'clock"),
    ("get 'em in the '90s", "get 'em in the '90s"),
    ("“Say ‘maybe’,” he said", "“ Say ‘ maybe ’ , ” he said"),
    ("\"Say 'so'.\"", "\" Say ' so ' . \""),
    ("Dr. J. R. Lee, Ph.D., et al.", "Dr. J. R. Lee , Ph.D. , et al."),
    ("We left the U.S.", "We left the U.S."),
    ("the U.S.'s tea, etc.", "the U.S. 's tea , etc."),
    ("So do I. No. Take No. 5.", "So do I . No . Take No. 5 ."),
    ("It sat.Then it ran", "It sat . Then it ran"),
    ("1. Pay $1,200.50 or 5%.", "1. Pay $ 1,200.50 or 5 % ."),
    ("US$3, €4 and -0.5 or .05", "US$ 3 , € 4 and -0.5 or .05"),
    ("5km by 9:30pm on 9/11, 1,2", "5 km by 9:30 pm on 9/11 , 1 , 2"),
    ("the 3rd of the 1990s", "the 3rd of the 1990s"),
    ("Call 555-0100 at AT&T", "Call 555-0100 at AT&T"),
    ("(see https://example.org/a-b?c=1).", "( see https://example.org/a-b?c=1 ) ."),
    ("Ask a.b-c@example.org, @me or #tea.", "Ask a.b-c@example.org , @me or #tea ."),
    ("Good:) bad :-( Note:Do", "Good :) bad :-( Note : Do"),
    ("Well...no…what?!", "Well ... no … what ?!"),
    ("one--two—three–four", "one -- two — three – four"),
    ("[a] {b}", "[ a ] { b }"),
    ("cafe\u0301's soft\u00adware", "cafe\u0301 's soft\u00adware"),
    ("hi👩🏽\u200d🔬🇮🇸🇯🇵❤\ufe0f!", "hi 👩🏽\u200d🔬 🇮🇸 🇯🇵 ❤\ufe0f !"),
    ("a\u00a0b\u200bc \u200b d", "a b c d"),
    ("", ""),
]


@pytest.mark.parametrize("split_hyphens", [True, False])
@pytest.mark.parametrize(("line", "tokens"), CASES)
def test_cases(line, tokens, split_hyphens):
    assert spaced(line, split_hyphens) == tokens


@pytest.mark.parametrize("tokens", [tokens for _, tokens in CASES])
def test_tokenised_text_is_left_alone(tokens):
    assert spaced(tokens) == tokens


@pytest.mark.parametrize(
    ("word", "tokens"),
    [
        ("well-known", "well - known"),
        ("10-year-old", "10 - year - old"),
        ("U.S.-based", "U.S. - based"),
        ("non-profit-making", "non-profit - making"),
        ("rent-a-car", "rent - a - car"),
        ("and/or", "and / or"),
        ("E-mail", "E-mail"),
        ("co-author", "co-author"),
    ],
)
def test_hyphens(word, tokens):
    assert spaced(word) == tokens
    assert spaced(word, split_hyphens=False) == word


@given(st.sampled_from(CASES), st.sampled_from(CASES))
def test_later_words_leave_earlier_tokens_alone(first, second):
    before = tokenise(first[0], split_hyphens=True)
    assert tokenise(f"{first[0]} {second[0]}", split_hyphens=True)[: len(before)] == before
