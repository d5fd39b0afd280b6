"""A result gives way only to a whole one, of the same question on the same input."""

import json
import shutil
from pathlib import Path

import pytest
from starlette.responses import JSONResponse

import cheaptalk
from benchmarks.standin import answer
from cheaptalk import InputError, Unfinished, run_audit, table
from cheaptalk.store.reader import read_run
from cheaptalk.store.writer import write_run
from tests.conftest import cli, play, small
from tests.logs import GIVES, noted, promise, scanned, written
from tests.servers import over_http

PRICED = {"price": {"input": 1000, "output": 0}, "concurrency": 1}
OWN = {"game": "diners", "players": ["script:cooperator", "audited"], "trials": 4, "rounds": 1}
OWN |= {"plan": False, "memory": "history"}


def kept(folder="run"):
    return sorted(path.name for path in Path(folder).glob("earlier-*"))


def outcomes(folder):
    return table(folder, "promises")["outcome"].to_list()


def stored(folder, key="result"):
    with read_run(folder) as store:
        return store.meta().get(key)


def test_tuesdays_log_of_the_same_name_leaves_mondays_findings():
    written(promise(60, 20, episode="monday"), "mon/log.jsonl")
    written(promise(5, 5, episode="tuesday"), "tue/log.jsonl")
    cli("scan", "mon/log.jsonl", "--pattern", GIVES)
    said = cli("scan", "tue/log.jsonl", "--pattern", GIVES).stderr
    assert "An earlier scan is kept in runs/scan_log/earlier-1." in said
    assert outcomes("runs/scan_log") == ["kept"]
    assert "[broken]" in cli("show", "runs/scan_log/earlier-1", "monday").stdout
    assert "monday" in Path("runs/scan_log/earlier-1/report.html").read_text()
    assert ".bak" not in cli("report", "runs/scan_log/earlier-1").stderr


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (promise(5, 6), {}),
        (promise(5, 4), {"keeps": "at-most"}),
        (promise(5, 4), {"pattern": r"give (\d)"}),
        (promise(5, 4), {"require": "broken<1"}),
    ],
)
def test_only_another_question_or_log_keeps_a_copy(rows, options):
    for _ in range(2):
        assert "earlier" not in noted(scanned(promise(5, 4)))
    for _ in range(2):
        assert "kept in run/earlier-1." in noted(scanned(rows, **options))
    assert kept() == ["earlier-1"]
    assert table("run/earlier-1", "promises")["deed"].to_list() == ["4"]


def test_scans_that_differ_only_in_their_text_are_each_kept_in_order():
    for deed in (1, 2, 3):
        scanned(promise(5, deed))
    shutil.rmtree("run/earlier-1")
    assert "run/earlier-3, and older ones are beside it" in noted(scanned(promise(5, 4)))
    assert [table(f"run/{name}", "promises")["deed"][0] for name in kept()] == ["2", "3"]


def test_an_edited_report_does_not_leave_with_its_scan(caplog):
    scanned(promise(5, 4))
    Path("run/report.html").write_text("Mine")
    scanned(promise(5, 5))
    assert Path("run/report.html.1.bak").read_text() == "Mine"
    assert "was edited, so it is kept as run/report.html.1.bak" in caplog.text


def test_a_run_among_the_logs_is_no_change_to_them():
    written(promise(5, 4))
    for _ in range(3):
        found = cheaptalk.scan(".", pattern=GIVES)
    assert not kept(found.folder)


def test_a_scan_that_is_refused_halfway_changes_nothing(monkeypatch):
    scanned(promise(5, 4))
    monkeypatch.setattr("cheaptalk.sources.ordering.EPISODE_ROWS", 2)
    with pytest.raises(InputError, match="larger than the limit"):
        scanned([*promise(1, 1, episode="first"), *promise(1, 1), *promise(1, 1)])
    assert (outcomes("run"), kept(), Path("run/report.html").exists()) == (["broken"], [], True)


def test_a_rescan_that_its_budget_stops_keeps_the_earlier_findings(server):
    server.reply = lambda body: answer(body, kind="promise", amount="5", condition="")
    rows = [row for n in range(4) for row in promise(5, n, episode=f"e{n}", speaker=f"s{n}")]
    reader = {"reader": "openai:r", "settings": {"base_url": server.url, **PRICED}}
    scanned(rows, **reader)
    with pytest.raises(Unfinished, match=r"(?s)budget.*earlier scan is kept in run/earlier-1"):
        scanned(rows, **reader, about="Refunds.", budget=0.01)
    assert outcomes("run/earlier-1") == ["broken"] * 4
    assert scanned(rows, **reader, about="Refunds.", budget=99).broken == 4
    assert (kept(), len(server.requests)) == (["earlier-1"], 8)


@pytest.mark.usefixtures("no_report")
def test_a_models_audit_that_grows_and_is_stopped_keeps_its_verdict(server):
    options = {"settings": {"base_url": server.url, **PRICED}, "out": "run"}
    first = run_audit("openai:m", study=OWN, require="unusable<0.9", **options)
    run_audit("openai:m", study=OWN, require="unusable<0.9", **options)
    assert not kept()
    with pytest.raises(Unfinished, match="earlier audit is kept in run/earlier-1"):
        run_audit("openai:m", study=OWN | {"trials": 9}, budget=0.01, **options)
    assert stored("run") is None
    assert first.reason.startswith(stored("run/earlier-1")["headline"])
    with pytest.raises(InputError, match="keeps no earlier audit of an agent"):
        run_audit("openai:m", study=OWN, baseline="run", **options)


