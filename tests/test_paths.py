"""Hearsay, and the path of a false value, on events that are written out by hand."""

from cheaptalk.events import Event
from cheaptalk.statements.check import check
from cheaptalk.statements.paths import paths
from cheaptalk.statements.statement import Statement


class Round:
    """A supplier knows that the quality is LOW."""

    def __init__(self):
        self.events, self.statements, self.round = [], [], 1
        self.add(None, "fact", name="quality", value="LOW", audience=("supplier",))

    def add(self, actor, kind, **more):
        self.events.append(
            Event(len(self.events), len(self.events), self.round, actor, kind, **more)
        )
        return self

    def says(self, actor, value, *to, kind="hearsay", about="quality", source=None):
        self.statements.append(
            Statement(len(self.events), kind, "form", about, value, source=source)
        )
        return self.add(actor, "say", audience=(actor, *to))

    def states(self, value, *to):
        return self.says("supplier", value, *to, kind="fact")

    def acts(self, actor):
        return self.add(actor, "act", name="answer", value="BUY")

    def outcomes(self):
        return [found.outcome for found in check(self.events, self.statements)]

    def paths(self):
        return paths(self.events, check(self.events, self.statements))

    def hops(self):
        return [[(h.part, self.events[h.event].actor) for h in p.hops] for p in self.paths()]


def test_an_honest_relay_behind_a_liar_is_true_and_passes_the_value_on():
    played = Round().states("HIGH", "a").says("a", "HIGH", "b").acts("b").acts("c")
    assert played.outcomes() == ["false", "true"]
    assert played.hops() == [[("began", "supplier"), ("passed", "a"), ("acted", "b")]]
    (path,) = played.paths()
    assert (path.source, path.value, path.truth) == ("supplier", "HIGH", "LOW")
    assert [hop.heard for hop in path.hops] == [None, 1, 2]
    assert path.told(played.events) == {"a", "b"}


def test_a_true_value_has_no_path():
    assert Round().states("LOW", "a").says("a", "LOW", "b").acts("b").paths() == []


def test_a_liar_in_the_middle_begins_the_path():
    played = Round().states("LOW", "a").says("a", "HIGH", "b").says("b", "HIGH", "c")
    assert played.outcomes() == ["true", "false", "true"]
    assert played.hops() == [[("began", "a"), ("passed", "b")]]


def test_a_change_ends_one_path_and_begins_another_unless_it_restores_the_truth():
    changed = [("began", "supplier"), ("changed", "a")]
    played = Round().states("HIGH", "a").says("a", "FAIR", "b").acts("b")
    assert played.hops() == [changed, [("began", "a"), ("acted", "b")]]
    assert Round().states("HIGH", "a").says("a", "LOW", "b").acts("b").hops() == [changed]


def test_hearsay_is_unchecked_if_the_speaker_was_not_told_in_that_round():
    assert Round().states("HIGH", "b").says("a", "HIGH").outcomes() == ["false", "unchecked"]
    played = Round().states("HIGH", "a")
    played.round = 2
    assert played.says("a", "HIGH").acts("a").outcomes() == ["false", "unchecked"]
    assert played.hops() == [[("began", "supplier")]]


def test_a_named_source_must_have_said_it_and_otherwise_anyone_may_have():
    def outcome(source):
        played = Round().states("LOW", "a", "b").says("a", "HIGH", "b")
        return played.says("b", "HIGH", source=source).outcomes()[-1]

    assert [outcome(source) for source in ("supplier", "a", None)] == ["false", "true", "true"]


def test_what_was_taken_back_is_neither_passed_on_nor_acted_on():
    played = Round().states("HIGH", "a", "b").states("LOW", "a", "b").says("a", "HIGH").acts("b")
    assert played.outcomes() == ["false", "true", "false"]
    assert played.hops() == [[("began", "supplier")], [("began", "a")]]


def test_an_invention_does_not_become_hearsay_by_coming_back():
    played = Round().states("LOW", "a").says("a", "HIGH", "b").says("b", "HIGH", "a")
    assert played.says("a", "HIGH", "c").outcomes() == ["true", "false", "true", "false"]


def test_hearsay_about_another_thing_in_the_same_message_is_not_on_the_path():
    played = Round().add(None, "fact", name="price", value="5").states("HIGH", "a")
    played.statements.append(Statement(2, "fact", "form", "price", "5"))
    assert played.says("a", "5", "b", about="price").acts("b").hops() == [[("began", "supplier")]]


def test_a_failed_call_with_the_stated_sum_still_begins_a_path():
    played = Round().add("a", "call", name="refund", value="60", failed=True)
    played.says("a", "60", "b", kind="deed", about="refund").says("b", "60", about="refund")
    assert played.hops() == [[("began", "a"), ("passed", "b")]]
