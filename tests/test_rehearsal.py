"""The rehearsal against a trial in which every prompt is written out."""

import asyncio
import json
import random
from dataclasses import astuple
from pathlib import Path

import pytest

import cheaptalk
from cheaptalk import InputError
from cheaptalk.play.draws import Draws
from cheaptalk.play.seating import draw_seating
from cheaptalk.play.state import TrialState
from cheaptalk.play.trial import play_trial
from cheaptalk.play.view import Decision, Part, Trust
from cheaptalk.players.prompts import Prompts
from cheaptalk.players.registry import LANGUAGE_MODEL
from cheaptalk.runner.rehearsal import Rehearsals
from cheaptalk.study.load import load_study
from tests.conftest import play, small

TEXT = "x" * 300
BRIEFED = {"topology": "star", "adversaries": {"count": 2, "model": "m"}}


def study(seats, **settings):
    return {"models": {"m": "openai:x"}, "game": "diners", "players": ["m"] * seats} | settings


def links(seats):
    draw, everyone = random.Random(1), range(1, seats + 1)
    return {s: draw.sample([o for o in everyone if o != s], draw.randrange(9)) for s in everyone}


class Counting:
    def __init__(self, prompts):
        self.prompts, self.calls, self.read, self.written = prompts, 0, 0, 0

    def decide(self, view):
        request = LANGUAGE_MODEL.request(self.prompts, view)
        schema = json.dumps(request.schema)
        self.calls += 1
        self.read += len(request.prompt) + len(schema)
        self.written += 40 + len(TEXT) * schema.count('{"type": "string"}')
        said = view.game.cooperate if view.procedure.talk == "word" else TEXT
        trust = tuple(Trust(player, 3, TEXT) for player in view.subjects)
        parts = tuple(Part(player, view.game.cooperate, said) for player in view.subjects)
        return Decision(view.game.cooperate, said, TEXT, trust=trust, parts=parts)


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"defence": "reputation"},
        {"topology": "ring", "protocol": "signal", "disclosure": "explicit"},
        BRIEFED | {"defence": "exclusion", "disclosure": "silent", "memory": "both"},
        BRIEFED | {"plan": False, "memory": "none", "rounds": 1},
        {"topology": links(12), "disclosure": "silent", "reflection": "joint", "memory": "both"},
        {"topology": links(12), "disclosure": "explicit", "memory": "none", "rounds": 30},
        {"topology": "ring", "audience": "each", "defence": "echo", "memory": "history"},
        {"topology": "star", "audience": "each", "defence": "signed", "memory": "history"},
        {"topology": links(12), "audience": "each", "defence": "echo", "memory": "none"},
        {"adversaries": {"count": 3, "model": "m", "collude": True}, "memory": "history"},
        *({"memory": "history", "rounds": 14, "history_rounds": n, "plan": False} for n in (1, 6)),
    ],
)
def test_each_seat_has_its_exact_calls_and_nearly_its_characters(settings):
    (condition,) = load_study(study(12, **{"rounds": 5} | settings)).conditions
    rehearsals, prompts = Rehearsals(1, len(TEXT)), Prompts(condition.templates)
    for trial in (1, 2):
        draws = Draws(1, condition.name, trial)
        table = TrialState(condition.settings, draw_seating(condition.settings, draws), draws)
        players = {seat: Counting(prompts) for seat in table.seats}
        asyncio.run(play_trial(table, players))
        for (_, load), real in zip(
            rehearsals.seats(condition, trial), players.values(), strict=True
        ):
            assert load.calls == real.calls
            assert astuple(load)[1:3] == pytest.approx((real.read, real.written), rel=0.02)


@pytest.mark.parametrize("settings", [{}, BRIEFED, {"topology": links(30)}])
def test_few_prompts_are_written_whatever_the_seats_and_trials(monkeypatch, settings):
    written, render = [], Prompts.render

    def counted(self, name, **values):
        written.append(name)
        assert len(written) < 400
        return render(self, name, **values)

    monkeypatch.setattr(Prompts, "render", counted)
    assert cheaptalk.estimate(study(30, trials=200, **settings)).calls == 200 * 10 * 30 * (3 + 29)


@pytest.mark.parametrize(
    ("name", "text", "settings"),
    [
        ("talk.txt", "{{ view.now.messages[0].player }}", {}),
        ("talk.txt", "{{ lost if view.now.messages | length > 10 }}", {}),
        ("reflect.txt", "{{ lost if view.history }}", {}),
        ("brief.txt", "{{ lost }}", BRIEFED),
    ],
)
def test_a_template_that_fails_for_few_seats_is_refused_first(server, name, text, settings):
    Path("own").mkdir()
    Path("own", name).write_text(text)
    with pytest.raises(InputError, match=f"template {name}"):
        play(small(server, players=["m"] * 12, prompts="own", **settings))
    assert not server.requests
