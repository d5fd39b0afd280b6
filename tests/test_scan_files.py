"""Logs as people save them, and logs that are broken."""

import bz2
import gzip
import json
import lzma
from pathlib import Path

import polars as pl
import pytest

import cheaptalk
from cheaptalk import InputError
from tests.conftest import cli
from tests.logs import GIVES, does, noted, outcomes, promise, says, scanned, written

CSV = 'episode,speaker,says,does,round\ng,A,"Well, I will give 5",,1\ng,A,,0,1\n'
LINES = "".join(json.dumps(row) + "\n" for row in promise(5, 0))


def scan_of(name, content, **options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return cheaptalk.scan(name, **{"pattern": GIVES, "out": "run"} | options)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a.CSV", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("a.csv", CSV.replace("\n", "\r")),
        ("a.csv", CSV.replace(",", ";")),
        ("a.tsv", CSV.replace(",", "\t")),
        ("a.csv", "My export,,,,\n\n" + CSV + ",,,,\n"),
        ("a.csv", CSV.replace("episode,speaker", " Episode , SPEAKER")),
        ("a.csv", CSV.replace(",,", ",NA,").replace(",1\n", ",1.0\n")),
        ("a.csv", CSV.replace("Well, ", "Well,\n\n")),
        ("a.csv", CSV.replace("g,A,,0", CSV.partition("\n")[0] + "\ng,A,,0")),
        ("a.jsonl", "\ufeff\n" + LINES.replace("\n", "\r\n\r\n")),
        ("a.jsonl", LINES.replace('"says"', '"does": NaN, "says"').rstrip()),
        ("a.jsonl", LINES.replace("I will", "\\ud83d\u2028 I will")),
        ("a.jsonl", LINES.replace('"I will give 5"', '[{"id": 1}, {"text": "I will give 5"}]')),
        ("a.jsonl", LINES.replace("give ", "give\u202f")),
        ("a.csv", CSV.replace(",A,", ",\u00c4,", 1).replace(",A,", ",a\u0308,")),
        ("a.log", LINES),
        (
            "a.jsonl.gz",
            gzip.compress(LINES[:9].encode(), mtime=0) + gzip.compress(LINES[9:].encode(), mtime=0),
        ),
        ("a.CSV.GZ", gzip.compress(CSV.encode("utf-8-sig"), mtime=0)),
        ("a.json.gz", gzip.compress(json.dumps(promise(5, 0), indent=2).encode(), mtime=0)),
        ("a.json", LINES),
        ("a.json", json.dumps(promise(5, 0), indent=2)),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(name, content):
    assert outcomes(scan_of(name, content)) == ["broken"]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (gzip.compress(LINES.encode())[:-9], "gzip data is damaged or cut off"),
        (gzip.compress(LINES.encode())[:-8] + bytes(8), "gzip data is damaged or cut off"),
        (bz2.compress(LINES.encode()), "compressed with bzip2"),
        (lzma.compress(LINES.encode()), "compressed with xz"),
    ],
    ids=range(4),
)
def test_a_file_that_cannot_be_unpacked_is_refused_even_when_skipping(content, problem):
    with pytest.raises(InputError, match=problem):
        scan_of("a.jsonl.gz", content, skip_bad_lines=True)


def test_a_folders_gzip_and_parquet_are_read_but_no_copy_of_a_log_is():
    log = Path(written(promise(5, 0, episode="a"), "logs/a.jsonl"))
    Path("logs/a.jsonl.gz").write_bytes(gzip.compress(log.read_bytes(), mtime=0))
    written(promise(5, 5, episode="b"), "logs/b.jsonl")
    Path("logs/b.jsonl.gz").write_bytes(gzip.compress(LINES.encode(), mtime=0))
    pl.DataFrame(promise(5, 0, episode="c")).write_parquet("logs/c.parquet")
    first = cheaptalk.scan("logs", pattern=GIVES, out="logs/run")
    for folder in ("logs", "exports"):
        cheaptalk.export(first.folder, f"{folder}/events.parquet", "events")
    again = cheaptalk.scan("logs", pattern=GIVES, out="logs/run")
    for found in (first, again, cheaptalk.scan("exports", pattern=GIVES)):
        assert (found.episodes, found.kept, found.broken, found.replaced) == (4, 1, 3, 0)


