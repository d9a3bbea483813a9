import numpy as np
import pandas as pd
import pytest

from experiments.regression import gains, held_out_log_likelihood


@pytest.fixture
def words():
    values = np.random.default_rng(0).normal(size=(5000, 4))
    frame = pd.DataFrame(values, columns=["length", "log_frequency", "surprisal", "noise"])
    return frame.assign(item=frame.index // 500)


@pytest.mark.parametrize("lag", [0, 1, 2])
def test_an_effect_as_large_as_the_noise_gains_half_a_bit(words, lag):
    times = 300 + 5 * words["length"] + words["surprisal"].shift(lag) + words["noise"]
    assert gains(words, times).mean() == pytest.approx(np.log(2) / 2, abs=0.03)


def test_a_useless_predictor_gains_nothing(words):
    assert gains(words, words["length"] + words["noise"]).mean() == pytest.approx(0, abs=0.002)


def test_spill_over_stays_within_a_story(words):
    assert len(gains(words, words["noise"])) == 5000 - 10 * 2


def test_a_story_has_no_part_in_its_own_fit():
    times, stories = np.array([-1.0, 1, 9, 11]), np.array([1, 1, 2, 2])
    densities = held_out_log_likelihood(np.empty((4, 0)), times, stories)
    assert densities[2] == pytest.approx(-(np.log(2 * np.pi) + 81) / 2)
