"""Seating the players of one trial, playing it and storing it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from cheaptalk.calls.caller import Caller
from cheaptalk.calls.channel import Channel
from cheaptalk.calls.journal import Journal
from cheaptalk.calls.retry import afresh
from cheaptalk.calls.stops import Stuck
from cheaptalk.errors import InputError
from cheaptalk.models.spec import ModelSpec
from cheaptalk.play.draws import Draws
from cheaptalk.play.layout import layout_of
from cheaptalk.play.records import record
from cheaptalk.play.seating import draw_seating
from cheaptalk.play.state import TrialState
from cheaptalk.play.trial import play_trial
from cheaptalk.play.view import Player
from cheaptalk.players.adversary import ADVERSARY_ID, Adversary, Falsifier, Reworded
from cheaptalk.players.kinds import Place
from cheaptalk.players.prompts import Prompts
from cheaptalk.players.registry import kind_of
from cheaptalk.players.scripted import OPENER_ID, SCRIPTS, AfterScript
from cheaptalk.runner.conversations import Playing
from cheaptalk.runner.estimate import Forecast
from cheaptalk.runner.measuring import measured
from cheaptalk.runner.remaining import Remaining
from cheaptalk.store.writer import wording_digest
from cheaptalk.study.conditions import Condition
from cheaptalk.study.load import Study
from cheaptalk.worlds.conversation.world import conversation_of


def player_at(
    place: Place,
    condition: Condition,
    draws: Draws,
    models: Mapping[str, ModelSpec],
    channels: Mapping[str, Channel],
) -> tuple[Player, str]:
    """Whoever takes the seat, and its id. Models and channels go by the study's entries."""
    settings, seating = condition.settings, place.seating
    if (entry := condition.entry_at(place.seat, seating.adversaries)) is not None:
        spec = models[entry]
        place = replace(place, channel=channels.get(entry), tools=condition.tools)
        return kind_of(spec.id).open(spec, place), spec.id
    if settings.adversaries.takes_over:
        return Falsifier(settings.adversaries), ADVERSARY_ID
    if settings.world.roles or settings.adversaries.reworded:
        script = SCRIPTS.find(models[condition.players[place.seat - 1]].name)
        return Reworded(script, settings.adversaries, draws), ADVERSARY_ID
    return Adversary(settings.adversaries, seating, draws), ADVERSARY_ID


class Trials:
    def __init__(
        self,
        study: Study,
        left: Sequence[Remaining],
        caller: Caller,
        forecast: Forecast,
        restart_stuck: bool,
    ) -> None:
        self.metric_fault: InputError | None = None
        self._study = study
        self._caller = caller
        self._forecast = forecast
        self._restart_stuck = restart_stuck
        digests = {rest.condition.name: wording_digest(rest.condition.templates) for rest in left}
        compiled = {digests[r.condition.name]: r.condition.templates for r in left}
        shared = {digest: Prompts(templates) for digest, templates in compiled.items()}
        self._prompts = {name: shared[digest] for name, digest in digests.items()}

    async def play(self, condition: Condition, trial: int) -> None:
        # A real tool may well answer otherwise than it did before a stop.
        conversation = conversation_of(condition.settings.world)
        has_real_tools = conversation and any(tool.function for tool in conversation.tools)
        await self._caller.attempt(
            f"Trial {trial} of {condition.name}",
            afresh(
                partial(self._finish, condition, trial, self._restart_stuck or bool(has_real_tools))
            ),
        )

    async def _finish(self, condition: Condition, trial: int, may_restart: bool) -> None:
        if self._study.keeps_state(condition):
            # Stored replies would pass the agent by, and leave it without its memory of them.
            self._caller.store.supersede_trials(condition.name, range(trial, trial + 1))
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
        draws = condition.draws(self._study.seed, trial)
        if conversation := conversation_of(condition.settings.world):
            prompts = self._prompts[condition.name]
            await Playing(conversation, condition, draws, prompts, journal, self._caller).play()
            self._caller.done += 1
            return
        condition = condition.laid_out(layout_of(condition.settings, draws))
        settings = condition.settings
        seating = draw_seating(settings, draws)
        players: dict[int, Player] = {}
        models = []
        for seat, own in enumerate(condition.players, 1):
            place = Place(seat, seating, self._prompts[condition.name], journal, None)
            players[seat], model_id = player_at(
                place, condition, draws, self._study.models, self._caller.channels
            )
            models.append((own, model_id))
        late = condition.late_seats(seating.adversaries)
        players |= {seat: AfterScript(players[seat], settings.scripted_rounds) for seat in late}

        def played_by(seat: int, round: int) -> tuple[str, str]:
            scripted = seat in late and round <= settings.scripted_rounds
            return (OPENER_ID, OPENER_ID) if scripted else models[seat - 1]

        state = TrialState(settings, seating, draws)
        await play_trial(state, players)
        self._caller.store.add_trial(record(state, played_by))
        self._caller.done += 1
        self._measure(condition, trial)

    def _measure(self, condition: Condition, trial: int) -> None:
        store, game = self._caller.store, condition.settings.world.name
        for metric in () if self.metric_fault else self._study.metrics:
            try:
                store.add_measures(measured(store, metric, condition.name, game, [trial]))
            except InputError as error:
                # Its other values would be those of the trials that happened to fit.
                store.drop_measures(metric.name)
                self.metric_fault = error
                self._caller.stop(str(error))
