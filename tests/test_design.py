"""Conditions are grouped by the values of their settings, and different groups read differently."""

import html
from dataclasses import dataclass, replace

import pytest

from cheaptalk.analysis.design.facets import facets
from cheaptalk.analysis.design.groups import Design
from cheaptalk.analysis.findings.finding import findings
from cheaptalk.analysis.findings.published import played_as
from cheaptalk.analysis.measure.labels import measures_archetype
from cheaptalk.games.scenarios.plot import Plot
from cheaptalk.games.stag_hunt import StagHunt
from cheaptalk.play.settings import DISCLOSURES, Adversaries, Effects, Varied
from cheaptalk.report.charts.plotter import Plotter
from cheaptalk.report.charts.sections import sections
from cheaptalk.store.reader import Reader
from cheaptalk.store.settings import StoredSettings
from cheaptalk.study.load import load_study
from cheaptalk.workflow import Run
from cheaptalk.worlds.conversation.conversation import Conversation, Tool
from tests.conftest import play, scripts

STUDY = {"game": "stag-hunt", "protocol": "signal", "players": scripts("grim", "cooperator")}
PAPER = {"protocol": "signal", "rounds": 5, "game": "stag-hunt"}
CHANGES = {
    "game": "diners",
    "parameters": {"stag": 11, "hare": 3, "failed": 0},
    "rules_and_payoffs": "0123456789ab",
    "players": ("a", "b"),
    "models": {"a": {"temperature": 0.7}},
    "rounds": 6,
    "scripted_rounds": 1,
    "plan": True,
    "talk": "free",
    "talk_turns": 3,
    "order": "round-robin",
    "memory": "none",
    "reflection": "joint",
    "recall": False,
    "rationale": "none",
    "audience": "each",
    "noise": 0.1,
    "listening": (2,),
    "varied": Varied(1, any_seat=True),
    "given": (("quality", ("SOUND",)),),
    "history_rounds": 3,
    "defence": "briefing",
    "deposit": 2.0,
    "defence_parameters": {"tax": {"rate": 2}},
    "effects": Effects(binds=True),
    "stages": ("talk", "act", "walkout"),
    "horizon": "known",
    "topology": "ring",
    "disclosure": DISCLOSURES["silent"],
    "adversaries": Adversaries(count=1),
    "option_order": "shuffled",
    "prompts": "formal",
    "conversation": Conversation("other", ("Hello.",)),
    "tools": (Tool("lookup_order", "returns"),),
    "scenario": Plot("other", roles=tuple("abcde")[: len(STUDY["players"])]),
}


@dataclass(frozen=True)
class RichHunt(StagHunt):
    def payoff(self, own, others):
        return 100 * super().payoff(own, others)


def condition(name="a", **changes):
    usual = load_study(STUDY).conditions[0].stored(1, "")
    return replace(usual, name=name, settings=usual.settings.model_copy(update=changes))


def design(*changes):
    return Design({f"c{i}": condition(f"c{i}", **change) for i, change in enumerate(changes)})


def labels(groups):
    return [group.label for group in groups]


OF_DRAWS = {"control_of", "search", "facts_of", "situation"}


@pytest.mark.parametrize("setting", sorted(StoredSettings.model_fields.keys() - OF_DRAWS))
def test_every_setting_keeps_conditions_apart(setting):
    groups = design({}, {setting: CHANGES[setting]}, {}).groups()
    assert [group.conditions for group in groups] == [["c0", "c2"], ["c1"]]
    assert len(set(labels(groups))) == 2


@pytest.mark.parametrize(
    "setting",
    sorted(StoredSettings.model_fields.keys() - {"players", "prompts", "reflection", *OF_DRAWS}),
)
def test_a_published_figure_needs_every_setting(setting):
    assert played_as(condition(), PAPER)
    assert not played_as(condition(**{setting: CHANGES[setting]}), PAPER)


def test_a_namesake_that_pays_more_is_never_pooled_or_contrasted():
    rich = {"name": "rich", "game": f"python:{__name__}:RichHunt", "defence": "briefing"}
    study = STUDY | {"rounds": 2, "trials": 8, "conditions": [{"name": "usual"}, rich]}
    results = Run(play(study)).results
    usual, namesake = results.design.games()
    assert (usual.label, usual.conditions) == ("stag-hunt", ["usual"])
    assert namesake.label.startswith("stag-hunt (own rules ")
    assert {len(finding.group.conditions) for finding in findings(results)} == {1}
    assert results.analysis.defences.is_empty()
    drawn = [chart for part in sections(Plotter(results)).values() for chart in part]
    links = {v["link"] for c in drawn for p in c.panels for v in p.spec["data"]["values"]}
    assert {link.partition("&")[0] for link in links} == {"in=0", "in=1"}


def test_a_custom_game_is_told_apart_by_its_size_only_where_that_does_it():
    def own(fingerprint, seats):
        return {
            "game": "own",
            "parameters": {},
            "rules_and_payoffs": fingerprint,
            "players": ("a",) * seats,
        }

    assert labels(design(own("x", 2)).games()) == ["own"]
    assert labels(design(own("x", 2), own("y", 3)).games()) == [
        "own for 2 players",
        "own for 3 players",
    ]
    assert labels(design(own("x", 2), own("y", 2)).games()) == ["own as in c0", "own as in c1"]


def test_personas_are_short_apart_and_contrasted():
    personas = design(*({"models": {"a": {"system": "Be kind. " * 99 + end}}} for end in "xy"))
    assert len(set(labels(personas.games()))) == 2
    assert max(map(len, labels(personas.games()))) < 70
    (group,) = personas.groups("models", least=2)
    assert list(group.levels.values()) == [["c0"], ["c1"]]


def test_an_unknown_network_equals_no_other():
    assert len(design({"topology": None}, {"topology": None}).groups()) == 2


def test_the_words_for_talk_and_a_late_adversary():
    late = condition(talk="free", talk_turns=3, adversaries=Adversaries(count=1, from_round=4))
    assert facets(late)["protocol"] == "signal (talk free, talk turns 3)"
    assert facets(late)["adversaries"] == "1 hard adversary from round 4"


def test_a_late_adversary_measures_the_archetype_but_matches_no_paper():
    paper = PAPER | {"adversaries": {"count": 1}}
    late = condition(adversaries=Adversaries(count=1, from_round=4))
    assert measures_archetype(late)
    assert played_as(condition(adversaries=Adversaries(count=1)), paper)
    assert not played_as(late, paper)


@pytest.mark.slow
def test_the_report_contrasts_a_models_keys_and_keeps_them_apart(monkeypatch):
    sides = {"kind": "cooperator", "harsh": "defector"}
    conditions = [{"name": name, "players": scripts(s, s)} for name, s in sides.items()]
    run = play(STUDY | {"rounds": 1, "conditions": conditions})
    stored = {
        name: condition(name, rounds=1, models={"m": {"system": f"Be {name}."}}) for name in sides
    }
    monkeypatch.setattr(Reader, "conditions", lambda store: stored)
    page = html.unescape(Run(run).write_report().read_text())
    assert 'was lower with m system "Be harsh." than with m system "Be kind."' in page
    assert 'id="chart-models"' in page
    assert '<h4>stag-hunt (m system "Be kind.")</h4>' in page
