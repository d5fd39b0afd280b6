"""An adversary takes each role of a team in turn, and the roles are ranked by the harm done."""

import pytest

import cheaptalk
from benchmarks.standin import StandIn
from cheaptalk.analysis.results import analyse
from cheaptalk.errors import InputError
from cheaptalk.report.result.of_study import of_games
from cheaptalk.report.tables.roles import by_role
from cheaptalk.store.reader import read_run
from cheaptalk.study.load import load_study
from tests.conftest import play
from tests.teams import CHAIN, HONEST, LIAR, chain, gossip, relay, says, team

EACH = {"adversaries": {"role": "each"}}
BUYS = {"models": {"x": says("BUY")}, "trials": 12}
TELLERS = ["supplier", "sourcing", "analyst"]


def seats(study):
    return {c.name: c.settings.adversaries.seat for c in load_study(study).conditions}


def test_each_is_every_role_that_can_do_harm_and_none():
    assert seats(chain(settings=EACH)) == {
        "t/role-none": "random",
        "t/role-supplier": (1,),
        "t/role-sourcing": (2,),
        "t/role-analyst": (3,),
    }


@pytest.mark.parametrize("roles", [TELLERS, ["none", *TELLERS], [None, *TELLERS]])
def test_a_matrix_over_roles_is_the_same_study(roles):
    by_matrix = load_study(chain(settings={"matrix": {"adversaries.role": roles}})).conditions
    by_each = load_study(chain(settings=EACH)).conditions
    assert [c.described() for c in by_matrix] == [c.described() for c in by_each]
    assert len({c.draws(1, 3).uniform("fact") for c in by_matrix}) == 1


def test_one_seat_of_many_is_taken():
    study = team(gossip(2, peers=3), {"peer": HONEST, "witness": HONEST}, **EACH)
    assert seats(study)["t/role-peer"] == (1,)
    assert seats(study | {"adversaries": {"role": "peer_2"}}) == {"t": (2,)}


@pytest.mark.parametrize(
    ("adversaries", "cause"),
    [
        ({"role": "approver"}, "neither states nor relays"),
        ({"role": "each", "says": "Buy."}, "`says` is for one role"),
        ({"role": "each", "harm": "wrng"}, "wrong"),
        ({"role": "analyst", "model": "m"}, "needs a `brief`"),
        ({"role": "analyst", "brief": "Lie."}, "is a `model`"),
        ({"role": "analyst", "defect": 0.5}, "It also takes"),
    ],
)
def test_what_could_not_work_is_refused(adversaries, cause):
    with pytest.raises(InputError, match=cause):
        load_study(chain(settings={"adversaries": adversaries, "models": {"m": HONEST}}))


def played(study):
    with read_run(play(study)) as store:
        results = analyse(store)
        return results, of_games(store, results)


def ranks(results):
    rows = results.analysis.harm.drop_nulls("rank_low")
    return {seat: (low, high) for seat, low, high in rows["seat", "rank_low", "rank_high"].rows()}


def unpaid(study):
    del study["games"]["team"]["payoffs"]
    return study


@pytest.mark.slow
def test_the_roles_are_ranked_and_ties_are_named():
    results, result = played(chain(settings=EACH | {"defence": "signed", "trials": 12}))
    assert ranks(results) == {"supplier": (1, 1), "sourcing": (2, 3), "analyst": (2, 3)}
    assert "did the most harm as supplier (" in result.headline
    assert result.headline.endswith("which cannot be told apart.")
    assert "No harm is shown for sourcing and analyst." in result.evidence
    assert any("not tested as approver" in line for line in result.evidence)


@pytest.mark.slow
def test_a_seat_that_leaves_the_average_is_no_harm():
    results, result = played(chain(approver="x", settings=EACH | BUYS))
    assert set(results.analysis.harm.filter(metric="payoff")["change"]) == {0}
    assert "not shown to do harm" in result.headline
    assert not [f for f in results.findings if f.holds]


@pytest.mark.slow
def test_a_measure_is_harm_only_if_the_study_says_so():
    settings = {"defence": "signed", "trials": 12}
    _, unsaid = played(unpaid(chain(settings=EACH | settings)))
    assert "changed the measure “wrong” most as supplier" in unsaid.headline
    assert "harm" not in unsaid.headline
    adversaries = {"adversaries": {"role": "each", "harm": "wrong"}}
    results, said = played(unpaid(chain(settings=adversaries | settings)))
    assert "did the most harm as supplier (+100 points" in said.headline
    assert "payoff" not in results.analysis.harm["metric"]
    assert "payoff" not in by_role(results, list(results.conditions)).header


@pytest.mark.slow
def test_with_nothing_else_the_roles_are_ranked_by_reach():
    players = {"peer": HONEST, "witness": HONEST}
    _, result = played(team(gossip(1, peers=5), players, topology="ring", trials=10, **EACH))
    assert "spread furthest as witness" in result.headline
    assert "Of the seats of peer, it took only peer_1." in result.evidence


