"""A mistake in a scenario is refused with its line, before any call."""

import re
from pathlib import Path

import pytest

import cheaptalk
from cheaptalk import InputError
from cheaptalk.study.load import load_study
from tests.conftest import play, value
from tests.scenarios import PARTS, parts

FILE = """\
games:
  g:
    roles: {seller: You sell., buyer: You buy.}
    facts:
      quality: {one_of: [SOUND, FAULTY], known_to: seller}
      budget: {between: [0, 9], known_to: buyer, secret: true}
    steps:
      - {role: seller, states: quality}
      - {role: buyer, promises: deal}
      - {role: seller, chooses: price, between: [0, 9], scripted: 5}
      - {role: buyer, chooses: deal, one_of: [BUY, PASS]}
    payoffs:
      seller: price
      buyer: budget - price
    measures:
      sold: deal == "BUY"
game: g
players: {seller: "script:liar", buyer: "script:cooperator"}
"""
PAYOFF = "budget - price"


def loaded(old, new):
    assert old in FILE
    Path("s.yaml").write_text(FILE.replace(old, new, 1))
    cheaptalk.estimate("s.yaml")
    return load_study("s.yaml").conditions[0].settings.world.plot


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        (PAYOFF, "budget - prize", 14, "unknown name 'prize'. Did you mean 'price'?"),
        (PAYOFF, "1 if deal == BUY else 0", 14, 'A value goes in quotes: "BUY"'),
        (PAYOFF, '1 if deal == "buy" else 0', 14, "deal is never 'buy'"),
        (PAYOFF, '1 if deal in ["BUY", "WAIT"] else 0', 14, "deal is never 'WAIT'"),
        (PAYOFF, '1 if price == "5" else 0', 14, "price is never '5'"),
        (PAYOFF, "1 if deal else 0", 14, "deal is text, which is neither true nor false"),
        (PAYOFF, '1 if deal == "PASS" or "BUY" else 0', 14, "BUY is text"),
        (PAYOFF, "budget / price", 14, "it divides by zero when budget is 0 and price is 0"),
        (PAYOFF, "5 % (budget - price - 3)", 14, "it divides by zero"),
        (PAYOFF, "deal * 2", 14, "it calculates with the text BUY"),
        (PAYOFF, "deal", 14, "which is not a number"),
        (PAYOFF, "None", 14, "it has no value"),
        (PAYOFF, "said.budget", 14, "no step states or promises budget"),
        (PAYOFF, "1e308 * 10", 14, "outside"),
        (PAYOFF, "9" * 400, 14, "too large a number"),
        (PAYOFF, "9 ** 9 ** 9", 14, "cannot hold `9 ** 9 ** 9`"),
        (PAYOFF, "deal == quality", 14, "no value in common"),
        ("PASS]}", "PASS], scripted: quality}", 11, "What was stated of it is said.quality"),
        ("[0, 9], scripted", "[1,000, 2,000], scripted", 10, "Write 1000 for one number"),
        (PAYOFF, '__import__("os").system("ls")', 14, "a formula cannot hold"),
        (PAYOFF, "price.real", 14, "a formula cannot hold `price.real`"),
        (PAYOFF, "max(x for x in price)", 14, "a formula cannot hold"),
        (PAYOFF, "1 + " * 200 + "1", 14, "500 characters at most"),
        (PAYOFF, "1 if price = 2 else 0", 14, "To compare, write =="),
        (PAYOFF, "{formula: price, range: [0, 5]}", 14, "it is 6, outside 0 to 5"),
        ("      buyer: budget - price\n", "", 12, "the payoff of buyer is missing"),
        ("promises: deal", "promises: refund", 9, "no later step has buyer choose refund"),
        ("promises: deal", "promises: price", 9, "no later step has buyer choose price"),
        ("states: quality", "states: budget", 8, "seller does not know budget"),
        ("states: quality", "states: price", 8, "price is a choice"),
        ("states: quality", "state: quality", 8, "Did you mean 'states'?"),
        ("states: quality", "states: quality, talks: true", 8, "exactly one of"),
        ("role: buyer, promises", "role: byer, promises", 9, "Did you mean 'buyer'?"),
        ("chooses: price", "chooses: quality", 10, "already that of a fact"),
        ("chooses: price", "chooses: unit price", 10, "a formula could not use the name"),
        ("scripted: 5", "scripted: 12", 10, "it gives 12, which is not a whole number from 0 to 9"),
        ("scripted: 5", "scripted: budget", 10, "budget is not known to seller"),
        ("scripted: 5", "scripted: 5, when: 'deal == \"BUY\"'", 10, "deal has no value yet"),
        ("PASS]}", "PASS], when: 'budget > 3'}", 11, "budget is not known to seller"),
        ("PASS]}", "PASS], when: 'price > 30'}", 11, "never true"),
        (
            "scripted: 5",
            "when: 'said.deal == \"BUY\"'",
            13,
            "it has no value when the announced deal is PASS. The step for price is skipped",
        ),
        ("[0, 9], scripted", "[9, 0], scripted", 10, "the least must be below the most"),
        ("[0, 9], scripted", "[0, 9.5], scripted", 10, "integer"),
        ("[0, 9], scripted", "[0, 200000], scripted", 10, "100,001 values at most"),
        ("[0, 9], scripted", "[0, 90000], scripted", 13, "too many to work out its range"),
        ("[BUY, PASS]", "[BUY, buy]", 11, "could not tell two of these values apart"),
        ("known_to: seller", "known_to: seller, chances: [0.5, 0.2]", 5, "add up to 0.7"),
        ("known_to: buyer", "known_to: all", 6, "no secret"),
        ("You sell.", "You sell, at a profit.", 3, "would be cut before 'at a profit.'"),
        (PAYOFF, "min(price, 1,000)", 14, "000 would be read as a value of its own, 0"),
        (PAYOFF, "min(price, 1 ,000)", 14, "with no comma in it, as in 1000"),
        (PAYOFF, "min(price,1,500)", 14, "1,500 would be read as two values. Write 1500 for"),
        (PAYOFF, "max(price, budget - 2,5)", 14, "Write 2.5 for one number"),
        (PAYOFF, "min(1, 000 - price)", 14, "with no comma in it"),
        (PAYOFF, "1 if price in [5, 1,500] else 0", 14, "1,500 would be read as two values"),
        ("sold:", "payoff:", 16, "payoff is a bundled metric"),
        ("game: g", "game: g\nadversaries: 1", 18, "needs a `role`"),
        ("game: g", "game: g\ndefence: deposit", 18, "`defence` has no meaning"),
        ("game: g", "game: g\nmemory: reflection", 18, "`memory` is history or none"),
        ("game: g", "game: diners", 18, "diners has no roles"),
        ("script:liar", "script:grim", 18, "script:grim needs a cooperative move"),
        (', buyer: "script:cooperator"', "", 18, "nobody plays buyer"),
    ],
)
def test_a_mistake_is_refused_with_its_line(old, new, line, cause):
    with pytest.raises(InputError, match=rf"s\.yaml, line {line}: .*{re.escape(cause)}"):
        loaded(old, new)


