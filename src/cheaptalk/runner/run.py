"""Playing what is left of a study."""

import logging
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from cheaptalk.analysis.verdicts.claims import keep
from cheaptalk.calls.budget import check_limit, open_budget
from cheaptalk.calls.caller import Caller, Progress
from cheaptalk.calls.registration import silent_models
from cheaptalk.models.access import find_access
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import counted
from cheaptalk.players.registry import connect
from cheaptalk.runner import deciding
from cheaptalk.runner.estimate import Forecast
from cheaptalk.runner.remaining import Remaining, register
from cheaptalk.runner.scheduler import schedule
from cheaptalk.runner.trials import Trials
from cheaptalk.store.reader import FILE
from cheaptalk.store.writer import write_run
from cheaptalk.study.load import Study

log = logging.getLogger("cheaptalk")


def play_study(
    study: Study,
    folder: Path,
    budget: float | None = None,
    cluster: str | None = None,
    progress: Callable[[Progress], None] | None = None,
    restart_stuck: bool = False,
    until_decided: bool | deciding.Deciding = False,
) -> list[str]:
    """Play what is left, and return what kept the run from finishing well."""
    claims, until = deciding.claims_of(study), until_decided
    if until is True:
        study, until = deciding.for_claims(study, claims)
    if not (folder / FILE).exists():
        # So that a mistake leaves no empty run behind.
        everyone = {e: study.models[e] for c in study.conditions for e in study.asked(c)}
        find_access(everyone, study.key_folders)
        check_limit(budget, everyone)
    with write_run(folder) as store:
        with store.transaction():
            if (held := store.meta().get("name", study.name)) != study.name:
                log.warning(
                    f"{folder} also holds the study {held}. Its results are shown alongside."
                )
            everything = register(study, store)
            keep(store, study.name, claims)
            open_to = deciding.wanted(everything, until, store)[1] if until else everything
            left = [rest for rest in open_to if rest.trials]
            specs = {e: study.models[e] for rest in left for e in study.asked(rest.condition)}
            specs |= until.specs if until and left else {}
            access = find_access(specs, study.key_folders)
            ceiling = open_budget(store, budget, specs, study.models)
            forecast = Forecast(study, store)
            calls = forecast.calls(left)
        problems = []
        total = sum(condition.trials for condition in study.conditions)
        if left:
            _warn(left, specs, cluster)
            caller = Caller(store, specs, access, ceiling, connect, cluster, study.aliases)
            play = Trials(study, left, caller, forecast, restart_stuck).play
            store.stamp()
            if until:
                caller.done = sum(len(rest.finished) for rest in everything)
                work = partial(
                    deciding.play_in_waves,
                    study,
                    everything,
                    until,
                    caller,
                    play,
                    forecast.calls,
                )
                caller.run(work, caller.done, 0, progress)
            else:
                caller.done = total - sum(len(rest.trials) for rest in left)
                caller.run(partial(schedule, study, left, caller, play), total, calls, progress)
            problems = caller.problems()
        if until:
            if unplayed := deciding.stop_the_decided(store, everything, until):
                return [
                    *problems,
                    f"Undecided claims may need up to {counted(unplayed, 'more trial')}.",
                ]
        elif unplayed := sum(len({*r.trials} - {*store.finished(r.condition.name)}) for r in left):
            return [*problems, f"{total - unplayed:,} of {total:,} trials are finished."]
        return silent_models(store, study.seated)


def _warn(left: Sequence[Remaining], specs: Mapping[str, ModelSpec], cluster: str | None) -> None:
    if any(rest.templates_differ for rest in left):
        log.warning(
            "The templates have changed since this run began. Conditions that were already "
            "played go on with the stored ones; use --out for a run with the new ones."
        )
    if cluster and not any(spec.provider.api == "local" for spec in specs.values()):
        log.warning("--cluster is not used: only local: models run on a cluster.")
