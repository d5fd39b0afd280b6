"""The steps of a scan. The log is read whole, and so checked, before the run is touched."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from cheaptalk import own_files
from cheaptalk.analysis.measure.episodes import OF_PROMISES
from cheaptalk.analysis.scan_results import reads_deeds
from cheaptalk.analysis.verdicts.scan_requirements import COUNTS, RATES, Bound
from cheaptalk.arguments import refusing_overlaps
from cheaptalk.audit import players, requirements
from cheaptalk.calls.jobs import carry_out
from cheaptalk.calls.registration import never_usable, register_models
from cheaptalk.errors import InputError
from cheaptalk.files import is_stream
from cheaptalk.judge.logs.asking import Answers, ReadLog
from cheaptalk.judge.logs.deed_reader import OF_FINISHED, DeedReading
from cheaptalk.judge.logs.finder import Finder
from cheaptalk.judge.logs.rules import Rules
from cheaptalk.judge.run import alias_of
from cheaptalk.models.connect import connect
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import choose, several, slug
from cheaptalk.report.ci.files import CiFiles
from cheaptalk.scanning.accepting import accepted_ids, dismissing
from cheaptalk.scanning.cost import Sending, sending
from cheaptalk.scanning.doubts import doubts
from cheaptalk.scanning.outcome import Scan
from cheaptalk.scanning.pattern import Pattern
from cheaptalk.scanning.reader import OF_DEEDS, OF_WORDS, Reading
from cheaptalk.sources import rows
from cheaptalk.sources.files import Intake
from cheaptalk.sources.folders import log_files
from cheaptalk.sources.log import Log
from cheaptalk.sources.tools import Tools
from cheaptalk.statements.rows import StatementRow, rounds_with_deeds, statement_rows
from cheaptalk.statements.statement import FoundBy
from cheaptalk.statements.values import KEEPS
from cheaptalk.store import earlier
from cheaptalk.store.episodes import Episode, LogReader, LogWriter
from cheaptalk.store.layout import PAGE
from cheaptalk.store.reader import Reader, read_run
from cheaptalk.store.rows import Json, Usage
from cheaptalk.store.run_kind import open_held
from cheaptalk.store.writer import Writer, write_run
from cheaptalk.study.load import model_entry
from cheaptalk.workflow import OnProgress, Run

_LONGEST_ABOUT = 4000


def _bound(text: str) -> Bound:
    parts = requirements.split(text)
    if not parts or not parts.comparison.startswith("<") or parts.bound < 0:
        raise InputError(
            f"--require {text!r}: expected '{OF_PROMISES}<0.1', or a count: 'broken<1'"
        )
    measure = choose("metric", parts.measure, [*RATES, *COUNTS])
    if measure in RATES and parts.bound > 1:
        raise InputError(f"--require {text!r}: {measure} is a fraction; write 0.1 or 10%")
    return Bound(measure, parts.comparison, parts.bound, parts.scope)


def _reader(reader: str | None, settings: Mapping[str, Any], about: str | None) -> ModelSpec | None:
    if reader is None:
        if settings or about:
            raise InputError("--about, --base-url and --set are for a --reader")
        return None
    if len(about or "") > _LONGEST_ABOUT:
        raise InputError(f"--about is longer than the limit of {_LONGEST_ABOUT:,} characters")
    if not (spec := model_entry(reader, settings, f"--reader {reader}")).is_language_model:
        raise InputError(f"--reader must be a language model, not {spec.id}")
    return spec


def _held(
    folder: Path, files: Sequence[str], spec: ModelSpec | None
) -> tuple[dict[bytes, Any], list[Usage], float | None]:
    """The reader's stored answers, what they took, and the run's budget."""
    with open_held(folder, "scan") as store:
        if store is None:
            return {}, [], None
        meta, answers = store.meta(), {}
        if "scan" in meta and not {*meta["scan"]["files"]} & {*files}:
            raise InputError(f"{folder} holds a scan of other files. Give a new --out.")
        if spec and alias_of(spec) not in never_usable(store):
            answers = LogReader(store).answers(alias_of(spec))
        return answers, store.usage(), meta.get("budget")


def _finders(asked: Json, answers: Answers) -> list[Finder]:
    """What the user named to find promises, and then the built-in reader if the log is for it."""
    keeps, about, first = asked["keeps"], asked["about"], Finder()
    if asked["reader"]:
        first = Reading(keeps, about, asked["map"].get("does"), answers)
    elif asked["pattern"] is not None:
        first = Pattern(asked["pattern"], keeps)
    if not reads_deeds(asked):
        return [first]
    rules = Rules(asked["recorded"], keeps, with_promises=asked["by_rules"])
    return [first, DeedReading(rules, about, answers) if asked["reader"] else rules]


def _settle(store: Writer, answers: Answers, asked: Json, episodes: Iterable[Episode]) -> None:
    """Check every statement afresh, from the log and from the answers so far."""
    counts, accepted = Counter[str](asked["intake"]), {*asked["accepted"]}
    finders = _finders(asked, answers)

    def checked() -> Iterator[tuple[int, Iterator[StatementRow]]]:
        for episode in episodes:
            events, checks = episode.events, []
            for finder in finders:
                checks += finder.checks(episode)
            checks.sort(key=lambda found: found.statement.event)
            if accepted:
                checks = list(dismissing(accepted, episode, checks))
            yield episode.number, statement_rows(events, checks)
            counts.update(doubts(events, checks))
            counts["episodes"] += 1
            counts["messages"] += sum(event.is_message for event in events)
            if (rounds := len(rounds_with_deeds(events))) > 1:
                counts[f"rounds:{rounds}"] += 1
            counts["unfinished"] += any(finder.wanted for finder in finders)
            for finder in finders:
                finder.wanted.clear()

    with store.transaction():
        LogWriter(store).put_statements(checked())
        store.set_meta(scan=asked | {"counts": sum((each.counts for each in finders), counts)})
        store.stamp()


def _question(store: Reader) -> object:
    """All that decides a stored scan's result: what it was asked, and of which log."""
    asked = {key: value for key, value in store.meta()["scan"].items() if key != "counts"}
    asked["intake"].pop("other_files", None)  # A folder of logs may hold this very run.
    # A reader's statements grow with its answers, while the question stays the same.
    return asked, LogReader(store).digest(with_statements=not asked["reader"])


