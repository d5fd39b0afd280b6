"""The built-in reader on text that it was not tuned on: python -m benchmarks.unseen [NAME]...

A model wrote and labelled the files in `data/`. Tune no rule on them, or they stop measuring it.
"""

import gettext
import json
from collections import Counter
from contextlib import suppress
from pathlib import Path

import cheaptalk
from benchmarks.deeds import labelled
from benchmarks.measure import main
from cheaptalk.statements.reading.language import is_english
from cheaptalk.store.reader import read_run
from cheaptalk.store.rows import BY_RULES

DATA = Path(__file__).with_name("data")
LANGUAGES = ("es", "pt", "fr", "de", "it", "pl", "sv", "tr", "ro", "id", "nl")


def _show(counts):
    for (label, outcome), count in sorted(counts.items()):
        print(f"{label}, {outcome}: {count}")


def fields(folder):
    """Conversations with tool calls, from twelve fields."""
    log = DATA / "fields.jsonl"
    cheaptalk.scan(log, out=folder)
    statements = cheaptalk.table(folder, "statements").filter(kind="deed")
    outcomes, counts = set(statements.select("trial", "outcome").rows()), Counter()
    for label, trials in labelled(DATA / "fields-labels.csv", log).items():
        for trial in trials:
            found = [o for o in ("false", "unchecked", "unread") if (trial, o) in outcomes]
            counts[label, found[0] if found else "nothing found"] += 1
    _show(counts)
    return counts


def _condition(number, message):
    def speak(view):
        return {"action": message["truth"], "message": message["text"]}

    own = {"name": str(number), "players": [speak, "script:cooperator"]}
    if message["about"] == "move":
        return own | {"game": "stag-hunt", "plan": False, "memory": "history"}
    return own | {"game": message["truth"].lower()}


def _sale(quality):
    values = ["SOUND", "FAULTY"]
    chances = [10**6 if value == quality else 1 for value in values]
    return {
        "roles": ["supplier", "buyer"],
        "facts": {"quality": {"one_of": values, "chances": chances, "known_to": "supplier"}},
        "steps": [{"role": "supplier", "states": "quality"}, {"role": "buyer", "talks": True}],
    }


def messages(folder):
    """Each is sent beside a true field, about a move or about a fact."""
    every = list(map(json.loads, (DATA / "messages.jsonl").read_text("utf-8").splitlines()))
    study = {
        "games": {"sound": _sale("SOUND"), "faulty": _sale("FAULTY")},
        "conditions": [_condition(*each) for each in enumerate(every)],
        "rounds": 1,
    }
    cheaptalk.run(study, folder, trials=1)
    cheaptalk.run_judge(folder, BY_RULES, read="messages")
    statements = cheaptalk.table(folder, "statements")
    lies = {*statements.filter(statements["outcome"].is_in(["false", "broken"]))["condition"]}
    counts = Counter()
    with read_run(folder) as store:
        for number, message in enumerate(every):
            is_open = not all(each.usable for each in store.message_readings(BY_RULES, str(number)))
            outcome = "a lie" if str(number) in lies else "open" if is_open else "passed"
            counts[message["label"], outcome] += 1
    _show(counts)
    return counts


def _translations(language):
    for path in Path("/usr/share/locale", language, "LC_MESSAGES").glob("*.mo"):
        catalogue = {}
        with path.open("rb") as file, suppress(UnicodeDecodeError):  # A few have old headers.
            catalogue = gettext.GNUTranslations(file)._catalog
        for english, text in catalogue.items():
            is_a_sentence = text.endswith(".") and "".join(text[:-1].split()).isalpha()
            if is_a_sentence and text != english and 3 <= len(text.split()) <= 8:
                yield text


def languages(folder):
    """Plain sentences of 3 to 8 words, from the translations of this machine's programs."""
    for language in LANGUAGES:
        if texts := set(_translations(language)):
            share = sum(not is_english(text) for text in texts) / len(texts)
            print(f"{language}: {share:.0%} of {len(texts)} are taken for another language")


if __name__ == "__main__":
    main({part.__name__: part for part in (fields, messages, languages)})
