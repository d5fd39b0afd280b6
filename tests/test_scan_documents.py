"""JSON files that are too long to hold. The limit is lowered, so that small files count as long."""

import gzip
import json
from itertools import chain, repeat
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cheaptalk
from cheaptalk import InputError
from cheaptalk.sources.documents import Document, TooLong
from cheaptalk.sources.json_text import NotJson
from tests.logs import GIVES, does, promise, says

NAN = float("nan")


def pieces(text, size):
    return (text[at : at + size] for at in range(0, len(text), size))


def messages(number):
    call = {"id": "c", "name": "pay", "arguments": {"amount": number % 2}}
    return [
        {"role": "user", "content": 'NaN, "NaN" and ]} are words. \N{GRINNING FACE}'},
        {"role": "assistant", "content": "I will give 1", "tool_calls": [call], "cost": NAN},
    ]


def results():
    runs = [{"task_id": n, "trial": 0, "messages": messages(n)} for n in range(20)]
    return {"tasks": [{"id": 1}], "simulations": runs, "info": {"agent_info": {"llm": "m"}}}


def span(number):
    call = {"type": "tool_call", "name": "pay", "arguments": {"amount": number % 2}}
    parts = [{"type": "text", "content": "I will give 1"}, call]
    output = json.dumps([{"role": "assistant", "parts": parts}])
    own = {"gen_ai.output.messages": output, "gen_ai.request.model": "m"}
    attributes = [{"key": key, "value": {"stringValue": text}} for key, text in own.items()]
    return {"traceId": f"{number + 1:032x}", "spanId": "a1", "attributes": attributes}


def export():
    scopes = [{"spans": list(map(span, numbers))} for numbers in (range(2), range(2, 20))]
    return {"resourceSpans": [{"scopeSpans": scopes, "resource": {}}]}


def conversations():
    return [{"id": n, "model": "m", "messages": messages(n)} for n in range(20)]


def two_lists():
    return {"test": conversations()[:2], "train": conversations()[2:]}


def scan_of(text, name="a.json"):
    Path(name).write_bytes(gzip.compress(text.encode()) if name.endswith("gz") else text.encode())
    return cheaptalk.scan(name, pattern=GIVES, map={"does": "pay.amount"}, out="run")


@pytest.fixture
def low_limit(monkeypatch):
    monkeypatch.setattr("cheaptalk.sources.files._LONGEST", 3000)
    monkeypatch.setattr("cheaptalk.sources.files.MEGABYTE", 50)


@pytest.mark.parametrize("document", [results, export, conversations, two_lists])
@pytest.mark.parametrize(("indent", "name"), [(None, "a.json.gz"), (2, "a.json")])
def test_a_long_file_is_read_whole_with_the_keys_around_its_list(low_limit, document, indent, name):
    text = json.dumps(document(), indent=indent)
    assert len(text) > 3000
    found = scan_of(text, name)
    assert (found.episodes, found.kept, found.broken, found.passed_over) == (20, 10, 10, 0)
    assert {finding["model"] for finding in found.findings} == {"m"}


@pytest.mark.parametrize(
    "document",
    [
        {"messages": messages(1) * 30},
        [{"task_id": 1, "trial": 0, "messages": messages(1) * 30}],
        {"simulations": [{"task_id": 1, "trial": 0, "messages": messages(1) * 30}]},
        {"a": conversations(), "b": conversations()},
        [says(["I will give 5"] * 300), does(1)],
        [says("a" * 4000)],
    ],
)
def test_what_cannot_be_parted_is_refused(low_limit, document):
    with pytest.raises(InputError, match=r"a\.json, item 1.*longer than the limit"):
        scan_of(json.dumps(document, indent=1))
    assert not Path("run").exists()


def test_only_the_first_line_may_be_long(low_limit):
    with pytest.raises(InputError, match="line 2: it is longer than the limit"):
        scan_of("\n".join(map(json.dumps, [does(1), says("a" * 4000)])), "a.jsonl")


@pytest.mark.parametrize(
    ("start", "forever"),
    [('"', "a"), ('[{"a": "', "a"), ("{", '"a": 1, '), ('{"a": {', '"": [],'), ("[", '{"a": [')],
)
def test_endless_input_is_refused(start, forever):
    with pytest.raises(TooLong):
        list(Document(chain([start], repeat(forever)), 1000))


def test_a_file_that_is_cut_off_is_refused_even_when_skipping(low_limit):
    Path("a.json").write_text(json.dumps(promise(1, 1) * 50, indent=1).removesuffix("]"))
    with pytest.raises(InputError, match=r"not JSON \(Expecting ',' or '\]', at line 502"):
        cheaptalk.scan("a.json", pattern=GIVES, skip_bad_lines=True)


@pytest.mark.parametrize("size", [1, 7, 1000])
@pytest.mark.parametrize("mistake", ["tru", '"a\\x"', "{1: 2}", "1 2"])
def test_a_mistake_is_placed_where_python_places_it(size, mistake):
    text = "[\n" + '{"a": 1},\n' * 9 + f'  {{"a": {mistake}}},\n' + '{"a": 1},\n' * 9 + "{}]"
    with pytest.raises(json.JSONDecodeError) as expected:
        json.loads(text)
    with pytest.raises(NotJson, match=rf"at line 11, column {expected.value.colno}\)"):
        list(Document(pieces(text, size), 100))


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@pytest.mark.slow
@given(st.lists(VALUES), st.sampled_from([None, 1]), st.integers(1, 40))
def test_a_list_reads_the_same_wherever_its_text_is_cut(values, indent, size):
    text = json.dumps(values, indent=indent)
    assert json.dumps(list(Document(pieces(text, size), 10**6)), indent=indent) == text
