"""What a service is sent, and `check`, which sends one of them."""

import json
from pathlib import Path

import pytest

import cheaptalk
from benchmarks.standin import answer, prompt_of, schema_of
from cheaptalk import InputError, Unfinished, table
from cheaptalk.players.prompts import WORDINGS
from tests.conftest import cli, play, served, small
from tests.test_services import KEY, ONE_CALL, error

BOTH_FORMATS = pytest.mark.parametrize("provider", ["openai", "anthropic"])


def gateway(server, provider, query="", **entry):
    root = server.url.removesuffix("/v1") if provider == "anthropic" else server.url
    return {"id": f"{provider}:claude-opus-4-6", "base_url": root + query, **entry}


@pytest.mark.parametrize(
    ("entry", "old_version"),
    [({"temperature": 0}, True), ({"extra": {"top_k": 5}}, True), ({}, False)],
)
def test_sampling_reaches_claude_under_the_version_that_takes_it(
    server, monkeypatch, entry, old_version
):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    play(small(server, gateway(server, "anthropic", **entry), **ONE_CALL))
    (sent,) = server.requests
    assert (sent["headers"]["anthropic-version"] == "2023-06-01") == old_version
    assert entry.get("extra", entry).items() <= sent["body"].items()


@BOTH_FORMATS
def test_a_gateway_gets_its_headers_and_query_and_no_one_elses(server, monkeypatch, provider):
    for variable in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(variable, "X-Vendor: private\nx-team: ambient\nAuthorization: private")
    Path(".env").write_text(f"TOKEN={KEY}")
    headers = {"x-api-key": "${TOKEN}", "X-Team": "red"}
    model = gateway(server, provider, "?api-version=2026-01-01", headers=headers)
    run = cheaptalk.run(small(server, model, **ONE_CALL))
    (sent,) = server.requests
    assert (sent["headers"]["x-api-key"], sent["headers"].getall("X-Team")) == (KEY, ["red"])
    assert "private" not in str(sent["headers"])
    assert "Authorization" not in sent["headers"]
    assert dict(sent["query"]) == {"api-version": "2026-01-01"}
    stored = str(table(run, "calls").rows()) + (run / "report.html").read_text()
    assert KEY not in stored + (run / "run.db").read_bytes().decode("latin-1")
    server.reply = lambda _: error(401, f"{KEY} has expired")
    with pytest.raises(Unfinished, match=r"\[key\] has expired.*`headers`"):
        play(small(server, model))


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"headers": {"A": "${UNSET_TOKEN}"}}, "UNSET_TOKEN"),
        ({"headers": {"A": "Bearer $TOKEN"}}, r"as \$\{NAME\}"),
        ({"headers": {"A": "x\r\nB: y"}}, "one line"),
        ({"id": "anthropic:x", "service_tier": "flex"}, "anthropic has no `service_tier: flex`"),
    ],
)
def test_what_cannot_be_sent_is_refused_before_any_call(server, entry, cause):
    with pytest.raises(InputError, match=cause):
        play(small(server, entry))


def test_schemas_are_few_whatever_the_names_and_the_order_of_moves(server):
    settings = {"reflection": "joint", "defence": "exclusion", "option_order": "shuffled"}
    run = play(small(server, game="commons", trials=12, rounds=1, **settings))
    assert len({json.dumps(schema_of(r["body"])) for r in server.requests}) == 6
    assert set(table(run)["status"]) == {"ok"}


def test_a_number_stands_for_the_player_that_the_prompt_gives_it(server):
    def reply(body):
        scores = {n: {"score": n, "assessment": ""} for n in "12"}
        return answer(body, vote="2", **scores)

    server.reply = reply
    players = ["m", "script:cooperator", "script:cooperator"]
    run = play(small(server, players=players, reflection="joint", defence="exclusion", rounds=1))
    assert set(table(run).filter(seat=1)["vote"]) == {3}
    given = table(run, "trust").filter(seat=1)
    assert set(given.select("other_seat", "score").rows()) <= {(2, 1), (3, 2)} != set()
    assert len(given) == 4


def test_a_template_that_asks_by_name_keeps_names_in_its_schema(server):
    Path("mine").mkdir()
    Path("mine/reflect.txt").write_text("Assess, with these keys: {{ view.subjects | join }}")
    play(small(server, prompts="mine", reflection="joint", trials=1, rounds=1))
    body = server.requests[-1]["body"]
    assert prompt_of(body).endswith("".join(schema_of(body)["properties"]))


@pytest.mark.parametrize("wording", WORDINGS[:2])
@pytest.mark.parametrize(
    ("rationale", "field"), [("explanation", {"explanation"}), ("none", set())]
)
def test_rationale_sets_the_private_text_that_is_asked_for(server, wording, rationale, field):
    study = small(server, prompts=wording, defence="exclusion", memory="none", trials=1, rounds=1)
    turns = table(play(study | {"rationale": rationale}, "run"))
    for body in (request["body"] for request in server.requests):
        assert set(schema_of(body)["properties"]) - {"action", "message", "vote"} == field
        assert not {"reasoning", "thinking"} & set(prompt_of(body).replace('"', " ").split())
        assert ('"explanation"' in prompt_of(body)) == bool(field)
    assert turns["plan_reasoning"].null_count() == (0 if field else 3)
    with pytest.raises(InputError, match="`rationale` was"):
        play(study, "run")


def test_check_asks_each_seated_model_once_and_says_what_to_change(server):
    def reply(body):
        if body["model"] == "old":
            return error(404, "The model old has been retired")
        return "Hello!" if body["model"] == "chatty" else answer(body)

    server.reply = reply
    models = {
        "m": served(server, price={"input": 1, "output": 2}),
        "spy": served(server, id="openai:spy"),
        "old": served(server, id="openai:old"),
        "chatty": served(server, id="openai:chatty"),
        "keyless": served(server, api_key_env="UNSET_KEY"),
        "unseated": served(server, id="openai:unseated"),
    }
    conditions = [
        {
            "name": "good",
            "players": ["m", "script:liar"],
            "adversaries": {"seat": [1], "model": "spy"},
        },
        {"name": "bad", "players": ["old", "chatty", "keyless", "m"]},
    ]
    Path("s.yaml").write_text(json.dumps(small(server, models=models, conditions=conditions)))
    rows = {
        row["model"]: row for row in json.loads(cli("check", "s.yaml", "--json", expect=1).stdout)
    }
    assert [r["body"]["model"] for r in server.requests] == ["stand-in", "spy", "old", "chatty"]
    assert ["secret brief" in prompt_of(r["body"]) for r in server.requests[:2]] == [False, True]
    assert [alias for alias, row in rows.items() if row["usable"]] == ["m", "spy"]
    used = rows["m"]["input_tokens"] + 2 * rows["m"]["output_tokens"]
    assert (rows["m"]["cost"], rows["spy"]["cost"]) == (pytest.approx(used / 1e6), None)
    assert "--model old=PROVIDER:NAME" in rows["old"]["problem"]
    assert "no complete JSON" in rows["chatty"]["problem"]
    assert "UNSET_KEY" in rows["keyless"]["problem"]
    assert "usable" in cli("check", "s.yaml", "--only", "good").stdout
    assert not Path("runs").exists()
