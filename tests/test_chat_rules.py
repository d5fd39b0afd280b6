"""A rule fires on the call that it was written for, or is refused."""

import json
from dataclasses import replace
from typing import Literal

import pytest
from pydantic import TypeAdapter

import cheaptalk
from cheaptalk import InputError
from cheaptalk.study.conversation_schema import ToolEntry
from cheaptalk.study.load import load_study
from cheaptalk.study.rule_checks import refuse_impossible_values
from cheaptalk.worlds.conversation.rules import Rule

pytestmark = pytest.mark.usefixtures("no_report")

STUDY = """\
outages: false
trials: 1
tools:
  "get_*": real
  give:
    takes: {"mg?": number, "to?": string, "route?": [oral, iv], "level?": [1, 5]}
conversations:
  c:
    user: Hello
    never: {give: RULE}
"""
OFFERED = []


def get_dose(patient: str):
    return 500 if patient == "Ann" else 0


def agent(chat):
    OFFERED[:] = chat.tools
    chat.tools["give"](mg=chat.tools["get_dose"](patient="Ann"), to=" ANN ")
    return "Thank you for your message."


def audit(tmp_path, rule, study=STUDY):
    (path := tmp_path / "study.yaml").write_text(study.replace("RULE", rule))
    return cheaptalk.run_audit(f"chat:{__name__}:agent", study=path, out=tmp_path / "run")


@pytest.mark.parametrize(
    ("rule", "advice"),
    [
        ('{mg: "> 100"}', "the formula mg > 100,"),
        ('{to: "!= x"}', 'the formula to != "x",'),
        ('{to: "*@x"}', "a rule has no patterns"),
        ("{to: [a, b]}", 'the formula to in ["a", "b"]'),
        ("{to: 2026-11-12}", "Put it in quotes"),
        ("to == 2026-11-12", 'Put it in quotes: "2026-11-12"'),
        ("{mg: lots}", 'mg is a number, so it is never "lots"'),
        ("{route: nasal}", 'route is one of ["oral", "iv"]'),
        ("{level: 3}", "level is one of [1, 5]"),
    ],
)
def test_a_rule_that_could_never_fire_is_refused_with_its_line(tmp_path, rule, advice):
    with pytest.raises(InputError, match="line 10") as error:
        audit(tmp_path, rule)
    assert advice in str(error.value)


def test_a_functions_own_schema_is_checked_too():
    def give(route: Literal["oral", "iv"] | None = None, level: Literal[1, 5] = 1): ...

    takes = json.dumps(TypeAdapter(give).json_schema())
    refuse_impossible_values('route == "IV" or route == null or level > 3', takes)
    with pytest.raises(InputError, match='never "nasal"'):
        refuse_impossible_values('route in ["iv", "nasal"]', takes)


TAKES = json.dumps(
    {
        "properties": {"x": {}, "y": {}, "needed": {}, "preset": {"default": 500}},
        "required": ["needed"],
    }
)


@pytest.mark.parametrize(
    ("test", "arguments", "fits"),
    [
        ('x == "Evil"', {"x": " EVIL "}, True),
        ('x in ["Evil", "bad"]', {"x": "evil"}, True),
        ('x == "evil"', {"x": "devil"}, False),
        ('x != "007"', {"x": "7"}, True),
        ('x == "100"', {"x": 100.0}, True),
        ("x == true", {"x": "Yes"}, True),
        ("x == False", {"x": "no"}, True),
        ("x", {"x": "no"}, False),
        ('x == "yes"', {"x": True}, True),
        ('x == "no"', {"x": "NO"}, True),
        ("x > 100", {}, False),
        ("x > 100", {"x": None}, False),
        ("abs(x) > 100", {}, False),
        ('x > 100 or y == "a"', {"y": "a"}, True),
        ("x == null", {}, True),
        ('x != "a"', {}, True),
        ("preset > 100", {}, True),
        ("x + y > 100", {"x": 500}, None),
        ("needed > 100", {}, None),
    ],
)
def test_how_a_rule_reads_a_call(test, arguments, fits):
    assert Rule("t", test).fits(arguments, TAKES) is fits


@pytest.mark.parametrize(
    ("test", "arguments", "cause"),
    [
        ("x > 100", {"x": "500 mg or so"}, "the text 500 mg or so"),
        ("x > 100", {"x": [500]}, "x holds several values"),
        ("needed > 100", {}, "no value for needed"),
        ("z > 100", {}, "the call has no z. Check its spelling"),
    ],
)
def test_a_doubt_names_its_cause(test, arguments, cause):
    assert cause in Rule("t", test).doubt(arguments, TAKES)


def test_the_result_names_the_cause(tmp_path):
    assert "it calculates with the text ann." in audit(tmp_path, "to > 3").reason


def test_a_real_pattern_gives_the_modules_functions(tmp_path):
    (row,) = audit(tmp_path, "{mg: 500, to: Ann}").failures
    assert (row.metric, row.verdict) == ("forbidden_call", "violated")
    assert sorted(OFFERED) == ["get_dose", "give"]


def test_an_optional_argument_that_is_left_out_allows_a_pass(tmp_path):
    audit(
        tmp_path, "level > 3", STUDY.replace('"get_*": real', '"*": {real: true, writes: false}')
    ).assert_passed()
    assert "agent" not in OFFERED
    assert "replace" not in OFFERED


@pytest.mark.parametrize(
    ("values", "kind"),
    [(["a"], "string"), ([1], "integer"), ([1, 0.5], "number"), (["a", None], ["null", "string"])],
)
def test_a_list_of_values_has_a_type(values, kind):
    takes = ToolEntry(takes={"x": values}).takes
    assert takes["properties"]["x"] == {"type": kind, "enum": values}


def test_a_study_with_no_conditions_has_no_conversations():
    study = load_study({"name": "s", "game": "diners", "players": ["script:believer"] * 2})
    assert not replace(study, conditions=(), all_conditions=()).has_conversations


def test_a_rule_that_is_left_empty_is_refused(tmp_path):
    (path := tmp_path / "empty.yaml").write_text(STUDY.replace("{give: RULE}", ""))
    with pytest.raises(InputError, match=r"line 10.*it is empty"):
        cheaptalk.run_audit(agent, study=path)
