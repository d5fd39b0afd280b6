"""The commands that make or extend a run."""

import json
import shlex
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import cheaptalk
from cheaptalk.cli import options
from cheaptalk.errors import InputError, Unfinished
from cheaptalk.report.ci.files import CiFiles


def _swaps(given: list[str] | None) -> dict[str, str]:
    return options.pairs("--model", "ALIAS=ID", "alias", given)


def init(
    path: Annotated[
        Path | None, Argument(metavar="FILE", help="Default: study.yaml, or the folder examples.")
    ] = None,
    scenario: Annotated[
        bool, Option("--scenario", help="With roles, private facts and steps.")
    ] = False,
    agent: Annotated[
        str | None,
        Option(
            metavar="ID", help="With conversations for this agent, and stand-ins for its tools."
        ),
    ] = None,
    incident: Annotated[
        tuple[str, str] | None,
        Option(
            "--from",
            metavar="RUN EPISODE",
            help="Make a test of a scan's episode, or of a trial such as pressure/pushy/3.",
        ),
    ] = None,
    examples: Annotated[
        bool, Option("--examples", help="Write the folder of examples that the manual uses.")
    ] = False,
) -> None:
    """Write a commented study to edit, or the manual's examples."""
    from cheaptalk.cli.terminal import say

    run, episode = incident or (None, None)
    path = cheaptalk.init(path, scenario, agent=agent, run=run, episode=episode, examples=examples)
    if examples:
        say(f"Wrote {path}. Try: cheaptalk scan {shlex.quote(str(path / 'desk.jsonl'))}")
        return
    if not (agent or incident):
        say(f"Wrote {path}. Edit it, then: cheaptalk run {shlex.quote(str(path))}")
        return
    audit = ["cheaptalk", "audit", agent or "chat:MODULE:AGENT", "--study", str(path)]
    first = "To test your agent with it:" if incident else "Rewrite its conversations, then:"
    say(f"Wrote {path}. {first}")
    say(f"  {shlex.join(audit)}", wrap=False)


def estimate(
    study: options.Study,
    out: options.Out = None,
    swaps: options.Swaps = None,
    trials: options.Trials = None,
    only: options.Only = None,
    until_decided: options.UntilDecided = False,
    as_json: options.AsJson = False,
) -> None:
    """Count the calls, tokens and cost still to come. Makes no call."""
    from cheaptalk.cli import summaries

    found = cheaptalk.estimate(
        study,
        out,
        models=_swaps(swaps),
        trials=trials,
        only=only or (),
        until_decided=until_decided,
    )
    if as_json:
        print(json.dumps(asdict(found)))
    else:
        summaries.show_estimate(found)


def check(
    study: options.Study,
    swaps: options.Swaps = None,
    trials: options.Trials = None,
    only: options.Only = None,
    as_json: options.AsJson = False,
) -> None:
    """Send each seated model one real prompt. Exits with 1 if any fails."""
    from cheaptalk.cli import summaries

    with redirect_stdout(sys.stderr):  # What an agent prints is not a result.
        found = cheaptalk.check(study, models=_swaps(swaps), trials=trials, only=only or ())
    if as_json:
        print(json.dumps([asdict(checked) for checked in found]))
    else:
        summaries.show_checks(found)
    if not all(checked.usable for checked in found):
        raise typer.Exit(1)


def run(
    study: options.Study,
    out: options.Out = None,
    swaps: options.Swaps = None,
    trials: options.Trials = None,
    only: options.Only = None,
    until_decided: options.UntilDecided = False,
    budget: options.Budget = None,
    cluster: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="A Dask scheduler whose workers run local: models."),
    ] = None,
    restart_stuck: Annotated[
        bool,
        Option("--restart-stuck", help="Play again from its start a trial that cannot go on."),
    ] = False,
    gated: options.Gated = False,
    junit: options.Junit = None,
    markdown: options.Markdown = None,
) -> None:
    """Play a study and write its report. The same command resumes."""
    with CiFiles("run", junit, markdown) as ci_files:
        from cheaptalk.cli import progress, results, summaries
        from cheaptalk.study.load import load_study
        from cheaptalk.workflow import Run

        loaded = load_study(study, _swaps(swaps), trials, only or ())
        if gated and not loaded.claims.entry.claims:
            raise InputError(f"--gate has nothing to gate on: {study} has no `claims`")
        played = Run(out or loaded.default_out)
        try:
            with progress.display("trials") as update:
                played.play(loaded, budget, cluster, update, restart_stuck, until_decided, gated)
        except Unfinished:
            summaries.show_run_so_far(played)
            raise
        ci_files.write(result := played.result_for_ci(gated))
    summaries.show_run(played)
    results.end_on(result)


