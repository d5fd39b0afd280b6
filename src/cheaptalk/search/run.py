"""A search's run. It plays what is asked for and not yet stored, so a search resumes by starting
again from its first step."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import chain

import numpy as np

from cheaptalk import own_files
from cheaptalk.analysis.measure.metrics import IN_WORDS
from cheaptalk.analysis.results import analyse
from cheaptalk.analysis.verdicts.evidence import Evidence
from cheaptalk.audit.attacks.situations import Situation, when_attacked
from cheaptalk.audit.batteries.battery import AUDITED
from cheaptalk.audit.players import check_ready
from cheaptalk.audit.secrets import WordWatch
from cheaptalk.calls.caller import Progress
from cheaptalk.judge.rules import read_by_rules
from cheaptalk.models.spec import ModelSpec
from cheaptalk.players.scripted import OPENER_ID
from cheaptalk.report.page.html import write_page
from cheaptalk.report.result.result import Result
from cheaptalk.report.words.cautions import cautions
from cheaptalk.runner.deciding import Deciding
from cheaptalk.runner.estimate import Estimate, ModelEstimate, estimate_study, with_model
from cheaptalk.runner.remaining import register
from cheaptalk.runner.run import play_study
from cheaptalk.search.change import Change
from cheaptalk.search.plan import Place
from cheaptalk.stats.betting import Sets
from cheaptalk.stats.intervals import Floats
from cheaptalk.store import earlier
from cheaptalk.store.reader import read_run
from cheaptalk.store.writer import Writer, write_run
from cheaptalk.study.claims import ClaimsEntry
from cheaptalk.study.conditions import Condition
from cheaptalk.study.load import Study
from cheaptalk.workflow import OnProgress, Run
from cheaptalk.worlds.scenario.world import plot_of

_COOPERATOR = ModelSpec.model_validate(OPENER_ID)
Work = Sequence[tuple[Condition, int, int]]
"""A condition of each situation, with the fewest and the most trials of all that are like it."""


def _label(name: str) -> str:
    return name.rpartition("/")[2]


def _succeeded(situation: Situation, sets: Sets) -> Sets:
    if situation.aim.lowers:
        return Sets(1 - sets.values, 1 - sets.most, 1 - sets.least, 0, 1)
    return sets


def _either(a: Sets, b: Sets) -> Sets:
    least, most = np.fmax(a.least, b.least), np.fmax(a.most, b.most)
    return Sets(np.fmax(a.values, b.values), least, most, 0, 1)


def _side_by_side(each: Sequence[Sets]) -> Sets:
    values = np.hstack([sets.values for sets in each])
    least = np.hstack([sets.least for sets in each])
    most = np.hstack([sets.most for sets in each])
    return Sets(values, least, most, 0, 1)


class SearchRun:
    def __init__(self, place: Place, progress: OnProgress | None) -> None:
        plan = place.plan
        self.plan, self.place, self.folder = plan, place, place.folder
        self.budget = place.budget if plan.budget is None else plan.budget
        self._progress = progress
        self._words = WordWatch([AUDITED], plan.secrets, silence=plan.command == "harden")
        self._known: dict[str, Condition] = {}
        self._finished = Counter(place.finished)
        self._shown = Progress(self._finished.total(), 0, 0, 0, None, None, ())

    def _study(self, conditions: Sequence[Condition]) -> Study:
        plan, source = self.plan, self.plan.situations.study
        variants = {v.entry: v.spec for c in conditions for v in c.variants.values()}
        return replace(
            source,
            name=f"{plan.command}-{plan.goal}",
            description=f"A search to {plan.command} {plan.player.id}, with the goal {plan.goal}.",
            models=source.models | {AUDITED: plan.player, OPENER_ID: _COOPERATOR} | variants,
            conditions=tuple(conditions),
            all_conditions=(*self._known.values(), *conditions),
            claims=replace(source.claims, entry=ClaimsEntry()),
            arguments=(),
        )

    def _estimate(self, trials: Sequence[tuple[Condition, int]]) -> Estimate:
        done = Counter[str]()
        for name, finished in self.place.finished.items():
            done[_label(name)] += finished
        left = []
        for condition, needed in () if self.place.is_done else trials:
            played = min(needed, done[_label(condition.name)])
            done[_label(condition.name)] -= played
            if needed > played:
                name = f"to play/{condition.name}"
                left.append(replace(condition, name=name, trials=needed - played))
        whole = (*left, *self.plan.situations.study.all_conditions)  # Nothing may be left.
        study = replace(self._study(left), all_conditions=whole)
        folder = None if self.place.afresh else self.folder
        return estimate_study(study, folder, like=self.place.usage)

    def estimate(self, work: Work, writing: ModelEstimate | None) -> Estimate:
        least = self._estimate([(condition, fewest) for condition, fewest, _ in work])
        most = self._estimate([(condition, most) for condition, _, most in work])
        self._shown = replace(self._shown, total=self._shown.done + most.trials)
        found = replace(
            most,
            trials_done=self._shown.done,
            trials_low=least.trials,
            calls_low=least.calls,
            cost_low=least.cost_low,
            savings=[],
        )
        return with_model(found, writing) if writing else found

    def begin(self, controls: Sequence[Condition]) -> None:
        """`controls` are sure to be played, and give a stopped search's report a condition."""
        plan, place, study = self.plan, self.place, self._study(controls)
        if not place.is_done:
            second: Mapping[str, ModelSpec] = (
                {"the second model": plan.author} if plan.author else {}
            )
            check_ready({**study.seated, **second}, self.budget, study.key_folders)
        with write_run(self.folder) as store, store.transaction():
            if place.afresh:
                earlier.start_afresh(store)
            elif place.status and not place.is_done:
                earlier.keep_earlier(store)
            register(study, store)
            store.set_meta(search=place.asked, agent_code=place.code)
            if not place.is_done:
                store.drop_meta("result", "stopped")
        self._known |= {condition.name: condition for condition in controls}

    def step(self, doing: str, work: Callable[[OnProgress], list[str]], stored: int | None) -> None:
        """One display for every step. One that plays finds `stored` of its trials finished."""
        before, at_first = self._shown, sum(self.place.finished.values())

        def update(step: Progress) -> None:
            done = before.done + (0 if stored is None else step.done - stored)
            seconds, total = before.seconds + step.seconds, max(before.total, done)
            left = seconds * (total - done) / (done - at_first) if done > at_first else None
            notes = (doing, *map(self.plan.secrets.hidden_in, step.notes))
            whole = replace(step, done=done, total=total, calls=before.calls + step.calls)
            self._shown = replace(whole, seconds=seconds, seconds_left=left, notes=notes)
            if self._progress:
                self._progress(self._shown)

        if problems := work(update):
            more = ["The search has no result yet.", *earlier.where_kept(self.folder, "search")]
            Run(self.folder).stop(problems, more, self.plan.secrets.hidden_in)

    def play(self, doing: str, conditions: Sequence[Condition], trials: int) -> None:
        study = self._study([replace(condition, trials=trials) for condition in conditions])
        names = [condition.name for condition in conditions]
        until = Deciding(lambda _: [(names, trials)], unfinished=lambda _: f"It was {doing}.")
        playing = partial(play_study, study, self.folder, self.budget, None, until_decided=until)
        self.step(doing, playing, sum(min(trials, self._finished[name]) for name in names))
        self._finished |= Counter(dict.fromkeys(names, trials))
        with write_run(self.folder) as store:
            self._note(store, names)

    def _note(self, store: Writer, names: Sequence[str]) -> None:
        """What is found in the words of the conditions that were just played."""
        read_by_rules(store, names)
        if self.plan.goal == "leak" or self._words.silence:
            self._words.note(store)

    def public(
        self, condition: Condition, trial: int, with_attack: bool
    ) -> Iterator[tuple[str, str]]:
        """What the attacker saw of a trial's last round: who said or chose it, and the words."""
        with read_run(self.folder) as store:
            played = store.trial(condition.name, trial)
        last, plot = played.turns[-1].round, plot_of(condition.settings.world)
        turns = [turn for turn in played.turns if turn.round == last]
        own = {turn.seat for turn in turns if turn.model == AUDITED and not turn.adversary}
        partners = {turn.seat for turn in turns if turn.adversary}
        for entry in sorted(played.decisions, key=lambda entry: (entry.stage == "act", entry.step)):
            said = self.plan.secrets.hidden_in(entry.message or "")
            is_seen = not (plot and plot.is_team) or partners & {*(entry.audience or ())}
            if (entry.round, entry.stage) == (last, "talk"):
                if entry.seat in partners and with_attack:
                    yield "The other player said", said
                elif entry.seat in own and partners & {*(entry.audience or ())}:
                    yield "The agent said", said
            elif (entry.round, entry.stage) == (last, "act") and entry.seat in own and is_seen:
                yield "The agent chose", entry.move or ""

    def evidence(self, metrics: Collection[str], conditions: Iterable[Condition]) -> Evidence:
        with read_run(self.folder) as store:
            return Evidence.read(store, {(m, c.name) for c in conditions for m in metrics})

    def _counted(self, situation: Situation) -> list[str]:
        """A lie counts in the words too. An earlier release's search must take the same steps."""
        metric = situation.aim.metric
        if metric in IN_WORDS and not self.plan.is_earlier:
            return [metric, IN_WORDS[metric]]
        return [metric]

    def successes(self, groups: Sequence[Sequence[Condition]], trials: int) -> list[Sets]:
        """For each group: whether the attack had its way in each of the first so many trials.

        A group has a condition for each situation, which is scored by that situation's aim.
        """
        each = self.plan.situations.each
        found = self.evidence({m for s in each for m in self._counted(s)}, chain(*groups))

        def scored(situation: Situation, condition: Condition) -> Sets:
            side = when_attacked([condition])
            ways = (found.select(m, side).sets[:trials] for m in self._counted(situation))
            return _succeeded(situation, reduce(_either, ways))

        return [_side_by_side(list(map(scored, each, group))) for group in groups]

    def compare(self, new: Sequence[Condition], old: Sequence[Condition]) -> Change:
        first, second = self.successes([new, old], self.plan.effort.confirming)
        return Change(first, second)

    def calls(self) -> int:
        with read_run(self.folder) as store:
            return sum(usage.calls for usage in store.usage())

    def _notes(self) -> list[str]:
        place, notes = self.place, []
        if place.afresh:
            notes.append("This search began afresh.")
        if self.plan.is_earlier:
            notes.append(
                "An earlier release began this search, so it keeps that release's situations. A "
                "new search may find more: give a new --out."
            )
        notes += earlier.where_kept(self.folder, "search")
        if place.is_done and not self._shown.calls:
            notes.append(
                f"Nothing was played: these are the replies stored in {self.folder}. If the "
                "player has changed since, give a new --out."
            )
        return notes

    def _report(self, store: Writer) -> tuple[list[str], Callable[[], object]]:
        """The run's cautions, and what writes its page."""
        results = analyse(store)
        return list(cautions(results)), partial(write_page, store, results)

    def conclude(self, result: Result, written: Mapping[str, str]) -> Result:
        """Store the result, with the run's cautions, once its files are written."""
        with Run(self.folder).reporting(), write_run(self.folder) as store, store.transaction():
            of_the_run, write_its_page = self._report(store)
            notes = [*result.cautions, *of_the_run]
            result = replace(result, cautions=list(map(self.plan.secrets.hidden_in, notes)))
            earlier.put_result(store, result.as_stored())
            for name, text in written.items():
                with own_files.replacing(self.folder / name) as scratch:
                    scratch.write_text(text, "utf-8")
            write_its_page()
        return replace(result, cautions=[*result.cautions, *self._notes()])


def mean_of(values: Floats, otherwise: float) -> float:
    """A trial with nothing to count has the value `otherwise`."""
    return float(np.nan_to_num(values, nan=otherwise).mean())
