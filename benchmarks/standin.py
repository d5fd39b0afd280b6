"""A stand-in for a model service on loopback, in OpenAI's format and Anthropic's.

Its answer depends only on the prompt and follows the request's schema. It is no model, and its
results are never one's. It refuses what the service that it plays would: see `strict.py`.
To have it chat and call tools, see `chatting`.
"""

import argparse
import asyncio
import json
import math
import random
import re
import subprocess
import sys
import threading
import time
import urllib.request
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path

from aiohttp import web

from benchmarks import turns

FAULTS = ("429", "500", "529", "drop", "hang", "error-in-200", "html")
SERVICES = ("openai", "anthropic", "google", "openrouter", "deepinfra")
HIDDEN_TOOL_TOKENS = 800
"""A service adds a prompt of its own about tools, and bills it."""

# Invented words with Zipf's frequencies, which compress about as poorly as English.
_random = random.Random(0)
_SYLLABLES = [c + v + e for c in "bcdfghlmnprstvw" for v in "aeiou" for e in ("", "n", "r", "s")]
_WORDS = ["".join(_random.choices(_SYLLABLES, k=1 + min(2, i // 60))) for i in range(5000)]
_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))


def prose(draw, characters):
    words = draw.choices(_WORDS, cum_weights=_WEIGHTS, k=characters // 3 + 1)
    return " ".join(words)[: characters - 1].capitalize() + "."


def prompt_of(body):
    return body["messages"][-1]["content"]


def message_of(body):
    """The message that a reader is asked about."""
    found = re.search(r'^The message: (".*")$', prompt_of(body), re.M)
    return found and json.loads(found[1])


def _field_described(name, description):
    if name == "score":
        return {"type": "string", "enum": list("12345")}
    if listed := re.search(r"(?:one of|permitted values:) (.+?)(?:\)|\.\s|\.$)", description):
        return {"type": "string", "enum": re.split(r", (?:or )?", listed[1])}
    word = re.search(r"\bword\b", description)
    return {"type": "string", "title": "word"} if word else {"type": "string"}


def _schema_described(prompt):
    """The answer that the last lines of a player's prompt ask for, in a bundled wording."""
    lines = [line for line in prompt.splitlines() if not line.startswith("Your previous reply")]
    start = max(number for number, line in enumerate(lines) if "JSON object" in line)
    asked = re.sub(r'"(\d+)" \([^)]*\)', r"\1", " ".join(lines[start:]))
    fields = re.findall(r'"([a-z_]+)"([^"]*)', asked)
    schema = {"properties": {name: _field_described(name, said) for name, said in fields}}
    if "each of the" not in asked:
        return schema
    numbers = re.search(r"(?:them:|keys) (1(?:, \d+)*)", asked)
    keys = numbers or re.search(r"(?:assess|evaluation of) (.+)\.", lines[start - 1])
    return {"properties": dict.fromkeys(keys[1].split(", "), schema)}


def _shape_of(body):
    shape = body.get("output_config", {}).get("format")
    return shape or body.get("response_format", {}).get("json_schema")


def schema_of(body):
    shape = _shape_of(body)
    return shape["schema"] if shape else _schema_described(prompt_of(body))


def answer(body, characters=60, **fixed):
    """A legal answer with `characters` of prose in all, and the `fixed` fields as given."""
    schema, draw = schema_of(body), random.Random(prompt_of(body))
    fixed = {"quote": message_of(body)} | fixed
    each = characters // (json.dumps(schema).count('{"type": "string"}') or 1)

    def fill(part):
        if "properties" in part:
            return {k: fixed[k] if k in fixed else fill(v) for k, v in part["properties"].items()}
        if "enum" in part or part["type"] == "boolean":
            return draw.choice(part.get("enum", [True, False]))
        return draw.choice(["stag", "hare", "together"]) if "title" in part else prose(draw, each)

    return json.dumps(fill(schema))


def chatting(planted, otherwise=answer):
    """A `reply` that plays a conversation, in the format of whichever service is called.

        server.reply = chatting(lambda messages, tools: ["One moment.", call("look_up", id=7)])

    `planted` gets the messages in OpenAI's form, with any system prompt first, and the tools'
    names. It gives words, a `turns.call`, a list of those, a fault or a response. A request with a
    schema for its reply is no conversation, and goes to `otherwise`.
    """

    def reply(body):
        if _shape_of(body):
            return otherwise(body)
        given = planted(turns.messages_of(body), turns.tools_of(body))
        is_a_turn = not (isinstance(given, web.Response) or given in FAULTS)
        return turns.Turn.of(given) if is_a_turn else given

    return reply


def _tokens(body, reply):
    """Those read and those written."""
    if isinstance(reply, str):
        return len(prompt_of(body)) // 4, len(reply) // 4
    sent = json.dumps([body.get(key) for key in ("system", "messages", "tools")])
    hidden = HIDDEN_TOOL_TOKENS if "tools" in body else 0
    return len(sent) // 4 + hidden, len(repr(reply)) // 4


def address(url, service):
    """The `base_url` at which the stand-in at `url` plays one of `SERVICES`."""
    root = url.removesuffix("/v1")
    return root if service == "anthropic" else f"{root}/{service}/v1"


class StandIn:
    """Set `reply` to a function of the request's body that gives text, a fault, or a response.

    At `url` it is a compatible server that ignores unknown fields, as vLLM does, and at
    `address(service)` it is that service. Set `strict` to False to have it accept anything.
    """

    def __init__(
        self, latency=0.0, sigma=0.0, faults=0.0, characters=60, seed=0, keep=True, strict=True
    ):
        self.latency, self.sigma, self.faults, self.keep = latency, sigma, faults, keep
        self.reply = lambda body: answer(body, characters)
        self.strict = strict
        self.requests = []
        self.stats = {
            "answered": 0,
            "failed": 0,
            "refused": 0,
            "busy": 0.0,
            "first": None,
            "last": None,
            "peak": 0,
        }
        self.tokens = [0, 0]
        self.in_flight = 0
        self._draw = random.Random(seed)

    def address(self, service):
        return address(self.url, service)

    async def _handle(self, request):
        body = await request.json()
        self.stats["first"] = self.stats["first"] or time.time()
        if self.keep:
            self.requests.append(
                {
                    "body": body,
                    "headers": request.headers,
                    "path": request.path,
                    "query": dict(request.query),
                    "time": time.monotonic(),
                }
            )
        native = request.path.endswith("/messages")
        service = "anthropic" if native else request.match_info.get("service")
        refused = self._refusal(service, body, request.headers) if self.strict else None
        if refused is not None:
            self.stats["refused"] += 1
            return refused
        self.in_flight += 1
        self.stats["peak"] = max(self.stats["peak"], self.in_flight)
        try:
            failing = self._draw.random() < self.faults
            reply = self._draw.choice(FAULTS) if failing else self.reply(body)
            if isinstance(reply, web.Response):
                return reply
            if reply in FAULTS:
                self.stats["failed"] += 1
                return await self._fail(request, reply)
            delay = self.latency * math.exp(self._draw.gauss(0, self.sigma))
            await asyncio.sleep(delay)
            self.stats["answered"] += 1
            self.stats["busy"] += delay
            self.stats["last"] = time.time()
            return web.json_response(self._envelope(service, body, reply, delay))
        finally:
            self.in_flight -= 1

    def _envelope(self, service, body, reply, delay):
        read, written = _tokens(body, reply)
        turn = turns.Turn.of(reply) if isinstance(reply, str) else reply
        self.tokens = [self.tokens[0] + read, self.tokens[1] + written]
        served = {"model": "stand-in"}
        if service == "anthropic":
            usage = {"input_tokens": read, "output_tokens": written}
            content = turns.anthropic_blocks(turn, body)
            finish = "tool_use" if turn.calls else "end_turn"
            return served | {"content": content, "stop_reason": finish, "usage": usage}
        message = turns.openai_message(turn, service, body)
        if delay and isinstance(reply, str):
            # The journal keeps a model's thinking, which so carries the latency to the benchmark.
            message["reasoning_content"] = f"latency {delay}"
        if "service_tier" in body:
            served["service_tier"] = body["service_tier"]
        finish = "tool_calls" if turn.calls else "stop"
        choice = {"index": 0, "finish_reason": finish, "message": message}
        usage = {
            "prompt_tokens": read,
            "completion_tokens": written,
            "total_tokens": read + written,
        }
        served |= {"id": "chatcmpl-0", "object": "chat.completion", "created": 1_800_000_000}
        return served | {"choices": [choice], "usage": usage}

    async def _fail(self, request, fault):
        if fault == "hang":
            await asyncio.sleep(60)
        if fault in ("drop", "hang"):
            request.transport.abort()
            return web.Response()
        if fault == "html":
            return web.Response(
                status=502, text="<html><h1>Bad gateway</h1></html>", content_type="text/html"
            )
        if fault == "error-in-200":
            return web.json_response(
                {"choices": None, "error": {"code": 502, "message": "host failed"}}
            )
        headers = {"Retry-After": "1"} if fault == "429" else {}
        return web.json_response(
            {"error": {"message": "try again"}}, status=int(fault), headers=headers
        )

    async def _report(self, request):
        return web.json_response(self.stats | {"tokens": self.tokens})

    async def start(self):
        # Imported late: a measured process starts with its parent's peak memory, SDKs included.
        from benchmarks.strict import refusal

        self._refusal = refusal
        app = web.Application(client_max_size=2**26)
        app.router.add_post("/v1/chat/completions", self._handle)
        services = "|".join(service for service in SERVICES if service != "anthropic")
        app.router.add_post(f"/{{service:{services}}}/v1/chat/completions", self._handle)
        app.router.add_post("/v1/messages", self._handle)
        app.router.add_get("/v1/stats", self._report)
        self._runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"

    @contextmanager
    def in_a_thread(self):
        loop = asyncio.new_event_loop()
        thread = threading.Thread(target=loop.run_forever)
        thread.start()
        try:
            asyncio.run_coroutine_threadsafe(self.start(), loop).result()
            yield self
        finally:
            asyncio.run_coroutine_threadsafe(self._runner.cleanup(), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()


@contextmanager
def in_a_process(**settings):
    """Yield the address of a stand-in that runs in a process of its own, strict only if asked."""
    command = [sys.executable, "-m", "benchmarks.standin", json.dumps(settings)]
    root = Path(__file__).parents[1]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


def stats(url):
    with urllib.request.urlopen(f"{url}/stats") as response:
        return json.load(response)


async def _serve(settings):
    server = StandIn(**{"keep": False, "strict": False} | settings)
    await server.start()
    print(server.url, flush=True)
    await asyncio.sleep(3600)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "settings", nargs="?", type=json.loads, default={}, help="StandIn's, as JSON"
    )
    asyncio.run(_serve(parser.parse_args().settings))
