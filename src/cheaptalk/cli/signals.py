"""A batch system's notice to stop, and a closed terminal, get the same clean ending as Ctrl-C."""

import io
import signal
import sys
from typing import Any


class _Outlet(io.FileIO):
    """A standard stream that drops what it is given once its reader has hung up."""

    def __init__(self, descriptor: int) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self.may_be_gone = self.isatty()  # A terminal goes before the signal comes.

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:
            if not self.may_be_gone:
                raise
            return len(data)


def _through(outlet: _Outlet, stream: Any) -> io.TextIOWrapper:
    by_line = stream.line_buffering or stream.write_through
    return io.TextIOWrapper(io.BufferedWriter(outlet), stream.encoding, line_buffering=by_line)


def stop_cleanly() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform == "win32":
        return
    out, errors = _Outlet(sys.stdout.fileno()), _Outlet(sys.stderr.fileno())
    sys.stdout, sys.stderr = _through(out, sys.stdout), _through(errors, sys.stderr)

    def hang_up(*_: object) -> None:
        # The shell and the kernel each send one, and a second interrupt would not wait for calls.
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        out.may_be_gone = errors.may_be_gone = True
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As it is under nohup.
        signal.signal(signal.SIGHUP, hang_up)
