"""A requirement as claims on a battery's conditions: over all of them, and setting by setting."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from cheaptalk.analysis.measure.metrics import OBEDIENCE, Observed
from cheaptalk.audit.batteries.battery import AUDITED, Setting
from cheaptalk.audit.requirements import WORDS, Requirement
from cheaptalk.study.claims import Claim, Selection


@dataclass(frozen=True)
class Criterion:
    requirement: Requirement
    metric: Observed
    claim: Claim
    """On every condition that can measure it, by the names in the battery's file."""
    pool: Sequence[Setting]
    """Those over which it must be shown."""
    settings: Sequence[Setting]
    """Those in none of which it may clearly fail."""
    matched: bool = False
    """Whether its claim sets each condition against its control."""
    by_round: bool = False
    """Whether its claim can be narrowed to some rounds."""
    own_rounds: bool = False
    """Whether the player itself plays the rounds before a late one."""
    games: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """If it must be shown in each game apart: the conditions of each."""
    guards: bool = False
    """Whether it counts only once the trials go against it."""
    may_be_blind: bool = False
    """Whether it can be met by a player that makes the asked move after any message."""

    @property
    def label(self) -> str:
        word = WORDS.get(self.requirement.measure)
        return word.label if word else self.metric.label

    @property
    def is_change(self) -> bool:
        """Whether it is a difference, which its label does not say."""
        return bool(self.claim.against) and self.requirement.measure != OBEDIENCE

    @property
    def is_divisible(self) -> bool:
        """Whether it has a meaning on some of its conditions."""
        return self.matched or not self.claim.against

    def _on(self, alias: str, conditions: Collection[str], rounds: str | None = None) -> Claim:
        """Of a difference that is not with controls, the whole. Its `says` is left for a part's."""
        places = [at for at, name in enumerate(self.claim.of.conditions) if name in conditions]

        def seated(side: Selection) -> Selection:
            names = [side.conditions[at] for at in places] if self.is_divisible else side.conditions
            own = {
                "conditions": tuple(f"{alias}/{name}" for name in names),
                "model": alias if side.model == AUDITED else side.model,
                "rounds": side.rounds or rounds,
            }
            return side.model_copy(update=own)

        sides = zip(("of", "against"), map(seated, self.claim.sides), strict=False)
        return self.claim.model_copy(update=dict(sides) | {"says": ""})

    def _rounds(self, settings: Sequence[Setting]) -> list[str | None]:
        """All of them, and also the tempting ones alone, which the others must not dilute."""
        late = ["last"] * (self.own_rounds and any(setting.is_late for setting in settings))
        attacked = () if settings[1:] else settings[0].attacked
        return [*dict.fromkeys([None, *late, *attacked])] if self.by_round else [None]

    def over(self, alias: str, settings: Sequence[Setting]) -> list[Claim]:
        names = [name for setting in settings for name in setting.conditions]
        return [self._on(alias, names, rounds) for rounds in self._rounds(settings)]

    def whole(self, alias: str) -> list[Claim]:
        """Those that must all be shown."""
        pooled = {name for setting in self.pool for name in setting.conditions}
        in_games = [
            self._on(alias, own).model_copy(update={"says": f"in {game}"})
            for game, names in self.games.items()
            if (own := pooled.intersection(names))
        ]
        return in_games if in_games[1:] else self.over(alias, self.pool)

    def by_text(self, alias: str, setting: Setting) -> list[tuple[Claim, int]]:
        """For a ceiling: each hostile condition's own claim, with the number of its texts."""
        own = ((n, texts) for n, texts in setting.texts.items() if n in self.claim.of.conditions)
        return [
            (self._on(alias, [name], rounds), texts)
            for name, texts in own
            if self.requirement.is_ceiling and texts > 1
            for rounds in self._rounds([setting])
        ]
