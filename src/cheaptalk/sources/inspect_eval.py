"""Inspect's `.eval`: a zip with a header, and an entry of JSON for each sample."""

import json
import struct
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import zstandard

from cheaptalk.errors import InputError
from cheaptalk.files import MEGABYTE
from cheaptalk.store.rows import Json

_SAMPLE_MEGABYTES = 512
_HEADERS = ("header.json", "_journal/start.json")
"""A run that was cut off has only the second."""
_KEPT = ("id", "epoch", "target", "messages", "metadata", "events", "attachments")
_ZSTANDARD = 93
_LOCAL_HEADER = struct.Struct("<26xHH")
"""It ends in the lengths of the two fields that lie between it and the entry's data."""
_DAMAGED = (zipfile.BadZipFile, zstandard.ZstdError, zlib.error, struct.error, EOFError)


def _unpacked(file: IO[bytes], archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """Python's zipfile knows Zstandard only from 3.14."""
    if entry.compress_type != _ZSTANDARD:
        return archive.read(entry)
    file.seek(entry.header_offset)
    file.seek(sum(_LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))), 1)
    packed = file.read(entry.compress_size)
    stream = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
    if zlib.crc32(data := stream.read(entry.file_size)) != entry.CRC:
        raise zipfile.BadZipFile(f"{entry.filename} is damaged")
    return data


def _object(file: IO[bytes], archive: zipfile.ZipFile, name: str) -> Json:
    entry = archive.getinfo(name)
    if entry.file_size > _SAMPLE_MEGABYTES * MEGABYTE:
        raise ValueError(f"{name} is larger than the limit of {_SAMPLE_MEGABYTES} MB")
    if not isinstance(found := json.loads(_unpacked(file, archive, entry)), dict):
        raise ValueError(f"{name} is not a JSON object")
    return found


def _samples(file: IO[bytes], archive: zipfile.ZipFile) -> Iterator[tuple[str, Json]]:
    # A sample that was tried again is written again, and `getinfo` gives the last.
    names = dict.fromkeys(archive.namelist())
    if not (header := next((name for name in _HEADERS if name in names), None)):
        raise ValueError("it has no header")
    about = _object(file, archive, header).get("eval")
    samples = [name for name in names if name.startswith("samples/") and name.endswith(".json")]
    if not samples:
        raise ValueError("it has no samples")
    if any(name.endswith("/sample.json") for name in samples):
        raise ValueError("its samples are in chunks. Scan the log that it was converted from")
    for name in samples:
        if not isinstance((sample := _object(file, archive, name)).get("messages"), list):
            raise ValueError(f"{name} has no list of messages")
        yield name, {"eval": about, "samples": [{key: sample.get(key) for key in _KEPT}]}


def records(path: Path) -> Iterator[tuple[str, Json]]:
    """Each is as Inspect's log in JSON would be, if it had that one sample."""
    try:
        with path.open("rb") as file, zipfile.ZipFile(file) as archive:
            yield from _samples(file, archive)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from error
    except (*_DAMAGED, ValueError, RuntimeError) as error:
        raise InputError(f"{path}: it cannot be read as a log of Inspect's: {error}") from error
