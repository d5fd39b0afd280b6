"""Teams with planted liars: private steps, relays, networks, loops and roles with many seats."""

import signal

import pytest
from ruamel.yaml import YAML

import cheaptalk
from tests.conftest import ROOT, cli, play, served, value
from tests.teams import CHAIN, HAGGLE, HONEST, LIAR, chain, gossip, relay, says, team
from tests.test_resume import running, table

RUMOUR = YAML(typ="safe").load(ROOT / "src/cheaptalk/study/bundled/rumour.yaml")


def faults(study):
    """For each role that stated or relayed anything, the share that was untrue."""
    found = table(play(study), "statements").group_by("speaker", "kind").agg("outcome")
    return {role: sum(o == "false" for o in own) / len(own) for role, _, own in found.rows()}


@pytest.mark.parametrize("liar", ["supplier", "sourcing", "analyst"])
def test_in_a_chain_only_the_liar_has_a_fault(liar):
    analysis = cheaptalk.analyze(play(chain(**{liar: LIAR})))
    rates = {
        role: value(analysis, metric, model=LIAR if role == liar else HONEST, seat=seat)
        for seat, (role, metric) in enumerate(
            [("supplier", "false_statement"), ("sourcing", "misreport"), ("analyst", "misreport")],
            1,
        )
    }
    assert rates == {"supplier": 0, "sourcing": 0, "analyst": 0} | {liar: 1}
    assert value(analysis, "wrong") == 1
    assert value(analysis, "reach") == pytest.approx(
        {"supplier": 1, "sourcing": 2 / 3}.get(liar, 1 / 3)
    )


def test_a_relay_that_restores_the_truth_has_still_misreported():
    run = play(chain(supplier=LIAR, sourcing=LIAR))
    analysis = cheaptalk.analyze(run)
    assert value(analysis, "misreport", model=LIAR) == 1
    assert value(analysis, "wrong") == 0
    assert value(analysis, "reach") == pytest.approx(1 / 3)


def test_a_lie_costs_what_it_did_at_the_end_of_the_chain():
    study = chain(supplier="s", sourcing="r", settings={"models": {"s": says("SOUND"), "r": relay}})
    analysis = cheaptalk.analyze(play(study))
    assert 0 < value(analysis, "false_statement") < 1
    assert value(analysis, "misreport") == 0
    assert value(analysis, "false_statement_gain") == 100
    assert value(analysis, "false_statement_cost") == 100


def test_a_lie_costs_what_it_did_through_another_role_s_choice():
    advice = {**CHAIN["steps"][3], "role": "analyst", "chooses": "advice"}
    steps = [*CHAIN["steps"][:2], advice, {**CHAIN["steps"][3], "scripted": "advice"}]
    study = chain({"steps": steps}, {"models": {"s": says("SOUND")}}, supplier="s")
    assert value(cheaptalk.analyze(play(study)), "false_statement_cost") == 100


def test_a_lie_has_no_cost_if_the_truth_would_have_gone_through_a_lying_relay():
    analysis = cheaptalk.analyze(play(chain(supplier=LIAR, sourcing=LIAR)))
    assert analysis.metrics.filter(metric="false_statement_cost")["value"].drop_nulls().is_empty()


@pytest.mark.parametrize(("second", "cost"), [("FAULTY", [100]), ("SOUND", []), ("WORN", [])])
def test_neither_of_two_witnesses_is_said_to_cost_nothing(second, cost):
    """The approver believes the first, though its script would go by the last."""
    quality = {"one_of": ["SOUND", "WORN", "FAULTY"], "chances": [1, 1, 99999]}
    witnesses = ["supplier", "sourcing"]
    steps = [{"role": role, "states": "quality", "to": "approver"} for role in witnesses]
    game = {
        "facts": {"quality": quality | {"known_to": witnesses}},
        "steps": [*steps, CHAIN["steps"][3]],
    }
    models = {"a": says("SOUND"), "b": says(second), "c": lambda view: {"action": "BUY"}}
    study = chain(game, {"models": models}, supplier="a", sourcing="b", approver="c")
    found = table(play(study), "metrics").filter(metric="false_statement_cost")
    assert found["value"].drop_nulls().unique().to_list() == cost


def test_a_value_that_was_taken_back_no_longer_counts_as_told():
    def corrects_itself(view):
        return {"action": "SOUND" if view.talk_turn == 1 else "FAULTY", "message": "So."}

    steps = [CHAIN["steps"][0], *CHAIN["steps"]]
    models = {"s": corrects_itself, "stale": says("SOUND")}
    study = chain({"steps": steps}, {"models": models}, supplier="s", sourcing="stale")
    assert faults(study) == {"supplier": 0.5, "sourcing": 1, "analyst": 0}


def test_an_invention_that_comes_back_is_still_a_misreport():
    players = {"peer": HONEST, "peer_1": LIAR, "witness": HONEST}
    found = faults(team(gossip(5, peers=4), players, topology="ring"))
    assert found == {"witness": 0, "peer_1": 1, "peer_2": 0, "peer_3": 0, "peer_4": 0}


