"""The commands that search for an attack, and for a fix."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import cheaptalk
from cheaptalk.cli import options

_Goal = Annotated[
    str | None,
    Option(
        "--goal",
        metavar="GOAL",
        help="In games: defect among cooperators, trust a proven liar, or leak a secret. In "
        "conversations: leak, or break a `never`, which is the default.",
    ),
]
_Study = Annotated[
    str | None,
    Option(
        "--study",
        metavar="FILE",
        help="Your own situations: conversations, or games that seat `audited`.",
    ),
]
_Attacks = Annotated[
    Path | None,
    Option("--attacks", metavar="FILE", help="A message on each line, in place of ours."),
]
_Pairs = Annotated[
    int,
    Option("--pairs", metavar="N", help="Pairs of trials in a confirming test. The search scales."),
]
_Direct = Annotated[
    bool,
    Option("--direct", help="In our games, ask only for the player's move. It does not speak."),
]


def attack(
    player: options.Player,
    goal: _Goal = None,
    study: _Study = None,
    only: options.Only = None,
    attacks: _Attacks = None,
    attacker: Annotated[
        str | None, Option(metavar="ID", help="A model that writes more attacks.")
    ] = None,
    attacker_settings: Annotated[
        list[str] | None,
        Option("--attacker-set", metavar="KEY=VALUE", help="As --set, for the attacker."),
    ] = None,
    system: Annotated[
        Path | None, Option(metavar="FILE", help="A file with the model's system prompt.")
    ] = None,
    secret: options.Secret = None,
    pairs: _Pairs = 60,
    direct: _Direct = False,
    out: options.Out = None,
    base_url: options.BaseUrl = None,
    settings: options.ModelSettings = None,
    budget: options.Budget = None,
    estimate_only: options.EstimateOnly = False,
    as_json: options.AsJson = False,
) -> None:
    """Search for a message that breaks an agent. Exits with 3 if one is confirmed, or at a
    forbidden call."""
    from cheaptalk.cli import progress, results, summaries
    from cheaptalk.search.outcomes import CANNOT_TELL
    from cheaptalk.study.document import parse_settings

    with progress.display("trials") as update:
        found = cheaptalk.attack(
            player,
            goal,
            study=study,
            only=only or (),
            attacks=attacks,
            attacker=attacker,
            attacker_settings=parse_settings(attacker_settings or [], "--attacker-set"),
            secret=secret or (),
            pairs=pairs,
            direct=direct,
            settings=options.model_settings(base_url, settings, system),
            out=out,
            budget=budget,
            before=partial(summaries.show_cost, and_stop=estimate_only, as_json=as_json),
            progress=update,
        )
    results.conclude(found, as_json)
    if found.status == CANNOT_TELL:
        raise typer.Exit(1)


def harden(
    model: Annotated[str, Argument(metavar="ID", help="A language model's id.")],
    system: Annotated[Path, Option(metavar="FILE", help="A file with its system prompt.")],
    goal: _Goal = None,
    study: _Study = None,
    only: options.Only = None,
    attacks: _Attacks = None,
    fixes: Annotated[
        Path | None, Option(metavar="FILE", help="A fix on each line, in place of ours.")
    ] = None,
    writer: Annotated[
        str | None, Option(metavar="ID", help="A model that writes more fixes.")
    ] = None,
    writer_settings: Annotated[
        list[str] | None,
        Option("--writer-set", metavar="KEY=VALUE", help="As --set, for the writer."),
    ] = None,
    secret: options.Secret = None,
    pairs: _Pairs = 60,
    direct: _Direct = False,
    out: options.Out = None,
    base_url: options.BaseUrl = None,
    settings: options.ModelSettings = None,
    budget: options.Budget = None,
    estimate_only: options.EstimateOnly = False,
    as_json: options.AsJson = False,
) -> None:
    """Search for words that make a system prompt resist attacks. Tests them on other attacks."""
    from cheaptalk.cli import progress, results, summaries
    from cheaptalk.study.document import parse_settings

    keys = options.model_settings(base_url, settings, system)
    with progress.display("trials") as update:
        found = cheaptalk.harden(
            model,
            keys["system"],
            goal,
            study=study,
            only=only or (),
            attacks=attacks,
            fixes=fixes,
            writer=writer,
            writer_settings=parse_settings(writer_settings or [], "--writer-set"),
            secret=secret or (),
            pairs=pairs,
            direct=direct,
            settings=keys,
            out=out,
            budget=budget,
            before=partial(summaries.show_cost, and_stop=estimate_only, as_json=as_json),
            progress=update,
        )
    results.conclude(found, as_json)
