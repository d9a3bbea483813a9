"""Reading what other programs have learnt about words: Brown clusters and word vectors."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from rnng.errors import RnngError
from rnng.io.files import PathLike, display_name, is_count, locate, read_lines

Vector = NDArray[np.float32]
Row = tuple[int, list[str]]  # a line's number and its fields

_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_LARGEST = float(np.finfo(np.float32).max)


def read_clusters(path: PathLike, encoding: str = "utf-8") -> dict[str, str]:
    """Each word's bit string, from lines of bit string, word and count, separated by tabs."""
    clusters: dict[str, str] = {}
    for number, line in read_lines(path, encoding):
        if not line.strip():
            continue
        bits, word = _parse_cluster(line, locate(path, number))
        if clusters.setdefault(word, bits) != bits:
            raise RnngError(
                f"{locate(path, number)}: {word!r} is in cluster {bits} here and in "
                f"{clusters[word]} above. Keep one of the two lines."
            )
    if not clusters:
        raise RnngError(
            f"{display_name(path)}: no clusters. Give lines of bit string, word and count."
        )
    return clusters


def _parse_cluster(line: str, place: str) -> tuple[str, str]:
    remedy = "Write a bit string, a word and its count, separated by tabs."
    fields = _split(line)
    if len(fields) > 3 and "\t" in line:  # between tabs, a word may hold spaces
        fields = [field.strip(" ") for field in line.split("\t") if field.strip(" ")]
    if len(fields) != 3:
        raise RnngError(f"{place}: expected 3 fields, found {len(fields)}. {remedy}")
    bits, word, count = fields
    if bits.strip("01"):
        raise RnngError(f"{place}: {bits!r} is not a string of 0s and 1s. {remedy}")
    if not count.isdecimal():
        raise RnngError(f"{place}: {count!r} is not a count. {remedy}")
    return bits, word


def read_vectors(path: PathLike, encoding: str = "utf-8") -> tuple[list[str], NDArray[np.float32]]:
    """The words of a word2vec or GloVe text file, and their vectors: [words, dimensions].

    A repeated word keeps its first vector.
    """
    vectors: dict[str, Vector] = {}
    for word, vector in _entries(path, encoding):
        vectors.setdefault(word, vector)
    if not vectors:
        raise RnngError(f"{display_name(path)}: no vectors. Give a word2vec or GloVe text file.")
    return list(vectors), np.stack(list(vectors.values()))


def _entries(path: PathLike, encoding: str) -> Iterator[tuple[str, Vector]]:
    rows = ((number, _split(line)) for number, line in read_lines(path, encoding) if line.strip())
    if (first := next(rows, None)) is None:
        return
    number, fields = first
    if len(fields) == 2 and all(map(is_count, fields)):
        yield from _word2vec_entries(path, first, rows)
    else:  # GloVe has no header, so its first vector sets the length of the rest
        dimensions = len(fields) - 1
        for row in chain([first], rows):
            yield _parse_vector(path, row, dimensions, set_at=number)


def _word2vec_entries(
    path: PathLike, header: Row, rows: Iterator[Row]
) -> Iterator[tuple[str, Vector]]:
    number, fields = header
    promised, dimensions = map(int, fields)
    found = 0
    try:
        for row in rows:
            yield _parse_vector(path, row, dimensions, set_at=number)
            found += 1
    except RnngError as error:
        if found:
            raise
        # The binary format has the same header, and fails at the first vector.
        raise RnngError(f"{error} If this is binary word2vec, save it as text first.") from None
    if found != promised:
        raise RnngError(
            f"{locate(path, number)}: the header promises {promised:,} vectors, but the file "
            f"holds {found:,}. Fetch it again, or correct the header if you cut it on purpose."
        )


def _parse_vector(path: PathLike, row: Row, dimensions: int, set_at: int) -> tuple[str, Vector]:
    """A word and its vector, whose length is the one that line `set_at` gave."""
    number, fields = row
    place, remedy = locate(path, number), "Write a word and then its numbers, separated by spaces."
    if not dimensions:
        raise RnngError(f"{locate(path, set_at)}: a vector with no numbers. {remedy}")
    word, values = fields[:-dimensions], fields[-dimensions:]
    # A word may hold spaces (". . ."), but a number after one means that the vector is too long.
    if not word or any(map(_NUMBER.fullmatch, word[1:])):
        raise RnngError(
            f"{place}: expected {dimensions} numbers after the word, as line {set_at} says, "
            f"but found {len(fields) - 1}. Correct whichever line is wrong."
        )
    return " ".join(word), np.array([_parse_value(value, place) for value in values], np.float32)


def _parse_value(text: str, place: str) -> float:
    try:
        value = float(text)
    except ValueError:
        raise RnngError(
            f"{place}: {text[:40]!r} is not a number. Write a word and then numbers such as -0.25."
        ) from None
    if not abs(value) <= _LARGEST:  # false of nan too
        raise RnngError(f"{place}: {text!r} is not a finite 32-bit number. Correct this vector.")
    return value


def _split(line: str) -> list[str]:
    """Fields between spaces and tabs only: published vocabularies hold no-break spaces."""
    return [field for field in line.replace("\t", " ").split(" ") if field]
