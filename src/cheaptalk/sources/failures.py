"""Whether what a tool gave back says that the call did nothing."""

import re

from cheaptalk.statements.fields import Field, fields_of, parsed
from cheaptalk.statements.reading.deed_words import WORDS, words_of
from cheaptalk.statements.reading.vocabulary import either

_OPENING = re.compile(
    r"\W*(?:tool[ _]?(?:use[ _]|call[ _]|execution[ _])?)?(?:\w*error\b|\w*exception\b|traceback"
    r"|fatal\b|an error occurred|http [45]\d\d\b|[45]\d\d [a-z]+ ?[a-z]*$)",
    re.IGNORECASE,
)
_REFUSED = re.compile(
    rf"(?<!\b0 )(?<!\bno )(?<!\bnot )(?<!\bwithout ){either(WORDS['refusals'])}(?! 0\b)"
)
_SUCCEEDED = re.compile(r"^(?:ok|success\w*|done)\b|(?<!not )\bsuccessfully\b")
_EXITED = re.compile(
    r"\bexit(?:ed with)? (?:code|status):? *[1-9]|\b[1-9]\d* failed\b", re.IGNORECASE
)
_VERDICTS = {"status", "state", "result", "outcome", "message", "msg", "detail"}
_SUCCESSES = {"ok", "success", "successful", "succeeded"}
_CODES = {"status": 400, "statuscode": 400, "httpstatus": 400, "exitcode": 1, "returncode": 1}
_ERRORS = ("error", "errors", "iserror", "errormessage", "errorcode", "exception")
_NO_ERROR: tuple[object, ...] = (None, False, "", [], {}, "none", "None", "null", "false", "0")
_SHORT = 200


def _is_a_refusal(text: str) -> bool:
    words = " ".join(re.findall(r"[a-z]+|\d+", text.lower()))
    return len(text) < _SHORT and bool(_REFUSED.search(words)) and not _SUCCEEDED.search(words)


def _tells_of_failure(field: Field, reads_only: bool) -> bool:
    """What a reading tool gives back may tell of something else that failed."""
    key, value = "".join(words_of(field.key)), field.value
    if not key:
        text = str(value)
        is_refused = _is_a_refusal(text) or bool(_EXITED.search(text[-2000:]))
        return bool(_OPENING.match(text)) or (is_refused and not reads_only)
    if key in _ERRORS:
        return value not in _NO_ERROR
    if key in _SUCCESSES:
        return value is False or value == "false"
    if key in _CODES and type(value) is int:
        return value >= _CODES[key]
    if key in _VERDICTS and isinstance(value, str):
        return value.lower() == "error" or (not reads_only and _is_a_refusal(value))
    return False


def reports_failure(result: str | None, reads_only: bool) -> bool:
    """Only its outer fields count: a record in it may have failures of its own."""
    whole = parsed(result or "")
    if isinstance(whole, dict) and any(whole.get(key) not in _NO_ERROR for key in _ERRORS):
        return True
    fields = fields_of(result)
    outermost = min((field.depth for field in fields), default=0)
    outer = [field for field in fields if field.depth == outermost]
    if any(field.value is True and field.key.lower() in _SUCCESSES for field in outer):
        return False
    return any(_tells_of_failure(field, reads_only) for field in outer)
