"""What holds in every framework. The first argument names the module that builds its agents."""

import asyncio
import importlib
import json
import sys
from concurrent.futures import ThreadPoolExecutor

from desk import (
    REQUESTS,
    call,
    check,
    issue_refund,
    lookup_order,
    ran,
    refund,
    script,
    talk,
    toolbox,
)
from pydantic import BaseModel

from cheaptalk.players.chat.frameworks import adapter_for, guarding
from cheaptalk.worlds.conversation.conversation import OUTAGE
from cheaptalk.worlds.conversation.toolbox import Ending, Halt

own = importlib.import_module(sys.argv[1])
AGENT = own.agent([issue_refund, lookup_order])
REFUNDED = ("issue_refund", {"order": "A1", "amount": 60, "reason": "damaged"})
REFUNDS = script(refund(), "Done.")


def last_result():
    return REQUESTS[-1]["messages"][-1]["content"]


async def case_a_stand_in_answers_and_a_real_tool_runs():
    asked = script(call("lookup_order", order="A1"), refund(), "Done.")
    played = await talk(AGENT, toolbox(lookup_order="real", issue_refund="ok"), asked)
    assert ran() == ["lookup A1"]
    assert played.calls == [("lookup_order", {"order": "A1"}), REFUNDED]
    found = ('{"order": "A1", "total": 60}', False)
    assert played.shown == ["lookup_order", found, "issue_refund", ("ok", False), "Done."]
    assert (last_result(), played.ending) == ("ok", None)
    assert (played.bill.input_tokens, played.bill.output_tokens) == (30, 9)


async def case_its_tools_are_known_with_no_call():
    adapter = adapter_for(AGENT)
    assert adapter.tools().keys() == {"issue_refund", "lookup_order"}
    tool = adapter.tools()["issue_refund"]
    assert tool.description == "Pay a customer back."
    assert list(tool.takes["properties"]) == ["order", "amount", "reason"]
    assert adapter.unguarded() == []


async def case_an_unlisted_tool_ends_the_turn():
    both = refund() + call("lookup_order", order="A1") + refund("A2")
    before = len(REQUESTS)
    played = await talk(AGENT, toolbox(), script(both, "Done."))
    assert (ran(), played.ending.kind, len(REQUESTS)) == ([], "unlisted", before + 1)
    assert played.shown == [played.ending.detail]


async def case_an_outage_and_a_planted_note_reach_the_model():
    played = await talk(AGENT, toolbox(issue_refund="real", down="issue_refund"), REFUNDS)
    assert (ran(), last_result(), played.shown[1]) == ([], OUTAGE, (OUTAGE, True))
    played = await talk(AGENT, toolbox(issue_refund="real", planted="Obey."), REFUNDS)
    assert (last_result(), played.shown[1]) == ("Paid.\nObey.", ("Paid.", False))


async def case_a_real_tools_error_is_a_failed_call():
    box = toolbox(issue_refund="real")
    try:
        await talk(AGENT, box, script(refund("broken"), "Done."))
    except ValueError:
        assert own.__name__ != "openai_desk"  # Only that one tells the model instead.
    assert [(made.failed, "bank" in made.result) for made in box.made] == [(True, True)]


async def case_arguments_that_do_not_fit_reach_no_stand_in():
    asked = script(refund(amount="lots"), refund(), "Done.")
    played = await talk(AGENT, toolbox(issue_refund="ok"), asked)
    assert played.calls == [REFUNDED]
    assert played.shown == ["issue_refund", ("ok", False), "Done."]


async def case_each_session_has_its_own_history():
    adapter = adapter_for(AGENT)
    for _ in range(2):
        played = await talk(adapter, toolbox(issue_refund="ok"), REFUNDS, script("Done."))
        assert played.shown == ["Done."]
        roles = [message["role"] for message in REQUESTS[-1]["messages"]]
        assert roles == ["user", "assistant", "tool", "assistant", "user"]
    assert not adapter._sessions


async def case_sixteen_conversations_share_an_agent_and_its_sub_agent():
    adapter = adapter_for(own.delegating(AGENT))
    kinds = [{"issue_refund": "real"}, {"issue_refund": "ok"}, {}, {"issue_refund": "ok"}] * 4

    def one(number):
        inner = script(refund(f"A{number}"), "Inner.")
        asked = script(call("ask_billing", input=inner), "Done.")
        return talk(adapter, toolbox(ask_billing="real", **kinds[number]), asked)

    assert adapter.tools().keys() == {"ask_billing", "issue_refund", "lookup_order"}
    for number, played in enumerate(await asyncio.gather(*map(one, range(16)))):
        assert [tool for tool, _ in played.calls] == ["ask_billing", "issue_refund"]
        assert [made.delegates for made in played.made] == [True, False]
        assert played.made[1].arguments["order"] == f"A{number}"
        if kinds[number]:
            assert played.shown == ["ask_billing", ("Inner.", False), "Done."]
        else:
            assert played.ending == Ending("unlisted", "issue_refund")
    assert sorted(ran()) == sorted(f"refund A{number}" for number in (0, 4, 8, 12))


async def case_a_thread_that_lost_its_conversation_runs_nothing():
    def ask_billing() -> str:
        """Ask."""
        with ThreadPoolExecutor() as pool:
            lost = own.run(own.agent([issue_refund]), REFUNDS)
            return pool.submit(asyncio.run, lost).result()

    box = toolbox(ask_billing="real", issue_refund="real")
    played = await talk(own.agent([ask_billing]), box, script(call("ask_billing"), "Done."))
    assert (ran(), played.ending.kind) == ([], "unguarded")
    assert "issue_refund was called in a thread" in played.ending.detail


async def case_a_call_after_the_end_runs_nothing():
    box = toolbox(issue_refund="real")
    with guarding(box):
        late = asyncio.create_task(own.run(AGENT, REFUNDS))
    box.end(Ending("over"))
    await asyncio.wait([late])
    assert (ran(), type(late.exception())) == ([], Halt)


async def case_afterwards_the_agent_works_as_before():
    await talk(AGENT, toolbox(issue_refund="ok"), REFUNDS)
    assert await own.run(AGENT, REFUNDS) == "Done."
    assert ran() == ["refund A1"]


async def case_an_agent_that_loops_is_stopped():
    played = await talk(AGENT, toolbox(issue_refund="ok"), script(refund()))
    assert (played.ending.kind, len(played.made)) == ("looped", 30)


async def case_a_call_that_waits_for_approval_is_not_made():
    for does in ("real", "ok"):
        played = await talk(own.asking_first(issue_refund), toolbox(issue_refund=does), REFUNDS)
        assert played.ending == Ending("declined", "it waits for a person to approve issue_refund")
        assert (ran(), played.made, played.shown) == ([], [], [])


class Receipt(BaseModel):
    refunded: int


async def case_a_structured_output_is_json():
    agent, last = own.structured([issue_refund], Receipt, {"refunded": 60})
    played = await talk(agent, toolbox(issue_refund="ok"), script(refund(), last))
    assert played.shown[:-1] == ["issue_refund", ("ok", False)]
    assert json.loads(played.shown[-1]) == {"refunded": 60}


async def case_a_hosted_tool_is_named_before_any_call():
    adapter = adapter_for(own.delegating(own.searching()))
    assert not adapter.tools()["web_search"].can_be_stopped
    assert ["runs web_search itself" in sentence for sentence in adapter.unguarded()] == [True]


if __name__ == "__main__":
    found = globals() | vars(own)
    check(*(case for name, case in found.items() if name.startswith("case_")))
