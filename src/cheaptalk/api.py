"""Everything that a command does, as a function. All of them work inside a running event loop.

Each raises `InputError` for bad input. Those that call a model raise `Unfinished` if they stop
early, and go on from there when called again.
"""

import inspect
import logging
import webbrowser
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import polars as pl

from cheaptalk.analysis.findings import sides
from cheaptalk.analysis.findings.compare import compare_conditions, compare_models
from cheaptalk.analysis.results import Analysis
from cheaptalk.analysis.verdicts.standings import standing_frame
from cheaptalk.arguments import refusing_overlaps
from cheaptalk.errors import InputError
from cheaptalk.games import solve
from cheaptalk.games.registry import GAMES, configured_game
from cheaptalk.games.scenarios.plot import Plot
from cheaptalk.games.scenarios.rules_text import rules_of
from cheaptalk.players.agent import Agent, agent_id
from cheaptalk.players.scripted import SCRIPTS, described_scripts
from cheaptalk.probes.changes import OwnChange, change_id
from cheaptalk.probes.prober import Probing
from cheaptalk.report.page.notebook import Picture
from cheaptalk.report.tables.export import export_table, pieces
from cheaptalk.report.transcript.episodes import episode_transcript
from cheaptalk.report.transcript.stored_whole import EpisodeTranscriber
from cheaptalk.report.transcript.text import as_text
from cheaptalk.report.transcript.trials import Transcriber
from cheaptalk.report.words.cautions import unfinished_in
from cheaptalk.runner.check import Checked, check_study
from cheaptalk.runner.estimate import Estimate, ModelEstimate, estimate_study
from cheaptalk.starters.choice import write_starter
from cheaptalk.starters.examples import write_examples
from cheaptalk.store.episodes import LogReader
from cheaptalk.store.reader import read_run
from cheaptalk.study import bundled_studies, load
from cheaptalk.study.load import ClaimsSource, StudySource, load_study
from cheaptalk.study.scenarios import find_game
from cheaptalk.study.schema import MAX_SEATS
from cheaptalk.viewer.server import Viewer
from cheaptalk.workflow import OnProgress, Run, supplied


@refusing_overlaps("run")
def run(
    study: StudySource,
    out: str | Path | None = None,
    *,
    models: Mapping[str, str | Agent] | None = None,
    trials: int | None = None,
    only: str | Sequence[str] = (),
    budget: float | None = None,
    cluster: str | None = None,
    restart_stuck: bool = False,
    until_decided: bool = False,
    progress: OnProgress | None = None,
) -> Path:
    """Play what is not yet played, write the report, and return the run's folder.

    `study` is a path, a bundled name, or a mapping with a study file's keys.
    """
    loaded = load_study(study, models, trials, only)
    played = Run(out or loaded.default_out)
    played.play(loaded, budget, cluster, progress, restart_stuck, until_decided)
    return played.folder


def estimate(
    study: StudySource,
    out: str | Path | None = None,
    *,
    models: Mapping[str, str | Agent] | None = None,
    trials: int | None = None,
    only: str | Sequence[str] = (),
    until_decided: bool = False,
) -> Estimate:
    """The calls, tokens and cost of what `run` would play. Makes no call."""
    loaded = load_study(study, models, trials, only)
    return estimate_study(loaded, Path(out or loaded.default_out), until_decided)


def check(
    study: StudySource,
    *,
    models: Mapping[str, str | Agent] | None = None,
    trials: int | None = None,
    only: str | Sequence[str] = (),
) -> list[Checked]:
    """Send each seated model one real prompt, and say how it answered. Stores nothing."""
    return check_study(load_study(study, models, trials, only))


def claims(
    run: str | Path, file: ClaimsSource | None = None, *, keep: bool = False
) -> pl.DataFrame:
    """The verdict on each of the run's claims, or on those of a file, a study or a list.

    With `keep`, the run stores those, for `analyze` and the report.
    """
    return standing_frame(Run(run).claims(file, keep)[0])


def analyze(run: str | Path) -> Analysis:
    """Every metric and label of a run's finished trials, as data frames."""
    return Run(run).analysis


