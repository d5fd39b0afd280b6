"""Playing a rank, on the same engine as any study."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from cheaptalk.analysis.ranking.lineup import Lineup, lineup_in
from cheaptalk.arguments import refusing_overlaps
from cheaptalk.audit.players import check_ready
from cheaptalk.audit.secrets import Secrets, WordWatch
from cheaptalk.errors import Unfinished
from cheaptalk.judge.rules import read_by_rules
from cheaptalk.names import several
from cheaptalk.players.agent import Agent, agent_id
from cheaptalk.ranking.outcome import Ranking
from cheaptalk.ranking.plan import RankOptions, RankPlan, plan_rank
from cheaptalk.ranking.waves import Waves
from cheaptalk.report.ci.files import CiFiles
from cheaptalk.runner.estimate import Estimate, estimate_study
from cheaptalk.runner.run import play_study
from cheaptalk.store.writer import Writer, write_run
from cheaptalk.study.chatting import warn_of_roles
from cheaptalk.study.load import StudySource
from cheaptalk.workflow import OnProgress, Run


class RankUnfinished(Unfinished):
    """With the ranks as far as they go."""

    ranking: Ranking


class _Words:
    """Reads the players' messages with no call, as an audit does. A system prompt is a secret."""

    def __init__(self, plan: RankPlan) -> None:
        self._lineup = plan.lineup
        self._watch: WordWatch | None = None

    def note(self, store: Writer) -> None:
        aliases = self._lineup.players
        if not self._watch:
            models = (model for alias, model in store.models().items() if alias in aliases)
            prompts = [model["system"] for model in models if model.get("system")]
            self._watch = WordWatch(aliases, Secrets((), prompts), silence=True)
        self._watch.note(store)
        read_by_rules(store)


def _put(store: Writer, lineup: Lineup) -> None:
    if lineup_in(store) != lineup:
        with store.transaction():
            store.drop_meta("result")
            store.set_meta(rank=lineup.model_dump(mode="json"))


def _play(plan: RankPlan, budget: float | None, progress: OnProgress | None) -> list[str]:
    """Gives what kept it from finishing."""
    with write_run(plan.folder) as store:
        _put(store, plan.lineup)
    words = _Words(plan)
    until = Waves(plan, words.note).deciding()
    problems = play_study(plan.study, plan.folder, budget, None, progress, until_decided=until)
    with write_run(plan.folder) as store:
        words.note(store)
        if not problems:
            finished = tuple(dict.fromkeys([*plan.lineup.finished, *plan.named]))
            _put(store, plan.lineup.model_copy(update={"finished": finished}))
            store.drop_meta("stopped")
    return problems


def _ranking(run: Run) -> Ranking:
    results = run.results
    result = replace(run.result, cautions=[*run.result.cautions, *run.notes])
    return Ranking(
        run.folder,
        results.analysis.ranks.to_dicts(),
        results.analysis.pairs.to_dicts(),
        sum(usage.calls for usage in results.usage),
        list(result.cautions),
        result,
    )


def _concluded(plan: RankPlan, budget: float | None, progress: OnProgress | None) -> Ranking:
    run = Run(plan.folder)
    if problems := _play(plan, budget, run.watching(progress)):
        try:
            run.stop(problems)
        except Unfinished as stop:
            so_far = RankUnfinished(str(stop), plan.folder)
            so_far.ranking = _ranking(run)
            raise so_far from None
    run.conclude()
    return _ranking(run)


@refusing_overlaps("rank")
def rank(
    players: str | Sequence[str | Agent],
    *,
    study: StudySource | None = None,
    by: str | None = None,
    top: int | None = None,
    size: str = "quick",
    only: str | Sequence[str] = (),
    until_decided: bool = False,
    settings: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    budget: float | None = None,
    before: Callable[[Estimate], None] | None = None,
    progress: OnProgress | None = None,
    junit: str | Path | None = None,
    markdown: str | Path | None = None,
) -> Ranking:
    """Rank models or agents on each trait, and seat them together to see who exploits whom.

    `top` drops the players that cannot be among the best by the trait `by`. `settings` are a model
    entry's keys, for all. `before` is given the estimate before any call, and may raise to stop.
    """
    with CiFiles("rank", junit, markdown) as ci_files:
        options = RankOptions(
            players=[players] if isinstance(players, str) else list(map(agent_id, players)),
            keys=settings or {},
            study=study,
            by=by,
            top=top,
            size=size,
            only=several(only),
            until_decided=until_decided,
            out=out,
        )
        plan = plan_rank(options)
        ahead = estimate_study(plan.study, plan.folder, Waves(plan, _Words(plan).note).deciding())
        if before:
            before(ahead)
        if ahead.calls:
            check_ready(plan.study.seated, budget, plan.study.key_folders)
        warn_of_roles(plan.study.seated.values())
        found = _concluded(plan, budget, progress)
        ci_files.write(found._result)
    return found
