"""The manual's examples, for someone who has installed cheaptalk and has no clone."""

import shutil
from pathlib import Path

from cheaptalk import files
from cheaptalk.starters.starter import refuse_existing

_PACKAGE = Path(__file__).parents[1]
_IN_A_WHEEL, _IN_A_CLONE = _PACKAGE / "examples", _PACKAGE.parent.parent / "examples"


def write_examples(folder: Path) -> Path:
    refuse_existing(folder)
    source = _IN_A_WHEEL if _IN_A_WHEEL.is_dir() else _IN_A_CLONE
    with files.replacing(folder) as scratch:
        shutil.copytree(source, scratch, ignore=shutil.ignore_patterns("__pycache__", "runs", ".*"))
    return folder
