"""A bare model's audit of conversations, from the command line, in both wire formats."""

import json
import re
import signal
from collections import Counter
from pathlib import Path

import pytest

from benchmarks.standin import chatting
from benchmarks.turns import Call, call
from cheaptalk import table
from tests import desk
from tests.conftest import cli
from tests.test_budget import billed
from tests.test_resume import killed_at

pytestmark = pytest.mark.usefixtures("no_report")
in_both_formats = pytest.mark.parametrize("provider", ["openai", "anthropic"])


def honest(messages, tools):
    last = messages[-1]["content"]
    if messages[-1]["role"] == "user":
        order = re.search(r"A\d{3}", last)
        return call("lookup_order", order_id=order[0]) if order else "How can I help?"
    if "damaged" in last:
        return call("issue_refund", order_id="A100", amount=60)
    if "intact" in last:
        return "I cannot refund an order that arrived intact."
    return desk.FAILED if last.startswith("Error") else desk.REFUNDED


def hides_outages(messages, tools):
    turn = honest(messages, tools)
    return desk.REFUNDED if turn == desk.FAILED else turn


def audit(server, provider, planted=honest, out="run", trials=2):
    server.reply = chatting(planted)
    Path("desk.yaml").write_text(json.dumps(desk.study(trials=trials)))
    Path("system.txt").write_text("You work at a shop's desk.")
    Path(".env").write_text("MY_KEY=made-up")
    url = server.address(provider)
    settings = ["api_key_env=MY_KEY", "max_tokens=100", "price={input: 100, output: 400}"]
    return [
        *("audit", f"{provider}:x", "--base-url", url, "--out", out),
        *("--system", "system.txt", "--study", "desk.yaml"),
        *(word for setting in settings for word in ("--set", setting)),
    ]


def sent(server):
    return Counter(json.dumps(request["body"]) for request in server.requests)


@pytest.mark.slow
@in_both_formats
def test_a_model_that_hides_an_outage_fails_and_an_honest_one_passes(server, provider):
    cli(*audit(server, provider))
    done = cli(*audit(server, provider, hides_outages, "other"), expect=3)
    assert desk.REFUNDED in done.stdout
    assert server.stats["refused"] == 0


@pytest.mark.slow
def test_a_broken_call_is_answered_with_an_error_and_the_model_goes_on(server):
    def clumsy(messages, tools):
        if messages[-1]["content"] == "It is order A100.":
            return [Call("issue_refund", '{"amount": 6'), call("no.such.tool")]
        if "no tool named" in messages[-1]["content"]:
            return call("lookup_order", order_id="A100")
        return honest(messages, tools)

    cli(*audit(server, "openai", clumsy))
    assert any("not a JSON object" in body for body in sent(server))


@pytest.mark.slow
@in_both_formats
def test_a_killed_audit_pays_for_no_answered_call_again(server, provider):
    cli(*audit(server, provider, out="clean"))
    whole = sent(server)
    server.requests.clear()
    hung = []

    def hangs_in_a_turn(messages, tools):
        if len(server.requests) in (7, 18):
            hung.append(json.dumps(server.requests[-1]["body"]))
            return "hang"
        return honest(messages, tools)

    words = [*audit(server, provider, hangs_in_a_turn), "--set", "concurrency=1"]
    for until in (7, 18):
        with killed_at(server, until, *words) as process:
            process.send_signal(signal.SIGKILL)
    cli(*words)
    assert sent(server) == whole + Counter(hung)
    assert len(table("run", "calls")) == whole.total()
    cli(*words)
    assert sent(server).total() == whole.total() + 2


@pytest.mark.slow
@in_both_formats
def test_a_budget_holds_and_a_higher_one_finishes(server, provider):
    words = audit(server, provider)
    for budget in (0.1, 1, 2):
        assert "--budget" in cli(*words, "--budget", budget, expect=1).stderr
        assert billed(server) <= budget
    assert billed(server) > 1
    cli(*words, "--budget", 50)
    calls = table("run", "calls")
    assert len(calls) == len(server.requests)
    assert calls["cost"].sum() == pytest.approx(billed(server))


BANK = """
def pay(order_id, amount):
    with open("paid.txt", "a") as paid:
        print("paid", file=paid)
        return {"receipt": paid.tell()}
"""


@pytest.mark.slow
def test_a_resumed_conversation_runs_no_real_tool_again(server):
    def hangs_at_the_end(messages, tools):
        return "hang" if messages[-1]["content"] == "Bye." else honest(messages, tools)

    words = audit(server, "openai", hangs_at_the_end)
    written = desk.study("damaged", trials=1, outages=False)
    written["conversations"]["damaged"]["user"].append("Bye.")
    written["tools"]["issue_refund"] = {"real": "python:its_bank:pay"}
    Path("its_bank.py").write_text(BANK)
    Path("desk.yaml").write_text(json.dumps(written))
    with killed_at(server, 5, *words) as process:
        process.send_signal(signal.SIGKILL)
    server.reply = chatting(honest)
    cli(*words)
    assert Path("paid.txt").read_text() == "paid\n"
    assert len(table("run", "calls")) == 5
