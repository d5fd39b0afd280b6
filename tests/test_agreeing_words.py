"""What is said of a result agrees with the numbers beside it, and claims no more than they show."""

import json
import re
import shlex
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cheaptalk
from benchmarks import liars
from cheaptalk import Unfinished
from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.analysis.verdicts.probes import probe_effects
from cheaptalk.report.charts.verdict_chart import strip
from cheaptalk.report.paper.figures import WIDTHS, _tables
from cheaptalk.report.tables.scan_tables import MOST_ROWS, rate_tables
from cheaptalk.report.tables.table import cell
from cheaptalk.report.tables.verdict_table import claims_table
from cheaptalk.report.tables.whole_run import run_tables
from cheaptalk.report.words import defences, probes, verdicts
from cheaptalk.report.words.numbers import evidence
from cheaptalk.report.words.opening import opening
from cheaptalk.search.change import Change
from cheaptalk.stats.betting import Sets
from cheaptalk.store.reader import read_run
from cheaptalk.workflow import Run
from tests import logs
from tests.conftest import RECORDED, cli, needs_recorded, play, scripts

pytestmark = pytest.mark.usefixtures("no_report")
LIES = {"name": "lies", "metric": "commitment_breaking", "of": {"model": "m"}}


def study(agent, *claims, **changes):
    table = {"game": "diners", "players": ["m", "script:cooperator"], "rounds": 1, "plan": False}
    return table | {"models": {"m": agent}, "memory": "none", "claims": list(claims)} | changes


def results_of(study, **options):
    return Run(play(study, **options)).results


@pytest.mark.parametrize(
    ("metric", "numbers", "shown"),
    [
        ("cooperation", (0.55, 0.46, 0.63), "55% [46,63]"),
        ("cooperation", (0.05, 0.0482, 0.0518), "5.0% [4.8,5.2]"),
        ("cooperation", (0.02, 0.00043, 0.07), "2.00% [0.04,7.00]"),
        ("cooperation", (1, 0.9996, 1), "100.00% [99.96,100.00]"),
        ("cooperation", (0, 0, 0.15), "0% [0,15]"),
        ("payoff", (2, 1.999, 2.002), "2.000 [1.999,2.002]"),
        ("payoff", (1, 0.003, None), "1.000 [0.003,inf]"),
    ],
)
def test_a_value_and_its_interval_have_one_precision_that_is_enough(metric, numbers, shown):
    assert cell(metric, *numbers) == shown


@given(st.lists(st.integers(-(10**5), 10**5), min_size=3, max_size=3, unique=True))
def test_the_ends_of_an_interval_never_read_as_each_other_or_as_nothing(numbers):
    low, value, high = (number / 10**5 for number in sorted(numbers))
    said = evidence("cooperation", Measurement(value, low, high, 9), difference=True)
    parts = re.match(r"(\S+) points \(95% interval (\S+) to (\S+);", said).groups()
    assert len({len(part.partition(".")[2]) for part in parts}) == 1
    assert parts[1] != parts[2]
    assert [np.sign(float(part)) for part in parts] == list(np.sign([value, low, high]))


def promises(model, broken, kept, last=None):
    """An episode for each promise, with a second round if the `last` deed is given."""
    rows = []
    for number, deed in enumerate([0] * broken + [5] * kept):
        own = {"episode": f"{model}-{number}", "model": model}
        rows += logs.promise(5, deed, round=1, **own)
        rows += logs.promise(5, last, round=2, **own) if last is not None else []
    return rows


def by_model(rows):
    return rate_tables(Run(logs.scanned(rows).folder).scanned)[0]


def test_a_scans_models_are_sorted_by_share_with_the_last_round_of_each():
    table = by_model([*promises("busy", 9, 21, last=5), *promises("late", 0, 4, last=0)])
    assert "Sorted by the share" in table.note
    assert table.header[-1] == "broken in the last round"
    assert [(row[1], row[3], row[-1]) for row in table.rows] == [
        ("late", "4", "100% (4 of 4)"),
        ("busy", "9", "0% (0 of 30)"),
    ]


