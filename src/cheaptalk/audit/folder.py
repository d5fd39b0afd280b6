"""Which audit a folder holds, and setting a finished one aside."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from filelock import FileLock

from cheaptalk.audit.batteries import BATTERIES, LATEST
from cheaptalk.audit.battery import ALIASES, Battery
from cheaptalk.errors import InputError
from cheaptalk.names import slug
from cheaptalk.report.html import PAGE
from cheaptalk.store.reader import FILE, LOCK, Reader, read_run
from cheaptalk.store.writer import write_run


@dataclass(frozen=True)
class Held:
    battery: Battery
    ids: dict[str, str]
    finished: bool
    trials: dict[str, int]
    """Those planned for each condition."""
    asked: list[tuple[str, str]]
    """For each pair of a probe that is answered: whose it is, and its change."""


def audit_in(store: Reader) -> Held | None:
    meta = store.meta()
    if not (named := re.fullmatch(r"audit-v(\d+)-(quick|full)", meta.get("name", ""))):
        return None
    if int(named[1]) not in BATTERIES:
        raise InputError(f"{store.folder} holds an audit on battery {named[1]}: upgrade cheaptalk")
    return Held(
        BATTERIES[int(named[1])](named[2]),
        {alias: model["id"] for alias, model in store.models().items() if alias in ALIASES},
        bool(meta.get("scorecard")),
        {name: condition.trials for name, condition in store.conditions().items()},
        [(pair.prober.removeprefix("probe:"), pair.change) for pair in store.probe_pairs()],
    )


def held_in(folder: Path) -> Held | None:
    if not (folder / FILE).exists():
        return None
    with read_run(folder) as store:
        return audit_in(store)


def default_folder(version: int | None, size: str, ids: Iterable[str]) -> Path:
    """Without a version: that of the latest battery on which these players have an audit."""
    names = ([BATTERIES[v](size).name, *ids] for v in ([version] if version else BATTERIES))
    folders = [Path("runs") / slug("_".join(name)) for name in names]
    return next((f for f in reversed(folders) if (f / FILE).exists()), folders[-1])


def battery_for(version: int | None, size: str, held: Held | None) -> Battery:
    return BATTERIES[version or (held.battery.version if held else LATEST)](size)


def unused(folder: Path) -> Path:
    """Where the audit in `folder` would be set aside."""
    return next(path for n in count(1) if not (path := folder / f"earlier-{n}").exists())


def set_aside(folder: Path, target: Path) -> None:
    with write_run(folder):  # This refuses a run that is in use, and folds its log into it.
        target.mkdir()
    with FileLock(folder / LOCK):
        for path in [*folder.glob(PAGE), *sorted(folder.glob(f"{FILE}*"), reverse=True)]:
            path.rename(target / path.name)
