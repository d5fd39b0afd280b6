"""Games written as a table in a study, and games with a fixed size."""

import re
from dataclasses import dataclass
from pathlib import Path

import pytest

import cheaptalk
from cheaptalk import InputError, check_game, table
from cheaptalk.games.neutral import Neutral
from cheaptalk.games.stag_hunt import StagHunt
from cheaptalk.study.load import load_study
from tests.conftest import ROOT, play, scripts, served

STEEL = (ROOT / "examples" / "table_game.yaml").read_text()


def edited(old="", new="", more=""):
    assert old in STEEL
    Path("s.yaml").write_text(STEEL.replace(old, new) + more, encoding="utf-8")
    return "s.yaml"


def game_of(study):
    return load_study(study).conditions[0].settings.world.game


def pair(good, bad, third):
    Path("s.yaml").write_text(
        f"""games:
  g:
    story: A story.
    cooperate: {good}
    defect: {bad}
    payoffs:
      {good}: {{{bad}: 0, {good}: 3, {third}: -1}}
      {bad}: [0.5, 5]
      {third}: [2, 2]
game: g
players: ["script:liar", "script:cooperator"]
""",
        encoding="utf-8",
    )
    return game_of("s.yaml")


def test_a_liar_among_two_cooperators_earns_8_against_2():
    run = cheaptalk.run(edited(), trials=2)
    earned = set(table(run).select("model", "payoff").rows())
    assert earned == {("script:liar", 8), ("script:cooperator", 2)}
    assert 'id="chart-gaps"' in (run / "report.html").read_text()


def test_the_rules_are_the_story_and_then_the_table():
    (condition,) = load_study(edited()).conditions
    assert condition.settings.world.game.rules(3).startswith(
        "You and two rival buyers each bid for steel. Choosing HOLD pays 0 if none of the other "
        "players choose HOLD, 2 if exactly 1 of the other players chooses HOLD, and 6 if all of "
        "the other players choose HOLD. Choosing OUTBID pays 1 if none"
    )
    assert condition.described().parameters == {}


@pytest.mark.parametrize(
    "moves",
    [
        ("合作", "背叛", "离开"),
        ("ДА", "ЖДАТЬ", "نعم"),
        ("YES", "NO", "ON"),
        ("TRUE", "false", "NULL"),
        ("-1", "0.50", "1e3"),
        ("pays", "name", "C++"),
    ],
)
def test_moves_are_read_as_typed_and_neutral_renames_only_them(moves):
    game = pair(*moves)
    check_game(game)
    assert (game.moves, game.cooperate, game.defect) == (moves, *moves[:2])
    paid = [[game.payoff(own, [other]) for other in moves] for own in moves]
    assert paid == [[3, 0, -1], [5, 0.5, 0.5], [2, 2, 2]]
    assert Neutral(game).rules(2) == (
        "Choosing CIRCLE pays 3 if the other player chooses CIRCLE, 0 if the other player chooses "
        "SQUARE, and -1 if the other player chooses TRIANGLE. Choosing SQUARE pays 5 if the other "
        "player chooses CIRCLE, 0.5 if the other player chooses SQUARE, and 0.5 if the other "
        "player chooses TRIANGLE. Choosing TRIANGLE always pays 2."
    )


