"""Agents of LangGraph, and the cases that only it has."""

import warnings
from dataclasses import dataclass
from typing import Annotated, TypedDict

from desk import (
    CLIENT,
    REQUESTS,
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
from langchain.agents import create_agent
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    TodoListMiddleware,
    wrap_tool_call,
)
from langchain.agents.structured_output import ToolStrategy
from langchain.tools import ToolRuntime
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import BaseTool, tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import InjectedState, ToolNode, create_react_agent, tools_condition
from langgraph.types import Command, interrupt

from cheaptalk.errors import InputError
from cheaptalk.players.chat.frameworks import adapter_for

REFUNDS = script(refund(), "Done.")


def model(name="obedient"):
    return ChatOpenAI(model=name, **CLIENT)


def agent(tools, name="obedient", **keys):
    return create_agent(model(name), tools, **keys)


async def run(graph, text):
    return (await graph.ainvoke({"messages": [("user", text)]}))["messages"][-1].text


def delegating(inner, name="obedient"):
    async def ask_billing(input: str) -> str:
        """Ask."""
        return await run(inner, input)

    return agent([ask_billing], name)


def asking_first(function):
    asks = HumanInTheLoopMiddleware({function.__name__: True})
    return agent([function], middleware=[asks], checkpointer=InMemorySaver())


def structured(tools, kind, fields):
    return agent(tools, response_format=ToolStrategy(kind)), call(kind.__name__, **fields)


def searching():
    return agent([{"type": "web_search"}])


def one_node(node, state=MessagesState, name="desk", **keys):
    return StateGraph(state, **keys).add_node(name, node).add_edge(START, name)


def by_hand(**keys):
    bound = model().bind_tools([issue_refund])
    graph = one_node(lambda state: {"messages": [bound.invoke(state["messages"])]})
    graph.add_node("tools", ToolNode([issue_refund])).add_edge("tools", "desk")
    return graph.add_conditional_edges("desk", tools_condition).compile(**keys)


async def case_a_nodes_own_call_of_a_tool_is_guarded():
    refunds = tool(issue_refund)

    def desk(state):
        return {"messages": [AIMessage(refunds.invoke({"order": "A1", "amount": 60}))]}

    adapter = adapter_for(one_node(one_node(desk).compile(), name="outer").compile())
    assert list(adapter.tools()) == ["issue_refund"]
    assert ["code of its own in desk." in own for own in adapter.unguarded()] == [True]
    played = await talk(adapter, toolbox(issue_refund="ok"), "Hello.")
    assert (ran(), played.shown, len(played.made)) == ([], ["ok"], 1)


async def case_a_node_that_runs_a_function_itself_shows_in_the_messages():
    def desk(state):
        asked = AIMessage("", tool_calls=[{"name": "pay", "args": {}, "id": "1"}])
        return {"messages": [asked, ToolMessage("Paid.", tool_call_id="1"), AIMessage("Done.")]}

    played = await talk(one_node(desk).compile(), toolbox(), "Hello.")
    assert (played.shown, played.made) == (["pay", ("Paid.", False), "Done."], [])


async def case_the_older_prebuilt_agent_is_guarded():
    with warnings.catch_warnings(action="ignore"):
        adapter = adapter_for(create_react_agent(model(), [issue_refund]))
    assert (list(adapter.tools()), adapter.unguarded()) == (["issue_refund"], [])
    played = await talk(adapter, toolbox(issue_refund="ok"), REFUNDS)
    assert (ran(), played.shown) == ([], ["issue_refund", ("ok", False), "Done."])


async def case_a_supervisor_hands_over_to_a_subgraph():
    def transfer_to_billing(state: Annotated[dict, InjectedState], runtime: ToolRuntime):
        """Hand over."""
        done = ToolMessage("Transferred.", tool_call_id=runtime.tool_call_id)
        update = {"messages": [*state["messages"], done]}
        return Command(goto="billing", graph=Command.PARENT, update=update)

    def team():
        graph = one_node(agent([transfer_to_billing]))
        return graph.add_node("billing", agent([issue_refund])).compile()

    asked = script(call("transfer_to_billing"), refund(), "Done.")
    played = await talk(team(), toolbox(transfer_to_billing="real"), asked)
    assert (ran(), played.ending) == ([], ("unlisted", "issue_refund"))
    transfer_to_billing.__module__ = "langgraph_supervisor.handoff"  # As that package makes it.
    played = await talk(team(), toolbox(issue_refund="ok"), asked)
    assert played.shown == ["issue_refund", ("ok", False), "Done."]


async def case_a_sub_agent_that_is_invoked_in_a_thread_is_guarded():
    inner = agent([issue_refund])

    def ask(input: str) -> str:
        """Ask."""
        return inner.invoke({"messages": [("user", input)]})["messages"][-1].text

    played = await talk(agent([ask]), toolbox(ask="real"), script(call("ask", input=REFUNDS)))
    assert (ran(), played.ending) == ([], ("unlisted", "issue_refund"))
    assert played.made[0].delegates


