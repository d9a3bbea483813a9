"""What follows the start of a sentence: the next word, or samples of the rest."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from rnng.api.jobs.opening import ModelSource
from rnng.api.jobs.outputs import Command, claimed
from rnng.api.state import State
from rnng.api.types import Words
from rnng.io.files import PathLike
from rnng.lm.generation import Sample
from rnng.lm.language_model import LanguageModel
from rnng.lm.options import Options
from rnng.tasks import fragments
from rnng.tasks.dependencies import as_conllu, converter


class Predicted(NamedTuple):
    state: State
    model: LanguageModel
    options: Options

    def settings(self) -> dict[str, Any]:
        return self.model.settings(self.options)


@contextmanager
def predict(
    model: ModelSource,
    text: Words,
    input: str,
    options: Mapping[str, Any],
    command: Command | None = None,
) -> Iterator[Predicted]:
    with claimed(command, []):
        opened = model.open()
        search = opened.options("predict", options)
        prefix, nats = opened.after(fragments.read_fragment(opened, text, input, search), search)
        yield Predicted(State(opened, prefix, search, nats), opened, search)


class Sampled(NamedTuple):
    """Take the samples or their dependencies: they are one stream."""

    samples: Iterator[Sample]
    conllu: Iterator[str]
    settings: dict[str, Any]


@contextmanager
def sample(
    model: ModelSource,
    options: Mapping[str, Any],
    *,
    heads: PathLike | None = None,
    command: Command | None = None,
    **asked: Any,
) -> Iterator[Sampled]:
    """`asked` are the `count`, `prefix`, `input`, `temperature` and `max_length`."""
    with claimed(command, [heads]):
        opened = model.open()
        to_arcs, search = converter(heads, opened.bundle), opened.options("sample", options)
        samples = fragments.sample(opened, search, options, **asked)
        conllu = as_conllu((tree for _, tree, _ in samples if tree), to_arcs)
        yield Sampled(samples, conllu, opened.settings(search) | asked | {"seed": search.seed})
