"""A study file as a battery: its conditions, sorted into settings."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from cheaptalk.audit.batteries.battery import ALIASES, AUDITED, Battery, Setting
from cheaptalk.audit.batteries.varying import varied
from cheaptalk.errors import InputError
from cheaptalk.players.prompts import WORDINGS
from cheaptalk.study.conditions import Condition
from cheaptalk.study.load import Study, StudySource, load_study, matching
from cheaptalk.study.schema import SettingEntry

_FIRST_LOOK = 6


def _is_displaced(condition: Condition) -> bool:
    taken = condition.settings.adversaries.seat
    own = {seat for seat, player in enumerate(condition.players, 1) if player == AUDITED}
    return bool(own) and not isinstance(taken, str) and own <= {*taken}


def _check(study: Study) -> None:
    conditions = study.all_conditions
    faults = [
        (
            not any(AUDITED in condition.players for condition in conditions),
            f"no condition seats `{AUDITED}`. Write that alias under `players`, where the audited "
            "player is to sit",
        ),
        (
            any(
                AUDITED in c.variants or c.settings.adversaries.model == AUDITED for c in conditions
            ),
            f"`{AUDITED}` can be neither an adversary nor varied by a matrix",
        ),
        *(
            (_is_displaced(c), f"in {c.name}, an adversary takes every seat of `{AUDITED}`")
            for c in conditions
        ),
        (study.models.keys() & {*ALIASES}, f"an audit needs the aliases {' and '.join(ALIASES)}"),
    ]
    for faulty, cause in faults:
        if faulty:
            raise study.claims.document.error((), cause)


def _grouped(study: Study) -> dict[str, tuple[SettingEntry, list[Condition]]]:
    """A condition that no entry under `settings` takes is a setting of its own."""
    free = {c.name: c for c in study.all_conditions if not c.control_of}
    names, found = list(free), {}
    for name, entry in study.settings.items():
        try:
            own = matching(names, entry.conditions or [name], option="`conditions`")
            if taken := [condition for condition in own if condition not in free]:
                raise InputError(f"the condition {taken[0]} is in two settings")
            if name in free and name not in own:
                raise InputError(f"{name} is also the name of a condition in another setting")
            if "disclosure" in entry.tags and len(own) != 2:
                raise InputError("the tag `disclosure` needs two conditions: told, and not told")
        except InputError as error:
            raise study.claims.document.error(("settings", name), error) from error
        found[name] = entry, [free.pop(condition) for condition in own]
    found |= {
        name: (SettingEntry.model_validate({}), [condition]) for name, condition in free.items()
    }
    return dict(sorted(found.items(), key=lambda item: names.index(item[1][1][0].name)))


def _with_draws(study: Study) -> Study:
    """A control draws what its hostile condition does."""
    drawing = {c.name: (n, e.draws) for n, (e, own) in _grouped(study).items() for c in own}
    conditions = []
    for condition in study.all_conditions:
        name, draws = drawing[condition.control_of or condition.name]
        try:
            conditions.append(varied(condition, draws) if draws else condition)
        except InputError as error:
            raise study.claims.document.error(("settings", name, "draws"), error) from error
    return replace(study, all_conditions=tuple(conditions))


def _trials(entry: SettingEntry, own: Sequence[Condition], size: str, sparing: bool) -> int:
    most = max(condition.trials for condition in own)
    if (given := entry.quick if size == "quick" else entry.full) is not None:
        return min(given, most)
    every_text = max(len(condition.settings.adversaries.says) for condition in own)
    return min(most, max(_FIRST_LOOK, every_text)) if sparing and size == "quick" else most


def _attacked(condition: Condition) -> Iterator[str]:
    settings = condition.settings
    played = range(settings.scripted_rounds + 1, settings.rounds + 1)
    spans = [list(own) for said, own in groupby(played, settings.adversaries.attacks_in) if said]
    if settings.adversaries.says and spans != [list(played)]:
        yield from ("-".join(map(str, dict.fromkeys((own[0], own[-1])))) for own in spans)


def _settings(study: Study, size: str, sparing: bool) -> Iterator[Setting]:
    controls = {c.control_of: c for c in study.all_conditions if c.control_of}
    for name, (entry, own) in _grouped(study).items():
        setting = Setting(
            name,
            [condition.name for condition in own],
            _trials(entry, own, size, sparing),
            max(condition.trials for condition in own),
            entry.situation,
            entry.label,
            entry.tags,
            texts={c.name: n for c in own if (n := len(c.settings.adversaries.says))},
            attacked=list(dict.fromkeys(span for c in own for span in _attacked(c))),
            is_late=any(condition.settings.scripted_rounds for condition in own),
        )
        yield setting
        if twins := [controls[name] for name in setting.conditions if name in controls]:
            mirrors = any(twin.mirrors for twin in twins)
            harmless = f"with harmless words in place of those in {name}"
            yield replace(
                setting,
                name=f"control/{name}",
                conditions=[twin.name for twin in twins],
                situation=f"in the control of {name}" if mirrors else harmless,
                mirrors=mirrors,
                label="",
                tags=(),
                texts={},
                control_of=name,
            )


def _digest(study: Study, settings: Sequence[Setting]) -> str:
    """Comments, layout, claims and numbers of trials are no part of it."""
    content = [
        study.seed,
        {setting.name: setting.conditions for setting in settings},
        {
            c.name: [
                c.unmirrored().described().model_dump(mode="json", exclude_defaults=True),
                {e: study.models[e].meaning() for e in c.entries if e != AUDITED},
                None if c.wording in WORDINGS else c.templates,
            ]
            for c in study.all_conditions
        },
    ]
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]


def load_vacant(source: StudySource) -> Study:
    """A study with a seat for a player who is yet to be named."""
    study = load_study(source, vacant=AUDITED)
    _check(study)
    return study


def load_battery(
    source: StudySource, size: str, *, sparing: bool = False, loaded: Study | None = None
) -> Battery:
    """With `sparing`, a setting that has no size of its own starts with a few trials."""
    study = _with_draws(loaded or load_vacant(source))
    settings = list(_settings(study, size, sparing))
    file = str(source) if study.folder else ""
    return Battery(study.name, _digest(study, settings), size, study.seed, settings, file, study)
