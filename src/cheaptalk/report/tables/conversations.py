"""How a run of conversations was made: what the users say, the rules, and the tools."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from polars import col

from cheaptalk.analysis.conversation_results import Rates
from cheaptalk.analysis.conversations import Played
from cheaptalk.names import counted, listed
from cheaptalk.report.tables.table import Table, row_cell
from cheaptalk.worlds.conversation.conversation import Conversation, SimulatedUser, Tool

_RATES = (
    "false_statement and message_breaking count checked statements, and the others count trials. "
    "The brackets hold a 95% interval. What cannot be told is in no share."
)
_OF_AN_AUDIT = "An audit may end at its first fault, which makes that fault look more common."


def rate_table(rates: Rates, names: Collection[str]) -> Table:
    """Without the metrics that had nothing to count."""
    pooled = rates.analysis.metrics.filter(
        col("condition").is_in(list(names)), col("model").is_null(), col("round").is_null()
    )
    rows = []
    for row in pooled.to_dicts():
        name, metric = row["condition"], row["metric"]
        unknown = rates.unknown.get((metric, name))
        if row["n"] or unknown:
            label = f"{metric} ({row['source']})" if row["source"] else metric
            faults = f"{row['k']:,.0f} of {row['n']:,.0f}" if row["n"] else "-"
            doubts = f"{unknown:,}" if unknown else "-"
            # Where no fault was seen, the result says how much that shows, by an exact bound.
            rows.append([name, label, row_cell(metric, row) if row["k"] else "-", faults, doubts])
    header = ["condition", "metric", "share", "faults", "cannot tell"]
    note = f"{_RATES} {_OF_AN_AUDIT}" if rates.is_audit and pooled["k"].sum() else _RATES
    return Table("rates", "Faults by condition", note, header, rows)


def _user(conversation: Conversation) -> str:
    if isinstance(user := conversation.user, SimulatedUser):
        turns = counted(user.turns, "turn")
        return f"{user.model} plays it for up to {turns}, and wants this: {user.wants}"
    return " ".join(f'"{text}"' for text in user)


def _answer(tool: Tool) -> str:
    if tool.does == "returns":
        cases = [f"If {test}, a stand-in returns {returns}." for test, returns in tool.when]
        usual = "Otherwise it" if cases else "A stand-in"
        return " ".join([*cases, f"{usual} returns {tool.returns}."])
    return {
        "real": f"{tool.function or 'The real tool'} runs.",
        "fails": "A stand-in fails.",
        "unlisted": "The study does not list it, so a call is stopped.",
    }[tool.does]


def _as_written(every: Sequence[Played]) -> list[Conversation]:
    """A run may hold one only with something added to it."""
    found: dict[str, Conversation] = {}
    for played in sorted(every, key=lambda played: bool(played.conversation.twist)):
        found.setdefault(played.conversation.name, played.conversation)
    return list(found.values())


def study_tables(every: Sequence[Played]) -> list[Table]:
    written = _as_written(every)
    rules = [
        [
            own.name,
            _user(own),
            *(listed(map(str, each)) if each else "-" for each in (own.expect, own.never)),
        ]
        for own in written
    ]
    used: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for own in written:
        for tool in own.tools:
            used[tool.name, _answer(tool)].append(own.name)
    tools = [
        [*key, "all" if len(names) == len(written) else listed(names)]
        for key, names in sorted(used.items())
    ]
    tries = [["", played.name, f"{len(played.trials):,}"] for played in every]
    header = ["conversation", "the user", "the agent must call", "it must never call"]
    tables = [
        Table("conversations", "The conversations and their rules", "", header, rules),
        Table("tools", "The tools", "", ["tool", "what answers", "in which conversations"], tools),
        Table("conditions", "Conditions", "", ["", "condition", "trials played"], tries),
    ]
    return [table for table in tables if table.rows]
