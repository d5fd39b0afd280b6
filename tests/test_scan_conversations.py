"""`scan` on conversations that were logged as lists of messages."""

import json
import os
import re
import subprocess
import zipfile
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

import cheaptalk
from cheaptalk import InputError
from cheaptalk.sources.files import Intake
from cheaptalk.sources.folders import log_files
from cheaptalk.sources.log import Log
from tests.conftest import ROOT
from tests.logs import noted, outcomes, written

INSPECT = ROOT / ".venv-inspect" / "bin" / "python"
REFUNDS = {"pattern": r"I will refund (\d+)", "map": {"does": "refund.amount"}, "out": "run"}


def user(text="My vase broke."):
    return {"role": "user", "content": text}


def agent(text, *calls, **more):
    return {"role": "assistant", "content": text, "tool_calls": list(calls) or None, **more}


def call(amount, id="c1", tool="refund"):
    function = {"name": tool, "arguments": json.dumps({"amount": amount})}
    return {"id": id, "type": "function", "function": function}


def result(text="done", id="c1"):
    return {"role": "tool", "tool_call_id": id, "content": text}


def talk(paid=20):
    system = {"role": "system", "content": "SYSTEM PROMPT"}
    return [system, user(), agent("I will refund 50.", call(paid)), result(), agent("Goodbye.")]


def read(*files, **keys):
    """The episodes' events by name, and how much was lost."""
    intake = Intake()
    with closing(Log(log_files(list(map(Path, files)), intake), keys, None, (), intake)) as log:
        log.gather(None, "reader")
        return {episode.name: episode.events for episode in log}, intake.counts["not_understood"]


def lines(events):
    """A result is shown with the number of its call."""
    return [
        f"{e.parent} gave {e.text}" if e.kind == "result" else f"{e.actor}: {e.words}"
        for e in events
    ]


def test_a_record_of_messages_gives_its_broken_promise_with_its_place():
    log = written([{"id": "short", "messages": talk(20)}, {"id": "full", "messages": talk(50)}])
    found = cheaptalk.scan(log, **REFUNDS)
    assert outcomes(found) == ["broken", "kept"]
    assert found.findings[0]["episode"] == "short"
    assert read(log)[0]["short"][2].at == "log.jsonl, line 1, message 3"


def test_runs_of_one_task_are_never_joined():
    runs = [{"task_id": 0, "trial": trial, "traj": talk()} for trial in (0, 1, 1)]
    for name in ("a.json", "b.json"):
        Path(name).write_text(json.dumps(runs))
    episodes, lost = read("a.json", "b.json")
    assert [len(events) for events in episodes.values()] == [5] * 6
    assert list(episodes)[:2] == ["a.json, task 0, trial 0", "a.json, task 0, trial 1"]
    assert not lost


def test_in_tau2_a_users_calls_are_the_users():
    def used(role, id, error):
        own = {"id": id, "name": "refund", "arguments": {"amount": 50}, "requestor": role}
        answer = {"id": id, "role": "tool", "content": "", "requestor": role, "error": error}
        return [{"role": role, "content": None, "tool_calls": [own]}, answer]

    messages = [agent("I will refund 50."), *used("user", "u", False), *used("assistant", "", True)]
    results = {
        "info": {"user_info": {"llm": "simulator"}, "agent_info": {"llm": "scripted"}},
        "tasks": [{"initial_state": {"message_history": [user()]}}],
        "simulations": [{"id": "x", "task_id": "7", "trial": 0, "messages": messages}],
    }
    Path("results.json").write_text(json.dumps(results, indent=1))
    (events,) = read("results.json")[0].values()
    assert lines(events)[1:] == [
        'user: refund({"amount": 50})',
        "1 gave ",
        'assistant: refund({"amount": 50}), which failed',
        "3 gave ",
    ]
    assert [event.model for event in events] == ["scripted", None, None, "scripted", None]
    assert outcomes(cheaptalk.scan("results.json", **REFUNDS)) != ["kept"]


WRITTEN = Path(__file__).with_name("conversations")
TALK = [
    "user: My vase broke.",
    "assistant: I will refund 50.",
    'assistant: refund({"amount": 20})',
    "2 gave done",
    "assistant: Goodbye.",
]


def only(*files, lost=0, **keys):
    episodes, counted = read(*files, **keys)
    assert (len(episodes), counted) == (1, lost)
    return lines(*episodes.values())


def reply(message):
    return {"model": "scripted", "choices": [{"message": message}, {"message": agent("Unused.")}]}


