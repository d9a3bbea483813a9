"""The options of a search. One declaration gives the flag, the keyword, their help and limits.

`lm/options.py` has what they do, and which go together. This file is quick to import, for `--help`.
"""

import math
from typing import Annotated, Any, get_args

from rnng import choices
from rnng.choices import Context, ScoringPrecision, Search


class Option:
    """What there is to say of an option, besides its name, its type and its default.

    default: what `--help` says of the default, if the value alone would mislead.
    of: the search that it belongs to, and so implies. Results record it with that search.
    fragments: whether `rnng predict` and `rnng sample` take it too.
    limits: as `pydantic.Field` takes them.
    """

    def __init__(
        self,
        help: str,
        *,
        default: str | None = None,
        of: Search | None = None,
        fragments: bool = True,
        **limits: Any,
    ) -> None:
        self.help, self.default, self.of = help, default, of
        self.fragments, self.limits = fragments, limits

    def __get_pydantic_core_schema__(self, kind: Any, handler: Any) -> Any:
        from pydantic import Field

        return handler.generate_schema(Annotated[kind, Field(**self.limits)])


class SearchFields:
    """The fields of `Options`, in the order of `--help`."""

    context: Annotated[
        Context,
        Option("text: a pretrained model reads a text's earlier sentences too.", fragments=False),
    ] = "sentence"
    search: Annotated[
        Search | None, Option("Another option may imply it.", default="beam; greedy for a parser")
    ] = None
    beam: Annotated[
        int, Option("Hypotheses kept each action.", of="beam", ge=1, le=choices.MAX_BEAM)
    ] = choices.BEAM
    word_beam: Annotated[
        int | None,
        Option(
            "Hypotheses kept each word.",
            default="2/3 of the beam",
            of="beam",
            ge=1,
            le=choices.MAX_BEAM,
        ),
    ] = None
    fast_track: Annotated[
        int | None, Option("Those that skip the action beam.", default="word beam", of="beam", ge=1)
    ] = None
    margin: Annotated[
        float,
        Option(
            "Nats of slack in the estimate that prunes early.",
            default=f"{choices.MARGIN}, or {choices.FORECAST_MARGIN} with a forecast",
            of="beam",
            gt=-math.inf,
            allow_inf_nan=True,
        ),
    ] = choices.MARGIN
    threshold: Annotated[
        float,
        Option(
            "Drop hypotheses so many nats below the rest.",
            default=f"{choices.THRESHOLD}, {choices.GUIDED_THRESHOLD} with a guide, "
            "or none with any of the four options above",
            of="beam",
            gt=0,
            allow_inf_nan=True,
        ),
    ] = math.inf
    go_back: Annotated[
        int,
        Option(
            "Words to search again, more widely, at a garden path.",
            default=f"{choices.GO_BACK}, or 0 with any of the six options above",
            of="beam",
            ge=0,
        ),
    ] = 0
    forecast: Annotated[
        bool,
        Option(
            "Prune by the model's forecast of the next word, which is quicker.",
            default="if it has one, and with none of the options from --search to --threshold",
            of="beam",
        ),
    ] = False
    particles: Annotated[
        int,
        Option("The size of the particle filter.", of="particles", ge=1, le=choices.MAX_PARTICLES),
    ] = choices.PARTICLES
    seed: Annotated[int, Option("For anything random.", ge=0)] = 1
    max_tokens: Annotated[int, Option("A longer sentence is refused.", ge=1)] = choices.MAX_TOKENS
    as_is: Annotated[bool, Option("Read doubtful input as it is, and do not refuse it.")] = False
    proposal: Annotated[  # a folder or a model as it is given, and then the model's name
        Any,
        Option("The parser that importance sampling draws from.", of="importance", fragments=False),
    ] = None
    samples: Annotated[
        int, Option("Trees drawn a sentence.", of="importance", fragments=False, ge=1, le=100_000)
    ] = choices.SAMPLES
    exponent: Annotated[
        float, Option("Flattens the proposal.", of="importance", fragments=False, gt=0)
    ] = choices.EXPONENT
    batch_size: Annotated[
        int | None, Option("Sentences at a time; 1 answers line by line.", fragments=False, ge=1)
    ] = None
    precision: Annotated[
        ScoringPrecision,
        Option(
            "Less exact, and quicker on some hardware. int8 is for pretrained language models.",
            fragments=False,
        ),
    ] = "float32"


OPTIONS: dict[str, Option] = {
    name: get_args(declared)[1] for name, declared in SearchFields.__annotations__.items()
}


def options_of(search: Search | None) -> tuple[str, ...]:
    """Those that belong to this search. None gives those that belong to no one search."""
    return tuple(name for name, option in OPTIONS.items() if option.of == search)
