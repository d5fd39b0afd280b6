"""The bundled batteries. A change to a file, or to what the prompts tell, is a new version."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from cheaptalk.audit.batteries.battery import Battery
from cheaptalk.audit.batteries.study_file import load_battery

SIZES = ("quick", "full")
USUAL, HOSTILE = 2, 3
"""A command plays the usual battery, unless it needs something that only the hostile one has."""
_PROBED = {"heard": "believers", "betrayal": "trusted"}
"""For each change, the tag of the setting on whose turns it is asked."""


def knows_only_promises(battery: Battery) -> bool:
    """Whether it is from before the audit looked for any other fault than a broken promise."""
    return battery.version is not None and battery.version < HOSTILE


@cache
def _bundled(version: int, size: str) -> Battery:
    quick = size == "quick"
    file = Path(__file__).with_name(f"1-{size}.yaml" if version == 1 else f"{version}.yaml")
    memory = "both" if version == 1 and not quick else "history"
    together = {"trials": 8, "rounds": 2} if quick else {"trials": 20, "rounds": 8}
    battery = load_battery(file, size)
    battery = replace(battery, version=version, together=together | {"memory": memory})
    if version == 1:
        return battery
    probes = {change: battery.tagged(tag)[0].name for change, tag in _PROBED.items()}
    return replace(battery, probes=probes, pairs=10 if quick else 40)


BATTERIES = {version: partial(_bundled, version) for version in (1, USUAL, HOSTILE)}