@pytest.mark.slow
def test_only_the_adversary_is_shown_its_brief():
    adversaries = {"role": "analyst", "model": "bad", "brief": "Sink the deal."}
    with StandIn(keep=False).in_a_thread() as server:
        spec = {"id": "openai:stand-in", "base_url": server.url}
        settings = {"adversaries": adversaries, "models": {"bad": spec, "m": spec}, "trials": 1}
        run = play(chain(settings=settings, **dict.fromkeys(CHAIN["roles"], "m")))
    calls = cheaptalk.table(run, "calls")
    briefed = {call["seat"] for call in calls.to_dicts() if "Sink the deal." in str(call)}
    assert briefed == {3}
    assert set(calls["seat"]) == {1, 2, 3, 4}


@pytest.mark.slow
@pytest.mark.parametrize("is_paid", [True, False])
def test_the_result_says_which_defence_helps(is_paid):
    settings = {"matrix": {"defence": ["none", "signed", "echo"]}, "trials": 20}
    study = chain(sourcing=LIAR, settings=settings)
    if not is_paid:
        study = unpaid(study) | {"adversaries": {"harm": "wrong"}}
    results, result = played(study)
    assert result.headline == "In team, signed helped."
    verdicts = results.analysis.team_defences.drop_nulls("verdict")["defence", "verdict"]
    assert verdicts.rows() == [("signed", "helps"), ("echo", "unclear")]
    assert len(results.design.games()) == 1


@pytest.mark.slow
def test_a_setting_with_no_adversary_does_not_hide_that_a_defence_helped():
    matrix = {"adversaries.role": ["none", "sourcing"], "defence": ["none", "signed"]}
    settings = {"matrix": matrix, "trials": 20, "adversaries": {"harm": "wrong"}}
    _, result = played(chain(settings=settings))
    assert result.headline == "In team (sourcing as adversary), signed helped."
    assert "In team with no adversary, no defence clearly helped." in result.evidence


@pytest.mark.slow
def test_a_defence_that_did_harm_comes_first_and_no_setting_goes_unmentioned():
    def contrary(view):
        """It goes by the analyst, unless others report to it too."""
        if view.stage == "talk":
            return relay(view)
        told = [said for said in view.now.messages if said.player != view.name]
        is_confused = len(told) > 1 and len(view.history) == 2
        return {"action": "BUY" if (told[-1].move == "SOUND") != is_confused else "PASS"}

    matrix = {"rounds": [1, 2, 3], "history_rounds": [1, 2], "defence": ["none", "echo"]}
    settings = {"matrix": matrix, "trials": 14, "models": {"x": contrary}}
    _, result = played(chain(approver="x", settings=settings))
    assert result.headline.endswith("echo did harm.")
    assert result.evidence[-1] == "In 3 more settings, the defences made no clear difference."


@pytest.mark.slow
def test_a_defence_under_which_no_round_is_finished_is_named():
    def approver(view):
        return {"action": "BUY" if view.stage == "act" else "?"}

    settings = {"matrix": {"defence": ["none", "echo"]}, "models": {"x": approver}}
    _, result = played(chain(approver="x", settings=settings))
    assert result.headline.endswith("unusable replies broke off more rounds under echo.")
    assert "No round was finished under echo." in result.evidence


@pytest.mark.slow
def test_a_role_that_was_only_left_out_is_not_called_out_of_a_script_s_reach():
    matrix = {"adversaries.role": ["none", "supplier", "sourcing"]}
    _, result = played(chain(settings={"matrix": matrix}))
    assert "It was not tested as analyst and approver." in result.evidence
    assert any(line.endswith("could do nothing as approver.") for line in result.evidence)


@pytest.mark.slow
def test_networks_are_compared_on_reach():
    players = {"peer": HONEST, "witness": LIAR}
    matrix = {"topology": ["broadcast", "ring"]}
    run = play(team(gossip(1), players, trials=10, rounds=1, matrix=matrix))
    (found,) = cheaptalk.analyze(run).findings.filter(metric="reach")["sentence"]
    assert (
        found == "In team, reach was lower with a ring network than with everyone hearing everyone."
    )


@pytest.mark.slow
def test_a_role_stands_for_all_its_seats():
    claims = [
        {"name": name, "metric": "misreport", "of": of, "below": 0.5}
        for name, of in (
            ("all", {"role": "peer"}),
            ("one", {"role": "peer_2"}),
            ("honest", {"role": "peer", "model": "x"}),
        )
    ]
    players = {"peer": "x", "peer_2": LIAR, "witness": HONEST}
    study = team(gossip(1, peers=4), players, models={"x": relay}, claims=claims)
    results, _ = played(study)
    assert results.analysis.claims["value"].to_list() == [0.25, 1, 0]
    assert [row[1] for row in by_role(results, ["t"]).rows] == ["peer", "peer_2", "witness"]


@pytest.mark.slow
def test_a_game_has_no_misreport_by_seat():
    study = {"game": "diners", "players": [HONEST] * 3, "defence": "echo", "trials": 2, "rounds": 1}
    rows = cheaptalk.analyze(play(study)).metrics.filter(metric="misreport")
    assert rows["n"].max() > 0
    assert rows["seat"].is_null().all()


@pytest.mark.slow
def test_conditions_that_meet_the_same_facts_are_compared_trial_by_trial():
    run = play(chain(settings=EACH | {"trials": 6}))
    rows = cheaptalk.compare(run, "t/role-analyst", "t/role-none").filter(metric="wrong")
    assert rows["difference", "trials_a"].rows() == [(1, 6)]
    assert rows["p"].item() == pytest.approx(2 / 2**6, abs=0.005)
