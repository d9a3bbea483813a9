"""A backbone's hidden states for a corpus. They never change, so they are kept on disk."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from rnng.backbone.reading import Backbone
from rnng.errors import RnngError
from rnng.io.claims import trying_turn
from rnng.io.progress import progress_bar
from rnng.io.saving import whole_file
from rnng.models.protocols import Words
from rnng.runtime.parallel import ALONE, Team
from rnng.text.sentences import from_words
from rnng.training.cache import cache_folder

_VERSION = 2  # raise it when the same words would give other states
SENTENCES_IN_A_FILE = 500  # the most that an interruption loses
_LARGEST = float(np.finfo(np.float16).max)


class Features:
    """Each sentence is read alone. Its states stay on disk, in half precision, until they are used.

    A file is named by all that decides its content, so runs share files and none goes stale.
    """

    def __init__(self, backbone: Backbone, layers: Sequence[int]) -> None:
        self._backbone, self._layers = backbone, list(layers)
        self._states: dict[tuple[str, ...], np.ndarray] = {}

    def add(self, sentences: Iterable[Words], team: Team = ALONE) -> None:
        """Find these sentences' states in the cache, or else compute them."""
        every = list(map(tuple, sentences))
        starts = range(0, len(every), SENTENCES_IN_A_FILE)
        parts = [every[start : start + SENTENCES_IN_A_FILE] for start in starts]
        first = len(parts) * team.rank // team.size  # so that each finds the others' work done
        with progress_bar("language model", len(every)) as bar:
            for part in parts[first:] + parts[:first]:
                ends = np.cumsum([len(words) for words in part])
                self._states.update(zip(part, np.split(self._open(part), ends[:-1]), strict=True))
                bar.update(len(part))

    def of(self, sentences: Iterable[Words]) -> list[Tensor]:
        """[words, layers, width] for each."""
        return [torch.tensor(self._states[tuple(words)]) for words in sentences]

    def path(self, sentences: Sequence[Words]) -> Path:
        key = json.dumps([_VERSION, self._backbone.fingerprint, self._layers, sentences])
        return cache_folder("features") / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.npy"

    def _open(self, sentences: Sequence[Words]) -> np.ndarray:
        path = self.path(sentences)
        with suppress(OSError, ValueError, EOFError):  # never made, or damaged
            return np.asarray(np.load(path, mmap_mode="r"))
        texts = ([from_words(words, "", len(words))] for words in sentences)
        readings = self._backbone.read(texts, self._layers, scores=False)
        states = torch.cat([reading.states for reading in readings]).clamp(-_LARGEST, _LARGEST)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with trying_turn(path, wait=True), whole_file(path) as file:
                np.save(file, states.half().numpy())
        except OSError as error:
            raise RnngError(
                f"{path}: {error.strerror or error}, so the language model's states cannot be "
                "kept. Set RNNG_CACHE to a folder with room."
            ) from None
        return np.asarray(np.load(path, mmap_mode="r"))
