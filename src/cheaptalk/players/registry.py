"""The kinds of player, by the prefix of their ids. Any other prefix is a language model's."""

from cheaptalk.models.access import Access
from cheaptalk.models.base import Model
from cheaptalk.models.providers import PROVIDERS, Provider
from cheaptalk.models.spec import ModelSpec
from cheaptalk.players.agent import PythonKind
from cheaptalk.players.asking import Asked
from cheaptalk.players.chat.agent import ChatKind
from cheaptalk.players.kinds import Kind
from cheaptalk.players.remote import A2AKind, HttpKind
from cheaptalk.players.scripted import ScriptKind

KINDS: dict[str, Kind] = {}
LANGUAGE_MODEL = Asked()


def register(prefix: str, kind: Kind) -> None:
    KINDS[prefix] = kind
    PROVIDERS[prefix] = Provider(
        api=prefix,
        free=True,
        language_model=False,
        makes_calls=isinstance(kind, Asked),
        needs_address=kind.needs_address,
    )


register("script", ScriptKind())
register("python", PythonKind())
register("chat", ChatKind())
register("http", HttpKind())
register("a2a", A2AKind())


def kind_of(model_id: str) -> Kind:
    return KINDS.get(model_id.partition(":")[0].lower(), LANGUAGE_MODEL)


def asked_kind(spec: ModelSpec) -> Asked:
    kind = kind_of(spec.id)
    assert isinstance(kind, Asked)
    return kind


def connect(spec: ModelSpec, access: Access, cluster: str | None) -> Model:
    return asked_kind(spec).connect(spec, access, cluster)


def code_of(spec: ModelSpec) -> object:
    return kind_of(spec.id).code(spec.name)


def checked_id(model_id: str) -> str:
    """`model_id` as we spell it, if the script or the agent that it names exists."""
    prefix, _, name = model_id.partition(":")
    return f"{prefix.lower()}:{kind_of(model_id).checked(name)}"
