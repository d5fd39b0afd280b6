"""Finding an agent's card, and from it where to call.

A card often names an address inside a container or behind a gateway. So calls stay on the user's
host, where `headers` belong, and under the user's path, where no other agent is.
"""

import re
from dataclasses import dataclass
from urllib.parse import SplitResult, urlsplit

import httpx
from a2a.client import A2ACardResolver, Client, ClientConfig, ClientFactory
from a2a.types import AgentCard, AgentInterface

from cheaptalk.models.base import Failure
from cheaptalk.players.a2a.wire import ERRORS, failure_of, http_status

_CARDS = ("/.well-known/agent-card.json", "/.well-known/agent.json")
"""Where a server keeps it, and where one did before version 0.3."""
_BINDINGS = ["JSONRPC", "HTTP+JSON"]


@dataclass(frozen=True)
class Endpoint:
    client: Client
    path: str
    is_outside: bool
    """Whether it is outside the path that the user gave."""


def _is_under(path: str, root: str) -> bool:
    return f"{path}/".startswith(f"{root}/")


async def _card(http: httpx.AsyncClient, given: SplitResult, root: str) -> tuple[AgentCard, str]:
    """The card and its path: as given, or under `root`, or at the top of the host."""
    usual = [folder + name for folder in dict.fromkeys([root, ""]) for name in _CARDS]
    resolver = A2ACardResolver(http, f"{given.scheme}://{given.netloc}")
    missed: dict[str, str] = {}
    for path in [given.path] if given.path.endswith(".json") else usual:
        try:
            card = await resolver.get_agent_card(path, {"params": given.query})
        except ERRORS as error:
            failure = failure_of(error)
            absent = http_status(error) or failure.kind == "request"
            if failure.kind in ("busy", "passing") or not absent:
                failure.bill = None
                raise failure from error
            missed[path] = str(failure) if http_status(error) else "something else"
        else:
            if card.supported_interfaces:
                return card, path
            missed[path] = "JSON that names no address"
    # Some gateways refuse every path that they do not know, so a refusal counts only now.
    refused = next((why for why in missed.values() if re.match("HTTP 40[13]", why)), None)
    if refused:
        raise Failure("account", f"{refused.rstrip('.')}, when asked for its agent card")
    first, why = next(iter(missed.items()))
    others = f", and nor is it at {' or '.join(list(missed)[1:])}" if len(missed) > 1 else ""
    raise Failure(
        "unreachable",
        f"no agent card was found: {first} gives {why.rstrip(': .')}{others}",
        advice="Check `base_url`. It may also be the card's own address, ending in .json.",
    )


def _version(interface: AgentInterface) -> tuple[int, ...]:
    return tuple(map(int, re.findall("[0-9]+", interface.protocol_version)[:2])) or (1, 0)


def _interface(card: AgentCard, root: str) -> AgentInterface:
    offered: list[AgentInterface] = list(card.supported_interfaces)
    if not (bound := [one for one in offered if one.protocol_binding.upper() in _BINDINGS]):
        only = ", ".join(one.protocol_binding or "no binding" for one in offered)[:100]
        raise Failure(
            "account",
            f"its card offers neither JSON-RPC nor HTTP+JSON, only {only}",
            advice="Serve the agent over one of the two.",
        )
    if not (known := [one for one in bound if (0, 2) <= _version(one) < (2,)]):
        raise Failure(
            "account",
            f"its card is for version {bound[0].protocol_version[:20]} of A2A",
            advice="Serve the agent with a version from 0.2 to 1.",
        )
    return max(known, key=lambda one: (_is_under(urlsplit(one.url).path, root), _version(one)))


def _paths(given: SplitResult, root: str, card_path: str, named: SplitResult) -> list[str]:
    """Where the agent may be, the likeliest first."""
    if _is_under(named.path, root):
        return [named.path]
    if not _is_under(card_path, root):
        return [given.path]  # The user gave the endpoint itself. The card may be another agent's.
    # A card that names the very host at which we reached it may well know its own path, too.
    own = [named.path] if named.netloc == given.netloc else []
    return [root + (named.path or "/"), root, *own]


async def endpoints(http: httpx.AsyncClient, url: str) -> list[Endpoint]:
    """The places to call, each to be tried if nothing is at the one before."""
    given = urlsplit(url)._replace(fragment="")
    root = re.sub(r"(/\.well-known)?/[^/]*\.json$", "", given.path).rstrip("/")
    card, card_path = await _card(http, given, root)
    offered = _interface(card, root)
    named, version = urlsplit(offered.url), _version(offered)
    config = ClientConfig(
        streaming=False,
        httpx_client=http,
        supported_protocol_bindings=_BINDINGS,
        # Version 0.2 requires these, and is otherwise called as 0.3 is.
        accepted_output_modes=list(card.default_output_modes) if version == (0, 2) else [],
    )

    def at(path: str) -> Endpoint:
        query = "&".join(filter(None, [named.query, given.query]))
        only = AgentInterface(
            url=given._replace(path=path, query=query).geturl(),
            protocol_binding=offered.protocol_binding.upper(),
            protocol_version="1.0" if version >= (1,) else "0.3",
            tenant=offered.tenant,
        )
        client = ClientFactory(config).create(AgentCard(supported_interfaces=[only]))
        return Endpoint(client, path or "/", not _is_under(path, root))

    return list(map(at, dict.fromkeys(_paths(given, root, card_path, named))))
