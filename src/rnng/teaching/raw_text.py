"""Raw text, cut into passages that can be labelled one at a time and in any order."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rnng.errors import RnngError
from rnng.io.files import PathLike, display_name, read_lines
from rnng.messages import option
from rnng.text.prose import ends_in_stop
from rnng.text.scripts import count_scripts, strange_script

_PASSAGE = 120_000  # characters: enough sentences to batch by length, and seconds of work to lose
_SAMPLE = 5_000  # characters of each passage, by which a file's script is judged
_LEAST_SHARE = 0.5  # of the treebank's size; with less raw text, a model gains next to nothing


class Passage(NamedTuple):
    path: PathLike
    lines: list[tuple[int, str]]  # with their numbers

    @property
    def text(self) -> str:
        return "\n".join(line for _, line in self.lines)

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:24]


def passages_of(path: PathLike, encoding: str) -> Iterator[Passage]:
    """A passage ends where a line and a sentence end together, unless that is very long coming."""
    lines: list[tuple[int, str]] = []
    size = 0
    for number, line in read_lines(path, encoding):
        lines.append((number, line))
        size += len(line) + 1
        if size > 2 * _PASSAGE or (size > _PASSAGE and (not line.strip() or ends_in_stop(line))):
            yield Passage(path, lines)
            lines, size = [], 0
    if lines:
        yield Passage(path, lines)


@dataclass(frozen=True)
class RawText:
    """The passages to learn from. Their files are read again at each pass, and never held."""

    files: Sequence[PathLike]
    encoding: str
    words: dict[str, int]  # about how many are in each passage, by its digest

    def __iter__(self) -> Iterator[Passage]:
        for path in self.files:
            yield from (one for one in passages_of(path, self.encoding) if one.digest in self.words)


def survey(
    files: Sequence[PathLike], encoding: str, treebank: Mapping[str, int], most_words: int | None
) -> RawText:
    """Read the files through, and refuse text that is of no use beside a treebank of these words.

    Words are estimated from characters, since not every script parts them by spaces. With
    `most_words`, passages are taken in the order of their digests, which is as good as random.
    So a larger share holds a smaller one, and finds it already labelled.
    """
    in_treebank = sum(treebank.values())
    word_length = sum(len(word) * count for word, count in treebank.items()) / in_treebank
    familiar, sizes = count_scripts(treebank), dict[str, int]()
    for path in files:
        sample: Counter[str] = Counter()
        for passage in passages_of(path, encoding):
            sizes[passage.digest] = round(sum(map(len, passage.text.split())) / word_length)
            sample.update(passage.text[:_SAMPLE])
        if script := strange_script(count_scripts(sample), familiar):
            raise RnngError(
                f"{display_name(path)}: this text is in {script} script, "
                f"and the treebank is in {familiar.most_common(1)[0][0]}. "
                f"Give {option('raw')} text in the treebank's language."
            )
    chosen, total = {}, 0
    for digest in sorted(sizes):
        if most_words is None or total < most_words:
            chosen[digest] = sizes[digest]
            total += sizes[digest]
    if total < _LEAST_SHARE * in_treebank:
        raise RnngError(
            f"About {total:,} words of raw text are too few to matter beside the treebank's "
            f"{in_treebank:,}. Give {option('raw')} several times as many as that, or drop it."
        )
    return RawText(files, encoding, chosen)