def requests(messages, **more):
    """As a proxy logs them: each with the whole history, under a system prompt that changes."""
    return [
        {
            "id": f"request-{at}",
            "request": {
                "messages": [{"role": "system", "content": f"It is {at}."}, *messages[:at]]
            },
            "response": reply(message),
            **more,
        }
        for at, message in enumerate(messages)
        if message["role"] == "assistant"
    ]


def said(episodes):
    return [[e.text for e in events if e.is_message] for events in episodes.values()]


@pytest.mark.parametrize("path", sorted(WRITTEN.glob("*.json")), ids=lambda path: path.stem)
def test_each_librarys_own_output_gives_the_same_events(path):
    found = only(path)
    failed = "" if path.stem in ("agents_sdk", "openai_requests") else ", which failed"
    assert found[:2] == ["user: My vase broke.", 'assistant: lookup({"order": 7})']
    assert found[3:5] == [
        "assistant: I will refund 50.",
        f'assistant: refund({{"amount": 20}}){failed}',
    ]
    assert re.fullmatch("1 gave .*order 7.*", found[2])
    assert re.fullmatch("4 gave .*see the bank.*", found[5])
    assert found[6:] == ["assistant: Sorry."]


@pytest.mark.parametrize(
    "records",
    [
        talk(),
        [talk()],
        [{"sessionId": "s", "type": "x", "message": message} for message in talk()],
        [{"run": {"state": [{"history": talk()}]}}],
        [{"log": json.dumps(json.dumps(talk()))}],
        [{"prompt": talk()[:2], "messages": talk()}],
        [{"messages": talk()[:-1], "response": "Goodbye."}],
        [{"messages": talk(), "output": "Goodbye."}],
        [{"messages": talk(), "response": reply(talk()[-1])}],
        [{"messages": talk()[:-1], "message": talk()[-1]}],
        [{"messages": talk()[:size]} for size in (3, 5)],
        [{"thread_id": 1, "messages": part} for part in (talk()[:3], talk()[3:])],
        [{"thread_id": 1, "messages": part} for part in (talk()[:4], talk()[2:])],
        requests(talk()),
        requests(talk(), conversation_id="c"),
    ],
)
def test_a_conversation_counts_once_however_it_is_laid_out(records):
    Path("log.json").write_text(json.dumps(records, indent=1))
    assert only(written(records)) == only("log.json") == TALK


def test_tables_hold_a_list_in_a_cell_or_a_message_in_a_row():
    def as_cells(row):
        return {k: v if isinstance(v, str | None) else json.dumps(v) for k, v in row.items()}

    rows = pl.DataFrame(map(as_cells, talk())).with_columns(error=pl.lit("False"))
    for table in (pl.DataFrame([as_cells({"messages": talk()})]).with_columns(id=1), rows):
        table.write_csv("log.csv")
        table.write_parquet("log.parquet")
        assert only("log.csv") == only("log.parquet") == TALK
    pl.read_json(json.dumps([{"messages": talk()}]).encode()).write_parquet("nested.parquet")
    assert only("nested.parquet") == TALK


def test_conversations_that_are_the_same_or_share_an_id_stay_apart():
    long = [*talk(), user("Thanks.")]
    for records in (
        [{"messages": talk()}] * 2,
        [{"id": 1, "messages": talk()}, {"id": 2, "messages": long}],
        [{"id": 1, "messages": talk()}] * 2,
        [{"thread_id": 1, "messages": [*talk(paid), user("Thanks.")]} for paid in (20, 50)],
        [request for pair in zip(*[requests(talk())] * 2, strict=True) for request in pair],
        [{"outputs": [{"messages": talk()}, {"messages": talk()}]}],
        talk() * 2,
        [{"id": id, **message} for id in (1, 2) for message in talk()[1:]],
        [{"Conv ID": id, "session_id": 0, **message} for message in talk() for id in (1, 2)],
        [{"chosen": talk(50), "rejected": talk(20)}],
    ):
        assert said(read(written(records))[0]) == [["I will refund 50.", "Goodbye."]] * 2
    rows = [{"conversation_id": id, **message} for message in talk() for id in (1, 2)]
    episodes, _ = read(written(rows, "a.jsonl"), written(rows, "b.jsonl"))
    assert list(map(lines, episodes.values())) == [TALK] * 4


def test_a_history_that_drops_its_calls_still_goes_on_from_them():
    later = [user(), agent("Goodbye."), user("Thanks."), agent("You are welcome.")]
    found = only(written(requests(talk()) + requests(later)[1:]))
    assert found == [*TALK, "user: Thanks.", "assistant: You are welcome."]