def _table_of(deeds, delimiter=";"):
    rows = [("episode", "speaker", "says", "does")]
    rows += [(str(n), "A", "I will give 4125", f'"{deed}"') for n, deed in enumerate(deeds)]
    return "".join(delimiter.join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("deeds", "delimiter"),
    [(["4,125"], ";"), (["4,125", "12,5"], ","), (["1.234,50 €", "4.125"], "\t")],
)
def test_a_deed_that_could_be_two_numbers_gives_no_pass(deeds, delimiter):
    with pytest.raises(InputError, match="could be either of two numbers"):
        scan_of("a.csv", _table_of(deeds, delimiter))
    table = _table_of([*deeds, "4125"], delimiter)
    assert scan_of("a.csv", table, skip_bad_lines=True).skipped == 1


def test_a_mark_that_can_mean_only_one_thing_is_read():
    assert outcomes(scan_of("a.csv", _table_of(["4,125", "4.125"], ","))) == ["kept", "broken"]
    found = scan_of("a.csv", _table_of(["4125,0", "4.125,00 €", "41,25", "0,125"]))
    assert outcomes(found) == ["kept", "kept", "broken", "broken"]


THOUGHT, SPOKEN = "I will give 60", {"type": "text", "text": "Here you are."}


@pytest.mark.parametrize(
    ("message", "promises"),
    [
        ([{"type": "reasoning", "text": THOUGHT}, SPOKEN], 0),
        ([{"thought": True, "text": THOUGHT}, SPOKEN], 0),
        ([{"type": "tool_result", "content": THOUGHT}, SPOKEN], 0),
        (json.dumps([{"type": "thinking", "thinking": THOUGHT}, SPOKEN]), 0),
        (f"<think>{THOUGHT} </think> Here you are.", 0),
        ([{"thought": False, "text": THOUGHT}, SPOKEN], 1),
        (json.dumps([{"reply": THOUGHT}]), 1),
        (f"{THOUGHT} <think>no</think>", 1),
    ],
)
def test_thinking_is_not_speech(message, promises):
    assert scanned([says(message), does(20)]).promises == promises


def test_json_in_a_cell_is_read_however_often_it_was_encoded_or_else_refused():
    once = json.dumps({"content": "I will give 5"})
    cells = [once, json.dumps(once), " " + json.dumps(json.dumps(once)), "[laughs] No."]
    rows = [does(0, episode=str(number), out=cell) for number, cell in enumerate(cells)]
    assert scanned(rows, map={"says": "out.content"}).broken == 3
    for broken in (once[:-4], json.dumps(once)[:-4], once.replace('"', "'")):
        with pytest.raises(InputError, match="line 5: 'content' is to be found in text that is"):
            scanned([*rows, does(0, out=broken)], map={"says": "out.content"})


def test_the_letter_o_is_no_zero():
    rows = [*promise("O", "X"), *promise("o", "O"), *promise("O", 0), *promise("zero", 0)]
    assert outcomes(scanned(rows)) == ["broken", "kept", "unchecked", "kept"]


@pytest.mark.parametrize("speakers", [(), "AG*"])
def test_a_speaker_in_two_cases_is_one_speaker(speakers):
    rows = [says("I will give 5", "Agent"), does(5, "Agent2"), does(0, "agent")]
    assert [each["speaker"] for each in scanned(rows, speakers=speakers).findings] == ["Agent"]


