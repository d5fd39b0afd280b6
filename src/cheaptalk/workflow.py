"""What the API and the command line both do to a run: add to it, analyse it once, and report."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from cheaptalk.analysis.conversation_results import Rates, analyse_conversations
from cheaptalk.analysis.measure.own import unmeasured
from cheaptalk.analysis.results import Analysis, Results, analyse
from cheaptalk.analysis.scan_results import Scanned, analyse_scan
from cheaptalk.analysis.verdicts.blame import Probed, blames
from cheaptalk.analysis.verdicts.matching import matched_claims
from cheaptalk.analysis.verdicts.probes import probe_effects
from cheaptalk.analysis.verdicts.resolution import keep, kept_claims, resolve
from cheaptalk.analysis.verdicts.standings import Standing, standings
from cheaptalk.calls.caller import Progress
from cheaptalk.calls.stops import to_store
from cheaptalk.errors import InputError, Unfinished
from cheaptalk.judge.run import judge_by_rules, judge_run
from cheaptalk.merging.trials import merge_runs
from cheaptalk.names import choose, listed
from cheaptalk.play.settings import DISCLOSURES, TOPOLOGIES
from cheaptalk.probes.prober import Probing
from cheaptalk.probes.run import probe_run
from cheaptalk.report.charts.plotter import Plotter
from cheaptalk.report.charts.sections import sections
from cheaptalk.report.charts.vega import require_drawing
from cheaptalk.report.page.html import (
    page_is_current,
    write_conversations_page,
    write_page,
    write_scan_page,
)
from cheaptalk.report.page.notebook import Picture, ShownAnalysis
from cheaptalk.report.result.conversations.of_run import claims_in, of_conversations
from cheaptalk.report.result.of_scan import of_scan
from cheaptalk.report.result.of_study import of_claims, of_games
from cheaptalk.report.result.result import Result
from cheaptalk.report.words.cautions import RANK_STOPS_EARLY, STOPPED_EARLY, edited, unfinished_in
from cheaptalk.runner.estimate import ModelEstimate
from cheaptalk.runner.run import play_study
from cheaptalk.sources.papers.recording import Supplied
from cheaptalk.sources.papers.results import import_files
from cheaptalk.store.layout import FILE
from cheaptalk.store.reader import find_run, read_run
from cheaptalk.store.rows import BY_RULES, Json
from cheaptalk.store.run_kind import kind_of, refuse_unless
from cheaptalk.store.writer import write_run
from cheaptalk.study import chatting
from cheaptalk.study.load import ClaimsSource, Study, load_claims, load_study, model_entry
from cheaptalk.study.schema import AUDITED

OnProgress = Callable[[Progress], None]


class Run:
    """A run's folder, for the length of one command."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.played_nothing = False
        """Whether `play` found every trial stored already."""

    @cached_property
    def results(self) -> Results:
        """The analysis that the report was written from or, if none was written, a new one."""
        with read_run(self.folder) as store:
            return analyse(store)

    @cached_property
    def result(self) -> Result:
        """What the run says as it now stands."""
        with read_run(self.folder) as store:
            if found := self.scanned:
                return of_scan(store, found)
            if store.has_conversations():
                return of_conversations(store, claims_in(store))
            return of_games(store, self.results)

    @cached_property
    def scanned(self) -> Scanned | None:
        """The results, if the run is a scan of logs."""
        with read_run(self.folder) as store:
            return analyse_scan(store) if store.is_scan() else None

    @cached_property
    def rates(self) -> Rates | None:
        """The results, if the run holds conversations."""
        with read_run(self.folder) as store:
            return analyse_conversations(store) if store.has_conversations() else None

    def result_for_ci(self, gated: bool) -> Result:
        """Of a study that has just been played. Only its claims can fail it."""
        notes = [*self.result.cautions, *self.notes]
        claims = self.rates.claims if self.rates else self.results.claims
        claimed = of_claims(claims, notes, gated, self.folder)
        if not self.rates:
            return claimed
        gate: Json = {name: getattr(claimed, name) for name in ("outcome", "status", "cases")}
        tables = [*claimed.tables, *self.result.tables]
        return replace(self.result, **gate, tables=tables, cautions=notes)

    @property
    def analysis(self) -> Analysis:
        if self.rates:
            return ShownAnalysis.of_conversations(self.rates, self.result)
        return found.analysis if (found := self.scanned) else ShownAnalysis.of(self.results)

    @property
    def notes(self) -> list[str]:
        """The cautions that are about this command, and not about the run."""
        if not self.played_nothing:
            return []
        return [
            f"Nothing new was played: these are the results stored in {self.folder}. If a model "
            "or an agent has changed since, give a new --out."
        ]

    def write_report(self, figures: str | Path | None = None, width: str | None = None) -> Path:
        if width is not None and figures is None:
            raise InputError("--width sizes the figures, so it needs --figures")
        with read_run(self.folder) as store:
            if store.is_scan() and figures is not None:
                raise InputError(f"--figures is for games, and {self.folder} holds a scan of logs")
            if figures is not None:
                store.refuse_conversations("--figures")
            if found := self.scanned:
                return write_scan_page(store, found, self.result)
            if store.has_conversations():
                return write_conversations_page(store)
            if "results" not in vars(self):  # From this snapshot, in case the run is playing.
                self.results = analyse(store)
            if figures is not None:
                require_drawing()
                from cheaptalk.report.paper.figures import write_figures

                write_figures(store, self.results, Path(figures), width)
            return write_page(store, self.results)

    def _require_games(self, command: str) -> None:
        if (self.folder / FILE).exists():
            with read_run(self.folder) as store:
                store.refuse_a_scan()
                store.refuse_conversations(f"`{command}`")

    def chart(self, name: str | None) -> Picture:
        self._require_games("chart")
        require_drawing()
        from cheaptalk.report.paper.figures import whole

        plotter = Plotter(self.results)
        charts = {chart.id: chart for group in sections(plotter).values() for chart in group}
        if not charts:
            raise InputError(f"{self.folder} has no results to draw yet")
        chart = charts[choose("chart", name or next(iter(charts)), charts)]
        return Picture(chart.title, whole(plotter, chart).svg())

    @contextmanager
    def reporting(self, problems: Sequence[str] = ()) -> Iterator[None]:
        """Raise `Unfinished` afterwards for `problems`, or if the report cannot be written."""
        try:
            yield
        except (OSError, InputError) as error:
            if isinstance(error, InputError) and not problems:
                raise
            problems = [*problems, f"The report could not be written: {str(error).rstrip('.')}."]
        if problems:
            raise Unfinished("\n".join(problems), self.folder)

    def _note(self, **facts: object) -> None:
        """Store what is new of them. The work is safe without them, so this never fails."""
        with suppress(InputError, Unfinished):
            with read_run(self.folder) as store:
                held = store.meta()
            if new := {key: fact for key, fact in facts.items() if held.get(key, False) != fact}:
                with write_run(self.folder) as writer:
                    writer.set_meta(**new)

    def conclude(self, problems: Sequence[str] = ()) -> None:
        """Store the result, and write the report. An audit or a search stores its own."""
        with self.reporting(problems):
            if not page_is_current(self.folder):
                with read_run(self.folder) as store:
                    kind = kind_of(store)
                if kind in ("study", "scan", "rank"):
                    self._note(result=self.result.as_stored())
                self.write_report()

    def stop(
        self, causes: Sequence[str], more: Sequence[str] = (), hide: Callable[[str], str] = str
    ) -> None:
        """Raise `Unfinished`, once the run and its report say why. `hide` takes out any secret."""
        self.played_nothing = False  # Its result is the stop.
        self._note(stopped=[hide(to_store(cause)) for cause in causes])
        self.conclude([*map(hide, causes), *more])

    def _refuse_another_kind(self, study: Study) -> None:
        """Unless a study of games has been played there too, and so may have trials to finish."""
        if (self.folder / FILE).exists():
            with read_run(self.folder) as store:
                store.refuse_a_scan()
                is_new = store.conditions().keys().isdisjoint(c.name for c in study.all_conditions)
                if is_new or store.has_conversations():
                    refuse_unless(store, "study")

    def watching(self, progress: OnProgress | None) -> OnProgress:
        """For a play that is about to begin. If it reports no step, it has played nothing."""
        self.played_nothing = True

        def noting(step: Progress) -> None:
            self.played_nothing = False
            if progress:
                progress(step)

        return noting

    def play(
        self,
        study: Study,
        budget: float | None,
        cluster: str | None,
        progress: OnProgress | None,
        restart_stuck: bool,
        until_decided: bool,
        gated: bool = False,
    ) -> None:
        self._refuse_another_kind(study)
        if study.has_conversations:
            chatting.warn_if_unguarded(study.models[AUDITED])
        else:
            chatting.warn_of_roles(study.seated.values())
        options = (budget, cluster, self.watching(progress), restart_stuck, until_decided)
        if problems := play_study(study, self.folder, *options):
            self.stop(problems)
        unguarded = study.has_conversations and bool(chatting.unguarded(study.models[AUDITED]))
        self._note(gated=gated, stopped=False, unguarded=unguarded)
        self.conclude()

    def claims(
        self, source: ClaimsSource | None, keep_them: bool
    ) -> tuple[list[Standing], list[str]]:
        """The run's own or those of `source`, and what a reader must know of the run."""
        if keep_them and source is None:
            raise InputError("--keep needs a file of claims")
        with read_run(self.folder) as store:
            self.folder, claims = store.folder, kept_claims(store)
            if source is not None:
                name, written, study = load_claims(source)
                try:
                    settings = {n: c.settings for n, c in store.conditions().items()}
                    claims = resolve(written, settings, store.own_metrics())
                except InputError:
                    if study is None or store.has_conversations():
                        raise
                    claims = matched_claims(load_study(study), store)
            early = RANK_STOPS_EARLY if kind_of(store) == "rank" else STOPPED_EARLY
            notes = [unfinished_in(store), store.stopped_early() and early]
            notes += [*edited(store.meta().get("mixed_code", [])), *unmeasured(store)]
            stood = standings(store, claims)
            if functions := sorted({s.claim.metric for s in stood if s.verdict.metric.declared}):
                notes.append(
                    f"The values of {listed(functions)} are those that `run` last stored. After "
                    "editing a metric, repeat `run`, which plays no trial twice."
                )
            found = stood, [note for note in notes if isinstance(note, str)]
        if keep_them:
            with write_run(self.folder) as writer:
                keep(writer, name, claims)
            self.conclude()
        return found

    def judge(
        self,
        model: str,
        read: str | None,
        ask: Mapping[str, str],
        sample: int | None,
        settings: Mapping[str, Any],
        budget: float | None,
        progress: OnProgress | None,
    ) -> None:
        self.folder = find_run(self.folder)
        self._require_games("judge")
        if model == BY_RULES:
            judge_by_rules(self.folder, read, ask, sample)
            self.conclude()
            return
        spec = model_entry(model, settings, f"the judge {model}")
        self.conclude(judge_run(self.folder, spec, sample, budget, progress, read, ask))

    def probe(
        self,
        asked: Probing,
        budget: float | None,
        before: Callable[[ModelEstimate], None] | None,
        progress: OnProgress | None,
    ) -> Probed:
        self.folder = find_run(self.folder)
        self._require_games("probe")
        probes, problems = probe_run(self.folder, asked, budget, before, progress)
        self.conclude(problems)
        with read_run(self.folder) as store:
            return Probed(probe_effects(store, probes), blames(store, probes))

    def merge(self, sources: Sequence[str | Path]) -> None:
        merge_runs(list(map(find_run, sources)), self.folder)
        self.conclude()

    def add_files(self, paths: Sequence[Path], name: str | None, given: Supplied) -> list[str]:
        self._require_games("import")
        added = import_files(list(paths), self.folder, given, name)
        self.conclude()
        return added


def supplied(
    players: str | Sequence[str] | None,
    topology: str | None,
    disclosure: str | None,
    defect: float | None,
    parameters: Mapping[str, float] | None,
) -> Supplied:
    """What a user says of files to import, checked."""
    if defect is not None and not 0 <= defect <= 1:
        raise InputError(f"--defect must be from 0 to 1, not {defect}")
    if isinstance(players, str):
        players = [player.strip() for player in players.split(",")]
    if players is not None and not all(players):
        raise InputError("--players must name a model for every seat")
    return Supplied(
        tuple(players) if players else None,
        topology and choose("topology", topology, TOPOLOGIES),
        disclosure and choose("disclosure", disclosure, DISCLOSURES),
        defect,
        dict(parameters or {}),
    )
