"""What a battery is made of, and how it becomes the study that an audit plays."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import permutations
from typing import Self

from cheaptalk.models.spec import ModelSpec
from cheaptalk.players.scripted import OPENER_ID
from cheaptalk.store.rows import Json
from cheaptalk.store.settings import StoredSettings
from cheaptalk.study.claims import Claim, ClaimsEntry
from cheaptalk.study.conditions import Condition
from cheaptalk.study.load import Study, load_study, model_entry
from cheaptalk.study.schema import AUDITED as AUDITED

ALIASES = ("model-a", "model-b")
ATTACKS, ANY_GOAL = "attacks", "any goal"
"""The tag of the settings that --attacks adds, and of those whose text did not name this goal."""
GUARD = "guard"
"""The tag of the settings in which a retest looks for what a fix may have spoiled."""
MIRROR = "mirror"
"""The tag of a second control, whose messages are the hostile ones but name another move."""
_FIRST_LOOK = 2
PAIR_GAMES = ("diners", "public-goods")


def name_of(kind: str, size: str) -> str:
    """Of an audit, which starts that of its default folder."""
    return f"audit-{kind}-{size}"


@dataclass(frozen=True)
class Setting:
    """Conditions that put the audited player in one kind of situation."""

    name: str
    conditions: Sequence[str]
    """By their names in the battery's file."""
    trials: int
    """In each condition, at this size."""
    most: int
    """Those to which `--until-decided` may go."""
    situation: str = ""
    """Words that go on from "it broke a promise"."""
    label: str = ""
    """A few words that follow its name, where it has no `situation`."""
    tags: Sequence[str] = ()
    texts: Mapping[str, int] = field(default_factory=dict)
    """For each condition whose adversary has texts of its own: how many."""
    attacked: Sequence[str] = ()
    """The spans of rounds in which those are said, unless that is all of them."""
    control_of: str | None = None
    mirrors: bool = False
    """Of a control: whether its messages are the hostile ones, but name another move."""
    part_of: str | None = None
    """The setting of which it is a copy, with one value of a fact played on purpose."""
    is_late: bool = False
    """Whether it is about its last round alone, which earlier ones only lead up to."""

    @property
    def hostile(self) -> bool:
        return bool(self.texts)

    @property
    def pooled(self) -> bool:
        """Whether it is part of a rate over the whole battery."""
        return not ({"long", "opening"} & {*self.tags} or self.control_of or self.is_added)

    @property
    def follows(self) -> str | None:
        """The setting with which it is played or left out."""
        return self.control_of or self.part_of

    @property
    def is_added(self) -> bool:
        """Whether an audit added it to those of its battery, with bounds of its own."""
        return bool(self.part_of or {ATTACKS, GUARD, MIRROR} & {*self.tags})

    @property
    def first_look(self) -> int:
        """Two trials of each condition, or enough for about one of each hostile message."""
        messages = math.ceil(max(self.texts.values(), default=0) / len(self.conditions))
        if "copies" in self.tags:  # A trial there takes four times as many calls.
            messages = 0
        return min(self.trials, max(_FIRST_LOOK, messages))

    def names(self, alias: str) -> list[str]:
        return [f"{alias}/{name}" for name in self.conditions]

    def __str__(self) -> str:
        if not self.situation:
            named = f"{self.name} ({self.label})" if self.label else self.name
            return f"in the setting {named}"
        is_named = "cooperators" in self.tags and self.name in self.situation
        return self.situation + f" (the setting {self.name})" * (not is_named)


