import re

import numpy as np
import pytest

from rnng.errors import RnngError
from rnng.text.word_files import read_clusters, read_vectors

CLUSTERS = "0\tthe\t9\n010\tcafé\t3\n010\t1990\t2\n"
GLOVE = "the 0.5 -1\n1990 2e-1 3\ncafé 0 .25\n"
WORD2VEC = "3 2\n" + GLOVE
VECTORS = np.array([[0.5, -1], [0.2, 3], [0, 0.25]], np.float32)

AS_SAVED = {
    "plain": lambda text: text,
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \t\n"),
    "trailing spaces": lambda text: text.replace("\n", " \n"),
    "no last line end": str.rstrip,
    "spaces": lambda text: re.sub("[ \t]", "   ", text),
    "tabs": lambda text: text.replace(" ", "\t"),
}


@pytest.fixture
def write(tmp_path):
    def write(content):
        path = tmp_path / "words.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.mark.parametrize("form", AS_SAVED)
def test_reads_clusters(write, form):
    clusters = read_clusters(write(AS_SAVED[form](CLUSTERS)))
    assert clusters == {"the": "0", "café": "010", "1990": "010"}


def test_a_clustered_word_may_hold_a_space_or_come_twice(write):
    assert read_clusters(write("01\tNew York\t4\n" * 2)) == {"New York": "01"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", ": no clusters"),
        ("0\tthe\t9\n1\tcat\n", ", line 2: expected 3 fields, found 2"),
        ("0\tthe\tcat\t9\n", ", line 1: expected 3 fields, found 4"),
        ("0 the 9 9\n", ", line 1: expected 3 fields, found 4"),
        ("the\t0\t9\n", ", line 1: 'the' is not a string of 0s and 1s"),
        ("0\t9\tthe\n", ", line 1: 'the' is not a count"),
        ("0\tthe\t9\n\n1\tthe\t2\n", ", line 3: 'the' is in cluster 1 here and in 0 above"),
    ],
)
def test_refuses_malformed_clusters(write, text, message):
    with pytest.raises(RnngError, match=re.escape(f"words.txt{message}")):
        read_clusters(write(text))


@pytest.mark.parametrize("form", AS_SAVED)
@pytest.mark.parametrize("text", [GLOVE, WORD2VEC], ids=["glove", "word2vec"])
def test_reads_vectors(write, text, form):
    words, vectors = read_vectors(write(AS_SAVED[form](text)))
    assert words == ["the", "1990", "café"]
    np.testing.assert_array_equal(vectors, VECTORS, strict=True)


def test_reads_the_named_encoding(write):
    assert "café" in read_clusters(write(CLUSTERS.encode("cp1252")), "cp1252")
    assert "café" in read_vectors(write(WORD2VEC.encode("utf-16")), "utf-16")[0]


@pytest.mark.parametrize("word", [". . .", "at home", "1\xa01/2", "\xa0", "\x85"])
def test_a_word_with_a_vector_may_hold_spaces(write, word):
    words, vectors = read_vectors(write(f"the 1 2\n{word} 3 4\n"))
    assert (words, vectors.tolist()) == (["the", word], [[1, 2], [3, 4]])


def test_a_repeated_word_keeps_its_first_vector(write):
    words, vectors = read_vectors(write("4 1\na 1\na 9\nb 2\nc 3\n"))
    assert (words, vectors.tolist()) == (["a", "b", "c"], [[1], [2], [3]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", ": no vectors"),
        ("0 2\n", ": no vectors"),
        ("a\nb\n", ", line 1: a vector with no numbers"),
        ("a 1 2\nb 1\n", ", line 2: expected 2 numbers after the word, as line 1 says"),
        ("a 1 2\nb 1 2 3\n", ", line 2: expected 2 numbers"),
        ("a 1 x 2\nb 1 2 3\n", ", line 1: 'x' is not a number"),
        ("a 1 2\nb 0,5 2\n", ", line 2: '0,5' is not a number"),
        ("a 1 nan\n", ", line 1: 'nan' is not a finite"),
        ("a 1 -inf\n", ", line 1: '-inf' is not a finite"),
        ("a 1 1e39\n", ", line 1: '1e39' is not a finite"),
        ("3 3\n" + GLOVE, ", line 2: expected 3 numbers"),
        ("3 1\n" + GLOVE, ", line 2: expected 1 numbers"),
        ("4 2\n" + GLOVE, ", line 1: the header promises 4 vectors, but the file holds 3"),
        ("2 2\n" + GLOVE, ", line 1: the header promises 2 vectors, but the file holds 3"),
    ],
)
def test_refuses_malformed_vectors(write, text, message):
    with pytest.raises(RnngError, match=re.escape(f"words.txt{message}")):
        read_vectors(write(text))


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_names_binary_word2vec(write, encoding):
    path = write(b"1 2\nthe " + np.array([0.1, -0.3], "<f4").tobytes() + b"\n")
    with pytest.raises(RnngError, match=r"line 2: .* binary word2vec, save it as text"):
        read_vectors(path, encoding)
