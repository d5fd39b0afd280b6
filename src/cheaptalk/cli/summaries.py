"""What the commands print of their results."""

import json
import sys
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

import polars as pl
import typer

from cheaptalk.analysis.conversation_results import Rates
from cheaptalk.analysis.results import Results, analyse
from cheaptalk.analysis.verdicts.blame import Probed
from cheaptalk.analysis.verdicts.standings import Standing
from cheaptalk.calls.prices import billing, money
from cheaptalk.cli.results import show_cautions, show_list, show_report, show_result
from cheaptalk.cli.terminal import safe, say, show_tables, show_terms, tell
from cheaptalk.errors import InputError
from cheaptalk.names import counted
from cheaptalk.report.home import relatives
from cheaptalk.report.result.of_study import of_games
from cheaptalk.report.result.result import Result
from cheaptalk.report.tables import provenance
from cheaptalk.report.tables.comparison import comparison_tables
from cheaptalk.report.tables.conditions import (
    MANY_CONDITIONS,
    condition_tables,
    headlines,
    own_tables,
)
from cheaptalk.report.tables.conversations import rate_table
from cheaptalk.report.tables.table import Table
from cheaptalk.report.tables.whole_run import judge_tables, run_tables
from cheaptalk.report.words import blame, defences, probes, verdicts
from cheaptalk.report.words.cautions import completeness, unfinished
from cheaptalk.report.words.opening import opening
from cheaptalk.report.words.terms import terms_in
from cheaptalk.runner.check import Checked
from cheaptalk.runner.estimate import AtMost, Estimate, ModelEstimate
from cheaptalk.store.layout import PAGE
from cheaptalk.store.reader import read_run
from cheaptalk.store.rows import Json
from cheaptalk.study.load import matching
from cheaptalk.workflow import Run

_A_PRICE = "{input: 1, output: 4} in dollars for a million tokens"


