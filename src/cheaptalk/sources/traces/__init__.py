"""OpenTelemetry traces in OTLP's JSON.

`otlp` decodes an export, and each convention reads a `Span` from the attributes. `trace` takes a
trace's spans as a tree, `pairing` ties calls to what came of them, and `episodes` gives the events.
"""

from cheaptalk.sources.traces.conventions import NO_CONTENT, spans
from cheaptalk.sources.traces.episodes import Episodes
from cheaptalk.sources.traces.otlp import is_otlp

__all__ = ["NO_CONTENT", "Episodes", "is_otlp", "spans"]
