"""The options of a search, and its presets. This file is quick to import, for `--help`.

One declaration gives an option's keyword and flag, its help, default and limits, its place in the
`settings` of results and in the methods, and how `--recheck` widens it.
"""

import math
from collections.abc import Callable, Mapping
from operator import mul
from typing import Annotated, Any, Protocol, TypedDict, get_type_hints, runtime_checkable

from rnng import choices
from rnng.choices import Context, Preset, ScoringPrecision, Search
from rnng.io.files import PathLike


class Option:
    """What there is to say of an option, besides its name and its type.

    shown: what `--help` says of the default, if the value alone would mislead.
    of: the search that it belongs to. Results record it with that search.
    fragments: whether the help of `rnng predict` and `rnng sample` lists it too.
    wider: from its value and a factor, its value in a search so many times as wide.
    methods: from its value, what the methods say of it: a phrase, a sentence or nothing.
    limits: as `pydantic.Field` takes them.
    """

    def __init__(
        self,
        help: str,
        default: Any = None,
        *,
        shown: str | None = None,
        of: Search | None = None,
        fragments: bool = True,
        wider: Callable[[Any, int], Any] = lambda value, factor: value,
        methods: Callable[[Any], str] = lambda value: "",
        **limits: Any,
    ) -> None:
        self.help, self.default, self.shown, self.of = help, default, shown, of
        self.fragments, self.wider, self.methods, self.limits = fragments, wider, methods, limits


@runtime_checkable
class Model(Protocol):
    """What `rnng.load` gives."""

    def info(self) -> dict[str, Any]: ...


def _size(help: str, default: int, name: str, **limits: Any) -> Option:
    phrase = f"{name} of {{:,}}".format
    return Option(help, default, of="beam", wider=mul, methods=phrase, ge=1, **limits)


def _nats(help: str, default: float, name: str, shown: str, above: float) -> Option:
    return Option(
        help,
        default,
        shown=shown,
        of="beam",
        wider=lambda nats, factor: nats + math.log(factor),
        methods=lambda nats: f"{name} of {nats:g} nat{'s' * (nats != 1)}" * (nats < math.inf),
        gt=above,
        allow_inf_nan=True,
    )


_WENT_BACK = (
    "Where a word cast doubt on the beam, up to {} words were searched again with less pruning. "
    "No word's surprisal depends on a later word."
)
_FORECAST = (
    "A learned forecast of the next word chose which hypotheses to extend. "
    "It enters no probability."
)
_RERANKED = (
    "A sentence's best parse was chosen from the beam's {} most probable, by the generator and a "
    "discriminative parser together. That changes no surprisal."
)


