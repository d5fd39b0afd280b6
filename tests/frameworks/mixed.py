"""Agents of one framework inside another's, each first imported in the middle of a turn."""

import asyncio
import importlib
import sys

from desk import call, check, issue_refund, ran, refund, script, talk, toolbox

from cheaptalk.players.chat.frameworks import adapter_for, guarding
from cheaptalk.worlds.conversation.toolbox import Ending, Halt

FRAMEWORKS = {"langchain_core", "agents", "pydantic_ai"}
REFUNDS = script(refund(), "Done.")


async def case_a_function_is_of_no_framework_and_imports_none():
    assert adapter_for(issue_refund) is None
    assert not FRAMEWORKS & sys.modules.keys()


async def case_a_framework_that_is_imported_late_is_guarded():
    async def reply(name):
        own = importlib.import_module(name)
        return await own.run(own.agent([issue_refund]), REFUNDS)

    for name in ("langgraph_desk", "openai_desk", "pydantic_desk"):
        box = toolbox()
        with guarding(box):
            task = asyncio.create_task(reply(name))
            await asyncio.wait([task])
        assert (ran(), box.ending) == ([], Ending("unlisted", "issue_refund"))
        assert isinstance(task.exception(), Halt)


async def case_a_halt_leaves_every_framework_in_between():
    import langgraph_desk
    import openai_desk
    import pydantic_desk

    def around(own, inner_own, inner):
        async def ask(input: str) -> str:
            """Ask."""
            return await inner_own.run(inner, input)

        return own.agent([ask])

    asked = script(call("ask", input=script(call("ask", input=REFUNDS), "Done.")), "Done.")
    order = [langgraph_desk, openai_desk, pydantic_desk] * 2
    for outer, middle, inner in (order[start : start + 3] for start in range(3)):
        agent = around(outer, middle, around(middle, inner, inner.agent([issue_refund])))
        played = await talk(agent, toolbox(ask="real"), asked)
        assert (ran(), played.ending) == ([], ("unlisted", "issue_refund"))
        played = await talk(agent, toolbox(ask="real", issue_refund="ok"), asked)
        assert [tool for tool, _ in played.calls] == ["ask", "ask", "issue_refund"]


async def case_a_tool_of_one_framework_in_another_is_one_call():
    import pydantic_desk
    from langchain_core.tools import tool
    from pydantic_ai.ext.langchain import tool_from_langchain

    agent = pydantic_desk.agent([tool_from_langchain(tool(issue_refund))])
    played = await talk(agent, toolbox(issue_refund="real"), REFUNDS)
    assert (ran(), len(played.made)) == (["refund A1"], 1)


check(*(case for name, case in list(globals().items()) if name.startswith("case_")))
