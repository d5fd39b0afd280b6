"""The kinds of agent that are behind an address. Each loads its client only when it is called."""

from importlib.util import find_spec

from cheaptalk.errors import InputError
from cheaptalk.models.access import Access
from cheaptalk.models.base import Model
from cheaptalk.models.spec import ModelSpec
from cheaptalk.players.agent_calls import AgentKind


class HttpKind(AgentKind):
    needs_address = True

    def checked(self, name: str) -> str:
        if name.startswith("//") or "://" in name:
            raise InputError("an id takes a name, as in http:mine. Give the address as `base_url`")
        return name

    def connect(self, spec: ModelSpec, access: Access, cluster: str | None) -> Model:
        from cheaptalk.players.http_agent import HttpAgent

        return HttpAgent(access)


class A2AKind(HttpKind):
    def checked(self, name: str) -> str:
        if find_spec("a2a") is None:
            raise InputError('an a2a: agent needs the A2A SDK: pip install "a2a-sdk>=1.4,<2"')
        return super().checked(name)

    def connect(self, spec: ModelSpec, access: Access, cluster: str | None) -> Model:
        from cheaptalk.players.a2a.agent import A2AAgent

        return A2AAgent(spec, access)