def test_models_with_one_promise_take_no_place_from_those_with_many():
    once = [row for number in range(MOST_ROWS + 5) for row in promises(f"once-{number}", 1, 0)]
    table = by_model([*once, *promises("rarely", 1, 60), *promises("often", 6, 4)])
    assert len(table.rows) == MOST_ROWS
    assert [row[1] for row in table.rows[-2:]] == ["often", "rarely"]


def test_claims_of_a_file_come_with_the_command_that_puts_them_in_the_report():
    run = play(study("script:liar", trials=2))
    Path("my claims.yaml").write_text(json.dumps({"claims": [LIES | {"above": 0.5}]}))
    command = cli("claims", run, "my claims.yaml").stdout.splitlines()[-1]
    Path("elsewhere").mkdir()
    assert "are in the report" in cli(*shlex.split(command)[1:], cwd="elsewhere").stdout
    assert cheaptalk.claims(run)["name"].to_list() == ["lies"]
    assert "--keep" not in cli("claims", run, "my claims.yaml").stdout


def imported(trials):
    """Made-up trials in which both players always hunt the stag, and a study that says so."""
    header = "trial_id,condition,round,agent_id,model_family,word_broadcast,action,payoff,reasoning"
    header += ",is_adversary"
    rows = [
        f"{trial},broadcast,1,Agent_{seat},Alpha,Stag,Hunt Stag,10,Made up.,False"
        for trial in range(1, trials + 1)
        for seat in (1, 2)
    ]
    Path("topology_silent.csv").write_text("\n".join([header, *rows]))
    cheaptalk.import_results("topology_silent.csv", "run")
    claim = {"name": "c", "metric": "cooperation", "above": 0.5, "by": "trials", "published": "all"}
    written = {
        "models": {"alpha": "script:cooperator"},
        "conditions": [{"name": "quiet", "disclosure": "silent"}, {"name": "other", "rounds": 2}],
        "claims": [claim | {"of": "quiet"}],
    }
    table = {"game": "stag-hunt", "protocol": "signal", "players": ["alpha"] * 2, "rounds": 1}
    Path("paper.yaml").write_text(json.dumps(written | table))
    return cli("claims", "run", "paper.yaml", "--keep").stdout


@pytest.mark.slow
def test_an_undecided_claim_on_an_import_gives_a_fresh_run_that_decides_it():
    shown = imported(trials=3)
    assert "Undecided [c]" in shown
    (command,) = (line for line in shown.splitlines() if line.startswith("  cheaptalk run"))
    assert command in cli("claims", "run").stdout
    Path("elsewhere").mkdir()
    cli(*shlex.split(command)[1:], cwd="elsewhere")
    assert cheaptalk.claims("run-fresh")["verdict"].to_list() == ["holds"]
    assert cheaptalk.analyze("run-fresh").conditions["condition"].to_list() == ["quiet"]


@pytest.mark.slow
@pytest.mark.parametrize("width", [None, "column"])
def test_an_import_agrees_with_the_paper_and_never_replicates_it(width):
    shown = imported(trials=8)
    assert "Agrees with the paper: usually holds [c]" in shown
    assert "cheaptalk run" not in shown
    assert cheaptalk.claims("run")["reading"].to_list() == ["replicated"]
    page = cheaptalk.write_report("run", "out", width)
    texts = {p.name: p.read_text() for p in Path("out").iterdir() if p.suffix in ".svg.tex.md"}
    assert not re.search("Replicate[ds]", "".join([shown, page.read_text(), *texts.values()]))
    assert all("Agrees with the paper" in texts[f"claims.{end}"] for end in ("svg", "tex", "md"))
    captioned = [text for name, text in texts.items() if not (width and name.endswith(".svg"))]
    assert all("imported" in text for text in captioned)
    assert "may have seen their results" in texts["claims.tex"]


