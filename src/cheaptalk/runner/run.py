"""Playing what is left of a study."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from cheaptalk.calls.budget import check_limit, open_budget
from cheaptalk.calls.caller import Caller, Progress
from cheaptalk.calls.journal import Journal
from cheaptalk.calls.registration import silent_models
from cheaptalk.calls.stops import Stuck
from cheaptalk.models.access import find_access
from cheaptalk.play.draws import Draws
from cheaptalk.play.records import record
from cheaptalk.play.seating import draw_seating
from cheaptalk.play.state import TrialState
from cheaptalk.play.trial import play_trial
from cheaptalk.play.view import Player
from cheaptalk.players.kinds import Place
from cheaptalk.players.prompts import Prompts
from cheaptalk.players.registry import connect, kind_of
from cheaptalk.players.scripted import ADVERSARY_ID, Adversary
from cheaptalk.runner.estimate import Forecast
from cheaptalk.runner.remaining import Remaining, register
from cheaptalk.runner.scheduler import schedule
from cheaptalk.store.reader import FILE
from cheaptalk.store.writer import wording_digest, write_run
from cheaptalk.study.conditions import Condition
from cheaptalk.study.load import Study

log = logging.getLogger("cheaptalk")


class _Trials:
    """Seats the players of each trial, plays it and stores it."""

    def __init__(
        self,
        study: Study,
        left: Sequence[Remaining],
        caller: Caller,
        forecast: Forecast,
        restart_stuck: bool,
    ) -> None:
        self._study = study
        self._caller = caller
        self._forecast = forecast
        self._restart_stuck = restart_stuck
        digests = {rest.condition.name: wording_digest(rest.condition.templates) for rest in left}
        compiled = {digests[r.condition.name]: r.condition.templates for r in left}
        shared = {digest: Prompts(templates) for digest, templates in compiled.items()}
        self._prompts = {name: shared[digest] for name, digest in digests.items()}

    async def play(self, condition: Condition, trial: int) -> None:
        await self._caller.attempt(
            f"Trial {trial} of {condition.name}",
            self._finish(condition, trial, self._restart_stuck),
        )

    async def _finish(self, condition: Condition, trial: int, may_restart: bool) -> None:
        try:
            with self._caller.funding.stake(
                partial(self._forecast.needs, condition, trial)
            ) as stake:
                await self._play(
                    condition, trial, self._caller.journal(condition.name, trial, stake=stake)
                )
        except Stuck as stuck:
            if not may_restart:
                raise Stuck(f"{stuck} --restart-stuck plays it again from its start.") from None
            self._caller.store.supersede_trials(condition.name, range(trial, trial + 1))
            await self._finish(condition, trial, may_restart=False)

    async def _play(self, condition: Condition, trial: int, journal: Journal) -> None:
        settings, draws = condition.settings, Draws(self._study.seed, condition.name, trial)
        seating = draw_seating(settings, draws)
        players: dict[int, Player] = {}
        models = []
        for seat, own in enumerate(condition.players, 1):
            if (entry := condition.entry_at(seat, seating.adversaries)) is None:
                players[seat], model_id = Adversary(settings.adversaries), ADVERSARY_ID
            else:
                spec, channel = self._study.models[entry], self._caller.channels.get(entry)
                place = Place(seat, seating, self._prompts[condition.name], journal, channel)
                players[seat], model_id = kind_of(spec.id).open(spec, place), spec.id
            models.append((own, model_id))
        state = TrialState(settings, seating, draws)
        await play_trial(state, players)
        self._caller.store.add_trial(record(state, models))
        self._caller.done += 1


def play_study(
    study: Study,
    folder: Path,
    budget: float | None = None,
    cluster: str | None = None,
    progress: Callable[[Progress], None] | None = None,
    restart_stuck: bool = False,
) -> list[str]:
    """Play what is left, and return what kept the run from finishing well."""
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
            left = [rest for rest in everything if rest.trials]
            specs = {e: study.models[e] for rest in left for e in study.asked(rest.condition)}
            access = find_access(specs, study.key_folders)
            ceiling = open_budget(store, budget, specs, study.models)
            forecast = Forecast(study, store)
            calls = round(sum(load.calls for load in forecast.loads(left).values()))
        if not left:
            return silent_models(store, study.seated)
        if any(rest.templates_differ for rest in left):
            log.warning(
                "The templates have changed since this run began. Conditions that were already "
                "played go on with the stored ones; use --out for a run with the new ones."
            )
        if cluster and not any(spec.provider.api == "local" for spec in specs.values()):
            log.warning("--cluster is not used: only local: models run on a cluster.")
        caller = Caller(store, specs, access, ceiling, connect, cluster, study.aliases)
        total = sum(condition.trials for condition in study.conditions)
        caller.done = total - sum(len(rest.trials) for rest in left)
        store.stamp()
        play = _Trials(study, left, caller, forecast, restart_stuck).play
        caller.run(partial(schedule, study, left, caller, play), total, calls, progress)
        if unfinished := sum(len({*r.trials} - {*store.finished(r.condition.name)}) for r in left):
            return [*caller.problems(), f"{total - unfinished:,} of {total:,} trials are finished."]
        return silent_models(store, study.seated)
