"""What going back gains at the critical words of garden paths."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from report import Report, model_arguments, name_of
from search_errors import ten_times_as_wide

import rnng

# From Bever (1970), Frazier and Rayner (1982), Ferreira and Clifton (1986) and those who followed.
# A star marks the word at which the likelier reading fails.
CLASSICS = [
    "The horse raced past the barn *fell.",
    "The boat floated down the river *sank.",
    "The old man *the boat.",
    "The complex houses married and single soldiers *and their families.",
    "The cotton clothing is made of *grows in Mississippi.",
    "The prime number *few.",
    "Fat people eat *accumulates.",
    "The man who hunts ducks *out on weekends.",
    "The raft floated down the river *sank.",
    "The florist sent the flowers *was very pleased.",
    "The defendant examined *by the lawyer turned out to be unreliable.",
    "While Mary was mending the sock *fell off her lap.",
    "Since Jay always jogs a mile *seems like a short distance to him.",
    "While Anna dressed the baby *played in the crib.",
    "While the man hunted the deer *ran into the woods.",
    "The student forgot the solution *was in the back of the book.",
    "I convinced her children *are noisy.",
    "The man who whistles tunes *pianos.",
    "The dog that I had really *loved bones.",
    "We painted the wall with *cracks.",
    "The government plans to raise taxes *were defeated.",
    "Mary gave the child the dog *bit a bandage.",
]
SEARCHES: dict[str, dict[str, Any]] = {"default": {}, "without going back": {"go_back": 0}}
TOLERANCE = 0.5  # bits


def sap_fragments(folder: Path) -> list[str]:
    """Each sentence as far as its critical word, since later words change nothing."""
    items = pd.read_csv(folder / "garden_paths.csv").itertuples()
    return [" ".join(item.sentence.split()[: item.critical_word]) for item in items]


def classic_fragments() -> list[str]:
    halves = (sentence.split("*") for sentence in CLASSICS)
    return [before + after.split()[0].rstrip(".") for before, after in halves]


def last_surprisals(model: rnng.Model, fragments: list[str], **search: Any) -> np.ndarray:
    """The RNNG's own, in bits. On a backbone, `surprisal` is one that no search changes."""
    rows = pd.DataFrame(model.surprisal(fragments, measures=["structural", "lexical"], **search))
    last = rows.groupby("sentence_id").last()
    return (last["structural"] + last["lexical"]).to_numpy()


def errors(model: rnng.Model, fragments: list[str], wide_search: dict[str, Any]) -> dict[str, Any]:
    wide = last_surprisals(model, fragments, **wide_search)
    figures: dict[str, Any] = {"words": len(fragments)}
    for name, search in SEARCHES.items():
        bits = abs(last_surprisals(model, fragments, **search) - wide)
        figures[name] = {
            "mean": round(float(bits.mean()), 3),
            "largest": round(float(bits.max()), 3),
            "largest_at": fragments[bits.argmax()],
            "beyond_tolerance": int((bits > TOLERANCE).sum()),
        }
    return figures


def main() -> None:
    parts = "sap", "classics"
    parser = model_arguments(__doc__)
    parser.add_argument("sap", type=Path, help="the folder that holds garden_paths.csv")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    report, model = Report("going-back-english", arguments), arguments.model

    for part in arguments.only:
        fragments = sap_fragments(arguments.sap) if part == "sap" else classic_fragments()
        figures = errors(rnng.load(model), fragments, ten_times_as_wide(model))
        report.record(f"{name_of(model)}, {part}", figures)


if __name__ == "__main__":
    main()
