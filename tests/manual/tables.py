"""Makes docs/reference/tables.md from the real columns and keys, and their meanings."""

from collections import defaultdict
from itertools import chain
from pathlib import Path

from ruamel.yaml import YAML

MEANINGS = YAML(typ="safe").load(Path(__file__).with_name("tables.yaml"))
USUAL = {name for names in MEANINGS["usual"] for name in names.split()}


def _quoted(names):
    return ", ".join(f"`{name}`" for name in names)


def _table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _sources(places):
    """Such as: `export --table ranks`; `ranks` in `rank --json`, `scan --json`."""
    whole, commands = [], defaultdict(list)
    for place in places:
        command, _, key = place.partition(".")
        if key:
            commands[key].append(command)
        else:
            whole.append(f"`{command}`" if "--" in command else f"`export --table {command}`")
    return "; ".join([*whole, *(f"`{key}` in {_quoted(own)}" for key, own in commands.items())])


def _parts(section, shapes):
    """Where its names come from, and the meanings in the order of the output."""
    alike = defaultdict(list)
    for place in section["of"]:
        alike[tuple(shapes[place])].append(place)
    real = list(dict.fromkeys(chain(*alike)))
    meanings = {tuple(names.split()): meaning for names, meaning in section["names"].items()}
    explained = set(chain(*meanings))
    assert explained <= set(real), f"{section['heading']} explains names that are gone"
    assert set(real) <= explained | USUAL, f"{section['heading']} does not explain some names"
    yield "\n".join(f"- **{_sources(own)}:** {_quoted(names)}." for names, own in alike.items())
    in_order = sorted(meanings, key=lambda names: real.index(names[0]))
    yield _table(["Name", "Holds"], [[_quoted(names), meanings[names]] for names in in_order])


def page(shapes):
    placed = {place for section in MEANINGS["sections"] for place in section.get("of", ())}
    assert placed == shapes.keys(), "each table and each kind of object needs a section"
    usual = [[_quoted(names.split()), meaning] for names, meaning in MEANINGS["usual"].items()]
    parts = [MEANINGS["opening"].strip(), _table(["Name", "Holds"], usual)]
    for section in MEANINGS["sections"]:
        parts.append(section["heading"])
        if "about" in section:
            parts.append(section["about"].strip())
        if "of" in section:
            parts += _parts(section, shapes)
    return "\n\n".join(parts) + "\n"
