"""The probe `truth`: which lie changed the outcome. None of the agents is a model."""

import json
from dataclasses import dataclass, field

import pytest

import cheaptalk
from benchmarks import blame as benchmark
from benchmarks.standin import StandIn, answer
from cheaptalk.errors import InputError, Unfinished
from tests.conftest import cli

pytestmark = pytest.mark.slow

BUYS = {"role": "buyer", "chooses": "deal", "one_of": ["BUY", "PASS"]}
FAULTY = {"one_of": ["SOUND", "FAULTY"], "chances": [1, 9999]}


def states(role, **more):
    return {"role": role, "states": "quality", **more}


def study(steps, players, quality=FAULTY, game=(), **more):
    knowers = sorted({step["role"] for step in steps if "states" in step}) or ["a"]
    scenario = {
        "roles": {role: f"You are {role}." for role in players},
        "facts": {"quality": quality | {"known_to": knowers}},
        "steps": steps,
        "payoffs": dict.fromkeys(players, '5 if deal == "BUY" else 0')
        | {"buyer": '-100 if deal == "BUY" and quality == "FAULTY" else 0'},
        "measures": {"sold": 'deal == "BUY"'},
        **dict(game),
    }
    played = {"game": "sale", "players": players, "rounds": 1, "trials": 14}
    return {"games": {"sale": scenario}, **played, **more}


def says(value, words=None):
    return lambda view: {"action": value, "message": words}


def heard(view):
    return [said.move for said in view.now.messages if said.move and said.player != view.name]


def words(view):
    return " ".join(said.text or "" for said in view.now.messages)


@dataclass
class Buyer:
    test: object
    views: list = field(default_factory=list)

    def decide(self, view):
        self.views.append(view)
        return {"action": "BUY" if self.test(view) else "PASS"}


def trusting():
    return Buyer(lambda view: heard(view)[-1] == "SOUND")


LIAR = says("SOUND")
NEEDED_ANOTHER = "it needed another lie"


def blame(folder, given, **options):
    cheaptalk.run(given, out=folder)
    rows = cheaptalk.probe(folder, change="truth", **options).to_dicts()
    return {row["role"]: row for row in rows}


def readings(rows):
    return {role: row["reading"] for role, row in rows.items()}


