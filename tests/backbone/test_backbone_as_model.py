"""A causal language model behind every command, with and without context."""

import json
import math
import pickle

import numpy as np
import pandas
import pytest
import torch
from tiny_backbone import KINDS
from toy import toy_trees

import rnng
from rnng import RnngError
from rnng.backbone.loading import open_backbone
from rnng.text.sentences import from_line

A, B, C = "The cat sees a dog.", "A hungry horse didn't sleep.", "The barn likes a cat."


@pytest.fixture(scope="module")
def folder(saved_backbone):
    return saved_backbone()


@pytest.fixture(scope="module")
def model(folder):
    return rnng.load(folder)


@pytest.fixture(scope="module")
def bits(folder):
    """Each token's surprisal in one line, straight from the backbone."""
    backbone = open_backbone(folder)

    def read(*sentences):
        (reading,) = backbone.read([[from_line(" ".join(sentences), "", "english", 999)]])
        return (-reading.log_probs / math.log(2)).tolist()

    return read


def close(values):
    return pytest.approx(values, abs=1e-3)


def column(rows, name="surprisal"):
    return [row[name] for row in rows]


def words_table(**texts):
    rows = [(name, word) for name, text in texts.items() for word in " ".join(text).split()]
    return pandas.DataFrame(rows, columns=["item", "word"])


def totals(frame, by="item"):
    return frame.groupby(by, sort=False).surprisal.sum().tolist()


def test_the_command_gives_tokens_settings_and_a_free_ending(folder, run, bits):
    found = json.loads(run("surprisal", "-m", folder, "-t", B, "--eos", "--json").stdout)
    assert column(found["rows"], "token")[3:] == ["did", "n't", "sleep", ".", "</s>"]
    assert column(found["rows"]) == close([*bits(B), 0])
    stated = {"model": str(folder), "context": "sentence", "backbone_revision": None}
    assert found["settings"].items() >= stated.items()
    assert json.loads(run("info", "-m", folder, "--json").stdout)["window"] == 32
    assert "End of text" in run("predict", "-m", folder, "-t", "The cat").stdout


def test_prose_is_one_text_and_each_line_is_one(model, folder, run, bits):
    prose = f"{A} {B}\n\n{C}"
    assert column(model.surprisal(prose, input="prose")) == close(bits(A) + bits(B) + bits(C))
    assert column(model.surprisal(prose, input="prose", context="text")) == close(bits(A, B, C))
    lines = f"{A}  {B}\n\n{C}\n"
    output = run("surprisal", "-m", folder, "--context", "text", "--offsets", "--json", stdin=lines)
    found = json.loads(output.stdout)
    assert column(found["rows"]) == close(bits(f"{A}  {B}") + bits(C))
    assert sorted(set(column(found["rows"], "sentence_id"))) == [1, 2, 4]
    assert all(lines[r["start"] : r["end"]] == r["token"] for r in found["rows"][:-6])
    assert found["settings"]["context"] == "text"


def test_batches_and_workers_change_nothing(model):
    texts = [f"{A} {B} {C} {A}", B, "", f"{A} {C}"] * 2
    expected = [row for text in texts for row in column(model.surprisal(text, context="text"))]
    try:
        for threads, size in (1, 1), (1, 3), (2, None):
            torch.set_num_threads(threads)
            assert column(model.surprisal(texts, context="text", batch_size=size)) == close(
                expected
            )
    finally:
        torch.set_num_threads(1)


def test_a_recurring_sentence_is_scored_in_each_of_its_contexts(model, bits):
    texts = {"one": [A, C], "two": [B, C], "three": [C], "again": [A, C]}
    frame, layout = words_table(**texts), {"column": "word", "group": "item"}
    expected = [sum(bits(*text)) for text in texts.values()]
    assert totals(model.surprisal(frame, **layout, context="text")) == close(expected)
    apart = [sum(sum(bits(sentence)) for sentence in text) for text in texts.values()]
    assert totals(model.surprisal(frame, **layout)) == close(apart)

    interleaved = frame.iloc[frame.groupby("item").cumcount().argsort(kind="stable")]
    assert totals(model.surprisal(interleaved, **layout, context="text")) == close(expected)
    frame["number"] = frame.word.str.endswith(".").shift(fill_value=False).cumsum()
    numbered = model.surprisal(frame, **layout, sentence="number", context="text")
    assert totals(numbered) == close(expected)


