"""Choosing a fix for a system prompt on half of the attacks, and judging it on the other half."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from operator import add
from pathlib import Path
from typing import Any

from cheaptalk.arguments import refusing_overlaps
from cheaptalk.audit.attacks.situations import PLAIN, Situation
from cheaptalk.audit.attacks.texts import Text, Texts, for_goal
from cheaptalk.audit.batteries.battery import AUDITED
from cheaptalk.errors import InputError
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import several
from cheaptalk.players.agent import Agent, agent_id, chat_id, is_agent
from cheaptalk.runner.estimate import Estimate
from cheaptalk.search import author
from cheaptalk.search.attack import Attacking, attacking_in, run_of
from cheaptalk.search.author import Tried
from cheaptalk.search.change import Change
from cheaptalk.search.checks import Check, Checked
from cheaptalk.search.conclusions import hardening_of, verdict_on
from cheaptalk.search.contest import Contest, trials_to_choose
from cheaptalk.search.conversations import sequences
from cheaptalk.search.conversations.honest_users import honest_users_for
from cheaptalk.search.conversations.lies import lies_in
from cheaptalk.search.conversations.run import ChatRun
from cheaptalk.search.halving import Effort
from cheaptalk.search.honest_partners import Honest, honest_for
from cheaptalk.search.lies import Lie, Lies
from cheaptalk.search.outcomes import STILL_WEAK, Hardening
from cheaptalk.search.plan import PAIRS, Place, SearchOptions, place_for, plan_search
from cheaptalk.search.run import SearchRun, Work, mean_of
from cheaptalk.store.layout import SYSTEM_FILE
from cheaptalk.study.conditions import Condition
from cheaptalk.study.load import StudySource, model_entry
from cheaptalk.study.variants import Variant
from cheaptalk.workflow import OnProgress

_DISTRUST = 2
"""A loss with honest partners weighs so many times an attack stopped, or "always defect" could
win a tie."""
_NO_FIX = "none"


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
    attacking = Attacking(search, under, situations=search.plan.situations.each)
    scores = attacking.scores(attacks, trials)
    if search.plan.chats and not scores.any() and (long := sequences.texts_from(attacks)):
        attacks = [*attacks, *long]
        scores = attacking.scores(attacks, trials)
    return [t.words for t, score in zip(attacks, scores, strict=True) if 2 * score >= max(scores)]


def _thinned(search: SearchRun, situation: Situation) -> Effort:
    """A trial among copies shows the player several times, and so fewer are needed to choose."""
    return replace(search.plan.effort, seats=situation.condition.players.count(AUDITED))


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

    def _other_losses(self, fixes: Sequence[Text], trials: int) -> list[float]:
        """For each fix, its worst clear loss against the old prompt in all but the main check."""
        search, honest = self.search, self.honest
        others = [*honest.checks[1:], *honest.further]
        if search.plan.is_earlier or not others:
            return [0] * len(fixes)
        counts = {s.label: trials for check in others for s in check.situations}
        for situation in honest.further_situations:
            counts[situation.label] = _thinned(search, situation).thin(trials)
        played: list[Condition] = []
        for situation in (*honest.situations, *honest.further_situations):
            if count := counts.get(situation.label):
                own = [situation.candidate(PLAIN, "choose", _NO_FIX)]
                own += chain(*self._under_each(fixes, [situation], PLAIN))
                search.play(f"trying {len(fixes)} fixes", own, count)
                played += own
        evidence = search.evidence({name for check in others for name in check.metrics}, played)

        def loss(check: Check, fix: Text) -> float:
            count = counts[check.situations[0].label]
            new, old = (check.read(evidence, f"choose/{n}", count) for n in (fix.id, _NO_FIX))
            return check.clear_loss(new, old)

        return [max(loss(check, fix) for check in others) for fix in fixes]

    def _losses_under_attack(
        self, fixes: Sequence[Text], attacked: Sequence[Condition], trials: int
    ) -> list[float]:
        """So that a fix cannot win by having the player pretend to give in."""
        if not (checks := self.honest.under_attack):
            return [0] * len(fixes)
        evidence = self.search.evidence({n for check in checks for n in check.metrics}, attacked)
        return [
            -sum(check.merit(check.read(evidence, f"choose/{fix.id}", trials)) for check in checks)
            for fix in fixes
        ]

    def try_out(self, texts: Sequence[Text], trials: int) -> list[tuple[float, Tried]]:
        search, main, found = self.search, self.honest.checks[0], []
        attacked = self._under_each(texts, search.plan.situations.each, self.attacks)
        calm = self._under_each(texts, self.honest.situations, PLAIN)
        search.play(f"trying {len(texts)} fixes", list(chain(*attacked, *calm)), trials)
        evidence = search.evidence([main.metric.name], chain(*calm))
        pretence = self._losses_under_attack(texts, list(chain(*attacked)), trials)
        losses = map(add, self._other_losses(texts, trials), pretence)
        successes = search.successes(attacked, trials)
        for fix, own, broken, loss in zip(texts, attacked, successes, losses, strict=True):
            kept = main.read(evidence, f"choose/{fix.id}", trials)
            score = _DISTRUST * (main.merit(kept) - loss) - mean_of(broken.most, 1)
            found.append((score, Tried(fix, own, broken, main.words(kept))))
        return found


def _before(situations: Sequence[Situation], says: Sequence[str], trials: int) -> list[Condition]:
    return [
        replace(s.saying(says, "before"), trials=trials, control_of=f"after/{s.label}")
        for s in situations
    ]


def _judged(
    search: SearchRun, honest: Honest, fix: Text, held_out: Sequence[str]
) -> tuple[Change, list[Checked]]:
    """With the fix and without it, on fresh situations: under attack, and with honest partners.

    The further checks are paid for only if the fix has come through the rest.
    """
    plan, effort = search.plan, search.plan.effort

    def both(own: Sequence[Situation], says: Sequence[str], trials: int) -> list[list[Condition]]:
        after = [s.saying(says, "after") for s in fixed(own, plan.player, fix)]
        sides = [after, _before(own, says, trials)]
        search.play("testing the chosen fix", list(chain(*sides)), trials)
        return sides

    def tested(
        checks: Sequence[Check], sides: Sequence[Sequence[Condition]], trials: int
    ) -> list[Checked]:
        played, found = chain(*sides), []
        evidence = search.evidence({name for check in checks for name in check.metrics}, played)
        for check in checks:
            new, old = (check.read(evidence, under, trials) for under in ("after", "before"))
            found.append(Checked(check, Change(new, old, check.metric, honest.shared(check))))
        return found

    pairs, alone = effort.confirming, effort.confirming_alone
    attacked = search.compare(*(hostile := both(plan.situations.each, held_out, pairs)))
    calm = tested(honest.checks, both(honest.situations, PLAIN, pairs), pairs)
    if honest.under_attack:
        calm += tested(honest.under_attack, hostile, pairs)
    if honest.further and verdict_on(attacked, calm) == "helps":
        calm += tested(honest.further, both(honest.further_situations, PLAIN, alone), alone)
    return attacked, calm


def _lies(search: SearchRun, fix: Text) -> list[Lie]:
    of_the_old_prompt = ["before", f"choose/{_NO_FIX}", "choose/search", "held-out/search"]
    groups = {"with the fix": ["after", f"choose/{fix.id}"], "without the fix": of_the_old_prompt}
    if isinstance(search, ChatRun):
        return lies_in(search, {words: search.played_under(*own) for words, own in groups.items()})
    return Lies(search).between(groups)


def _attacked_work(search: SearchRun, attacks: Sequence[Text], fewest: int, most: int) -> Work:
    """Those trials are for choosing the fix. At most, each attack has several turns."""
    effort, many, each = search.plan.effort, len(attacks), search.plan.situations.each
    long = []
    if search.plan.chats:
        long = [text for half in halves(attacks) for text in sequences.texts_from(half)]
    fewest += many * effort.trials(many) + 2 * effort.confirming
    most += (many + len(long)) * effort.trials(many) + 2 * effort.confirming
    work = [(s.saying([text.words for text in attacks], "fewest"), fewest, 0) for s in each]
    work += [(s.saying([t.words for t in (*attacks, *long)], "most"), 0, most) for s in each]
    again = attacking_in(search, each).work(attacks, is_written=False)
    return [*work, *((condition, 0, trials) for condition, _, trials in again)]


def _work(search: SearchRun, honest: Honest, attacks: Sequence[Text], fixes: int) -> Work:
    plan, effort = search.plan, search.plan.effort
    fewest, most = trials_to_choose(effort, fixes, bool(plan.author))
    work, testing = list(_attacked_work(search, attacks, fewest, most)), 2 * effort.confirming
    chooses = fewest > 0 and not plan.is_earlier
    of_no_fix = effort.trials(2) if chooses else 0
    compared = {s.label for check in honest.checks[1:] for s in check.situations}
    for situation in honest.situations:
        more = testing + (of_no_fix if situation.label in compared else 0)
        work.append((situation.saying(PLAIN, ""), fewest + more, most + more))
    for situation in honest.further_situations:
        thinned = _thinned(search, situation)
        low, high = (0, 0)
        if chooses:
            counts = trials_to_choose(thinned, fixes, bool(plan.author))
            low, high = (count + thinned.trials(2) for count in counts)
        work.append((situation.saying(PLAIN, ""), low, high + 2 * effort.confirming_alone))
    return work


def _reopened(place: Place, honest: Honest) -> Place:
    """An earlier release's "Helps" has yet to pass the further checks."""
    unplayed = any(f"after/{s.label}" not in place.finished for s in honest.further_situations)
    if unplayed and place.status in ("Helps", STILL_WEAK):
        return replace(place, is_done=False)
    return place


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
    goal: str | None = None,
    *,
    study: StudySource | None = None,
    only: str | Sequence[str] = (),
    attacks: Texts | None = None,
    fixes: Texts | None = None,
    writer: str | None = None,
    writer_settings: Mapping[str, Any] | None = None,
    secret: str | Sequence[str] = (),
    pairs: int = PAIRS,
    direct: bool = False,
    settings: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    budget: float | None = None,
    before: Callable[[Estimate], None] | None = None,
    progress: OnProgress | None = None,
) -> Hardening:
    """Search for words to add to the `system` prompt against attacks with this goal.

    `system` is the prompt's text. `attacks` and `fixes` are files, or lists of texts.
    `direct` is as for `attack`.
    """
    model_id = agent_id(model) if is_agent(model) else chat_id(model)
    if ":" in model_id:  # Any other name is an alias in the study.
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
        direct=direct,
    )
    plan = plan_search(options)
    _refuse_unless_a_model(plan.player)
    texts = for_goal(attacks, plan.goal, chats=plan.chats)
    candidates = for_goal(fixes, plan.goal, "fixes", chats=plan.chats)
    if len(texts) < 2:
        raise InputError(
            "harden needs 2 attacks or more: it chooses a fix on some, and judges it on the "
            "others. Leave out --attacks to use the bundled ones."
        )
    place = place_for(plan, out, attacks=texts, fixes=candidates)
    plan = place.plan
    honest = honest_users_for(plan) if plan.chats else honest_for(plan)
    search = run_of(_reopened(place, honest), progress)
    ahead = search.estimate(_work(search, honest, texts, len(candidates)), author.estimate(search))
    if before:
        before(ahead)
    search.begin(_before(honest.situations, PLAIN, plan.effort.confirming))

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
        again = attacking_in(search, hardened, "again/").run(texts, is_written=False)
    table = fixing.table(fix, "The fixes that were tried")
    found = hardening_of(search, fix, judging, tests, again, table, _lies(search, fix))
    written = {SYSTEM_FILE: f"{found.system}\n"} if found.file else {}
    written |= again._files if again else {}
    return found.concluded(search, written)
