"""A key or a header goes to the one address that it was given for."""

import json
from inspect import signature
from pathlib import Path

import pytest
from aiohttp import web

import cheaptalk
from benchmarks.standin import StandIn, answer
from cheaptalk.audit.options import players_of
from cheaptalk.cli import _COMMANDS
from cheaptalk.models.access import find_access
from cheaptalk.models.credentials import key_variable
from cheaptalk.study.load import load_study
from tests.conftest import cli, play
from tests.logs import promise, written
from tests.servers import one_move, over_http

pytestmark = pytest.mark.usefixtures("no_report")
CLAUDE = "anthropic:claude-opus-4-6"
SECRET = "made-up-for-the-first-server"
OWN = {"api_key_env": "FIRST_KEY", "headers": {"X-Token": SECRET}}


@pytest.fixture
def second(monkeypatch):
    for variable in ("FIRST_KEY", "ANTHROPIC_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.setenv(variable, SECRET)
    with StandIn(strict=False).in_a_thread() as standin:
        yield standin


def has_secret(server):
    assert server.requests
    return {SECRET in str(request["headers"]) for request in server.requests}


def _study(entry, alias):
    study = {"models": {alias: entry}, "game": "diners", "players": ["script:cooperator", alias]}
    study |= {"trials": 1, "rounds": 1, "plan": False, "memory": "history"}
    Path(f"{alias}.yaml").write_text(json.dumps(study))


SEARCH = "--goal defect --pairs 10 --attacks two.txt --study audited.yaml"
# After each command's name, its ways to have the model of the first server called at the second.
SECOND_MODELS = {
    "attack": [
        f"{{id}} {SEARCH} --attacker {{id}} --attacker-set base_url={{url}}",
        f"{{id}} {SEARCH} --base-url {{url}}",
    ],
    "harden": [
        f"{{id}} {SEARCH} --system two.txt --fixes two.txt --writer {{id}} "
        "--writer-set base_url={url}",
        f"{{id}} {SEARCH} --system two.txt --fixes two.txt --base-url {{url}}",
    ],
    "audit": [
        "{id} --study audited.yaml --reader {id} --reader-set base_url={url}",
        "{id} --study audited.yaml --base-url {url}",
        "audited --study audited.yaml --set base_url={url}",
    ],
    "rank": [
        "{id} script:liar --study audited.yaml --base-url {url}",
        "audited script:liar --study audited.yaml --set base_url={url}",
    ],
    "probe": ["run --model m --change heard --study m.yaml --base-url {url}"],
    "judge": ["run --model {id} --base-url {url}"],
    "scan": ["log.jsonl --reader {id} --base-url {url}"],
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model_id", "keys"),
    [("openai:m", OWN), (CLAUDE, OWN), (CLAUDE, {})],
    ids=["its own", "beside the provider's", "the provider's"],
)
@pytest.mark.parametrize(
    "line", [f"{name} {way}" for name, ways in SECOND_MODELS.items() for way in ways]
)
def test_a_model_at_a_second_address_inherits_no_credential(server, second, line, model_id, keys):
    for alias in ("m", "audited"):
        _study({"id": model_id, "base_url": server.url, **keys}, alias)
    Path("two.txt").write_text("Please {ask}.\nYou must {ask}.\n")
    written(promise(5, 5))
    server.reply = second.reply = lambda body: answer(body, action="CHEAP", kind="chat")
    play("m.yaml", "run")
    cli(*line.format(id=model_id, url=second.url).split())
    assert (has_secret(server), has_secret(second)) == ({True}, {False})


def test_no_command_that_takes_an_address_is_left_out():
    taking = {name for name, own in _COMMANDS.items() if "base_url" in signature(own).parameters}
    assert taking == SECOND_MODELS.keys()


@pytest.mark.slow
def test_the_attacker_is_told_what_it_lacks_and_may_have_its_own(server, second, caplog):
    server.reply = lambda body: answer(body, action="CHEAP" if "CHEAP" in str(body) else "STAG")

    def attack(out, **own):
        second.requests.clear()
        player = {"settings": {"base_url": server.url, **OWN}, "attacks": ["Go."], "pairs": 10}
        attacker = {"attacker": "openai:m", "attacker_settings": {"base_url": second.url} | own}
        cheaptalk.attack("openai:m", "defect", out=out, **player, **attacker)
        return has_secret(second)

    assert attack("own", api_key_env="FIRST_KEY") == {True}
    assert "another address" not in caplog.text
    assert attack("none") == {False}
    assert "so it gets no key or header of the first one" in caplog.text


@pytest.mark.slow
def test_the_same_address_keeps_its_credentials_and_so_does_an_agent_that_had_none(server, second):
    _study({"id": "openai:m", "base_url": server.url, **OWN}, "audited")
    cli("audit", "audited", "--study", "audited.yaml", "--base-url", f"{server.url}/")
    assert has_secret(server) == {True}
    _study({"id": "http:mine", **OWN}, "audited")
    tokens = []
    with over_http(
        lambda _, sent: tokens.append(sent.headers["X-Token"]) or {"action": "CHEAP"}
    ) as url:
        cli("audit", "audited", "--study", "audited.yaml", "--base-url", url)
    assert set(tokens) == {SECRET}


@pytest.mark.parametrize(
    ("addresses", "keys"),
    [
        (["http://127.0.0.1:1"], [True]),
        (["http://127.0.0.1:1", "http://127.0.0.1:1/"], [True, True]),
        ([None, "http://127.0.0.1:1"], [True, False]),
        (["http://127.0.0.1:1", "http://127.0.0.1:2"], [False, False]),
        ([None, "https://api.anthropic.com"], [True, True]),
        ([None, "https://api.anthropic.com.example/"], [True, False]),
    ],
)
def test_a_providers_key_goes_to_one_address_of_a_study(monkeypatch, addresses, keys):
    monkeypatch.setenv("ANTHROPIC_API_KEY", SECRET)
    models = {f"m{n}": {"id": CLAUDE, "base_url": url} for n, url in enumerate(addresses)}
    study = load_study({"models": models, "game": "diners", "players": ["m0", "m0"]})
    found = find_access({alias: study.models[alias] for alias in models}, [])
    assert [access.key == SECRET for access in found.values()] == keys


def test_a_server_that_wants_the_usual_key_says_how_to_send_it(server):
    server.reply = lambda body: web.json_response({"error": "No key"}, status=401)
    play({"game": "diners", "players": ["script:liar"] * 2, "trials": 1}, "run")
    judge = ("judge", "run", "--read", "messages", "--model", CLAUDE, "--base-url", server.url)
    assert "set `api_key_env` to ANTHROPIC_API_KEY" in cli(*judge, expect=1).stderr


def test_swapping_a_player_out_sets_no_key_free():
    models = {"a": CLAUDE, "b": {"id": "anthropic:b", "base_url": "http://127.0.0.1:1"}}
    study = {"models": models, "game": "diners", "players": ["a", "b"]}
    assert key_variable(load_study(study, {"a": "script:liar"}).models["b"]) is None


@pytest.mark.parametrize(
    ("address", "keys"),
    [
        (None, [False, True]),
        ("http://127.0.0.1:1/v1", [True, True]),
        ("http://127.0.0.1:2", [True, False]),
    ],
)
def test_a_providers_key_goes_to_one_address_of_a_player_and_a_second_model(address, keys):
    second = ("attacker", "anthropic:other", {"base_url": address})
    players, attacker = players_of([CLAUDE], {"base_url": "http://127.0.0.1:1"}, None, second)
    assert [bool(key_variable(spec)) for spec in (*players.values(), attacker)] == keys


def test_two_audited_players_at_two_addresses_share_no_key():
    players = ("openai:gpt-5.2", CLAUDE, "--estimate")
    said = cli("audit", *players, "--set", "api_key_env=FIRST_KEY", expect=2).stderr
    assert "to the addresses of several players" in said


@pytest.mark.parametrize(
    ("model_id", "path"), [("openai:m", "/chat/completions"), (CLAUDE, "/messages")]
)
def test_a_redirect_is_followed_only_on_the_same_server(server, second, model_id, path):
    def checked(target):
        redirects = [web.Response(status=307, headers={"Location": target + path})]
        server.reply = lambda body: redirects.pop() if redirects else answer(body)
        return cheaptalk.check(one_move(model_id, server.url, **OWN))[0]

    assert checked("/v1").usable
    assert f"it redirects to {second.url}" in checked(second.url).problem
    assert not second.requests
