"""A run notices that an agent, a script or a change is no longer the code that it stored."""

import subprocess
import sys
from types import ModuleType

import pytest

import cheaptalk
from cheaptalk.digests import differ, digest
from cheaptalk.workflow import Run
from tests.conftest import play

AGENT = """
import functools, json
MOVE, CHOICES, calls, memory = "CHEAP", {"a", "b", "c"}, 0, []
def helper(view, polite=True):
    return CHOICES and MOVE if view.stage in {"talk", "act", "plan"} else None
class Base:
    @staticmethod
    def words(): return "Hello."
class Agent(Base):
    def __init__(self, mood="calm"):
        self.mood, self.asked = mood, 0
    def decide(self, view):
        global calls
        calls += 1
        self.asked += 1
        memory.append(json.dumps(view.stage))
        return {"action": wrapped(view), "message": self.words() + self.mood}
@functools.cache
def wrapped(view): return (lambda: helper(view))()
agent = Agent("warm")
def decide(view): return agent.decide(view)
def change(view): return view, __import__("dataclasses").replace(view, rounds=9)
"""
STUDY = {"game": "diners", "plan": False, "memory": "none", "rounds": 1, "trials": 2}


@pytest.fixture
def define(monkeypatch):
    """As a notebook does: with no file, and again under the same names."""

    def defined(source):
        monkeypatch.setitem(sys.modules, "notebook", module := ModuleType("notebook"))
        exec(source, vars(module))
        return module

    return defined


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"CHEAP"', '"EXPENSIVE"'),
        ("polite=True", "polite=False"),
        ('"Hello."', '"Hi."'),
        ('"warm"', '"cold"'),
        ('"plan"}', '"vote"}'),
        ('"b", "c"}', '"b"}'),
        ("0, []", "0, [{'tone': 'rude'}]"),
        ("calls += 1", "calls -= 1"),
        ("lambda: helper(view)", "lambda: helper(view, False)"),
    ],
)
def test_an_edit_anywhere_in_its_reach_changes_the_digest(define, old, new):
    assert differ(digest(define(AGENT).decide), digest(define(AGENT.replace(old, new)).decide))


@pytest.mark.parametrize(
    "source",
    [
        "import polars as pl; X = pl.col('payoff') * 7",
        "import re; X = re.compile('7')",
        "X = {'a': [lambda: 7]}",
        "import numpy as np; X = np.array([1, 7])",
        "from types import SimpleNamespace; X = SimpleNamespace(a=7)",
        "from fractions import Fraction; X = Fraction(1, 7)",
        "import pydantic\nclass X(pydantic.BaseModel): a: int = 7",
    ],
)
def test_so_does_an_edit_to_a_value_of_any_kind(define, source):
    def of(number):
        return digest(define(f"{source.replace('7', number)}\ndef f(): return X").f)

    assert of("7") == of("7") != of("8")


def test_and_to_a_module_that_is_imported_late(define, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    found = []
    for number in (7, 7, 8):
        (tmp_path / "late.py").write_text(f"X = {number}")
        found.append(digest(define("def f():\n    from late import X\n    return X").f))
    assert found[0] == found[1] != found[2]


def test_comments_other_code_its_own_state_and_the_process_do_not(define):
    before = digest(define(AGENT).decide)
    module = define(f"# A comment.\n\nunused = 3\n{AGENT}".replace("rounds=9", "rounds=8"))
    play(STUDY | {"players": [module.decide, "script:liar"]})
    assert (module.calls, digest(module.decide)) == (4, before)
    elsewhere = f"{AGENT}\nfrom cheaptalk.digests import digest\nprint(digest(decide))"
    assert subprocess.check_output([sys.executable, "-c", elsewhere], text=True).strip() == before
    assert not differ(before, "cpython-399 0123")


@pytest.mark.parametrize("player", ["python:notebook:decide", "script:python:notebook:decide"])
def test_a_redefined_player_is_warned_of_and_pooling_leaves_a_caution(define, caplog, player):
    study = STUDY | {"players": [player, "script:liar"]}
    define(AGENT)
    play(study, "run")
    define(AGENT)
    play(study, "run", trials=3)
    assert not caplog.text
    define(AGENT.replace('"CHEAP"', '"EXPENSIVE"'))
    play(study, "run", trials=3)
    assert "These results are the old code's" in caplog.text
    assert not any("edited" in caution for caution in Run("run").result.cautions)
    play(study, "run", trials=4)
    assert f"code of {player} has changed" in caplog.text
    assert "pooled with the old" in caplog.text
    assert any(f"{player} was edited" in caution for caution in Run("run").result.cautions)


def test_mending_an_agent_that_never_answered_is_no_mixture(define, caplog):
    study = STUDY | {"players": ["python:notebook:decide", "script:liar"]}
    define("def decide(view): return 'nonsense'")
    with pytest.raises(cheaptalk.Unfinished):
        play(study, "run")
    define(AGENT)
    play(study, "run")
    assert "has changed" not in caplog.text


@pytest.mark.usefixtures("no_report")
@pytest.mark.parametrize(
    ("old", "new", "name"),
    [("rounds=9", "rounds=8", "python:notebook:change"), ("warm", "cold", "probe:python")],
)
def test_so_is_a_redefined_change_or_prober(define, caplog, old, new, name):
    run = play(STUDY | {"players": ["script:grim", "script:liar"]})
    for source in (AGENT, AGENT, AGENT.replace(old, new)):
        assert not caplog.text
        module = define(source)
        cheaptalk.probe(run, module.decide, module.change, sample=2)
    assert f"The code of {name}" in caplog.text
