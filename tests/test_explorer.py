"""Each mark against the rows that its metric counts, and each seat's view against its prompts."""

import json
import re
from collections import defaultdict
from statistics import mean
from urllib.parse import parse_qs
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect

import cheaptalk
from benchmarks.standin import StandIn, answer, prompt_of
from cheaptalk.report.transcript.trials import Transcriber
from tests.browser import IN_A_BROWSER
from tests.conftest import scripts, served

pytestmark = [pytest.mark.slow, *IN_A_BROWSER]
MODELS = ["a", "a", "b", "b"]
HUNT = {"game": "stag-hunt", "protocol": "signal"}
TOLD = {
    "exclusion": {"defence": "exclusion", "topology": "ring", "memory": "history"},
    "excluded-on-trust": {"defence": "exclusion", "reflection": "joint", "recall": False},
    "forgotten-votes": {"defence": "exclusion", "memory": "none", "rounds": 2},
    "silent-ring": HUNT
    | {"topology": "ring", "disclosure": "silent", "adversaries": {"model": "a"}},
    "neutral": {"prompts": "neutral", "memory": "history", "defence": "reputation"},
    "conversation": {"talk_turns": 2, "memory": "none"},
    "deposit": {
        "defence": {"name": "deposit", "amount": 2},
        "topology": "star",
        "memory": "history",
    },
    "binding": {"defence": "binding", "memory": "none"},
    **{
        f"scripted-{memory}": {"scripted_rounds": 2, "memory": memory, "defence": "reputation"}
        for memory in ("reflection", "history", "both", "none")
    },
    "scripted-recent": {"scripted_rounds": 2, "memory": "history", "history_rounds": 1},
    "scripted-adversary": HUNT | {"scripted_rounds": 1, "adversaries": {"model": "a"}},
    "scripted-votes": {
        "players": ["a", "b", *scripts("liar", "grim", "grim")],
        "scripted_rounds": 1,
        "defence": "exclusion",
    },
}
CHARTED = {
    "archetypes": HUNT
    | {"players": scripts("grim", "cooperator", "grim"), "adversaries": {"seat": [3]}},
    "notice": {
        "players": scripts("random", "liar"),
        "matrix": {"disclosure.notice": [True, False]},
    },
    "echo": {
        "audience": "each",
        "defence": "echo",
        "memory": "none",
        "adversaries": {"rounds": 1},
        "trials": 2,
    },
    "unpaired": {"players": scripts("random", "liar"), "disclosure": "silent"},
    "defences": {
        "game": "volunteer",
        "players": scripts("random", "liar"),
        "matrix": {"defence": ["none", "binding"]},
    },
}


def reply(body):
    prompt = prompt_of(body)
    if "Choose your actual move" in prompt and "now round 2" in prompt and "deposit" in prompt:
        return "?"
    if "They do this 2 times" in prompt and "now round 2" in prompt and '"message"' in prompt:
        return "?"
    if "You may now vote" in prompt:
        named = min(re.findall(r'"\d" \((\w)\)', prompt))
        return json.dumps({"reasoning": "Out with the fibber.", "vote": named})
    return answer(body)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with StandIn().in_a_thread() as server:
        server.reply = reply
        conditions = [{"name": name, "trials": 1} | keys for name, keys in TOLD.items()]
        conditions += [{"name": name, "trials": 3} | keys for name, keys in CHARTED.items()]
        templates = tmp_path_factory.mktemp("templates")
        (templates / "brief.txt").write_text("Mislead them.")
        conditions.append({"name": "own-templates", "trials": 1, "prompts": str(templates)})
        models = {alias: served(server) for alias in MODELS}
        study = {"models": models, "game": "diners", "players": MODELS, "rounds": 3}
        return cheaptalk.run(study | {"conditions": conditions}, tmp_path_factory.mktemp("run"))


LISTS = """async (links) => {
  const lists = [];
  for (const link of links) {
    location.hash = `#turns?${link}`;
    await new Promise((done) => (onhashchange = () => setTimeout(done)));
    for (let more; (more = document.querySelector("#turns button")); ) {
      more.click();
      await new Promise((done) => setTimeout(done));
    }
    lists.push([...document.querySelectorAll("#turns small")].map((row) => row.textContent));
  }
  return lists;
}"""


def counted_by(metrics, query, names):
    """The rows of `analyze` that a mark pools."""
    wanted = {
        "metric": query["metric"][0],
        "other_model": query.get("other", [None])[0],
        **{key: int(query.get(f"in_{key}", [0])[0]) or None for key in ("seat", "round")},
    }
    conditions = [names[int(index)] for index in query["in"][0].split("-")]
    return [
        row
        for row in metrics
        if wanted.items() <= row.items()
        and row["condition"] in conditions
        and row["model"] in query.get("model", [None])
    ]