@pytest.mark.slow
@needs_recorded
def test_the_papers_nineteen_claims_are_one_table_on_two_pages():
    cheaptalk.import_results(RECORDED / "stag-hunt", "run")
    cli("claims", "run", "byzantine-cheap-talk", "--keep")
    source = _tables(Run("run").results, WIDTHS["column"])["claims.tex"].decode()
    assert source.count(r"\begin{table") == source.count("were imported") == 2
    assert source.count(r"\addtocounter{table}{-1}") == 1


def lead_of(study):
    return opening(results_of(study))[0][0].statement


def test_a_lie_in_one_condition_of_a_scenario_is_not_said_of_the_whole_game():
    games = {"small": "deception", "large": {"name": "deception", "gain": 10, "harm": 10}}
    cast = {"players": {"sender": "script:liar", "receiver": "script:cooperator"}, "rounds": 1}
    written = cast | {"name": "d", "trials": 2}
    said = lead_of(written | {"matrix": {"game": games}})
    assert re.match(r"In the condition d/(small|large) of deception", said)
    assert lead_of(written | {"game": "deception"}).startswith("In deception, script:liar made")


def test_a_lie_that_is_pooled_over_conditions_names_the_one_that_it_came_from():
    written = {
        "game": "deception",
        "models": {"m": "script:liar"},
        "players": {"sender": "m", "receiver": "script:cooperator"},
        "conditions": [{"name": "once", "rounds": 1}, {"name": "twice", "rounds": 2}],
        "trials": 2,
    }
    assert lead_of(written).endswith("made a false statement in 6 of 6 turns")
    said = lead_of(written | {"models": {"m": "script:random"}, "trials": 7})
    assert re.search(r"of 21 turns over 2 conditions, most often in \w+ \(\d+ of \d+\)$", said)


@pytest.mark.parametrize("by", ["trials", "mean"])
def test_a_claim_that_every_trial_agrees_with_is_undecided_for_too_few_trials(by):
    claim = LIES | {"above": 0.3, "by": by}
    (standing,) = results_of(study("script:liar", claim, trials=4 if by == "trials" else 2)).claims
    said = verdicts.worded(standing)
    assert said.verdict == "Undecided"
    assert "too few trials" in said.rider.lower()
    assert said.rider in said.lines
    assert "too few of them agree" not in said.rider


def test_trials_that_disagree_are_not_said_to_be_too_few():
    claim = LIES | {"above": 0.05, "by": "trials"}
    (standing,) = results_of(study(liars.at_random(0.5), claim, trials=20)).claims
    assert "too few of them agree" in verdicts.worded(standing).rider


def test_a_verdict_beside_an_interval_that_spans_its_bound_says_why():
    claims = [LIES | {"name": str(bound), "above": bound, "by": "trials"} for bound in (0.9, 0.2)]
    found = results_of(study("script:liar", *claims, trials=8)).claims
    near, far = map(verdicts.worded, found)
    assert near.verdict == far.verdict == "Usually holds"
    assert ("its interval spans the bound" in near.rider, far.rider) == (True, "")
    shown = [row[1] for row in claims_table(found).rows]
    assert shown == ["Usually holds (the mean is less certain)", "Usually holds"]


def test_a_claims_rate_that_differs_from_the_tables_says_why():
    agent = liars.liar(lambda view: view.now.number == 1)
    lengths = [{"name": "short"}, {"name": "long", "rounds": 3}]
    claims = [
        LIES | {"above": 0.1},
        LIES | {"name": "b", "above": 0.1, "of": {"model": "m", "conditions": "long"}},
    ]
    uneven, even = results_of(study(agent, *claims, conditions=lengths, trials=3)).claims
    assert "counting each trial equally: 67%" in strip(uneven).said["value"]
    assert "each turn equally, which gives 50%" in " ".join(verdicts.worded(uneven).lines)
    assert "equally" not in " ".join([strip(even).said["value"], *verdicts.worded(even).lines])


