"""Whether two systems differ, from Python."""

from collections.abc import Iterable
from typing import Unpack, cast

import torch

from rnng.api.jobs import treebanks
from rnng.api.loaded import opened, unwrapped
from rnng.api.model import Model
from rnng.api.public import public
from rnng.api.types import Comparison, SearchOptions
from rnng.choices import RESAMPLES
from rnng.io.files import PathLike
from rnng.trees.tree import Tree
from rnng.trees.treebank import Treebank, Trees


@public
def compare(
    gold: Trees,
    a: Model | PathLike | Iterable[Tree | None],
    b: Model | PathLike | Iterable[Tree | None],
    *,
    parameters: PathLike | None = None,
    resamples: int = RESAMPLES,
    device: str | torch.device = "auto",
    encoding: str = "utf-8",
    drop_traces: bool | None = None,
    strip_lemmas: bool | None = None,
    **options: Unpack[SearchOptions],
) -> Comparison:
    """The difference a − b in F1 and in perplexity, by paired bootstrap over the gold sentences.

    Each of `a` and `b` is a model, its name or folder, or a file or list of parses in the order of
    the gold trees. `None` in a list is a failed parse.

    parameters: a parameter file of EVALB.
    drop_traces, strip_lemmas: by default, as in the models' training.
    """
    with treebanks.compare(
        Treebank(gold, encoding, drop_traces, strip_lemmas),
        unwrapped(a),
        unwrapped(b),
        opened(options),
        parameters=parameters,
        resamples=resamples,
        device=str(device),
    ) as found:
        return cast(Comparison, found)
