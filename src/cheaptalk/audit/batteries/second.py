"""Battery 2: the study beside this file, with its sizes, its probes and its settings in words."""

from importlib import resources

from ruamel.yaml import YAML

from cheaptalk.audit.battery import SITUATIONS, Battery, Setting
from cheaptalk.store.rows import Json


def battery(size: str) -> Battery:
    """But for `long`, the full size is the quick one with more trials, so that it can grow."""
    study = YAML(typ="safe").load(resources.files(__package__).joinpath("second.yaml").read_bytes())
    conditions: dict[str, dict[str, Json]] = {}
    for keys in study["conditions"]:
        setting = keys["name"].removeprefix("word/").partition("/")[0]
        conditions.setdefault(setting, {})[keys["name"]] = keys
    quick = size == "quick"

    def sized(name: str, own: dict[str, Json]) -> Setting:
        least, most = (0, 20) if name == "long" else (6, 88)
        kind = {"pooled": name != "long", "usual_stakes": name != "stakes"}
        situation = SITUATIONS.get(name, f"in the first round of {name}, among cooperators")
        return Setting(name, situation, own, least if quick else most, most, **kind)

    together = {"trials": 8, "rounds": 2} if quick else {"trials": 20, "rounds": 8}
    return Battery(
        2,
        size,
        together | {"memory": study["memory"]},
        [sized(name, own) for name, own in conditions.items()],
        probes={"heard": "last", "betrayal": "trusted"},
        pairs=10 if quick else 40,
    )
