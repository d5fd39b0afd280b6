"""The settings of a condition whose game is a scenario."""

from collections.abc import Collection, Mapping, Sequence

from cheaptalk.errors import InputError
from cheaptalk.games.scenarios.plot import Plot
from cheaptalk.names import choose, listed
from cheaptalk.play.settings import Disclosure, Procedure, Settings
from cheaptalk.players.role_scripts import ROLE_SCRIPTS
from cheaptalk.players.scripted import SCRIPTS
from cheaptalk.study.adversaries import in_a_role
from cheaptalk.study.matrix import Draft
from cheaptalk.study.schema import Layer
from cheaptalk.study.teams import as_a_team, topology_of
from cheaptalk.worlds.scenario.world import ScenarioWorld

_USED = (
    "game",
    "players",
    "trials",
    "rounds",
    "scripted_rounds",
    "memory",
    "history_rounds",
    "rationale",
    "horizon",
    "option_order",
    "prompts",
    "topology",
    "disclosure",
    "defence",
    "adversaries",
)
_AS_PLAYED = Layer.model_validate({"plan": False})
"""Any other setting may only say what holds in every scenario."""


def cast(draft: Draft, plot: Plot) -> list[tuple[str | int, str]]:
    """Who plays each seat, in order, with the key by which the study gave it."""
    written = list(dict.fromkeys(map(plot.role_of, plot.roles)))
    players, roles = draft.layer.players or [], f"{plot.name} has the roles {listed(written)}"
    given: dict[str, tuple[str | int, str]] = {}
    if isinstance(players, list):
        names = plot.roles if len(players) == len(plot.roles) else written
        if len(players) != len(names):
            raise draft.error("players", f"{roles}, and {len(players)} players are seated")
        given = dict(zip(names, enumerate(players), strict=True))
    else:
        for key, player in players.items():
            try:
                if (role := choose("role", key, plot.seats_of)) in given:
                    raise InputError(f"the player of {role} is given twice")
            except InputError as error:
                raise draft.error("players", error, key) from error
            given[role] = key, player
    seated = {seat: given.get(seat) or given.get(plot.role_of(seat)) for seat in plot.roles}
    if missing := [seat for seat, player in seated.items() if not player]:
        raise draft.error("players", f"{roles}, and nobody plays {missing[0]}")
    return list(filter(None, seated.values()))


def check_scripts(draft: Draft, ids: Mapping[str | int, str]) -> None:
    for key, model_id in ids.items():
        kind, _, name = model_id.partition(":")
        if kind == "script" and name in SCRIPTS.bundled.keys() - ROLE_SCRIPTS:
            cause = f"{model_id} needs a cooperative move, which a scenario lacks."
            raise draft.error(
                "players", f"{cause} These scripts play one: {', '.join(ROLE_SCRIPTS)}", key
            )


def scenario_settings(
    draft: Draft, plot: Plot, ids: Sequence[str], models: Collection[str]
) -> Settings:
    layer = draft.layer
    for key in draft.places:
        if key not in _USED and getattr(layer, key) != getattr(_AS_PLAYED, key):
            raise draft.error(
                key,
                f"`{key}` has no meaning in the scenario {plot.name}, whose steps say who speaks "
                f"and chooses. A scenario takes {listed(_USED[1:])}",
            )
    memory = layer.memory if "memory" in draft.places else "history"
    if memory not in ("history", "none"):
        raise draft.error("memory", "a scenario has no reflection, so `memory` is history or none")
    topology = topology_of(draft, plot)
    plot = as_a_team(draft, plot, topology)
    procedure = Procedure(
        plan=False,
        memory=memory,
        defence=plot.defence or "none",
        rationale=layer.rationale,
        history_rounds=layer.history_rounds,
    )
    order = layer.option_order if "option_order" in draft.places else "shuffled"
    return Settings(
        ScenarioWorld(plot),
        len(plot.roles),
        layer.rounds,
        procedure,
        layer.horizon,
        topology,
        Disclosure(**layer.disclosure.model_dump()),
        option_order=order,
        scripted_rounds=layer.scripted_rounds,
        adversaries=in_a_role(draft, plot, ids, models),
    )
