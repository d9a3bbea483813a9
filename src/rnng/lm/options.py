"""What the options of a search do, and which requests have a meaning."""

import math
from collections.abc import Mapping
from typing import Any, get_args

from pydantic import ValidationError

from rnng import choices
from rnng.choices import Search, Task
from rnng.errors import RnngError, did_you_mean
from rnng.messages import option
from rnng.search.beam import Beam
from rnng.search.forecast_beam import ForecastBeam
from rnng.search.particles import Particles
from rnng.search.synchronous import Pruner
from rnng.settings.schema import Frozen, explain
from rnng.settings.search import SearchFields, options_of

DOING: dict[Task, str] = {
    "parse": "parse",
    "surprisal": "give surprisals",
    "predict": "predict words",
    "sample": "generate sentences",
    "evaluate": "be evaluated",
    "rescore": "rescore trees",
    "propose": "be a proposal",
}
_OPTIONS_OF = {search: options_of(search) for search in get_args(Search)}
_PARTICLES_A_HYPOTHESIS = 30
_FILLED = 0.5  # how much of a beam a threshold leaves in use, and a forecast of that


class Options(SearchFields, Frozen):
    @property
    def sizes(self) -> Beam:
        words = self.word_beam or max(1, round(self.beam * choices.WORD_BEAM_SHARE))
        fast_track = self.fast_track or words
        kind = ForecastBeam if self.forecast else Beam
        return kind(self.beam, words, fast_track, self.margin, self.threshold, self.go_back)

    @property
    def pruner(self) -> Pruner:
        return Particles(self.particles) if self.search == "particles" else self.sizes

    @property
    def width(self) -> int:
        """About how many hypotheses one sentence has at a time."""
        filled = 1 if self.threshold == math.inf else _FILLED / (2 if self.forecast else 1)
        widths = {
            "beam": math.ceil(filled * max(self.beam, self.sizes.words)),
            "particles": math.ceil(self.particles / _PARTICLES_A_HYPOTHESIS),
            "importance": self.samples,
        }
        return widths.get(self.search or "", 1)

    def widened(self, factor: int) -> "Options":
        """So many times the particles or the beam, whose margin and threshold grow to match."""
        beam = self.sizes
        size, limit = max(beam.actions, beam.words), choices.MAX_BEAM
        if self.search == "particles":
            size, limit = self.particles, choices.MAX_PARTICLES
        if size * factor > limit:
            remedy = f"Give {limit // size:,} or less" if 2 * size <= limit else "Drop it"
            raise RnngError(
                f"{option('recheck')} would widen the search from {size:,} past its limit of "
                f"{limit:,}. {remedy}, or start from a narrower search."
            )
        wider = {
            "beam": beam.actions * factor,
            "word_beam": beam.words * factor,
            "fast_track": beam.fast_track * factor,
            "margin": beam.margin + math.log(factor),
            "threshold": beam.threshold + math.log(factor),
            "go_back": 0,
            "particles": self.particles * factor,
        }
        return self.model_copy(update=wider)

    def settings(self) -> dict[str, Any]:
        """Those that shape the results of this search."""
        values = dict(self) | {"word_beam": self.sizes.words, "fast_track": self.sizes.fast_track}
        seed = ["seed"] if self.search == "importance" else []
        names = "search", *_OPTIONS_OF.get(self.search, ()), *seed, "precision"
        return {name: None if values[name] == math.inf else values[name] for name in names}

    @staticmethod
    def resolve(
        given: Mapping[str, Any],
        task: Task,
        searches: tuple[Search, ...],
        model: str,
        own_proposal: bool = False,
        threshold: float = choices.THRESHOLD,
        has_forecast: bool = False,
    ) -> "Options":
        """Check the options against each other and a model's `searches`, and choose the search."""
        for name in given.keys() - Options.model_fields.keys():
            near = did_you_mean(name, Options.model_fields)
            raise RnngError(f"A search has no option {name!r}. {near}".strip())
        given = {name: value for name, value in given.items() if value is not None}
        implied = {kind: [n for n in names if n in given] for kind, names in _OPTIONS_OF.items()}
        default = searches[0] if searches else None
        search = given.get("search") or next((kind for kind in implied if implied[kind]), default)
        if search == "beam":
            given = _beam_defaults(given, threshold, has_forecast) | given
        if own_proposal:
            if "proposal" in given:
                raise RnngError(f"{model} proposes its own trees. Drop {option('proposal')}.")
            given.setdefault("exponent", choices.SPAN_EXPONENT)
        try:
            options = Options(**{**given, "search": search})
        except ValidationError as error:
            raise RnngError(f"Option {explain(error)}.") from None

        if search and search not in searches:
            others = f"Use {option('search', *searches)}"
            remedy = others if searches else "Give no search options"
            raise RnngError(
                f"{model} cannot {DOING[task]} by {option('search', search)}. {remedy}."
            )
        for other, names in implied.items():
            if names and other != search:
                raise RnngError(f"{option(names[0])} is an option of {option('search', other)}.")
        if options.forecast and not has_forecast:
            raise RnngError("This model has no forecast. `rnng forecast` gives a generator one.")
        if options.margin < 0 and not options.forecast:
            raise RnngError(
                f"{option('margin')} must be 0 or more, unless there is {option('forecast', True)}."
            )
        if options.go_back and options.threshold == math.inf:
            raise RnngError(
                f"{option('go_back')} recovers what a threshold pruned. "
                f"Give {option('threshold')} too."
            )
        if task in ("predict", "sample", "rescore") and options.precision != "float32":
            raise RnngError(
                f"{option('precision')} is for searches of whole sentences, not to {DOING[task]}."
            )
        if task in ("predict", "sample", "rescore") and options.context != "sentence":
            raise RnngError(
                f"{option('context')} is for scoring whole texts, not to {DOING[task]}."
            )
        return options


def _beam_defaults(
    given: Mapping[str, Any], threshold: float, has_forecast: bool
) -> dict[str, Any]:
    """Whoever sets a size should not find the search narrowed or widened otherwise."""
    is_sized = bool(given.keys() & {"beam", "word_beam", "fast_track", "margin", "threshold"})
    pruning = {"threshold": threshold, "go_back": choices.GO_BACK}
    if given.get("forecast", has_forecast and not is_sized and "search" not in given):
        return pruning | {"forecast": True, "margin": choices.FORECAST_MARGIN}
    if is_sized:
        return {}
    return {"threshold": threshold} if "search" in given else pruning
