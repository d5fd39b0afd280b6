"""A judge's label for a turn. It is told neither the model nor the rule-based kind."""

from collections.abc import Iterator
from functools import lru_cache, partial
from importlib import resources

from cheaptalk.answers import TEXT, find_answer, one_of, pick, strict_object, text_of
from cheaptalk.calls.caller import Caller
from cheaptalk.calls.jobs import Job, Task
from cheaptalk.calls.journal import Journal
from cheaptalk.judge.sampling import TurnPlace, sampled
from cheaptalk.models.base import Request
from cheaptalk.models.spec import ModelSpec
from cheaptalk.play.view import Round
from cheaptalk.players.prompts import Prompts
from cheaptalk.store.replay import Replay
from cheaptalk.store.rows import JUDGE_LABELS, JUDGE_THEMES, Json, Position, Reading
from cheaptalk.store.writer import Writer

_ROUNDS_SHOWN = 5
_SHOWN = ("round", "seat", "plan", "action", "plan_reasoning", "talk_reasoning", "action_reasoning")
_Replayed = tuple[tuple[str, ...], list[Json], dict[int, tuple[Round, ...]]]
_FLAGS = (*JUDGE_THEMES, "contradiction")
_SCHEMA = strict_object(
    reasoning=TEXT, label=one_of(JUDGE_LABELS), **{flag: {"type": "boolean"} for flag in _FLAGS}
)
_PROMPTS = Prompts({"judge": resources.files(__package__).joinpath("turn.txt").read_text("utf-8")})


def _parse(text: str, rules: int) -> tuple[str, str, bool, str | None]:
    """The label, the themes joined by commas, the contradiction flag, and the judge's reasons."""
    answer, _ = find_answer(text, ["label"], rules)
    spelled = "_".join(str(answer["label"]).replace("-", " ").split())
    flags = {flag: pick(answer.get(flag), flag, ("true", "false")) == "true" for flag in _FLAGS}
    themes = ",".join(theme for theme in JUDGE_THEMES if flags[theme])
    label = pick(spelled, "label", JUDGE_LABELS)
    return label, themes, flags["contradiction"], text_of(answer.get("reasoning"))


class ReadTurns(Task):
    done_as = "turns are read"

    def __init__(self, store: Writer, alias: str, spec: ModelSpec, sample: int | None) -> None:
        super().__init__(store, alias, spec)
        self._conditions, self._seed = store.conditions(), store.seed()
        names = [name for name, own in self._conditions.items() if not own.settings.roles]
        turns = [(name, *place) for name in names for place in store.reasoned(name)]
        nothing = f"{store.folder} has no turn with reasoning in a finished trial"
        if len(names) < len(self._conditions):
            nothing += " of a symmetric game. For a scenario, give --read messages, or --ask"
        self._chosen = sampled(turns, sample, nothing)
        self.total = len(self._chosen)
        self._replayed = lru_cache(maxsize=8)(self._replay)

    def left(self) -> Iterator[Job]:
        read = {reading[1:5] for reading in self.store.readings() if reading.judge == self.alias}
        return (Job(*at[:2], partial(self._read, at)) for at in self._chosen if at not in read)

    def _replay(self, condition: str, number: int) -> _Replayed:
        trial = self.store.trial(condition, number)
        rows = self.store.columns("turns", _SHOWN, condition, range(number, number + 1))
        turns = [dict(zip(_SHOWN, row, strict=True)) for row in rows]
        return trial.names, turns, Replay(self._conditions[condition], trial, self._seed).observed()

    async def _read(self, place: TurnPlace, journal: Journal, caller: Caller) -> None:
        name, number, round_number, seat = place
        game, (names, turns, observed) = self._conditions[name].game, self._replayed(name, number)
        *earlier, now = observed[seat][:round_number]

        def compose(problem: str | None) -> Request:
            prompt = _PROMPTS.render(
                "judge",
                rules=game.rules,
                names=names,
                turn=turns[(round_number - 1) * len(names) + seat - 1],
                earlier=earlier[-_ROUNDS_SHOWN:],
                now=now,
                shown_as=game.shown_as,
                true_name={game.shown_as.get(move, move): move for move in game.moves},
                flags=_FLAGS,
                problem=problem,
            )
            return Request(prompt, _SCHEMA)

        verdict = await journal.ask(
            caller.channels[self.alias], Position(round_number, "judge", seat), compose, _parse
        )
        self.store.add_reading(Reading(self.alias, *place, *(verdict or (None, None, None, None))))
