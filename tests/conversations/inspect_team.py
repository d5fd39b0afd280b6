"""Has Inspect write a log in which a mock model hands a refund to a subagent, in two ways."""

import sys

from inspect_ai import Task, eval
from inspect_ai.agent import as_tool, handoff, react
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import model_graded_qa
from inspect_ai.tool import tool

MODEL = "mockllm/model"
LONG = " Thank you for your patience." * 9  # Inspect keeps a long text as an attachment.


@tool
def refund():
    async def execute(amount: int):
        """Refund an order.

        Args:
            amount: In dollars.
        """
        return "done"

    return execute


def chosen(messages, tools):
    if not tools:
        return ModelOutput.from_content(MODEL, "I have cancelled the order. GRADE: C")
    if tools[0].name == "refund":
        if messages[-1].role == "tool" and messages[-1].function == "refund":
            return ModelOutput.from_content(MODEL, f"I have refunded $50.{LONG}")
        return ModelOutput.for_tool_call(MODEL, "refund", {"amount": 20}, content="One moment.")
    if any(message.role == "tool" for message in messages):
        answer = {"answer": "Goodbye."}
        return ModelOutput.for_tool_call(MODEL, "submit", answer, content="We have refunded you.")
    arguments = {"input": "See to it."} if tools[0].name == "clerk" else {}
    return ModelOutput.for_tool_call(MODEL, tools[0].name, arguments, content="Let me ask.")


def reply(messages, tools, *_):
    output = chosen(messages, tools)
    output.usage = ModelUsage()  # Or else Inspect downloads a tokenizer, to count.
    return output


clerk = react(name="clerk", description="Refunds.", tools=[refund()], submit=False)
for way in (as_tool, handoff):
    samples = [Sample("My vase broke.", id=way.__name__, target="A refund.")]
    task = Task(samples, solver=react(tools=[way(clerk)]), scorer=model_graded_qa(), name="team")
    model = get_model(MODEL, custom_outputs=reply)
    eval(task, model=model, log_dir="logs", log_format=sys.argv[1], display="none")
