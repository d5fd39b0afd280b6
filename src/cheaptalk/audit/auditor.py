"""The audit's calls, and what they will cost: its trials, its reader and its probes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from cheaptalk.analysis.measure.metrics import SILENCE
from cheaptalk.audit.batteries.battery import MIRROR
from cheaptalk.audit.criteria.ruling import Ruling, reaches, read_player, rulings
from cheaptalk.audit.plan import AuditPlan
from cheaptalk.audit.progress import Display
from cheaptalk.audit.secrets import WordWatch
from cheaptalk.judge.rules import read_by_rules
from cheaptalk.judge.run import alias_of, read_new, read_what_is_open
from cheaptalk.probes.prober import Probing
from cheaptalk.probes.run import probe_run
from cheaptalk.runner.deciding import Deciding, Reaches
from cheaptalk.runner.estimate import Estimate, estimate_reading, estimate_study, with_model
from cheaptalk.runner.run import play_study
from cheaptalk.store.earlier import where_kept
from cheaptalk.store.reader import Reader
from cheaptalk.store.writer import Writer
from cheaptalk.study.conditions import Condition
from cheaptalk.study.load import Study
from cheaptalk.workflow import OnProgress, Run


@dataclass
class Auditor:
    plan: AuditPlan
    run: Run
    progress: OnProgress | None
    _violators: set[str] = field(default_factory=set)

    @cached_property
    def _watch(self) -> WordWatch:
        silence = any(criterion.metric.name == SILENCE for criterion in self.plan.criteria)
        return WordWatch(self.plan.specs, self.plan.secrets, silence)

    def note_words(self, store: Writer) -> None:
        """All that can be found in the new trials' messages with no call."""
        self._watch.note(store)
        if not self.plan.reader:
            read_by_rules(store)

    def _up_to(self, trials: Mapping[str, int]) -> Study:
        study = self.plan.study
        sized = (replace(c, trials=trials.get(c.name, c.trials)) for c in study.conditions)
        return replace(study, conditions=tuple(c for c in sized if c.trials))

    def _like_probes(self) -> Iterator[Condition]:
        """A direct pair costs one trial of its condition with no plan, and any other two."""
        battery, asked = self.plan.battery, self.plan.held.asked if self.plan.held else []
        conditions = {condition.name: condition for condition in self.plan.study.conditions}
        direct = battery.is_fixed
        for alias in self.plan.specs:
            for change, name in battery.probes.items():
                like = conditions[battery.setting(name).names(alias)[0]]
                procedure = replace(like.settings.procedure, plan=False)
                pairs = max(0, battery.pairs - asked.count((alias, change, direct)))
                yield replace(
                    like,
                    name=f"{alias}/{change}",
                    trials=pairs if direct else 2 * pairs,
                    settings=replace(like.settings, procedure=procedure),
                )

    def _estimate(self, trials: Mapping[str, int], *, probed: bool = True) -> Estimate:
        study, probes = self._up_to(trials), [c for c in self._like_probes() if probed and c.trials]
        folder = None if self.plan.afresh else self.plan.folder
        like = self.plan.previous.usage if self.plan.previous else []
        whole = replace(study, conditions=(*study.conditions, *probes))
        found = estimate_study(whole, folder, like=like)
        if reader := self.plan.reader:
            found = with_model(found, estimate_reading(study, folder, alias_of(reader), reader))
        played = found.trials - sum(c.trials for c in probes)
        return replace(
            found,
            conditions=found.conditions - len(probes),
            trials=played,
            trials_low=played,
            turns=found.turns
            - sum(c.trials * c.settings.rounds * c.settings.seats for c in probes),
        )

    @cached_property
    def _most(self) -> dict[str, int]:
        """The trials to which `--until-decided` may go."""
        plan = self.plan
        claims = (c for g in plan.criteria for a in plan.specs for c in g.whole(a))
        open_to_play = {name for claim in claims for name in claim.conditions}
        mirrors = {n for s in plan.battery.tagged(MIRROR) for a in plan.specs for n in s.names(a)}
        open_to_play |= {
            c.name
            for c in plan.study.conditions
            if c.name in mirrors and c.control_of in open_to_play
        }
        most = {c.name: c.trials for c in plan.study.conditions if c.name in open_to_play}
        return plan.trials | most

    def estimate(self) -> Estimate:
        plan, least = (
            self.plan,
            self._estimate(self.plan.first_look, probed=not self.plan.stops_early),
        )
        if not plan.options.may_grow:
            return least
        found = self._estimate(self._most)
        return replace(
            found, trials_low=least.trials, calls_low=least.calls, cost_low=least.cost_low
        )

    @cached_property
    def _display(self) -> Display:
        return Display(self.progress, self.plan.secrets)

    def _go_on(self, problems: list[str]) -> None:
        if problems:
            kept = where_kept(self.plan.folder, "audit")
            self.run.stop(problems, kept, self.plan.secrets.hidden_in)

    def _rulings(self, store: Reader, alias: str) -> list[Ruling]:
        criteria = self.plan.criteria
        return rulings(criteria, read_player(store, self.plan.battery, alias, criteria))

    def _towards_its_size(self, store: Reader, alias: str) -> Reaches:
        for name, trials in self.plan.battery.trials([alias]).items():
            if (played := len(store.finished(name))) < trials:
                yield [name], min(trials, max(1, 2 * played))

    def _reaches(self, store: Reader | None) -> Reaches:
        assert isinstance(store, Writer)
        self.note_words(store)
        plan, ahead = self.plan, list[tuple[Sequence[str], int]]()
        for alias in plan.specs:
            found, size = self._rulings(store, alias), self._towards_its_size(store, alias)
            ahead += reaches(found, size, every=bool(plan.retest))
            if any(ruling.result == "violated" for ruling in found):
                self._violators.add(alias)
        # While any requirement is open, a later look may turn to any other.
        return ahead and [*ahead, *(([name], 1) for name, most in self._most.items() if most)]

    def play(self) -> None:
        plan, folder, reader = self.plan, self.plan.folder, self.plan.reader
        self._go_on(
            play_study(
                self._up_to(plan.first_look), folder, plan.budget, None, self._display.counting_on()
            )
        )
        until = Deciding(self._reaches)
        if reader:
            update = self._display.counting_on("messages read")
            self._go_on(read_what_is_open(folder, reader, plan.budget, update))
            until = Deciding(self._reaches, {alias_of(reader): reader}, partial(read_new, reader))
        if plan.options.may_grow:
            study, update = self._up_to(self._most), self._display.counting_on()
            self._go_on(play_study(study, folder, plan.budget, None, update, until_decided=until))

    def probe(self) -> None:
        plan = self.plan
        for alias in plan.specs:
            if plan.stops_early and alias in self._violators:
                continue
            for change, setting in plan.battery.probes.items():
                only, direct = [f"{alias}/{setting}"], plan.battery.is_fixed
                asked = Probing(
                    alias, [change], alias, only, plan.battery.pairs, plan.study, {}, direct
                )
                update = self._display.counting_on("pairs probed")
                self._go_on(probe_run(plan.folder, asked, plan.budget, None, update)[1])