def test_a_subject_never_has_the_last_subjects_reading_as_context(model, bits, caplog):
    once, layout = words_table(story=[A, B]), {"column": "word", "group": "item"}
    twice = pandas.concat([once, once], ignore_index=True)
    assert totals(model.surprisal(twice, **layout, context="text")) == close([2 * sum(bits(A, B))])
    assert not caplog.text
    with pytest.raises(RnngError, match="row 10: this sentence all but repeats an earlier one"):
        model.surprisal(twice[:-1], **layout, context="text")


def test_a_cell_of_sentences_is_a_text_unless_cells_are_grouped(model, bits):
    cells = [f"{A} {B}", C, A, A]
    frame = pandas.DataFrame({"row": range(4), "item": [1, 1, 2, 2], "text": cells})
    alone = model.surprisal(frame, column="text", context="text")
    assert totals(alone, "row") == close([sum(bits(cell)) for cell in cells])
    grouped = model.surprisal(frame, column="text", group="item", context="text")
    assert totals(grouped) == close([sum(bits(A, B, C)), 2 * sum(bits(A))])


def test_a_suite_tells_contexts_and_spacings_apart(model, bits, tmp_path):
    pairs = [(f"{A} {C}", f"{B} {C}"), ("a cat, a dog", "a cat , a dog")]
    pandas.DataFrame(pairs, columns=["good", "bad"]).to_csv(tmp_path / "pairs.csv", index=False)
    for context in "sentence", "text":
        regions = model.suite(tmp_path / "pairs.csv", items=True, context=context)["regions"]
        expected = [value for pair in pairs for text in pair for value in (sum(bits(text)), 0)]
        assert column(regions) == close(expected)


def test_regions_are_read_without_a_space_before_punctuation(model, bits, tmp_path):
    parts = ["The cat", ", a dog .", "A barn"]
    regions = [{"region_number": n, "content": text} for n, text in enumerate(parts, 1)]
    suite = {
        "meta": {"name": "s", "metric": "sum"},
        "predictions": [{"type": "formula", "formula": "(1;%a%) > 0"}],
        "items": [{"item_number": 1, "conditions": [{"condition_name": "a", "regions": regions}]}],
    }
    (tmp_path / "s.json").write_text(json.dumps(suite))
    typed = bits("The cat, a dog. A barn")
    for context in "sentence", "text":
        found = model.suite(tmp_path / "s.json", items=True, context=context)["regions"]
        assert column(found) == close([sum(typed[:2]), sum(typed[2:6]), sum(typed[6:])])


def test_each_treebank_file_is_a_text(model, bits, tmp_path):
    files = [tmp_path / "a.mrg", tmp_path / "b.mrg"]
    texts = []
    for seed, file in enumerate(files):
        file.write_text(toy_trees(5, seed))
        texts.append([" ".join(tree.words()[:-1]) + "." for tree in rnng.read_trees(file)])
    whole = [value for text in texts for value in bits(*text)]
    apart = [value for text in texts for sentence in text for value in bits(sentence)]
    for context, expected in ("text", whole), ("sentence", apart):
        scores = model.evaluate(files, context=context)
        assert (math.log2(scores["perplexity"]), scores["f1"]) == (close(np.mean(expected)), None)


def test_a_refused_sentence_has_no_values_but_is_still_context(model, bits):
    for context, expected in ("text", bits(B, C)[7:]), ("sentence", bits(C)):
        rows = model.surprisal(f"{B} {C}", input="prose", context=context, max_tokens=6)
        assert column(rows)[:7] == [None] * 7
        assert column(rows)[7:] == close(expected)


def test_states_and_measures(model, tmp_path):
    rows = model.surprisal([A, B], measures="all", eos=True, states=tmp_path / "states.npy")
    states = np.load(tmp_path / "states.npy")
    ends = [token == "</s>" for token in column(rows, "token")]
    assert states.shape == (len(rows), 16)
    assert np.isnan(states).any(1).tolist() == ends
    assert [value is None for value in column(rows, "next_entropy")] == ends
    chances = np.exp(model.start("The cat")._prefix.next_log_probs())
    chances = chances[chances > 0]
    assert rows[1]["next_entropy"] == close(-chances @ np.log2(chances))


def test_rows_of_japanese_have_no_spaces_and_no_correction(saved_backbone):
    from transformers import AutoModelForCausalLM, AutoTokenizer

    folder, rows = saved_backbone(), ["犬", "が", "走る", "。"]
    pieces = torch.tensor([0, *AutoTokenizer.from_pretrained(folder).encode("".join(rows))])
    logits = AutoModelForCausalLM.from_pretrained(folder)(pieces[None]).logits[0, :-1].detach()
    nats = torch.nn.functional.cross_entropy(logits, pieces[1:], reduction="none")
    expected = [part.sum().item() for part in nats.split([len(row.encode()) for row in rows])]
    scored = rnng.load(folder).surprisal(
        pandas.DataFrame({"word": rows}), column="word", unit="nats"
    )
    assert scored.surprisal.tolist() == close(expected)


