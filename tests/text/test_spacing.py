import pytest

from rnng.text.spacing import join_tokens, joins

CASES = {
    "I did n't see John 's dog , did you ?": "I didn't see John's dog, did you?",
    "`` We can not , '' she said -LRB- twice -RRB- .": '"We cannot," she said (twice).',
    'He said , " a well - known and / or $ 5 fee . "': 'He said, "a well-known and/or $5 fee."',
    "the dogs ' ' best ' 10 % -LSB- sic -RSB- -- gon na": "the dogs' 'best' 10% [sic] -- gonna",
    '- That is all . "': '- That is all."',
    "a well- fed pre- and post- war th- the l' eau": "a well-fed pre- and post-war th- the l'eau",
    "犬 が New York で 1 , 000 回 走る 。": "犬がNew Yorkで1,000回走る。",
    "We flew to 東 京 today": "We flew to 東京 today",
    "แมว กิน ปลา": "แมวกินปลา",
    "나는 집에 간다 .": "나는 집에 간다.",
    "": "",
}


@pytest.mark.parametrize(("tokenised", "natural"), CASES.items())
def test_tokens_are_joined_as_people_write(tokenised, natural):
    text, tokens = join_tokens(tokenised.split())
    assert text == natural
    assert len(tokens) == len(tokenised.split())
    assert all(text[token.start : token.end] == token.text for token in tokens)
    assert "".join(token.text for token in tokens) == natural.replace(" ", "")


@pytest.mark.parametrize("tokenised", CASES)
def test_a_later_token_changes_no_earlier_space(tokenised):
    words = tokenised.split()
    for end in range(len(words)):
        assert joins(words[:end]) == joins(words)[:end]