def compare(
    run: str | Path,
    a: str | None = None,
    b: str | None = None,
    *,
    other: str | Path | None = None,
    models: bool = False,
    only: str | Sequence[str] = (),
) -> pl.DataFrame:
    """Each metric in `a` less that in `b`, game by game, with an interval and a test.

    They are conditions or globs or, with `models`, two models. `b` is looked up in the run `other`
    if that is given. Without `a` and `b`, the two runs' conditions of the same name are compared.
    `only` narrows a comparison of models or of runs.
    """
    only = [only] if isinstance(only, str) else only
    if (a is None) != (b is None) or (a is None and (models or other is None)):
        raise InputError("give two conditions, two models with --models, or two runs")
    if only and a is not None and not models:
        raise InputError("--only narrows two models or two runs; A and B can be globs themselves")
    ours = Run(run).results
    same = other is None or Path(other).resolve() == Path(run).resolve()
    theirs = ours if same else Run(other or run).results
    if a is None or b is None:
        return compare_conditions(*sides.of_runs(ours, theirs, only), by_name=True)
    if models:
        return compare_models(*sides.of_models(ours, a, theirs, b, only))
    return compare_conditions(*sides.of_conditions(ours, a, theirs, b))


def table(run: str | Path, name: str = "turns") -> pl.DataFrame:
    """Any run has events, statements, paths, metrics, claims and calls. Games add turns, messages,
    steps, reports, trust, labels, readings, measures, probes, replays, ranks and pairs. A scan adds
    promises and ranks, and conversations add measures."""
    with read_run(run) as store:
        return pl.concat(pieces(store, name))


@refusing_overlaps("export")
def export(run: str | Path, to: str | Path, table: str = "turns", *, excel: bool = False) -> Path:
    """Write a table as `.csv`, `.parquet` or `.jsonl`, by the ending of `to`.

    With `excel`, a CSV starts with the byte-order mark by which Excel knows it for UTF-8.
    """
    with read_run(run) as store:
        export_table(store, table, Path(to), excel)
        if missing := unfinished_in(store):
            logging.getLogger("cheaptalk").warning(missing)
    return Path(to)


def transcript(run: str | Path, condition: str, trial: int | None = None) -> str:
    """One trial as text, private reasoning included. Of a scan, the episode with that name."""
    with read_run(run) as store:
        if store.is_scan():
            log = LogReader(store)
            return as_text(episode_transcript(log, log.named(condition)))
        stored = store.condition(condition)
        if trial is None:
            raise InputError(f"give the number of a trial of {condition}")
        if store.has_conversations():
            return as_text(EpisodeTranscriber(store).transcript(condition, trial))
        return as_text(Transcriber(store).transcript(stored, store.trial(condition, trial)))


@refusing_overlaps("report")
def write_report(
    run: str | Path, figures: str | Path | None = None, width: str | None = None
) -> Path:
    """Write the run's `report.html` and, into the folder `figures`, its charts and tables.

    `width`, "column" or "page", sizes them for a paper.
    """
    return Run(run).write_report(figures, width)


def chart(run: str | Path, name: str | None = None) -> Picture:
    """A chart by the name of its file under `--figures`, or the report's first one.

    A notebook shows it as a picture, and its `svg` is the text of that picture.
    """
    return Run(run).chart(name)


def view(run: str | Path, port: int | None = None, *, open: bool = True) -> Viewer:
    """Serve the run's page on this machine, in the background, until the result is closed.

    A folder that holds runs, and is none itself, gets a page that leads to each.
    With no `port`, the same run gets the same port each time, unless that port is busy. Port 0
    takes any that is free. `open` shows the page in the browser.
    """
    viewer = Viewer(run, port)
    if open:
        webbrowser.open(viewer.url)
    return viewer


@refusing_overlaps("import")
def import_results(
    paths: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    name: str | None = None,
    players: str | Sequence[str] | None = None,
    topology: str | None = None,
    disclosure: str | None = None,
    defect: float | None = None,
    parameters: Mapping[str, float] | None = None,
) -> list[str]:
    """Read the two papers' result files into the run `out`, and name the new conditions.

    The keywords supply what the files do not say, and apply to all of them.
    """
    given = supplied(players, topology, disclosure, defect, parameters)
    sources = [Path(path) for path in ([paths] if isinstance(paths, str | Path) else paths)]
    return Run(out).add_files(sources, name, given)


@refusing_overlaps("merge")
def merge(runs: Sequence[str | Path], out: str | Path) -> Path:
    """Join runs into the new run `out`, in which no trial counts twice, and write its report."""
    merged = Run(out)
    merged.merge([runs] if isinstance(runs, str | Path) else runs)
    return merged.folder


def run_judge(
    run: str | Path,
    model: str,
    *,
    read: str | None = None,
    ask: Mapping[str, str] | None = None,
    sample: int | None = None,
    settings: Mapping[str, Any] | None = None,
    budget: float | None = None,
    progress: OnProgress | None = None,
) -> Path:
    """Have the model with this id read the `turns`, as it does by default, or the `messages`.

    `ask` gives yes-or-no questions about each message, each under the name of the metric that its
    answers make. `settings` are a model's keys.
    """
    judged = Run(run)
    judged.judge(model, read, ask or {}, sample, settings or {}, budget, progress)
    return judged.folder


