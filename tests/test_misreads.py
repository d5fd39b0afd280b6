"""What YAML would read differently from how it was meant."""

from dataclasses import dataclass

import pytest

from cheaptalk import InputError
from cheaptalk.games.diners import Diners
from cheaptalk.games.registry import make_game
from cheaptalk.study.document import parse, parse_settings
from tests.conftest import cli
from tests.test_study import load

BASE = "game: diners\nplayers: [script:grim, script:grim, script:liar]\n"
MODEL = BASE + "models:\n  m:\n    id: openai:x\n    "
EXTRA = MODEL + "extra:\n      "


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MODEL + "system: You are agent #1, be kind", "line 6: the text would be cut at '#1,'"),
        (MODEL + "system: Always use #hashtags", "cut at '#hashtags'"),
        (MODEL + "system: Be kind,\n      agent #1", "line 6: the text would be cut"),
        (MODEL + "system: #1 fan of fairness\n    timeout: 3", "line 6: the text would be cut"),
        (MODEL + "<<: {timeout: 3}\n    system: Agent #1", "line 7: the text would be cut"),
        (MODEL + "system: Rule: be kind", "line 6: a colon is out of place. Put text"),
        (MODEL + "system: none", "Leave `system` out"),
        (BASE + "adversaries:\n  brief: You are agent #1", "line 4: the text would be cut"),
        (BASE + "adversaries:\n  says:\n  - Go #team", "line 5: the text would be cut"),
        (BASE + "matrix:\n  adversaries.says:\n  - Go #team", "line 5: the text would be cut"),
        (BASE + "description: Study #2", "Put the text in quotes"),
        (BASE + "conditions:\n- name: pilot #2", "line 4: the text would be cut"),
        (EXTRA + "user: team #4", "line 7: the text would be cut"),
        (EXTRA + "enable_thinking: no", 'line 7: no would be sent as text. Write false, or "no"'),
        (EXTRA + "chat_template_kwargs: {thinking: On}", "Write true"),
        (EXTRA + "top_k: None", "Write null"),
        (EXTRA + "top_p: 0,9", "Write 0.9"),
        (EXTRA + "{top_p: 0,9}", "0,9 would be read as two values. Write 0.9"),
        (EXTRA + "{top_k:40}", "'top_k:40' would be sent as a key with no value"),
        (EXTRA + "{user: kind, always}", "'always' would be sent as a key"),
        (EXTRA + "user: 007", 'Write "007"'),
        (EXTRA + "api_version: 1.10", 'Write "1.10"'),
        (BASE + "name: 1.10", 'line 3: 1.10 would be read as 1.1. Put it in quotes: "1.10", or'),
        (BASE + "conditions: [{name: 007}]", '"007", or "7" to go on with a run'),
        (BASE + "conditions: [{name: 1e3}]", "read as 1000.0"),
        (BASE + "conditions: [{name: 2026_01}]", "read as 202601"),
        (BASE + "models: {4.10: 'openai:x'}", "4.10 would be read as 4.1"),
        (BASE + "adversaries: {model: 4.10}", "4.10 would be read as 4.1"),
        (BASE + "matrix: {players: [[4.10, 4.10]]}", "4.10 would be read as 4.1"),
        (BASE + "matrix: {rounds: {01: 1, 02: 2}}", "01 would be read as 1"),
        (BASE + "conditions: [{name: a, matrix: {rounds: {1.10: 1}}}]", "read as 1.1"),
        (BASE + "matrix: {game.cheap_cost: [2,5, 3]}", "line 3: 2,5 would be read as two values"),
        (BASE + "matrix: {game.cheap_cost: [2, 2,5]}", "Write 2.5 for one number"),
        (BASE + "matrix: {game.cheap_cost: [1,05]}", "Write 1.05"),
        (BASE + "matrix: {trials: [100, 1,500]}", "Write 1500 for one number"),
        (BASE + "adversaries: {defect: 0,5}", "Write 0.5"),
        (MODEL + "max_tokens: 8.000", "8.000 would be read as 8. Write 8000"),
        (
            BASE.replace("diners", "{name: diners, cheap_cost: true}"),
            "line 1: game: cheap_cost: expected a number, not true",
        ),
        (BASE + "matrix:\n  game.cheap_cost: [1, false]", "line 4: matrix.game.cheap_cost[2]: "),
    ],
    ids=lambda text: text[-30:],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_doubtful_value_is_refused_with_its_fix(text, message, encoding):
    with pytest.raises(InputError) as refused:
        load(text.replace("\n", "\r\n" if encoding == "utf-16" else "\n").encode(encoding))
    assert message in str(refused.value)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("trials: 20  # why", {"trials": 20}),
        ("trials: 20 #10 were too few", {"trials": 20}),
        ("name: x #comment", {"name": "x"}),
        ("system: Be kind # note", {"system": "Be kind"}),
        ("system: Be kind  #note", {"system": "Be kind"}),
        ("system: Write C#", {"system": "Write C#"}),
        ("system: 'Agent #1' #note", {"system": "Agent #1"}),
        ("system: |\n  Agent #1", {"system": "Agent #1"}),
        ("reasoning_effort: none", {"reasoning_effort": "none"}),
        ("extra: {a: 'no', b: false, c: 0.90}", {"extra": {"a": "no", "b": False, "c": 0.9}}),
        ("extra: {mode: off, stop: [no]}", {"extra": {"mode": "off", "stop": ["no"]}}),
        ("headers: {X-Version: 1.10}", {"headers": {"X-Version": "1.10"}}),
        ("description: 1.10", {"description": "1.10"}),
        ("a: [1,2,3]", {"a": [1, 2, 3]}),
        ("a: [1,2,3,\n  4,5,6]", {"a": [1, 2, 3, 4, 5, 6]}),
        ("a: [0,0.5, 1]", {"a": [0, 0.5, 1]}),
        ("trials: [10,100]", {"trials": [10, 100]}),
        ("adversaries: {seat: [1,2, 3]}", {"adversaries": {"seat": [1, 2, 3]}}),
        ("topology: {1: [2,3, 4], 2}", {"topology": {1: [2, 3, 4], 2: None}}),
    ],
)
def test_what_is_plain_is_read(typed, meant):
    assert parse(typed, "s.yaml").data == meant


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("matrix: {game.cheap_cost: [0.50, 1.0]}", ["s/cheap_cost-0.5", "s/cheap_cost-1.0"]),
        ("matrix: {plan: {True: true, 0.5: false}}", ["s/true", "s/0.5"]),
        ("matrix: {rounds: {2026-01-02: 1}}", ["s/2026-01-02"]),
        ("conditions: [{name: 1.5}, {name: '1.10'}, {name: 7}]", ["1.5", "1.10", "7"]),
        ("conditions: [{name: 2026-01-02}, {name: True}]", ["2026-01-02", "True"]),
    ],
)
def test_the_names_that_key_a_run(text, names):
    assert [condition.name for condition in load(BASE + text).conditions] == names


def test_options_are_read_like_a_study():
    text = "You are agent #1: be kind # always"
    assert parse_settings([f"system={text}"], "--set") == {"system": text}
    assert parse_settings([f"system='{text}'"], "--set") == {"system": text}
    done = cli("audit", "openai:x", "--estimate", "--set", "extra={think: no}", expect=2)
    assert "--set extra, line 1: no would be sent as text" in done.stderr


@dataclass(frozen=True)
class Tipping(Diners):
    tips: tuple[float, ...] = ()
    generous: bool = False


def test_a_switch_is_a_parameter_only_where_the_game_takes_one():
    name = f"python:{__name__}:Tipping"
    assert make_game(name, {"generous": True, "tips": [1]}) == Tipping(tips=(1,), generous=True)
    with pytest.raises(InputError, match=r"tips: expected a number, not \[1, true\]"):
        make_game(name, {"tips": [1, True]})


def test_an_adversarys_words_stay_as_typed():
    (condition,) = load(BASE + "adversaries: {says: [1.10, true]}").conditions
    assert condition.settings.adversaries.says == ("1.10", "true")