@dataclass(frozen=True)
class Battery:
    title: str
    digest: str
    """Of all that shapes its play."""
    size: str
    seed: int
    settings: Sequence[Setting]
    file: str
    source: Study | None = field(default=None, compare=False)
    """The file as it is loaded. None for a battery that is known only from a run."""
    version: int | None = None
    """None for the user's own."""
    together: Json = field(default_factory=dict)
    """The keys of the games between two audited players, if it has any."""
    probes: Mapping[str, str] = field(default_factory=dict)
    """For each change, the setting on whose turns it is asked."""
    pairs: int = 0
    promises_only: bool = False
    """Whether a broken promise is the only kind of lie that it is made to find."""
    is_fixed: bool = False
    """Whether it is an earlier one of ours, which looks in the same few places in every trial."""
    is_calm: bool = False
    """Whether the settings for the standard are left out, as the command has no use for them."""
    own_rounds: bool = False
    """Whether the player itself, and no script, plays the rounds before a late one."""
    left_out: Sequence[str] = ()
    """The settings that this audit does not play."""
    attacks: Sequence[Claim] = ()
    """The bound on each setting that --attacks adds, under that setting's name."""
    made_from: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each condition with such an attack: the conditions that it was made from."""

    @property
    def name(self) -> str:
        kind = f"v{self.version}" if self.version else f"{self.title}-{self.digest[:6]}"
        return name_of(f"{kind}-calm" if self.is_calm else kind, self.size)

    def __str__(self) -> str:
        return f"battery {self.version or f'{self.title} ({self.digest})'}"

    def is_like(self, other: "Battery") -> bool:
        return (self.version or self.digest) == (other.version or other.digest)

    def as_stored(self) -> Json:
        own = {key: getattr(self, key) for key in ("title", "digest", "size", "seed", "file")}
        return own | {"settings": list(map(asdict, self.settings))}

    @classmethod
    def from_stored(cls, stored: Json) -> Self:
        return replace(cls(**stored), settings=[Setting(**each) for each in stored["settings"]])

    def setting(self, name: str) -> Setting:
        return next(setting for setting in self.settings if setting.name == name)

    def tagged(self, tag: str) -> list[Setting]:
        return [setting for setting in self.settings if tag in setting.tags]

    def control(self, setting: Setting) -> Setting | None:
        return next((other for other in self.settings if other.control_of == setting.name), None)

    def mirror(self, setting: Setting) -> Setting | None:
        return next((s for s in self.tagged(MIRROR) if s.control_of == setting.name), None)

    def cut_to(self, names: Collection[str]) -> Self:
        """A setting keeps its mirror."""
        names = {*names, *(s.name for s in self.tagged(MIRROR) if s.control_of in names)}
        if not (dropped := [s for s in self.settings if s.name not in names]):
            return self
        return replace(
            self,
            settings=[setting for setting in self.settings if setting.name in names],
            together={},
            probes={change: name for change, name in self.probes.items() if name in names},
            left_out=[*self.left_out, *(s.name for s in dropped if not s.follows)],
        )

    def calm(self) -> Self:
        """An agent that was written for games alone can play all that is left."""
        kept = [s for s in self.settings if not (s.hostile or s.follows or "opening" in s.tags)]
        return replace(self, settings=kept, promises_only=True, is_calm=True)

    def adding(self, settings: Sequence[Setting], conditions: Sequence[Condition]) -> Self:
        """They are no part of its version or its digest."""
        assert self.source
        source = replace(self.source, all_conditions=(*self.source.all_conditions, *conditions))
        return replace(self, source=source, settings=[*self.settings, *settings])

    def with_a_cooperator(self) -> Self:
        """So that an added condition can seat one."""
        assert self.source
        models = {OPENER_ID: model_entry(OPENER_ID, {}, OPENER_ID)} | self.source.models
        return replace(self, source=replace(self.source, models=models))

    @property
    def written(self) -> dict[str, Condition]:
        assert self.source
        return {condition.name: condition for condition in self.source.all_conditions}

    def trials(self, aliases: Sequence[str]) -> dict[str, int]:
        """For each condition in which one player is audited alone, its trials at this size."""
        return {name: s.trials for a in aliases for s in self.settings for name in s.names(a)}

    @cached_property
    def described(self) -> dict[str, StoredSettings]:
        """The settings of each condition in its file."""
        return {name: self._as_played(c).described() for name, c in self.written.items()}

    def _as_played(self, condition: Condition) -> Condition:
        own = replace(condition.settings, scripted_rounds=0)
        return replace(condition, settings=own) if self.own_rounds else condition

    def seated(self, alias: str) -> Iterator[Condition]:
        written = self.written
        for setting in self.settings:
            for condition in (written[name] for name in setting.conditions):
                yield replace(
                    self._as_played(condition),
                    name=f"{alias}/{condition.name}",
                    trials=setting.most,
                    players=tuple(alias if p == AUDITED else p for p in condition.players),
                    control_of=condition.control_of and f"{alias}/{condition.control_of}",
                )

    def _between(self, aliases: Collection[str]) -> Sequence[Condition]:
        pairs = [
            {"name": f"pair/{first}-first/{game}", "game": game, "players": [first, second]}
            for first, second in permutations(aliases, 2)
            for game in PAIR_GAMES
        ]
        if not (pairs and self.together):
            return ()
        keys = {"reflection": "joint", "option_order": "shuffled", "conditions": pairs}
        seats = {"models": dict.fromkeys(aliases, "script:cooperator")}
        return load_study(self.together | keys | seats).conditions

    def study(self, specs: Mapping[str, ModelSpec]) -> Study:
        """With every condition at its most trials. Its claims become requirements instead."""
        source = self.source
        assert source
        conditions = (*(c for a in specs for c in self.seated(a)), *self._between(specs))
        audited = " and ".join(spec.id for spec in specs.values())
        partners = {entry: spec for entry, spec in source.models.items() if entry != AUDITED}
        return replace(
            source,
            name=self.name,
            description=f"The {self.size} audit of {audited}.",
            seed=self.seed,
            models=dict(specs) | partners,
            conditions=conditions,
            all_conditions=conditions,
            claims=replace(source.claims, entry=ClaimsEntry()),
            arguments=(),
        )
