"""An A2A server on loopback that speaks in plain JSON, so that it can depart from the SDK."""

import json
from contextlib import contextmanager
from typing import NamedTuple

from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tests.servers import serving

CARD = "/.well-known/agent-card.json"


def move(action, **more):
    return {"reasoning": "It suits me.", "action": action, **more}


def text(said, **metadata):
    return {"text": said if isinstance(said, str) else json.dumps(said), "metadata": metadata}


def message(*parts, role="ROLE_AGENT"):
    return {"messageId": "m", "role": role, "parts": list(parts)}


def task(*artifacts, state="COMPLETED", says=(), **more):
    """An artifact is a list of parts, or a whole one."""
    status = {"state": f"TASK_STATE_{state}", **({"message": message(*says)} if says else {})}
    whole = [one if isinstance(one, dict) else {"parts": one} for one in artifacts]
    numbered = [{"artifactId": str(number), **one} for number, one in enumerate(whole)]
    return {"id": "t", "contextId": "c", "status": status, "artifacts": numbered, **more}


def error(code, said):
    return {"error": {"code": code, "message": said}}


def card(url="http://127.0.0.1:1/", binding="JSONRPC", version="1.0"):
    interface = {"url": url, "protocolBinding": binding, "protocolVersion": version}
    return {"name": "agent", "supportedInterfaces": [interface]}


class Asked(NamedTuple):
    method: str
    params: dict
    path: str


class Server:
    """Set `reply` to a function from an `Asked` to a task, an error or a response."""

    def __init__(self):
        self.reply = lambda asked: task([text(move("CHEAP"))])
        self.cards, self.paths = {CARD: card()}, ["/"]
        self.asked = []

    @property
    def methods(self):
        return [asked.method for asked in self.asked]

    @property
    def messages(self):
        return [asked.params["message"] for asked in self.asked if "message" in asked.params]

    async def _handle(self, request):
        path = request.url.path
        if path not in (self.cards if request.method == "GET" else self.paths):
            return JSONResponse({"detail": "Not Found"}, 404)
        if request.method == "GET":
            found = self.cards[path]
            return found if isinstance(found, Response) else JSONResponse(found)
        body = await request.json()
        self.asked.append(asked := Asked(body["method"], body["params"], path))
        if isinstance(given := self.reply(asked), Response):
            return given
        if "error" not in given:
            kind = "task" if "status" in given else "message"
            given = {"result": {kind: given} if asked.method == "SendMessage" else given}
        return Response(json.dumps({"jsonrpc": "2.0", "id": body["id"], **given}))


@contextmanager
def a2a_server():
    server = Server()
    with serving(Route("/{any:path}", server._handle, methods=["GET", "POST"])) as server.url:
        yield server
