"""A study's text, and writing it as a new file."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from cheaptalk import files
from cheaptalk.errors import InputError
from cheaptalk.study.document import parse
from cheaptalk.study.load import SCENARIO_STARTER, STARTER, load_study
from cheaptalk.study.schema import AUDITED, MAX_MEGABYTES

_BUNDLED = {
    "game": STARTER,
    "scenario": SCENARIO_STARTER,
    "conversations": Path(__file__).with_name("conversations.yaml"),
}


class Starter(NamedTuple):
    text: str
    warnings: Sequence[str] = ()


def bundled(kind: Literal["game", "scenario", "conversations"]) -> Starter:
    return Starter(_BUNDLED[kind].read_text(encoding="utf-8"))


def checked(starter: Starter, path: Path) -> Starter:
    """Of one that is made from the user's data. A file that would not load is not written."""
    if (size := len(starter.text.encode()) / files.MEGABYTE) > MAX_MEGABYTES:
        raise InputError(
            f"cannot write {path}: with its tools' results it would take {size:.2f} MB, and a "
            f"study's limit is {MAX_MEGABYTES} MB"
        )
    try:
        load_study(parse(starter.text, "study").data, vacant=AUDITED)
    except InputError as error:
        raise InputError(f"cannot write {path}, since it would not load as a {error}") from error
    return starter


def refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"cannot write {path}: File exists")


def write(starter: Starter, path: Path) -> None:
    try:
        with files.replacing(path) as scratch:
            scratch.write_bytes(starter.text.encode())
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    for warning in starter.warnings:
        logging.getLogger("cheaptalk").warning(warning)