def probe(
    run: str | Path,
    model: str | Agent | None = None,
    change: str | OwnChange | Sequence[str | OwnChange] = (),
    *,
    metric: str | None = None,
    turns_of: str | None = None,
    only: str | Sequence[str] = (),
    sample: int = 40,
    direct: bool = False,
    study: StudySource | None = None,
    settings: Mapping[str, Any] | None = None,
    budget: float | None = None,
    before: Callable[[ModelEstimate], None] | None = None,
    progress: OnProgress | None = None,
) -> pl.DataFrame:
    """Ask `model` stored turns again, each in two versions, and give each change's effect.

    A turn is asked from the first stage that the change reaches. With `direct`, it is asked only
    one question, and the player's own plan and words stay as recorded.

    The change "truth" plays the rest of a scenario's round again from each lie, and gives what that
    did to `metric`. It asks the players that played, and `model` only picks whose lies.

    `before` is given the calls and their cost before any is made, and may raise to stop.
    """
    given = [change] if isinstance(change, str) or not isinstance(change, Iterable) else change
    changes, patterns = list(map(change_id, given)), [only] if isinstance(only, str) else only
    loaded = None if study is None else load_study(study)
    who = None if model is None else agent_id(model)
    asked = Probing(
        who, changes, turns_of, patterns, sample, loaded, settings or {}, direct, metric
    )
    return Run(run).probe(asked, budget, before, progress).frame()


def init(
    path: str | Path | None = None,
    scenario: bool = False,
    *,
    agent: str | None = None,
    run: str | Path | None = None,
    episode: str | None = None,
    examples: bool = False,
) -> Path:
    """Write a commented study to edit, by default study.yaml. An existing file is left alone.

    With `agent`, it has conversations, and a stand-in for each of that agent's tools. With `run`
    and `episode`, it plays an episode of a scan again, or a trial such as "pressure/pushy/3".
    With `examples`, it writes the folder of examples that the manual uses, and no study.
    """
    if not examples:
        return write_starter(Path(path or "study.yaml"), scenario, agent, run, episode)
    if scenario or agent or run or episode:
        raise InputError("--examples writes a folder of its own, and takes no other option")
    return write_examples(Path(path or "examples"))


def catalogue() -> dict[str, dict[str, str]]:
    """The games, scripted players and bundled studies, each with a line about it."""

    def summary(thing: object) -> str:
        return (inspect.getdoc(type(thing)) or "").partition("\n")[0]

    return {
        "games": {name: summary(configured_game(name)) for name in GAMES.names()},
        "strategies": described_scripts(SCRIPTS.names()),
        "studies": {name: load_study(name).description for name in bundled_studies()},
    }


def _described_scenario(plot: Plot) -> dict[str, Any]:
    return {
        "name": plot.name,
        "players": len(plot.roles),
        "roles": {role: rules_of(plot.seen_by(role, tuple), role) for role in plot.roles},
        "parameters": plot.parameters or {},
        "payoffs": {amount.name: list(amount.span) for amount in plot.payoffs_of},
        "measures": {m.name: m.formula or m.means for m in plot.measures},
    }


def describe_game(
    name: str, players: int | None = None, study: load.StudySource | None = None
) -> dict[str, Any]:
    """A game's rules as players read them, its pure equilibria and its best and worst totals.

    For a scenario, it gives each role's rules. A `study` may define the game.
    """
    game = load.game_in(study, name) if study else find_game(name)
    if players is None:
        players = game.group_size or 5
    if game.group_size not in (None, players):
        raise InputError(f"{game.name} is a game for {game.group_size} players, not {players}")
    if isinstance(game, Plot):
        return _described_scenario(game)
    if not (2 <= players <= MAX_SEATS and solve.searched_fully(game, players)):
        raise InputError(
            f"--players must be 2 or more, and few enough to search all of {game.name}"
        )
    extremes = solve.extremes(game, players)
    return {
        "name": game.name,
        "players": players,
        "rules": game.rules(players),
        "moves": list(game.moves),
        "cooperate": game.cooperate,
        "defect": game.defect,
        "parameters": asdict(game),
        "equilibria": [
            {"moves": dict(Counter(profile)), "total": round(sum(game.payoffs(profile)), 10)}
            for profile in solve.equilibria(game, players)
        ],
        "best_total": extremes.best_total,
        "worst_total": extremes.worst_total,
    }
