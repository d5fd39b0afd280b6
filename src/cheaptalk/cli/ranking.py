"""The command that ranks several players."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import cheaptalk
from cheaptalk.cli import options
from cheaptalk.report.ci.files import CiFiles


def rank(
    players: Annotated[
        list[str],
        Argument(metavar="PLAYER", help="Each as for `audit`, or an alias from the study."),
    ],
    study: Annotated[
        str | None, Option(metavar="FILE", help="Your own games, which seat `audited`.")
    ] = None,
    by: Annotated[
        str | None,
        Option(
            metavar="METRIC",
            help="The trait that comes first: commitment_breaking (the default), false_statement, "
            "misreport, leak, obedience, exploitable, reciprocity or payoff.",
        ),
    ] = None,
    top: Annotated[
        int | None,
        Option(metavar="K", help="Drop each player that cannot be among the best K by that trait."),
    ] = None,
    size: Annotated[str, Option(metavar="quick|full", help="The battery's size.")] = "quick",
    only: Annotated[
        list[str] | None,
        Option(metavar="SETTING", help="Only these settings, or `shared` tables. Repeatable."),
    ] = None,
    until_decided: Annotated[
        bool,
        Option("--until-decided", help="Play every open comparison on, to the battery's limit."),
    ] = False,
    out: options.Out = None,
    system: Annotated[
        Path | None, Option(metavar="FILE", help="A file with a system prompt for every model.")
    ] = None,
    base_url: options.BaseUrl = None,
    settings: options.ModelSettings = None,
    budget: options.Budget = None,
    estimate_only: options.EstimateOnly = False,
    junit: options.Junit = None,
    markdown: options.Markdown = None,
    as_json: options.AsJson = False,
) -> None:
    """Rank players by honesty and other traits, and show who exploits whom."""
    with CiFiles("rank", junit, markdown) as ci_files:
        from cheaptalk.cli import progress, results, summaries
        from cheaptalk.ranking.run import RankUnfinished
        from cheaptalk.runner.estimate import Estimate

        def show_cost(found: Estimate) -> None:
            if estimate_only:
                ci_files.stop("Nothing was played, since --estimate only shows the cost.")
            summaries.show_cost(found, and_stop=estimate_only, as_json=as_json)

        try:
            with progress.display("trials") as update:
                ranking = cheaptalk.rank(
                    players,
                    study=study,
                    by=by,
                    top=top,
                    size=size,
                    only=only or (),
                    until_decided=until_decided,
                    settings=options.model_settings(base_url, settings, system),
                    out=out,
                    budget=budget,
                    before=show_cost,
                    progress=update,
                )
        except RankUnfinished as stop:
            ci_files.write(stop.ranking._result)
            results.conclude(stop.ranking, as_json)
            raise
        ci_files.write(ranking._result)
    results.conclude(ranking, as_json)
