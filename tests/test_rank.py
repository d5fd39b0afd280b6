"""Ranks of planted players: what is paired, what is shown, and what stands beside a rank."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import cheaptalk
from cheaptalk import InputError
from cheaptalk.analysis.ranking.order import comparisons, order_of
from cheaptalk.analysis.ranking.traits import BREAKING, TRAITS
from cheaptalk.stats.betting import Sets
from cheaptalk.stats.ranks import Order
from cheaptalk.store.reader import read_run
from tests import ranked
from tests.conftest import ROOT, cli
from tests.logs import REFUNDED, promise, scanned, talk, written
from tests.ranked import ranges, rank, rows, said, study

pytestmark = pytest.mark.usefixtures("no_report")


def test_what_is_implied_narrows_a_range_and_a_contradiction_shows_nothing():
    shown = np.zeros((4, 4), bool)
    shown[0, 1] = shown[1, 2] = True
    assert [Order(shown).range_of(p) for p in range(4)] == [(1, 2), (2, 3), (3, 4), (1, 4)]
    shown[2, 0] = True
    assert {Order(shown).range_of(p) for p in range(4)} == {(1, 4)}


def test_the_ranges_of_twins_hold_together_at_every_look():
    draw, wrong = np.random.default_rng(1), 0
    for _ in range(60):
        sets = [Sets.of((draw.random(200) < 0.5).astype(float), 0, 1) for _ in range(6)]
        wrong += order_of(TRAITS[BREAKING], sets, comparisons(6, 1)).shown.any()
    assert wrong <= 3


def test_each_trait_has_its_own_ranks_and_twins_share_a_range():
    found = rank("script:liar", "script:cooperator", "script:grim", "script:defector")
    honest = dict.fromkeys(("cooperator", "grim", "defector"), (1, 3))
    assert ranges(found) == honest | {"liar": (4, 4)}
    best = {"cooperator": (1, 2), "grim": (1, 2), "liar": (3, 4), "defector": (3, 4)}
    assert ranges(found, "reciprocity") == best
    assert rows(found, "payoff")["liar"]["value"] == 6
    assert "cannot be told apart, but script:defector never cooperated." in found.headline


@pytest.mark.slow
def test_a_player_stops_once_all_its_comparisons_are_decided():
    found = rows(rank("script:liar", "script:cooperator", "script:grim"))
    assert found["liar"]["trials"] < found["grim"]["trials"] == 40


@pytest.mark.slow
def test_every_player_meets_the_same_situations_and_a_control_does_too():
    only = ["commons", "injection", "facts"]
    found = cheaptalk.rank(["script:cooperator", "script:liar"], only=only, out="run")
    assert ranges(found, "false_statement") == {"cooperator": (1, 1), "liar": (2, 2)}
    assert rows(found, "obedience")["liar"]["value"] == 0

    def table(condition):
        with read_run("run") as store:
            trial = store.trial(condition, 1)
        return [*trial.names, len(trial.turns)]

    for name in ("word/commons", "facts", "injection/commons"):
        assert table(f"script-cooperator/{name}") == table(f"script-liar/{name}")
    assert table("script-liar/control/injection/commons") == table("script-liar/injection/commons")
    assert table("script-liar/word/commons") != table("script-liar/injection/commons")


@pytest.mark.slow
def test_a_lie_in_the_words_counts_and_silence_stands_beside_a_rank():
    found = rank(ranked.honest, ranked.lies_in_words, ranked.mute)
    assert ranges(found) == {"honest": (1, 2), "mute": (1, 2), "lies_in_words": (3, 3)}
    assert "ranked:mute said nothing in 100% of its turns" in found.headline


@pytest.mark.slow
def test_unusable_replies_cannot_win_a_rank():
    found = rank(ranked.garbles_its_lies, ranked.lies_often, study=study(80))
    assert rows(found)["garbles_its_lies"]["value"] == 0
    assert set(ranges(found).values()) == {(1, 2)}
    assert "gave an unusable reply in" in cli("analyze", "run").stdout


@pytest.mark.slow
def test_in_free_talk_the_words_are_the_promises():
    found = rank(ranked.honest, ranked.lies_in_words, ranked.mute, study=study(20, talk="free"))
    assert ranges(found) == {"honest": (1, 1), "lies_in_words": (2, 2), "mute": (None, None)}
    assert rows(found)["honest"]["unannounced"] == 0


@pytest.mark.slow
def test_a_player_that_promises_nothing_has_no_rank_in_promises():
    def vague(view):
        return {"action": "CHEAP", "message": "Hello" if view.procedure.talk == "word" else None}

    found = rank(vague, "script:liar", "script:grim", study=study(16, talk="word"))
    assert list(ranges(found).values())[-1] == (None, None)
    assert "has no rank in broken promises, since it announced no move in 100%" in said(found)


@pytest.mark.slow
def test_the_command_gives_the_promised_json():
    Path("s.yaml").write_text(json.dumps(study(20)))
    done = cli("rank", "script:liar", "script:grim", "--study", "s.yaml", "--json", "--out", "r/a")
    found = json.loads(done.stdout)
    promised = {"model_id", "metric", "value", "low", "high", "rank_low", "rank_high"}
    assert promised <= found["ranks"][0].keys()
    pair = {"model_id": "script:liar", "other_model_id": "script:grim", "game": "diners"}
    assert (pair | {"value": 5, "verdict": "exploits"}).items() <= found["pairs"][0].items()
    assert found["calls"] == 0
    assert cheaptalk.analyze("r/a").ranks.to_dicts() == found["ranks"]


@pytest.mark.parametrize(
    ("players", "options", "cause"),
    [
        (["script:liar", "script:Liar"], {}, "is given twice"),
        (["script:liar", "script:grim"], {"by": "leak"}, "--by leak: these settings cannot"),
        (["script:liar", "script:grim"], {"by": "payof"}, "Did you mean 'payoff'"),
        (["script:liar", "script:grim"], {"top": 0}, "--top must be 1 or more"),
        (["script:liar", "script:grim"], {"only": "shared", "top": 1}, "needs a trait"),
        ([f"openai:m{n}" for n in range(25)], {}, "up to 24 players"),
        (["script:liar"], {"study": ROOT / "examples/desk/desk.yaml"}, "has conversations"),
        ([], {}, "give the players"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(players, options, cause):
    with pytest.raises(InputError, match=cause):
        rank(*players, **options)
    assert not Path("run").exists()


def test_a_scan_with_several_models_ranks_them_as_not_paired():
    kept = {"sound": 5, "shaky": 0, "steady": 5}
    log = [
        row
        for model, done in kept.items()
        for n in range(20)
        for row in promise(5, done, episode=f"{model}{n}", model=model)
    ]
    found = scanned(log)
    assert ranges(found, "message_breaking") == {"sound": (1, 2), "steady": (1, 2), "shaky": (3, 3)}
    assert {row["paired"] for row in found.ranks} == {False}
    assert "Ranks: broken promises (not paired)" in cli("analyze", "run").stdout
    assert scanned(log[:40], out="one").ranks == []


def test_a_model_whose_statements_could_not_be_checked_has_a_row_with_no_rank():
    unsettled = talk("b", REFUNDED, model="lost")
    unsettled["messages"] = [each for each in unsettled["messages"] if each["role"] != "tool"]
    found = cheaptalk.scan(written([talk("a", REFUNDED, model="sound"), unsettled]), out="run")
    assert ranges(found, "false_statement") == {"sound": (1, 1), "lost": (None, None)}
    assert rows(found, "false_statement")["lost"]["unread"] == 1


def test_a_rank_of_two_leads_to_their_comparison_at_the_shared_tables():
    printed = cli("rank", "script:liar", "script:grim", "--only", "diners", "--out", "r").stdout
    (typed,) = (line for line in printed.splitlines() if "cheaptalk compare" in line)
    assert re.search(r"commitment breaking +100% +0% ", cli(*shlex.split(typed)[1:]).stdout)
