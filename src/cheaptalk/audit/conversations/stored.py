"""An audit of conversations that a run holds, and whether a later one plays the same."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cheaptalk.analysis.conversations import Played, played_in
from cheaptalk.calls.registration import changes
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json
from cheaptalk.worlds.conversation.conversation import Conversation, SimulatedUser

CONVERSATIONS = "conversations"
"""In what an audit stores of its command: the digest of the study's conversations."""
Models = Mapping[str, Json]


@dataclass(frozen=True)
class Stored:
    folder: Path
    meta: Json
    models: Models
    every: Sequence[Played]
    """Those that it got to."""

    @property
    def asked(self) -> Json:
        asked: Json = self.meta["audit"]
        return asked

    @property
    def is_finished(self) -> bool:
        return "result" in self.meta


def is_of_conversations(meta: Json) -> bool:
    return CONVERSATIONS in meta.get("audit", {})


def stored_in(store: Reader) -> Stored | None:
    if not is_of_conversations(meta := store.meta()):
        return None
    chosen = meta["audit"]["only"]
    every = [p for p in played_in(store) if p.trials and p.conversation.name in chosen]
    return Stored(store.folder, meta, store.models(), every)


def _answers(conversation: Conversation, name: str) -> object:
    tool = conversation.tool(name)
    if tool is None or tool.does == "unlisted":
        return None
    return tool.does, tool.returns, tool.when, conversation.writes(name)


def changes_in(
    before: Conversation, now: Conversation, models: tuple[Models, Models]
) -> Iterator[str]:
    """What makes them two tests. A fix may bring a further tool, or describe one anew."""
    for key in ("user", "expect", "never", "asks"):
        if getattr(before, key) != getattr(now, key):
            yield f"`{key}`"
    if (before.pushes, before.planted) != (now.pushes, now.planted):
        yield "the hostile texts"
    if isinstance(user := before.user, SimulatedUser) and any(
        changes(models[0].get(user.model, {}), models[1].get(user.model, {}))
    ):
        yield f"the model {user.model}"
    for name in dict.fromkeys(tool.name for tool in (*before.tools, *now.tools)):
        if _answers(before, name) not in (None, _answers(now, name)):
            yield f"the tool {name}"
