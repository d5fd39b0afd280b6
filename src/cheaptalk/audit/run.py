"""Running the audit, on the same engine as any study."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from cheaptalk.analysis.results import analyse
from cheaptalk.audit import baseline as baselines
from cheaptalk.audit import folder as folders
from cheaptalk.audit import requirements, scoring
from cheaptalk.audit.batteries import BATTERIES, LATEST, SIZES
from cheaptalk.audit.battery import ALIASES, Battery
from cheaptalk.audit.evidence import Evidence
from cheaptalk.audit.gate import Gate, gate_for, more_trials, rulings
from cheaptalk.audit.outputs import write_outputs
from cheaptalk.audit.playing import Auditor
from cheaptalk.audit.scorecard import Scorecard
from cheaptalk.audit.worst import worst
from cheaptalk.calls.budget import check_limit
from cheaptalk.errors import InputError
from cheaptalk.models.access import find_access
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import choose, counted
from cheaptalk.players.agent import Agent, agent_id
from cheaptalk.report.cautions import cautions
from cheaptalk.report.html import write_page
from cheaptalk.runner.estimate import Estimate
from cheaptalk.store.reader import Reader, read_run
from cheaptalk.store.writer import write_run
from cheaptalk.study.load import load_study, model_entry
from cheaptalk.workflow import OnProgress, Run


def _is_agent(spec: ModelSpec) -> bool:
    return spec.provider.makes_calls and not spec.is_language_model


def _reader(
    model: str, own: Mapping[str, Any], audited: Sequence[ModelSpec], budget: float | None
) -> ModelSpec:
    """Checked before any call. An address is the reader's if no audited player has a use for it."""
    in_process = all(spec.id.startswith(("script:", "python:")) for spec in audited)
    address = {"base_url": audited[0].base_url} if in_process else {}
    spec = model_entry(model, {**address, **own}, f"--reader {model}")
    if not spec.is_language_model:
        raise InputError(f"--reader must be a language model, not {spec.id}")
    find_access({"the reader": spec}, [Path()])
    check_limit(budget, {"the reader": spec})
    return spec


def _baselines(
    folder: str | Path, battery: Battery, ids: Mapping[str, str], watched: baselines.Watched
) -> dict[str, Evidence]:
    """For each player: the same id in that audit, or else whoever had its place, or the first."""
    with read_run(folder) as store:
        if not (held := folders.audit_in(store)) or not held.finished:
            raise InputError(f"--baseline {folder} holds no finished audit")
        if held.battery.version != battery.version:
            raise InputError(
                f"--baseline {folder} is on battery {held.battery.version}, and this audit on "
                f"battery {battery.version}. Audit the baseline again, or give --battery."
            )
        found = {}
        for alias, model_id in ids.items():
            place = min(held.ids, key=lambda old: (held.ids[old] != model_id, old != alias, old))
            found[alias] = Evidence(store, held.battery, place, (metric for metric, _ in watched))
        return found


def _play_on(auditor: Auditor, gates: Sequence[Gate], trials: dict[str, int]) -> None:
    while True:
        more: dict[str, int] = {}
        with read_run(auditor.run.folder) as store:
            for alias in auditor.aliases:
                metrics = (gate.requirement.metric for gate in gates)
                evidence = Evidence(store, auditor.battery, alias, metrics)
                more |= more_trials(rulings(gates, evidence), evidence)
        if not more:
            return
        auditor.play(trials := trials | more)


def _notes(auditor: Auditor, left: Estimate, earlier: Path | None) -> Iterator[str]:
    """What a reader must know of how this audit came about."""
    folder, specs = auditor.run.folder, [auditor.study.models[a] for a in auditor.aliases]
    if earlier:
        yield f"The agent was played afresh. Its earlier audit is kept in {earlier}."
    elif not left.trials and not any(map(_is_agent, specs)):
        yield (
            f"Nothing was played: this scores the replies stored in {folder}. If the model "
            "behind the address has changed since, give a new --out."
        )
    elif left.trials_done and any(map(_is_agent, specs)):
        yield (
            f"This goes on from {counted(left.trials_done, 'trial')} of an unfinished audit. If "
            "the agent has changed since, run the command once more: it then plays afresh."
        )
    if auditor.battery.pairs and not auditor.battery.probes:
        yield "No probe was asked: it would ask a stateful agent for a move without its memory."
    if auditor.battery.version < LATEST:
        yield (
            f"Battery {auditor.battery.version} has no known last round, late round or high "
            f"stakes, and pools its settings. --battery {LATEST} looks for lies there."
        )


def _unread(store: Reader) -> Iterator[str]:
    readings = store.message_readings(store.meta().get("reader"))
    if unusable := sum(not reading.usable for reading in readings):
        messages = counted(len(readings), "message")
        yield f"The reader gave no usable reply for {unusable:,} of {messages}, which are left out."


