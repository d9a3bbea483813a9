"""Run by the peer's Python, with its checkout on the path: time its own classes on one job."""

import json
import sys
import time
from typing import Any

import numpy as np
import torch
from action_dict import TopDownActionDict
from data import Dataset, Sentence, Vocabulary
from fixed_stack_models import FixedStackRNNG
from utils import get_top_down_max_stack_size

Numbers = list[int]


class Worker:
    def __init__(self, words: int, labels: list[str], width: int, layers: int, dropout: float):
        self.actions = TopDownActionDict(labels)
        self.vocabulary = Vocabulary([(str(number), 1) for number in range(words - 1)])  # and <unk>
        size = self.vocabulary.size()
        self.model = FixedStackRNNG(self.actions, size, 0, width, width, layers, dropout)

    def train(
        self, examples: list[tuple[Numbers, Numbers]], trials: list[tuple[int, int]], steps: int
    ) -> list[dict[str, Any]]:
        sentences = [self._sentence(words, actions) for words, actions in examples]
        optimiser = torch.optim.Adam(self.model.parameters())
        results = []
        for size, threads in trials:
            torch.set_num_threads(threads)
            batches = self._fair_batches(sentences, size, steps)
            if not results:
                self._learn(optimiser, *batches[0])  # to warm up
            started = time.perf_counter()
            for batch in batches:
                self._learn(optimiser, *batch)
            seconds = time.perf_counter() - started
            rate = sum(int(batch[0].count_nonzero()) for batch in batches) / seconds
            results.append({"batch_size": size, "threads": threads, "words_per_second": rate})
        return results

    @torch.no_grad()
    def search(
        self, weights: Any, sentences: list[Numbers], sizes: Numbers, batch_size: int, threads: int
    ) -> tuple[float, list[list[Numbers]]]:
        torch.set_num_threads(threads)
        self.model.load_state_dict(weights)
        given = [self._sentence(words, []) for words in sentences]
        batches = list(Dataset(given, batch_size, self.vocabulary, self.actions).test_batches())
        words, ends, _ = batches[0]
        self.model.word_sync_beam_search(words[:, :2], ends[:, :2], 4, 2, 1)  # to warm up
        beams: list[list[Numbers]] = [[] for _ in sentences]
        started = time.perf_counter()
        for words, ends, places in batches:
            found, _ = self.model.word_sync_beam_search(words, ends, *sizes)
            for place, beam in zip(places, found, strict=True):
                beams[place] = [actions for actions, _ in beam]
        return time.perf_counter() - started, beams

    def _sentence(self, words: Numbers, actions: Numbers) -> Sentence:
        names = [self.actions.i2a[action] for action in actions]
        depth = get_top_down_max_stack_size(names) if actions else -1
        return Sentence(None, None, words, None, None, actions, None, depth, [True] * len(words))

    def _fair_batches(self, sentences: list[Sentence], size: int, count: int) -> list[Any]:
        """From an epoch of its batches of like length, the middle one of each equal share of words.

        This leaves out the very longest, on which it is slowest.
        """
        np.random.seed(0)
        dataset = Dataset(
            sentences, size, self.vocabulary, self.actions, batch_group="similar_length"
        )
        batches = sorted(dataset.batches(), key=lambda batch: batch[0].shape[1])
        words = np.cumsum([int(batch[0].count_nonzero()) for batch in batches])
        return [
            batches[n] for n in words.searchsorted((np.arange(count) + 0.5) / count * words[-1])
        ]

    def _learn(self, optimiser: Any, words: Any, actions: Any, depth: int, *_: Any) -> None:
        optimiser.zero_grad()
        (self.model(words, actions, stack_size_bound=depth)[0] / len(words)).backward()
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), 5)
        optimiser.step()


if __name__ == "__main__":
    task, shape, arguments = torch.load(sys.argv[1])
    print(json.dumps(getattr(Worker(**shape), task)(**arguments)))
