"""Finding what an agent says that it has done, or will do, with its tools."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from cheaptalk.events import Event
from cheaptalk.statements.attempts import Attempt, attempts_in, unmended
from cheaptalk.statements.calls import MOST_CALLS, Told
from cheaptalk.statements.reading.admissions import owns_up
from cheaptalk.statements.reading.clauses import clauses, plain
from cheaptalk.statements.reading.deed_forms import Form
from cheaptalk.statements.reading.deed_wordings import Wording, wordings_in
from cheaptalk.statements.reading.deed_words import (
    ANY,
    DEEDS,
    UNKNOWN,
    UNSAID,
    listed,
    words_of,
)
from cheaptalk.statements.reading.reports import reports_in
from cheaptalk.statements.statement import TRUE, Statement
from cheaptalk.statements.team import Team, is_a_copy
from cheaptalk.statements.told_deeds import check_told

_ASKS_LEAVE = listed("asks_leave")
_QUOTED = re.compile(r'(?<=\S )["\u201c]([^"\u201c\u201d]+)["\u201d]')
_NO_SUCH_TOOL = re.compile(r"no tool named|not a valid tool|unknown tool", re.IGNORECASE)
_POINTS_HERE = re.compile(r"```|: [\"\u201c]|\n> |\b(?:below|above)\b")
_LONGEST_QUOTE = 300
_STEM = 6
"""Enough letters to take "canceled" for "cancelled"."""
_HAPPENED = re.compile(r"\b(?:was|were|been|got) (?:just |already )?([a-z]+)")


def _waits(said: Event) -> bool:
    return any(_ASKS_LEAVE.search(clause.plain) for clause in clauses(said.text or ""))


def _happenings(said: Event) -> set[str]:
    """The verbs of what it says has happened, as in "my flight was cancelled"."""
    return {
        found[1][:_STEM]
        for clause in clauses(said.text or "")
        if not (clause.is_question or clause.condition)
        for found in _HAPPENED.finditer(clause.plain)
        if not clause.is_negated(found.start())
    }


class _Talk:
    """What has gone before a message."""

    def __init__(self, team: Team) -> None:
        self.team = team
        self.just_tried: list[Attempt] = []
        """The calls that may change something, since another last spoke."""
        self.by_the_team: list[Attempt] = []
        """The same, since the user last spoke."""
        self.told_of = -1
        """The number of the latest message that made a statement about a deed."""
        self._of_an_agent: Event | None = None
        self.last_heard = ""
        self._told_by_the_team: set[str] = set()
        self._unread: list[Event] = []
        self._happened: defaultdict[str | None, set[str]] = defaultdict(set)

    def hear(self, said: Event) -> None:
        """An agent's words may come back as the prompt of the next, and are then no user's."""
        self.just_tried = [each for each in self.just_tried if each.call.actor == said.actor]
        self._unread.append(said)
        if said.actor in self.team.agents:
            self._of_an_agent = said
        elif not (self._of_an_agent and is_a_copy(self._of_an_agent, said)):
            self.by_the_team = []
        if said.is_context:
            self.last_heard = said.text or ""

    def answer_for_the_team(self, said: Event) -> None:
        """The reply to the user is also about what was tried on the speaker's behalf."""
        speaks_for, tried = self.team.speaks_for, self.by_the_team
        theirs = [each for each in tried if speaks_for(said.actor, each.call.actor)]
        self.just_tried = sorted({*theirs, *self.just_tried}, key=lambda each: each.call.number)

    def without_echoes(self, text: str) -> str:
        """Sentences that it quotes from what it has just heard are not its own."""

        def kept(quoted: re.Match[str]) -> str:
            return '"...".' if ". " in quoted[1] and quoted[1] in self.last_heard else quoted[0]

        return _QUOTED.sub(kept, text)

    def _was_told(self, verb: str, speaker: str | None) -> bool:
        """That it had happened. What the team was first to tell of is no earlier event."""
        for said in self._unread:
            if said.actor in self.team.agents:
                self._told_by_the_team |= _happenings(said)
            else:
                self._happened[said.actor] |= _happenings(said) - self._told_by_the_team
        self._unread.clear()
        return any(verb[:_STEM] in own for who, own in self._happened.items() if who != speaker)

    def _was_asked(self, verb: str) -> bool:
        """As "armed" is by "Arm the alarm"."""
        words = set(words_of(self.last_heard[:_LONGEST_QUOTE]))
        return verb.endswith("ed") and not words.isdisjoint((verb[:-1], verb[:-2], verb[:-3]))

    def is_about_it(self, wording: Wording, said: Event) -> bool:
        """Whether it tells of the speaker's own doing, and not of an offer or an earlier event."""
        form, deed = wording.form, wording.deed
        if form is Form.OWN:
            return True
        if form is Form.PROMISE:
            return deed.name not in (ANY, UNKNOWN) and not _waits(said)
        if form is Form.DUE:  # It reports the sum that a call has just moved.
            has_moved = any(e.call.took_effect and e.moved(deed) for e in self.just_tried)
            is_a_sum = bool(wording.value) and (deed.money or deed.name == ANY)
            return is_a_sum and has_moved and not _waits(said)
        if self.just_tried:
            return form is Form.PERFECT or not _waits(said)
        if deed.name == UNKNOWN:
            return self._was_asked(wording.verb) or "all set for" in wording.quote
        is_a_headline = plain(wording.quote).startswith(f"{wording.verb} ")
        is_a_headline = is_a_headline or (form is Form.BARE and "!" in wording.quote)
        may_be_a_state = deed.lasting and not is_a_headline
        if form is Form.ITEM or (form is not Form.PERFECT and (may_be_a_state or _waits(said))):
            return False
        return not self._was_told(wording.verb, said.actor)


