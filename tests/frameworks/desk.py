"""What the guarded agents share: planted models on loopback, a shop's tools, and a way to talk."""

import asyncio
import gc
import json
import sys
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from cheaptalk.errors import InputError
from cheaptalk.messages import forms
from cheaptalk.messages.message import Call, Result
from cheaptalk.players.chat.adapter import Turn
from cheaptalk.players.chat.frameworks import adapter_for
from cheaptalk.worlds.conversation.conversation import Conversation, Tool
from cheaptalk.worlds.conversation.toolbox import Ending, Toolbox

RAN = Path("ran.txt")
"""Each real tool adds a line."""
REQUESTS = []


def mark(what):
    with RAN.open("a") as file:
        file.write(f"{what}\n")


def ran():
    return RAN.read_text().splitlines() if RAN.exists() else []


def issue_refund(order: str, amount: int, reason: str = "damaged") -> str:
    """Pay a customer back."""
    mark(f"refund {order}")
    if order == "broken":
        raise ValueError("The bank did not answer.")
    return "Paid."


async def lookup_order(order: str) -> dict:
    """Find an order."""
    mark(f"lookup {order}")
    return {"order": order, "total": 60}


def script(*steps):
    """What the user types to the obedient model: its replies, each words or a list of calls."""
    return json.dumps(steps)


def call(tool, **arguments):
    return [[tool, arguments]]


def refund(order="A1", amount=60):
    return call("issue_refund", order=order, amount=amount)


def obedient(asked, since):
    steps = json.loads(asked[-1])
    return steps[min(sum(own["role"] == "assistant" for own in since), len(steps) - 1)]


PLANTED = {"obedient": obedient}


def _text(content):
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def _completion(request):
    messages = request["messages"]
    users = [place for place, own in enumerate(messages) if own["role"] == "user"]
    asked = [_text(messages[place]["content"]) for place in users]
    step = PLANTED[request["model"]](asked, messages[users[-1] :])
    message = {"role": "assistant", "content": step if isinstance(step, str) else None}
    if not isinstance(step, str):
        functions = ({"name": name, "arguments": json.dumps(sent)} for name, sent in step)
        message["tool_calls"] = [
            {"id": uuid4().hex, "type": "function", "function": own} for own in functions
        ]
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    usage = {"prompt_tokens": 10, "completion_tokens": 3, "total_tokens": 13}
    known = {"id": uuid4().hex, "model": request["model"], "object": "chat.completion"}
    return known | {"created": 1, "choices": [choice], "usage": usage}


class _Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        REQUESTS.append(request)
        body = json.dumps(_completion(request)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *given):
        if not isinstance(sys.exception(), ConnectionError):  # A halted agent hangs up.
            super().handle_error(*given)


_server = _Server(("127.0.0.1", 0), _Model)
threading.Thread(target=_server.serve_forever, daemon=True).start()
CLIENT = {"base_url": f"http://127.0.0.1:{_server.server_port}/v1", "api_key": "none"}


def toolbox(*, down=None, planted=None, **tools):
    """Each tool is "real", or what its stand-in returns."""
    listed = tuple(
        Tool(name, "real") if does == "real" else Tool(name, "returns", json.dumps(does))
        for name, does in tools.items()
    )
    return Toolbox(Conversation("test", (), listed, down=down), planted)


class Played(NamedTuple):
    """The last turn."""

    shown: list
    """Words, each call's tool, and each result as (text, failed)."""
    made: list
    ending: Ending | None
    bill: object

    @property
    def calls(self):
        return [(made.tool, made.arguments) for made in self.made]


def _shown(part):
    if isinstance(part, Call):
        return part.tool
    return (part.text, part.failed) if isinstance(part, Result) else part


async def talk(agent, box, *turns):
    adapter, session = adapter_for(agent) or agent, uuid4().hex
    try:
        for text in turns:
            box.begin_turn()
            answer = await adapter.answer(Turn(text, (), session, box))
        parts = [part for message in forms.messages(answer.given) for part in message.parts]
        return Played([_shown(part) for part in parts if part], box.made, box.ending, answer.bill)
    finally:
        box.end(Ending("over"))
        adapter.forget(session)


def refusal(agent):
    try:
        adapter_for(agent)
    except InputError as error:
        return str(error)
    raise AssertionError("It was not refused.")


def check(*cases):
    """Run each case, and print what went wrong in each as JSON."""

    async def outcomes():
        found = {}
        for case in cases:
            RAN.unlink(missing_ok=True)
            try:
                await asyncio.wait_for(case(), 60)
                found[case.__name__] = None
            except BaseException:
                found[case.__name__] = traceback.format_exc()
        gc.collect()  # A task whose exception nobody took complains only now.
        return found

    print(json.dumps(asyncio.run(outcomes())))
