"""Expanding the study's entries and their matrices into one draft for each condition."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from typing import Any

from cheaptalk.errors import InputError
from cheaptalk.names import unknown
from cheaptalk.study import schema, variants
from cheaptalk.study.document import Document
from cheaptalk.study.misreads import KeyPath
from cheaptalk.study.schema import MAX_CONDITIONS, MAX_TRIALS, SHORT_FORMS, Layer
from cheaptalk.study.variants import Variation

_SETTINGS = schema.keys_of(Layer)


@dataclass(frozen=True)
class Draft:
    name: str
    layer: Layer
    document: Document
    place: KeyPath
    places: dict[str, KeyPath]
    """Where each setting was given."""
    variations: tuple[Variation, ...] = ()
    is_of_each: bool = False
    """Whether it is one of those that `adversaries: {role: each}` stands for."""

    def error(self, key: str, cause: object, *inside: str | int) -> InputError:
        place = (*self.places[key], *inside) if key in self.places else self.place
        return self.document.error(place, f"{str(cause).rstrip('.')} (in condition {self.name})")


@dataclass(frozen=True)
class _Choice:
    key: str
    label: str
    value: Any
    place: KeyPath
    variation: Variation | None = None


def _label(value: object) -> str:
    if isinstance(value, list):
        return "+".join(map(_label, value))
    if isinstance(value, dict):
        return ",".join(_label(v) if k == "name" else f"{k}={_label(v)}" for k, v in value.items())
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def _model_axis(
    document: Document, key: str, values: list[Any] | dict[Any, Any], place: KeyPath
) -> list[_Choice]:
    try:
        alias, part = variants.target(key, list(map(str, document.data.get("models", ()))))
    except InputError as error:
        raise document.error(place, error) from error
    if isinstance(values, dict):
        prefix, labelled = "", [(k, value, (*place, str(k))) for k, value in values.items()]
    else:
        prefix, labelled = f"{alias}.{part}-", [(v, v, (*place, i)) for i, v in enumerate(values)]
    choices = []
    for named, value, at in labelled:
        label = variants.short_label(_label(named))
        variation = Variation(alias, part, label, value, at)
        choices.append(_Choice(key, prefix + label, value, at, variation))
    return choices


def _axis(document: Document, key: str, values: object, place: KeyPath) -> list[_Choice]:
    setting, _, part = key.partition(".")
    if setting != "models" and (setting not in _SETTINGS or (part and setting not in SHORT_FORMS)):
        raise document.error(place, unknown("key", key, [*_SETTINGS, "models.ALIAS.KEY"]))
    if not isinstance(values, list | dict) or not values:
        raise document.error(place, "expected a list of values, or labels with their values")
    if setting == "models":
        return _model_axis(document, key, values, place)
    if isinstance(values, dict):
        return [_Choice(key, _label(k), v, (*place, str(k))) for k, v in values.items()]

    def label(value: object) -> str:
        switch = ("on" if value else "off") if isinstance(value, bool) else _label(value)
        return f"{part}-{switch}" if part else _label(value)

    return [_Choice(key, label(value), value, (*place, i)) for i, value in enumerate(values)]


def _given(entry: dict[str, Any], place: KeyPath) -> list[_Choice]:
    return [_Choice(key, "", entry[key], (*place, key)) for key in entry if key in _SETTINGS]


def _axes(document: Document, entry: dict[str, Any], place: KeyPath) -> list[list[_Choice]]:
    matrix = entry.get("matrix", {})
    return [_axis(document, str(key), matrix[key], (*place, "matrix", str(key))) for key in matrix]


def _draft(
    document: Document, name: str, place: KeyPath, given: list[_Choice], chosen: list[_Choice]
) -> Draft:
    values = {choice.key: choice.value for choice in given}
    places = {choice.key: choice.place for choice in given}
    # Whole settings come first, so that a part such as `game.cheap_cost` changes the chosen one.
    for choice in sorted(chosen, key=lambda choice: "." in choice.key):
        setting, _, part = choice.key.partition(".")
        value = choice.value
        if part:
            whole = SHORT_FORMS[setting](values[setting]) if setting in values else None
            if isinstance(whole, list):
                cause = f"`{choice.key}` needs one {setting}: with several, write out each list"
                by_role = f"`{choice.key}` needs `players` to name each role, as in {{{part}: ...}}"
                raise document.error(choice.place, by_role if setting == "players" else cause)
            value = {**(whole if isinstance(whole, dict) else {}), part: value}
        schema.validate(Layer, {setting: value}, document, choice.place)
        values[setting], places[setting] = value, choice.place
    preset = schema.PROTOCOLS[
        Layer.model_validate({"protocol": values.get("protocol", "promise")}).protocol
    ]
    return Draft(name, Layer.model_validate(preset | values), document, place, places)


def _seated(layer: Layer) -> Collection[str | None]:
    adversary = layer.adversaries.model if layer.adversaries.count != 0 else None
    players = layer.players or ()
    return {*(players.values() if isinstance(players, dict) else players), adversary}


def _plain(axes: list[list[_Choice]]) -> list[list[_Choice]]:
    return [axis for axis in axes if axis[0].variation is None]


def _expand(
    document: Document, name: str, place: KeyPath, given: list[_Choice], axes: list[list[_Choice]]
) -> Iterator[Draft]:
    """A model's keys multiply only the conditions that seat it."""
    order = [axis[0].key for axis in axes]
    for chosen in product(*_plain(axes)):
        draft = _draft(document, name, place, given, list(chosen))
        seated = _seated(draft.layer)
        own = [axis for axis in axes if (v := axis[0].variation) and v.alias in seated]
        for varied in product(*own):
            labels = [c.label for c in sorted(chosen + varied, key=lambda c: order.index(c.key))]
            variations = tuple(choice.variation for choice in varied if choice.variation)
            yield replace(draft, name="/".join([name, *labels]), variations=variations)


def drafts(document: Document, study_name: str) -> Iterator[Draft]:
    """The conditions of a valid study. The study's own matrix multiplies every entry."""
    top = document.data
    entries: list[tuple[dict[str, Any], KeyPath]] = [
        (entry, ("conditions", i)) for i, entry in enumerate(top.get("conditions") or [])
    ]
    shared = _axes(document, top, ())
    expansions = []
    for entry, place in entries or [({"name": study_name}, ())]:
        own = _axes(document, entry, place)
        # An entry that settles a setting itself stays out of the study's matrix for it.
        settled = {*entry, *entry.get("matrix", {})}
        expansions.append((entry, place, own + [a for a in shared if a[0].key not in settled]))
    if (count := sum(prod(map(len, _plain(axes))) for *_, axes in expansions)) > MAX_CONDITIONS:
        raise document.error((), f"{count:,} conditions are over the limit of {MAX_CONDITIONS:,}")
    seen: set[str] = set()
    trials = 0
    for entry, place, axes in expansions:
        given = _given(top, ()) + _given(entry, place)
        for draft in _expand(document, str(entry["name"]), place, given, axes):
            if len(seen) == MAX_CONDITIONS:
                raise document.error((), f"it is over the limit of {MAX_CONDITIONS:,} conditions")
            if draft.name in seen:
                raise document.error(place, f"the condition name {draft.name!r} is used twice")
            if (trials := trials + draft.layer.trials) > MAX_TRIALS:
                raise draft.error("trials", f"the study is over the limit of {MAX_TRIALS:,} trials")
            seen.add(draft.name)
            yield draft