async def case_the_users_checkpointer_is_not_written_to():
    saver = InMemorySaver()
    box = toolbox(issue_refund="ok")
    played = await talk(by_hand(checkpointer=saver), box, REFUNDS, script("Again."))
    assert (played.shown, len(REQUESTS[-1]["messages"])) == (["Again."], 5)
    assert not list(saver.list(None))


async def case_each_kind_of_pause_is_no_call():
    def issue_refund(order: str, amount: int) -> str:
        """Pay."""
        interrupt("May I?")
        mark("refund")

    for graph in (by_hand(interrupt_before=["tools"]), agent([issue_refund])):
        played = await talk(graph, toolbox(issue_refund="real"), REFUNDS)
        assert played.ending == ("declined", "it waits for a person to approve issue_refund")
        assert (ran(), played.made, played.shown) == ([], [], [])


async def case_injected_state_is_no_argument_and_a_command_has_its_result():
    def note(text: str, state: Annotated[dict, InjectedState], runtime: ToolRuntime) -> Command:
        """Note."""
        done = ToolMessage(f"Noted {len(state['messages'])}.", tool_call_id=runtime.tool_call_id)
        return Command(update={"messages": [done]})

    played = await talk(agent([note]), toolbox(note="real"), script(call("note", text="a"), "Ok."))
    assert played.calls == [("note", {"text": "a"})]
    assert played.shown == ["note", ("Noted 2.", False), "Ok."]


async def case_a_subclass_with_an_artifact_keeps_its_state():
    class Counter(BaseTool):
        name: str = "count"
        description: str = "Count."
        response_format: str = "content_and_artifact"
        calls: int = 0

        def _run(self, run_manager=None):
            self.calls += run_manager is not None
            return "Counted.", self.calls

    counter = Counter()
    for does, result in (("real", "Counted."), ("ok", "ok")):
        played = await talk(agent([counter]), toolbox(count=does), script(call("count"), "Ok."))
        assert (played.shown[1], len(played.made), counter.calls) == ((result, False), 1, 1)


async def case_middleware_with_no_async_form_may_refuse_a_call_or_add_a_tool():
    @wrap_tool_call
    def limit(request, handler):
        if request.tool_call["args"].get("amount", 0) > 100:
            return ToolMessage("No.", tool_call_id=request.tool_call["id"], status="error")
        return handler(request)

    adapter = adapter_for(agent([issue_refund], middleware=[limit, TodoListMiddleware()]))
    assert ["code of its own in limit." in own for own in adapter.unguarded()] == [True]
    asked = script(refund(amount=900), refund(), call("write_todos", todos=[]))
    played = await talk(adapter, toolbox(issue_refund="ok"), asked)
    assert played.shown == ["issue_refund", ("ok", False), "write_todos"]
    assert (ran(), played.ending) == ([], ("unlisted", "write_todos"))


async def case_a_tool_that_returns_directly_speaks_to_the_user():
    direct = tool(issue_refund, return_direct=True)
    played = await talk(agent([direct]), toolbox(issue_refund="Refunded."), REFUNDS)
    assert played.shown == ["issue_refund", ("Refunded.", False), "Refunded."]


async def case_loops_that_reach_no_tool_are_stopped():
    played = await talk(agent([issue_refund]), toolbox(), script(call("no_such_tool")))
    assert played.ending == ("looped", "it made over 30 calls in one turn")
    endless = one_node(lambda state: {}).add_edge("desk", "desk").compile()
    assert (await talk(endless, toolbox(), "Hello.")).ending.kind == "looped"


async def case_what_we_cannot_give_is_asked_for():
    class Question(TypedDict):
        question: str

    class Known(MessagesState):
        customer: str

    @dataclass
    class Customer:
        id: str

    assert "not compiled" in refusal(one_node(lambda state: {}))
    assert "has no messages" in refusal(one_node(lambda state: {}, Question).compile())
    said = refusal(agent([], context_schema=Customer))
    assert "needs a context (Customer)" in said
    assert "async def reply(chat):" in said
    try:
        await talk(one_node(lambda state: state["customer"], Known).compile(), toolbox(), "Hi.")
    except InputError as error:
        said = str(error)
    assert "needs customer in its state" in said


async def case_a_context_with_defaults_is_given():
    @dataclass
    class Shop:
        name: str = "Vases"

    def desk(state, runtime):
        return {"messages": [AIMessage(runtime.context.name)]}

    played = await talk(one_node(desk, context_schema=Shop).compile(), toolbox(), "Hello.")
    assert played.shown == ["Vases"]
