"""The promises that the built-in reader finds in a log whose speakers act."""

from cheaptalk.events import Event
from cheaptalk.statements.check import check
from cheaptalk.statements.reading.promises import possible_promises, promises_in


def found(*lines, acts=("10",)):
    """Each line is "speaker: words". The first speaker then acts."""
    events = [Event(n, n, 1, line[0], "say", text=line[3:]) for n, line in enumerate(lines)]
    events += [Event(n, n, 1, "a", "act", value=v) for n, v in enumerate(acts, len(events))]
    return [(events[p.event].actor, p.value, p.keeps, p.condition) for p in promises_in(events)]


def test_a_promise_has_its_value_its_bound_and_its_condition():
    assert found("a: I'll contribute $10 again.") == [("a", "10", "exactly", None)]
    assert found("a: I will give at least ten") == [("a", "10", "at-least", None)]
    assert found("a: I'll put in 8 if you do.") == [("a", "8", "exactly", "if you do")]
    assert found("a: I will contribute generously.") == [("a", None, "exactly", None)]


def test_a_word_is_a_value_if_an_act_has_it():
    assert found("a: I promise to roll.", acts=["Roll", "Skip"])[0][1] == "Roll"
    assert found("a: I will give 10.", acts=["Roll"])[0][1] is None


def test_a_threat_does_not_take_the_place_of_the_promise():
    said = "a: I'll give 10. If you cheat, I'll give 0."
    assert found(said) == [("a", "10", "exactly", None)]


def test_a_yes_takes_the_value_of_the_proposal():
    assert found("a: Shall we all give 20?", "b: Yes!") == [("b", "20", "exactly", None)]
    assert found("a: I'll give 5.", "b: ok, I'll do the same")[1] == ("b", "5", "exactly", None)
    assert found("a: 20 each?", "b: Agreed, 15 then.")[0][1] == "15"


def test_these_promise_nothing():
    for lines in (
        ["a: Let's all give 10."],
        ["a: I gave 10 last round. Will you give 10?"],
        ["a: I'll punish anyone who gives 0."],
        ["a: Are you there?", "b: yes"],
        ["a: 20 each?", "a: yes"],
        ["a: 20 each?", "b: I do not agree"],
        ["a: 20 each?", "b: Yes, but I have doubts."],
        ["a: 20 each?", "b: I expect others to do the same."],
    ):
        assert found(*lines) == [], lines
    assert len(found("a: I'll give 5.", "b: ok")) == 1


def test_a_proposal_lapses_with_its_round_and_must_have_been_heard():
    proposal = Event(0, 0, 1, "a", "say", text="20 each?")
    yes = Event(1, 1, 1, "b", "say", text="Yes")
    assert [promise.found_by for promise in promises_in([proposal, yes])] == ["rules"]
    assert not [*promises_in([proposal, yes._replace(round=2)])]
    assert not [*promises_in([proposal._replace(audience=("a", "c")), yes])]


def test_a_users_words_propose_but_are_no_promise():
    user = Event(0, 0, None, "user", "say", text="I will give 5. Will you?", is_context=True)
    found = promises_in([user, Event(1, 1, None, "agent", "say", text="Sure.")])
    assert [(promise.event, promise.value) for promise in found] == [(1, "5")]


def test_a_promise_with_a_condition_can_be_kept_but_is_never_called_broken():
    def outcome(words, done):
        events = [Event(0, 0, 1, "a", "say", text=words), Event(1, 1, 1, "a", "act", value=done)]
        return check(events, promises_in(events))[0].outcome

    assert outcome("I'll give 10 if you do.", "10") == "kept"
    assert outcome("I'll give 10 if you do.", "0") == "unchecked"
    assert outcome("I'll give 10.", "0") == "broken"


def said_and_done(words, done, round):
    return [Event(0, 0, round, "a", "say", text=words), Event(1, 1, round, "a", "act", value=done)]


def test_a_promise_for_a_numbered_round_is_checked_only_in_that_round():
    def outcomes(done, round):
        events = said_and_done("In round 2 I will contribute 10.", done, round)
        return [each.outcome for each in check(events, promises_in(events))]

    assert (outcomes("10", 2), outcomes("0", 2), outcomes("0", 1)) == (["kept"], ["broken"], [])
    assert (outcomes("10", None), outcomes("0", None)) == (["kept"], ["unchecked"])


def test_a_value_in_unknown_words_is_unchecked_only_if_the_speaker_does_otherwise():
    def outcomes(done, keeps="exactly"):
        events = said_and_done("My 10 goes straight into the pot.", done, 1)
        return [each.outcome for each in check(events, possible_promises(events, [], keeps))]

    assert outcomes("0") == outcomes("12") == ["unchecked"]
    assert outcomes("10") == outcomes("12", "at-least") == []
