"""Ask uv whether cheaptalk installs beside popular frameworks, and on each platform.

It reads the package index and installs nothing. Exits with 1 if cheaptalk does not resolve, or
holds a framework back from the release that it gets without cheaptalk.
"""

import subprocess
import sys
import tempfile
from itertools import combinations
from pathlib import Path

ROOT = Path(__file__).parents[1]
FRAMEWORKS = ["crewai", "litellm[proxy]", "inspect-ai", "openai-agents"]
NOT_ON_MUSL = ["mistralrs", "vl-convert-python"]
PLATFORMS = [
    f"{machine}-{system}"
    for system in ("manylinux_2_28", "apple-darwin", "pc-windows-msvc", "unknown-linux-musl")
    for machine in ("x86_64", "aarch64")
]


def resolve(requirements, *options):
    """Each package's version, or uv's reason that there is none."""
    uv = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--no-header", "--no-annotate"]
    done = subprocess.run(
        [*uv, "-", *options], input="\n".join(requirements), capture_output=True, text=True
    )
    if done.returncode:
        return " ".join(done.stderr.split())
    return dict(line.split("==") for line in done.stdout.splitlines() if "==" in line)


def beside_frameworks():
    newest = []
    for framework in FRAMEWORKS:
        if isinstance(alone := resolve([framework]), str):
            sys.exit(alone)
        newest.append(f"{framework}=={alone[framework.partition('[')[0]]}")
    for size in range(1, len(newest) + 1):
        for group in combinations(newest, size):
            if size == 1 or isinstance(resolve(group), dict):  # Some exclude each other.
                yield "beside " + ", ".join(group), resolve([*group, ROOT.as_uri()])


def on_platforms():
    with tempfile.TemporaryDirectory() as folder:
        (excludes := Path(folder, "excludes.txt")).write_text("\n".join(NOT_ON_MUSL))
        for platform in PLATFORMS:
            title = f"on {platform}"
            options = [f"--python-platform={platform}", "--python-version=3.12", "--no-build"]
            if platform.endswith("musl"):
                title += ", without " + " and ".join(NOT_ON_MUSL)
                options += ["--excludes", excludes]
            yield title, resolve([], ROOT / "pyproject.toml", *options)


def main():
    failed = False
    for cases in (beside_frameworks(), on_platforms()):
        for title, found in cases:
            failed |= isinstance(found, str)
            print(f"FAILED {title}: {found}" if isinstance(found, str) else f"ok {title}")
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
