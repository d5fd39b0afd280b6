"""The study file: its schema, its expansion into conditions, and the bundled studies."""

from pathlib import Path

BUNDLED = Path(__file__).with_name("bundled")


def bundled_studies() -> list[str]:
    return sorted(path.stem for path in BUNDLED.glob("*.yaml"))