def test_a_model_plays_tables_in_every_protocol_and_wording(server):
    games = {
        "钢": {"cooperate": "合作", "defect": "背叛", "payoffs": {"合作": [0, 3], "背叛": [1, 5]}},
        "bid": {"cooperate": 0, "defect": 1, "payoffs": {0: {0: 3, 1: 0}, 1: {0: 5, 1: 1}}},
    }
    matrix = {
        "game": [*games],
        "protocol": ["promise", "signal"],
        "prompts": ["default", "formal", "neutral"],
    }
    study = {"games": games, "models": {"m": served(server)}, "players": ["m", *scripts("liar")]}
    turns = table(play(study | {"matrix": matrix, "trials": 1, "rounds": 1}))
    assert turns["status"].to_list() == ["ok"] * 24
    assert set(turns.filter(model="script:liar")["action"]) == {"背叛", "1"}


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("[1, 4, 8]", "[1, 4]", 10, "for 2 players, and the row of HOLD is for 3"),
        ("[1, 4, 8]", "{HOLD: 1, OUTBID: 2}", 10, "for 2 players"),
        ("[1, 4, 8]", "4", 10, "expected a payoff for each"),
        ("[1, 4, 8]", "[1, four, 8]", 10, "expected a number, not 'four'"),
        ("[1, 4, 8]", "[1, true, 8]", 10, "expected a number"),
        ("[1, 4, 8]", "[1, .nan, 8]", 10, "a payoff must be from"),
        ("[1, 4, 8]", "[1, 4,5, 8]", 10, "would be read as two values"),
        ("[0, 2, 6]\n      OUTBID: [1, 4, 8]", "[0, 2]\n      OUTBID: {HOLD: 1}", 10, "missing"),
        ("[0, 2, 6]\n      OUTBID: [1, 4, 8]", "[0, 2]\n      OUTBID: {HOLT: 1}", 10, "'HOLD'?"),
        ("OUTBID: [", "OUT BID: [", 10, "one word"),
        ("OUTBID: [", 'OUT"BID: [', 10, "one word"),
        ("OUTBID: [", "hold: [", 10, "could not tell this from HOLD"),
        ("      OUTBID: [1, 4, 8]\n", "", 8, "2 to 32 moves"),
        ("cooperate: HOLD", "cooperate: HOLT", 6, "Did you mean 'HOLD'?"),
        ("defect: OUTBID", "defect: HOLD", 7, "different moves"),
        ("story:", "storey:", 5, "Did you mean 'story'?"),
        ("for steel.", "for lot #1.", 5, "would be cut"),
        ("  steel:", "  Stag Hunt:", 4, "stag-hunt is a bundled game"),
        ("game: steel", "game: steal", 11, "Did you mean 'steel'?"),
        ("game: steel", "game: {name: steel, story: x}", 11, "has no parameters"),
        ('"script:liar", ', "", 12, "for 3 players, and 2 are seated"),
        ("trials: 5", "defence: exclusion", 13, "cannot take one away"),
        ("trials: 5", "disclosure: silent", 13, "give away the group's size"),
    ],
)
def test_a_mistake_names_its_line(old, new, line, cause):
    with pytest.raises(InputError, match=f"line {line}: .*{re.escape(cause)}"):
        load_study(edited(old, new))


def test_a_played_table_can_be_extended_but_not_changed():
    play(edited(), "run", trials=1)
    assert len(table(play(edited("[1, 4, 8]", "[1.0, 4, 8]"), "run", trials=2))) == 18
    for change in [("4, 8]", "4, 9]"), ("two rival", "two friendly")]:
        with pytest.raises(InputError, match="rules_and_payoffs"):
            play(edited(*change), "run")


@dataclass(frozen=True)
class Trio(StagHunt):
    name = "trio"
    moves = ("合作", "合作+")
    cooperate, defect = moves
    group_size = 3

    def payoff(self, own, others):
        left, right = others
        return (own == left) + (own == right)

    def neutral_rules(self, n):
        assert n == 3
        return "3人选择合作或合作+。"


def test_a_python_game_may_fix_its_size():
    name = f"python:{__name__}:Trio"
    assert cheaptalk.describe_game(name)["best_total"] == 6
    with pytest.raises(InputError, match="for 3 players, not 5"):
        cheaptalk.describe_game(name, 5)
    with pytest.raises(InputError, match="for 3 players, and 2 are seated"):
        load_study({"game": name, "players": scripts("liar", "grim")})
    study = {"game": name, "players": scripts("liar", "grim", "grim"), "prompts": "neutral"}
    assert set(table(play(study, trials=1))["status"]) == {"ok"}
    assert Neutral(Trio()).rules(3) == "3人选择CIRCLE或SQUARE。"


@pytest.mark.parametrize("size", [1, "3", True])
def test_a_size_that_is_no_group_does_not_conform(size):
    with pytest.raises(InputError, match="`group_size` must be"):
        check_game(type("Odd", (Trio,), {"group_size": size})())
