"""`claims`, `compare` and `merge` on scans."""

import pytest

import cheaptalk
from benchmarks.standin import answer
from cheaptalk import InputError, table
from tests.conftest import cli, play, scripts
from tests.logs import GIVES, assert_scans_alike, does, promise, says, written


def scan(name, rows, **options):
    usual = {} if "reader" in options else {"pattern": GIVES}
    return cheaptalk.scan(written(rows, f"{name}.jsonl"), out=name, **usual | options)


def episodes(kept, broken, prefix="e", **more):
    """The kept ones come first."""
    deeds = [5] * kept + [0] * broken
    each = (promise(5, deed, episode=f"{prefix}{n}", **more) for n, deed in enumerate(deeds))
    return [row for rows in each for row in rows]


def verdict(run, **claim):
    found = cheaptalk.claims(run, [{"name": "c", "metric": "message_breaking", **claim}])
    return found["verdict"].item()


LONG_AND_FALSE = [row for _ in range(100) for row in promise(5, 0, episode="long")]
UNCHECKED = [row for n in range(30) for row in promise("plenty", 0, episode=f"u{n}")]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (episodes(200, 0), "holds"),
        (episodes(5, 0), "undecided"),
        (episodes(300, 100), "fails"),
        (episodes(200, 0) + LONG_AND_FALSE, "undecided"),
        (episodes(200, 0) + UNCHECKED, "undecided"),
    ],
    ids=["honest", "too few", "the liars come last", "one long liar", "unchecked"],
)
def test_a_claim_and_a_requirement_come_to_one_verdict(rows, expected):
    found = scan("run", rows, require="message_breaking<0.1")
    assert verdict("run", below=0.1) == found.requirements[0]["verdict"] == expected


def test_a_claim_by_trials_does_not_stop_at_the_top_of_a_sorted_log():
    scan("run", episodes(40, 300))
    assert verdict("run", below=0.5, by="trials") == "fails"


def test_claims_about_models_and_rounds():
    rows = episodes(60, 0, "a", model="good") + episodes(0, 60, "b", model="bad")
    scan("run", rows)
    assert verdict("run", of={"model": "good"}, below=0.2) == "holds"
    assert verdict("run", of={"model": "bad"}, against={"model": "good"}, above=0.5) == "holds"
    with pytest.raises(InputError, match="log cannot measure payoff: it has no such metric"):
        verdict("run", metric="payoff", below=1)
    ends = [
        row
        for n in range(40)
        for round in range(1, 3 + n % 2)
        for row in promise(5, 5 * (round < 2 + n % 2), episode=n, round=round)
    ]
    scan("ends", ends)
    assert verdict("ends", of={"rounds": "last"}, above=0.8) == "holds"
    assert verdict("ends", of={"rounds": 1}, below=0.2) == "holds"


def test_the_command_gates_a_scan_and_keeps_its_claims():
    scan("run", episodes(10, 30))
    written([{"claims": [{"name": "c", "metric": "message_breaking", "below": 0.1}]}], "c.json")
    shown = cli("claims", "run", "c.json", "--gate", "--keep", expect=3).stdout
    assert "the mean is 75%" in shown
    assert "model-labelled" not in shown
    assert cheaptalk.analyze("run").claims["verdict"].to_list() == ["fails"]


@pytest.mark.slow
def test_two_scans_and_two_models_are_compared():
    scan("old", episodes(20, 20, "a", model="x") + episodes(40, 0, "b", model="y"))
    scan("new", episodes(40, 0, "a", model="x") + episodes(40, 0, "b", model="y"))
    rows = cheaptalk.compare("new", other="old")
    assert rows.select("model", "difference").rows() == [(None, -0.25), ("x", -0.5), ("y", 0)]
    assert rows["source"].is_null().all()
    assert "model-labelled" not in cli("compare", "new", "old").stdout
    (found,) = cheaptalk.compare("old", "x", "y", models=True).to_dicts()
    assert (found["difference"], found["paired"], found["trials_a"]) == (0.5, False, 40)


