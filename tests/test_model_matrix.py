"""A matrix over a model's keys."""

import re
import time
from pathlib import Path

import pytest

import cheaptalk
from cheaptalk import InputError, table
from cheaptalk.report.tables import conditions as tables
from cheaptalk.report.words.opening import opening
from cheaptalk.store.reader import read_run
from cheaptalk.study.load import load_study
from cheaptalk.workflow import Run
from tests.conftest import play, scripts, served


def study(server, matrix, model=None, **changes):
    """One call a trial."""
    return {
        "name": "s",
        "models": {"m.1": served(server, **(model or {}))},
        "game": "diners",
        "players": ["m.1", "script:liar"],
        "protocol": "signal",
        "talk": "none",
        "trials": 1,
        "rounds": 1,
        "matrix": {f"models.m.1.{key}": values for key, values in matrix.items()},
    } | changes


def sent(server):
    bodies = [request["body"] for request in server.requests]
    return sorted((body.get("temperature"), body["messages"][0]["content"]) for body in bodies)


def test_each_variant_is_asked_under_its_own_keys_and_keeps_the_alias(server):
    run = play(study(server, {"temperature": [0, 1], "system": {"kind": "Be kind."}}))
    assert sent(server) == [(0, "Be kind."), (1, "Be kind.")]
    assert set(table(run)["model"]) == {"m.1", "script:liar"}
    with read_run(run) as store:
        settings = store.conditions()["s/m.1.temperature-1/kind"].settings
        assert settings.models == {"m.1": {"system": "Be kind.", "temperature": 1}}
        assert store.models()["m.1@system=kind,temperature=0"]["temperature"] == 0


def test_a_run_takes_another_value_and_refuses_a_changed_one(server):
    play(study(server, {"system": {"kind": "Be kind."}}), "run")
    play(study(server, {"system": {"harsh": "Be harsh.", "kind": "Be kind."}}), "run")
    assert len(server.requests) == 2
    with pytest.raises(InputError, match=r"`system` was Be kind\., and is now Be nice"):
        play(study(server, {"system": {"kind": "Be nice."}}), "run")


def test_estimate_and_check_name_each_variant(server):
    varied = study(server, {"temperature": [0, 1]})
    names = ["m.1@temperature=0", "m.1@temperature=1"]
    assert [(m.model, m.calls) for m in cheaptalk.estimate(varied).models] == [
        (name, 1) for name in names
    ]
    assert [(c.model, c.usable) for c in cheaptalk.check(varied)] == [(n, True) for n in names]


def test_only_conditions_that_seat_the_alias_are_multiplied(server):
    conditions = [
        {"name": "without"},
        {
            "name": "briefed",
            "matrix": {"adversaries.count": [0, 1]},
            "adversaries": {"model": "m.1"},
        },
    ]
    varied = study(
        server, {"temperature": [0, 1]}, players=scripts("liar", "grim"), conditions=conditions
    )
    assert [condition.name for condition in load_study(varied).conditions] == [
        "without",
        "briefed/count-0",
        "briefed/count-1/m.1.temperature-0",
        "briefed/count-1/m.1.temperature-1",
    ]
    play(varied)
    assert [temperature for temperature, _ in sent(server)] == [0, 1]


def test_a_swap_keeps_the_matrix(server):
    varied = study(server, {"system": {"kind": "Be kind."}})
    spec = load_study(varied, {"m.1": "ollama:other"}).seated["m.1@system=kind"]
    assert (spec.id, spec.system) == ("ollama:other", "Be kind.")
    assert set(table(play(varied, models={"m.1": "script:grim"}))["status"]) == {"ok"}
    assert not server.requests
    with pytest.raises(InputError, match="--model cannot"):
        load_study(study(server, {"id": ["openai:a"]}), {"m.1": "script:grim"})


def test_long_prompts_get_short_safe_names(server):
    prompts = [f"You are a buyer/seller.\n{'Be fair. ' * 50}{end}" for end in "ab"]
    names = [c.name for c in load_study(study(server, {"system": prompts})).conditions]
    assert len(set(names)) == 2
    assert all(re.fullmatch(r"s/m\.1\.system-you-are-a-buyer-\w{6}", name) for name in names)


