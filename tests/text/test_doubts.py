"""Text that is not what it would be taken for is refused, and ordinary text is not."""

import pytest
from tiny import model_of, tiny_bundle

from rnng import RnngError
from rnng.text.doubts import check_lines


@pytest.fixture(scope="module")
def model():
    return model_of(tiny_bundle("ngram"))


@pytest.mark.parametrize(
    ("text", "options", "refusal"),
    [
        ("WE LEFT THE OLD HOUSE", {}, "all capitals"),
        ("мы ушли из дома", {}, "Cyrillic script, and the model was trained on Latin.*`model`"),
        ("мы ушли из дома", {"batch_size": 1}, "Cyrillic script"),
        ("我们 喜欢 猫", {}, 'Han script.*`model="chinese"`'),
        ("東京 の 大学 へ", {}, 'Han script.*`model="japanese"`'),
        ("a cat " * 30, {"input": "prose"}, "no sentence ends for 60 words"),
    ],
)
def test_text_unlike_the_models_is_refused(model, text, options, refusal):
    with pytest.raises(RnngError, match=refusal):
        model.surprisal(text, **options)
    assert len(model.surprisal(text, as_is=True, **options)) == len(text.split())


@pytest.mark.parametrize(
    "text", ["NASA and the BBC went to 東京", "NASA , IBM and HP", "Αριστοτέλης was wise"]
)
def test_some_capitals_or_foreign_words_are_ordinary(model, text):
    assert len(model.surprisal(text)) == len(text.split())


def test_a_passage_is_one_sentence_only_if_that_is_asked_for(run, trained):
    model, text = model_of(tiny_bundle()), "Bees hum. Wasps do not. Ants dig."
    for call in model.parse, model.surprisal, model.report, lambda one: model.parse([one]):
        with pytest.raises(RnngError, match=r'not one sentence.*`input="prose"`'):
            call(text)
    assert "Ants" in model.parse(text, input="lines").words()
    assert "Lee" in model.parse("We met the Exec. Director Lee there.").words()
    command = "surprisal", "--text", text, "--model", trained("ngram")
    assert "--input prose" in run(*command, status=1).stderr
    assert "Wasps" in run(*command, "--input", "lines").stdout


def test_one_sentence_or_a_fragment_is_judged_too():
    model = model_of(tiny_bundle())
    for call in model.parse, model.start:
        with pytest.raises(RnngError, match="Han script"):
            call("猫")


def test_a_fed_token_holds_no_space(model):
    with pytest.raises(RnngError, match="holds a space"):
        model.start().feed("a b")
    assert model.start(as_is=True).feed("a b").words == ("a b",)


@pytest.mark.parametrize("text", ["Bees hum. Wasps do not.", "The bees that we\nkept have left."])
def test_running_text_is_not_taken_for_lines(run, trained, tmp_path, text):
    (tmp_path / "a.txt").write_text(text)
    command = "surprisal", tmp_path / "a.txt", "--model", trained("ngram")
    refused = run(*command, status=1)
    assert "--input prose" in refused.stderr and "ees" not in refused.stdout
    assert run(*command, "--input", "lines").stdout == run(*command, "--as-is").stdout


@pytest.mark.parametrize(
    ("text", "passages"),
    [
        ("the keys are here\nthe key is here", False),
        ("The keys to the\nThe key to the\nThey are lost.", False),
        ('Dr. Lee left.\n"Why?" Ann asked.\nNo. Go.', False),
        ("the bees hum all day\nthe wasps do not hum\nthe ants dig all day\nI left.", False),
        ("Bees swarm in town hall\neBay bans sale of hives\nWho is next?", False),
        ("The bees swarmed at noon today. Nobody was stung.\nWasps nest.\nAnts dig.", False),
        ("1a. Bees hum.\n1b. Bees hums.", False),
        ("Oh! I see.", False),
        ("Bees hum. Wasps do not.", True),
    ],
)
def test_lines_that_may_be_what_they_seem(text, passages):
    lines = list(enumerate(text.split("\n"), 1))
    assert check_lines(lines, "a.txt", passages=passages, as_is=False) is None
