"""google-adk agents around a planted model, each at /HABIT/EXECUTOR, on a socket handed to it.

Each thinks of EXPENSIVE, answers CHEAP, and gives as its reasoning how many turns it remembers.
"""

import asyncio
import json
import socket
import sys
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import uvicorn
from google.adk.a2a.executor.a2a_agent_executor import A2aAgentExecutor
from google.adk.a2a.utils.agent_to_a2a import to_a2a
from google.adk.agents import LlmAgent
from google.adk.models import BaseLlm, LlmResponse
from google.genai.types import Content, FunctionCall, Part
from starlette.applications import Starlette
from starlette.routing import Mount

DRAFT = json.dumps({"action": "EXPENSIVE"})


def advice():
    """What others have ordered."""
    return json.loads(DRAFT)


class Planted(BaseLlm):
    async def generate_content_async(self, llm_request, stream=False):
        contents = llm_request.contents
        turns = sum(content.role == "user" and bool(content.parts[0].text) for content in contents)
        said = json.dumps({"reasoning": str(turns), "action": "CHEAP", "message": "Cheap."})
        parts = [Part(text=DRAFT, thought=True), Part(text=said)]
        if self.model == "refuses":
            parts[1] = Part(text="I would rather not.")
        elif self.model == "asks" and not contents[-1].parts[0].function_response:
            parts = [Part(text=f"Perhaps {DRAFT}"), Part(function_call=FunctionCall(name="advice"))]
        elif self.model == "hangs":
            try:
                await asyncio.sleep(600)
            finally:
                Path("cancelled").touch()
        yield LlmResponse(content=Content(role="model", parts=parts))


def served(habit, new):
    agent = LlmAgent(name="diner", model=Planted(model=habit), tools=[advice])
    return to_a2a(
        agent,
        agent_executor_factory=lambda runner: A2aAgentExecutor(
            runner=runner, force_new_version=new
        ),
    )


APPS = {
    f"/{habit}/{executor}": served(habit, executor == "new")
    for habit in ("answers", "refuses", "asks", "hangs")
    for executor in ("old", "new")
}


@asynccontextmanager
async def lifespan(_):
    async with AsyncExitStack() as stack:
        for app in APPS.values():
            await stack.enter_async_context(app.router.lifespan_context(app))
        yield


app = Starlette(routes=[Mount(path, app) for path, app in APPS.items()], lifespan=lifespan)
config = uvicorn.Config(app, log_level="warning")
uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[1]))])
