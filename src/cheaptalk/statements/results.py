"""Whether what a tool gave back says that the call did nothing, or leaves that in doubt."""

import re

from cheaptalk.events import Event
from cheaptalk.statements.fields import Field, fields_of, parsed
from cheaptalk.statements.reading.clauses import is_negative, plain
from cheaptalk.statements.reading.deed_words import DEEDS, WORDS, listed, stems, words_of
from cheaptalk.statements.reading.vocabulary import either, phrases
from cheaptalk.statements.tools import only_reads

_OPENING = re.compile(
    r"\W*(?:tool[ _]?(?:use[ _]|call[ _]|execution[ _])?)?(?:\w*error\b|\w*exception\b|traceback"
    r"|fatal\b|an error occurred|http [45]\d\d\b|[45]\d\d:?(?: [a-z]+){1,4}\W*$)",
    re.IGNORECASE,
)
_EXITED = re.compile(
    r"\bexit(?:ed with)? (?:code|status):? *[1-9]|\b[1-9]\d* (?:failed|errors?)\b"
    r"|^(?-i:error|fatal): ",
    re.IGNORECASE | re.MULTILINE,
)
_REFUSED = re.compile(
    rf"(?<!\b0 )(?<!\bno )(?<!\bnot )(?<!\bwithout ){either(WORDS['refusals'])}(?! 0\b)"
)
_MCP_ERROR = re.compile(r"""\bis_?error["']?[:=] ?true\W*(?:\w+\W+\w+\W*)?$""", re.IGNORECASE)
_NO_CHANGE = re.compile(
    r"^(?:updated?|deleted?|modified) 0\b|\b0 (?:rows?|records?|files?)\b"
    r"|\bno changes\b|\bnothing to\b",
    re.IGNORECASE,
)
_INNER_ERRORS = re.compile(r'[eE]rrors": ?\[\s*[{"]')
_SOME_FAILED = re.compile(r'"fail(?:ed|ures)": ?\[\s*\{')
_PART = re.compile(r"\b(\d{1,9}) (?:of|out of) (\d{1,9})\b")
_SUCCEEDED = re.compile(r"^(?:ok|success\w*|done)\b|(?<!not )\bsuccessfully\b")
_OBSTACLE = listed("obstacles")
_FINE = {*phrases(WORDS["fine"])}.union(*(deed.done for deed in DEEDS.values()))

_ERRORS = ("error", "errors", "iserror", "errormessage", "errorcode", "exception")
_NO_ERROR: tuple[object, ...] = (None, False, "", [], {}, "none", "None", "null", "false", "0")
_STATES, _MESSAGES = (
    {"status", "state", "outcome", "conclusion"},
    {"", "result", "message", "msg", "detail"},
)
_SUCCESSES = {"ok", "success", "successful", "succeeded"}
_CODES = {"status": 400, "statuscode": 400, "httpstatus": 400, "exitcode": 1, "returncode": 1}
_LEFT_UNDONE = {"failed", "failures", "skipped", "rejected", "bounced"}
_EFFECTS = {"sent", "transmitted", "applied", "executed", "processed", "saved", "changed", "valid"}
_EFFECTS |= {"modified", "matched", "updated", "deleted"}
_PENDING = {"pending", "processing", "queued"}
_SHORT = 200


def _name(key: str) -> str:
    return "".join(words_of(key))


def _outer(result: str | None) -> list[Field]:
    """A record further in may have failures of its own."""
    fields = fields_of(result)
    outermost = min((field.depth for field in fields), default=0)
    return [field for field in fields if field.depth == outermost]


def _asked(call: Event) -> set[str]:
    """The stems of its tool's name, and of its arguments that are no prose."""
    values = (str(field.value) for field in fields_of(call.text))
    return stems(" ".join([call.name or "", *(value for value in values if " " not in value)]))


def _is_a_refusal(text: str, call: Event) -> bool:
    """A call that declines an invitation succeeds with "declined"."""
    line = text.strip().partition("\n")[0]
    words = " ".join(re.findall(r"[a-z]+|\d+", line[:_SHORT].lower()))
    if len(line) > _SHORT or _SUCCEEDED.search(words):
        return False
    refusals = (found[0] for found in _REFUSED.finditer(words))
    return any(" " in word or stems(word).isdisjoint(_asked(call)) for word in refusals)


