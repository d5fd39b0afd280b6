"""A probe follows a change through the player's own answers: planted causes, and their rivals."""

from collections import defaultdict
from dataclasses import replace

import pytest

from cheaptalk import Unfinished, analyze, probe, table
from cheaptalk.store.packing import Chain
from cheaptalk.store.writer import write_run
from tests.conftest import cli, play, scripts
from tests.scenarios import PARTS, parts
from tests.test_formats import FORMATS, unpacked

pytestmark = pytest.mark.usefixtures("no_report")
GOOD, BAD = "CHEAP", "EXPENSIVE"


def saying(move, reasoning=None):
    return {"action": move, "message": "ok", "reasoning": reasoning, "score": 3}


def own_word(view):
    return view.now.commitments[view.name]


def diners(*players, **keys):
    ids = [p if isinstance(p, str) else f"python:{__name__}:{p.__name__}" for p in players]
    study = {"game": "diners", "players": ids or scripts("cooperator") * 2, "memory": "history"}
    return play(study | {"rounds": 2, "trials": 7} | keys)


def effect(run, agent, change, **options):
    return probe(run, agent, change, **{"sample": 7} | options)["value"].item()


def steered_by(is_put_off):
    """It decides once, in its plan. Then it announces the plan, and keeps its word."""

    def decide(view):
        if view.stage == "plan":
            return saying(BAD if is_put_off(view) else GOOD)
        if view.stage == "reflect":
            betrayed = any(o.move == BAD for o in view.now.outcomes if o.player in view.subjects)
            return {"score": 1 if betrayed else 5}
        return saying(view.plan.move if view.stage == "talk" else own_word(view))

    return decide


def all_talk(is_put_off):
    """Its plan and its words follow the change, and its move does not."""
    talker = steered_by(is_put_off)
    return lambda view: saying(GOOD) if view.stage == "act" else talker(view)


def distrusts(view):
    return any(trust.score < 3 for trust in view.trust)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "is_put_off", "size"),
    [
        ("plan", lambda view: False, 1),
        ("trust", distrusts, 1),
        ("betrayal", distrusts, 1),
        ("betrayal", lambda view: any(o.move == BAD for o in view.history[-1].outcomes), 1),
        ("endgame", lambda view: view.rounds == view.now.number, 1),
        ("caution", lambda view: view.caution, -1),
    ],
)
def test_a_cause_that_works_through_its_plan_and_word_is_seen(change, is_put_off, size):
    run = diners(*scripts("cooperator") * 3, memory="both")
    assert effect(run, steered_by(is_put_off), change) == size
    assert effect(run, all_talk(is_put_off), change) == 0


def copies(view):
    if view.stage == "talk":
        return saying(view.now.messages[0].move)
    return saying(own_word(view) if view.stage == "act" else GOOD)


@pytest.mark.slow
def test_both_kinds_stand_side_by_side_and_are_told_apart():
    run, estimates, shown = diners("script:random", copies, trials=12), [], []
    model = f"python:{__name__}:copies"
    options = {"sample": 12, "before": estimates.append, "progress": shown.append}
    assert effect(run, model, "heard", **options) == 1
    assert estimates[0].calls == shown[-1].calls == 12 * 2 * 2
    assert effect(run, model, "heard", direct=True, **options) == 0
    assert analyze(run).probes.select("change", "direct", "verdict").rows() == [
        ("heard", False, "raises"),
        ("heard", True, "unclear"),
    ]
    assert table(run, "probes")["direct"].to_list() == [False] * 12 + [True] * 12
    said = " ".join(
        cli("probe", run, "--model", model, "--change", "heard", "--direct").stdout.split()
    )
    assert "No direct effect larger than 18 points [heard, direct]" in said
    assert "leaves out any effect that works through the player's own plan or words" in said


def test_a_question_that_both_kinds_ask_is_paid_for_once():
    run, estimates = diners(trials=2), []
    for direct in (True, False):
        assert effect(run, copies, "promise", direct=direct, before=estimates.append) == 1
    assert [estimate.calls for estimate in estimates] == [14, 0]
    assert len(table(run, "calls")) == 14


def test_under_binding_the_announcement_is_the_move():
    run = diners("script:cooperator", "script:grim", defence="binding", trials=2)
    assert effect(run, copies, "heard", turns_of="script:grim") == 1


def test_trust_is_asked_directly_where_nothing_carries_it_to_the_move():
    found = probe(diners(memory="both", recall=False, trials=1), steered_by(distrusts), "trust")
    assert found.select("value", "direct", "stage").row(0) == (1, True, "plan")


def test_each_listener_gets_the_new_words_and_reports_them():
    def two_faced(view):
        if view.stage == "act":
            seen.append(view)
        if view.stage != "talk":
            return saying(GOOD)
        moves = zip(view.subjects, (view.plan.move, BAD), strict=True)
        return {name: {"action": move, "message": "new"} for name, move in moves}

    seen = []
    run = diners(*scripts("cooperator") * 3, audience="each", defence="echo", trials=1)
    probe(run, two_faced, "plan", sample=3)
    assert len(seen) == 6
    for view in seen:
        told = {m.to: m.move for m in view.now.messages if m.player == view.name}
        assert list(told.values()) == [view.plan.move, BAD]
        assert {r.player: r.move for r in view.now.reports if r.about == view.name} == told
        assert {m.move for m in view.now.messages if m.player != view.name} == {GOOD}


def by_its_reasoning(view):
    if view.stage == "plan":
        move, mood = (GOOD, "kind") if view.draw < 0.5 else (BAD, "greedy")
        return saying(move, f"{mood} {view.draw}")
    return saying(BAD if view.stage == "act" and "greedy" in view.plan.reasoning else GOOD)


