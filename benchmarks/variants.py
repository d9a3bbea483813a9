"""Speed and memory of other models, each against the first of `--variants`.

Run as a script, this is the process that trains one of them.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from processes import watch
from workload import RNNG, Figures, Setup, count_words, words_of

import rnng
from rnng.models.bundle import Bundle
from rnng.runtime.memory import reusing_memory
from rnng.storage import folder
from rnng.training.corpus import read_corpus
from rnng.training.objective import Learner
from rnng.training.settings import configure

_BATCH = 64


def measure(setup: Setup) -> Figures:
    sentences = words_of(setup.sample(setup.choose(80, 2)))
    text, answer = setup.write_sentences(sentences), setup.scratch / "speed.json"
    rows = []
    for model in setup.variants:
        steps = setup.choose(12, 1)
        training = watch([sys.executable, __file__, model, setup.treebank("masc"), steps, answer])
        command = [*RNNG, "surprisal", "--model", model, "--input", "tokens"]
        startup, _ = setup.watch_search([*command, "--text", "Yes"])
        search, states = setup.watch_search([*command, text])
        about = rnng.load(model).info()
        rows.append(
            {
                "arch": about["arch"],
                "transitions": about["transitions"],
                "training_sentences_per_second": json.loads(answer.read_text()),
                "training_megabytes": training.peak_megabytes,
                "search_words_per_second": count_words(sentences)
                / (search.seconds - startup.seconds),
                "search_states_per_word": states / count_words(sentences),
                "search_megabytes": search.peak_megabytes,
            }
        )
    for row in rows:
        numbers = {name: value for name, value in row.items() if not isinstance(value, str)}
        row["times_the_first"] = {name: value / rows[0][name] for name, value in numbers.items()}
    return {"batch_size": _BATCH, "words_searched": count_words(sentences), "rows": rows}


@reusing_memory()
def _training_speed(model: Path, treebank: Path, steps: int) -> float:
    """In single precision, on the same batches for every model. The first half is a warm-up."""
    trained = folder.load(model)
    config = configure({"precision": "float32"}, trained.config)
    trees = read_corpus(treebank, None, config, "utf-8").train
    learner = Learner(Bundle(config, trained.lexicon).train())
    for half in np.random.default_rng(0).choice(len(trees), (2, steps, _BATCH)):
        started = time.perf_counter()
        for batch in half:
            learner.learn([trees[number] for number in batch], config.settings.learning_rate)
    return steps * _BATCH / (time.perf_counter() - started)


if __name__ == "__main__":
    model, treebank, steps, answer = sys.argv[1:]
    Path(answer).write_text(json.dumps(_training_speed(Path(model), Path(treebank), int(steps))))
