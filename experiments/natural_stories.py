"""How well a measure predicts self-paced reading times in Natural Stories."""

import csv
import math
from collections import Counter
from pathlib import Path

import pandas as pd
from regression import CONTROLS, gains

import rnng
from rnng.text.languages import tokenise
from rnng.text.vocabulary import plain

# The published mean times appear to be one row early: a word's time is in the row before its own.
ALIGNMENTS = {"as published": 0, "shifted": 1}
# Readers pause at commas and at the edges of sentences, and a word's surprisal includes that of its
# punctuation. The second baseline denies surprisal the credit for that.
BASELINES = {"": CONTROLS, ", punctuation controlled": [*CONTROLS, "punctuated", "capitalised"]}


def read_table(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)


def reading_times(words: pd.DataFrame, published: pd.DataFrame, shift: int) -> pd.Series:
    """Each word's mean time. The files spell some words differently, so they join on position."""
    moved = published.assign(zone=published["zone"] + shift)
    return words[["item", "zone"]].merge(moved, how="left", validate="1:1")["meanItemRT"]


def log_frequency(word: str, counts: Counter[str]) -> float:
    """The add-one log count of the word or, as for `didn't`, of its rarest part."""
    parts = [token.text for token in tokenise(plain(word).lower(), "english")]
    return math.log1p(min((counts[p] for p in parts if any(map(str.isalnum, p))), default=0))


def controls(words: pd.DataFrame, trees: list[rnng.Tree]) -> pd.DataFrame:
    """The table with the baselines' columns. Frequencies are those of the trees' words."""
    counts = Counter(plain(word).lower() for tree in trees for word in tree.words())
    return words.assign(
        length=words["word"].str.len(),
        log_frequency=[log_frequency(word, counts) for word in words["word"]],
        punctuated=[float(not word[-1].isalnum()) for word in words["word"]],
        capitalised=[float(word != word.lower()) for word in words["word"]],
    )


class Stories:
    """The corpus in a folder. Frequencies are those of the trees' words."""

    def __init__(self, folder: Path, trees: list[rnng.Tree]) -> None:
        self.words = read_table(folder / "all_stories.tok")
        self._published = read_table(folder / "processed_wordinfo.tsv")
        self._controls = controls(self.words, trees)

    def gains(self, added: dict[str, list[float]]) -> dict[str, pd.Series]:
        """What these columns add for each word, under each alignment and baseline."""
        predictors, found = self._controls.assign(**added), {}
        for alignment, shift in ALIGNMENTS.items():
            times = reading_times(self.words, self._published, shift)
            for baseline, columns in BASELINES.items():
                found[alignment + baseline] = gains(predictors, times, columns, list(added))
        return found

    def summarise(self, gain: pd.Series) -> dict[str, float]:
        """The mean gain in thousandths of a nat, and its standard error over the stories."""
        by_story = gain.groupby(self.words["item"]).mean()
        return {
            "words": len(gain),
            "millinats_per_word": 1000 * float(gain.mean()),
            "standard_error": 1000 * float(by_story.sem()),
            "stories_improved": int((by_story > 0).sum()),
        }