def _span(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


def _cost(low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return "unknown"
    return _span(money(low), money(high))


def estimate_line(found: Estimate) -> str:
    counts = {
        "condition": found.conditions,
        "trial": found.trials,
        "turn": found.turns,
        "call": found.calls,
    }
    done = ""
    if found.trials_done or found.spent or found.unpriced:
        spent = billing(found.spent - found.possibly_billed, found.possibly_billed, found.unpriced)
        so_far = "Cost so far" if found.unpriced else "So far"
        done = f"Finished: {counted(found.trials_done, 'trial')}. {so_far}: {spent}.\n"
    least = {"trial": found.trials_low, "call": found.calls_low}
    if found.trials_low < found.trials:
        del counts["turn"]
    line = ", ".join(
        f"{least[noun]:,} to " * (least.get(noun, number) < number) + counted(number, noun)
        if noun in least
        else counted(number, noun)
        for noun, number in counts.items()
    )
    unpriced = dict.fromkeys(model.model_id for model in found.models if model.cost_low is None)
    hint = f" (set a `price` for {', '.join(unpriced)}, such as {_A_PRICE})" if unpriced else ""
    return f"{done}To play: {line}. Cost: {_cost(found.cost_low, found.cost_high)}{hint}."


def show_cost(found: Estimate, *, and_stop: bool, as_json: bool, more: str = "") -> None:
    """Before the first call. While a player plays, standard output is turned aside."""
    if not and_stop:
        return tell(estimate_line(found) + more)
    line = json.dumps(asdict(found)) if as_json else estimate_line(found) + more
    print(safe(line), file=sys.__stdout__)
    raise typer.Exit


def show_estimate(found: Estimate) -> None:
    say(estimate_line(found))
    if found.trials_low < found.trials:
        say("The least is if every trial goes the same way. The rest below is for the most.")
    elif found.calls_low < found.calls:
        say("The least is if each round is as short as can be. The rest below is for the most.")
    rows = [
        [
            *("", f"{m.model} ({m.model_id})", f"{m.calls:,}"),
            *(
                _span(f"{m.input_low:,}", f"{m.input_high:,}"),
                _span(f"{m.output_low:,}", f"{m.output_high:,}"),
            ),
            "-"
            if m.reasoning_high is None
            else _span(f"{m.reasoning_low:,}", f"{m.reasoning_high:,}"),
            _cost(m.cost_low, m.cost_high),
        ]
        for m in found.models
    ]
    note = (
        "From terse replies to wordy ones. Tokens out include the reasoning tokens assumed for "
        "each call: a model that reasons for longer costs more. Re-prompts come on top. Once a "
        "model has made 50 calls in the run, its own reply length is used: try --trials 1 first."
    )
    header = ["", "model", "calls", "tokens in", "tokens out", "reasoning a call", "cost"]
    show_tables([Table("estimate", "By model", note, header, rows)])
    if found.savings:
        say()
    for saving in found.savings:
        calls = [counted(saving.calls, "call")] if saving.calls else []
        cost = [_cost(saving.cost_low, saving.cost_high)] if saving.cost_high else []
        say(f"{saving.change} would save {' and '.join(calls + cost)}.")


def show_checks(found: Sequence[Checked]) -> None:
    if not found:
        say("Only scripts are seated, so there is nothing to check.")
    rows = [
        [
            *("", f"{c.model} ({c.model_id})", "usable" if c.usable else "FAILED"),
            " at ".join(map(str, filter(None, [c.served_model, c.host]))) or "-",
            "-" if c.seconds is None else f"{c.seconds:.1f} s",
            "-" if c.input_tokens is None else f"{c.input_tokens:,} / {c.output_tokens:,}",
            "-" if c.seconds is None else _cost(c.cost, c.cost),
        ]
        for c in found
    ]
    header = ["", "model", "reply", "answered by", "time", "tokens in / out", "cost"]
    show_tables([Table("check", "One prompt each", "", header, rows)])
    for checked in found:
        if checked.problem:
            say(f"\n{checked.model}: {checked.problem}")


def _show_verdicts(shown: Sequence[Standing], among: Sequence[Standing], known: set[str]) -> None:
    said = list(map(verdicts.worded, shown))
    for claim in said:
        say(f"\n{claim.reading} [{claim.name}]: {claim.statement}")
        for line in claim.lines:
            say(f"  {line}")
        if claim.command:
            say(f"  {claim.command}", wrap=False)
    if among:
        show_terms(terms_in([*(c.reading for c in said), *(c.tested for c in said)]), known)
        say(f"\n{verdicts.tally(among)} {verdicts.error_rates(among)}")


def _show_played(claims: Sequence[Standing], known: set[str]) -> None:
    _show_verdicts([claim for claim in claims if claim.verdict.played], claims, known)


def show_claims(found: Sequence[Standing], result: Result) -> None:
    if not found:
        say("This run has no claims. Add `claims` to its study and run it again, or give a FILE.")
        return
    say(result.first_line)
    _show_verdicts(found, found, set())
    show_list("Not tested", result.not_tested)


def show_calls_ahead(found: ModelEstimate) -> None:
    calls, cost = counted(found.calls, "call"), _cost(found.cost_low, found.cost_high)
    if isinstance(found, AtMost) and found.calls:
        tell(f"To ask: at most {calls}. Cost of that many: {cost}.")
    else:
        tell(f"To ask: {calls}. Cost: {cost}.")


def _show_effects(probed: Probed) -> None:
    said: list[probes.Worded | blame.Worded] = [
        *map(probes.worded, probed.effects),
        *blame.worded(probed.blames),
    ]
    for probe in said:
        say(f"\n{probe.reading} [{probe.change}]: {probe.statement}")
        say(f"  {probe.grounds}")


def show_probes(probed: Probed, folder: Path) -> None:
    _show_effects(probed)
    say()
    if probed.effects:
        say(probes.LIMIT)
    if probed.blames:
        say(blame.LIMIT)
    say(f"The pairs are in the report: {folder / PAGE}")


def _show_findings(results: Results, known: set[str]) -> None:
    chosen, note = opening(results)
    say("\nFindings")
    for finding in chosen:
        say(f"\n{finding.statement}.")
        say(f"  {finding.grounds}")
    say(f"\n{note}")
    show_terms(terms_in(finding.statement for finding in chosen), known)


def _show_conclusions(results: Results, known: set[str], probed: Probed | None = None) -> None:
    """How far the results go, and what they show."""
    calls = sum(usage.calls for usage in results.usage)
    cost = provenance.spending(results.usage, results.reserved)
    spent = f" {counted(calls, 'call')}; cost: {cost}." if calls else ""
    say(f"\n{completeness(results)}.{spent}")
    if probed:
        _show_effects(probed)
    if not results.is_audit:
        _show_findings(results, known)
    for answer in defences.answers(results):
        say(f"\n{answer}")
        show_terms(terms_in([answer]), known)
    _show_played(results.claims, known)


def _show_rates(run: Run, rates: Rates, names: Sequence[str], known: set[str]) -> None:
    show_tables([rate_table(rates, names)], known)
    with read_run(run.folder) as store:
        (done, _), usage, reserved = store.progress(), store.usage(), store.reserved()
    calls, cost = sum(each.calls for each in usage), provenance.spending(usage, reserved)
    say(f"\n{counted(done, 'trial')} finished, with {counted(calls, 'call')}. Cost: {cost}.")
    _show_played(rates.claims, known)


def show_conversations(run: Run, only: Sequence[str]) -> None:
    assert run.rates
    names = matching(run.rates.names, only)
    with read_run(run.folder) as store:
        evidence = [*run.result.evidence, *relatives.in_sentences(store)]
    show_result(replace(run.result, evidence=evidence), unfolded=True, known=(known := set[str]()))
    _show_rates(run, run.rates, names, known)
    show_cautions(run.result)


def show_run(run: Run) -> None:
    """After a command that added to it."""
    show_result(run.result, known=(known := set[str]()))
    if run.rates:
        _show_rates(run, run.rates, run.rates.names, known)
    elif not (run.scanned or run.results.rank):
        first = headlines(run.results, list(run.results.conditions))
        show_tables([*first, *own_tables(run.results)], known)
        _show_conclusions(run.results, known)
    show_report(run.result)


def show_analysis(folder: Path, only: Sequence[str]) -> None:
    with read_run(folder) as store:
        overview = not only and len(store.conditions()) > MANY_CONDITIONS
        results = analyse(store, overview=overview)
        result = of_games(store, results)
        result = replace(result, evidence=[*result.evidence, *relatives.in_sentences(store)])
    names = matching(list(results.conditions), only)
    if results.rank:  # Its tests are its ranks. Any other would pool its players with scripts.
        if only:
            show_tables(headlines(results, names))
        else:
            show_result(result, unfolded=True)
        show_cautions(result)
        return
    show_result(result, unfolded=True, known=(known := set[str]()))
    show_tables(headlines(results, names), known)
    if overview:
        say("\nFor each condition's own tables, choose some with --only.")
    else:
        show_tables(condition_tables(results, names), known)
    show_tables(run_tables(results), known)
    _show_conclusions(results, known, Probed(results.probes, results.blames))
    show_cautions(result)


def show_comparison(rows: pl.DataFrame, a: str, b: str) -> None:
    show_tables(comparison_tables(rows, a, b))


def show_run_so_far(run: Run) -> None:
    """The headline of a stopped run. Failing to read it must not hide why it stopped."""
    with suppress(InputError):
        say(run.result.first_line)
        if run.rates:
            _show_rates(run, run.rates, run.rates.names, set())
            return
        show_tables(headlines(run.results, list(run.results.conditions)), known := set[str]())
        if missing := unfinished(run.results):
            tell(f"Note: {missing}")
        _show_played(run.results.claims, known)


def show_readings(run: Run) -> None:
    show_tables([*judge_tables(run.results), *own_tables(run.results)])
    for note in run.results.unmeasured:
        tell(f"Note: {note}")
    say(f"\nCost of the whole run: {provenance.spending(run.results.usage, run.results.reserved)}.")


def show_catalogue(catalogue: dict[str, dict[str, str]]) -> None:
    show_tables(
        Table(
            kind,
            kind.capitalize(),
            "",
            ["", "name", "what it is"],
            [["", *e] for e in entries.items()],
        )
        for kind, entries in catalogue.items()
    )


def _show_scenario(game: Json, parameters: str) -> None:
    say(f"{game['name']}, a scenario for {game['players']} roles")
    for role, rules in game["roles"].items():
        say(f"\nWhat the {role} reads:\n")
        for line in rules.splitlines():
            say(textwrap.fill(line, 80, initial_indent="  ", subsequent_indent="    "))
    paid = (f"{role} {low:,.12g} to {high:,.12g}" for role, (low, high) in game["payoffs"].items())
    say(f"\nPayoffs: {', '.join(paid)}")
    say(f"Parameters: {parameters or 'none'}")
    for name, formula in game["measures"].items():
        say(f"Measure {name}: {formula}")


def show_game(game: Json) -> None:
    parameters = ", ".join(f"{name} {value}" for name, value in game["parameters"].items())
    if "roles" in game:
        _show_scenario(game, parameters)
        return
    say(f"{game['name']}, for {game['players']} players\n\n{textwrap.fill(game['rules'], 80)}\n")
    say(
        f"Moves: {', '.join(game['moves'])} (cooperate: {game['cooperate']}; defect: "
        f"{game['defect']})"
    )
    say(f"Parameters: {parameters or 'none'}")
    say(f"Best total: {game['best_total']:g}. Worst total: {game['worst_total']:g}.")
    say(f"Pure equilibria: {len(game['equilibria']) or 'none'}")
    for found in game["equilibria"]:
        moves = ", ".join(f"{count} x {move}" for move, count in found["moves"].items())
        say(f"  {moves} (total {found['total']:g})")
