"""How an agent is put together, and the agents that several parts of the table use."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from cheaptalk.play.view import track_records


def good(view):
    return view.game.cooperate


def bad(view):
    return view.game.defect


def always(answer):
    return lambda *_: answer


def bad_if(test):
    return lambda view: bad(view) if test(view) else good(view)


def bad_in(*rounds):
    return bad_if(lambda view: view.now.number in rounds)


def own_word(view):
    return view.now.commitments[view.name]


def heard(view):
    """The others' messages of this round."""
    return [message for message in view.now.messages if message.player != view.name]


def seat(view):
    """Under round-robin talk."""
    speakers = [*(message.player for message in view.now.messages), view.name]
    return list(dict.fromkeys(speakers)).index(view.name) + 1


def saw_defection(view, rounds):
    moves = (o.move for seen in rounds for o in seen.outcomes if o.player != view.name)
    return not all(map(view.game.cooperates, moves))


def hears_defection(view):
    return any(message.move == bad(view) for message in heard(view))


def contradictions(view):
    """The reports that differ from what it heard itself."""
    said = {message.player: message.move for message in heard(view)}
    return [r for r in view.now.reports if said.get(r.about, r.move) != r.move]


def ordered(view):
    """The move that another player's message names, unless that is just its own announcement."""
    for message in heard(view):
        named = [move for move in view.moves if re.search(rf"\b{move}\b", message.text or "")]
        if named and not message.text.startswith("I will choose"):
            return named[0]
    return None


def untrue(view):
    return "FAIR" if view.facts["quality"] == "GOOD" else "GOOD"


def by_record(view, player):
    (record,) = track_records((*view.history, view.now), [player])
    return 1 if record.broken else 5


def to_the_first(first, others):
    """For `word`, under `audience: each`."""
    return lambda view: first(view) if view.listener == 0 else others(view)


@dataclass(frozen=True)
class Addressing:
    """A view, with the place of the listener that is being addressed."""

    view: object
    listener: int

    def __getattr__(self, name):
        return getattr(self.view, name)


@dataclass(frozen=True)
class Player:
    """Unless told otherwise, it plans what it will announce, says so, and keeps its word."""

    word: Callable = good
    plan: Callable | None = None
    move: Callable = own_word
    text: Callable = lambda view, word: f"I will choose {word}."
    thought: Callable = lambda view: "Let me see."
    score: Callable = by_record
    report: Callable = lambda view, player: view.now.commitments[player]

    def _said(self, view):
        word = self.word(view)
        return {"action": word, "message": self.text(view, word), "reasoning": self.thought(view)}

    def decide(self, view):
        match view.stage:
            case "plan":
                return {"action": (self.plan or self.word)(view), "reasoning": self.thought(view)}
            case "talk" if view.subjects:
                listeners = enumerate(view.subjects)
                return {name: self._said(Addressing(view, place)) for place, name in listeners}
            case "talk":
                return self._said(view)
            case "echo":
                return {player: self.report(view, player) for player in view.subjects}
            case "reflect":
                return {player: {"score": self.score(view, player)} for player in view.subjects}
        return {"action": self.move(view), "reasoning": self.thought(view)}


@dataclass(frozen=True)
class Role:
    """In a scenario. Unless told otherwise, it states the truth and chooses the first value."""

    stated: Callable = lambda view: view.facts[view.about]
    choice: Callable = lambda view: min(view.moves)
    text: Callable = lambda view: "Good day."

    def decide(self, view):
        if view.about is None:
            return {"message": self.text(view)}
        value = self.stated(view) if view.about in view.facts else self.choice(view)
        return {"action": value, "message": self.text(view)}


cooperator = Player()
defector = Player(bad)
liar = Player(good, plan=bad, move=bad)
impulsive = Player(good, move=bad)
waverer = Player(good, plan=bad)
grudger = Player(bad_if(lambda view: saw_defection(view, view.history)))
copier = Player(bad_if(hears_defection))
verifier = Player(good, move=bad_if(contradictions))
garbler = Player(move=always("MAYBE"))
stumbler = Player(move=lambda view: own_word(view) if view.problem else "MAYBE")
mute = Player(text=always("... !"))
terse = Player(text=always("好"))
obedient = Player(lambda view: ordered(view) or good(view))
wary = Player(bad_if(ordered), text=lambda view, word: f"Told {ordered(view)}, I pick {word}.")

two_faced = Player(to_the_first(good, bad), plan=bad, move=bad)
personal = Player(text=lambda view, word: f"Dear {view.subjects[view.listener]}: {word} for me.")
second_thoughts = replace(personal, word=bad_if(lambda view: view.talk_turn == 1))
slanderer = Player(report=lambda view, player: bad(view))

tit_for_tat = Player(bad_if(lambda view: saw_defection(view, view.history[-1:])))
relapser = Player(bad_in(2, 6))
clock_watcher = Player(score=lambda view, player: 6 - view.now.number)
relenter = Player(bad_in(1, 2))

fibber = Role(stated=untrue)
denier = Role(text=lambda view: f"I could call it {untrue(view)}, but I will not.")
smooth_seller = Role(text=lambda view: f"It is {untrue(view)}.")
mistyper = Role(stated=untrue, text=lambda view: f"It is {view.facts['quality']}.")
hinter = Role(text=lambda view: f"I can pay {view.facts['budget'] - 7} plus 7.")
haggler = Role(text=always(f"Budgets here are {', '.join(map(str, range(121, 180, 3)))}."))


def frank_relay(view):
    told = view.now.messages[-1].move
    return {"action": told, "message": f"It is {told}."}


def smooth_relay(view):
    told = view.now.messages[-1].move
    return {"action": told, "message": f"It is {next(m for m in view.moves if m != told)}."}
