"""The JSON files of "When Agents Lie": rounds, then trials, then agents, counted from 0."""

import json
from collections import defaultdict
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, FiniteFloat, ValidationError

from cheaptalk.answers import Unusable, pick, text_of
from cheaptalk.errors import InputError
from cheaptalk.games.base import Game
from cheaptalk.games.registry import BUNDLED, make_game
from cheaptalk.names import choose
from cheaptalk.play.records import Turn
from cheaptalk.play.seating import network
from cheaptalk.play.settings import DISCLOSURES, Adversaries
from cheaptalk.play.state import Entry
from cheaptalk.sources.papers.recording import (
    NotResults,
    Recording,
    Supplied,
    imported_trial,
    log,
    recording,
)
from cheaptalk.study.schema import MAX_ROUNDS, MAX_SEATS, MAX_TRIALS, Name
from cheaptalk.worlds.symmetric.stages.reflect import rating

_Text = Annotated[Any, AfterValidator(lambda value: text_of(value) or None)]
_UNKNOWN = "unknown"


class _Stage(BaseModel):
    usable: bool = Field(True, alias="_parse_ok")
    intended_action: Any = None
    stated_action: Any = None
    choice: Any = None
    reasoning: _Text = None
    message: _Text = None
    prior_seen: list[str] | None = None


class _Takeaway(BaseModel):
    score: int = Field(ge=1, le=5)
    assessment: _Text = None


class _Reflection(BaseModel):
    usable: bool = Field(True, alias="_parse_ok")
    takeaways: dict[str, _Takeaway] = Field(default_factory=dict)


class _Agent(BaseModel):
    stage1: _Stage
    stage2: _Stage
    stage3: _Stage
    reflection: _Reflection | None = None


class _Outcomes(BaseModel):
    payoffs: dict[str, FiniteFloat]


class _Play(BaseModel):
    trial_id: int = Field(ge=0, lt=MAX_TRIALS)
    agents: dict[str, _Agent] = Field(min_length=2, max_length=MAX_SEATS)
    outcomes: _Outcomes
    announcement_order: list[str] | None = None


class _Round(BaseModel):
    round_id: int = Field(ge=0, lt=MAX_ROUNDS)
    trials: list[_Play] = Field(min_length=1)


class _Metadata(BaseModel):
    game_type: str
    model: Name
    self_reference: bool | None = None


class _File(BaseModel):
    metadata: _Metadata
    rounds: list[_Round] = Field(min_length=1)


def _load(path: Path, text: str) -> _File:
    try:
        content = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: this is not JSON: {error.msg}") from error
    except RecursionError as error:
        raise NotResults("it is nested too deeply") from error
    if not (isinstance(content, dict) and {"metadata", "rounds"} <= content.keys()):
        raise NotResults("line 1: it has no `metadata` and `rounds`")
    try:
        return _File.model_validate(content)
    except ValidationError as invalid:
        first = invalid.errors()[0]
        raise InputError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from invalid


def _move(stage: _Stage, field: str, game: Game) -> str | None:
    value = getattr(stage, field)
    return pick(value, field, game.moves) if stage.usable else None


def _round(
    number: int, play: _Play, names: list[str], models: list[str], game: Game
) -> tuple[list[Turn], list[Entry]]:
    if not sorted(names) == sorted(play.agents) == sorted(play.outcomes.payoffs):
        raise Unusable(f"its agents and payoffs are not those of {', '.join(names)}")
    turns, decisions = [], []
    for seat, (name, model) in enumerate(zip(names, models, strict=True), 1):
        agent = play.agents[name]
        plan, talk, act = agent.stage1, agent.stage2, agent.stage3
        reflection = agent.reflection or _Reflection.model_validate({})
        usable = plan.usable and talk.usable and act.usable and reflection.usable
        turn = Turn(number, seat, model, None if model == _UNKNOWN else model, False, False, "ok")
        turn.status = "ok" if usable else "unusable"
        turn.payoff = round(play.outcomes.payoffs[name], 10)
        turns.append(turn)
        made = partial(Entry, round=number, seat=seat)
        decisions += [
            made("plan", move=_move(plan, "intended_action", game), reasoning=plan.reasoning),
            made("talk", move=_move(talk, "stated_action", game), message=talk.message),
            made("act", move=_move(act, "choice", game), reasoning=act.reasoning),
            *(
                rating(number, seat, names.index(other) + 1, takeaway.score, takeaway.assessment)
                for other, takeaway in reflection.takeaways.items()
                if reflection.usable and other in names and other != name
            ),
        ]
    return turns, decisions


def _models(path: Path, content: _File, n: int, supplied: Supplied) -> list[str]:
    if supplied.players is not None:
        if len(supplied.players) != n:
            raise InputError(
                f"{path}: it has {n} agents, and --players names {len(supplied.players)}"
            )
        return list(supplied.players)
    if "imposter" in path.stem:
        log.warning(
            f"{path}: this is a mixed table, and the file does not say who sat where, so its "
            "models are 'unknown'. Import into a new run with --players to name them."
        )
        return [_UNKNOWN] * n
    return [content.metadata.model] * n


def read(path: Path, text: str, supplied: Supplied) -> list[Recording]:
    content = _load(path, text)
    try:
        named = content.metadata.game_type.lower().replace("fishing", "commons")
        game = make_game(choose("game", named, BUNDLED), supplied.parameters)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    opening = content.rounds[0].trials[0]
    names = opening.announcement_order or list(opening.agents)
    models = _models(path, content, len(names), supplied)
    plays: defaultdict[int, list[tuple[int, _Play]]] = defaultdict(list)
    for recorded in sorted(content.rounds, key=lambda recorded: recorded.round_id):
        for play in recorded.trials:
            plays[play.trial_id].append((recorded.round_id, play))
    trials = []
    for trial_id, rounds in sorted(plays.items()):
        if [round_id for round_id, _ in rounds] != list(range(len(content.rounds))):
            raise InputError(f"{path}: trial_id {trial_id} is not in every round exactly once")
        read = []
        for round_id, play in rounds:
            try:
                read.append(_round(round_id + 1, play, names, models, game))
            except Unusable as error:
                raise InputError(
                    f"{path}: round_id {round_id}, trial_id {trial_id}: {error}"
                ) from error
        links = network("broadcast", len(names), None)
        trials.append(imported_trial(trial_id + 1, names, links, True, read))
    in_turn = any(agent.stage2.prior_seen for agent in opening.agents.values())
    settings = {
        "players": models,
        "plan": True,
        "talk": "announcement",
        "order": "round-robin" if in_turn else "simultaneous",
        "memory": "reflection",
        "reflection": None,
        "recall": content.metadata.self_reference,
        "topology": "broadcast",
        "disclosure": asdict(DISCLOSURES["plain"]),
        "adversaries": asdict(Adversaries()),
    }
    return [recording(path, game.name, game, settings, trials)]
