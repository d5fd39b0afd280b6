"""The names of the files in a run's folder."""

import re
from pathlib import PurePath

FILE = "run.db"
LOG = f"{FILE}-wal"
LOCK = "run.lock"
PAGE = "report.html"
SEARCH_FILES = ATTACK_FILE, SYSTEM_FILE = "attack.txt", "system.txt"
MIGRATED = ".migrated-{}.db"
"""A copy in the present format, of a run that was read but is still in an earlier one."""


def read_only_address(path: PurePath) -> str:
    """SQLite takes no host in an address, so a network path goes whole after an empty one."""
    return re.sub("^file:(?=//[^/])", "file://", path.as_uri()) + "?mode=ro"