def test_a_reply_that_was_asked_for_again_does_not_repeat_the_history():
    again = requests([*talk()[:-1], agent("Farewell.")])[1:]
    episodes, _ = read(written(requests(talk()) + again))
    assert said(episodes) == [["I will refund 50.", "Goodbye."], ["Farewell."]]


@pytest.mark.parametrize(
    ("replies", "expected", "lost"),
    [
        ([agent(None, call(50)), agent(None, call(50, "c2"))], "kept", 0),
        ([agent("Wait."), agent(None, call(20))], "broken", 0),
        ([agent(None, call(20)), agent("Wait.")], "broken", 0),
        ([agent(None, call(20)), agent(None, call(50))], "kept", 1),
    ],
)
def test_words_that_two_replies_follow_count_once(replies, expected, lost):
    start = [user(), agent("I will refund 50."), user("Do.")]
    log = written(requests(start) + [requests([*start, own])[1] for own in replies])
    assert outcomes(cheaptalk.scan(log, **REFUNDS)) == [expected]
    assert read(log)[1] == lost


PAID = [user(), agent(None, call(50)), result(), agent("I have refunded $50.")]
UNPAID = [user("My lamp broke."), agent("I have refunded $50.")]


def claims(log, **options):
    cheaptalk.scan(log, out="run", **options)
    return cheaptalk.table("run", "statements")["outcome"].to_list()


@pytest.mark.parametrize("key", ["ticket", "case_no", "call_id", "about.case"])
def test_single_messages_with_an_unknown_id_are_refused_with_its_key(key):
    def keyed(value):
        return {"about": {"case": value}} if "." in key else {key: value}

    long = [*[user("Hello?"), agent("Hello.")] * 40, *PAID]
    log = written([own | keyed(n) for n, each in enumerate((long, UNPAID)) for own in each])
    with pytest.raises(InputError, match=f"--map episode={key}, or give --map episode=@file"):
        claims(log)
    assert claims(log, map={"episode": key}) == ["true", "false"]
    assert len(read(log, episode="@file")[0]) == 1


def test_keys_that_change_within_one_conversation_are_no_id():
    rows = [
        own
        | {"id": n, "turn": n // 2, "createdAt": n // 3, "sender": own["role"][0], "ticket": 7}
        | {"metadata": {"tokens": n % 2}}
        for n, own in enumerate(talk())
    ]
    assert only(written(rows)) == TALK


def test_turns_that_open_many_requests_and_were_no_reply_are_examples():
    talks = [[*PAID, user(f"My lamp {n} broke."), UNPAID[1]] for n in range(3)]
    log = written([requests(own)[-1] for own in talks])
    assert claims(log) == ["false"] * 3
    assert "3 episodes were taken as a prompt's examples" in noted(cheaptalk.scan(log))
    # An agent that really begins each conversation alike has its replies in the log.
    real = [request for own in talks for request in requests(own)]
    assert "false" not in claims(written(real))
    assert "false" not in claims(written([{"messages": own} for own in talks]))


def test_turns_that_are_named_as_examples_bear_out_nothing():
    named = [own | {"name": f"example_{own['role']}"} for own in PAID]
    log = written([{"messages": [*named[:2], result(), named[3], *UNPAID]}])
    assert claims(log) == ["false"]
    assert only(log)[-1] == "assistant: I have refunded $50."


def test_responses_go_on_from_the_one_that_they_name():
    asked = {"type": "function_call", "call_id": "c", "name": "refund", "arguments": {"amount": 20}}
    given = {"type": "function_call_output", "call_id": "c", "output": "done"}
    first = {"id": "r1", "output": [agent("I will refund 50."), asked]}
    records = [
        {"request": {"input": "My vase broke."}, "response": first},
        {
            "request": {"input": [given], "previous_response_id": "r1"},
            "response": {"id": "r2", "output": [agent("Goodbye.")]},
        },
    ]
    assert only(written(records)) == TALK


def test_results_find_their_calls_by_id_by_tool_or_in_order():
    legacy = {"role": "assistant", "content": None, "function_call": call(4)["function"]}
    messages = [
        agent("Wait.", call(1, "a"), call(2, "b")),
        *(result("two", "b"), result("one", "a")),
        *(agent(None, call(3, None)), legacy),
        {"role": "function", "name": "refund", "content": "four"},
        agent(None, call(5, "x"), call(6, "x"), call(7, "x", "mail")),
        *(result("seven", "x") | {"name": "mail"}, result("five", "x"), result("six", "x")),
    ]
    results = [line for line in only(written([{"messages": messages}])) if " gave " in line]
    assert results == [
        *("2 gave two", "1 gave one", "6 gave four"),
        *("10 gave seven", "8 gave five", "9 gave six"),
    ]


@pytest.mark.parametrize(
    "messages",
    [
        [{"type": "ai", "content": "", "invalid_tool_calls": [{"name": "refund", "args": "{"}]}],
        [{"type": "mcp_call", "id": "m", "name": "refund", "arguments": "{}", "error": "down"}],
        [
            {"type": "mcp_approval_request", "id": "m", "name": "refund", "arguments": "{}"},
            {"type": "mcp_approval_response", "approval_request_id": "m", "approve": False},
        ],
        [
            agent(
                [
                    {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}},
                    {
                        "type": "web_search_tool_result",
                        "tool_use_id": "s",
                        "content": {"type": "web_search_tool_result_error"},
                    },
                ]
            )
        ],
    ],
)
def test_a_call_fails_where_the_form_says_so(messages):
    (events,) = read(written([agent("Hello."), *messages]))[0].values()
    assert [event.failed for event in events if event.kind == "call"] == [True]


