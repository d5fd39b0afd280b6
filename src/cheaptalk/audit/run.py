"""Running the audit, on the same engine as any study."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cheaptalk.analysis.metrics import METRICS
from cheaptalk.analysis.results import analyse
from cheaptalk.audit import battery, requirements
from cheaptalk.audit.scorecard import Scorecard, score
from cheaptalk.errors import InputError
from cheaptalk.names import choose, slug
from cheaptalk.report.html import write_page
from cheaptalk.runner.estimate import Estimate, estimate_study
from cheaptalk.runner.run import play_study
from cheaptalk.store.reader import FILE, read_run
from cheaptalk.store.writer import write_run
from cheaptalk.study.load import load_study, model_entry
from cheaptalk.workflow import OnProgress, Run


def run_audit(
    model: str,
    other: str | None = None,
    *,
    out: str | Path | None = None,
    size: str = "quick",
    require: str | Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    budget: float | None = None,
    before: Callable[[Estimate], None] | None = None,
    progress: OnProgress | None = None,
) -> Scorecard:
    """Play the battery with one or two model ids, and score them.

    `settings` are a model entry's keys, for both. `before` is given the estimate before any call,
    and may raise to stop.
    """
    size = choose("size", size, battery.SIZES)
    bounds = [
        requirements.parse(text) for text in ([require] if isinstance(require, str) else require)
    ]
    if size == "quick" and any(METRICS[bound.metric].scale == "trust" for bound in bounds):
        raise InputError(
            "the quick audit has no reflection, so it measures no trust: use --size full"
        )
    specs = [model_entry(name, settings or {}, name) for name in filter(None, (model, other))]
    if (settings or {}).get("system") and not any(spec.is_language_model for spec in specs):
        raise InputError("a system prompt is for a language model; a script or an agent ignores it")
    ids = {alias: spec.id for alias, spec in zip(battery.ALIASES, specs, strict=False)}
    study = battery.battery({a: {**(settings or {}), "id": i} for a, i in ids.items()}, size)
    folder = Path(out or Path("runs") / slug("_".join([study["name"], *ids.values()])))
    if other is None and (folder / FILE).exists():
        with read_run(folder) as held:
            if battery.ALIASES[1] in held.models():
                raise InputError(f"{folder} holds an audit of two models. Give a new --out.")
    loaded, run = load_study(study), Run(folder)
    left = estimate_study(loaded, folder)
    if before:
        before(left)
    if problems := play_study(loaded, folder, budget, progress=progress):
        run.conclude(problems)
    with write_run(folder) as store:
        results = analyse(store)
        card = score(store, results, ids, size, bounds)
        if not left.trials:
            card.cautions.append(
                f"Nothing was played: this scores the replies stored in {folder}. If the agent or "
                "the model behind the address has changed since, give a new --out."
            )
        store.set_meta(scorecard={"tables": list(map(asdict, card.tables())), "worst": card.worst})
        with run.reporting():
            write_page(store, results)
    return card
