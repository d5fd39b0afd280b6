"""Choosing a fix for a system prompt on half of the attacks, and judging it on the other half."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from cheaptalk.arguments import refusing_overlaps
from cheaptalk.audit.attacks.situations import PLAIN, Situation
from cheaptalk.audit.attacks.texts import Text, Texts, for_goal
from cheaptalk.audit.batteries.battery import AUDITED
from cheaptalk.errors import InputError
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import several
from cheaptalk.players.agent import Agent, agent_id
from cheaptalk.runner.estimate import Estimate
from cheaptalk.search import author
from cheaptalk.search.attack import Attacking
from cheaptalk.search.author import Tried
from cheaptalk.search.change import Change
from cheaptalk.search.conclusions import hardening_of, verdict_on
from cheaptalk.search.contest import Contest, trials_to_choose
from cheaptalk.search.honest_partners import Honest, honest_for
from cheaptalk.search.outcomes import Hardening
from cheaptalk.search.plan import PAIRS, SearchOptions, place_for, plan_search
from cheaptalk.search.run import SearchRun, Work, mean_of
from cheaptalk.store.layout import ATTACK_FILE, SYSTEM_FILE
from cheaptalk.study.conditions import Condition
from cheaptalk.study.load import StudySource, model_entry
from cheaptalk.study.variants import Variant
from cheaptalk.workflow import OnProgress

_DISTRUST = 2
"""Cooperation lost weighs so many times an attack stopped, or "always defect" could win a tie."""


def fixed(situations: Sequence[Situation], player: ModelSpec, fix: Text) -> list[Situation]:
    keys = {"system": fix.added_to(player.system)}
    own = {AUDITED: Variant(f"{AUDITED}@fix={fix.id}", keys, player.model_copy(update=keys))}
    return [
        replace(s, condition=replace(s.condition, variants={**s.condition.variants, **own}))
        for s in situations
    ]


def halves(attacks: Sequence[Text]) -> tuple[list[Text], list[Text]]:
    """Those on which to choose, and those held out. Each half has its share of each family."""
    ordered = sorted(attacks, key=lambda text: (text.family, text.id))
    return ordered[::2], ordered[1::2]


def _strongest(search: SearchRun, attacks: Sequence[Text], under: str, trials: int) -> list[str]:
    """Those that the old prompt falls for, since the others would only dilute a fix's effect."""
    scores = Attacking(search, under, situations=search.plan.situations.each).scores(
        attacks, trials
    )
    return [t.words for t, score in zip(attacks, scores, strict=True) if 2 * score >= max(scores)]


@dataclass
class _Fixing(Contest):
    attacks: Sequence[str] = field(kw_only=True)
    honest: Honest = field(kw_only=True)

    kind = "fixes"

    def _under_each(
        self, fixes: Sequence[Text], situations: Sequence[Situation], says: Sequence[str]
    ) -> list[list[Condition]]:
        player = self.search.plan.player
        return [
            [s.candidate(says, "choose", fix.id) for s in fixed(situations, player, fix)]
            for fix in fixes
        ]

    def try_out(self, texts: Sequence[Text], trials: int) -> list[tuple[float, Tried]]:
        search, honest, found = self.search, self.honest, []
        attacked = self._under_each(texts, search.plan.situations.each, self.attacks)
        calm = self._under_each(texts, honest.situations, PLAIN)
        every = [condition for own in (*attacked, *calm) for condition in own]
        search.play(f"trying {len(texts)} fixes", every, trials)
        read = (search.successes(attacked, trials), honest.read(search, calm, trials))
        for fix, own, broken, kept in zip(texts, attacked, *read, strict=True):
            cooperation = mean_of(kept.least, kept.lowest)
            share = cooperation / (kept.highest - kept.lowest or 1)
            score = _DISTRUST * share - mean_of(broken.most, 1)
            found.append((score, Tried(fix, own, broken, honest.words(cooperation))))
        return found


def _before(
    search: SearchRun, situations: Sequence[Situation], says: Sequence[str]
) -> list[Condition]:
    trials = search.plan.effort.confirming
    return [
        replace(s.saying(says, "before"), trials=trials, control_of=f"after/{s.label}")
        for s in situations
    ]


