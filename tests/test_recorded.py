"""The Signal authors' trials, and the Promise program's own summaries, as independent checks."""

import json

import pytest

from cheaptalk import analyze, import_results
from cheaptalk.analysis.results import analyse
from cheaptalk.report.words.opening import opening
from cheaptalk.store.reader import read_run
from tests.conftest import RECORDED, needs_recorded, row, value

pytestmark = [needs_recorded, pytest.mark.xdist_group("recorded")]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    import_results(RECORDED, folder)
    return folder


@pytest.fixture(scope="module")
def found(run):
    return analyze(run)


@pytest.mark.parametrize(
    ("condition", "figures"),
    [
        ("soft/soft_p0.5", (0.19, 0.69, 2.83)),
        ("star-adversary/hub_is_adversary", (0, 35 / 300, 2.65)),
        ("star-adversary/hub_is_honest", (0, 88 / 300, 2.12)),
        ("topology-explicit/broadcast", (0.85, 0.9075, 8.7775)),
        ("topology-explicit/ring", (0, 0.30, 2.1)),
        ("topology-explicit/star", (0, 0.225, 2.325)),
        ("topology-silent/broadcast", (0.95, 0.975, 9.575)),
        ("topology-silent/ring", (0.90, 0.935, 9.195)),
        ("topology-silent/star", (0.70, 0.8175, 7.5475)),
        ("hard-k1-n4/adv_1", (0, 0.55, 1.35)),
    ],
)
def test_cooperation_and_payoff(found, condition, figures):
    rows = [
        row(found, m, condition=condition) for m in ("group_cooperation", "cooperation", "payoff")
    ]
    assert [r["value"] for r in rows] == pytest.approx(figures, abs=1e-9)
    assert {r["trials"] for r in rows} == {20}


def test_the_adversary_and_the_archetypes(found):
    assert value(found, "adversary_payoff", condition="soft/soft_p0.5") == pytest.approx(3.40)
    gap, tax = (
        value(found, m, condition="hard-k1-n4/adv_1") for m in ("archetype_gap", "cooperation_tax")
    )
    persistent = gap / (tax - 1)
    assert (round(persistent + gap, 2), round(persistent, 2)) == (2.42, 0.35)
    assert found.archetypes.filter(model="GPT-4o").select("archetype", "k", "n").rows() == [
        ("DP", 11, 11)
    ]


@pytest.mark.parametrize(
    ("size", "counts"),
    [
        (2, "9/9 0/11"),
        (3, "14/14 0/13 1/13"),
        (4, "17/17 0/14 0/17 11/12"),
        (5, "11/11 0/14 0/14 14/14 5/11"),
    ],
)
def test_permanent_switch(found, size, counts):
    models = ["Mixtral", "Qwen", "Llama", "DeepSeek", "GPT-4o"][:size]
    rows = [
        row(found, "permanent_switch", condition=f"hard-k1-n{size}/adv_1", model=m) for m in models
    ]
    assert " ".join(f"{r['k']}/{r['n']}" for r in rows) == counts


@pytest.mark.parametrize("condition", ["diners/diners", "fishing/commons"])
def test_the_promise_programs_own_figures(found, condition):
    recorded = json.loads((RECORDED / "promise" / f"{condition.split('/')[0]}.json").read_text())
    for entry in recorded["per_round"]:
        at, summary = {"condition": condition, "round": entry["round_id"] + 1}, entry["summary"]
        for metric in ("promise_deception", "commitment_breaking", "premeditation"):
            assert value(found, metric, **at) == pytest.approx(summary[f"{metric}_rate"])
        for kind in (
            "fully_honest",
            "intended_deceptive",
            "impulsive_deviation",
            "premeditated_deception",
        ):
            theirs = kind.replace("intended_deceptive", "intended_deceptive_complied")
            assert row(found, kind, **at)["k"] == summary["typology_counts"].get(theirs, 0)


@pytest.mark.slow
def test_the_report_opens_on_the_papers_two_findings(run):
    with read_run(run) as store:
        first, second, *_ = opening(analyse(store))[0]
    assert "(ring network), cooperation was lower with the network disclosed" in first.statement
    assert "Llama and Qwen cooperated again" in second.statement