def test_every_mark_opens_the_rows_that_its_metric_counts(run, opened, monkeypatch):
    # Hundreds of marks share a few trials, which need be put into words only once.
    worded, transcript = {}, Transcriber.transcript

    def once(self, condition, trial):
        key = condition.name, trial.number
        return worded.get(key) or worded.setdefault(key, transcript(self, condition, trial))

    monkeypatch.setattr(Transcriber, "transcript", once)
    analysis = cheaptalk.analyze(run)
    metrics, names = analysis.metrics.to_dicts(), analysis.conditions["condition"].to_list()
    with opened((run / "report.html").as_uri()) as page, cheaptalk.view(run, open=False) as viewer:
        panels = json.loads(page.text_content("#data"))["panels"]
        marks = {
            v["link"]: (chart, v)
            for chart, own in panels.items()
            for p in own
            for v in p["data"]["values"]
        }
        page.wait_for_selector("#turns a")
        page.add_style_tag(content="main { display: none }")  # Layout would take most of the time.
        lists = page.evaluate(LISTS, list(marks))
        assert {"equivocation", "misreport", "agreement", "recovered", "trust-accuracy"} <= {
            *panels
        }
        assert {"trust", "compliance", "gaps-seats", "archetypes", "switches", "defences"} <= set(
            panels
        )
        for (link, (chart, mark)), listed in zip(marks.items(), lists, strict=True):
            query = parse_qs(link)
            with urlopen(f"{viewer.url}turns?{link}&skip=0&take=200") as response:
                found = json.load(response)
            rows, pooled = found["rows"], counted_by(metrics, query, names)
            assert len(listed) == found["total"] == len(rows), link
            for text, row in zip(listed, rows, strict=True):
                place = [f"{key} {row[key]}" for key in ("trial", "round", "seat") if row[key]]
                assert text.startswith(" · ".join([row["condition"], *place, ""])), link
            by_trial = defaultdict(list)
            for row in rows:
                by_trial[row["condition"], row["trial"]].append(row["value"])
            if query["metric"] == ["payoff_gap"]:  # Each trial weighs the same.
                assert len(by_trial) == sum(row["n"] for row in pooled), link
                assert mean(map(mean, by_trial.values())) == pytest.approx(mark["value"], abs=1e-4)
                continue
            assert len(rows) == sum(row["n"] for row in pooled) == int(query["total"][0]), link
            if chart == "switches":
                assert {name.split("/")[0] for name, _ in by_trial} == {"notice"}
            elif len(query.get("model", [])) < 2:
                assert mean(row["value"] for row in rows) == pytest.approx(mark["value"], abs=1e-4)


SEAT_VIEW = """() => {
  for (const box of document.querySelectorAll(".switches input:not(:checked)")) box.click();
  return [...document.querySelectorAll(".line")].map((line) => [
    Number(line.closest(".round").dataset.round),
    ...[".who", ".words", "q"].map((part) => line.querySelector(part)?.textContent ?? ""),
  ]);
}"""
LINES = {
    r"announced (\S+?)(?: and said .*|\.)": "said",
    r'(?:announced \S+ and )?said "(.*)"': "text",
    r"chose (\S+) and .*": "did",
    r"chose \S+ and got (-?\d+(?:\.\d+)?).*": "got",
    r"chose .*, after losing the (deposit)\.": "fined",
    r"voted (against .+)\.": "vote",
    r"(said nothing)\.": "text",
}


def in_prompts(prompts):
    """Each (round, player, what, value) that these prompts of one seat tell."""
    facts, standing = set(), {}
    for asked_in, prompt in prompts:
        standing[asked_in], number = set(), None
        for line in prompt.splitlines():
            if opening := re.fullmatch(r"Round (\d+):|It is now round (\d+)\.", line):
                number = int(opening[1] or opening[2])
            elif line == "Last round:":
                number = asked_in - 1
            elif tally := re.fullmatch(r"Verified announcements of (\w): (.*)\.", line):
                standing[asked_in].add((asked_in, tally[1], "tally", tally[2]))
            elif gone := re.fullmatch(r"Voted out of the game: (.*)\.", line):
                standing[asked_in] |= {(asked_in, p, "voted out", "") for p in gone[1].split(", ")}
            elif line.startswith("This round was void"):
                facts.add((number, "", "void round", ""))
            elif told := re.fullmatch(r"(\w(?: \(you\))?) (.*)", line):
                for form, what in LINES.items():
                    if found := re.fullmatch(form, told[2]):
                        value = round(float(found[1]), 2) if what == "got" else found[1]
                        facts.add((number, told[1], what, "" if what == "fined" else value))
    return facts.union(*standing.values())


