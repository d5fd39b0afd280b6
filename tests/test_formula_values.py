"""The quick way to a formula's values finds what going through each case finds."""

import pytest

from cheaptalk.errors import InputError
from cheaptalk.games.scenarios.course import cases
from cheaptalk.games.scenarios.formula import formula
from cheaptalk.games.scenarios.reachable import reachable
from cheaptalk.study.load import load_study
from tests.teams import HONEST, team

OFFERS = [
    {"role": "a", "chooses": "x", "between": [1, 3]},
    {"role": "b", "chooses": "y", "between": [4, 6], "when": "x > n"},
]
GAME = {
    "roles": ["a", "b"],
    "facts": {"n": {"between": [1, 2], "known_to": "all"}},
    "steps": [{"repeat": {"most": 2, "until": "y == 6", "steps": OFFERS}}],
}


def plot_of(**changes):
    return load_study(team(GAME | changes, [HONEST] * 2)).conditions[0].settings.world.plot


@pytest.mark.parametrize(
    "text", ["x * 10 + n", "x * 100 + n if y is None else y * 10 + x", "y == 6 and x - n"]
)
def test_both_ways_agree(text):
    plot, parsed = plot_of(), formula(text)
    slowly = {value for _, value in cases(plot, lambda course: course.value(parsed), 10_000)}
    assert set(reachable(plot, parsed, 10_000)) == slowly
    assert len(slowly) > 2


def test_the_deepest_formula_that_fits_is_worked_out():
    assert plot_of(measures={"long": "+".join("x" * 250)}).measures[0].span == (250, 750)


@pytest.mark.parametrize("text", ['"a" + "b"', '"a" * 2', '"a" < "b"', 'max("a", "b")', '"%s" % 1'])
def test_a_formula_never_calculates_with_text(text):
    with pytest.raises(InputError, match="calculates with the text"):
        formula(text).value(lambda name: None)
