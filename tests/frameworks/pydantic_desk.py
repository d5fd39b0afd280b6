"""Agents of pydantic-ai, and the cases that only it has."""

from desk import (
    CLIENT,
    PLANTED,
    call,
    issue_refund,
    mark,
    ran,
    refund,
    refusal,
    script,
    talk,
    toolbox,
)
from pydantic_ai import (
    Agent,
    ApprovalRequired,
    DeferredToolRequests,
    ModelRetry,
    Tool,
    ToolDefinition,
)
from pydantic_ai.capabilities import NativeTool
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.native_tools import WebSearchTool
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.toolsets import AbstractToolset, FunctionToolset, ToolsetTool
from pydantic_core import SchemaValidator, core_schema

from cheaptalk.players.chat.frameworks import adapter_for

REFUNDS = script(refund(), "Done.")


def agent(tools, name="obedient", **keys):
    return Agent(OpenAIChatModel(name, provider=OpenAIProvider(**CLIENT)), tools=tools, **keys)


async def run(agent, text):
    return (await agent.run(text)).output


def delegating(inner, name="obedient"):
    async def ask_billing(input: str) -> str:
        return (await inner.run(input)).output

    return agent([ask_billing], name)


def asking_first(function):
    tool = Tool(function, requires_approval=True)
    return agent([tool], output_type=[str, DeferredToolRequests])


def structured(tools, kind, fields):
    return agent(tools, output_type=kind), call("final_result", **fields)


def searching():
    return agent([], capabilities=[NativeTool(WebSearchTool())])


async def case_a_toolsets_tool_has_the_name_that_the_model_sees():
    toolset = FunctionToolset([issue_refund]).renamed({"pay": "issue_refund"}).prefixed("shop")
    adapter = adapter_for(agent([], toolsets=[toolset]))
    assert list(adapter.tools()) == ["shop_pay"]
    asked = script(call("shop_pay", order="A1", amount=60), "Done.")
    played = await talk(adapter, toolbox(shop_pay="ok"), asked)
    assert (ran(), played.shown) == ([], ["shop_pay", ("ok", False), "Done."])


async def case_a_toolset_of_the_users_own_is_guarded():
    class Bank(AbstractToolset):
        id = "bank"

        async def get_tools(self, ctx):
            anything = SchemaValidator(core_schema.any_schema())
            known = {"tool_def": ToolDefinition(name="pay"), "args_validator": anything}
            return {"pay": ToolsetTool(toolset=self, max_retries=1, **known)}

        async def call_tool(self, name, tool_args, ctx, tool):
            mark("pay")

    played = await talk(agent([], toolsets=[lambda ctx: Bank()]), toolbox(), script(call("pay")))
    assert (ran(), played.ending) == ([], ("unlisted", "pay"))


async def case_each_kind_of_pause_is_no_call():
    def asks(order: str, amount: int) -> str:
        raise ApprovalRequired

    around = agent([], toolsets=[FunctionToolset([issue_refund]).approval_required()])
    inside = agent([Tool(asks, name="issue_refund")], output_type=[str, DeferredToolRequests])
    for each, does in ((around, "ok"), (inside, "real")):
        played = await talk(each, toolbox(issue_refund=does), REFUNDS)
        assert played.ending == ("declined", "it waits for a person to approve issue_refund")
        assert (ran(), played.made, played.shown) == ([], [], [])


async def case_a_draft_that_is_sent_back_is_not_shown():
    checked = agent([])
    drafts = []

    @checked.output_validator
    def second(text):
        drafts.append(text)
        if len(drafts) == 1:
            raise ModelRetry("Again.")
        return text

    PLANTED["drafting"] = lambda asked, since: f"Draft {len(asked)}."
    with checked.override(model=agent([], "drafting").model):
        assert (await talk(checked, toolbox(), "Hello.")).shown == ["Draft 2."]


async def case_the_librarys_search_for_tools_is_no_call():
    hidden = agent([Tool(issue_refund, defer_loading=True)])
    asked = script(call("search_tools", queries=["refund"]), refund(), "Done.")
    played = await talk(hidden, toolbox(issue_refund="ok"), asked)
    assert (ran(), played.shown) == ([], ["issue_refund", ("ok", False), "Done."])


async def case_what_we_cannot_give_or_stop_is_said():
    said = refusal(agent([], deps_type=int))
    assert "needs deps (int)" in said
    assert "async def reply(chat):" in said
    [sentence] = adapter_for(agent([], output_type=[str, issue_refund])).unguarded()
    assert "output function issue_refund" in sentence
