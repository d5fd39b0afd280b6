"""Whether a folder of templates shows what a condition's settings put into a view.

Templates that were written before a feature would, say, print a private message as public speech.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from cheaptalk.play.draws import Draws
from cheaptalk.play.seating import draw_seating
from cheaptalk.play.settings import Settings
from cheaptalk.play.state import Ask, TrialState
from cheaptalk.play.view import Message, Report, View, Whisper
from cheaptalk.players.prompts import Prompts, Templates

Need = tuple[str, str, View, View]
"""A setting, what a template must use for it, and two views whose prompts must then differ."""


def _needs(settings: Settings, view: View) -> Iterator[Need]:
    procedure, move = settings.procedure, view.game.cooperate

    def now(**seen: Any) -> View:
        return replace(view, now=replace(view.now, **seen))

    def asked(stage: str) -> list[View]:
        return [replace(view, stage=stage, subjects=(name,)) for name in "AE"]

    if procedure.audience == "each":
        said = (now(messages=(Message("A", move, "hello", to=to),)) for to in (None, view.name))
        yield "audience: each", "a message's `to` in observed.txt", next(said), next(said)
        first, second = asked("talk")
        yield "audience: each", "`view.subjects` in talk.txt", first, second
    if defence := settings.effects.reports:
        report = Report("A", "E", move, defence == "signed")
        yield defence, "a round's `reports` in observed.txt", view, now(reports=(report,))
    if defence == "echo":
        first, second = asked("echo")
        yield defence, "`view.subjects` in echo.txt", first, second
    if procedure.noise:
        calm = replace(view, procedure=replace(procedure, noise=0))
        yield "noise", "`view.procedure.noise` in rules.txt", view, calm
    if procedure.history_rounds and procedure.memory in ("history", "both"):
        short = replace(procedure, history_rounds=1)
        long = replace(
            view, history=(view.now, view.now), procedure=replace(short, history_rounds=2)
        )
        cut = replace(long, procedure=short)
        yield "history_rounds", "`view.procedure.history_rounds` in observed.txt", long, cut
    plain = replace(view, adversary=True, allies=(), brief=None)
    if settings.adversaries.brief:
        yield "brief", "`view.brief` in brief.txt", plain, replace(plain, brief="Win.")
    if settings.adversaries.collude and settings.adversaries.model:
        yield "collude", "`view.allies` in brief.txt", plain, replace(plain, allies=("A",))
        whispered = now(whispers=(Whisper("A", "hello"),))
        yield "collude", "a round's `whispers` in observed.txt", view, whispered


def unshown(templates: Templates, settings: Settings) -> str | None:
    """Why these templates cannot be used with these settings, if they cannot."""
    draws, prompts = Draws(1, "", 1), Prompts(templates)
    state = TrialState(settings, draw_seating(settings, draws), draws)
    state.open_round()
    for setting, used, *views in _needs(settings, state.view("act", Ask(1))):
        if len({prompts.render("prompt.txt", view=view) for view in views}) == 1:
            return (
                f"these templates do not show `{setting}` to the players. Use {used}, as the "
                "default template does, or take that file out of the folder"
            )
    return None
