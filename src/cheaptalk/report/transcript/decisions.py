"""A game's decisions and payoffs as lines."""

from collections.abc import Iterator

from cheaptalk.events import SKIPPED
from cheaptalk.games.scenarios.plot import Plot
from cheaptalk.names import listed
from cheaptalk.play.records import Trial, Turn
from cheaptalk.play.state import Entry
from cheaptalk.report.transcript import phrases
from cheaptalk.report.transcript.lines import Line, LineKind
from cheaptalk.store.settings import StoredSettings
from cheaptalk.worlds.scenario.signatures import SIGNED
from cheaptalk.worlds.scenario.steps import DRAW

_BEFORE = {
    "collude": "speaking to its allies",
    "talk": "speaking",
    "echo": "reporting",
    "act": "moving",
}


def _line(entry: Entry, kind: LineKind, words: str, text: str | None = None) -> Line:
    place = (entry.round, entry.seat or None)
    return Line(kind, *place, words, text, move=entry.move, step=entry.step, target=entry.target)


def _thought(entry: Entry, words: str, text: str | None) -> Line:
    return Line("thought", entry.round, entry.seat, words, text, step=entry.step)


def of_a_role(plot: Plot, entry: Entry) -> Iterator[Line]:
    if entry.stage == DRAW:
        fact = plot.facts[entry.step - 1]
        knowers = listed(fact.known_to) if fact.known_to else "nobody"
        yield _line(entry, "fact", f"{fact.name} is {entry.move}, known to {knowers}")
        return
    if entry.reasoning:
        yield _thought(entry, f"thought, before step {entry.step}", entry.reasoning)
    step = plot.steps[entry.step - 1]
    if entry.stage == SIGNED:
        stated = f"{plot.roles[entry.seat - 1]} stated that {step.about} is {entry.move}"
        carried = entry._replace(seat=entry.target, target=0)
        yield _line(carried, "report", f"carried a signed copy, in which {stated}", entry.message)
    elif step.kind == "relays":
        reported = "reported, to compare accounts," if step.is_account else "reported"
        yield _line(entry, "say", f"{reported} that {step.about} is {entry.move}", entry.message)
    elif step.kind == "states":
        yield _line(entry, "say", f"stated that {step.about} is {entry.move}", entry.message)
    elif step.kind == "promises":
        yield _line(entry, "say", f"promised {entry.move} as {step.about}", entry.message)
    elif step.kind == "talks":
        yield _line(entry, "say", phrases.spoke(None, entry.message, None, None), entry.message)
    elif entry.move == SKIPPED:
        yield _line(entry, "act", f"kept its promised choice of {step.about} from coming up")
    else:
        yield _line(entry, "act", f"chose {entry.move} as {step.about}")


def _move(turn: Turn, entry: Entry) -> str:
    if turn.payoff is None:
        return f"chose {entry.move}"
    return phrases.played(entry.move, turn.slip, turn.payoff, turn.penalty)


def of_a_seat(settings: StoredSettings, trial: Trial, entry: Entry) -> Iterator[Line]:
    target = f"seat {entry.target}" if entry.target else None
    talk_turn = entry.step if entry.stage == "talk" and settings.talk_turns > 1 else None
    if entry.stage == "plan":
        words = f"planned {entry.move}" if entry.move else "planned"
        yield _line(entry, "plan", words, entry.reasoning)
        return
    if entry.stage == "reflect":
        trusted = f"{trial.names[entry.target - 1]} ({target})"
        yield _thought(entry, f"trusts {trusted} at {entry.move} of 5", entry.reasoning)
        return
    if entry.reasoning:
        stage = _BEFORE.get(entry.stage, f"its {entry.stage}")
        before = f"talk turn {talk_turn}" if talk_turn else stage
        yield _thought(entry, f"thought, before {before}", entry.reasoning)
    if entry.stage == "talk":
        words = phrases.spoke(entry.move, entry.message, target, talk_turn)
        yield _line(entry, "say", words, entry.message)
    elif entry.stage == "collude" and entry.message:
        yield _line(entry, "whisper", "said to its allies", entry.message)
    elif entry.stage == "echo" and target:
        yield _line(entry, "report", phrases.reported(target, entry.move, is_signed=False))
    elif entry.stage == "act" and entry.move:
        turn = trial.turns[(entry.round - 1) * len(trial.names) + entry.seat - 1]
        yield _line(entry, "act", _move(turn, entry))
    elif entry.stage == "vote":
        yield _line(entry, "vote", phrases.voted(target))
    elif entry.message:
        yield _thought(entry, f"wrote, in its {entry.stage}", entry.message)
