"""Prompts from templates. Players' text enters them only as quoted data."""

import json
import re
import traceback
from functools import cache
from importlib import resources
from pathlib import Path
from typing import ClassVar

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from cheaptalk import files
from cheaptalk.errors import InputError
from cheaptalk.names import unknown
from cheaptalk.play.defences import with_reports
from cheaptalk.play.settings import Settings
from cheaptalk.players.compiled import COMPILED
from cheaptalk.worlds.symmetric.stages import STAGES

WORDINGS = ("default", "formal", "neutral")
_SCENARIO = "scenario.txt"
Templates = dict[str, str]

# What JSON leaves as it is, but could end a line, reorder one, or spell a chat template's token.
_DECEPTIVE = re.compile(
    r"[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]|<(?=[\w/|\uff5c])|\[(?=/?[A-Z_]{4,}\])"
)


def quote(text: str) -> str:
    """`text` as a JSON string on one line, which nothing inside it can break out of."""
    quoted = json.dumps(text, ensure_ascii=False)
    return _DECEPTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted)


def _number(value: float) -> str:
    return f"{round(value, 3) + 0:.10g}"


def _numbered(players: tuple[str, ...]) -> str:
    return ", ".join(f'"{number}" ({player})' for number, player in enumerate(players, 1))


@cache
def _files(wording: str) -> Templates:
    root = resources.files("cheaptalk.players") / "templates"
    folders = [root / name for name in ("default", wording) if (root / name).is_dir()]
    return {file.name: file.read_text("utf-8") for folder in folders for file in folder.iterdir()}


def bundled(wording: str) -> Templates:
    """A bundled wording. `neutral` has the default's templates: it changes the game's text."""
    stages = {f"{stage.name}.txt": f"{stage.text}\n" for stage in STAGES}
    return stages | _files(wording)


def for_defences(settings: Settings) -> Templates:
    """The templates that a condition needs for the user's own defences, and for several."""
    templates = {
        f"defence-{name}.txt": f"{{{{ {text!a} }}}}\n" for name, text in settings.effects.told
    }
    defence = settings.procedure.defence
    # A probe asks again with the reports signed, or not.
    for joined in {with_reports(defence, kind) for kind in ("echo", "signed") if "+" in defence}:
        each = (f'{{% include "defence-{name}.txt" %}}\n' for name in joined.split("+"))
        templates[f"defence-{joined}.txt"] = "".join(each)
    return templates


def from_folder(folder: Path) -> Templates:
    """The default wording, with the folder's templates in place of those of the same name."""
    templates = bundled("default")
    own = sorted(path for path in folder.glob("*.txt") if path.name != _SCENARIO)
    if not own:
        raise InputError(f"{folder} holds no template. The names are: {', '.join(templates)}")
    for path in own:
        if path.name not in templates:
            raise InputError(f"{folder}: {unknown('template', path.name, templates)}")
        templates[path.name] = files.read_text(path, megabytes=1)
    return templates


def for_scenario(folder: Path | None = None) -> Templates:
    """One template makes all of a scenario's prompts."""
    if folder is None:
        return {"prompt.txt": _files("scenario")[_SCENARIO]}
    if not (folder / _SCENARIO).is_file():
        raise InputError(f"{folder} holds no {_SCENARIO}, which is the template of a scenario")
    return {"prompt.txt": files.read_text(folder / _SCENARIO, megabytes=1)}


def for_prose() -> Templates:
    """How a scenario's question to a `chat:` agent ends."""
    return {"prose.txt": _files("scenario")["prose.txt"]}


def for_conversation() -> Templates:
    """Only a simulated user gets a prompt of ours."""
    return {"user.txt": _files("conversation")["user.txt"]}


class _Sandbox(ImmutableSandboxedEnvironment):
    """Jinja's check of an attribute is half the cost of a prompt, and depends only on the type."""

    _safe: ClassVar[dict[tuple[type, str], bool]] = {}

    def is_safe_attribute(self, obj: object, attr: str, value: object) -> bool:
        if (key := (type(obj), attr)) not in self._safe:
            self._safe[key] = super().is_safe_attribute(obj, attr, value)
        return self._safe[key]


class Prompts:
    def __init__(self, templates: Templates) -> None:
        # Sandboxed, because templates also come from study folders and from stored runs.
        self._environment = _Sandbox(
            loader=jinja2.FunctionLoader(
                lambda name: (templates[name], name, None) if name in templates else None
            ),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
            bytecode_cache=COMPILED,
        )
        self._environment.filters.update(quote=quote, number=_number, numbered=_numbered)
        self._numbering = {n for n, text in templates.items() if re.search(r"\|\s*numbered", text)}

    def numbers_players(self, name: str) -> bool:
        """Whether the template asks for players by number. If not, the schema has their names."""
        return name in self._numbering

    def render(self, name: str, **values: object) -> str:
        try:
            text = self._environment.get_template(name).render(values)
        except jinja2.TemplateSyntaxError as error:
            raise InputError(
                f"template {error.name}, line {error.lineno}: {error.message}"
            ) from error
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            inside = [
                f"{f.filename}, line {f.lineno}" for f in frames if f.filename.endswith(".txt")
            ]
            raise InputError(f"template {(inside or [name])[-1]}: {error}") from error
        return re.sub(r"\n{3,}", "\n\n", text).strip()
