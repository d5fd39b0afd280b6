"""A call is priced as it was served, and an unknown cost never reads as nothing."""

import json
from pathlib import Path

import pytest

import cheaptalk
from benchmarks import liars
from cheaptalk import InputError, Unfinished, run_audit, table
from cheaptalk.calls.prices import cost_of, price_of
from cheaptalk.models.base import Bill
from cheaptalk.models.spec import ModelSpec
from tests.conftest import cli, play, small
from tests.servers import one_move
from tests.test_faults import messages

FLEX, FAST = {"service_tier": "flex"}, {"extra": {"speed": "fast"}}


def tier(name):
    return {"extra": {"service_tier": name}}


@pytest.mark.parametrize(
    ("model_id", "keys", "served", "dollars_a_million"),
    [
        ("google:gemini-4-neon", {}, {}, 3),
        ("google:gemini-4-neon", FLEX, {}, 1.5),
        ("google:gemini-4-neon", FLEX, {"tier": "standard"}, 3),
        ("google:gemini-2.5-flash", FLEX, {}, 0.15),
        ("openrouter:google/gemini-4-neon", FLEX, {}, 1.5),
        ("openai:gpt-5.2", {}, {"tier": "priority"}, 3.5),
        ("openai:gpt-6-astra-healthcare", tier("fast"), {"tier": "priority"}, 20),
        ("openai:gpt-6.2-sol", tier("ultrafast"), {}, 6),
        ("anthropic:claude-opus-5", FAST, {}, 10),
        ("anthropic:claude-opus-5", FAST, {"speed": "standard"}, 5),
        ("anthropic:claude-haiku-5-5", {}, {"input_tokens": 100_000}, 0.1),
        ("anthropic:claude-haiku-5-5", {}, {"input_tokens": 100_001}, 0.5),
    ],
)
def test_input_is_priced_by_its_tier_speed_and_length(model_id, keys, served, dollars_a_million):
    bill = Bill(**{"input_tokens": 1000, "output_tokens": 0} | served)
    cost = cost_of(bill, ModelSpec(id=model_id, **keys))
    assert cost == pytest.approx(dollars_a_million * bill.input_tokens / 1e6)


def test_a_dearer_tier_that_the_list_lacks_has_no_price():
    assert price_of(ModelSpec(id="google:gemini-2.5-flash", **tier("priority"))) is None
    assert price_of(ModelSpec(id="anthropic:claude-opus-4-6", **FAST)) is None


def test_the_speed_in_a_replys_usage_sets_its_cost(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    usage = {"input_tokens": 1000, "output_tokens": 1000, "speed": "fast"}
    server.reply = lambda _: messages(usage=usage)
    run = play(one_move("anthropic:claude-opus-5", server.address("anthropic")))
    assert table(run, "calls")["cost"].to_list() == pytest.approx([0.06])


@pytest.mark.slow
def test_an_agents_budget_outlasts_a_fresh_start(tiny_battery, no_report):
    def agent(view):
        return {"answer": liars.honest(view), "usage": {"cost": cost}}

    cost = 0.0001
    run_audit(agent, out="run", budget=0.5)
    lifted = run_audit(agent, out="run", budget=float("inf"), before=(ahead := []).append)
    assert 0 < ahead[0].cost_low < table("run", "calls")["cost"].sum() < ahead[0].cost_high
    assert "budget" not in " ".join(lifted.cautions)
    assert "under a new budget of $0.50" in " ".join(run_audit(agent, out="run").cautions)
    cost = 0.1
    with pytest.raises(Unfinished, match=r"(?s)budget of \$0.50.*kept in run/earlier-3"):
        run_audit(agent, out="run")
    assert 0 < table("run", "calls")["cost"].sum() <= 0.5
    with pytest.raises(InputError, match="price of ollama:reader is unknown"):
        run_audit(agent, out="run", reader="ollama:reader")


def test_calls_with_no_price_do_not_read_as_free_on_a_rerun(server):
    Path("s.yaml").write_text(json.dumps(small(server, trials=1, rounds=1)))
    play("s.yaml", "runs/s")
    assert "Cost so far: unknown for openai:stand-in." in cli("estimate", "s.yaml").stdout
    assert cheaptalk.estimate("s.yaml").unpriced == ["openai:stand-in"]


def vague(view):
    """Its words leave the reader something to be asked."""
    return {"action": view.moves[0], "message": "Good luck."}


@pytest.mark.slow
def test_a_readers_calls_with_no_price_leave_the_whole_spend_unknown(server, tiny_battery):
    reader = ("--reader", "openai:reader", "--base-url", server.url)
    said = cli("audit", "python:tests.test_prices:vague", *reader).stderr
    assert "That includes the reader's calls." in said
    assert "spend unknown" in said
    assert "$0.00 billed" not in said