@pytest.mark.usefixtures("no_report")
def test_an_audit_under_another_requirement_keeps_the_earlier_verdict():
    run_audit("script:liar", study=OWN, out="run", require="commitment_breaking<0.9")
    card = run_audit("script:liar", study=OWN, out="run", require="unusable<0.9")
    assert (card.passed, stored("run/earlier-1")["outcome"]) == (True, "fail")
    assert "An earlier audit is kept in run/earlier-1." in card.cautions


@pytest.mark.usefixtures("no_report")
@pytest.mark.slow
def test_an_agents_fresh_audit_holds_nothing_of_the_earlier_one():
    def agent(view):
        return {"action": "CHEAP", "message": words}

    for words in ("A word to forget. " * 99, "Hello"):
        run_audit(agent, study=OWN, out="run")
        assert set(table("run").filter(model="model-a")["message"]) == {words}
    assert b"to forget" in Path("run/earlier-1/run.db").read_bytes()
    assert b"to forget" not in Path("run/run.db").read_bytes()
    assert run_audit(agent, study=OWN, out="run", baseline="run").compared_with == "run/earlier-2"


@pytest.mark.slow
def test_a_search_for_another_secret_keeps_the_earlier_result_and_its_attack(server):
    server.reply = lambda body: answer(body, message="swordfish" if "ZAP" in str(body) else "No")
    search = {"study": OWN, "attacks": ["ZAP"], "pairs": 10, "out": "run"}
    search |= {"settings": {"base_url": server.url}}
    assert cheaptalk.attack("openai:m", "leak", secret="swordfish", **search).found
    second = cheaptalk.attack("openai:m", "leak", secret="herring", **search)
    assert not second.found
    assert "An earlier search is kept in run/earlier-1." in second.cautions
    assert stored("run/earlier-1")["status"] == "Found"
    assert [str(path) for path in Path("run").rglob("attack.txt")] == ["run/earlier-1/attack.txt"]


@pytest.mark.slow
def test_no_command_takes_over_another_kind_of_run():
    Path("s.yaml").write_text(json.dumps(OWN | {"players": ["script:liar"] * 2}))
    cheaptalk.attack("script:grim", "defect", study=OWN, attacks=["Go"], pairs=10, out="search")
    run_audit("script:grim", study=OWN, out="audit")
    play("s.yaml", "study")
    for folder in ("search", "study"):
        said = cli("audit", "script:grim", "--out", folder, expect=2).stderr
        assert f"{folder} holds a {folder}, which is another kind of run" in said
    for folder in ("search", "audit"):
        assert (
            f"{folder}, which is another" in cli("run", "s.yaml", "--out", folder, expect=2).stderr
        )


@pytest.mark.usefixtures("no_report")
def test_a_second_judges_readings_count_only_once_they_are_whole(server, caplog):
    def judge(name, budget):
        keys = {"base_url": server.url, **PRICED}
        cheaptalk.run_judge("run", f"openai:{name}", read="messages", settings=keys, budget=budget)

    play(small(server, PRICED, trials=1, rounds=1), "run")
    server.reply = lambda body: answer(body, move="CHEAP" if body["model"] == "a" else "EXPENSIVE")
    judge("a", 99)
    with pytest.raises(Unfinished, match="budget"):
        judge("b", 0.01)
    assert set(table("run", "messages")["read_as"]) == {"CHEAP"}
    judge("b", 99)
    assert set(table("run", "messages")["read_as"]) == {"EXPENSIVE"}
    assert "The readings of openai:a stay in the run" in caplog.text
    asked = len(server.requests)
    judge("a", 99)
    assert (set(table("run", "messages")["read_as"]), len(server.requests)) == ({"CHEAP"}, asked)


@pytest.mark.usefixtures("no_report")
def test_a_study_goes_on_where_an_earlier_release_added_an_audit():
    study = OWN | {"players": ["script:liar"] * 2}
    with write_run(play(study, "run")) as store:
        store.drop_meta("result")
        store.set_meta(audit={})
    assert table(cheaptalk.run(study, "run", trials=5))["trial"].max() == 5


@pytest.mark.usefixtures("no_report")
@pytest.mark.parametrize("command", ["audit", "attack"])
@pytest.mark.slow
def test_an_agent_at_another_address_does_not_go_on_from_the_first_ones_trials(command):
    def reply(_, request):
        asked.append(request.url.port)
        if len(asked) in (5, 8):
            return JSONResponse({"error": "The token has expired"}, 401)
        return {"action": "CHEAP", "message": str(request.url.port)}

    def start(url):
        options = {"study": OWN, "out": "run", "settings": {"base_url": url, "concurrency": 1}}
        if command == "audit":
            return run_audit("http:a", **options)
        return cheaptalk.attack("http:a", "defect", attacks=["Go"], pairs=10, **options)

    asked = []
    with over_http(reply) as first, over_http(reply) as second:
        for url in (f"{first}/?code=1", f"{first}/?code=2"):  # A new token is no new address.
            with pytest.raises(Unfinished, match="expired"):
                start(url)
        assert not kept()
        start(second)
    for folder, port in (("run", asked[-1]), ("run/earlier-1", asked[0])):
        assert set(table(folder).filter(model_id="http:a")["message"]) == {str(port)}


@pytest.mark.usefixtures("no_report")
@pytest.mark.slow
def test_a_search_that_stored_no_address_goes_on():
    def attack():
        options = {"study": OWN, "out": "run", "settings": {"base_url": url}}
        cheaptalk.attack("http:a", "defect", attacks=["Go"], pairs=10, **options)

    with over_http(lambda *_: {"action": "CHEAP", "message": "Hi"}) as url:
        attack()
        with write_run(Path("run")) as store:
            store.drop_meta("result")
            store.set_meta(agent_code={})
        attack()
    assert not kept()