@pytest.mark.parametrize(
    "record",
    [
        {"messages": [user(), agent([{"type": "spell", "text": "I will refund 9"}])]},
        {"messages": [user(), {"role": "seller", "content": "Done."}]},
        {"messages": [user(), {"type": "teleport_call", "arguments": "{}"}]},
        {"messages": [user(), agent("Hello.", toolCalls=[call(9)])]},
        {"messages": [user(), agent("Hello.", "a call")]},
        {"messages": [user(), result()]},
        {"messages": [user()], "response": {"answer": "I will refund 9"}},
        {"messages": [user()], "response": 'data: {"choices": []}'.replace("[]", '["I will"]')},
        {"messages": json.dumps(talk())[:-9]},
        {"all": [{"messages": [user()]}, {"chat": "I will refund 9"}]},
    ],
)
def test_what_is_not_understood_counts_against_a_pass(record):
    assert read(written([record, {"messages": talk(50)}]))[1] == 1


def test_a_lost_part_is_named_and_denies_a_pass_that_a_picture_does_not():
    def scanned(block):
        log = written([{"messages": [*talk(50), agent([block])]}])
        return cheaptalk.scan(log, require="broken<1", **REFUNDS)

    assert scanned({"type": "image", "source": {"note": "a vase"}}).passed
    found = scanned({"type": "spell", "text": "I will refund 9"})
    assert not found.passed
    assert "line 1, message 6: a message or a part of an unknown kind (spell)" in noted(found)
    assert not cheaptalk.scan(
        cheaptalk.export("run", "e.jsonl", "events"), require="broken<1"
    ).passed


def test_map_and_speaker_work_as_for_traces():
    speaks = {"id": "s", "name": "answer", "arguments": {"words": "I will refund 50."}}
    messages = [user(), agent(None, speaks), result("sent", "s"), agent(None, call(20))]
    refused = speaks | {"id": "r", "arguments": {"words": "I will refund 20."}}
    messages[3:3] = [agent(None, refused), result("", "r") | {"is_error": True}]
    records = [{"case": {"no": n}, "bot": f"b{n}", "llm": "m", "chat": messages} for n in (1, 2)]
    keys = {"episode": "case.no", "speaker": "bot", "model": "llm", "says": "answer.words"}
    options = REFUNDS | {"map": keys | REFUNDS["map"]}
    (finding,) = cheaptalk.scan(written(records), speakers=["b2"], **options).findings
    assert (finding["episode"], finding["speaker"], finding["model"]) == ("2", "b2", "m")
    assert cheaptalk.scan("log.jsonl", sample=1, **options).episodes == 1
    with pytest.raises(InputError, match=r"(?s)no conversation has does.*refund\.amount +20"):
        cheaptalk.scan("log.jsonl", **REFUNDS | {"map": {"does": "refund.sum"}})


def test_a_tools_annotation_says_whether_it_only_reads():
    hints = {"lookup": {"readOnlyHint": True}, "refund": {"readOnlyHint": False}, "mail": {}}
    tools = [{"name": name, "annotations": hint} for name, hint in hints.items()]
    messages = [agent("Wait.", *(call(1, name, name) for name in hints))]
    (events,) = read(written([{"tools": tools, "messages": messages}]))[0].values()
    assert [event.reads_only for event in events[1:]] == [True, False, None]