class SearchOptions(TypedDict, total=False):
    """Options of the search. One that is left out, or None, has its default."""

    context: Annotated[
        Context | None,
        Option(
            "text: a pretrained model reads a text's earlier sentences too.",
            "sentence",
            fragments=False,
        ),
    ]
    preset: Annotated[
        Preset | None,
        Option("A whole beam search. Any other option changes only itself.", "default", of="beam"),
    ]
    search: Annotated[
        Search | None,
        Option(
            "Without it, an option of one search chooses that.", shown="beam; greedy for a parser"
        ),
    ]
    beam: Annotated[
        int | None,
        _size("Hypotheses kept each action.", 120, "an action beam", le=choices.MAX_BEAM),
    ]
    word_beam: Annotated[
        int | None, _size("Hypotheses kept each word.", 80, "a word beam", le=choices.MAX_BEAM)
    ]
    fast_track: Annotated[int | None, _size("Those that skip the action beam.", 80, "a fast track")]
    margin: Annotated[
        float | None,
        _nats(
            "Nats of slack in the estimate that prunes early.",
            choices.MARGIN,
            "a pruning margin",
            f"{choices.FORECAST_MARGIN} for a model with a forecast, or else {choices.MARGIN}",
            above=-math.inf,
        ),
    ]
    threshold: Annotated[
        float | None,
        _nats(
            "Drop hypotheses so many nats below the rest; inf for none.",
            choices.THRESHOLD,
            "a pruning threshold",
            "the model's own",
            above=0,
        ),
    ]
    forecast: Annotated[
        bool | None,
        Option(
            "Prune by the model's forecast of the next word, which is quicker.",
            False,
            shown="if it has one",
            of="beam",
            methods=lambda is_on: _FORECAST if is_on else "",
        ),
    ]
    go_back: Annotated[
        int | None,
        Option(
            "Words to search again, more widely, at a garden path.",
            choices.GO_BACK,
            shown="the model's own",
            of="beam",
            methods=lambda words: _WENT_BACK.format(words) if words else "",
            ge=0,
        ),
    ]
    rerank: Annotated[
        int | None,
        Option(
            "So many of the best trees are reranked with the model's parser.",
            0,
            shown=f"{choices.RERANK} if it holds one, and has no guide",
            of="beam",
            fragments=False,
            methods=lambda trees: _RERANKED.format(trees) if trees > 1 else "",
            ge=0,
            le=choices.MAX_PARSES,
        ),
    ]
    particles: Annotated[
        int | None,
        Option(
            "The size of the particle filter.",
            choices.PARTICLES,
            of="particles",
            wider=mul,
            ge=1,
            le=choices.MAX_PARTICLES,
        ),
    ]
    seed: Annotated[int | None, Option("For anything random.", 1, ge=0)]
    max_tokens: Annotated[
        int | None, Option("A longer sentence is refused.", choices.MAX_TOKENS, ge=1)
    ]
    as_is: Annotated[
        bool | None, Option("Read doubtful input as it is, and do not refuse it.", False)
    ]
    proposal: Annotated[
        Model | PathLike | None,
        Option("The parser that importance sampling draws from.", of="importance", fragments=False),
    ]
    samples: Annotated[
        int | None,
        Option(
            "Trees drawn a sentence.",
            choices.SAMPLES,
            of="importance",
            fragments=False,
            ge=1,
            le=100_000,
        ),
    ]
    exponent: Annotated[
        float | None,
        Option("Flattens the proposal.", choices.EXPONENT, of="importance", fragments=False, gt=0),
    ]
    batch_size: Annotated[
        int | None, Option("Sentences at a time; 1 answers line by line.", fragments=False, ge=1)
    ]
    precision: Annotated[
        ScoringPrecision | None,
        Option(
            "Less exact, and quicker on some hardware. int8 is for pretrained language models.",
            "float32",
            fragments=False,
        ),
    ]


def presets(own: Mapping[str, Any]) -> dict[Preset, dict[str, Any]]:
    """How each differs from a model's `own` defaults.

    Where None is stated, the word beam is 2/3 of the beam, and the fast track is the word beam.
    """
    return {
        "quick": {"threshold": own["threshold"] - 1.25, "go_back": 0},
        "default": {},
        "careful": {
            "beam": 400,
            "word_beam": 267,
            "fast_track": 267,
            "threshold": own["threshold"] + 2,
        },
        "plain": {  # Stern et al. (2017)
            "beam": 120,
            "word_beam": None,
            "fast_track": None,
            "margin": 1.0,
            "threshold": math.inf,
            "forecast": False,
            "go_back": 0,
            "rerank": 0,
        },
    }


_DECLARED = get_type_hints(SearchOptions, include_extras=True)
OPTIONS: dict[str, Option] = {name: one.__metadata__[0] for name, one in _DECLARED.items()}
TYPES: dict[str, Any] = get_type_hints(SearchOptions)
DEFAULTS = {name: option.default for name, option in OPTIONS.items()}

SearchOptions.__doc__ = f"{SearchOptions.__doc__}\n\n" + "\n".join(
    f"{name}: {option.help}" for name, option in OPTIONS.items()
)


def options_of(search: Search | None) -> tuple[str, ...]:
    """Those that belong to this search. None gives those that belong to no one search."""
    return tuple(name for name, option in OPTIONS.items() if option.of == search)


def fields_of(search: Search | None) -> tuple[str, ...]:
    """The values that make up this search. A preset only stands for some of them."""
    return tuple(name for name in options_of(search) if search and name != "preset")


def with_infinities(given: Mapping[str, Any]) -> dict[str, Any]:
    """A result's `settings` state the whole beam, with None for infinity, which JSON lacks.

    So if the beam's other values are all given, None is infinity and not the default.
    """
    unbounded = [name for name, one in OPTIONS.items() if one.limits.get("allow_inf_nan")]
    if any(given.get(name) is None for name in fields_of("beam") if name not in unbounded):
        return dict(given)
    return {n: math.inf if n in unbounded and v is None else v for n, v in given.items()}