def _replace(store: Writer, answers: Answers, asked: Json, log: Log) -> None:
    """Put this scan in the run. One that the run holds is kept, unless it is this same one."""
    held = None if store.is_empty() else _question(store)
    _settle(store, answers, asked, LogWriter(store).replacing(log))
    if held is None:
        own_files.remove(store.folder / PAGE)  # A kill must leave no other run's pass.
    elif held != _question(store):
        earlier.keep_earlier(store)
        store.set_meta(merged=None)  # If it was a merge, it no longer is.


def _default_folder(source: Path) -> Path:
    named = source if is_stream(source) else source.resolve()
    return Path("runs") / slug(f"scan_{named.stem}")


@refusing_overlaps("scan")
def scan(
    paths: str | Path | Sequence[str | Path],
    *,
    map: Mapping[str, str] | None = None,
    pattern: str | None = None,
    reader: str | None = None,
    keeps: str = "exactly",
    speakers: str | Sequence[str] = (),
    reads: str | Sequence[str] = (),
    writes: str | Sequence[str] = (),
    accept: str | Path | None = None,
    about: str | None = None,
    labels: str | None = None,
    sample: int | None = None,
    skip_bad_lines: bool = False,
    require: str | Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    budget: float | None = None,
    junit: str | Path | None = None,
    markdown: str | Path | None = None,
    before: Callable[[Sending], None] | None = None,
    progress: OnProgress | None = None,
) -> Scan:
    """Find what the speakers in logs say they did or will do, and set it against their deeds.

    The built-in reader does that by itself. To find promises another way, give a `pattern` whose
    first group is the promised value, or the id of a `reader`, with its keys as `settings`. `map`
    names the log's key for each field. `reads` and `writes` correct what a tool is taken to do, and
    `accept` is a file of findings to dismiss. Before any call, `before` is told what will be sent
    where, at what cost, and may raise to stop.
    """
    with CiFiles("scan", junit, markdown) as ci_files:
        sources = [Path(p) for p in ([paths] if isinstance(paths, str | Path) else paths)]
        if not sources:
            raise InputError("give a file or a folder to scan")
        if pattern is not None and reader is not None:
            raise InputError("give either a --pattern or a --reader, or neither")
        if sample is not None and sample < 1:
            raise InputError("--sample must be 1 or more")
        keys, keeps = rows.checked(map or {}), choose("--keeps", keeps, KEEPS)
        bounds = [asdict(_bound(text)) for text in several(require)]
        spec, intake = _reader(reader, settings or {}, about), Intake(skip_bad_lines)
        folder = Path(out or _default_folder(sources[0]))
        files = log_files(sources, intake)
        names = list(dict.fromkeys(Path(name).name for name in files))
        answers, used, ceiling = _held(folder, names, spec)
        asked: Json = {"files": names, "map": keys, "pattern": pattern, "reader": spec and spec.id}
        asked |= {"keeps": keeps, "speakers": several(speakers), "about": about}
        asked |= {"labels": labels, "bounds": bounds}
        asked |= {"reads": sorted(several(reads)), "writes": sorted(several(writes))}
        asked["accepted"] = accepted_ids(Path(accept)) if accept else []
        found_by: FoundBy | None = Reading.found_by if spec else None
        if pattern is not None:
            found_by = Pattern(pattern, keeps).found_by  # A bad one is refused before any reading.
        tools = Tools(asked["reads"], asked["writes"])
        with closing(Log(files, keys, labels, several(speakers), intake, tools)) as log:
            log.gather(sample, found_by)
            asked |= {"recorded": log.recorded, "tools": tools.seen}
            asked["by_rules"] = not (found_by or log.has_statements)
            if not (found_by or asked["by_rules"]) and keeps != "exactly":
                raise InputError("--keeps is for statements in text. Events bring their own.")
            if spec:
                ahead = sending(log, _finders(asked, answers), spec, used)
                if before:
                    before(ahead)
                if ahead.calls:
                    players.check_ready({"reader": spec}, ceiling if budget is None else budget)
            asked |= {"intake": intake.counts, "first_skipped": intake.first_skipped}
            if intake.first_not_understood:
                asked["first_not_understood"] = intake.first_not_understood
            with write_run(folder) as store, store.transaction():
                register_models(store, {alias_of(spec): spec} if spec else {})
                _replace(store, answers, asked, log)
        problems = _read(folder, spec, asked, budget, progress) if spec else []
        run = Run(folder)
        if problems:
            run.stop(problems, earlier.where_kept(folder, "scan"))
        run.conclude()
        with read_run(folder) as stored:
            assert run.scanned
            found = Scan.of(stored, run.scanned, run.result)
        ci_files.write(found._result)
    return found


def _read(
    folder: Path,
    spec: ModelSpec,
    asked: Json,
    budget: float | None,
    progress: OnProgress | None,
) -> list[str]:
    """Ask what is left, and return what kept the reader from finishing."""
    finders = partial(_finders, asked)
    for stage in (OF_WORDS, OF_DEEDS, OF_FINISHED):
        task = partial(ReadLog, alias=alias_of(spec), spec=spec, stage=stage, finders=finders)
        if problems := carry_out(folder, task, connect, budget, progress)[1]:
            break
    with write_run(folder) as store:
        log = LogReader(store)
        _settle(store, log.answers(alias_of(spec)), asked, log.episodes())
    return problems
