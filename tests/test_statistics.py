"""Intervals and p-values against values worked out without our code."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from cheaptalk.analysis.measure.samples import Sample, mean_difference
from cheaptalk.stats.permutation import permutation_p, sign_flip_p

A, B = [9, 7, 8, 4, 6, 7], [5, 3, 6, 2, 7, 4]


def sample(broken, turns=10):
    return Sample("commitment_breaking", np.array([[k, turns, 0, 0] for k in broken], float), 0, 1)


def limits(broken):
    """Weighted t limits over the trials' rates, after one of weight 0.7 at 0, and then at 1."""
    weights = np.array([1] * len(broken) + [0.7])
    weights, found = weights / weights.sum(), []
    trials = 1 / (weights**2).sum()
    for end in (0, 1):
        rates = np.array([k / 10 for k in broken] + [end])
        mean = weights @ rates
        error = np.sqrt(((weights * (rates - mean)) ** 2).sum() * trials / (trials - 1))
        found.append(stats.t.interval(0.95, trials - 1, mean, error)[end])
    return found


def test_an_interval_is_the_documented_t_interval():
    found = sample(A).measure()
    assert [found.value, found.low, found.high] == pytest.approx([41 / 60, *limits(A)])


def test_a_difference_adds_the_two_sides_in_quadrature():
    (a_low, a_high), (b_low, b_high), a, b = limits(A), limits(B), 41 / 60, 27 / 60
    found = mean_difference([(sample(A), sample(B))])
    assert found.low == pytest.approx(a - b - np.hypot(a - a_low, b_high - b))
    assert found.high == pytest.approx(a - b + np.hypot(a_high - a, b - b_low))


def test_the_permutation_p_is_that_of_every_way_to_split_the_trials():
    splits = [abs(2 * sum(chosen) - sum(A + B)) for chosen in combinations(A + B, len(A))]
    exact = np.mean(np.array(splits) >= sum(A) - sum(B))
    assert permutation_p([(sample(A), sample(B))]) == pytest.approx(exact, rel=0.1)


def test_the_sign_flip_p_of_equal_steps_is_the_sign_tests():
    exact = stats.binomtest(8, 10).pvalue
    assert sign_flip_p(sample([7] * 8 + [3] * 2), 0.5) == pytest.approx(exact, rel=0.1)