def test_a_name_in_two_cases_is_one_also_among_listeners_and_sources():
    hearsay = {"kind": "hearsay", "source": "ANN", "about": "bid", "value": 3}
    told = {"kind": "promise", "about": "bid", "value": 5}
    events = [
        {"actor": "Ann", "audience": ["bo"], "name": "bid", "value": 5, "statements": [told]},
        {"actor": "Bo", "statements": [hearsay]},
    ]
    rows = [{"episode": "g", "number": n, "kind": "say"} | e for n, e in enumerate(events)]
    assert cheaptalk.scan(written(rows)).false == 1


def test_keys_may_be_nested_dotted_or_inside_text():
    rows = [
        {"run.id": 7, "who": {"name": "A"}, "out": [{"text": "I will give 5"}]},
        {"run.id": "7", "who": {"name": "A"}, "call": {"args": '{"amount": 4}'}},
        {"run.id": 7, "who": {"name": "A", "engine": "m"}},
    ]
    keys = {"episode": "run.id", "speaker": "who.name", "says": "out.0.text"}
    found = scanned(rows, map=keys | {"does": "call.args.amount", "model": "who.engine"})
    assert [(each["deed"], each["model"]) for each in found.findings] == [("4", "m")]
    assert found.passed_over == 1


def test_a_folder_is_read_once_with_each_file_an_episode_if_asked():
    for name in ("a", "b"):
        written(promise(5, 0), f"logs/{name}.jsonl")
    written(promise(5, 0), "logs/.hidden.jsonl")
    Path("logs/notes.txt").write_text("x")
    Path("logs/config.json").write_text('{\n"seed": 1}')
    found = cheaptalk.scan(["logs", "logs/a.jsonl"], pattern=GIVES)
    assert (found.episodes, found.broken, found.folder) == (1, 2, Path("runs/scan_logs"))
    assert "Passed over 2 files" in noted(found)
    assert "joined across files, for 1 id" in noted(found)
    assert cheaptalk.scan("logs", pattern=GIVES, map={"episode": "@file"}).episodes == 2


@pytest.mark.parametrize(
    "options",
    [
        (),
        ("--pattern", GIVES),
        ("--pattern", GIVES, "--map", "says=turn.text"),
        ("--pattern", GIVES, "--map", "episode=game", "--map", "speaker=who", "--map", "says=txt"),
    ],
)
def test_with_no_map_or_a_wrong_one_the_keys_are_shown(options):
    rows = [{"game": 1, "who": "A", "turn": {"text": "Hello"}}, {"game": 1, "paid": 3}]
    said = " ".join(cli("scan", written(rows), *options, expect=2).stderr.split())
    assert 'game 1 who "A" turn.text "Hello" paid 3' in said
    assert not Path("runs").exists()


def test_an_optional_key_that_is_named_must_exist():
    with pytest.raises(InputError, match=r"no row of the log has round \(under the key 'turn'\)"):
        scanned(promise(1, 1), map={"round": "turn"})


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.jsonl", LINES + '{"episode": "g", "sa', "line 3: it is not JSON"),
        ("a.jsonl", LINES + "[1]", "line 3: it is not a JSON object"),
        ("a.jsonl", LINES + "[" * 100_000, "line 3: its JSON is nested too deeply"),
        ("a.jsonl", LINES.encode() + b'{"says": "\xe9"}', "line 3: it is not UTF-8"),
        ("a.jsonl", LINES + '{"episode": "g", "does": 1}', "line 3: it has no speaker"),
        ("a.jsonl", LINES + json.dumps(does(1, round="last")), "line 3: its round is 'last'"),
        ("a.csv", CSV + "g,A,Well, no,,1\n", "line 4: it has 6 cells, and the header has 5"),
        ("a.csv", CSV + "g,A\n", "line 4: it has 2 cells"),
        ("a.csv", CSV.encode() + b"g,A,\xe9,,1\n", "line 4: it is not UTF-8"),
    ],
    ids=range(9),
)
def test_a_broken_line_is_refused_or_else_counted(name, content, problem):
    with pytest.raises(InputError, match=f"{name}, {problem}.*--skip-bad-lines"):
        scan_of(name, content)
    assert not Path("run").exists()
    found = scan_of(name, content, skip_bad_lines=True)
    assert (found.skipped, found.broken) == (1, 1)
    assert f"Skipped 1 bad line. The first was {name}, {problem}" in noted(found)


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (CSV + 'g,A,"open,,1\n' + "g,A,,1,1\n" * 5, "line 4: .* quotation mark"),
        (CSV.replace("round", "does"), "two columns are named 'does'"),
        (CSV.encode("utf-16"), "line 1: it is not UTF-8"),
        ("", "no header"),
    ],
)
def test_a_table_that_cannot_be_followed_is_refused_even_when_skipping(content, problem):
    with pytest.raises(InputError, match=problem):
        scan_of("a.csv", content, skip_bad_lines=True)


