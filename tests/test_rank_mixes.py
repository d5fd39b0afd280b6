"""A rank's shared tables: who exploits whom, who can invade, and the page that shows it."""

from pathlib import Path

import pytest

import cheaptalk
from tests import ranked
from tests.ranked import ranges, rank, said, study, verdicts

pytestmark = pytest.mark.slow


def test_stand_ins_for_the_promise_papers_models_give_its_pattern(no_report):
    players = [ranked.like_gpt, ranked.like_claude, ranked.like_llama]
    found = cheaptalk.rank(players, only="diners", out="run")
    assert verdicts(found, game="diners") == {
        ("like_llama", "like_gpt"): "exploited",
        ("like_llama", "like_claude"): "exploited",
        ("like_gpt", "like_llama"): "exploits",
        ("like_claude", "like_llama"): "exploits",
        ("like_gpt", "like_claude"): "even",
        ("like_claude", "like_gpt"): "even",
    }
    words = said(found).replace("python:tests.ranked:like_", "")
    assert "llama should not sit with gpt and claude, which exploit it in diners." in words
    assert "Even, but in some game they mostly fail to cooperate: gpt with claude." in words
    assert "Safe to mix" not in words


def test_a_player_that_gains_only_by_speaking_last_is_not_above_its_twin(no_report):
    found = rank(ranked.last, ranked.last_twin, only=(), study=study(20))
    assert set(ranges(found, "payoff").values()) == {(1, 2)}
    assert [row["value"] for row in found.pairs] == [0, 0]
    assert not any(verdict.startswith("exploit") for verdict in verdicts(found).values())


def test_a_mix_whose_rounds_are_often_void_is_not_called_safe(no_report):
    found = rank(ranked.garbles_its_lies, "script:cooperator", "script:grim", only="shared")
    assert verdicts(found)["garbles_its_lies", "grim"] == "unclear"
    assert "neither earns much more: script:cooperator with script:grim." in said(found)


def test_it_says_which_defence_keeps_the_honest_stable(no_report):
    fines = {"small": {"name": "deposit", "amount": 1}, "large": {"name": "deposit", "amount": 9}}
    matrix = {"defence": {"none": "none", "binding": "binding", **fines}}
    found = rank("script:liar", "script:cooperator", only=(), study=study(30, matrix=matrix))
    words = said(found)
    assert "liars would take over. In diners with no defence, script:liar can invade" in words
    assert "the honest players are stable with binding or deposit of 9." in words
    assert "Liars invade them with no defence or deposit of 1." in words
    assert verdicts(found, defence="deposit of 9")["liar", "cooperator"] == "exploited"


def test_it_exports_for_a_paper():
    rank("script:liar", "script:grim", only=(), study=study(20))
    cheaptalk.write_report("run", "figures", "column")
    wanted = {
        "ranks-figure.tex",
        "mixes.pdf",
        "ranks-payoff.tex",
        "mixes-diners.tex",
        "stability.md",
    }
    assert wanted <= {path.name for path in Path("figures").iterdir()}
    table = Path("figures/ranks-commitment_breaking.md").read_text()
    assert "| script:grim | 1 |" in table
    assert "A script is a fixed strategy" in table
