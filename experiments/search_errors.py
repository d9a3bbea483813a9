"""How far the default search is from a beam ten times as wide, and the states that each takes."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from cache import cached
from study import Study, add_running_options

import rnng
from rnng.lm.language_model import Prepared
from rnng.lm.loading import open_model
from rnng.lm.reader import Reader
from rnng.measures import definitions as measures

PARAMETERS = Path(__file__).parents[1] / "recipes" / "masc.prm"
SEARCHES: dict[str, dict[str, Any]] = {
    "default": {},
    "no forecast": {"forecast": False},
    "wider": {"forecast": True, "beam": 400, "threshold": 9},
}
WIDE = "ten times as wide"


def search(reader: Reader, sentences: list[Prepared]) -> dict[str, Any]:
    """The best trees, and the RNNG's own surprisal of each word and end, in nats."""
    generator, states = reader.model.networks("states").generator, []
    assert generator is not None
    advance = generator.advance
    generator.advance = lambda given, *rest: states.append(len(given)) or advance(given, *rest)
    results = reader.taking([measures.structural, measures.lexical]).finish(sentences)
    del generator.advance
    own = [result.measures["structural"] + result.measures["lexical"] for result in results]
    trees = [str(result.parses[0].tree) for result in results]
    return {"nats": np.concatenate(own).tolist(), "trees": trees, "states": sum(states)}


def compare(gold: list[rnng.Tree], found: dict[str, Any], wide: dict[str, Any]) -> dict[str, Any]:
    words, above = sum(len(tree.words()) for tree in gold), np.subtract(found["nats"], wide["nats"])
    trees = list(map(rnng.Tree.from_string, found["trees"]))
    of_wide = list(map(rnng.Tree.from_string, wide["trees"]))
    scores = rnng.compare(gold, trees, of_wide, parameters=PARAMETERS)
    return {
        "sentences": len(gold),
        "words": words,
        "states_a_word": found["states"] / words,
        "millinats_above": 1000 * above.sum() / words,
        "millinats_apart": 1000 * abs(above).sum() / words,
        "f1": scores["f1_a"],
        **{name: scores[name] for name in ("difference", "low", "high")},
        "other_trees": sum(a != b for a, b in zip(found["trees"], wide["trees"], strict=True)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="such as english-masc")
    parser.add_argument("dev", type=Path, help="MASC dev, from recipes/prepare_masc.py")
    parser.add_argument("--every", type=int, default=10, help="take one sentence in so many")
    add_running_options(parser)
    parser.set_defaults(name="english")
    arguments = parser.parse_args()
    if arguments.threads != 1:
        parser.error("states are counted in one process, so give no --threads")
    study, model = Study("search-errors", arguments), open_model(arguments.model)
    gold = rnng.read_trees(arguments.dev)[3 :: arguments.every]
    readers = {name: Reader.of(model, "surprisal", given) for name, given in SEARCHES.items()}
    readers = {WIDE: readers["default"].widened(10), **readers}
    texts = readers[WIDE].splitter("tokens").values([tree.words() for tree in gold])
    sentences = list(model.prepare(texts, readers[WIDE].request))

    found = {}
    for name, reader in readers.items():
        inputs = "search", model.identity(), reader.options.settings(), gold
        found[name] = cached(partial(search, reader, sentences), *inputs)
        study.record(f"{arguments.model}, {name}", compare(gold, found[name], found[WIDE]))
        study.save()


if __name__ == "__main__":
    main()
