"""Our stack-only generator beside rnng-pytorch's, with the same trees and vocabulary."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from searches import evaluate
from study import CONVERGED, Study, treebank_arguments

import rnng
from rnng.storage import folder
from rnng.text.vocabulary import Vocabulary

PEER = "rnng-pytorch"
# It has dropout, at the recipe's 0.3 by default, and none of the other regularisers.
PEER_OPTIONS = "--fixed_stack --num_layers 1 --batch_size 32 --lr 0.002 --device cpu"
PEER_PATIENCE = 2


def numbered(trees: list[rnng.Tree], vocabulary: Vocabulary) -> list[rnng.Tree]:
    """With each word's number in its place, so that the same words are unknown to both."""
    return [
        tree.with_leaves(
            rnng.Leaf(tag, f"w{number}")
            for tag, number in zip(tree.tags(), vocabulary.encode(tree.words()), strict=True)
        )
        for tree in trees
    ]


def train_peer(checkout: Path, place: Path) -> Iterator[float]:
    """Its own scripts on the files in `place`. Yields the dev trees' nats after each epoch."""

    def command(script: str, options: str) -> list[str | Path]:
        return [sys.executable, checkout.resolve() / script, *options.split()]

    files = "--trainfile train --valfile dev --testfile dev --outputfile p --jobs 1"
    subprocess.run(command("preprocess.py", files), cwd=place, check=True)
    train = command("train.py", f"--train_file p-train.json --val_file p-val.json {PEER_OPTIONS}")
    nats: list[float] = []
    with subprocess.Popen(train, cwd=place, stderr=subprocess.PIPE, text=True) as process:
        for line in process.stderr:
            if found := re.search(r"Loss: ([\d.]+)", line):
                nats.append(float(found[1]))
                yield nats[-1]
                if nats.index(min(nats)) + PEER_PATIENCE < len(nats):
                    process.terminate()
                    return
    if process.returncode:
        sys.exit(f"{PEER} failed. To see why, run in {place}: {' '.join(map(str, train))}")


def main() -> None:
    parser = treebank_arguments(__doc__, CONVERGED)
    parser.add_argument("--peer", type=Path, required=True, help="a checkout for this Python")
    arguments = parser.parse_args()
    study = Study("second_opinion", arguments)

    train = study.training_trees()
    dev = rnng.read_trees(arguments.dev, **study.reading)
    ours, place = (study.cache / f"{n}-1-in-{arguments.divisor}" for n in ("stack-only", PEER))
    study.train(ours.name, train)
    vocabulary = folder.load(ours).vocabulary
    place.mkdir(exist_ok=True)
    for name, trees in ("train", train), ("dev", dev):
        lines = (f"{tree}\n" for tree in numbered(trees, vocabulary))
        (place / name).write_text("".join(lines), encoding="utf-8")
    dev_words = sum(len(tree.words()) for tree in dev)
    losses = [round(nats / dev_words, 3) for nats in train_peer(arguments.peer, place)]
    study.models[PEER] = {"settings": PEER_OPTIONS, "dev_losses": losses}

    importing = "import", place / "rnng.pt", "--out", place / "model", "--overwrite"
    subprocess.run([sys.executable, "-m", "rnng", *importing], check=True)
    gold = study.test_trees()
    scores = evaluate(ours, gold)
    study.record("rnng", scores)
    # Punctuation cannot be told from numbered words, so the peer gets the rules that we had.
    rules = [f"DELETE_LABEL {label}" for label in scores["settings"]["ignored_labels"]]
    parameters = place / "evalb.prm"
    parameters.write_text("\n".join([*rules, "EQ_LABEL ADVP PRT"]), "utf-8")
    study.record(PEER, evaluate(place / "model", numbered(gold, vocabulary), parameters=parameters))


if __name__ == "__main__":
    main()
