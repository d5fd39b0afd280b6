"""Each factor in words. Nothing is grouped or looked up by them."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from cheaptalk.analysis.design.factors import PRESETS, departures, factors
from cheaptalk.games.registry import BUNDLED, SCENARIOS
from cheaptalk.names import counted, listed
from cheaptalk.play.settings import DISCLOSURES, Adversaries, Disclosure, Links
from cheaptalk.store.rows import StoredCondition
from cheaptalk.store.settings import StoredSettings

_LONGEST_VALUE = 32
UNSAID = {
    "topology": "broadcast",
    "disclosure": "plain",
    "adversaries": "no adversary",
    "defence": "no defence",
}
"""In a scenario, these are named only when they are set against another level."""
_IN_FULL = {
    "protocol": {name: f"{name} protocol" for name in PRESETS},
    "topology": {
        "broadcast": "everyone hears everyone",
        "ring": "ring network",
        "star": "star network",
    },
    "disclosure": {
        "plain": "plain disclosure",
        "explicit": "network disclosed",
        "silent": "network undisclosed",
        "all off": "every disclosure switch off",
        **{switch: f"{switch} switch" for switch in asdict(Disclosure())},
    },
}


def _noted(name: str, notes: list[str]) -> str:
    return f"{name} ({', '.join(notes)})" if notes else name


def _game(settings: StoredSettings) -> str:
    name, parameters = settings.game, settings.parameters
    if parameters is None:
        return f"{name} (parameters unknown)"
    ours: dict[str, Any] = {**BUNDLED, **SCENARIOS}
    usual = asdict(ours[name]()) if name in ours else {}
    notes = [f"{key} {value}" for key, value in parameters.items() if usual.get(key) != value]
    if settings.roles:
        notes = [
            note.removesuffix(".0").replace(" True", " on").replace(" False", " off")
            for note in notes
        ]
    if name in BUNDLED and settings.rules_and_payoffs:
        notes.append(f"own rules {settings.rules_and_payoffs[:6]}")
    return _noted(name, notes)


def _setting(key: str, value: object) -> str:
    return f"{key.replace('_', ' ')} {value}"


def _protocol(settings: StoredSettings) -> str:
    if settings.scenario:
        usual = {
            "memory": "history",
            "rationale": "thinking",
            "horizon": "hidden",
            "history_rounds": None,
        }
        own = settings.spelled(usual).items()
        return _noted("a scenario", [_setting(k, v) for k, v in own if v != usual[k]])
    nearest = min(PRESETS, key=lambda name: len(departures(settings, name)))
    return _noted(nearest, [_setting(*x).lower() for x in departures(settings, nearest).items()])


def _topology(topology: str | Links) -> str:
    if isinstance(topology, str):
        return topology
    heard = [f"{seat}<{','.join(map(str, others))}" for seat, others in enumerate(topology, 1)]
    return f"network {' '.join(heard)}"


def _disclosure(switches: Disclosure) -> str:
    preset = next((name for name, known in DISCLOSURES.items() if known == switches), None)
    return preset or " + ".join(name for name, on in asdict(switches).items() if on) or "all off"


def _saying(adversaries: Adversaries) -> list[str]:
    says = adversaries.says
    return [
        *(f"saying {_short(text)}" for text in says[:1]),
        *[f"or {counted(len(says) - 1, 'other text')}"] * bool(says[1:]),
    ]


def _adversaries(adversaries: Adversaries) -> str:
    count, defect, seat = adversaries.count, adversaries.defect, adversaries.seat
    if not count:
        return "no adversary"
    kinds = {1: "hard", 0.5: "soft", 0: "non-defecting"}
    scripted = "unspecified" if defect is None else kinds.get(defect, f"{100 * defect:g}%")
    kind = adversaries.model or ("scripted" if adversaries.reworded else scripted)
    words = [counted(count, f"{kind} adversary", f"{kind} adversaries")]
    if not isinstance(seat, str):
        words.append(f"in seat {', '.join(map(str, seat))}")
    elif seat != "random":
        words.append(f"as {seat}")
    if adversaries.from_round > 1:
        words.append(f"from round {adversaries.from_round}")
    if adversaries.rounds:
        words.append(f"in round{'s' * bool(adversaries.rounds[1:])} {_spans(adversaries.rounds)}")
    notes = [
        *[f"{adversaries.tactic} tactic"] * (adversaries.tactic != "betray"),
        *["colluding"] * adversaries.collude,
        *_saying(adversaries),
        *[f"briefed {_short(adversaries.brief)}"] * bool(adversaries.brief),
    ]
    return _noted(" ".join(words), notes)


def _in_a_role(settings: StoredSettings) -> str:
    adversary = settings.adversaries
    notes = _saying(adversary)
    if adversary.model:
        notes.append(f"played by {adversary.model}, briefed {_short(adversary.brief)}")
    if adversary.takes_over and adversary.from_round > 1:
        notes.append(f"from round {adversary.from_round}")
    if adversary.takes_over and adversary.rounds:
        notes.append(
            f"in {'rounds' if adversary.rounds[1:] else 'round'} {_spans(adversary.rounds)}"
        )
    return _noted(f"{settings.roles[int(adversary.seat[0]) - 1]} as adversary", notes)


def _spans(rounds: Sequence[int]) -> str:
    firsts = (number for number in rounds if number - 1 not in rounds)
    lasts = (number for number in rounds if number + 1 not in rounds)
    spans = zip(firsts, lasts, strict=True)
    return listed("-".join(map(str, dict.fromkeys(span))) for span in spans)


def _short(value: object) -> str:
    text = " ".join(value.split()) if isinstance(value, str) else json.dumps(value)
    if len(text) > _LONGEST_VALUE:
        text = text[: _LONGEST_VALUE - 1].rstrip() + "…"
    return f'"{text}"' if isinstance(value, str) else text


def defence_words(settings: StoredSettings) -> str:
    def one(name: str) -> str:
        if name == "deposit":
            return f"deposit of {settings.deposit:g}"
        own = settings.defence_parameters.get(name, {}).items()
        return _noted(name, [_setting(key, _short(v).removesuffix(".0")) for key, v in own])

    names = settings.defence.split("+")
    return "no defence" if names == ["none"] else " + ".join(map(one, names))


def _varied(settings: StoredSettings) -> str:
    if not (varied := settings.varied):
        return ""
    drawn = {
        "length": varied.fewest_rounds < settings.rounds,
        "table size": varied.spare_seats,
        "seats": varied.any_seat,
        "horizon": varied.endings[1:],
    }
    words = list(filter(drawn.get, drawn))
    return f"{listed(words)} drawn for each trial" if words else ""


def in_full(factor: str, words: str) -> str:
    """A factor's short words, as a newcomer can read them. Exported columns keep the short ones."""
    if not (names := _IN_FULL.get(factor)):
        return words
    return re.sub(rf"(?:^|(?<=\+ ))({'|'.join(names)})\b", lambda name: names[name[0]], words)


