"""The audit's calls, and what they will cost: its trials, its reader and its probes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from cheaptalk.audit.battery import ALIASES, Battery
from cheaptalk.audit.folder import Held
from cheaptalk.calls.caller import Progress
from cheaptalk.judge.run import judge_run
from cheaptalk.models.spec import ModelSpec
from cheaptalk.probes.run import Probing, probe_run
from cheaptalk.runner.estimate import Estimate, estimate_study
from cheaptalk.runner.run import play_study
from cheaptalk.study.conditions import Condition
from cheaptalk.study.load import Study
from cheaptalk.workflow import OnProgress, Run


@dataclass
class Auditor:
    battery: Battery
    study: Study
    """With every condition at its most trials."""
    reader: ModelSpec | None
    run: Run
    budget: float | None
    progress: OnProgress | None
    _shown = Progress(0, 0, 0, 0, None, None, ())

    @property
    def aliases(self) -> list[str]:
        return [alias for alias in ALIASES if alias in self.study.models]

    def _up_to(self, trials: Mapping[str, int]) -> Study:
        sized = (replace(c, trials=trials.get(c.name, c.trials)) for c in self.study.conditions)
        return replace(self.study, conditions=tuple(c for c in sized if c.trials))

    def _like_probes(self, held: Held | None) -> Iterator[Condition]:
        """A pair costs what two calls of its turn do: one trial of its condition, with no plan."""
        conditions = {condition.name: condition for condition in self.study.conditions}
        for alias in self.aliases:
            for change, name in self.battery.probes.items():
                like = conditions[self.battery.setting(name).names(alias)[0]]
                unplanned = replace(like.settings.procedure, plan=False)
                yield replace(
                    like,
                    name=f"{alias}/{change}",
                    trials=max(
                        0, self.battery.pairs - (held.asked.count((alias, change)) if held else 0)
                    ),
                    settings=replace(like.settings, procedure=unplanned),
                )

    def estimate(self, trials: Mapping[str, int], folder: Path, held: Held | None) -> Estimate:
        study, probes = self._up_to(trials), [c for c in self._like_probes(held) if c.trials]
        found = estimate_study(replace(study, conditions=(*study.conditions, *probes)), folder)
        played = found.trials - sum(c.trials for c in probes)
        return replace(
            found,
            conditions=found.conditions - len(probes),
            trials=played,
            trials_low=played,
            turns=found.turns
            - sum(c.trials * c.settings.rounds * c.settings.seats for c in probes),
        )

    def _counting_on(self, aside: str | None = None) -> OnProgress:
        """One display for every step: trials, with the calls and the time of all steps so far."""
        before, show = self._shown, self.progress

        def update(step: Progress) -> None:
            if aside:
                notes = (f"{step.done:,}/{step.total:,} {aside}", *step.notes)
                step = replace(step, done=before.done, total=before.total, notes=notes)
            calls, seconds = before.calls + step.calls, before.seconds + step.seconds
            self._shown = replace(step, calls=calls, seconds=seconds)
            if show:
                show(self._shown)

        return update

    def _go_on(self, problems: list[str]) -> None:
        if problems:
            self.run.conclude(problems)

    def play(self, trials: Mapping[str, int]) -> None:
        folder = self.run.folder
        self._go_on(
            play_study(self._up_to(trials), folder, self.budget, progress=self._counting_on())
        )
        if self.reader:
            update = self._counting_on("messages read")
            self._go_on(judge_run(folder, self.reader, None, self.budget, update, "messages"))

    def probe(self) -> None:
        for alias in self.aliases:
            for change, setting in self.battery.probes.items():
                only = [f"{alias}/{setting}"]
                asked = Probing(alias, [change], alias, only, self.battery.pairs, self.study, {})
                update = self._counting_on("pairs probed")
                self._go_on(probe_run(self.run.folder, asked, self.budget, None, update)[1])