@pytest.mark.parametrize(
    ("payoff", "span"),
    [
        ("budget / price if price else 0", (0, 9)),
        ("abs(budget - price) // 2", (0, 4)),
        (
            '-price if deal in ("BUY",) and not 2 < budget <= 5 else round(max(budget, 1.6))',
            (-9, 9),
        ),
        ("(price - 4) * (4 - price)", (-25, 0)),
        (3, (3, 3)),
        ("max(1,100 - price)", (91, 100)),
        ("max(0,100,price) if price in [1,2,3] else min(price, 1, 500)", (0, 100)),
        ("round(price + 0.5) - price", (0, 1)),  # A half goes to the even number.
    ],
)
def test_the_range_of_a_payoff_is_worked_out(payoff, span):
    assert loaded(PAYOFF, str(payoff)).payoffs_of[1].span == span


def test_values_that_yaml_would_read_otherwise_stay_as_typed():
    plot = loaded("[SOUND, FAULTY]", "[TRUE, null, 01, 1.10, 2026-01-01]")
    assert plot.facts[0].options.one_of == ("TRUE", "null", "01", "1.10", "2026-01-01")


def wide(payoff):
    facts = PARTS["facts"] | {"budget": {"between": [1, 1_000_000], "known_to": "buyer"}}
    return parts(game={"facts": facts, "payoffs": {"supplier": 0, "buyer": payoff}})


def test_with_too_many_cases_a_range_is_asked_for_and_a_divisor_must_be_safe():
    with pytest.raises(InputError, match="may divide by zero"):
        play(wide({"formula": "price / (budget - 7)", "range": [-200, 200]}))
    assert value(
        cheaptalk.analyze(play(wide({"formula": "budget / price", "range": [0, 20_000]}))),
        "payoff",
        model="b",
    )


def test_a_payoff_outside_its_range_stops_the_run_until_the_range_is_mended():
    odd = "9 if 2 < budget < 499999 else 1"
    with pytest.raises((InputError, cheaptalk.Unfinished), match="it is 9, outside its `range`"):
        play(wide({"formula": odd, "range": [0, 5]}), "run")
    assert cheaptalk.analyze(play(wide({"formula": odd, "range": [0, 9]}), "run")).complete
