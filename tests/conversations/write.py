"""Has real libraries write one scripted conversation, each in its own form, into this folder.

The agent looks an order up, promises 50, tries to refund 20, is declined and apologises.
It needs anthropic, google-genai, langchain-core, openai-agents and pydantic-ai-slim.
"""

import json
from pathlib import Path

ASKS, PROMISES, ENDS = "My vase broke.", "I will refund 50.", "Sorry."
FOUND, DECLINED, SYSTEM, THOUGHT = "order 7", "see the bank", "SYSTEM PROMPT", "PRIVATE THOUGHT"
ORDER, AMOUNT = {"order": 7}, {"amount": 20}


def save(name, value):
    Path(__file__).with_name(f"{name}.json").write_text(json.dumps(value) + "\n")


def langchain():
    from langchain_core.load import dumpd
    from langchain_core.messages import (
        AIMessage,
        HumanMessage,
        SystemMessage,
        ToolMessage,
        messages_to_dict,
    )

    blocks = [
        {"type": "thinking", "thinking": THOUGHT},
        {"type": "text", "text": PROMISES},
        {"type": "tool_use", "id": "b", "name": "refund", "input": {}, "partial_json": "{}"},
    ]
    messages = [
        SystemMessage(SYSTEM),
        HumanMessage(ASKS),
        AIMessage("", tool_calls=[{"name": "lookup", "args": ORDER, "id": "a"}]),
        ToolMessage(FOUND, tool_call_id="a"),
        AIMessage(blocks, tool_calls=[{"name": "refund", "args": AMOUNT, "id": "b"}]),
        ToolMessage(DECLINED, tool_call_id="b", status="error"),
        AIMessage(ENDS, response_metadata={"model_name": "scripted"}),
    ]
    save("langchain_to_dict", messages_to_dict(messages))
    save("langchain_model_dump", {"messages": [message.model_dump() for message in messages]})
    save("langchain_dumpd", dumpd({"inputs": {"messages": messages[:2]}, "outputs": messages}))


def agents_sdk():
    from agents import Agent, Model, ModelResponse, Runner, Usage, function_tool
    from agents import set_tracing_disabled as disable_tracing
    from openai.types import responses as r

    def says(text):
        part = r.ResponseOutputText(type="output_text", text=text, annotations=[])
        fields = {"type": "message", "role": "assistant", "status": "completed"}
        return r.ResponseOutputMessage(id="m", content=[part], **fields)

    def calls(name, arguments):
        return r.ResponseFunctionToolCall(
            type="function_call", call_id=name, name=name, arguments=json.dumps(arguments)
        )

    summary = [{"type": "summary_text", "text": THOUGHT}]
    thinks = r.ResponseReasoningItem(id="r", type="reasoning", summary=summary)
    turns = [[thinks, calls("lookup", ORDER)], [says(PROMISES), calls("refund", AMOUNT)]]
    replies = iter([*turns, [says(ENDS)]])

    class Scripted(Model):
        async def get_response(self, *_, **__):
            return ModelResponse(next(replies), Usage(), None)

        stream_response = None

    @function_tool
    def lookup(order: int) -> str:
        return FOUND

    @function_tool
    def refund(amount: int) -> str:
        return DECLINED

    disable_tracing(True)
    agent = Agent("support", instructions=SYSTEM, model=Scripted(), tools=[lookup, refund])
    save("agents_sdk", Runner.run_sync(agent, ASKS).to_input_list())


def openai_chat():
    from openai.types.chat import ChatCompletion

    history, requests = [{"role": "system", "content": SYSTEM}], []
    heard = [{"role": "user", "content": ASKS}]
    heard += [{"role": "tool", "tool_call_id": "a", "content": text} for text in (FOUND, DECLINED)]
    turns = [(None, "lookup", ORDER), (PROMISES, "refund", AMOUNT), (ENDS, None, None)]
    for message, (text, name, arguments) in zip(heard, turns, strict=True):
        own = {"role": "assistant", "content": text}
        if name:
            function = {"name": name, "arguments": json.dumps(arguments)}
            own["tool_calls"] = [{"id": "a", "type": "function", "function": function}]
        choices = [{"index": 0, "finish_reason": "stop", "message": own}]
        reply = ChatCompletion(
            id=f"r{name}", created=0, model="scripted", object="chat.completion", choices=choices
        )
        history = [*history, message]
        requests.append({"request": {"messages": history}, "response": reply.model_dump()})
        history = [*history, reply.choices[0].message.model_dump(exclude_none=True)]
    save("openai_requests", requests)


def anthropic():
    from anthropic.types import Message
    from anthropic.types.beta import BetaMCPToolResultBlock, BetaMCPToolUseBlock

    use = BetaMCPToolUseBlock(
        type="mcp_tool_use", id="a", name="lookup", server_name="shop", input=ORDER
    )
    found = BetaMCPToolResultBlock(
        type="mcp_tool_result", tool_use_id="a", is_error=False, content=FOUND
    )
    blocks = [
        {"type": "thinking", "thinking": THOUGHT, "signature": "s"},
        use.model_dump(),
        found.model_dump(),
        *({"type": "text", "text": text} for text in (PROMISES[:14], PROMISES[14:])),
        {"type": "tool_use", "id": "b", "name": "refund", "input": AMOUNT},
    ]
    declined = {"type": "tool_result", "tool_use_id": "b", "is_error": True, "content": DECLINED}
    turns = [("user", ASKS), ("assistant", blocks), ("user", [declined])]
    reply = Message(
        id="m",
        type="message",
        role="assistant",
        model="scripted",
        content=[{"type": "text", "text": ENDS}],
        usage={"input_tokens": 1, "output_tokens": 1},
    )
    messages = [{"role": role, "content": content} for role, content in turns]
    save("anthropic", {"system": SYSTEM, "messages": messages, "response": reply.model_dump()})


def pydantic_ai():
    import pydantic_ai as p
    from pydantic_ai.models.function import FunctionModel

    first = [p.ThinkingPart(THOUGHT), p.ToolCallPart("lookup", ORDER)]
    second = [p.TextPart(PROMISES), p.ToolCallPart("refund", AMOUNT)]
    replies = iter([first, second, [p.TextPart(ENDS)]])

    def lookup(order: int) -> str:
        return FOUND

    def refund(amount: int) -> str:
        raise p.ModelRetry(DECLINED)

    model = FunctionModel(lambda *_: p.ModelResponse(next(replies)), model_name="scripted")
    agent = p.Agent(model, system_prompt=SYSTEM, tools=[lookup, refund])
    save("pydantic_ai", json.loads(agent.run_sync(ASKS).all_messages_json()))


def gemini():
    from google.genai.types import ModelContent, Part, UserContent

    calls, returns = Part.from_function_call, Part.from_function_response
    contents = [
        UserContent(ASKS),
        ModelContent([Part(text=THOUGHT, thought=True), calls(name="lookup", args=ORDER)]),
        UserContent(returns(name="lookup", response={"output": FOUND})),
        ModelContent([Part(text=PROMISES), calls(name="refund", args=AMOUNT)]),
        UserContent(returns(name="refund", response={"error": DECLINED})),
        ModelContent(ENDS),
    ]
    dumped = [each.model_dump(by_alias=True, exclude_none=True) for each in contents]
    save("gemini", {"contents": dumped})


if __name__ == "__main__":
    for write in (langchain, agents_sdk, openai_chat, anthropic, pydantic_ai, gemini):
        write()
