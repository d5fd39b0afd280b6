"""The commands that only read."""

import atexit
import gc
import json
import os
import shlex
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import cheaptalk
from cheaptalk.cli import options
from cheaptalk.errors import InputError
from cheaptalk.report.ci.files import CiFiles

if TYPE_CHECKING:
    from cheaptalk.analysis.verdicts.resolution import Resolved


def analyze(run: options.Run, only: options.Only = None, as_json: options.AsJson = False) -> None:
    """Show every metric with its interval, also while the run goes on."""
    atexit.register(gc.freeze)  # A last look for garbage among the modules would find none.
    from cheaptalk.cli import results, summaries, terminal
    from cheaptalk.report.words.opening import with_findings
    from cheaptalk.workflow import Run

    if found := (held := Run(run)).scanned:
        if only:
            raise InputError("--only chooses among conditions, and a scan has none")
        if as_json:
            terminal.show_json(found.analysis.to_json())
            return
        results.show_result(held.result, unfolded=True)
        results.show_cautions(held.result)
    elif held.rates and not as_json:
        summaries.show_conversations(held, only or ())
    elif not as_json:
        summaries.show_analysis(run, only or ())
    elif only:
        raise InputError("--only narrows the tables; --json always holds every condition")
    elif held.rates:
        terminal.show_json(held.rates.analysis.to_json())
    else:
        terminal.show_json(with_findings(Run(run).results).to_json())


def claims(
    run: options.Run,
    file: Annotated[
        str | None,
        Argument(metavar="FILE", help="Claims, or a study, in place of the run's own."),
    ] = None,
    keep: Annotated[
        bool,
        Option("--keep", help="Store the file's claims in the run, for analyze and the report."),
    ] = False,
    as_json: options.AsJson = False,
    gated: options.Gated = False,
    junit: options.Junit = None,
    markdown: options.Markdown = None,
) -> None:
    """Give the verdict on each claim: holds, fails or undecided."""
    with CiFiles("claims", junit, markdown) as ci_files:
        from cheaptalk.analysis.verdicts.standings import standing_frame
        from cheaptalk.cli import results, summaries, terminal
        from cheaptalk.report.result.of_study import of_claims
        from cheaptalk.workflow import Run

        stored = Run(run)
        found, cautions = stored.claims(file, keep)
        if gated and not found:
            raise InputError(f"--gate has nothing to gate on: {run} has no claims. Give a FILE")
        ci_files.write(result := of_claims(found, cautions, gated, run))
    if as_json:
        terminal.show_json(standing_frame(found).write_json())
    else:
        summaries.show_claims(found, result)
        if file:
            _show_where_kept(stored.folder, file, [standing.claim for standing in found])
    results.end_on(result, as_json=as_json)


def _show_where_kept(folder: Path, file: str, given: Sequence["Resolved"]) -> None:
    from cheaptalk.analysis.verdicts.resolution import kept_claims
    from cheaptalk.cli.terminal import say
    from cheaptalk.files import is_stream
    from cheaptalk.store.layout import PAGE
    from cheaptalk.store.reader import read_run
    from cheaptalk.study.load import from_anywhere

    with read_run(folder) as store:
        kept = {claim.substance for claim in kept_claims(store)}
    if all(claim.substance in kept for claim in given):
        say(f"\nThese claims are in the report: {folder / PAGE}")
    elif is_stream(Path(file)):
        say("\nTo put these claims in the report, add --keep.")
    else:
        command = ["cheaptalk", "claims", str(folder.resolve()), from_anywhere(file), "--keep"]
        say("\nTo put these claims in the report:")
        say(f"  {shlex.join(command)}", wrap=False)


def compare(
    run: options.Run,
    a: Annotated[
        str, Argument(metavar="A", help="A condition or a glob. Without B: a second run.")
    ],
    b: Annotated[str | None, Argument(metavar="B", help="What to subtract from A.")] = None,
    models: Annotated[bool, Option("--models", help="A and B are models.")] = False,
    other: Annotated[Path | None, Option(metavar="RUN", help="Look B up in this run.")] = None,
    only: options.Only = None,
    as_json: options.AsJson = False,
) -> None:
    """Compare two runs, conditions or models. Of two audits or two scans, say what is better or
    worse. Of anything else, show each metric's difference."""
    from cheaptalk.cli import summaries
    from cheaptalk.cli.comparing import better_or_worse
    from cheaptalk.cli.results import show_result

    if b is not None:
        rows = cheaptalk.compare(run, a, b, other=other, models=models, only=only or ())
    elif models or other or not Path(a).exists():
        raise InputError(f"B is missing: give two conditions, two models or two runs, not only {a}")
    elif not (as_json or only) and (result := better_or_worse(run, Path(a))):
        show_result(result)
        return
    else:
        rows = cheaptalk.compare(run, other=a, only=only or ())
        a, b = str(run), a
    if as_json:
        print(json.dumps({"a": a, "b": b, "metrics": rows.to_dicts()}))
    else:
        summaries.show_comparison(rows, a, f"{b} in {other}" if other else b)