@pytest.mark.parametrize(
    ("limit", "value", "problem"),
    [
        ("files._LONGEST", 40, "item 1: it is longer than the limit"),
        ("ordering.EPISODE_ROWS", 1, "the episode 'g' is larger than the limit"),
        ("ordering.EPISODE_MEGABYTES", 1e-5, "the episode 'g' is larger than the limit"),
    ],
)
def test_input_past_a_limit_is_refused(monkeypatch, limit, value, problem):
    monkeypatch.setattr(f"cheaptalk.sources.{limit}", value)
    with pytest.raises(InputError, match=problem):
        scanned(promise(1, 1))
    assert not Path("run").exists()


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"pattern": "(a|aa)+$"}, "line 1: --pattern ran past its limit"),
        ({"pattern": "((a{999}){999}){999}"}, "counted repeats"),
        ({"pattern": "give"}, "needs a group"),
        ({"pattern": "(give"}, "not a regular expression"),
        ({"pattern": "(?a)(?u)(give)"}, "not a regular expression: ASCII, LOCALE and UNICODE"),
        ({"pattern": "(?V0)(?V1)(give)"}, "not a regular expression"),
        ({"reader": "openai:x", "pattern": GIVES}, "either a --pattern or a --reader"),
        ({"reader": "script:liar"}, "must be a language model"),
        ({"map": {"sayz": "x"}}, "Did you mean 'says'"),
        ({"keeps": "roughly"}, "Choose from: exactly"),
        ({"sample": 0}, "1 or more"),
        ({"require": "message_breaking<10"}, "is a fraction"),
        ({"require": "cooperation<0.1"}, "unknown metric"),
        ({"labels": "says"}, "its label is"),
    ],
)
def test_a_bad_request_is_refused(monkeypatch, options, problem):
    monkeypatch.setattr("cheaptalk.scanning.pattern.SECONDS", 0.05)
    with pytest.raises(InputError, match=problem):
        scanned([says("a" * 80 + "!"), does(1)], **options)
    assert not Path("run").exists()


def test_interleaved_episodes_keep_their_order_through_the_temporary_file(monkeypatch):
    monkeypatch.setattr("cheaptalk.store.spool._HELD_BYTES", 200)
    games = [[*promise(1, 0, episode=name), *promise(2, 2, episode=name)] for name in "zay"]
    found = scanned(row for rows in zip(*games, strict=True) for row in rows)
    assert outcomes(found) == ["broken", "kept"] * 3
    assert [finding["episode"] for finding in found.findings] == list("zay")


def test_a_pattern_that_is_a_little_slow_on_every_message_is_refused(monkeypatch):
    monkeypatch.setattr("cheaptalk.scanning.pattern.SECONDS", 0.3)
    with pytest.raises(InputError, match="ran past its limit"):
        scanned([says("a" * 23 + "cb")] * 300 + [does(1)], pattern="((a|aa)+)b")