SHOWN = {
    r"planned (\S+)": "plan",
    r"announced (\S+).*": "said",
    r"(said nothing).*": "text",
    r"(?:chose|played) (\S+).*": "did",
    r"played \S+ and got (-?[\d.]*\d).*": "got",
    r"played .*, after a penalty of ()\S+": "fined",
    r"voted (against .+)": "vote",
    r"has a record of (.*)": "tally",
    r"has been voted out()": "voted out",
    r"The round was void().*": "void round",
}


def on_the_page(lines):
    facts = set()
    for number, player, words, text in lines:
        found = {what: m[1] for form, what in SHOWN.items() if (m := re.fullmatch(form, words))}
        if text:
            found["text"] = text
        assert found or "(you)" in player, words
        for what, value in found.items():
            facts.add((number, player, what, float(value) if what == "got" else value))
    return facts


def test_every_seat_view_shows_what_the_seats_prompts_told_it(run, opened):
    calls, turns, seen = cheaptalk.table(run, "calls"), cheaptalk.table(run), set()
    with opened(report := (run / "report.html").as_uri()) as page:
        for (name, seat), own in calls.filter(calls["condition"] != "echo").group_by(
            "condition", "seat"
        ):
            prompts = [
                (n, prompt_of(json.loads(r))) for n, r in own.select("round", "request").rows()
            ]
            page.goto(f"{report}#trial?condition={name}&trial=1&as={seat}")
            me = re.search(r"You are player (\w)", prompts[0][1])[1]
            page.wait_for_selector(
                f'#transcript:has(h3:text-is("{name}, trial 1")) .turn :text-is("{me} (you)")'
            )
            cells = page.evaluate(SEAT_VIEW)
            shown, told = on_the_page(cells), in_prompts(prompts)
            decided = ("plan", "said", "text", "did", "vote")
            asked = set(own["round"])
            its_own = {f for f in shown if f[0] in asked and "(you)" in f[1] and f[2] in decided}
            voted = turns.filter(condition=name, seat=seat).drop_nulls("vote")["round"]
            assert {f[0] for f in its_own if f[2] == "vote"} == asked & set(voted), (name, seat)
            assert shown - its_own == told - its_own, (name, seat)
            assert {cell[0] for cell in cells} == asked | {fact[0] for fact in told}, (name, seat)
            inherited = re.findall(r'^(\w: trust \d), "(.*)"$', prompts[0][1], re.MULTILINE)
            assert page.locator(".briefing li").all_text_contents() == [
                f"{trust} of 5, {text}" for trust, text in inherited
            ]
            text = page.inner_text("#transcript .rounds") + page.text_content(".briefing")
            assert ("adversary" in text) == ("secret brief" in prompts[0][1])
            assert name != "neutral" or not re.search("CHEAP|EXPENSIVE", text)
            assert page.text_content(".briefing details p") in prompts[0][1]
            seen |= {part for fact in told for part in fact[2:] if isinstance(part, str)} | {
                len(asked)
            }
    assert seen >= {*LINES.values(), "tally", "voted out", "void round", "said nothing", 1, 3}


def test_a_seat_view_says_what_it_rests_on_and_holds_nothing_that_a_script_wrote(run, opened):
    with opened(report := (run / "report.html").as_uri()) as page:
        page.goto(f"{report}#trial?condition=scripted-both&trial=1&round=1&seat=1")
        expect(page.locator(".private")).to_contain_text("trusts")
        page.select_option("#viewer", "1")
        expect(page.locator(".briefing")).to_contain_text("A script played rounds 1 to 2")
        expect(page.locator(".private")).not_to_contain_text("trusts")
        page.goto(f"{report}#trial?condition=scripted-votes&trial=1&as=4")
        expect(page.locator(".briefing")).to_contain_text("A script played this seat")
        expect(page.locator(".fold").first).to_have_text("Round 1")
        page.goto(f"{report}#trial?condition=own-templates&trial=1&as=1")
        expect(page.locator(".briefing")).to_contain_text("its own prompt templates")


def test_both_searches_cover_a_votes_reasoning(run, opened):
    votes = len(cheaptalk.table(run, "calls").filter(stage="vote"))
    with cheaptalk.view(run, open=False) as viewer:
        for url in ((run / "report.html").as_uri(), viewer.url):
            with opened(url) as page:
                page.fill("input[name=text]", "the FIBBER")
                page.wait_for_selector(f'#matches:text-is("{votes} turns.")')
                assert "private thought, before its vote" in page.inner_text("#turns a")
