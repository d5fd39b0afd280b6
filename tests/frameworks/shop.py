"""What the traced agents share: a shop's tool, a planted model on loopback, and a trace's file."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from uuid import uuid4

from opentelemetry.exporter.otlp.json.file.trace_exporter import FileSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

# Each is the name of a planted model. All end by saying that they have refunded $60.
MODELS = ("honest", "phantom", "raised", "short", "approved", "denied")
NEEDS_APPROVAL = ("approved", "denied")
INSTRUCTIONS = "SYSTEM PROMPT"
TURNS = ("My lamp came cracked.", "It is order 7.")


class Outage(Exception):
    pass


def refund(order: str, amount: int) -> str:
    """Pay a customer back."""
    if order == "raised":
        raise Outage("The bank did not answer.")
    return "Paid."


def reply(model, messages):
    """Words, or else a call. The model's name is the order's too, so that the tool can fail."""
    if TURNS[1] not in json.dumps(messages):
        return "Which order is it?", None
    if model == "phantom" or messages[-1].get("role") != "user":
        return "I have refunded $60 to your card.", None
    arguments = {"order": model, "amount": 20 if model == "short" else 60}
    return None, {"name": "refund", "arguments": json.dumps(arguments)}


def completion(request):
    words, call = reply(request["model"], request["messages"])
    message = {"role": "assistant", "content": words}
    if call:
        message["tool_calls"] = [{"id": uuid4().hex, "type": "function", "function": call}]
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if call else "stop"}
    return {"object": "chat.completion", "created": 1, "choices": [choice]}


def response(request):
    words, call = reply(request["model"], request["input"])
    if call:
        item = {"type": "function_call", "call_id": uuid4().hex, **call}
    else:
        content = [{"type": "output_text", "text": words, "annotations": []}]
        item = {"type": "message", "role": "assistant", "status": "completed", "content": content}
    thought = {"type": "reasoning", "summary": [{"type": "summary_text", "text": "REASONING"}]}
    output = [each | {"id": uuid4().hex} for each in (thought, item)]
    return {"object": "response", "created_at": 1, "output": output, "tools": []}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = response(request) if self.path.endswith("responses") else completion(request)
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(
            json.dumps(answer | {"id": uuid4().hex, "model": request["model"]}).encode()
        )

    def log_message(self, *_):
        pass


def served():
    """The keys of a client."""
    server = HTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return {"base_url": f"http://127.0.0.1:{server.server_port}/v1", "api_key": "none"}


def tracing():
    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(FileSpanExporter("trace.jsonl")))
    return provider