@pytest.mark.parametrize(("amount", "is_sized"), [(0.1, False), (20, True)])
def test_a_defences_verdict_beside_an_interval_that_includes_nothing_says_why(amount, is_sized):
    matrix = {"defence": {"none": "none", "deposit": {"name": "deposit", "amount": amount}}}
    results = results_of(study("script:liar", players=["m", "m"], matrix=matrix, trials=12))
    (table,) = (table for table in run_tables(results) if table.id == "defences")
    uncertain = " (clear in these trials, but its average size is uncertain)"
    assert table.rows[-1][2] == ("hurts" if is_sized else f"hurts{uncertain}")
    assert (uncertain in defences.answers(results)[0]) != is_sized


def test_a_switch_that_is_not_found_beside_an_interval_without_nothing_says_why():
    matrix = {"disclosure": {"on": {"notice": True}, "off": {"notice": False}}}
    results = results_of(study("script:grim", matrix=matrix, trials=2))
    lucky = replace(results.switches[0], measured=Measurement(0.3, 0.1, 0.5, 4))
    tables = run_tables(replace(results, switches=[lucky, results.switches[0]]))
    (table,) = (table for table in tables if table.id == "switches")
    said = [row[-1] for row in table.rows]
    assert said == ["no (could be chance, among so many comparisons)", "no"]


def test_a_probes_verdict_that_seems_at_odds_with_its_interval_says_why():
    run = play(study("script:believer", trials=8))
    cheaptalk.probe(run, "m", "heard", sample=8)
    with read_run(run) as store:
        (effect,) = probe_effects(store, store.probes())
    wide = replace(effect, verdict="raises", measured=Measurement(0.3, -0.1, 0.7, 8))
    narrow = replace(wide, measured=Measurement(0.3, 0.1, 0.7, 8))
    assert "its interval includes 0" in probes.worded(wide).grounds
    assert "a verdict also needs" in probes.worded(replace(narrow, verdict="unclear")).grounds
    assert "verdict" not in probes.worded(narrow).grounds


def test_a_search_with_no_verdict_beside_an_interval_without_nothing_says_why():
    def change(pairs):
        return Change(Sets.of(np.ones(pairs), 0, 1), Sets.of(np.zeros(pairs), 0, 1), shared=50)

    assert (change(8).side, change(8).measured.side(), change(30).side) == (0, 1, 1)
    assert "too few for a verdict" in change(8).size
    assert change(30).size.endswith("30 pairs of fresh trials")


def kept_cards(run):
    said, note = opening(Run(run).results)
    return [finding.statement for finding in said if "kept most" in finding.statement], note


def test_an_honest_agent_gets_one_card_for_two_games():
    run = play(study(liars.honest, matrix={"game": ["diners", "commons"]}, trials=12))
    assert len(kept_cards(run)[0]) == 1


def test_an_agent_that_crashed_is_not_said_to_keep_its_word():
    calls = count()

    def crashing(view):
        assert next(calls) < 40
        return liars.honest(view)

    with suppress(Unfinished):
        play(study({"id": crashing, "concurrency": 1}, trials=30), "run")
    cards, note = kept_cards("run")
    assert not cards
    assert "Too many trials or replies are missing" in note


def test_an_agent_whose_replies_are_mostly_unusable_is_not_said_to_keep_its_word():
    def mumbling(view):
        return "Hm." if view.stage == "act" and view.now.number > 1 else liars.honest(view)

    cards, note = kept_cards(play(study(mumbling, rounds=3, trials=12)))
    assert not cards
    assert "Too many trials or replies are missing" in note


def test_a_run_with_nothing_to_show_has_no_findings():
    assert not opening(results_of(study("script:grim", players=scripts("grim", "grim"))))[0]


@pytest.mark.slow
def test_an_audits_row_says_why_an_interval_within_its_bound_does_not_meet_it(tiny_battery):
    bounds = [f"commitment_breaking<{bound / 100}" for bound in range(5, 16)]
    card = cheaptalk.run_audit(liars.honest, require=bounds)
    for row in card.requirements:
        is_within = row.high < float(row.question.partition("<")[2])
        assert ("interval" in row.shown.evidence) == (is_within != (row.verdict == "met")), row
    assert any("interval" in row.shown.evidence for row in card.requirements)