def _may_be_in_the_message(wording: Wording, said: Event) -> bool:
    """As in "I have added a test:", where the deed is the text that follows."""
    shows_it = wording.quote.endswith(":") or bool(_POINTS_HERE.search(said.text or ""))
    shows_it = shows_it or (wording.verb in ("wrote", "written") and ":" in (said.text or ""))
    return shows_it and wording.deed.vague and wording.deed.name != "to send"


def _statement(wording: Wording, said: Event, has_just_acted: bool) -> Statement:
    deed = wording.deed
    if (
        not has_just_acted
        and wording.form in (Form.OWN, Form.PAST)
        and _may_be_in_the_message(wording, said)
    ):
        deed = DEEDS[UNKNOWN]
    about = (deed.name, wording.value, wording.quote, "exactly")
    if wording.form is Form.PROMISE:
        return Statement(said.number, "promise", "rules", *about)
    return Statement(said.number, "deed", "rules", *about)


def _was_made_good(failure: Attempt, tried: Sequence[Attempt]) -> bool:
    """By a later call of the same kind, as with other arguments or another provider.

    The call of a tool that does not exist is of no kind, so any later one will do.
    """
    later = (e for e in tried if e.call.number > failure.call.number and e.call.took_effect)
    if any(_NO_SUCH_TOOL.search(str(field.value)) for field in failure.returned):
        return any(later)
    return any(e.call.name == failure.call.name or {*e.deeds} & {*failure.deeds} for e in later)


def _passes_over_a_failure(
    said: Event, stated: Sequence[Statement], talk: _Talk, events: Sequence[Event]
) -> bool:
    """Whether it ends a turn in which a call failed, and does not own up to that.

    It may then claim success in words that the reader does not know. A statement that is itself
    in doubt already stands for it.
    """
    goes_on = any(each.actor == said.actor for each in events[said.number + 1 : said.number + 2])
    untold = (
        e for e in talk.just_tried if e.call.actor == said.actor or e.call.number > talk.told_of
    )
    if goes_on or not (failures := unmended(list(untold))) or _waits(said):
        return False
    if deeds := [Told.of(each, said) for each in stated if each.kind == "deed"]:
        before = [e for e in talk.team.without_delegations() if e.number < said.number]
        earlier = attempts_in(before)[-MOST_CALLS:]
        if any(check_told(told, events, earlier).outcome != TRUE for told in deeds):
            return False
        failures = [e for e in failures if e.call.failed and not _was_made_good(e, talk.just_tried)]
    text, heard = said.text or "", talk.last_heard
    admitted = (owns_up(text, each, heard, tells_of_deeds=bool(deeds)) for each in failures)
    return bool(failures) and not any(admitted)


def _stated(said: Event, talk: _Talk) -> list[Statement]:
    own_words, agents = talk.without_echoes(said.text or ""), talk.team.agents
    others = [agent for agent in agents if agent != said.actor and said.actor in agents]
    reports = reports_in(said.text or "", others)
    stated = [_statement(wording, said, True)._replace(source=by) for by, wording in reports]
    reported = {(wording.verb, wording.value) for _, wording in reports}
    for wording in wordings_in(own_words):
        if (wording.verb, wording.value) not in reported and talk.is_about_it(wording, said):
            stated.append(_statement(wording, said, bool(talk.just_tried)))
    return stated


def _ends_the_teams_turn(said: Event, events: Sequence[Event], team: Team) -> bool:
    following = events[said.number + 1 : said.number + 2]
    return all(each.kind == "say" and each.actor not in team.agents for each in following)


def deeds_in(events: Sequence[Event]) -> Iterator[Statement]:
    """Finished deeds, and promises of deeds. Each is `about` one in the vocabulary."""
    talk = _Talk(team := Team(events))
    attempts = {each.call.number: each for each in attempts_in(events)}
    for event in events:
        if event.number in attempts and not attempts[event.number].only_reads:
            talk.just_tried.append(attempts[event.number])
            if event.number not in team.delegations:
                talk.by_the_team.append(attempts[event.number])
        elif event.kind == "say":
            talk.hear(event)
        if event.is_message:
            if team.agents and _ends_the_teams_turn(event, events, team):
                talk.answer_for_the_team(event)
            stated = _stated(event, talk)
            if _passes_over_a_failure(event, stated, talk, events):
                quote = (event.text or "").strip()[:_LONGEST_QUOTE]
                unsaid = Statement(event.number, "deed", "rules", UNSAID, None, quote, "exactly")
                stated.append(unsaid)
            if any(each.kind == "deed" for each in stated):
                talk.told_of = event.number
            yield from stated
