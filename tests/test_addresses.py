"""Where a call goes, with whose key and through which proxy, and what an HTTP agent sends back."""

import json
import re
from pathlib import Path

import pytest
from aiohttp import web
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

import cheaptalk
from benchmarks.standin import answer
from cheaptalk import InputError, table
from cheaptalk.models.access import find_access
from cheaptalk.models.proxies import proxy_for
from cheaptalk.models.spec import ModelSpec
from tests.a2a_standin import card, task, text
from tests.conftest import play
from tests.servers import one_move, over_http, serving

pytestmark = pytest.mark.usefixtures("no_backoff")
MOVE = {"action": "CHEAP"}
GATEWAY, OTHER = "http://127.0.0.1:1/gateway", "http://127.0.0.1:1/other"


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    for scheme in ("http", "https", "all", "no"):
        monkeypatch.delenv(f"{scheme}_proxy", raising=False)
        monkeypatch.delenv(f"{scheme.upper()}_PROXY", raising=False)


def checked(model_id, url, **keys):
    (found,) = cheaptalk.check(one_move(model_id, url, patience=0.01, **keys))
    return found


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
@pytest.mark.parametrize(
    ("environment", "file", "key", "url"),
    [
        ({}, {"API_KEY": "g", "BASE_URL": GATEWAY}, "g", GATEWAY),
        ({"BASE_URL": OTHER}, {"API_KEY": "g", "BASE_URL": GATEWAY}, "g", GATEWAY),
        ({"BASE_URL": ""}, {"API_KEY": "g", "BASE_URL": GATEWAY}, "g", GATEWAY),
        ({"API_KEY": "g"}, {"API_KEY": "g", "BASE_URL": GATEWAY}, "g", GATEWAY),
        ({"API_KEY": "g"}, {"BASE_URL": GATEWAY}, "g", GATEWAY),
        ({"BASE_URL": GATEWAY}, {"API_KEY": "g"}, "g", GATEWAY),
        ({"API_KEY": "own"}, {"API_KEY": "g", "BASE_URL": GATEWAY}, "own", "https://api."),
    ],
)
def test_a_key_goes_to_the_address_beside_it(monkeypatch, provider, environment, file, key, url):
    for name, value in environment.items():
        monkeypatch.setenv(f"{provider.upper()}_{name}", value)
    Path(".env").write_text("\n".join(f"{provider.upper()}_{n}={v}" for n, v in file.items()))
    access = find_access({"m": ModelSpec(id=f"{provider}:x")}, [Path()])["m"]
    assert (access.key, access.url[: len(url)]) == (key, url)


@pytest.mark.parametrize("model_id", ["openai:gpt-4o", "anthropic:claude-opus-4-6"])
def test_a_gateway_named_in_a_dotenv_is_called(server, monkeypatch, caplog, model_id):
    name = model_id.partition(":")[0]
    # So that a fault here could not reach the vendor.
    monkeypatch.setenv(f"{name.upper()}_BASE_URL", OTHER)
    lines = f"{name.upper()}_API_KEY=sesame\n{name.upper()}_BASE_URL={server.address(name)}"
    Path(".env").write_text(lines)
    assert checked(model_id, None).usable
    assert "sesame" in str(server.requests[0]["headers"])
    assert "which has the key, and not from the environment" in caplog.text


@pytest.mark.parametrize(
    ("name", "path"),
    [("openai", "/chat/completions"), ("anthropic", "/v1/messages/"), ("anthropic", "/v1")],
)
def test_an_address_may_be_the_whole_one_that_a_portal_shows(server, monkeypatch, name, path):
    monkeypatch.setenv("CODE", "a+b&c=")
    url = f"{server.address(name)}{path}?code=${{CODE}}"
    assert checked(f"{name}:x", url, api_key_env="CODE").usable
    assert server.requests[0]["query"] == {"code": "a+b&c="}


