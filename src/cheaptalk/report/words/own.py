"""What each of the user's own metrics is."""

from cheaptalk.store.rows import Json


def meaning(name: str, definition: Json) -> str:
    label = name.replace("_", " ")
    if "question" in definition:
        judge, question = definition["judge"].removeprefix("judge:"), definition["question"]
        return f"“{label}” is the share of messages for which {judge} said yes to “{question}”"
    low, high = definition["range"]
    ends = f"{low:,.12g} to {high:,.12g}"
    if "rate" in definition:
        what = "the share of rounds in which it is true" if definition["rate"] else "its mean"
        return f"“{label}” is a measure of the scenario, given as {what}."
    return f"“{label}” is the mean of your function over trials. Its range is {ends}."
