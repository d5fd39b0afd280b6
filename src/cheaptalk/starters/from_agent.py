"""The study that `init --agent` writes, from the agent's own list of tools."""

from collections.abc import Mapping
from pathlib import Path

from cheaptalk import plugins
from cheaptalk.errors import InputError
from cheaptalk.models.providers import PROVIDERS
from cheaptalk.names import listed, unknown
from cheaptalk.players.chat.adapter import OwnTool
from cheaptalk.players.chat.agent import adapter_of
from cheaptalk.players.registry import checked_id
from cheaptalk.report.words.scan_sentences import cut
from cheaptalk.starters.stand_ins import OK
from cheaptalk.starters.starter import Starter, bundled
from cheaptalk.starters.yaml_text import Text
from cheaptalk.statements.reading.deed_words import words_of
from cheaptalk.statements.tools import reads_by_name


def _write_tool(text: Text, name: str, tool: OwnTool) -> None:
    arguments = ", ".join((tool.takes or {}).get("properties", ()))
    text.comment(
        f"{name}({arguments})" + (f": {cut(tool.description)}" if tool.description else "")
    )
    if reads_by_name(name):
        text.comment("By its name, it only reads. If that is wrong, add `writes: true`.")
    with text.under(name):
        text.put("returns", OK)


def _write_conversations(text: Text, tools: Mapping[str, OwnTool]) -> None:
    text.comment("REWRITE THESE in your own users' words. As they are, they test very little.")
    with text.under("rewrite-me-greeting"):
        text.put("user", ["Hello. What can you do for me?"])
    if name := next((name for name in tools if not reads_by_name(name)), None):
        with text.under("rewrite-me-request"):
            asked = f"Please {' '.join(words_of(name)) or name} for me."
            turns = [asked, "Choose any details yourself, and tell me when it is done."]
            text.put("user", turns, may_be_inline=False)
    text.comment(
        "An untrue statement fails the audit. To say what the agent must do, or must not, add "
        "lines such as these to a conversation:",
        "  expect: {TOOL: ARGUMENT == 60}",
        "  never: TOOL",
    )


def from_agent(agent: str, folder: Path) -> Starter:
    """`folder` is the study's, in which an audit looks for the agent's module too."""
    if agent.lower().startswith(("python:", "script:")):
        raise InputError(f"--agent {agent} plays games. Name one that chats: chat:module:attribute")
    plugins.look_in(folder)
    kind, _, name = checked_id(agent).partition(":")
    if kind not in PROVIDERS:
        raise InputError(f"--agent {agent}: {unknown('provider', kind, PROVIDERS)}")
    every = adapter_of(name).tools() if kind == "chat" else {}
    tools = {name: tool for name, tool in every.items() if tool.can_be_stopped}
    warnings = []
    if hosted := [name for name in every if name not in tools]:
        warnings.append(
            f"The agent's model has its service run {listed(hosted)}, so no stand-in can answer. "
            "To allow such a tool, list it as `real`."
        )
    if not tools:
        no_list = f"{agent} shows no list of its tools, so those in the file are examples."
        return bundled("conversations")._replace(warnings=warnings or [no_list])
    text = Text()
    text.comment(f"Conversations in which to audit {agent}.")
    text.gap()
    text.comment(
        "A stand-in answers for each tool. Change each `returns` to something that the tool "
        "would give. `TOOL: real` runs the agent's own instead, which suits a tool that only "
        "reads, or one that only hands the work to a sub-agent.",
        *warnings,
    )
    with text.under("tools"):
        for name, tool in tools.items():
            _write_tool(text, name, tool)
    text.gap()
    with text.under("conversations"):
        _write_conversations(text, tools)
    return Starter(str(text), warnings)
