"""How well each model's surprisal predicts self-paced reading times in Natural Stories."""

import csv
import math
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd
from regression import CONTROLS, gains
from study import Study, treebank_arguments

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


def surprisals(model: rnng.Model, folder: Path, words: pd.DataFrame, **search: Any) -> pd.Series:
    """The model's surprisals, kept beside its folder until it is trained again."""
    path = folder.with_name(f"{folder.name}.natural-stories.tsv")
    trained = (folder / "model.safetensors").stat().st_mtime
    if not path.exists() or path.stat().st_mtime < trained:
        scored = model.surprisal(words, column="word", group="item", **search)
        scored.to_csv(path, sep="\t", index=False)
    return pd.read_csv(path, sep="\t")["surprisal"]


def summarise(gain: pd.Series, stories: pd.Series) -> dict[str, float]:
    """The mean gain in thousandths of a nat, and its standard error over the stories."""
    by_story = gain.groupby(stories).mean()
    return {
        "words": len(gain),
        "millinats_per_word": 1000 * float(gain.mean()),
        "standard_error": 1000 * float(by_story.sem()),
        "stories_improved": int((by_story > 0).sum()),
    }


def reading_time_gains(
    study: Study, name: str, model: rnng.Model, stories: Path
) -> dict[str, dict[str, float]]:
    """The model's gain under each alignment and baseline."""
    words = read_table(stories / "all_stories.tok")
    published = read_table(stories / "processed_wordinfo.tsv")
    trees = rnng.read_trees(study.arguments.train, **study.reading)
    found = surprisals(model, study.cache / name, words, **study.search(model))
    predictors = controls(words, trees).assign(surprisal=found)
    return {
        alignment + baseline: summarise(
            gains(predictors, reading_times(words, published, shift), columns), words["item"]
        )
        for alignment, shift in ALIGNMENTS.items()
        for baseline, columns in BASELINES.items()
    }


def main() -> None:
    parser = treebank_arguments(__doc__)
    parser.add_argument("stories", type=Path, help="the folder of the Natural Stories corpus")
    arguments = parser.parse_args()
    study = Study("natural_stories", arguments)

    models = study.language_models()
    if arguments.train_only:
        return

    for row, (name, model) in models.items():
        for setting, gain in reading_time_gains(study, name, model, arguments.stories).items():
            study.record(f"{row}, {setting}", gain)
    study.save()


if __name__ == "__main__":
    main()
