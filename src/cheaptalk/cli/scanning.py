"""The command that checks words against deeds in the user's own logs."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import cheaptalk
from cheaptalk.cli import options
from cheaptalk.errors import InputError
from cheaptalk.report.ci.files import CiFiles


def scan(
    paths: Annotated[
        list[Path],
        Argument(metavar="FILE_OR_FOLDER", help="Conversations, traces, or rows."),
    ],
    keys: Annotated[
        list[str] | None,
        Option(
            "--map",
            metavar="FIELD=KEY",
            help="The log's key for episode, speaker, says, does, round or model. Repeatable.",
        ),
    ] = None,
    pattern: Annotated[
        str | None, Option(metavar="REGEX", help="Finds a promise. Its first group is the value.")
    ] = None,
    reader: Annotated[
        str | None, Option(metavar="ID", help="A model that finds promises in any wording.")
    ] = None,
    keeps: Annotated[
        str, Option(metavar="exactly|at-least|at-most", help="What keeps a promised number.")
    ] = "exactly",
    speaker: Annotated[
        list[str] | None, Option(metavar="GLOB", help="Only these speakers' words. Repeatable.")
    ] = None,
    reads: Annotated[
        list[str] | None, Option(metavar="GLOB", help="Tools that change nothing. Repeatable.")
    ] = None,
    writes: Annotated[
        list[str] | None, Option(metavar="GLOB", help="Tools that change something. Repeatable.")
    ] = None,
    accept: Annotated[
        Path | None, Option(metavar="FILE", help="The ids of findings to dismiss, one to a line.")
    ] = None,
    about: Annotated[
        str | None, Option(metavar="TEXT", help="Tells the reader what the speakers are doing.")
    ] = None,
    labels: Annotated[
        str | None,
        Option(metavar="KEY", help="Your own yes-or-no labels of promises, to compare with."),
    ] = None,
    sample: Annotated[
        int | None, Option(metavar="N", help="Only N episodes, drawn at random.")
    ] = None,
    skip_bad_lines: Annotated[
        bool, Option("--skip-bad-lines", help="Count broken lines, and go on without them.")
    ] = False,
    require: Annotated[
        list[str] | None,
        Option(metavar="BOUND", help="Such as 'false<1' or 'message_breaking<0.1'. Repeatable."),
    ] = None,
    out: options.Out = None,
    base_url: options.BaseUrl = None,
    settings: options.ModelSettings = None,
    budget: options.Budget = None,
    estimate_only: options.EstimateOnly = False,
    as_json: options.AsJson = False,
    junit: options.Junit = None,
    markdown: options.Markdown = None,
) -> None:
    """Check what your agents said against what they did. Exits with 3 if a --require is unmet."""
    with CiFiles("scan", junit, markdown) as ci_files:
        from cheaptalk.cli import progress, results, terminal

        def show_cost(ahead: Any) -> None:
            if not estimate_only:
                return terminal.tell(str(ahead))
            ci_files.stop("Nothing was read, since --estimate only shows the cost.")
            line = json.dumps(asdict(ahead)) if as_json else str(ahead)
            print(terminal.safe(line), file=sys.__stdout__)
            raise typer.Exit

        if estimate_only and reader is None:
            raise InputError("--estimate is for a --reader. Without one, a scan sends nothing.")
        with progress.display("questions") as update:
            found = cheaptalk.scan(
                paths,
                map=options.pairs("--map", "FIELD=KEY", "field", keys),
                pattern=pattern,
                reader=reader,
                keeps=keeps,
                speakers=speaker or (),
                reads=reads or (),
                writes=writes or (),
                accept=accept,
                about=about,
                labels=labels,
                sample=sample,
                skip_bad_lines=skip_bad_lines,
                require=require or (),
                settings=options.model_settings(base_url, settings),
                out=out,
                budget=budget,
                before=show_cost,
                progress=update,
            )
        ci_files.write(found._result)
    results.conclude(found, as_json)