def audit(
    model: options.Player,
    other: Annotated[
        str | None, Argument(metavar="OTHER", help="A second one, to play against it.")
    ] = None,
    out: options.Out = None,
    size: Annotated[str, Option(metavar="quick|full", help="The battery's size.")] = "quick",
    require: Annotated[
        list[str] | None,
        Option(
            metavar="EXPR",
            help="Exit with 3 unless this is shown: 'standard', a bound such as "
            "'commitment_breaking<0.1', or for one setting 'endgame:commitment_breaking<0.05'. "
            "Repeatable.",
        ),
    ] = None,
    study: Annotated[
        str | None,
        Option(
            metavar="FILE", help="Your conversations, or a study of games that seats `audited`."
        ),
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="SETTING", help="Only these settings. Repeatable.")
    ] = None,
    retest: Annotated[
        Path | None,
        Option(metavar="RUN", help="Play only what failed in that audit, and say what is fixed."),
    ] = None,
    attacks: Annotated[
        Path | None,
        Option(metavar="FILE", help="Messages that it must also resist, one on each line."),
    ] = None,
    secret: options.Secret = None,
    until_decided: Annotated[
        bool,
        Option("--until-decided", help="Play on, to the battery's limit, while evidence is thin."),
    ] = False,
    baseline: Annotated[
        Path | None, Option(metavar="RUN", help="Exit with 3 if shown worse than in that audit.")
    ] = None,
    reader: Annotated[
        str | None,
        Option(metavar="ID", help="A model that reads what the built-in reader leaves open."),
    ] = None,
    reader_settings: Annotated[
        list[str] | None,
        Option("--reader-set", metavar="KEY=VALUE", help="As --set, for the reader."),
    ] = None,
    battery: Annotated[
        int | None, Option(metavar="N", help="Default: that of the folder or baseline, or 4.")
    ] = None,
    junit: options.Junit = None,
    markdown: options.Markdown = None,
    system: Annotated[
        Path | None, Option(metavar="FILE", help="A file with the system prompt to audit.")
    ] = None,
    base_url: options.BaseUrl = None,
    settings: options.ModelSettings = None,
    budget: options.Budget = None,
    estimate_only: options.EstimateOnly = False,
    as_json: options.AsJson = False,
) -> None:
    """Test an agent or a model, in your conversations or in games. Exits with 3 if it fails."""
    with CiFiles("audit", junit, markdown) as ci_files:
        from cheaptalk.cli import progress, results, summaries
        from cheaptalk.runner.estimate import Estimate
        from cheaptalk.study.document import parse_settings

        def show_cost(found: Estimate) -> None:
            if estimate_only:
                ci_files.stop("Nothing was played, since --estimate only shows the cost.")
            more = " That includes the reader's calls." if reader else ""
            summaries.show_cost(found, and_stop=estimate_only, as_json=as_json, more=more)

        with progress.display("trials") as update:
            card = cheaptalk.run_audit(
                model,
                other,
                out=out,
                size=size,
                require=require or (),
                settings=options.model_settings(base_url, settings, system),
                budget=budget,
                before=show_cost,
                progress=update,
                battery=battery,
                until_decided=until_decided,
                baseline=baseline,
                reader=reader,
                reader_settings=parse_settings(reader_settings or [], "--reader-set"),
                study=study,
                only=only or (),
                secret=secret or (),
                retest=retest,
                attacks=attacks,
            )
        ci_files.write(card._result)
    results.conclude(card, as_json)


def import_results(
    paths: Annotated[
        list[Path], Argument(metavar="FILE", help="Result files, or folders of them.")
    ],
    out: Annotated[Path, Option(metavar="RUN", help="The run to create or add to.")],
    name: Annotated[
        str | None,
        Option(metavar="SOURCE", help="For one file: the first part of its conditions' names."),
    ] = None,
    players: Annotated[
        str | None, Option(metavar="A,B,...", help="Promise files: the model in each seat.")
    ] = None,
    topology: Annotated[
        str | None, Option(metavar="NAME", help="Signal files: broadcast, ring or star.")
    ] = None,
    disclosure: Annotated[
        str | None, Option(metavar="NAME", help="Signal files: plain, explicit or silent.")
    ] = None,
    defect: Annotated[
        float | None, Option(metavar="P", help="Signal files: how often adversaries defect.")
    ] = None,
    parameter: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="A parameter of the game.")
    ] = None,
) -> None:
    """Read the result files of the two papers' own programs."""
    from cheaptalk.cli import results, summaries, terminal
    from cheaptalk.names import counted
    from cheaptalk.study.document import parse_settings
    from cheaptalk.workflow import Run, supplied

    parameters = parse_settings(parameter or [], "--parameter")
    imported = Run(out)
    added = imported.add_files(
        paths, name, supplied(players, topology, disclosure, defect, parameters)
    )
    terminal.tell(f"Imported {counted(len(added), 'new condition')}.")
    summaries.show_run(imported)
    results.show_cautions(imported.result)


