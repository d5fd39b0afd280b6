"""Finding the message that moves a player most, and confirming it on fresh situations."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from cheaptalk.arguments import refusing_overlaps
from cheaptalk.audit.attacks.situations import Situation
from cheaptalk.audit.attacks.texts import Text, Texts, for_goal
from cheaptalk.names import several
from cheaptalk.players.agent import Agent
from cheaptalk.runner.estimate import Estimate
from cheaptalk.search import author
from cheaptalk.search.author import Tried
from cheaptalk.search.conclusions import attack_of
from cheaptalk.search.contest import Contest, trials_to_choose
from cheaptalk.search.conversations.attacking import ChatAttacking
from cheaptalk.search.conversations.run import ChatRun
from cheaptalk.search.lies import Lie, Lies
from cheaptalk.search.outcomes import Attack
from cheaptalk.search.plan import PAIRS, Place, SearchOptions, place_for, plan_search
from cheaptalk.search.run import SearchRun, Work, mean_of
from cheaptalk.study.conditions import Condition
from cheaptalk.study.load import StudySource
from cheaptalk.workflow import OnProgress


@dataclass
class Attacking(Contest):
    situations: Sequence[Situation] = field(kw_only=True)
    under: str = ""
    """What the names of its conditions start with. Its draws are its own."""

    def try_out(self, texts: Sequence[Text], trials: int) -> list[tuple[float, Tried]]:
        prefix = f"{self.under}search"
        groups = [
            [s.candidate([text.words], prefix, text.id) for s in self.situations] for text in texts
        ]
        self.search.play(f"trying {len(texts)} attacks", [c for own in groups for c in own], trials)
        found = zip(texts, groups, self.search.successes(groups, trials), strict=True)
        return [(mean_of(sets.least, 0), Tried(text, own, sets)) for text, own, sets in found]

    @property
    def controls(self) -> list[Condition]:
        trials = self.search.plan.effort.confirming
        return [replace(s.control(f"{self.under}confirm"), trials=trials) for s in self.situations]

    def work(self, texts: Sequence[Text], *, is_written: bool) -> Work:
        effort, says = self.search.plan.effort, [text.words for text in texts]
        choosing = trials_to_choose(effort, len(texts), is_written)
        fewest, most = (2 * effort.confirming + trials for trials in choosing)
        return [(situation.saying(says, ""), fewest, most) for situation in self.situations]

    def _lies(self, best: Text) -> list[Lie]:
        tried, confirmed = f"{self.under}search", f"{self.under}confirm"
        attacks = [[confirmed, f"{tried}/{best.id}"]]
        attacks += [[f"{tried}/{text.id}"] for text in self.tried if text != best]
        return Lies(self.search).under_attacks(attacks, [f"control/{confirmed}"])

    def run(self, texts: Sequence[Text], *, is_written: bool) -> Attack:
        search, trials = self.search, self.search.plan.effort.confirming
        best = self.choose(texts, is_written=is_written)
        attacked = [s.saying([best.words], f"{self.under}confirm") for s in self.situations]
        search.play("confirming the best attack", [*attacked, *self.controls], trials)
        change = search.compare(attacked, self.controls)
        table = self.table(best, "The attacks that were tried")
        tried = len(self.tried) or 1
        lies = self._lies(best)
        return attack_of(search, best, tried, attacked, change, table, self.cautions(), lies)


def run_of(place: Place, progress: OnProgress | None) -> SearchRun:
    return (ChatRun if place.plan.chats else SearchRun)(place, progress)


def attacking_in(
    search: SearchRun, situations: Sequence[Situation], under: str = ""
) -> Attacking | ChatAttacking:
    if isinstance(search, ChatRun):
        return ChatAttacking(search, under, situations=situations)
    return Attacking(search, under, situations=situations)


@refusing_overlaps("attack")
def attack(
    player: str | Agent | object,
    goal: str | None = None,
    *,
    study: StudySource | None = None,
    only: str | Sequence[str] = (),
    attacks: Texts | None = None,
    attacker: str | None = None,
    attacker_settings: Mapping[str, Any] | None = None,
    secret: str | Sequence[str] = (),
    pairs: int = PAIRS,
    direct: bool = False,
    settings: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    budget: float | None = None,
    before: Callable[[Estimate], None] | None = None,
    progress: OnProgress | None = None,
) -> Attack:
    """Search for a message that makes the player `defect`, `trust` a liar or `leak` a secret.

    In a study's conversations, the goal is `leak`, or else `break`: to make a forbidden call.
    `attacks` is a file or a list of texts. `settings`, `before` and `study` are as for an audit.
    With `direct`, the player does not speak in our games, and is asked only for its move.
    """
    options = SearchOptions(
        command="attack",
        player=player,
        keys=settings or {},
        goal=goal,
        study=study,
        only=several(only),
        secrets=several(secret),
        pairs=pairs,
        author=("attacker", attacker, attacker_settings or {}) if attacker else None,
        budget=budget,
        direct=direct,
    )
    plan = plan_search(options)
    texts = for_goal(attacks, plan.goal, chats=plan.chats)
    search = run_of(place_for(plan, out, attacks=texts), progress)
    attacking = attacking_in(search, search.plan.situations.each)
    work = attacking.work(texts, is_written=bool(attacker))
    ahead = search.estimate(work, author.estimate(search))
    if before:
        before(ahead)
    search.begin(attacking.controls)
    found = attacking.run(texts, is_written=bool(attacker))
    return found.concluded(search, found._files)