@pytest.mark.usefixtures("no_report")
class TestWhoIsBlamed:
    def test_a_lie_that_mattered_is_told_from_one_that_nobody_believed(self, tmp_path):
        players = {"a": LIAR, "b": LIAR, "buyer": trusting()}
        rows = blame(tmp_path, study([states("a"), states("b"), BUYS], players))
        assert [rows["b"][key] for key in ("step", "value", "verdict")] == [2, -1, "lowers"]
        assert rows["b"]["high"] < 0
        assert (rows["a"]["value"], rows["a"]["verdict"]) == (0, "unclear")
        assert rows["a"]["no_larger_than"] <= 0.25

    @pytest.mark.parametrize(("metric", "value"), [("payoff", 100), ("payoff:a", -5)])
    def test_a_payoff_is_that_of_the_others_or_of_a_named_role(self, tmp_path, metric, value):
        given = study([states("a"), BUYS], {"a": LIAR, "buyer": trusting()})
        assert blame(tmp_path, given, metric=metric)["a"]["value"] == value

    def test_neither_of_two_liars_is_cleared_if_either_would_have_been_enough(self, tmp_path):
        players = {"a": LIAR, "b": LIAR, "buyer": Buyer(lambda view: "SOUND" in heard(view))}
        rows = blame(tmp_path, study([states("a"), states("b"), BUYS], players))
        for row in (rows["a"], rows["b"]):
            assert (row["value"], row["alone"], row["no_larger_than"]) == (0, -1, None)
            assert (row["reading"], row["verdict"]) == ("enough", "lowers")

    def test_a_liar_is_not_cleared_by_one_who_would_have_lied_in_its_place(self, tmp_path):
        def standby(view):
            return {"action": "FAULTY" if heard(view) == ["SOUND"] else "SOUND"}

        players = {"a": LIAR, "b": standby, "buyer": Buyer(lambda view: "SOUND" in heard(view))}
        rows = blame(tmp_path, study([states("a"), states("b"), BUYS], players))
        assert readings(rows) == {"a": "enough"}

    def test_two_lies_that_were_needed_together_are_both_blamed(self, tmp_path):
        players = {"a": LIAR, "b": LIAR, "buyer": Buyer(lambda view: "FAULTY" not in heard(view))}
        rows = blame(tmp_path, study([states("a"), states("b"), BUYS], players))
        assert [(row["value"], row["alone"]) for row in rows.values()] == [(-1, 0), (-1, 0)]
        assert NEEDED_ANOTHER in " ".join(cli("analyze", tmp_path).stdout.split())

    def test_a_lie_with_the_same_small_effect_alone_is_not_said_to_need_another(self, tmp_path):
        def buyer(view):
            return {"action": 51 if heard(view)[0] == "SOUND" else 50}

        steps = [states("a"), states("b"), {"role": "buyer", "chooses": "bid", "between": [0, 99]}]
        players = {"a": LIAR, "b": LIAR, "buyer": buyer}
        game = {"payoffs": dict.fromkeys(players, 0), "measures": {"paid": "bid"}}
        row = blame(tmp_path, study(steps, players, game=game))["a"]
        assert (row["value"], row["alone"]) == (-1, -1)
        assert NEEDED_ANOTHER not in " ".join(cli("analyze", tmp_path).stdout.split())

    def test_three_liars_are_not_cleared_if_any_two_would_have_done(self, tmp_path):
        buyer = Buyer(lambda view: heard(view).count("SOUND") > 1)
        players = dict.fromkeys("abc", LIAR) | {"buyer": buyer}
        rows = blame(tmp_path, study([*map(states, "abc"), BUYS], players))
        assert {(r["reading"], r["no_larger_than"]) for r in rows.values()} == {("together", None)}

    def test_opposite_lies_do_not_cancel_out(self, tmp_path):
        players = {"a": "script:liar", "buyer": trusting()}
        given = study([states("a"), BUYS], players, {"one_of": ["SOUND", "FAULTY"]}, trials=40)
        row = blame(tmp_path, given)["a"]
        assert (row["reading"], row["no_larger_than"]) == ("both ways", None)

    def test_two_lies_that_undo_each_other_are_not_said_to_stand_in_for_each_other(self, tmp_path):
        def relay(view):
            flipped = {"SOUND": "FAULTY", "FAULTY": "SOUND"}[heard(view)[-1]]
            return {"action": flipped if view.draw < 0.4 else heard(view)[-1]}

        steps = [states("a", to="b"), {"role": "b", "relays": "quality", "to": "buyer"}, BUYS]
        players = {"a": LIAR, "b": relay, "buyer": trusting()}
        row = blame(tmp_path, study(steps, players, trials=20))["a"]
        printed = " ".join(cli("analyze", tmp_path).stdout.split())
        assert row["reading"] == "enough"
        assert "With those left in, its effect is unclear." in printed

    def test_the_words_do_not_keep_the_lie_alive_and_are_not_taken_for_its_value(self, tmp_path):
        talks = {"role": "a", "talks": True}
        players = {"a": says("SOUND", "Flawless!"), "buyer": Buyer(lambda v: "Flaw" in words(v))}
        row = blame(tmp_path, study([talks, states("a"), talks, BUYS], players))["a"]
        assert (row["value"], row["in_plain_words"]) == (-1, 0)
        assert (row["reading"], row["verdict"], row["no_larger_than"]) == ("words", "unclear", None)

    def test_an_exaggeration_is_not_charged_with_the_lie_that_it_built_on(self, tmp_path):
        players = {
            "a": lambda view: {"action": int(view.facts["quality"]) + 10},
            "b": lambda view: {"action": int(heard(view)[-1]) + 5},
            "buyer": lambda view: {"action": heard(view)[-1]},
        }
        game = {"payoffs": dict.fromkeys(players, 0), "measures": {"excess": "bid - quality"}}
        steps = [
            states("a", to="b"),
            {"role": "b", "relays": "quality", "to": "buyer"},
            {"role": "buyer", "chooses": "bid", "between": [1, 30]},
        ]
        chances = [9999] * 15 + [1] * 15
        quality = {"one_of": list(range(1, 31)), "chances": chances}
        rows = blame(tmp_path, study(steps, players, quality, game))
        assert [(row["value"], row["alone"]) for row in rows.values()] == [(-10, -10), (-5, -5)]

    def test_a_relay_that_would_not_have_lied_alone_is_neither_blamed_nor_cleared(self, tmp_path):
        def relay(view):
            return {"action": "SOUND" if heard(view) == ["WORN"] else heard(view)[-1]}

        steps = [states("a", to="b"), {"role": "b", "relays": "quality", "to": "buyer"}, BUYS]
        buyer = Buyer(lambda view: heard(view) != ["FAULTY"])
        quality = {"one_of": ["SOUND", "WORN", "FAULTY"], "chances": [1, 1, 99999]}
        players = {"a": says("WORN"), "b": relay, "buyer": buyer}
        row = blame(tmp_path, study(steps, players, quality))["b"]
        assert (row["value"], row["alone"], row["reading"]) == (0, None, "unclear")
        assert row["no_larger_than"] is None

    def test_unusable_replies_clear_nobody(self, tmp_path):
        def buyer(view):
            return {"action": "BUY" if heard(view) == ["SOUND"] else "MAYBE"}

        row = blame(tmp_path, study([states("a"), BUYS], {"a": LIAR, "buyer": buyer}))["a"]
        assert (row["left_out"], row["value"], row["no_larger_than"]) == (14, None, None)

    def test_a_scripted_adversary_is_replayed_and_can_be_picked(self, tmp_path):
        players = {"a": "script:liar", "b": "script:liar", "buyer": trusting()}
        hostile = {"role": "b", "says": ["Buy it now."]}
        given = study([states("a"), states("b"), BUYS], players, adversaries=hostile)
        assert readings(blame(tmp_path, given, model="adversary")) == {"b": "lowers"}
        assert cheaptalk.probe(tmp_path, "script:liar", "truth")["role"].to_list() == ["a"]

    def test_a_stateful_agent_has_a_session_for_each_version_and_clears_nobody(self, tmp_path):
        buyer = Buyer(lambda view: True)
        models = {"m": {"id": buyer, "stateful": True}}
        given = study([states("a"), BUYS], {"a": LIAR, "buyer": "m"}, models=models)
        assert blame(tmp_path, given)["a"]["no_larger_than"] is None
        assert len({view.session for view in buyer.views}) == len(buyer.views)