def described(words: dict[str, str]) -> str:
    """All that a reader of a transcript must know of its condition, from its `facets`."""
    always = ("game", "protocol", "topology", "disclosure", "adversaries", "defence")
    told = (
        factor
        for factor in (*always, "noise", "listening", "varied", "given", "models")
        if factor in words
    )
    return ", ".join(in_full(factor, words[factor]) for factor in told)


def facets(condition: StoredCondition) -> dict[str, str]:
    """The short words for each factor, leaving out `models` where no matrix set their keys."""
    s, unknown = condition.settings, f"unknown for {condition.name}"
    up_to = "up to " if s.varied else ""
    words = {
        "game": _game(s),
        "protocol": _protocol(s),
        "size": f"{up_to}{len(s.players)} players",
        "rounds": up_to
        + counted(s.rounds, "round")
        + (f", {s.scripted_rounds} scripted" if s.scripted_rounds else ""),
        "topology": _topology(s.topology) if s.topology else f"network {unknown}",
        "disclosure": _disclosure(s.disclosure) if s.disclosure else f"disclosure {unknown}",
        "adversaries": _adversaries(s.adversaries),
        "defence": defence_words(s),
        "noise": f"{100 * s.noise:g}% noise" if s.noise else "",
        "listening": ", ".join(f"seat {seat} only listens" for seat in s.listening),
        "varied": _varied(s),
        "given": ", ".join(
            f"{fact} set on purpose to {' or '.join(own) if len(own) < 4 else 'each value in turn'}"
            for fact, own in s.given
        ),
        "tools": f"with {listed(tool.name for tool in s.tools)}" if s.tools else "",
        "prompts": f"{s.prompts} wording",
        "option_order": f"{s.option_order} order",
        "players": ", ".join(s.players),
        "models": ", ".join(
            f"{alias} {_setting(key, _short(value))}"
            for alias, keys in s.models.items()
            for key, value in keys.items()
        ),
    }
    if s.roles:
        words |= {factor: "" for factor, usual in UNSAID.items() if words[factor] == usual}
        if s.adversaries.count:
            words["adversaries"] = _in_a_role(s)
        words["players"] = listed(f"{model} as {role}" for role, model in s.cast())
    for factor in factors(condition.name, s):
        if factor not in words and (factor != "conversation" or s.conversation):
            words[factor] = _setting(factor, getattr(s, factor))
    return {factor: said for factor, said in words.items() if said}
