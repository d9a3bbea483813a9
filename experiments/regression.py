"""How much surprisal adds to a linear model of reading times."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

SPILL_OVER = 2  # earlier words whose properties may slow this one
CONTROLS = ["length", "log_frequency"]


def held_out_log_likelihood(
    predictors: np.ndarray, times: np.ndarray, stories: np.ndarray
) -> np.ndarray:
    """Each time's log density, in nats, under a least-squares fit to the other stories."""
    design = np.column_stack([np.ones(len(times)), predictors])
    log_densities = np.empty(len(times))
    for story in np.unique(stories):
        held = stories == story
        weights = np.linalg.lstsq(design[~held], times[~held])[0]
        squares = (times - design @ weights) ** 2
        variance = squares[~held].mean()
        log_densities[held] = -(np.log(2 * np.pi * variance) + squares[held] / variance) / 2
    return log_densities


def with_spill_over(words: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """The columns for each word and for those before it in its story."""
    by_story = words.groupby("item")[columns]
    return pd.concat([by_story.shift(lag) for lag in range(SPILL_OVER + 1)], axis="columns")


def gains(
    words: pd.DataFrame,
    times: pd.Series,
    controls: list[str] = CONTROLS,
    added: Sequence[str] = ("surprisal",),
) -> pd.Series:
    """What the `added` columns add to each word's held-out log-likelihood, over the controls alone.

    Words that lack a time or a predictor, as the first of each story do, are left out of both fits.
    """
    baseline = with_spill_over(words, controls)
    full = with_spill_over(words, [*controls, *added])
    usable = full.notna().all(axis="columns") & times.notna()
    targets = times[usable].to_numpy(), words["item"][usable].to_numpy()
    before, after = (
        held_out_log_likelihood(predictors[usable].to_numpy(), *targets)
        for predictors in (baseline, full)
    )
    return pd.Series(after - before, index=words.index[usable])