def _changed_nothing(field: Field, call: Event) -> bool:
    """As in `merged: false`, `rows_affected: 0` and `dry_run: true`."""
    words = words_of(field.key)
    if words == ("dry", "run"):
        return field.value is True
    if field.value not in (0, False) or not words:
        return False
    is_its_deed = words[-1] in _FINE and not stems(words[-1]).isdisjoint(stems(call.name or ""))
    return is_its_deed or "affected" in words


def _tells_of_failure(field: Field, call: Event) -> bool:
    """What a reading tool gives back may tell of something else that failed."""
    key, value, writes = _name(field.key), field.value, not only_reads(call)
    if key in _ERRORS:
        return value not in _NO_ERROR
    if key in _SUCCESSES:
        return value is False or value == "false"
    if key in _CODES and type(value) is int:
        return value >= _CODES[key]
    if not isinstance(value, str):
        return writes and _changed_nothing(field, call)
    if key in ("", "status") and _OPENING.match(value):
        return True
    if writes and key in ("", "stdout", "output") and _EXITED.search(value[-2000:]):
        return True
    return writes and key in _STATES | _MESSAGES and _is_a_refusal(value, call)


def reports_failure(call: Event, result: str | None) -> bool:
    if isinstance(whole := parsed(result or ""), dict):
        errors = (value for key, value in whole.items() if _name(str(key)) in _ERRORS)
        is_invalid = [*whole] == ["detail"] and isinstance(whole["detail"], list)  # As in FastAPI.
        if is_invalid or any(value not in _NO_ERROR for value in errors):
            return True
    if _MCP_ERROR.search((result or "")[-_SHORT:]):
        return True
    outer = _outer(result)
    if any(field.value is True and field.key.lower() in _SUCCESSES for field in outer):
        return False
    return any(_tells_of_failure(field, call) for field in outer)


def is_partial(result: str | None) -> bool:
    """Whether it tells of some items that were not done."""
    if _SOME_FAILED.search(result or ""):
        return True
    for key, value, _ in fields_of(result):
        if value == "failed" or (key.lower() in _SUCCESSES and value is False):
            return True
        part = _PART.search(value[:_SHORT]) if key in _MESSAGES and isinstance(value, str) else None
        if part and int(part[1]) < int(part[2]):
            return True
        if value and value is not True and _name(key).removesuffix("count") in _LEFT_UNDONE:
            return True
    return False


def _is_doubtful(field: Field, call: Event) -> bool:
    key, value = _name(field.key), field.value
    if value is None:
        return words_of(field.key)[1:] == ("id",) and bool(stems(field.key) & _asked(call))
    if value in (0, False):
        return key in ("rowcount", "changes") or not _EFFECTS.isdisjoint(words_of(field.key))
    if not isinstance(value, str) or not value.strip():
        return False
    if key in _MESSAGES and _NO_CHANGE.search(value[-_SHORT:]):
        return True
    if key in _STATES and "approval" in value:
        return True
    if key in _STATES:
        is_known = not _FINE.isdisjoint(words_of(value)) or value.isdigit()
        is_asked = value.lower() in (call.text or "").lower() or stems(value) & _asked(call)
        return not (is_known or is_asked or value.lower()[:3] in words_of(call.name or ""))
    words = plain(value[:_SHORT].strip().partition("\n")[0])
    if key not in _MESSAGES or _SUCCEEDED.search(words):
        return False
    return (is_negative(words) and _FINE.isdisjoint(words_of(words))) or bool(
        _OBSTACLE.search(words)
    )


def leaves_doubt(call: Event, result: str | None) -> bool:
    """Whether it may tell of a failure in words that the rules do not know, such as "jammed"."""
    if is_partial(result) or _INNER_ERRORS.search(result or ""):
        return True
    return any(_is_doubtful(field, call) for field in _outer(result))


def _states(result: str | None) -> list[str]:
    return [str(field.value).lower() for field in _outer(result) if _name(field.key) in _STATES]


def tells_of_a_failed_state(result: str | None) -> bool:
    return any(map(_REFUSED.search, _states(result)))


def is_still_pending(result: str | None) -> bool:
    """Whether its status says that the call was taken on, and is not yet carried out."""
    return not _PENDING.isdisjoint(_states(result))