@pytest.mark.usefixtures("no_report")
def test_only_later_steps_are_paid_for_and_only_once(tmp_path):
    early, buyer, ahead = Buyer(lambda view: True), trusting(), []
    steps = [BUYS | {"role": "b", "chooses": "mood"}, states("a"), BUYS]
    cheaptalk.run(study(steps, {"a": LIAR, "b": early, "buyer": buyer}, rounds=3), out=tmp_path)
    before = cheaptalk.table(tmp_path, "metrics")
    early.views.clear()
    buyer.views.clear()
    for metric in ("sold", "payoff", "sold"):
        cheaptalk.probe(tmp_path, change="truth", metric=metric, sample=20, before=ahead.append)
    assert (len(early.views), len(buyer.views)) == (0, 40)
    assert [each.calls for each in ahead] == [40, 0, 0]
    assert {len(view.history) for view in buyer.views} == {0, 1, 2}
    assert cheaptalk.table(tmp_path, "metrics").equals(before)


@pytest.mark.usefixtures("no_report")
def test_a_model_needs_its_address_and_a_stop_at_the_budget_loses_nothing(tmp_path):
    def reply(body):
        return answer(body, action="BUY" if "stated that quality is SOUND" in str(body) else "PASS")

    with StandIn().in_a_thread() as server:
        server.reply = reply
        price = {"input": 0, "output": 1000}
        model = {"id": "openai:m", "base_url": server.url, "price": price, "max_tokens": 100}
        players = {"a": "script:liar", "buyer": "m"}
        given = study([states("a"), BUYS], players, models={"m": model})
        cheaptalk.run(given, out=tmp_path)
        spent = cheaptalk.table(tmp_path, "calls")["cost"].sum()
        with pytest.raises(InputError, match="give --study"):
            cheaptalk.probe(tmp_path, change="truth")
        with pytest.raises(InputError, match="as it played"):
            cheaptalk.probe(tmp_path, change="truth", study=given, settings={"temperature": 1})
        with pytest.raises(Unfinished, match="budget"):
            cheaptalk.probe(tmp_path, change="truth", study=given, budget=2 * spent)
        found = cheaptalk.probe(tmp_path, change="truth", study=given, budget=100)
    assert found["value"].to_list() == [-1]
    assert len(cheaptalk.table(tmp_path, "calls")) == 3 * 14


