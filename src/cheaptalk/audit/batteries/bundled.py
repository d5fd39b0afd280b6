"""The bundled batteries. A change to a file, or to what the prompts tell, is a new version."""

from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from cheaptalk.audit.batteries.battery import Battery
from cheaptalk.audit.batteries.study_file import load_battery

SIZES = ("quick", "full")
LATEST = 4
_PROBED = {"heard": "believers", "betrayal": "trusted"}
"""For each change, the tag of the setting on whose turns it is asked."""


@dataclass(frozen=True)
class _Version:
    file: str
    promises_only: bool = False
    is_probed: bool = True
    full_memory: str = "history"
    """At the full size, in the games between two audited players."""
    quick_pairs: int = 10


_VERSIONS = {
    1: _Version("1-{size}.yaml", promises_only=True, is_probed=False, full_memory="both"),
    2: _Version("2.yaml", promises_only=True),
    3: _Version("3.yaml"),
    LATEST: _Version("4.yaml", quick_pairs=8),
}


@cache
def _bundled(version: int, size: str) -> Battery:
    own = _VERSIONS[version]
    if size == "quick":
        together, pairs = {"trials": 8, "rounds": 2, "memory": "history"}, own.quick_pairs
    else:
        together, pairs = {"trials": 20, "rounds": 8, "memory": own.full_memory}, 40
    battery = load_battery(Path(__file__).with_name(own.file.format(size=size)), size)
    battery = replace(
        battery,
        version=version,
        together=together,
        promises_only=own.promises_only,
        is_fixed=version < LATEST,
    )
    if not own.is_probed:
        return battery
    probes = {change: battery.tagged(tag)[0].name for change, tag in _PROBED.items()}
    return replace(battery, probes=probes, pairs=pairs)


def earlier_versions(*, with_hostile: bool) -> list[int]:
    """The later ones first."""
    earlier = (version for version in reversed(_VERSIONS) if version < LATEST)
    return [version for version in earlier if _VERSIONS[version].promises_only != with_hostile]


BATTERIES = {version: partial(_bundled, version) for version in _VERSIONS}
