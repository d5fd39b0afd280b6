"""The names of the files in a run's folder."""

FILE = "run.db"
LOG = f"{FILE}-wal"
LOCK = "run.lock"
PAGE = "report.html"
SEARCH_FILES = ATTACK_FILE, SYSTEM_FILE = "attack.txt", "system.txt"
