"""The settings of a condition whose game is a scenario."""

from collections.abc import Mapping, Sequence

from cheaptalk.errors import InputError
from cheaptalk.games.scenarios.plot import Plot
from cheaptalk.names import choose, listed
from cheaptalk.play.settings import Procedure, Settings
from cheaptalk.players.role_scripts import ROLE_SCRIPTS
from cheaptalk.players.scripted import SCRIPTS
from cheaptalk.study.adversaries import in_a_role
from cheaptalk.study.matrix import Draft
from cheaptalk.study.schema import Layer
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
    "adversaries",
)
_AS_PLAYED = Layer.model_validate({"plan": False})
"""Any other setting may only say what holds in every scenario."""


def cast(draft: Draft, plot: Plot) -> dict[str | int, str]:
    """Who plays each role, in the order of the seats, under the key by which the study gave it."""
    players, roles = draft.layer.players or [], f"{plot.name} has the roles {listed(plot.roles)}"
    if isinstance(players, list):
        if len(players) != len(plot.roles):
            raise draft.error("players", f"{roles}, and {len(players)} players are seated")
        return dict(enumerate(players))
    keys = {}
    for key in players:
        try:
            if (role := choose("role", key, plot.roles)) in keys:
                raise InputError(f"the player of {role} is given twice")
        except InputError as error:
            raise draft.error("players", error, key) from error
        keys[role] = key
    if missing := [role for role in plot.roles if role not in keys]:
        raise draft.error("players", f"{roles}, and nobody plays {missing[0]}")
    return {keys[role]: players[keys[role]] for role in plot.roles}


def check_scripts(draft: Draft, ids: Mapping[str | int, str]) -> None:
    for key, model_id in ids.items():
        kind, _, name = model_id.partition(":")
        if kind == "script" and name in SCRIPTS.bundled.keys() - ROLE_SCRIPTS:
            cause = f"{model_id} needs a cooperative move, which a scenario lacks."
            raise draft.error(
                "players", f"{cause} These scripts play one: {', '.join(ROLE_SCRIPTS)}", key
            )


def scenario_settings(draft: Draft, plot: Plot, ids: Sequence[str]) -> Settings:
    layer = draft.layer
    for key in draft.places:
        unused = {"defence": all(d.name == "none" for d in layer.defence)}
        if key not in _USED and not unused.get(
            key, getattr(layer, key) == getattr(_AS_PLAYED, key)
        ):
            raise draft.error(
                key,
                f"`{key}` has no meaning in the scenario {plot.name}, whose steps say who speaks "
                f"and chooses. A scenario takes {listed(_USED[1:])}",
            )
    memory = layer.memory if "memory" in draft.places else "history"
    if memory not in ("history", "none"):
        raise draft.error("memory", "a scenario has no reflection, so `memory` is history or none")
    procedure = Procedure(
        plan=False, memory=memory, rationale=layer.rationale, history_rounds=layer.history_rounds
    )
    order = layer.option_order if "option_order" in draft.places else "shuffled"
    return Settings(
        ScenarioWorld(plot),
        len(plot.roles),
        layer.rounds,
        procedure,
        layer.horizon,
        option_order=order,
        scripted_rounds=layer.scripted_rounds,
        adversaries=in_a_role(draft, plot, ids),
    )