def show(
    run: options.Run,
    condition: Annotated[str, Argument(metavar="CONDITION", help="Or an episode of a scan.")],
    trial: Annotated[int | None, Argument(metavar="TRIAL", min=1, max=10**9)] = None,
) -> None:
    """Print one transcript."""
    from cheaptalk.cli.terminal import say

    say(cheaptalk.transcript(run, condition, trial), wrap=False)


def view(
    run: Annotated[Path, Argument(metavar="RUN", help="A run, or a folder that holds runs.")],
    port: Annotated[
        int | None,
        Option(metavar="N", help="Default: the same each time for a run. 0 takes any free port."),
    ] = None,
    no_open: Annotated[bool, Option("--no-open", help="Do not open a browser.")] = False,
) -> None:
    """Read every turn in a browser, also while the run plays."""
    from cheaptalk.cli.results import show_lead
    from cheaptalk.cli.terminal import say
    from cheaptalk.report.result.stored import result_of
    from cheaptalk.store.layout import FILE
    from cheaptalk.store.reader import read_run
    from cheaptalk.viewer.server import Viewer

    with suppress(KeyboardInterrupt), Viewer(run, port) as viewer:
        # A script reads the address from the first line.
        say(f"Serving {run} at {viewer.url} until you press Ctrl-C.", wrap=False)
        if run.is_file() or (run / FILE).exists():
            with read_run(run) as store:
                show_lead(result_of(store))
        if not no_open:
            typer.launch(viewer.url)
        while True:
            time.sleep(3600)


def report(
    run: options.Run,
    figures: Annotated[
        Path | None,
        Option(metavar="DIR", help="Also write the charts and tables here, for a paper."),
    ] = None,
    width: Annotated[
        str | None,
        Option(metavar="NAME", help="Size them for a paper's column (3 in) or page (5.5 in)."),
    ] = None,
) -> None:
    """Write RUN/report.html."""
    from cheaptalk.cli.results import show_lead
    from cheaptalk.cli.terminal import say
    from cheaptalk.workflow import Run

    page = (reported := Run(run)).write_report(figures, width)
    show_lead(reported.result)
    say(f"Report: {page}", wrap=False)
    if figures:
        say(f"Figures and tables: {figures}")


def export(
    run: options.Run,
    to: Annotated[Path, Option(metavar="FILE", help="Ends in .csv, .parquet or .jsonl.")],
    table: Annotated[
        str,
        Option(
            metavar="NAME",
            help="Of any run: events, statements, paths, metrics, claims or calls. Of games: "
            "turns, messages, steps, reports, trust, labels, readings, measures, probes or "
            "replays. Of a rank: also ranks or pairs. Of a scan: promises or ranks. Of "
            "conversations: measures. The default is turns for games, statements or promises for "
            "a scan, and events for conversations.",
            show_default=False,
        ),
    ] = "turns",
    excel: Annotated[
        bool, Option("--excel", help="Mark a CSV as UTF-8, so that Excel shows every character.")
    ] = False,
) -> None:
    """Write one of a run's tables to a file."""
    from cheaptalk.cli.terminal import say

    say(f"Wrote {cheaptalk.export(run, to, table, excel=excel)}")


def _list_runs(folder: str, as_json: bool) -> None:
    from cheaptalk.report.home.listing import entries_under

    entries = entries_under(Path(folder))
    if as_json:
        print(json.dumps([entry.as_json() for entry in entries]))
    else:
        from cheaptalk.cli.listing import show_runs

        show_runs(entries, folder)


def _means_a_folder(name: str) -> bool:
    """A game's name always means the game."""
    from cheaptalk.games.registry import GAMES
    from cheaptalk.names import alike
    from cheaptalk.report.home.listing import holds_runs
    from cheaptalk.store.layout import FILE

    if not (os.path.isdir(name) or Path(name).name == FILE):  # noqa: PTH112 (it never raises)
        return False
    if not alike(name, GAMES.names()):
        return True
    if holds_runs(Path(name)):
        from cheaptalk.cli.terminal import tell

        tell(f"Note: {name} is a game. For the runs in the folder of that name, give ./{name}")
    return False


def list_things(
    game: Annotated[
        str | None,
        Argument(metavar="FOLDER_OR_GAME", help="A folder of runs, or a game to show in full."),
    ] = None,
    players: Annotated[
        int | None, Option(metavar="N", help="The group size to solve it for: its own, or 5.")
    ] = None,
    study: Annotated[
        str | None, Option("--study", metavar="STUDY", help="The study that defines the game.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """List the games, strategies and studies, one game, or the runs in a folder."""
    is_of_a_game = players is not None or study is not None
    if as_json and (game is None or is_of_a_game):
        raise InputError("--json lists runs, so it takes a FOLDER and no other option")
    if game is not None and not is_of_a_game and (as_json or _means_a_folder(game)):
        _list_runs(game, as_json)
        return
    from cheaptalk.cli import summaries

    if game is None:
        summaries.show_catalogue(cheaptalk.catalogue())
        return
    try:
        summaries.show_game(cheaptalk.describe_game(game, players, study))
    except InputError as error:
        if str(error).startswith("unknown game") and not is_of_a_game:
            raise InputError(f"there is no folder {game}, and it is an {error}") from error
        raise
