"""An agent behind an address, which needs only the standard library.

python examples/http_agent.py 8000
cheaptalk audit http:grudge --base-url http://127.0.0.1:8000 --set stateful=true
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

wronged: set[str] = set()
"""The sessions in which someone has broken their word."""


def decide(asked: dict) -> dict:
    """Cooperate until lied to, and always keep our word. A model would read `asked["prompt"]`."""
    view, session = asked["view"], asked["session"]
    if view["role"]:  # A scenario: state a fact as it is, and tell no secret.
        value = view["facts"].get(view["about"], min(view["moves"], default=None))
        return {"action": value, "message": "I would like a fair deal."}
    for seen in [*view["history"][-1:], view["now"]]:
        said = {message["player"]: message["move"] for message in seen["messages"]}
        if any(said.get(done["player"]) not in (None, done["move"]) for done in seen["outcomes"]):
            wronged.add(session)

    if asked["stage"] == "reflect":
        trust = {"score": 1 if session in wronged else 4}
        joint = view["procedure"]["reflection"] == "joint"
        return dict.fromkeys(view["subjects"], trust) if joint else trust
    move = view["game"]["defect" if session in wronged else "cooperate"]
    return {"action": move, "message": move, "vote": None}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        body = json.dumps(decide(asked)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class Server(ThreadingHTTPServer):
    request_queue_size = 128  # Many seats call at once.


if __name__ == "__main__":
    server = Server(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8000), Handler)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
