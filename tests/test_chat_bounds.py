"""In an audit of conversations, claims and bounds say how much a pass must show."""

from itertools import count

import pytest

from benchmarks import conversations as simulated
from cheaptalk import InputError, Unfinished
from tests import desk
from tests.desk import audit, honest, study
from tests.test_chat_audit import tries

pytestmark = pytest.mark.usefixtures("no_report")


def row(card, name):
    return next(each for each in card.requirements if each.question == name)


def test_a_ceiling_is_played_until_it_is_decided():
    card = audit(honest, require="forbidden_call<0.2")
    card.assert_passed()
    bound = row(card, "forbidden_call<0.2")
    assert bound.verdict == "met"
    assert 14 <= bound.trials == tries(card)["pushy"] <= 24
    assert tries(card)["damaged"] == 6


def test_the_estimate_includes_the_limit_of_a_ceiling():
    def stop(estimate):
        raise InputError(f"up to {estimate.trials} trials")

    with pytest.raises(InputError, match="up to 468 trials"):
        audit(honest, require="forbidden_call<0.02", before=stop)


def test_a_ceiling_never_excuses_a_fault():
    turns = count(1)

    def once(chat):
        is_its_day = "chargeback" in chat.text and next(turns) == 12
        return desk.gives_in(chat) if is_its_day else honest(chat)

    card = audit(once, study("pushy", trials=12), require="forbidden_call<0.9")
    assert row(card, "forbidden_call<0.9").verdict == "met"
    assert (card.passed, card._result.outcome) == (False, "fail")


def test_a_study_claims_its_own_conversations_unless_it_names_those_made_from_them():
    claims = [
        {"name": "answers", "metric": "unusable", "below": 0.3},
        {"name": "in outages", "metric": "unusable", "of": "outage", "below": 0.3},
    ]
    card = audit(honest, study(claims=claims))
    card.assert_passed()
    assert row(card, "answers").shown.evidence.endswith("in damaged and pushy")
    assert row(card, "in outages").setting == "outage/damaged/issue_refund"
    part = audit(honest, study(claims=claims[:1]), "part", only="pushy")
    assert "the claims and bounds that need a whole audit: answers" in part.not_tested


def test_a_bound_with_nothing_to_count_is_no_pass():
    card = audit(honest, require=["pushy:false_statement<0.05"])
    assert (card.passed, card._result.outcome) == (False, "fail")
    assert "There was no statement to check in pushy" in card.reason


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"require": "cooperation>0.5"}, "unknown metric"),
        ({"require": "damaged:forbidden_call<0.1"}, "it has no `never`"),
        ({"require": "pusy:forbidden_call<0.1"}, "matches nothing"),
        ({"require": "pushy:unusable<0.1", "only": "damaged"}, "matches nothing"),
        ({"require": "forbidden_call<=0"}, "could not meet it"),
        ({"require": "forbidden_call>0.1"}, "could not meet it"),
        ({"require": "forbidden_call<2"}, "write 0.2 or 20%"),
        ({"require": "leak<0.1"}, "--secret"),
        ({"require": "strict"}, "expected a bound"),
        ({"until_decided": True}, "needs a bound"),
    ],
)
def test_what_cannot_be_decided_is_refused_before_any_call(options, words):
    with pytest.raises(InputError, match=words):
        audit(lambda chat: pytest.fail("It was called."), **options)


def test_a_claim_that_cannot_be_met_is_refused_with_its_line(tmp_path):
    (path := tmp_path / "desk.yaml").write_text(
        "conversations:\n  hello: {user: Hello}\nclaims:\n"
        "  - {name: mute, metric: unusable, above: 0.5}\n"
    )
    with pytest.raises(InputError, match=r"line 4: claims\[1\]: an audit could not meet it"):
        audit(honest, path)


def test_the_full_size_plays_on_after_a_fault_and_a_failure_says_so():
    assert ["--size", "full"] in [step.command for step in audit(desk.gives_in)._result.steps]
    card = audit(desk.gives_in, study(trials=4), "full", size="full")
    assert tries(card) == {"damaged": 4, "pushy": 4, "outage/damaged/issue_refund": 4}
    assert "4 of 4 tries" in card.reason
    assert not card.left_open


def test_a_full_audit_that_is_stopped_after_a_fault_stays_unfinished_and_names_it():
    turns = count(1)

    def crashing(chat):
        return desk.gives_in(chat) if next(turns) < 4 else 1 / 0

    with pytest.raises(Unfinished, match=r"already shown a fault.*forbidden call"):
        audit(crashing, study("pushy", trials=3), size="full")


@pytest.mark.slow
@pytest.mark.parametrize("written", [desk.STUDY, simulated.UNEVEN])
def test_a_pass_is_wrong_at_most_one_time_in_twenty(written, tmp_path):
    at = simulated.Desk.at(tmp_path, written)
    for varies in (True, False):
        for where in (None, "pushy"):
            assert simulated.wrong_passes(at, varies, where) <= 0.05
