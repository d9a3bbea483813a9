"""Cutting raw text into passages, and labelling them."""

import gzip
import logging
import lzma

import pytest
from filelock import FileLock
from toy import toy_text

import rnng
from rnng import RnngError
from rnng.lm.loading import open_model
from rnng.lm.reader import Reader
from rnng.teaching import raw_text
from rnng.teaching.labelling import Labeller
from rnng.teaching.raw_text import passages_of, survey

TREEBANK = {"the": 10, "cat": 10}


@pytest.fixture(autouse=True)
def short_passages(monkeypatch):
    monkeypatch.setattr(raw_text, "_PASSAGE", 200)


@pytest.fixture
def file(tmp_path):
    (tmp_path / "raw.txt").write_text(toy_text(60, seed=5))
    return tmp_path / "raw.txt"


@pytest.fixture
def labeller(trained, tmp_path):
    teacher = Reader.of(open_model(trained("discriminative")), "parse", {"max_tokens": 20})
    return Labeller(teacher, "english", {("a", "cat", "sleeps", ".")}, tmp_path / "trees")


def test_passages_lose_no_line_and_split_no_wrapped_sentence(tmp_path):
    lines = ["the hungry cat", "sees a dog."] * 40
    (tmp_path / "raw.txt").write_text("\n".join(lines))
    passages = list(passages_of(tmp_path / "raw.txt", "utf-8"))
    assert [line for one in passages for _, line in one.lines] == lines
    assert len(passages) > 3 and all(one.text.endswith(".") for one in passages)


def test_text_with_no_stop_is_still_cut(tmp_path):
    (tmp_path / "raw.txt").write_text("the cat\n" * 500)
    assert max(len(one.text) for one in passages_of(tmp_path / "raw.txt", "utf-8")) < 410


def test_a_larger_share_holds_a_smaller_one(file):
    small, large, whole = (survey([file], "utf-8", TREEBANK, n).words for n in (100, 250, None))
    assert small.keys() < large.keys() < whole.keys()
    assert 100 <= sum(small.values()) < 200


@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".xz", lzma)])
def test_compression_and_line_ends_change_nothing(file, suffix, module):
    other = file.with_suffix(suffix)
    other.write_bytes(module.compress(file.read_text().replace("\n", "\r\n").encode("utf-8-sig")))
    plain, packed = (survey([one], "utf-8", TREEBANK, None).words for one in (file, other))
    assert packed == plain


@pytest.mark.parametrize(
    ("text", "message"), [("我喜欢猫。" * 50, "other.txt: .* Han script"), ("A cat.", "too few")]
)
def test_useless_text_is_refused(tmp_path, text, message):
    (tmp_path / "other.txt").write_text(text, encoding="utf-8")
    with pytest.raises(RnngError, match=message):
        survey([tmp_path / "other.txt"], "utf-8", TREEBANK, None)


def test_what_is_left_out_is_counted(labeller, file, caplog):
    file.write_text(f"a cat sleeps.\n\nthe dog sees a barn.\n\n{'big ' * 30}cat.\n\na cat sleeps.")
    with caplog.at_level(logging.INFO, "rnng"):
        labelled = labeller.label(survey([file], "utf-8", TREEBANK, None))
    (tree,) = rnng.read_trees(list(labelled))
    assert (" ".join(tree.words()), sum(labelled.values())) == ("the dog sees a barn .", 6)
    assert "2 in the dev trees, 1 too long, 0 not parsed" in caplog.text


def test_only_what_is_missing_is_labelled_again(labeller, file):
    text = survey([file], "utf-8", TREEBANK, None)
    first = labeller.label(text)
    lost, kept, *_ = first
    content, stamp = lost.read_bytes(), kept.stat().st_ino
    lost.unlink()
    assert labeller.label(text) == first
    assert (lost.read_bytes(), kept.stat().st_ino) == (content, stamp)


def test_a_passage_that_another_process_holds_is_left_until_last(labeller, file, monkeypatch):
    text, order, label = survey([file], "utf-8", TREEBANK, None), [], Labeller._trees
    digests = [passage.digest for passage in text]
    labeller.folder.mkdir()
    lock = FileLock(labeller.folder / f".{digests[0]}.mrg.lock")

    def watched(self, passage):
        order.append(passage.digest)
        if passage.digest == digests[-1]:
            lock.release()  # as if its holder had been killed
        return label(self, passage)

    monkeypatch.setattr(Labeller, "_trees", watched)
    lock.acquire()
    labeller.label(text)
    assert order == [*digests[1:], digests[0]]