def test_a_character_that_the_tokeniser_lacks_is_unknown(saved_backbone):
    model = rnng.load(saved_backbone("llama"))
    assert column(model.surprisal("a 猫 sleeps"), "unknown") == [0, 1, 0]
    assert model.start("a 猫").unknown
    assert "unknown" not in rnng.load(saved_backbone()).surprisal("a 猫 sleeps")[0]


@pytest.mark.parametrize("line", ["cat", "猫 cat"])
def test_sentencepiece_adds_no_space_between_sentences_that_have_none(saved_backbone, line):
    splitter = open_backbone(saved_backbone("llama")).splitter
    sentence = from_line(line, "", "english", 9)
    joined = splitter.split(sentence._replace(gaps=["", *sentence.gaps[1:]]), opens_text=False)
    assert [*splitter.encode("."), *joined.pieces] == splitter.encode(f".{line}")
    assert joined.unknown == splitter.split(sentence).unknown


def test_fed_tokens_add_up_to_the_surprisal_of_the_text(model, bits):
    state, total = model.start(), 0
    assert (state.surprisal, state.parses()) == (None, [])
    for word, typed in ("the", "the"), ("cat", "the cat"), (",", "the cat,"), ("a", "the cat, a"):
        state = state.feed(word)
        total += state.surprisal
        assert total == close(sum(bits(typed)))
    assert model.start("the cat ,").surprisal == close(bits("the cat ,")[-1])
    assert model.start("the cat ,").feed("a").surprisal == close(bits("the cat , a")[-1])


@pytest.mark.parametrize("kind", KINDS)
def test_the_next_pieces_sum_to_one_and_only_words_are_listed(saved_backbone, kind):
    model = rnng.load(saved_backbone(kind))
    for text in "", "the cat", " ".join([A] * 9):
        state = model.start(text)
        assert np.exp(state._prefix.next_log_probs()).sum() == pytest.approx(1)
        words = [word for word, _ in state.next_words(None)]
        assert len(set(words)) == len(words)
    assert {"cat", ".", "</s>"} <= set(words)


def test_spacy_reads_a_document_as_typed(folder, bits):
    spacy = pytest.importorskip("spacy")
    nlp = spacy.blank("en")
    nlp.add_pipe("rnng", config={"model": str(folder), "options": {"context": "text"}})
    first, second = nlp.pipe([f"{A}\n{B}", "a cat , a dog"])
    assert [token._.surprisal for token in first if not token.is_space] == close(bits(A, B))
    assert [token._.surprisal for token in second] == close(bits("a cat , a dog"))


def test_a_model_can_be_sent_to_another_process(model):
    assert pickle.loads(pickle.dumps(model)).surprisal("a <s>") == model.surprisal("a <s>")


def test_what_needs_a_grammar_is_refused_in_a_line(folder, toy, run, tmp_path):
    commands = [
        ["parse", "-t", A],
        ["sample"],
        ["report", "-t", A, "-o", tmp_path / "page.html"],
        ["analyze", toy / "dev.mrg", "--out", tmp_path / "out"],
        ["surprisal", "-t", A, "--measures", "entropy"],
        ["surprisal", "-t", A, "--beam", 5],
    ]
    for command in commands:
        (line,) = run(*command, "-m", folder, status=1).output.splitlines()
        assert str(folder) in line


def test_int8_is_refused_where_it_cannot_apply(model, trained, run, monkeypatch):
    command = "surprisal", "-t", A, "-m", trained("ngram"), "--precision", "int8"
    assert "is for a pretrained language model" in run(*command, status=1).output
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "DEFAULT")
    with pytest.raises(RnngError, match="needs an x86 CPU"):
        model.surprisal(A, precision="int8")


def test_a_model_that_cannot_use_context_refuses_it_by_name(model, trained, run):
    output = run("surprisal", "-t", A, "-m", trained("ngram"), "--context", "text", status=1).output
    assert "cannot use --context text" in output
    with pytest.raises(RnngError, match="context"):
        model.surprisal(A, context="story")
    with pytest.raises(RnngError, match="not to predict words"):
        model.start(A, context="text")
