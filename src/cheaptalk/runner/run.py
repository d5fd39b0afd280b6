"""Playing what is left of a study."""

import logging
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from cheaptalk.analysis.verdicts.resolution import keep
from cheaptalk.calls.budget import open_budget
from cheaptalk.calls.caller import Caller, Progress
from cheaptalk.calls.registration import note_code, silent_models, with_results
from cheaptalk.models.access import find_access
from cheaptalk.models.spec import ModelSpec
from cheaptalk.players.registry import code_of, connect
from cheaptalk.runner import deciding
from cheaptalk.runner.estimate import Forecast
from cheaptalk.runner.measuring import catch_up, settle_leaks
from cheaptalk.runner.remaining import Remaining, register
from cheaptalk.runner.trials import Trials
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
    with write_run(folder) as store:
        with store.transaction():
            study, until, claims = deciding.aim(study, store, until_decided)
            everything = register(study, store)
            settle_leaks(store, study, store.conditions())  # A kill may have cut a wave short.
            catch_up(store, study.metrics)
            keep(store, study.name, claims)
            left = [rest for rest in deciding.wanted(everything, until, store)[1] if rest.trials]
            playing = {entry for rest in left for entry in rest.condition.entries}
            code = {entry: code_of(spec) for entry, spec in study.seated.items()}
            note_code(store, code, with_results(store), playing)
            specs = {e: study.models[e] for rest in left for e in study.asked(rest.condition)}
            specs |= until.specs if left else {}
            access = find_access(specs, study.key_folders)
            ceiling = open_budget(store, budget, specs, study.models)
            forecast = Forecast(study, store)
            forecast.calls(left)  # It tries the templates, before anything is paid for.
        problems = []
        if left:
            _warn(left, specs, cluster)
            store.stamp()
            caller = Caller(
                store, specs, access, ceiling, connect, cluster, study.aliases, until.rivals
            )
            caller.done = sum(rest.condition.trials - len(rest.trials) for rest in everything)
            trials = Trials(study, left, caller, forecast, restart_stuck)
            waves = (study, everything, until, caller, trials.play, forecast)
            caller.run(partial(deciding.play_in_waves, *waves), caller.done, 0, progress)
            if trials.metric_fault:
                raise trials.metric_fault
            problems = caller.problems()
        if unplayed := deciding.stop_the_decided(store, everything, until):
            return [*problems, until.unfinished(unplayed)]
        return silent_models(store, study.seated)


def _warn(left: Sequence[Remaining], specs: Mapping[str, ModelSpec], cluster: str | None) -> None:
    if any(rest.templates_differ for rest in left):
        log.warning(
            "The templates have changed since this run began, through an edit or an upgrade. "
            "Conditions that were already played go on with the stored ones; use --out for a run "
            "with the new ones."
        )
    procedures = [rest.condition.settings.procedure for rest in left]
    if any(p.history_rounds and p.memory not in ("history", "both") for p in procedures):
        log.warning("`history_rounds` changes no prompt unless `memory` is history or both.")
    if cluster and not any(spec.provider.api == "local" for spec in specs.values()):
        log.warning("--cluster is not used: only local: models run on a cluster.")