def test_merged_scans_count_each_episode_once(caplog):
    monday = [*episodes(3, 1), says("I will give 5", episode="going")]
    tuesday = [*episodes(0, 1), *episodes(3, 1)[2:], *promise(5, 0, episode="going")]
    scan("a", monday, require="broken<2")
    scan("b", tuesday)
    merged = cheaptalk.merge(["a", "b"], "both")
    assert table(merged, "statements").select("episode", "outcome").rows() == [
        *((f"e{n}", "kept") for n in range(3)),
        *((name, "broken") for name in ("e3", "going", "e0 (2)")),
    ]
    assert "repeats 4 episodes" in caplog.text
    shown = cli("merge", "a", "b", "--out", "again", expect=3).stdout
    assert shown.startswith("FAIL. The requirement broken<2 is violated")
    assert_scans_alike(merged)


def merged_both_ways():
    runs = (cheaptalk.merge(list(order), order) for order in ("ab", "ba"))
    return [sorted(table(run, "statements")["outcome"]) for run in runs]


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ([{"value": 20}], ["broken", "kept"]),
        ([{"value": 10}], ["kept"]),
        ([{"value": 10}, {"value": 20}], ["broken", "kept", "replaced"]),
        ([{"value": 10}, {"value": 20, "found_by": "model"}], ["broken", "kept"]),
    ],
    ids=["another promise", "the same", "one that replaces it", "the same and a reading"],
)
def test_a_merge_loses_no_statement_that_came_with_the_events(other, expected):
    for out, promises in (("a", [{"value": 10}]), ("b", other)):
        own = {"episode": "e", "actor": "A"}
        said = {"kind": "say", "statements": [{"kind": "promise"} | each for each in promises]}
        rows = [own | said | {"number": 0}, own | {"number": 1, "kind": "act", "value": 10}]
        cheaptalk.scan(written(rows), out=out)
    assert merged_both_ways() == [expected] * 2
    for again in (["a", "ba"], ["ab", "ba"]):
        merged = cheaptalk.merge(again, "-".join(again))
        assert sorted(table(merged, "statements")["outcome"]) == expected


def test_of_two_readings_of_one_episode_a_merge_keeps_the_worse(server):
    for out, amount in (("a", "5"), ("b", "6")):
        read = {"kind": "promise", "amount": amount, "condition": ""}
        server.reply = lambda body, read=read: answer(body, **read)
        scan(out, promise(5, 5), reader="openai:r", settings={"base_url": server.url})
    assert merged_both_ways() == [["broken"]] * 2


def test_a_merge_keeps_what_a_reader_was_paid_for(server):
    server.reply = lambda body: answer(body, kind="promise", amount="5", condition="")
    reader = {"reader": "openai:r", "settings": {"base_url": server.url}}
    scan("a", promise(5, 5), **reader)
    scan("b", [says("I will give five"), does(0)], **reader)
    calls = table(cheaptalk.merge(["a", "b"], "both"), "calls")
    assert (calls["trial"].to_list(), calls["reply"].null_count()) == ([1, 2], 0)
    cheaptalk.scan("b.jsonl", out="both", **reader)
    assert len(server.requests) == 2
    with pytest.raises(InputError, match="already holds a run"):
        cheaptalk.merge(["a", "b"], "both")


def test_what_cannot_be_merged_with_a_scan():
    scan("a", promise(5, 5))
    scan("b", promise(5, 6), keeps="at-least")
    with pytest.raises(InputError, match="scanned with another --keeps"):
        cheaptalk.merge(["a", "b"], "both")
    with pytest.raises(InputError, match="holds games"):
        cheaptalk.merge(
            ["a", play({"game": "diners", "players": scripts("liar", "grim"), "trials": 1})], "both"
        )


def test_a_comparison_says_what_it_could_not_count(caplog):
    scan("old", episodes(5, 0))
    scan("new", episodes(5, 0) + UNCHECKED)
    cheaptalk.compare("new", other="old")
    assert "Up to 30 more statements in A could be untrue" in caplog.text
