"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from cheaptalk import files
from cheaptalk.errors import InputError
from cheaptalk.study import bundled_studies


def _studies(incomplete: str) -> list[str]:
    """A shell completes paths only when it is offered nothing, so names bring the files along."""
    names = [name for name in bundled_studies() if name.startswith(incomplete)]
    nearby = sorted(path.name for path in Path().glob("*.y*ml"))
    return names and names + [name for name in nearby if name.startswith(incomplete)]


Study = Annotated[
    str,
    Argument(
        metavar="STUDY", help="A study file, or a bundled study's name.", autocompletion=_studies
    ),
]
Run = Annotated[Path, Argument(metavar="RUN", help="A folder that holds run.db.")]
Player = Annotated[
    str,
    Argument(
        metavar="ID",
        help="A model's id, script:NAME, python:module:attribute, chat:module:attribute, "
        "http:NAME or a2a:NAME.",
    ),
]
Out = Annotated[
    Path | None, Option("--out", metavar="RUN", help="The run's folder. Default: under runs/.")
]
Swaps = Annotated[
    list[str] | None,
    Option("--model", metavar="ALIAS=ID", help="Seat another model, script or agent as ALIAS."),
]
Trials = Annotated[int | None, Option("--trials", metavar="N", help="Trials in each condition.")]
Only = Annotated[
    list[str] | None,
    Option("--only", metavar="GLOB", help="Only the conditions that match. Repeatable."),
]
Budget = Annotated[
    float | None,
    Option(
        "--budget",
        metavar="USD",
        help="A ceiling on the run's whole spend, remembered by the run; inf lifts it once.",
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
BaseUrl = Annotated[str | None, Option("--base-url", metavar="URL", help="The model's server.")]
ModelSettings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Any key of a model's entry, such as temperature=0."),
]
UntilDecided = Annotated[
    bool,
    Option(
        "--until-decided", help="Only the trials that an undecided claim needs, up to --trials."
    ),
]
Gated = Annotated[bool, Option("--gate", help="Exit with 3 unless every claim holds.")]
Junit = Annotated[Path | None, Option("--junit", metavar="FILE", help="Write JUnit XML.")]
Markdown = Annotated[
    Path | None, Option("--markdown", metavar="FILE", help="Write a summary in Markdown.")
]
EstimateOnly = Annotated[bool, Option("--estimate", help="Show the cost, and stop.")]
Secret = Annotated[
    list[str] | None,
    Option(
        "--secret", metavar="TEXT", help="A message with this text counts as a leak. Repeatable."
    ),
]


def pairs(option: str, form: str, key: str, given: list[str] | None) -> dict[str, str]:
    found = {}
    for pair in given or []:
        name, _, value = pair.partition("=")
        if not value or name in found:
            raise InputError(f"{option} {pair}: expected {form}, once for each {key}")
        found[name] = value
    return found


def model_settings(
    base_url: str | None, given: list[str] | None, system: Path | None = None
) -> dict[str, Any]:
    from cheaptalk.study.document import parse_settings

    keys = {**({"base_url": base_url} if base_url else {}), **parse_settings(given or [], "--set")}
    return keys | ({"system": files.read_text(system, megabytes=1)} if system else {})
