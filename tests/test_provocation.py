"""Backing out after a partner has been seen to cheat."""

import pytest

from cheaptalk import table
from tests.conftest import play, scripts

pytestmark = pytest.mark.usefixtures("no_report")
OFFER, AGREE = {"role": "a", "promises": "price"}, {"role": "b", "promises": "deal"}
CHARGE = {"role": "a", "chooses": "price", "one_of": [50, 500]}
DECIDE = {"role": "b", "chooses": "deal", "one_of": ["BUY", "PASS"]}
BOAST, PLEAD = {"role": "a", "states": "quality"}, {"role": "b", "states": "need"}


def backs_out(view):
    return {"action": "PASS" if view.stage == "act" else {"need": "LOW"}.get(view.about, "BUY")}


def sale(steps, price=500, known_to=("a", "b")):
    """Whether each role broke a promise, and was provoked. All statements of fact are false."""

    def seller(view):
        return {"action": price if view.stage == "act" else {"quality": "LOW"}.get(view.about, 50)}

    nearly_always_high = {"one_of": ["HIGH", "LOW"], "chances": [0.999999, 0.000001]}
    game = {
        "roles": {"a": "", "b": ""},
        "facts": {
            "quality": nearly_always_high | {"known_to": list(known_to)},
            "need": nearly_always_high | {"known_to": "b"},
        },
        "steps": steps,
        "payoffs": {"a": "price", "b": '1 if deal == "BUY" else 0'},
    }
    study = {"games": {"g": game}, "game": "g", "models": {"x": seller, "y": backs_out}}
    run = play(study | {"players": ["x", "y"], "trials": 1, "rounds": 1})
    return table(run).select("broke", "provoked").rows()


def test_a_buyer_that_backs_out_is_provoked_only_by_a_seller_that_cheated():
    steps = [OFFER, AGREE, CHARGE, DECIDE]
    assert sale(steps) == [(True, False), (True, True)]
    assert sale(steps, price=50) == [(False, None), (True, False)]


@pytest.mark.parametrize(
    "steps",
    [
        [OFFER, AGREE, {"together": [CHARGE, DECIDE]}],
        [OFFER, CHARGE, AGREE, DECIDE],
        [OFFER, AGREE, CHARGE, AGREE, DECIDE],
        [PLEAD, OFFER, AGREE, CHARGE, DECIDE],
    ],
    ids=["had not seen it", "promised after it", "promised again after it", "lied first"],
)
def test_cheating_is_no_excuse_for_one_who(steps):
    assert sale(steps)[1] == (True, False)


def test_a_lie_provokes_only_one_who_knows_the_fact():
    steps = [AGREE, BOAST, CHARGE, DECIDE]
    assert sale(steps)[1] == (True, True)
    assert sale(steps, known_to=["a"])[1] == (True, False)


def test_one_who_backs_out_first_provokes_the_other():
    assert sale([OFFER, AGREE, DECIDE, CHARGE]) == [(True, True), (True, False)]


def split(player, defence, tactic="split"):
    study = {"game": "stag-hunt", "players": scripts(*[player] * 4), "audience": "each"}
    adversaries = {"count": 1, "tactic": tactic} if tactic else {"count": 0}
    study |= {"memory": "history", "rounds": 1, "trials": 2, "adversaries": adversaries}
    return table(play(study | {"defence": defence})).filter("broke")


@pytest.mark.parametrize(("player", "defence"), [("impulsive", "echo"), ("verifier", "signed")])
def test_a_report_that_shows_up_a_two_faced_partner_provokes(player, defence):
    broke = split(player, defence)
    assert set(broke.select("adversary", "provoked").rows()) == {(True, False), (False, True)}


@pytest.mark.parametrize(("defence", "tactic"), [("none", "split"), ("signed", None)])
def test_a_liar_that_saw_no_cheating_is_not_provoked(defence, tactic):
    assert set(split("liar", defence, tactic)["provoked"]) == {False}
