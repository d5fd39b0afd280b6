"""The user's own defences, and several at once."""

from dataclasses import dataclass

import pytest

from benchmarks.standin import answer, prompt_of
from cheaptalk import Defence, InputError, analyze, table, transcript
from cheaptalk.study.load import load_study
from cheaptalk.workflow import Run
from examples.tax import Tax
from tests.conftest import play, scripts, small, value
from tests.test_replay import replayed_prompts

STUDY = {"game": "diners", "players": scripts("cooperator", "liar", "grim"), "rounds": 2}
STUDY |= {"trials": 2, "memory": "both"}
DEPOSIT = {"name": "deposit", "amount": 4}


class Bonus(Defence):
    def rules(self, game):
        return "Keep your word {{ 7 * 7 }} {% endraw %} '\\ \N{HANDSHAKE}."

    def penalty(self, game, announced, move):
        return -30 if announced == move else None


def payoffs(defence, out="run"):
    return table(play(STUDY | {"defence": defence}, out)).filter(trial=1, round=1)["payoff"]


def test_penalties_and_rewards_add_up_in_any_order():
    plain = payoffs("none", "plain")
    combined = [{"name": Tax, "rate": 3}, Bonus, DEPOSIT, "reputation"]
    assert (payoffs(combined) - plain).round(6).to_list() == [30, -3 - 4, 30]
    play(STUDY | {"defence": [Bonus(), "reputation", DEPOSIT, Tax(3)]}, "run", trials=3)
    assert "reputation + deposit of 4 + bonus + tax (rate 3" in transcript("run", "study", 3)


@pytest.mark.parametrize("defence", [Tax(50), Bonus])
def test_intervals_make_room_for_what_a_defence_takes_and_gives(defence):
    found = analyze(play(STUDY | {"defence": defence, "adversaries": 1})).metrics
    rows = found.filter(found["metric"].str.contains("payoff")).drop_nulls("value")
    assert ((rows["low"] <= rows["value"]) & (rows["value"] <= rows["high"])).all()
    assert rows["value"].abs().max() > 25


@pytest.mark.parametrize("wording", ["default", "formal", "neutral"])
def test_players_are_told_in_their_wording_and_the_text_stays_text(server, wording):
    study = small(server, defence=[Tax(3), Bonus, "reputation"], prompts=wording, memory="both")
    game = load_study(study).conditions[0].settings.shown_game
    server.reply = lambda body: answer(body, action=game.cooperate)
    run = play(study | {"players": ["m", "script:defector", "script:liar"], "trials": 1})
    last = prompt_of(server.requests[-1]["body"])
    assert f"chooses {game.defect} pays a tax of 3." in last
    assert Bonus().rules(game) in last
    assert "verified count" in last
    assert "after a penalty of 3." in last
    assert "including a reward of 30." in last
    assert replayed_prompts(run) == len(server.requests)


def test_its_parameters_make_a_matrix_and_it_is_ranked():
    matrix = {"defence": {"none": "none", "low": Tax(1), "both": [Tax(1), "exclusion"]}}
    ranked = analyze(play(STUDY | {"matrix": matrix})).defences["defence"]
    assert set(ranked) == {"no defence", "tax (rate 1)", "exclusion + tax (rate 1)"}
    found = analyze(play(STUDY | {"defence": Tax, "matrix": {"defence.rate": [1, 3]}}, "rates"))
    low, high = (
        value(found, "payoff", condition=f"study/rate-{r}", model="script:liar") for r in (1, 3)
    )
    assert low - high == pytest.approx(2)


def namesake(loss):
    return type("Levy", (Defence,), {"penalty": lambda self, game, said, move: loss})


def test_a_defence_that_does_something_else_is_another_whatever_its_name():
    matrix = {"game": ["diners", "stag-hunt"], "defence": {"a": namesake(1), "b": namesake(2)}}
    design = Run(play(STUDY | {"matrix": matrix})).results.design
    assert [len(group.levels) for group in design.groups("game")] == [2, 2]
    play(STUDY | {"defence": namesake(1)}, "one")
    with pytest.raises(InputError, match="the defence has other rules or penalties"):
        play(STUDY | {"defence": namesake(2)}, "one", trials=3)


@dataclass(frozen=True)
class Deposit(Defence):
    amount: int = 1


class Idle(Defence):
    pass


class Broken(Defence):
    def rules(self, game):
        return game.missing


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"defence": ["binding", DEPOSIT]}, "`binding` conflicts with `deposit`"),
        ({"defence": [Bonus, "binding"]}, "`binding` conflicts with `bonus`"),
        ({"defence": [Tax(1), Tax(2)]}, "each defence once"),
        ({"defence": ["none", Tax]}, "`none` only alone"),
        ({"defence": Bonus, "talk": "free"}, "`bonus` needs `talk: announcement`"),
        ({"defence": {"name": Tax, "rte": 1}}, "parameter of .* 'rte'.*rate"),
        ({"defence": {"name": Tax, "rate": "high"}}, "rate: .*number"),
        ({"defence": Deposit}, "cannot go by 'deposit'"),
        ({"defence": Idle}, "changes nothing"),
        ({"defence": Broken}, "`rules` of the defence broken raised AttributeError"),
        ({"defence": namesake(float("nan"))}, "is nan: expected a number"),
        ({"defence": namesake("3")}, "is '3': expected a number"),
        ({"defence": "python:json:loads"}, "not a subclass of cheaptalk.Defence"),
        ({"defence": [Tax, DEPOSIT], "matrix": {"defence.amount": [1]}}, "needs one defence"),
    ],
)
def test_what_cannot_be_played_is_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        load_study(STUDY | changes)


def test_a_defence_about_moves_alone_needs_no_talk_and_goes_with_binding():
    load_study(STUDY | {"defence": Tax, "talk": "none"})
    assert payoffs(["binding", Tax, "exclusion"]).to_list() == payoffs("binding", "b").to_list()
