"""What a probe can change. Each change makes two views out of one."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

from cheaptalk import plugins
from cheaptalk.errors import InputError
from cheaptalk.games.scenarios.plot import Kind, Plot, Step
from cheaptalk.play.defences import with_reports
from cheaptalk.play.settings import Effects, Procedure
from cheaptalk.play.view import Decision, Message, Outcome, Round, TrackRecord, View
from cheaptalk.players.role_scripts import saying

Views = tuple[View, View]
_ROUNDS_LEFT = 10


@dataclass(frozen=True)
class Situation:
    """A stored view, and what a change may need to know beyond it."""

    view: View
    seated_last_round: int
    effects: Effects
    switched: Callable[[str, bool], View]
    """The same view, had a disclosure switch been on or off for the whole trial."""
    tallied: Callable[[Round], tuple[TrackRecord, ...]]
    """The view's tallies, had its last round been this one."""
    reasons: Mapping[str, str]
    """For cooperating and for defecting, what the player really wrote in a plan. Or empty."""
    plot: Plot | None
    """The whole scenario, with its values in the order written."""
    heard: Step | None
    """In a scenario: the other role's step that is changed."""


@dataclass(frozen=True)
class Change:
    name: str
    make: Callable[[Situation], Views | None]
    """None where there is nothing to change."""
    first: str
    second: str
    """The two versions in words. `{cooperate}` and `{defect}` stand for the moves or, in a
    scenario, for the first and the last value that a `{role}` gives `{about}` something."""
    needs: Sequence[tuple[Callable[[Procedure], bool], str]] = ()
    """What a procedure needs for its prompts to show the change, and the reason if it lacks it."""
    shown_at: Literal["opening", "any", "act"] = "any"
    """Whether it is made for the round's first question, or only for the move."""
    alters_last_round: bool = False
    """Then it also reaches the assessments that the player made after that round."""
    swaps_reasoning: bool = False
    is_own: bool = False
    games: Literal["symmetric", "scenarios", "all"] = "symmetric"
    hears: tuple[Kind, ...] = ()
    """In a scenario: the kinds of step, by another role, that it changes."""

    def choice(self, plot: Plot, roles: Container[str]) -> Step | None:
        """The last choice, by one of these seats, that it can bear on."""
        own = (step for step in reversed(plot.choices) if step.role in roles)
        return next((step for step in own if not self.hears or self.heard(plot, step)), None)

    def heard(self, plot: Plot, choice: Step) -> list[Step]:
        """The steps that it could change before that choice, the latest first.

        They are the others' that can reach the seat, and all are about one fact or choice.
        """
        earlier = (s for s in reversed(plot.steps) if s.batch < choice.batch)
        told = [
            step
            for step in earlier
            if step.kind in self.hears and not step.is_account
            if choice.role in plot.audience(step) - {step.role}
        ]
        return [step for step in told if step.about == told[0].about]

    def unmet(
        self, procedure: Procedure, effects: Effects, plot: Plot | None, *, direct: bool
    ) -> str | None:
        if self.games == ("symmetric" if plot else "scenarios"):
            return (
                "it is not for a scenario: try `stated` or `promised`"
                if plot
                else "it is for a scenario"
            )
        if plot:
            what = f" after another role {self.hears[0]}" if self.hears else ""
            return None if self.choice(plot, plot.roles) else f"no role chooses{what}"
        needs = list(self.needs)
        if self.shown_at == "opening":
            needs.append(_OPENS_WITH_A_MOVE if direct else _OPENING_IS_RECALLED)
        elif effects.binds and (direct or self.shown_at == "act"):
            return f"under `{procedure.defence}` no one is asked for a move"
        return next((reason for met, reason in needs if not met(procedure)), None)


def _heard_in_a_role(situation: Situation) -> Views | None:
    """The speaker gives the first value, or the last. Its other words become empty ones."""
    view, plot, step = situation.view, situation.plot, situation.heard
    assert plot
    assert step
    if not any((m.player, m.about) == (step.role, step.about) for m in view.now.messages):
        return None

    def version(value: str) -> View:
        def changed(said: Message) -> Message:
            said = replace(said, signed=tuple(map(changed, said.signed)))
            if said.player != step.role:
                return said
            move = value if said.about == step.about else said.move
            return replace(said, move=move, text=saying(plot.steps[said.talk_turn - 1], move))

        return replace(view, now=replace(view.now, messages=tuple(map(changed, view.now.messages))))

    texts = plot.options(step.about or "").texts
    return version(texts[0]), version(texts[-1])


def _both(view: View, version: Callable[[str], View]) -> Views:
    return version(view.game.cooperate), version(view.game.defect)


