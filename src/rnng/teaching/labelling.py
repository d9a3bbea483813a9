"""A teacher parses raw text, passage by passage, into files of trees in the cache."""

import json
import logging
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from rnng.errors import RnngError
from rnng.io.claims import trying_turn
from rnng.io.progress import Bar
from rnng.io.saving import write_atomically
from rnng.lm.reader import Reader
from rnng.teaching.raw_text import Passage, RawText
from rnng.text.languages import Tokeniser
from rnng.text.prose import from_prose
from rnng.text.vocabulary import comparable

logger = logging.getLogger(__name__)

_LEFT_OUT = "in the dev trees", "too long", "not parsed"


Labelled = dict[Path, int]
"""Files of trees, in no order of the text's, and the words in each."""


@dataclass(frozen=True)
class Labeller:
    """A passage's file holds a tree a line, below a comment that counts what became of it."""

    teacher: Reader  # whose `max_tokens` says which sentences are too long
    tokeniser: Tokeniser
    dev: Collection[tuple[str, ...]]  # its sentences, as `comparable` gives them
    folder: Path

    def label(self, text: RawText) -> Labelled:
        """Label whatever is not in the folder yet.

        Processes that share the folder share the work: each takes the next passage that nobody
        holds, and then waits for any that others still have.
        """
        self.folder.mkdir(parents=True, exist_ok=True)
        sizes = {self._file(digest): words for digest, words in text.words.items()}

        def done() -> int:
            return sum(words for file, words in sizes.items() if file.exists())

        total = sum(sizes.values())
        style = {"unit": " words", "unit_scale": True, "smoothing": 0}
        with Bar(desc="labelling", total=total, initial=done(), **style) as bar:
            for wait in False, True:
                for passage in () if all(map(Path.exists, sizes)) else text:
                    file = self._file(passage.digest)
                    with trying_turn(file, wait) as is_ours:
                        if is_ours and not file.exists():
                            write_atomically(file, self._trees(passage).encode())
                            bar.update(done() - bar.n)
        return _sum_up(list(sizes))

    def _file(self, digest: str) -> Path:
        return self.folder / f"{digest}.mrg"

    def _trees(self, passage: Passage) -> str:
        model, limit = self.teacher.model, self.teacher.options.max_tokens
        sentences = from_prose(passage.lines, passage.path, self.tokeniser, limit)
        counts: Counter[str] = Counter()
        lines = []
        for result in self.teacher.finish(list(model.prepare([sentences], self.teacher.request))):
            words = result.sentence.words
            if result.sentence.refusal:
                counts["too long"] += 1
            elif comparable(words) in self.dev:
                counts["in the dev trees"] += 1
            elif not result.parses:
                counts["not parsed"] += 1
            else:
                counts.update(sentences=1, words=len(words))
                lines.append(f"{result.parses[0].tree}\n")
        return f"# {json.dumps(counts)}\n{''.join(lines)}"


def _sum_up(files: list[Path]) -> Labelled:
    counts: Counter[str] = Counter()
    labelled = {}
    for file in files:
        if not file.exists():
            raise RnngError("The raw text changed while it was being labelled. Run this again.")
        with file.open(encoding="utf-8") as lines:
            own = Counter(json.loads(lines.readline().removeprefix("#")))
        counts += own
        labelled[file] = own["words"]
    left_out = ", ".join(f"{counts[why]:,} {why}" for why in _LEFT_OUT)
    if not counts["sentences"]:
        raise RnngError(f"No sentence of the raw text is left: {left_out}. Give running text.")
    logger.info(
        f"Labelled {counts['words']:,} words in {counts['sentences']:,} sentences. "
        f"Sentences left out: {left_out}."
    )
    return labelled