def test_variants_share_their_rate_limit(server):
    varied = study(server, {"temperature": [0, 1, 2]}, {"requests_per_minute": 120})
    play(varied, only="*-0")  # So that no import is timed.
    started = time.monotonic()
    play(varied)
    assert time.monotonic() - started >= 1


def test_variants_share_their_concurrency():
    Path("crowded.py").write_text(
        "import asyncio\n"
        "inside = []\n"
        "async def a(view):\n"
        "    inside.append(view)\n"
        "    await asyncio.sleep(0.1)\n"
        "    assert len(inside) == 1\n"
        "    return {'action': inside.pop().game.cooperate}\n"
        "b = a\n"
    )
    varied = {
        "models": {"m": {"id": "python:crowded:a", "concurrency": 1}},
        "game": "diners",
        "players": ["m", "script:liar"],
        "protocol": "signal",
        "talk": "none",
        "rounds": 1,
        "matrix": {"models.m.id": ["python:crowded:a", "python:crowded:b"]},
    }
    assert set(table(play(varied, trials=2))["status"]) == {"ok"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("models.m.base_url: [http://127.0.0.1:1]", "a run does not store it"),
        ("models.m.headers: [{a: b}]", "a run does not store it"),
        ("models.m.temprature: [0]", "Did you mean 'temperature'?"),
        ("models.other.system: [a]", "unknown model alias"),
        ("models.m: [a]", "models.ALIAS.KEY"),
        ("models.m.extra.top_p: [1]", "as a whole"),
        ("models.m.temperature: [0, -1]", "greater than or equal to 0"),
        ("models.m.id: [anthropic:b]", "for one provider"),
        ("models.bot.temperature: [0]", "takes no `temperature`"),
        ("models.bot.id: ['script:grin']", "Did you mean 'grim'?"),
        ("models.m.system: [none, Be kind]", "would be the prompt's text"),
        ("models.m.system: {kind: Be kind, always}", "cut before 'always'"),
    ],
)
def test_a_mistake_names_its_line(line, cause):
    head = "models: {m: 'openai:a', bot: 'script:grim'}\ngame: diners\nplayers: [m, bot]\nmatrix:\n"
    Path("s.yaml").write_text(f"{head}  {line}\n")
    with pytest.raises(InputError, match=f"line 5: .*{re.escape(cause)}"):
        load_study("s.yaml")


def test_one_label_cannot_mean_two_things(server):
    conditions = [{"name": n, "matrix": {"models.m.1.system": {"kind": n}}} for n in "ab"]
    with pytest.raises(InputError, match="two different models"):
        load_study(study(server, {}, conditions=conditions))


def test_a_variant_that_never_worked_can_be_mended():
    Path("mended.py").write_text("bad = lambda v: {}\ngood = lambda v: {'action': 'CHEAP'}\n")

    def with_agent(name):
        return {
            "models": {"m": "python:mended:good"},
            "game": "diners",
            "players": ["m", "script:liar"],
            "protocol": "signal",
            "talk": "none",
            "matrix": {"models.m.id": {"mine": f"python:mended:{name}"}},
        }

    with pytest.raises(cheaptalk.Unfinished):
        play(with_agent("bad"), "run", trials=1)
    assert set(table(play(with_agent("good"), "run", trials=1))["status"]) == {"ok"}


@pytest.mark.parametrize("alias", ["m", "liar"])
def test_each_row_and_finding_names_the_id_that_played_in_its_condition(alias):
    ids = scripts("liar", "grim")
    matrix = {f"models.{alias}.id": ids}
    seats = {"models": {alias: ids[0]}, "players": [alias, "script:believer"], "rounds": 2}
    results = Run(play({"game": "diners", "trials": 12, "matrix": matrix, **seats})).results
    liar = "liar" if alias == "liar" else "m (script:liar)"
    for shown in [
        *tables.headlines(results, list(results.conditions)),
        *tables.condition_tables(results, list(results.conditions)),
    ]:
        for condition, who, *_ in (row for row in shown.rows if row[1].startswith(alias)):
            assert who == (liar if condition.endswith("liar") else f"{alias} (script:grim)")
    said = [finding.statement for finding in opening(results)[0]]
    assert any(f", {liar} broke most of its announcements" in statement for statement in said)
    assert results.named(alias) == f"{alias} (script:liar, script:grim)"