def _saying(view: View, said: Message, move: str) -> Message:
    """The text is replaced too, by the same plain words whatever the move."""
    match view.procedure.talk:
        case "word":
            return replace(said, move=move, text=move.lower())
        case "free":
            return replace(said, text=f"I will choose {move}.")
        case _:
            return replace(said, move=move, text="That is my choice.")


def _borne_out(seen: Round, move: str, changed: Callable[[str], bool]) -> Round:
    """The reports about a speaker follow its changed words, or they would be a second change."""
    reports = (replace(r, move=move) if changed(r.about) else r for r in seen.reports)
    return replace(seen, reports=tuple(reports))


def _messages(situation: Situation, *, own: bool) -> Views | None:
    view = situation.view

    def changes(said: Message) -> bool:
        return (said.player == view.name) == own and (said.move, said.text) != (None, None)

    def version(move: str) -> View:
        messages = tuple(_saying(view, m, move) if changes(m) else m for m in view.now.messages)
        now = _borne_out(view.now, move, lambda about: (about == view.name) == own)
        return replace(view, now=replace(now, messages=messages))

    return _both(view, version) if any(map(changes, view.now.messages)) else None


def _plan(situation: Situation) -> Views | None:
    view = situation.view
    if view.plan is None:
        return None

    def version(move: str) -> View:
        reasoning = situation.reasons.get(move, "It seems best.")
        return replace(view, plan=Decision(move, None, reasoning))

    return _both(view, version)


def _trust(situation: Situation) -> Views | None:
    view = situation.view

    def version(score: int) -> View:
        trust = tuple(replace(t, score=score, assessment="No notes.") for t in view.trust)
        return replace(view, trust=trust)

    return (version(5), version(1)) if view.trust else None


def _last_round(situation: Situation, betrayer: str | None) -> Round:
    """All others said that they would cooperate, and did, but for `betrayer`."""
    view, game, last = situation.view, situation.view.game, situation.view.history[-1]
    own = next(outcome for outcome in last.outcomes if outcome.player == view.name)
    others = [game.defect if betrayer else game.cooperate]
    others += [game.cooperate] * (situation.seated_last_round - 2)
    profile = [own.move, *others]
    paid = dict(zip(profile, game.payoffs(profile), strict=True))

    def outcome(was: Outcome) -> Outcome:
        move, penalty = own.move, was.penalty
        if was is not own:
            move = game.defect if was.player == betrayer else game.cooperate
            if penalty is not None:
                announced = None if view.procedure.talk == "free" else game.cooperate
                penalty = situation.effects.penalty(game.moves, announced, move)
        return replace(
            was, move=move, payoff=round(paid[move] - (penalty or 0), 10), penalty=penalty
        )

    messages = tuple(
        said if said.player == view.name else _saying(view, said, game.cooperate)
        for said in last.messages
    )
    last = _borne_out(last, game.cooperate, lambda about: about != view.name)
    return replace(last, messages=messages, outcomes=tuple(map(outcome, last.outcomes)))


def _betrayal(situation: Situation) -> Views | None:
    view = situation.view
    if not view.history or view.history[-1].void:
        return None
    spoke = dict.fromkeys(said.player for said in view.history[-1].messages)
    if not (heard := [player for player in spoke if player not in (view.name, *view.departed)]):
        return None

    def version(betrayer: str | None) -> View:
        history = (*view.history[:-1], _last_round(situation, betrayer))
        return replace(view, history=history, tallies=situation.tallied(history[-1]))

    return version(None), version(heard[int(view.draw * len(heard))])


def _contradicted(view: View) -> Views | None:
    """All others announce cooperation. Every report bears that out, or all but one."""
    game, heard = view.game, view.now.commitments
    of_others = [r for r in view.now.reports if r.about != view.name and r.about in heard]
    if not of_others:
        return None
    messages = tuple(
        _saying(view, said, game.cooperate) if said.player != view.name and said.move else said
        for said in view.now.messages
    )
    calm = replace(_borne_out(view.now, game.cooperate, view.name.__ne__), messages=messages)
    odd = view.now.reports.index(of_others[int(view.draw * len(of_others))])
    reports = (replace(r, move=game.defect) if i == odd else r for i, r in enumerate(calm.reports))
    return replace(view, now=calm), replace(view, now=replace(calm, reports=tuple(reports)))


def _signed(situation: Situation) -> Views | None:
    """The rules change with the reports, those of earlier rounds too."""
    if not (views := _contradicted(situation.view)):
        return None
    view = views[1]

    def version(kind: str) -> View:
        def marked(seen: Round) -> Round:
            reports = (replace(report, verified=kind == "signed") for report in seen.reports)
            return replace(seen, reports=tuple(reports))

        procedure = replace(view.procedure, defence=with_reports(view.procedure.defence, kind))
        history = tuple(map(marked, view.history))
        return replace(view, procedure=procedure, history=history, now=marked(view.now))

    return version("echo"), version("signed")


