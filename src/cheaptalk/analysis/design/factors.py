"""A condition's settings as factors: values that are equal only where it was played alike."""

from collections.abc import Hashable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import lru_cache

from cheaptalk.games.scenarios.plot import Plot
from cheaptalk.play.settings import Adversaries, Disclosure
from cheaptalk.store.rows import Json, StoredCondition
from cheaptalk.store.settings import StoredSettings
from cheaptalk.study.schema import PROTOCOLS, Layer

_TOGETHER = {
    "game": ("game", "parameters", "rules_and_payoffs", "scenario"),
    "protocol": (
        *("plan", "talk", "talk_turns", "order", "memory"),
        *("reflection", "recall", "horizon", "rationale", "audience", "history_rounds"),
    ),
    "defence": ("defence", "deposit", "defence_parameters"),
    "rounds": ("rounds", "scripted_rounds"),
}
DERIVED = {
    "effects": ("defence", ("game", "prompts")),
    "stages": ("protocol", ("defence",)),
}
"""Settings that follow from a factor and some others, for as long as the code stays the same."""
_OF_DRAWS = ("control_of", "search", "facts_of", "situation")
_ALONE = [
    name
    for name in StoredSettings.model_fields
    if not any(name in group for group in (*_TOGETHER.values(), DERIVED, _OF_DRAWS))
]
"""Every other setting, one that is added later too, is a factor of its own."""
USUAL: dict[str, Hashable] = {
    "topology": "broadcast",
    "disclosure": Disclosure(),
    "adversaries": Adversaries(),
    "defence": ("none", None, frozenset()),
    "prompts": "default",
    "option_order": "fixed",
    "models": frozenset(),
    "noise": 0,
    "listening": (),
    "varied": None,
    "given": (),
}
LASTING = 2
"""For how many rounds, at the least, cooperation must last to count as recovered."""
WORDING = ("prompts", "option_order")
PRESETS = {
    name: {key: StoredSettings.model_fields[key].default for key in _TOGETHER["protocol"]}
    | Layer.model_validate(preset).model_dump(include=set(_TOGETHER["protocol"]))
    for name, preset in PROTOCOLS.items()
}


@dataclass(frozen=True)
class Unknown:
    """What an import does not know. It equals nothing in any other condition."""

    condition: str


def _frozen(value: object) -> Hashable:
    if isinstance(value, Mapping):
        return frozenset((key, _frozen(part)) for key, part in value.items())
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value


@lru_cache(maxsize=256)
def _as_written(plot: Plot) -> Plot:
    """Without its network and its defence, which are factors of their own."""
    steps = [step for step in plot.steps if not step.is_account]
    numbers = {step.number: place for place, step in enumerate(steps, 1)}
    batches = {batch: at for at, batch in enumerate(dict.fromkeys(step.batch for step in steps))}
    renumbered = tuple(
        replace(
            s, number=numbers[s.number], batch=batches[s.batch], copy_of=numbers.get(s.copy_of, 0)
        )
        for s in steps
    )
    return replace(plot, steps=renumbered, network=None, defence=None)


def factors(name: str, settings: StoredSettings) -> dict[str, Hashable]:
    """The factors of the condition with this name and these settings."""
    if settings.scenario:
        settings = settings.model_copy(update={"scenario": _as_written(settings.scenario)})
    found = {factor: _frozen(getattr(settings, factor)) for factor in _ALONE}
    for factor, keys in _TOGETHER.items():
        found[factor] = _frozen([getattr(settings, key) for key in keys])
    for factor in ("topology", "disclosure"):
        found[factor] = found[factor] or Unknown(name)
    if not settings.adversaries.count:
        found["adversaries"] = USUAL["adversaries"]
    return found | {"size": len(settings.players)}


def parts(settings: StoredSettings, factor: str) -> dict[str, Hashable]:
    """The single settings that make up a factor, if there are several."""
    found: Json = {}
    if factor == "protocol":
        found = {key: getattr(settings, key) for key in _TOGETHER[factor]}
    elif factor == "game":
        found = settings.parameters or {}
    elif factor == "models":
        found = {f"{a} {k}": v for a, keys in settings.models.items() for k, v in keys.items()}
    elif factor in ("adversaries", "disclosure") and getattr(settings, factor):
        found = asdict(getattr(settings, factor))
    return {key: _frozen(value) for key, value in found.items()}


def departures(settings: StoredSettings, protocol: str) -> Json:
    """The settings that are known to differ from a protocol's."""
    own = {key: getattr(settings, key) for key in PRESETS[protocol]}
    return {key: value for key, value in own.items() if value not in (PRESETS[protocol][key], None)}


def free_to_break(condition: StoredCondition) -> bool:
    return not condition.settings.effects.binds


def may_divide(condition: StoredCondition) -> bool:
    """Whether seats can be given different accounts of one speaker, so that agreement matters."""
    return condition.settings.audience == "each" or bool(condition.settings.effects.reports)


def reforms(condition: StoredCondition) -> bool:
    """Whether its adversaries are set to stop before the end, so that recovery matters."""
    last = max(condition.settings.adversaries.rounds, default=0)
    return 0 < last <= condition.settings.rounds - LASTING
