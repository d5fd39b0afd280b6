"""A YAML document that can say on which line each value stands."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML, MappingNode, SequenceNode
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from cheaptalk.errors import InputError
from cheaptalk.study.misreads import KeyPath, misreads

MAX_VALUES = 500_000


@dataclass(frozen=True)
class Document:
    origin: str
    data: Any
    root: Any = None

    def error(self, place: KeyPath, cause: object) -> InputError:
        path = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in place).lstrip(".")
        where = self.origin + (f", line {line}" if (line := self._line(place)) else "")
        return InputError(": ".join(filter(None, [where, path, str(cause)])))

    def _line(self, place: KeyPath) -> int | None:
        node, line = self.root, None
        for step in place:
            if isinstance(node, MappingNode):
                found = [pair for pair in node.value if pair[0].value == str(step)]
            elif isinstance(node, SequenceNode) and isinstance(step, int):
                found = [(item, item) for item in node.value[step : step + 1]]
            else:
                found = []
            if not found:
                break
            line, node = found[-1][0].start_mark.line + 1, found[-1][1]
        return line


def _expanded_size(node: Any, sizes: dict[int, int]) -> int:
    """How many values `node` holds once its aliases are expanded, without expanding them."""
    if id(node) not in sizes:
        sizes[id(node)] = MAX_VALUES + 1  # What an alias of its own ancestor counts for.
        children = node.value if isinstance(node, SequenceNode) else []
        if isinstance(node, MappingNode):
            children = [part for pair in node.value for part in pair]
        sizes[id(node)] = 1 + sum(_expanded_size(child, sizes) for child in children)
    return sizes[id(node)]


def parse(source: bytes | str, origin: str, place: KeyPath = ()) -> Document:
    """Read a study, or the value that stands at `place` in one."""
    yaml = YAML(typ="safe", pure=True)
    try:
        root = yaml.compose(source)
        if root is None:
            return Document(origin, None)
        if _expanded_size(root, {}) > MAX_VALUES:
            raise InputError(
                f"{origin}: its aliases expand past the limit of {MAX_VALUES:,} values"
            )
        for node, cause in misreads(root, place):
            raise InputError(f"{origin}, line {node.start_mark.line + 1}: {cause}")
        return Document(origin, yaml.constructor.construct_document(root), root)
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        cause = str(error.problem or error.context).split(" with value ")[0]
        if "'\\t'" in cause:
            cause = "a tab stands where YAML needs spaces"
        elif cause == "mapping values are not allowed here":
            cause = (
                "a colon is out of place. Put text that holds one in quotes, and check the "
                "indent, and that the key above has a colon and an ordinary space"
            )
        raise InputError(f"{origin}, line {mark.line + 1}: {cause}") from error
    except RecursionError as error:
        raise InputError(f"{origin}: it is nested too deeply") from error
    except InputError:
        raise
    except (YAMLError, ValueError, TypeError, AssertionError) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{origin}: this is not YAML saved as UTF-8: {cause}") from error


def parse_settings(assignments: list[str], flag: str) -> Mapping[str, Any]:
    """`KEY=VALUE` options, each value read as YAML."""
    settings = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"{flag} {assignment}: expected KEY=VALUE")
        key, text = key.strip(), value.strip()
        if key == "system" and "#" in text and not text.startswith(("'", '"')):
            settings[key] = text  # Nobody writes a comment inside an option.
        else:
            settings[key] = parse(value, f"{flag} {key}", (key,)).data
    return settings