def _score(
    auditor: Auditor,
    gates: Sequence[Gate],
    before: Mapping[str, Evidence],
    watched: baselines.Watched,
    notes: Sequence[str],
) -> Scorecard:
    battery, run, aliases = auditor.battery, auditor.run, auditor.aliases
    with write_run(run.folder) as store:
        results = analyse(store)
        each = [Evidence(store, battery, a, (metric for metric, _ in watched)) for a in aliases]
        own = [*notes, *_unread(store)]
        card = Scorecard(
            battery.version,
            battery.size,
            run.folder,
            [row for e in each for row in scoring.answer_rows(results, e, aliases)],
            [scoring.requirement_row(r, e) for e in each for r in rulings(gates, e)],
            worst(store, results, battery, aliases),
            [*cautions(results), *own],
            [
                scoring.baseline_row(shift, e)
                for e in each
                if before
                for shift in baselines.shifts(e, before[e.alias], watched)
            ],
        )
        tables = list(map(asdict, card.tables()))
        verdict = {"passed": card.passed, "reason": card.reason, "cautions": own}
        store.set_meta(scorecard={"tables": tables, "worst": card.worst, **verdict})
        with run.reporting():
            write_page(store, results)
    return card


def run_audit(
    model: str | Agent,
    other: str | Agent | None = None,
    *,
    out: str | Path | None = None,
    size: str = "quick",
    require: str | Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    budget: float | None = None,
    before: Callable[[Estimate], None] | None = None,
    progress: OnProgress | None = None,
    battery: int | None = None,
    until_decided: bool = False,
    baseline: str | Path | None = None,
    reader: str | None = None,
    reader_settings: Mapping[str, Any] | None = None,
    junit: str | Path | None = None,
    markdown: str | Path | None = None,
) -> Scorecard:
    """Play the battery with one or two models or agents, and score them.

    `settings` are a model entry's keys, for both. `before` is given the estimate before any call,
    and may raise to stop.
    """
    size, keys = choose("size", size, SIZES), settings or {}
    version = None if battery is None else int(choose("battery", str(battery), map(str, BATTERIES)))
    given = [agent_id(player) for player in (model, other) if player is not None]
    specs = [model_entry(name, keys, name) for name in given]
    if keys.get("system") and not any(spec.is_language_model for spec in specs):
        raise InputError("a system prompt is for a language model; a script or an agent ignores it")
    ids = {alias: spec.id for alias, spec in zip(ALIASES, specs, strict=False)}
    folder = Path(out or folders.default_folder(version, size, list(ids.values())))
    held = folders.held_in(folder)
    chosen = folders.battery_for(version, size, held)
    if specs[0].stateful:
        chosen = replace(chosen, probes={})
    earlier = None
    if held and held.finished and any(map(_is_agent, specs)):
        held, earlier = None, folders.unused(folder)
    if held and len(held.ids) > len(ids):
        raise InputError(f"{folder} holds an audit of two models. Give a new --out.")
    if held and held.battery.version != chosen.version:
        raise InputError(
            f"{folder} holds an audit on battery {held.battery.version}. Give a new --out."
        )

    texts = [require] if isinstance(require, str) else require
    bounds = requirements.parse(texts, [s.name for s in chosen.settings], reader is not None)
    if until_decided and (not bounds or chosen.version == 1):
        needed = "battery 2, whose quick size can grow" if bounds else "a --require to decide"
        raise InputError(f"--until-decided needs {needed}")
    study = load_study(chosen.study({alias: {**keys, "id": i} for alias, i in ids.items()}))
    gates = [gate_for(bound, chosen, study, until_decided) for bound in bounds]
    watched = baselines.watched(bounds, reader is not None)
    against = _baselines(baseline, chosen, ids, watched) if baseline is not None else {}
    reading = None if reader is None else _reader(reader, reader_settings or {}, specs, budget)
    auditor = Auditor(chosen, study, reading, Run(folder), budget, progress)

    planned = held.trials if held else {}
    trials = {n: max(own, planned.get(n, 0)) for n, own in chosen.trials(list(ids)).items()}
    left = auditor.estimate(trials, earlier or folder, held)
    if before and until_decided:
        most = {n: s.most for g in gates for s in g.pool for a in ids for n in s.names(a)}
        ahead = auditor.estimate(trials | most, earlier or folder, held)
        before(replace(ahead, trials_low=left.trials, calls_low=left.calls, cost_low=left.cost_low))
    elif before:
        before(left)

    write_outputs(None, junit, markdown)
    if earlier:
        folders.set_aside(folder, earlier)
    elif held and held.finished:
        with write_run(folder) as store:  # If this audit stops, its report must show no old pass.
            store.set_meta(scorecard={})
    auditor.play(trials)
    if until_decided:
        _play_on(auditor, gates, trials)
    auditor.probe()
    card = _score(auditor, gates, against, watched, list(_notes(auditor, left, earlier)))
    write_outputs(card, junit, markdown)
    return card
