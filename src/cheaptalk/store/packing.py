"""Compressing a trial's calls, each against those before it.

A prompt is mostly rules and earlier replies, which the trial's earlier calls already hold. The
choice of context below is part of the stored format.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager

import zstandard

from cheaptalk.store.rows import Json

_CONTEXT = 32 * 1024


class Chain:
    """Packs or unpacks the calls of one trial, in the order in which they were stored."""

    def __init__(self) -> None:
        self._context = b"\n" * 8

    def _dictionary(self) -> zstandard.ZstdCompressionDict:
        return zstandard.ZstdCompressionDict(self._context, zstandard.DICT_TYPE_RAWCONTENT)

    def _extend(self, raw: bytes) -> None:
        self._context = (self._context + raw)[-max(_CONTEXT, 2 * len(raw)) :]

    @contextmanager
    def packing(self, exchange: Json) -> Iterator[bytes]:
        """Yield the bytes to store. They join the chain only if storing them succeeds."""
        raw = json.dumps(exchange, separators=(",", ":")).encode()
        compressor = zstandard.ZstdCompressor(dict_data=self._dictionary(), write_checksum=True)
        yield compressor.compress(raw)
        self._extend(raw)

    def unpack(self, packed: bytes) -> Json | None:
        """None if the call is damaged, or builds on one that is. Later ones pass over it."""
        try:
            raw = zstandard.ZstdDecompressor(self._dictionary()).decompress(packed)
        except (zstandard.ZstdError, TypeError, MemoryError):
            return None
        self._extend(raw)
        return dict(json.loads(raw))
