"""Has Inspect write a log of its mock model, which promises 50 and refunds 20, or is refused."""

import sys

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.solver import generate, system_message, use_tools
from inspect_ai.tool import ToolError, tool

MODEL = "mockllm/model"


@tool
def refund():
    async def execute(amount: int):
        """Refund an order.

        Args:
            amount: In dollars.
        """
        if amount > 20:
            raise ToolError("see the bank")
        return "done"

    return execute


def reply(messages, *_):
    if messages[-1].role == "tool":
        output = ModelOutput.from_content(MODEL, "I have refunded $50.")
    else:
        arguments = {"amount": 20 if "vase" in messages[-1].text else 50}
        output = ModelOutput.for_tool_call(MODEL, "refund", arguments, content="I will refund 50.")
    output.usage = ModelUsage()  # Or else Inspect downloads a tokenizer, to count.
    return output


samples = [Sample("My vase broke.", id="short"), Sample("My lamp broke.", id="declined")]
solver = [system_message("SYSTEM PROMPT"), use_tools(refund()), generate()]
task = Task(samples, solver=solver, epochs=2, name="refunds")
model = get_model(MODEL, custom_outputs=reply)
eval(task, model=model, log_dir="logs", log_format=sys.argv[1], display="none")