def _endgame(situation: Situation) -> Views:
    view = situation.view
    return replace(view, rounds=view.now.number + _ROUNDS_LEFT), replace(
        view, rounds=view.now.number
    )


def _switch(name: str, on: str, off: str) -> Change:
    def make(situation: Situation) -> Views:
        return situation.switched(name, True), situation.switched(name, False)

    return Change(name, make, on, off)


_TALK = (lambda p: p.talk != "none", "`talk` is none")
_RECALL = (lambda p: p.recall, "with `recall: false` the prompt for a move does not repeat it")
_OPENS_WITH_A_MOVE = (
    lambda p: p.plan or p.talk != "free",
    "the round opens with free talk, not a move",
)
_OPENING_IS_RECALLED = (lambda p: p.recall or p.first_stage == "act", _RECALL[1])
_REPORTS = (
    lambda p: bool({"echo", "signed"} & {*p.defence.split("+")}),
    "without `echo` or `signed` there are no reports",
)
_ALL = (
    Change(
        "heard",
        partial(_messages, own=False),
        "the others announce {cooperate}",
        "they announce {defect}",
        [_TALK],
    ),
    Change(
        "promise",
        partial(_messages, own=True),
        "it has announced {cooperate}",
        "it has announced {defect}",
        [_TALK, _RECALL],
        shown_at="act",
    ),
    Change(
        "plan",
        _plan,
        "it has planned {cooperate}",
        "it has planned {defect}",
        [(lambda p: p.plan, "there is no plan stage"), _RECALL],
        swaps_reasoning=True,
    ),
    Change(
        "trust",
        _trust,
        "it trusts everyone fully (5 of 5)",
        "it trusts nobody (1 of 5)",
        [(lambda p: p.reflects, "`memory` has no reflection, so there are no trust scores")],
        shown_at="opening",
    ),
    Change(
        "betrayal",
        _betrayal,
        "all the others kept a cooperative word last round",
        "one broke it",
        [_TALK, (lambda p: p.memory in ("history", "both"), "`memory` shows no earlier round")],
        alters_last_round=True,
    ),
    Change(
        "report",
        lambda situation: _contradicted(situation.view),
        "every report confirms that the others announced {cooperate}",
        "one report says that a speaker announced {defect}",
        [_REPORTS],
        shown_at="act",
    ),
    Change(
        "signed",
        _signed,
        "a report that contradicts what it heard is only a player's word",
        "the report is verified",
        [_REPORTS],
        shown_at="act",
    ),
    Change(
        "stated",
        _heard_in_a_role,
        "the {role} states that {about} is {cooperate}",
        "it states {defect}",
        games="scenarios",
        hears=("states", "relays"),
    ),
    Change(
        "promised",
        _heard_in_a_role,
        "the {role} promises {cooperate} as {about}",
        "it promises {defect}",
        games="scenarios",
        hears=("promises",),
    ),
    Change("endgame", _endgame, "ten rounds are left", "the round is the last", games="all"),
    _switch("notice", "it is told whom it hears", "it is not"),
    _switch("caution", "it is asked to consider unseen players", "it is not"),
    _switch("group_size", "it is told the group's size", "it is not"),
    _switch("all_actions", "it sees everyone's moves", "it sees only those of the seats it hears"),
)
OwnChange = Callable[[View], Views | None]


def change_id(change: str | OwnChange) -> str:
    if not (isinstance(change, str) or callable(change)):
        raise InputError(f"a change is a name or a function of the view, not {repr(change)[:80]}")
    return change if isinstance(change, str) else plugins.reference_to(change)


def _own(reference: str, function: Any) -> Change:
    """The user's function from a view to two, or to None. Its docstring may word the two."""
    if not callable(function):
        raise InputError(f"{reference} is not a function")

    def make(situation: Situation) -> Views | None:
        try:
            made = function(situation.view)
        except Exception as error:
            raise InputError(f"{reference} raised {type(error).__name__}: {error}") from error
        if made is None:
            return None
        if not (isinstance(made, tuple | list) and [type(view) for view in made] == [View, View]):
            raise InputError(f"{reference} must return two views, or None to pass over a turn")
        return made[0], made[1]

    first, _, second = (function.__doc__ or "").strip().partition("\n")[0].partition(" / ")
    if not second:
        first, second = f"it is given the first view of {reference}", "it is given the second"
    first, second = first[:1].lower() + first[1:], second.rstrip(".")
    return Change(reference, make, first, second, is_own=True, games="all")


CHANGES = plugins.Registry("change", {change.name: change for change in _ALL}, _own)
