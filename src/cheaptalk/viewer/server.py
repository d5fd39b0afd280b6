"""The viewer's web server, which answers this machine alone."""

import json
import logging
import os
import sys
import zlib
from contextlib import ExitStack, nullcontext, suppress
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any, Self
from urllib.parse import parse_qs, urlsplit

from cheaptalk.errors import InputError
from cheaptalk.report.charts import vega
from cheaptalk.report.home.listing import holds_runs
from cheaptalk.store.layout import FILE, PAGE
from cheaptalk.store.reader import find_run, read_run, warn_if_copied_alone
from cheaptalk.viewer.home import Home

log = logging.getLogger("cheaptalk")
_OWN_NAMES = ("127.0.0.1", "localhost")
_USUAL_PORTS = range(20_000, 30_000)
"""Below those that a system hands out itself, and above those that a browser refuses."""
_PORTS_TRIED = 10
_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, home: Home, *arguments: Any) -> None:
        self._home = home
        super().__init__(*arguments)

    def _answer(self) -> tuple[HTTPStatus, str, object]:
        # Another site can point its own name at this machine, but not send our name as its Host.
        # Any port will do, since a tunnel may change it.
        if self.headers.get("Host", "").lower().partition(":")[0] not in _OWN_NAMES:
            return HTTPStatus.FORBIDDEN, "", {"error": "Open this page at 127.0.0.1."}
        address = urlsplit(self.path)
        (prefix, _, name), asked = address.path.rpartition("/"), parse_qs(address.query)
        try:
            if name in ("", PAGE) and (page := self._home.page(prefix)):
                return HTTPStatus.OK, "text/html", page
            site = self._home.site_at(prefix)
            if site and name == "vega.js":
                return HTTPStatus.OK, "text/javascript", vega.bundle()
            if site and site.knows(f"/{name}"):
                return HTTPStatus.OK, "", site.answer(f"/{name}", asked)
        except (InputError, OSError) as error:
            return HTTPStatus.BAD_REQUEST, "", {"error": str(error)}
        except Exception as error:
            cause = f"The viewer could not answer: {type(error).__name__}: {error}"
            return HTTPStatus.INTERNAL_SERVER_ERROR, "", {"error": cause}
        return HTTPStatus.NOT_FOUND, "", {"error": "There is no such page."}

    def do_GET(self) -> None:
        status, kind, answer = self._answer()
        body = (str(answer) if kind else json.dumps(answer)).encode(errors="replace")
        self.send_response(status)
        self.send_header("Content-Type", f"{kind or 'application/json'}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        for name, value in _HEADERS.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """A page that polls would fill the terminal."""


class _Server(ThreadingHTTPServer):
    # On Windows, this option would take a port that another server is listening on.
    allow_reuse_address = sys.platform != "win32"

    def handle_error(self, request: object, client_address: object) -> None:
        if not isinstance(error := sys.exception(), ConnectionError):
            log.warning(f"The viewer could not answer: {type(error).__name__}: {error}")


def _listen(home: Home, folder: Path, port: int | None) -> _Server:
    """With no `port`, on one that follows from the folder, so that a link outlasts a restart."""
    handler = partial(_Handler, home)
    if port is None:
        first = zlib.crc32(os.fsencode(folder)) % (len(_USUAL_PORTS) - _PORTS_TRIED)
        for usual in _USUAL_PORTS[first : first + _PORTS_TRIED]:
            with suppress(OSError):
                return _Server(("127.0.0.1", usual), handler)
    try:
        return _Server(("127.0.0.1", port or 0), handler)
    except OSError as error:
        raise InputError(
            f"port {port or 0} cannot be used: {error.strerror}. Give another --port."
        ) from error


class Viewer:
    """Serves a run, or a folder of runs, at `url` until it is closed."""

    def __init__(self, run: str | Path, port: int | None) -> None:
        is_of_many = not (Path(run) / FILE).exists() and holds_runs(Path(run))
        folder = (Path(run) if is_of_many else find_run(run)).resolve()
        if port and not 0 < port <= 65535:
            raise InputError(f"--port must be from 0 to 65535, not {port}")
        warn_if_copied_alone(folder / FILE)
        with ExitStack() as stack:
            scratch = Path(
                stack.enter_context(
                    TemporaryDirectory("-view", "cheaptalk-", ignore_cleanup_errors=True)
                )
            )
            # The run is opened so that what is no run is refused here.
            with nullcontext() if is_of_many else read_run(folder, scratch):
                home = Home(folder, scratch)
            stack.callback(home.close)
            server = stack.enter_context(_listen(home, folder, port))
            Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
            stack.callback(server.shutdown)
            self._open = stack.pop_all()
        self.url = f"http://127.0.0.1:{server.server_port}/"

    def close(self) -> None:
        self._open.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