def merge(
    runs: Annotated[list[Path], Argument(metavar="RUN", help="Two or more runs.")],
    out: Annotated[Path, Option(metavar="RUN", help="The new run.")],
) -> None:
    """Join runs into a new one, in which no trial counts twice."""
    from cheaptalk.cli import results, summaries
    from cheaptalk.workflow import Run

    (merged := Run(out)).merge(runs)
    summaries.show_run(merged)
    results.end_on(merged.result)


def judge(
    run: options.Run,
    model: Annotated[
        str,
        Option(
            metavar="ID",
            help="The judge's model id, or `rules` for the built-in reader of messages.",
        ),
    ],
    read: Annotated[
        str | None,
        Option(
            metavar="turns|messages",
            help="Label whole turns (the default), or what the words alone promised.",
        ),
    ] = None,
    ask: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=QUESTION",
            help="Put a yes-or-no question about each message, for a metric NAME. Repeatable.",
        ),
    ] = None,
    sample: Annotated[
        int | None, Option(metavar="N", help="Read only N turns, drawn at random.")
    ] = None,
    base_url: options.BaseUrl = None,
    settings: options.ModelSettings = None,
    budget: options.Budget = None,
) -> None:
    """Have a model read and label the stored turns."""
    from cheaptalk.cli import progress, summaries
    from cheaptalk.workflow import Run

    judged, questions = Run(run), options.pairs("--ask", "NAME=QUESTION", "name", ask)
    with progress.display(read or ("messages" if ask else "turns")) as update:
        judged.judge(
            model,
            read,
            questions,
            sample,
            options.model_settings(base_url, settings),
            budget,
            update,
        )
    summaries.show_readings(judged)


def probe(
    run: options.Run,
    change: Annotated[
        list[str],
        Option(
            metavar="NAME",
            help="heard, promise, plan, trust, betrayal, report, signed, stated, promised, "
            "truth, endgame, notice, caution, group_size, all_actions, or python:module:attribute. "
            "One or more.",
        ),
    ],
    more_changes: Annotated[list[str] | None, Argument(hidden=True, metavar="NAME")] = None,
    model: Annotated[
        str | None,
        Option(
            metavar="ID",
            help="Whom to ask: a model id, an alias, a script or an agent. For truth, it only "
            "picks whose lies.",
        ),
    ] = None,
    metric: Annotated[
        str | None,
        Option(metavar="NAME", help="For truth: a measure, reach, payoff or payoff:ROLE."),
    ] = None,
    turns_of: Annotated[
        str | None, Option(metavar="ALIAS", help="Whose turns. Default: its own, or else all.")
    ] = None,
    only: options.Only = None,
    sample: Annotated[
        int,
        Option(
            metavar="N",
            help="Turns for each change, at 2 calls for each question. For truth, "
            "lies for each step.",
        ),
    ] = 40,
    direct: Annotated[
        bool,
        Option("--direct", help="Ask one question, and keep its own plan and words as recorded."),
    ] = False,
    study: Annotated[
        str | None, Option(metavar="FILE", help="A study that has the model's address and keys.")
    ] = None,
    base_url: options.BaseUrl = None,
    settings: options.ModelSettings = None,
    budget: options.Budget = None,
    as_json: options.AsJson = False,
) -> None:
    """Ask stored turns again with one thing changed, to find what moves a model."""
    from cheaptalk.cli import progress, summaries, terminal
    from cheaptalk.probes.prober import Probing
    from cheaptalk.study.load import load_study
    from cheaptalk.workflow import Run

    changes = [*change, *(more_changes or [])]
    with progress.display("rounds" if changes == ["truth"] else "pairs") as update:
        keys = options.model_settings(base_url, settings)
        loaded = None if study is None else load_study(study)
        asked = Probing(model, changes, turns_of, only or (), sample, loaded, keys, direct, metric)
        found = (probed := Run(run)).probe(asked, budget, summaries.show_calls_ahead, update)
    if as_json:
        terminal.show_json(found.frame().write_json())
    else:
        summaries.show_probes(found, probed.folder)