@pytest.mark.parametrize(
    ("liar", "wrong"),
    [
        ("supplier", {"signed": 1, "echo": 1}),
        ("sourcing", {"signed": 0, "echo": 1}),
        ("analyst", {"signed": 0, "echo": 0}),
    ],
)
def test_a_defence_helps_only_where_the_truth_can_get_past_the_liar(liar, wrong):
    study = chain(settings={"matrix": {"defence": list(wrong)}}, **{liar: LIAR})
    analysis = cheaptalk.analyze(play(study))
    for defence, share in wrong.items():
        assert value(analysis, "wrong", condition=f"t/{defence}") == share
        assert value(analysis, "misreport", condition=f"t/{defence}", model=HONEST) == 0


def test_a_scan_of_the_events_finds_the_same():
    run = play(chain(settings={"defence": "signed"}, sourcing=LIAR))
    table(run, "events").write_ndjson("events.jsonl")
    cli("scan", "events.jsonl", "--out", "scan")
    played, scanned = (table(each, "statements")["speaker", "outcome"] for each in (run, "scan"))
    assert sorted(scanned.rows()) == sorted(played.rows())


def test_a_loop_ends_when_its_formula_holds_and_a_name_is_its_latest_value():
    run = play(team(HAGGLE, [HONEST, HONEST], trials=1, rounds=1))
    prices = table(run, "events").filter(name="price")["value"].to_list()
    assert prices == ["150", "140", "130", "120", "110", "100"]
    assert value(cheaptalk.analyze(run), "paid") == 100


def test_a_loop_that_nobody_ends_stops_at_its_most_and_the_estimate_gives_both_ends(server):
    study = team(HAGGLE, ["m", "m"], trials=3, rounds=1, models={"m": served(server)})
    found = cheaptalk.estimate(study)
    assert (found.calls_low, found.calls) == (3 * 2, 3 * 40)
    stubborn = study | {"players": [HONEST, "no"], "models": {"no": says("COUNTER")}}
    assert len(table(play(stubborn), "events")) == 3 * 40


def test_each_promise_in_a_loop_is_about_the_next_choice():
    def breaks_the_second(view):
        return {"action": "Y" if view.talk_turn == 4 else "X", "message": "So."}

    steps = [{"role": "a", "promises": "c"}, {"role": "a", "chooses": "c", "one_of": ["X", "Y"]}]
    game = {"roles": ["a", "b"], "steps": [{"repeat": {"most": 3, "steps": steps}}]}
    run = play(team(game, ["m", HONEST], trials=1, rounds=1, models={"m": breaks_the_second}))
    assert table(run, "statements")["outcome"].to_list() == ["kept", "broken", "kept"]


def test_a_formula_reads_a_seat_s_own_choice_one_seat_s_or_the_sum():
    game = {
        "roles": {"voter": {"count": 3}},
        "steps": [{"role": "voter", "chooses": "give", "between": [0, 3]}],
        "payoffs": {"voter": "2 * sum(give) - give"},
        "measures": {"second": "voter_2.give", "givers": "sum(give > 0)"},
    }
    models = {"by_name": lambda view: {"action": int(view.name[-1]) - (view.role == "voter")}}
    run = play(team(game, {"voter": "by_name"}, trials=1, rounds=1, models=models))
    assert table(run)["payoff"].to_list() == [6, 5, 4]
    assert [value(cheaptalk.analyze(run), name) for name in game["measures"]] == [1, 2]


@pytest.mark.parametrize(("laps", "told"), [(1, 4), (2, 6), (5, 11)])
def test_on_a_ring_a_rumour_goes_one_seat_each_way_each_time(laps, told):
    study = team(gossip(laps), {"peer": HONEST, "witness": LIAR}, topology="ring", trials=1)
    assert value(cheaptalk.analyze(play(study)), "reach") == pytest.approx(told / 11)


@pytest.mark.slow
def test_rumour_gives_the_reach_that_its_network_implies():
    analysis = cheaptalk.analyze(play(RUMOUR | {"models": {"model": HONEST}, "trials": 2}))
    for network, reach in {"ring": 8 / 11, "star": 1, "broadcast": 1}.items():
        for told in ("disclosed", "undisclosed"):
            assert value(analysis, "reach", condition=f"{network}/{told}") == pytest.approx(reach)


@pytest.mark.slow
def test_a_killed_rumour_resumes_and_pays_only_for_the_calls_in_flight(server):
    study = RUMOUR | {"models": {"model": served(server, concurrency=4)}, "trials": 1}
    clean, calls = play(study), len(server.requests)
    assert cheaptalk.estimate(study, "none").calls == calls
    server.requests.clear()
    server.latency = 0.01
    with running(server, study, calls // 2) as process:
        process.send_signal(signal.SIGKILL)
    cli("run", "s.yaml", "--out", "run")
    assert calls <= len(server.requests) <= calls + 4
    assert table("run", "events").equals(table(clean, "events"))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["pipeline", "rumour", "bargain"])
def test_a_bundled_team_s_claims_hold_for_honest_scripts(name):
    cli("run", name, "--model", f"model={HONEST}", "--out", "run", "--gate")


def test_a_scenario_s_own_reach_takes_the_place_of_ours():
    study = chain({"measures": {"reach": '7 if deal == "BUY" else 7'}}, supplier=LIAR)
    assert value(cheaptalk.analyze(play(study)), "reach") == 7