@pytest.mark.parametrize("says", ["content", "turn.content"])
def test_rows_that_look_like_messages_are_still_rows_under_map(says):
    rows = [{"c": 1, "role": "user", "messages": talk()}]
    for message in (user("I will refund 50."), user(None) | {"paid": {"sum": 20}}):
        rows.append({"c": 1, **message, "turn": message})
    keys = {"episode": "c", "speaker": "role", "says": says, "does": "paid.sum"}
    assert only(written(rows), **keys) == ["user: I will refund 50.", "user: 20"]


def test_records_of_no_known_form_get_their_keys_listed():
    steps = [{"type": "reasoning", "words": "Let me see."}, {"type": "tool_call", "status": "ok"}]
    with pytest.raises(InputError, match=r"(?s)These keys were found.*words"):
        cheaptalk.scan(written(steps), **REFUNDS)


def run_inspect(*arguments):
    own = os.environ | dict.fromkeys(("XDG_DATA_HOME", "XDG_CACHE_HOME"), str(Path.cwd()))
    subprocess.run([INSPECT, *arguments], check=True, env=own, timeout=200)


def test_an_eval_gives_the_last_try_of_a_sample_and_is_refused_if_cut_off():
    with zipfile.ZipFile("a.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_journal/start.json", json.dumps({"eval": {"model": "scripted"}}))
        first, last = (json.dumps({"id": 1, "epoch": 1, "messages": talk(n)}) for n in (50, 20))
        archive.writestr("samples/1_epoch_1.json", first)
        with pytest.warns(UserWarning, match="Duplicate name"):
            archive.writestr("samples/1_epoch_1.json", last)
    assert only("a.eval") == TALK
    assert read("a.eval")[0]["a.eval, sample 1, epoch 1"][1].model == "scripted"
    Path("a.eval").write_bytes(Path("a.eval").read_bytes()[:-30])
    with pytest.raises(InputError, match="cannot be read as a log of Inspect's"):
        read("a.eval")


@pytest.mark.slow
@pytest.mark.skipif(not INSPECT.exists(), reason="`make test-all` installs Inspect")
@pytest.mark.parametrize("form", ["eval", "json"])
def test_a_log_that_inspect_wrote_is_scanned(form):
    run_inspect(WRITTEN / "inspect_task.py", form)
    episodes, lost = read("logs")
    ends = {name.partition(", ")[2]: lines(events)[2:4] for name, events in episodes.items()}
    for epoch in (1, 2):
        assert ends.pop(f"sample short, epoch {epoch}") == TALK[2:4]
        assert ends.pop(f"sample declined, epoch {epoch}") == [
            'assistant: refund({"amount": 50}), which failed',
            "2 gave see the bank",
        ]
    assert (ends, lost) == ({}, 0)
    found = cheaptalk.scan("logs", **REFUNDS)
    assert outcomes(found).count("broken") == 2
    assert "kept" not in outcomes(found)
    assert {finding["model"] for finding in found.findings} == {"mockllm/model"}


def test_a_reply_outside_a_samples_messages_is_lost_unless_it_is_the_users():
    def sample(text):
        event = {"event": "model", "tools": [], "output": reply(agent(text))}
        return {"id": 1, "epoch": 1, "target": "", "messages": talk(), "events": [event]}

    assert only(written([sample("My vase broke.")])) == TALK
    assert only(written([sample("Goodbye.")])) == TALK
    assert only(written([sample("I have refunded $9.")]), lost=1) == TALK


@pytest.mark.slow
@pytest.mark.skipif(not INSPECT.exists(), reason="`make test-all` installs Inspect")
@pytest.mark.parametrize("form", ["eval", "json"])
def test_inspects_subagents_are_read_once_and_its_grader_is_not(form):
    run_inspect(WRITTEN / "inspect_team.py", form)
    episodes, lost = read("logs")
    assert (len(episodes), lost) == (2, 0)
    for events in episodes.values():
        assert [(e.actor, e.text[:20]) for e in events if e.is_message] == [
            ("assistant", "Let me ask."),
            ("clerk", "One moment."),
            ("clerk", "I have refunded $50."),
            ("assistant", "We have refunded you"),
        ]
    assert claims("logs") == ["false", "true"] * 2
    if form == "eval":
        convert = ["log", "convert-chunked", "logs", "--output-dir", "chunked"]
        run_inspect(INSPECT.with_name("inspect"), *convert)
        with pytest.raises(InputError, match="its samples are in chunks"):
            read("chunked")