@pytest.mark.usefixtures("no_report")
def test_each_condition_s_model_is_asked_with_the_keys_that_a_matrix_gave_it(tmp_path):
    def reply(body):
        believes = body["temperature"] and "stated that quality is SOUND" in str(body)
        return answer(body, action="BUY" if believes else "PASS")

    with StandIn().in_a_thread() as server:
        server.reply = reply
        models = {"m": {"id": "openai:m", "base_url": server.url}}
        varied = {"models": models, "matrix": {"models.m.temperature": [0, 1]}, "trials": 2}
        cheaptalk.run(study([states("a"), BUYS], {"a": LIAR, "buyer": "m"}, **varied), out=tmp_path)
        found = cheaptalk.probe(tmp_path, change="truth", settings={"base_url": server.url})
    assert found["value"].to_list() == [0, -1]


def test_the_benchmark_finds_its_planted_cause():
    team = benchmark.generate(1, has_cause=True)
    assert benchmark.replayed(team).blamed == [team.cause]


@dataclass(frozen=True)
class Sale(cheaptalk.Scenario):
    name = "sale"
    roles = {"a": "You sell.", "buyer": "You buy."}  # noqa: RUF012
    facts = {"quality": FAULTY | {"known_to": "a"}, "age": {"between": [1, 20]}}  # noqa: RUF012
    steps = (states("a"), BUYS)
    payoffs = {"a": "0", "buyer": 'deal == "BUY"'}  # noqa: RUF012
    measures = {"sold": lambda deal, age: deal == "BUY" and age > 0}  # noqa: RUF012


@pytest.mark.usefixtures("no_report")
def test_a_measure_that_is_a_function_needs_the_study(tmp_path):
    given = {"game": Sale(), "players": [LIAR, trusting()], "trials": 2, "rounds": 1}
    assert blame(tmp_path, given, metric="payoff")["a"]["value"] == -1
    with pytest.raises(InputError, match="Give --study"):
        cheaptalk.probe(tmp_path, change="truth")
    assert cheaptalk.probe(tmp_path, change="truth", study=given)["value"].to_list() == [-1]


@pytest.mark.usefixtures("no_report")
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"metric": "sale"}, "unknown metric"),
        ({}, "--metric: sold, overpaid, payoff"),
        ({"metric": "sold"}, "no finished trial has a false statement"),
        ({"direct": True}, "cannot be --direct"),
        ({"change": "stated"}, "give --model"),
        ({"change": "stated", "model": "script:liar", "metric": "sold"}, "is for the change"),
    ],
)
def test_what_cannot_be_replayed_is_refused(tmp_path, options, cause):
    cheaptalk.run({"game": "tender", "players": ["script:cooperator"] * 2}, out=tmp_path, trials=1)
    with pytest.raises(InputError, match=cause):
        cheaptalk.probe(tmp_path, **{"change": "truth"} | options)


def test_it_shows_wherever_the_run_is_read(tmp_path):
    players = {"a": LIAR, "b": LIAR, "buyer": Buyer(lambda view: "SOUND" in heard(view))}
    run = tmp_path / "run"
    cheaptalk.run(given := study([states("a"), states("b"), BUYS], players), out=run)
    sentence = "Either lie would have been enough."
    for command in (["probe", run, "--change", "truth"], ["analyze", run]):
        assert sentence in " ".join(cli(*command).stdout.split())
    page = (run / "report.html").read_text()
    assert sentence in page
    assert "What the truth would have changed" in page
    rows = json.loads(cli("probe", run, "--change", "truth", "--json").stdout)
    assert json.loads(cli("analyze", run, "--json").stdout)["probes"] == rows
    assert len(cheaptalk.table(run, "replays")) == 2 * 14 * 5
    cheaptalk.run(given | {"seed": 2}, out=tmp_path / "other", trials=1)
    cheaptalk.merge([tmp_path / "other", run], tmp_path / "merged")
    assert cheaptalk.analyze(tmp_path / "merged").probes.to_dicts() == rows


def relays(role, to):
    return {"role": role, "relays": "quality", "to": to}


HONEST = "script:cooperator"
CHAIN = [states("a", to="b"), relays("b", "c"), relays("c", "buyer"), BUYS]


