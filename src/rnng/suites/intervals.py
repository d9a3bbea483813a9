"""Accuracies, in percent, with 95% confidence intervals."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean
from typing import NamedTuple

_Z = NormalDist().inv_cdf(0.975)


class Proportion(NamedTuple):
    accuracy: float
    low: float
    high: float


def wilson(outcomes: Sequence[bool]) -> Proportion:
    """The share of successes, with Wilson's (1927) score interval."""
    right, count = sum(outcomes), len(outcomes)
    centre = (right + _Z**2 / 2) / (count + _Z**2)
    reach = _Z * math.sqrt(right * (count - right) / count + _Z**2 / 4) / (count + _Z**2)
    low = 0.0 if right == 0 else centre - reach  # exactly, whatever the rounding
    high = 1.0 if right == count else centre + reach
    return Proportion(100 * right / count, 100 * low, 100 * high)


def mean_of(estimates: Sequence[Proportion]) -> Proportion:
    """The unweighted mean of independent estimates.

    Their margins on each side are added in quadrature (Newcombe's square-and-add method), so the
    interval speaks of new items for these same suites, and is Wilson's if there is one suite.
    """
    mean = fmean(estimate.accuracy for estimate in estimates)
    below = math.hypot(*(accuracy - low for accuracy, low, _ in estimates))
    above = math.hypot(*(high - accuracy for accuracy, _, high in estimates))
    return Proportion(mean, mean - below / len(estimates), mean + above / len(estimates))