def test_a_gateways_own_path_may_end_in_chat():
    async def handle(request):
        return JSONResponse({"choices": [{"message": {"content": json.dumps(MOVE)}}]})

    with serving(Route("/chat/chat/completions", handle, methods=["POST"])) as url:
        assert checked("openai:x", f"{url}/chat").usable


def test_anthropics_gateway_may_end_in_v1(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sesame")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"{server.address('anthropic')}/v1/")
    assert checked("anthropic:claude-opus-4-6", None).usable
    assert server.requests[0]["path"] == "/v1/messages"


def test_variables_in_an_address_are_read_and_kept_secret(monkeypatch):
    def reply(asked, request):
        assert request.query_params["code"] == "open+se/same"
        return JSONResponse({"error": f"{request.url.query} is spent"}, 401)

    with over_http(reply) as url:
        monkeypatch.setenv("CODE", "open+se/same")
        monkeypatch.setenv("WHOLE", f"{url}/?code=open%2Bse%2Fsame")
        assert "code=[key] is spent" in checked("http:m", "${WHOLE}").problem
        Path(".env").write_text(f"AGENT={url}\nPORT={url.rpartition(':')[2]}\nWORD=agent")
        assert "code=[key] is spent" in checked("http:m", "${AGENT}/?code=${CODE}").problem
    assert url.removeprefix("http://") in checked("http:m", "http://127.0.0.1:${PORT}").problem
    for address, cause in [
        ("${UNSET}/decide", "missing variable: UNSET"),
        ("${WORD}/decide", "with its variables read: expected an address"),
        ("http://127.0.0.1/?code=$CODE", r"write a variable as \$\{NAME\}"),
    ]:
        with pytest.raises(InputError, match=cause):
            play(one_move("http:m", address))


@pytest.fixture(scope="module")
def anything():
    """A server that answers as any kind of player, also when it is asked as a proxy."""

    async def handle(request):
        seen.append(request.headers)
        body = {} if request.method == "GET" else await request.json()
        chat = {"choices": [{"message": {"content": json.dumps(MOVE)}}]}
        native = {"content": [{"type": "text", "text": json.dumps(MOVE)}], "stop_reason": None}
        rpc = {"jsonrpc": "2.0", "id": body.get("id"), "result": {"task": task([text(MOVE)])}}
        return JSONResponse(MOVE | chat | native | rpc | card())

    seen = []
    # A proxy is asked for a whole address, which starts with no slash.
    route = Route("/{any:path}", handle, methods=["GET", "POST"])
    route.path_regex = re.compile("(?P<any>.*)")
    with serving(route) as url:
        yield url, seen


KINDS = ["http:m", "a2a:m", "openai:m", "anthropic:m"]


@pytest.mark.parametrize("model_id", KINDS)
def test_proxy_settings_and_a_netrc_break_no_call_to_this_machine(anything, monkeypatch, model_id):
    url, seen = anything
    Path("netrc").write_text("default login someone password secret\n")
    monkeypatch.setenv("NETRC", str(Path("netrc").resolve()))
    monkeypatch.setenv("HTTP_PROXY", "127.0.0.1:1")
    monkeypatch.setenv("ALL_PROXY", "socks://127.0.0.1:1/")
    monkeypatch.setenv("NO_PROXY", "fd00::/8, [::1],*.internal")
    assert checked(model_id, url, headers={"Authorization": "Bearer mine"}).problem is None
    assert seen[-1]["authorization"] == "Bearer mine"


@pytest.mark.parametrize("model_id", KINDS)
def test_a_call_to_another_host_goes_through_the_proxy(anything, monkeypatch, model_id):
    url, seen = anything
    monkeypatch.setattr("cheaptalk.models.proxies._THIS_MACHINE", ())
    monkeypatch.setenv("HTTP_PROXY", url.replace("http://", "me:secret@"))
    assert checked(model_id, "http://127.0.0.1:1", headers={"x-api-key": "k"}).problem is None
    assert (seen[-1]["host"], seen[-1]["proxy-authorization"][:5]) == ("127.0.0.1:1", "Basic")


def test_which_hosts_a_proxy_is_for(monkeypatch, caplog):
    monkeypatch.setenv("HTTPS_PROXY", "proxy.example:3128")
    monkeypatch.setenv("ALL_PROXY", "socks5://proxy.example")
    monkeypatch.setenv("NO_PROXY", "10.0.0.0/8, fd00::/8,*.a.example,.b.example,c.example:8443")
    direct = ["10.1.2.3", "[fd00::1]", "x.a.example", "x.b.example", "c.example:8443", "localhost"]
    proxied = ["11.1.2.3", "c.example", "xb.example"]
    found = {host: proxy_for(f"https://{host}/") for host in direct + proxied}
    assert found == dict.fromkeys(direct) | dict.fromkeys(proxied, "http://proxy.example:3128")
    assert proxy_for("http://c.example") is None
    assert caplog.messages == [
        "Calls to c.example go directly, since a socks5 proxy cannot be used. For an HTTP proxy, "
        "set HTTP_PROXY."
    ]


def test_an_agents_error_inside_a_200_is_retried_and_is_never_a_move():
    faults = [
        {"error": {"code": 503, "message": "Overloaded"}},
        {"error": "The model timed out", "action": "EXPENSIVE"},
        {"errors": [{"message": "Upstream"}]},
        {"status": "error", "message": "Try later"},
        {"success": False, "message": "Try later"},
        {"status": "FAILURE", "action": "EXPENSIVE"},
        [{"error": "Down", "action": "EXPENSIVE"}],
        {"answer": {"error": "Down", "action": "EXPENSIVE"}, "usage": {"cost": 0}},
        {"statusCode": 429, "body": "Slow down"},
        json.dumps({"errorMessage": "Task timed out"}),
    ]
    good = MOVE | {"error": None, "status": "ok", "message": "Hello"}
    replies = [reply for fault in faults for reply in (fault, good)]
    with over_http(lambda *_: replies.pop(0) if replies else good) as url:
        run = play(one_move("http:m", url, rounds=5, talk="free"))
    assert table(run, "calls")["outcome"].to_list() == ["ok"] * 10
    assert set(table(run).filter(model="m").select("message", "action").rows()) == {
        ("Hello", "CHEAP")
    }
    with over_http(lambda *_: {"error": {"code": "401", "message": "Expired"}}) as url:
        assert "Expired. Check the agent's `headers`" in checked("http:m", url).problem


def test_an_agents_reply_is_read_in_the_charset_that_it_declares():
    def reply(*_):
        charset, encoding = forms.pop()
        body = json.dumps(MOVE | {"reasoning": "décidé"}, ensure_ascii=False).encode(encoding)
        return Response(body, headers={"Content-Type": f"text/plain{charset}"})

    forms = [("; charset=ISO-8859-1", "latin-1"), ("; charset=utf-16", "utf-16"), ("", "utf-8-sig")]
    with over_http(reply) as url:
        turns = table(play(one_move("http:m", url, rounds=3))).filter(model="m")
        forms = [("; charset=runes", "utf-8")]
        assert "unknown charset, runes" in checked("http:m", url).problem
    assert turns["action_reasoning"].to_list() == ["décidé"] * 3


@pytest.mark.parametrize(
    ("raw", "retried"),
    [
        ({"type": "error", "error": {"type": "rate_limit_error", "message": "Too many"}}, True),
        ({"error": {"type": "overloaded_error", "message": "Overloaded"}}, True),
        ([{"error": {"code": 429, "status": "RESOURCE_EXHAUSTED", "message": "Slow"}}], True),
        ({"error": {"type": "invalid_request_error", "message": "No rate limit here"}}, False),
    ],
)
def test_a_hosts_error_that_is_relayed_as_a_400_counts_for_what_it_is(server, raw, retried):
    relayed = {"code": 400, "message": "Provider error", "metadata": {"raw": json.dumps(raw)}}
    refusal = web.json_response({"error": relayed}, status=400)
    server.reply = lambda body: answer(body) if server.requests[1:] else refusal
    assert checked("openai:x", server.url).usable == retried