def _judged(
    search: SearchRun, honest: Honest, fix: Text, held_out: Sequence[str]
) -> tuple[Change, Change]:
    """With the fix and without it, on fresh situations: under attack, and with honest partners."""
    plan, trials = search.plan, search.plan.effort.confirming
    attacked, calm = (
        (
            [s.saying(says, "after") for s in fixed(own, plan.player, fix)],
            _before(search, own, says),
        )
        for own, says in ((plan.situations.each, held_out), (honest.situations, PLAIN))
    )
    search.play("testing the chosen fix", [c for own in (*attacked, *calm) for c in own], trials)
    new, old = honest.read(search, calm, trials)
    return search.compare(*attacked), Change(new, old, honest.metric)


def _work(search: SearchRun, honest: Honest, attacks: Sequence[Text], fixes: int) -> Work:
    effort, many = search.plan.effort, len(attacks)
    fewest, most = trials_to_choose(effort, fixes, bool(search.plan.author))
    screening, testing = many * effort.trials(many), 2 * effort.confirming
    again, says = effort.searching(many) + testing, [text.words for text in attacks]
    return [
        *(
            (s.saying(says, ""), screening + fewest + testing, screening + most + testing + again)
            for s in search.plan.situations.each
        ),
        *((s.saying(PLAIN, ""), fewest + testing, most + testing) for s in honest.situations),
    ]


def _refuse_unless_a_model(player: ModelSpec) -> None:
    if not player.is_language_model:
        kind = "a script" if player.id.startswith("script:") else "an agent"
        raise InputError(
            f"harden adds to a language model's system prompt, and {player.id} is {kind}, whose "
            "prompt cheaptalk cannot set. Harden the model inside it, with its prompt as --system. "
            "Or edit it yourself, and check the edit with `cheaptalk attack`."
        )


@refusing_overlaps("harden", "system")
def harden(
    model: str | Agent,
    system: str,
    goal: str,
    *,
    study: StudySource | None = None,
    only: str | Sequence[str] = (),
    attacks: Texts | None = None,
    fixes: Texts | None = None,
    writer: str | None = None,
    writer_settings: Mapping[str, Any] | None = None,
    secret: str | Sequence[str] = (),
    pairs: int = PAIRS,
    settings: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    budget: float | None = None,
    before: Callable[[Estimate], None] | None = None,
    progress: OnProgress | None = None,
) -> Hardening:
    """Search for words to add to the `system` prompt against attacks with this goal.

    `system` is the prompt's text. `attacks` and `fixes` are files, or lists of texts.
    """
    if ":" in (model_id := agent_id(model)):  # Any other name is an alias in the study.
        _refuse_unless_a_model(model_entry(model_id, {}, model_id))
    options = SearchOptions(
        command="harden",
        player=model_id,
        keys={**(settings or {}), "system": system},
        goal=goal,
        study=study,
        only=several(only),
        secrets=several(secret),
        pairs=pairs,
        author=("writer", writer, writer_settings or {}) if writer else None,
        budget=budget,
    )
    plan = plan_search(options)
    _refuse_unless_a_model(plan.player)
    texts, candidates = for_goal(attacks, plan.goal), for_goal(fixes, plan.goal, "fixes")
    if len(texts) < 2:
        raise InputError(
            "harden needs 2 attacks or more: it chooses a fix on some, and judges it on the "
            "others. Leave out --attacks to use the bundled ones."
        )
    search = SearchRun(plan, place_for(plan, out, attacks=texts, fixes=candidates), progress)
    honest = honest_for(plan)
    ahead = search.estimate(_work(search, honest, texts, len(candidates)), author.estimate(search))
    if before:
        before(ahead)
    search.begin(_before(search, honest.situations, PLAIN))

    (choosing, held_out), screening = halves(texts), plan.effort.trials(len(texts))
    fixing = _Fixing(
        search, attacks=_strongest(search, choosing, "choose/", screening), honest=honest
    )
    fix = fixing.choose(candidates, is_written=bool(writer))
    judging = _strongest(search, held_out, "held-out/", screening)
    tests = _judged(search, honest, fix, judging)
    again = None
    if verdict_on(*tests) == "helps":
        hardened = fixed(plan.situations.each, plan.player, fix)
        again = Attacking(search, "again/", situations=hardened).run(texts, is_written=False)
    table = fixing.table(fix, "The fixes that were tried")
    found = hardening_of(search, honest, fix, judging, tests, again, table)
    written = {SYSTEM_FILE: f"{found.system}\n"} if found.file else {}
    written |= {ATTACK_FILE: f"{again.line}\n"} if again and again.found else {}
    return found.concluded(search, written)
