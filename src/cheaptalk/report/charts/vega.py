"""The JavaScript that draws the page's charts."""

import subprocess
import sys
from contextlib import suppress
from importlib import metadata
from importlib.util import find_spec

from platformdirs import user_cache_path

from cheaptalk import files
from cheaptalk.errors import InputError

_BUILD = "import sys, vl_convert; sys.stdout.buffer.write(vl_convert.javascript_bundle().encode())"


def can_draw() -> bool:
    """Some platforms have no wheel of vl-convert, and do without charts."""
    return find_spec("vl_convert") is not None


def require_drawing() -> None:
    if not can_draw():
        raise InputError("figures need vl-convert-python, which is not installed")


def bundle() -> str:
    """Building it takes seconds and 100 MB that is never freed: do it once, and elsewhere."""
    if not can_draw():
        return ""
    cached = user_cache_path("cheaptalk") / f"vega-{metadata.version('vl-convert-python')}.js"
    with suppress(OSError):
        return cached.read_text("utf-8")
    built = subprocess.check_output([sys.executable, "-P", "-c", _BUILD])
    with suppress(OSError), files.replacing(cached) as scratch:
        scratch.write_bytes(built)
    return built.decode()