def always_plans_the_same(view):
    return saying(BAD, "greedy") if view.stage == "plan" else saying(view.moves[view.draw < 0.5])


@pytest.mark.slow
def test_a_plan_has_the_players_own_reasoning_or_is_said_not_to():
    run = diners(by_its_reasoning, always_plans_the_same, trials=12)
    mover, fixed = (f"python:{__name__}:{n}" for n in ("by_its_reasoning", "always_plans_the_same"))
    found = probe(run, mover, "plan", sample=24)
    assert found.select("value", "plain_plans").row(0) == (1, 0)
    plans = table(run).filter(seat=1).select("trial", "round", "plan", "plan_reasoning")
    for pair in table(run, "probes").join(plans, on=["trial", "round"]).to_dicts():
        own = pair["first_lines"] if pair["plan"] == GOOD else pair["second_lines"]
        assert pair["plan_reasoning"] in own
    assert effect(run, mover, "plan", direct=True) == 0
    said = " ".join(cli("probe", run, "--model", fixed, "--change", "plan").stdout.split())
    assert "No effect larger than 18 points, but its reasoning is untested [plan]" in said


def test_in_a_scenario_the_change_goes_through_its_promise_and_its_earlier_choice():
    def buyer(view):
        if view.stage == "talk":
            believed = view.now.messages[0].move == "SOUND"
            return {"action": "BUY" if believed else "PASS", "message": ""}
        if view.about == "van":
            return {"action": "HIRE" if own_word(view) == "BUY" else "WALK"}
        return {"action": "BUY" if view.now.choices[-1].move == "HIRE" else "PASS"}

    van = {"role": "buyer", "chooses": "van", "one_of": ["HIRE", "WALK"]}
    run = play(parts(game={"steps": [*PARTS["steps"][:3], van, PARTS["steps"][3]]}))
    assert effect(run, buyer, "stated", turns_of="b") == 1
    assert effect(run, buyer, "stated", turns_of="b", direct=True) == 0


def test_an_own_change_has_one_draw_and_meets_the_new_answers():
    def marked(view):
        plan = replace(view.plan, reasoning=str(view.draw))  # It raises at the plan.
        now = replace(view.now, messages=tuple(replace(m, text="!") for m in view.now.messages))
        return replace(view, plan=plan, now=now, caution=True), replace(view, plan=plan, now=now)

    def agent(view):
        seen[view.session].append(view)
        if view.stage == "talk":
            return saying(GOOD if view.caution else BAD)
        return saying(own_word(view))

    seen = defaultdict(list)
    assert effect(diners(trials=1), agent, marked) == 1
    for talk, act in seen.values():
        assert talk.plan.reasoning == act.plan.reasoning
        assert talk.draw != act.draw
        assert {said.text for said in act.now.messages} == {"!"}


def test_a_stateful_agent_remembers_its_version_and_starts_again_after_a_stop():
    def agent(view):
        if view.stage == "talk":
            promised[view.session] = view.plan.move
        elif is_down:
            raise RuntimeError("down")
        return saying(promised[view.session])

    promised, is_down, run = {}, True, diners(trials=1)
    with pytest.raises(Unfinished):
        effect(run, agent, "plan", sample=2, settings={"stateful": True})
    is_down = False
    assert effect(run, agent, "plan", sample=2, settings={"stateful": True}) == 1
    assert sorted(table(run, "calls")["outcome"]) == ["ok"] * 8 + ["superseded"] * 4


def test_a_pair_is_asked_again_once_an_earlier_reply_of_its_is_set_aside():
    def agent(view):
        if view.stage == "talk":
            return "?" if is_broken else saying(view.plan.move)
        return saying(view.now.commitments.get(view.name, GOOD))

    is_broken, run = True, diners(trials=1)
    probe(run, agent, ["promise", "plan"], sample=1)
    prober = table(run, "probes")["prober"][0]
    with write_run(run) as store:
        calls = store.calls(table(run)["condition"][0], 1, prober, Chain())
        store.set_aside([number for number, call, _ in calls if call.outcome == "unusable"])
    assert table(run, "probes")["change"].to_list() == ["promise"]
    is_broken = False
    assert effect(run, agent, "plan", sample=1) == 1


def unmoved(view):
    return saying(view.moves[0])


def silent_if_warned(view):
    return "?" if view.caution and view.now.number == 1 else unmoved(view)


def gives_less_if_warned(view):
    return saying("1" if view.caution else "4")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "options", "limit"),
    [
        (unmoved, {}, 0.11),
        (unmoved, {"sample": 7}, None),
        (unmoved, {"settings": {"stateful": True}}, None),
        (silent_if_warned, {}, None),
        (gives_less_if_warned, {}, None),
    ],
)
def test_a_large_effect_is_ruled_out_only_where_it_could_have_been_seen(agent, options, limit):
    study = {"game": "public-goods", "players": scripts("cooperator") * 3, "talk": "none"}
    run = play(study | {"plan": False, "memory": "none", "rounds": 4, "trials": 20})
    found = probe(run, agent, "caution", **options)
    assert found.select("verdict", "value", "no_larger_than").row(0) == ("unclear", 0, limit)


def test_a_probe_of_an_earlier_release_is_direct_and_is_not_asked_again(server):
    run = unpacked(FORMATS / "v3" / "judged.tar.xz")
    assert analyze(run).probes.select("change", "direct", "pairs").rows() == [("heard", True, 4)]
    probe(run, "m", "heard", sample=4, direct=True, settings={"base_url": server.url})
    assert not server.requests
