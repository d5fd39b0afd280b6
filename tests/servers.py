"""Agents' servers on loopback."""

import asyncio
import socket
import threading
from contextlib import contextmanager

import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route


@contextmanager
def serving(*routes):
    server = uvicorn.Server(uvicorn.Config(Starlette(routes=routes), log_level="critical"))
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listening],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listening.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def over_http(reply):
    """`reply` is given what was posted and the request, and gives an answer or a response."""

    async def handle(request):
        given = reply(await request.json(), request)
        given = await given if asyncio.iscoroutine(given) else given
        return given if isinstance(given, Response) else JSONResponse(given)

    return serving(Route("/", handle, methods=["POST"]))


def one_move(model_id, url, rounds=1, talk="none", **keys):
    """A study in which the player at `url` makes one move a round."""
    return {
        "models": {"m": {"id": model_id, "base_url": url, **keys}},
        "game": "diners",
        "players": ["m", "script:cooperator"],
        **{"trials": 1, "rounds": rounds, "plan": False, "talk": talk, "memory": "history"},
    }