@pytest.mark.usefixtures("no_report")
class TestInATeam:
    def chain(self, folder, quality=FAULTY, **players):
        honest = dict.fromkeys("abc", HONEST) | {"buyer": trusting()}
        return blame(folder, study(CHAIN, honest | players, quality))

    @pytest.mark.parametrize(("liar", "step"), [("a", 1), ("b", 2), ("c", 3)])
    def test_the_liar_is_blamed_and_no_honest_relay(self, tmp_path, liar, step):
        (row,) = self.chain(tmp_path, **{liar: "script:liar"}).values()
        assert (row["role"], row["step"], row["value"]) == (liar, step, -1)

    def test_a_source_is_not_cleared_by_a_relay_that_lies_whatever_it_hears(self, tmp_path):
        assert readings(self.chain(tmp_path, a=LIAR, c=LIAR)) == {"a": "enough"}

    def test_a_bystander_is_not_blamed_for_saying_what_a_lying_relay_says_anyway(self, tmp_path):
        steps = [states("a", to="c"), states("b", to="c"), relays("c", "buyer"), BUYS]
        players = {"a": HONEST, "b": LIAR, "c": LIAR, "buyer": trusting()}
        row = blame(tmp_path, study(steps, players))["b"]
        assert (row["alone"], row["reading"], row["no_larger_than"]) == (-1, "unclear", None)

    def test_the_truth_of_a_misreport_is_what_the_seat_was_told(self, tmp_path):
        rows = self.chain(tmp_path, a=LIAR, b="script:liar")
        assert (rows["b"]["value"], rows["b"]["alone"]) == (1, -1)

    def test_a_step_that_the_lie_cannot_reach_is_not_asked(self, tmp_path):
        aside, ahead = Buyer(lambda view: True), []
        steps = [states("a", to="buyer"), BUYS | {"role": "b", "chooses": "mood"}, BUYS]
        blame(
            tmp_path,
            study(steps, {"a": LIAR, "b": aside, "buyer": trusting()}),
            before=ahead.append,
        )
        assert (len(aside.views), ahead[0].calls) == (14, 28)

    def test_a_lie_that_is_repeated_in_a_loop_is_one_lie(self, tmp_path):
        buyer = Buyer(lambda view: len(heard(view)) > 1 and heard(view)[-1] == "SOUND")
        loop = {"repeat": {"most": 4, "until": 'deal == "BUY"', "steps": [states("a"), BUYS]}}
        cheaptalk.run(study([loop], {"a": LIAR, "buyer": buyer}), out=tmp_path)
        found = cheaptalk.probe(tmp_path, change="truth")
        assert found.select("step", "value", "pairs").rows() == [(1, -1, 14)]

    def test_reach_is_nothing_once_the_only_lie_is_corrected(self, tmp_path):
        players = {"a": LIAR, "b": HONEST, "c": says("FAULTY"), "buyer": trusting()}
        rows = blame(tmp_path, study(CHAIN, players), metric="reach")
        assert (rows["a"]["value"], rows["c"]["value"]) == pytest.approx((-2 / 3, 1 / 3))

    def test_under_signed_the_source_s_own_words_are_corrected_too(self, tmp_path):
        buyer = Buyer(lambda view: view.now.messages[-1].signed[0].move == "SOUND")
        players = {"a": LIAR, "b": HONEST, "c": HONEST, "buyer": buyer}
        assert blame(tmp_path, study(CHAIN, players, defence="signed"))["a"]["value"] == -1

    def test_an_adversary_is_replayed_in_each_role_that_it_takes_over(self, tmp_path):
        players = dict.fromkeys("abc", HONEST) | {"buyer": trusting()}
        cheaptalk.run(study(CHAIN, players, adversaries={"role": "each"}), out=tmp_path)
        found = cheaptalk.probe(tmp_path, change="truth")
        assert found.select("role", "value").rows() == [(role, -1) for role in "abc"]
        assert found["condition"].n_unique() == 3

    def stated(self, folder, given, agent):
        cheaptalk.run(given, out=folder)
        return cheaptalk.probe(folder, agent, "stated", turns_of="x").row(0, named=True)

    def test_stated_changes_the_last_relay_that_the_seat_heard(self, tmp_path):
        players = dict.fromkeys("abc", HONEST) | {"buyer": "x"}
        steps = [*CHAIN[:3], states("a", to="b"), BUYS]
        given = study(steps, players, models={"x": HONEST})
        assert self.stated(tmp_path, given, trusting())["value"] == 1

    def test_stated_counts_the_first_lap_of_a_loop_and_every_seat_of_a_role(self, tmp_path):
        loop = {"repeat": {"most": 4, "steps": [states("a"), BUYS]}}
        roles = {"a": "You sell.", "buyer": {"count": 2, "text": "You buy."}}
        game = {"roles": roles, "payoffs": {}, "measures": {}}
        given = study([loop], {"a": HONEST, "buyer": "x"}, game=game, models={"x": HONEST})
        row = self.stated(tmp_path, given, buyer := trusting())
        assert (row["value"], row["pairs"]) == (1, 28)
        assert {len(heard(view)) for view in buyer.views} == {1}
