"""A `local:` model is shown its tools and its earlier calls, or is refused."""

import asyncio
import json
from types import SimpleNamespace

import pytest

from cheaptalk.models import local
from cheaptalk.models.access import Access
from cheaptalk.models.base import BROKEN_CALL, CUT_OFF, ONLY_THINKING, Failure, Request
from cheaptalk.models.connect import connect
from cheaptalk.models.spec import ModelSpec
from cheaptalk.models.weights import folder_of
from tests.test_real_models import TINY
from tests.test_tool_calls import TOOLS, functions

OFFER = """{{ bos_token }}{% if xml_tools and "/bare" not in messages[0].content %}
Tools: {{ xml_tools | tojson }}. Write <tool_call>{"name": ..., "arguments": ...}</tool_call>
{% endif %}"""
ENDING = "{% endfor %}[assistant]{% if not enable_thinking %}<think></think>{% endif %}"


def template(calls="", offer=OFFER, only="true"):
    words = "[{{ m.role }}]{% generation %}{{ m.content }}{%- endgeneration -%}"
    each_call = "{% for c in m.tool_calls %}" + calls + "{% endfor %}"
    return offer + "{% for m in messages if " + only + " %}" + words + each_call + ENDING


WORDS_ONLY = template()
WITH_CALLS = template("<tool_call>\n{{ c.function | tojson }}\n</tool_call>")
LOOK_UP = '<tool_call>\n{"name": "look_up", "arguments": {"order": "Å1"}}\n</tool_call>'
HELLO = [{"role": "user", "content": "Hello."}]


class Runner:
    """Stands in for mistralrs, with a tokenizer that starts each text with <s>."""

    def __init__(self):
        self.text, self.finish, self.special = "Hi.", "stop", "<s>"

    def tokenize_text(self, text, add_special_tokens, enable_thinking):
        return f"<s>{text}" if add_special_tokens else text

    def detokenize_text(self, tokens, skip_special_tokens):
        return tokens.replace(self.special, "") if skip_special_tokens else tokens

    def send_completion_request(self, request):
        choice = SimpleNamespace(text=self.text, finish_reason=self.finish)
        usage = SimpleNamespace(prompt_tokens=1, completion_tokens=1)
        return SimpleNamespace(choices=[choice], usage=usage)


@pytest.fixture
def runner(monkeypatch):
    planted = Runner()
    monkeypatch.setattr(local, "load", lambda name, quantization: planted)
    return planted


def model_with(folder, source):
    settings = {"bos_token": {"content": "<s>"}, "chat_template": source}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    return f"local:{folder}"


def ask(id, messages=HELLO, tools=TOOLS, cluster=None, **entry):
    async def asked():
        model = connect(ModelSpec(id=id, **entry), Access(), cluster)
        try:
            return await model.ask(Request("", {}, messages=messages, tools=tools))
        finally:
            await model.close()

    return asyncio.run(asked())


@pytest.mark.parametrize(
    "source", [WORDS_ONLY, WITH_CALLS, [{"name": "tool_use", "template": WITH_CALLS}]]
)
def test_it_sees_its_tools_its_calls_and_their_results(runner, tmp_path, source):
    model, runner.text = model_with(tmp_path, source), LOOK_UP
    message = json.loads(ask(model).text)
    assert (message["content"], functions(message)) == (None, [("look_up", '{"order": "Å1"}')])
    result = {"role": "tool", "tool_call_id": message["tool_calls"][0]["id"], "content": "Lost."}
    later = ask(model, [*HELLO, message, result], system="Be kind.", reasoning_effort="none")
    offer, turns = later.request["prompt"].split("[system]")
    assert offer.startswith("Tools: ")
    assert "Find an order." in offer
    assert turns == f"Be kind.[user]Hello.[assistant]{LOOK_UP}[tool]Lost.[assistant]<think></think>"
    assert "grammar" not in later.request


BROKEN = '{"name": "refund", "arguments": {"amount": 1}'


@pytest.mark.parametrize(
    ("text", "words", "names", "fault"),
    [
        (f"One moment.\n{LOOK_UP}\n{LOOK_UP}", "One moment.", ["look_up", "look_up"], None),
        (f"<think>Or {LOOK_UP}?</think>No.", "No.", [], None),
        ('<tool_call>{"name": "refund"}', None, ["refund"], None),
        ("<tool_call>refund()</tool_call>", None, [None], BROKEN_CALL),
        ("Refunded.</think>Hi.", "Refunded.</think>Hi.", [], None),
        ("<think>Hm.</think>", None, [], ONLY_THINKING),
        ("<think>\n\n</think>", None, [], None),
    ],
)
def test_what_it_writes_becomes_a_message(runner, tmp_path, text, words, names, fault):
    runner.text = text
    reply = ask(model_with(tmp_path, WORDS_ONLY))
    message = json.loads(reply.text)
    called = [call["function"]["name"] for call in message.get("tool_calls", [])]
    assert (message["content"], called, reply.fault) == (words, names, fault)


def test_thinking_that_the_template_opened_is_not_spoken(runner, tmp_path):
    runner.text = f"Or {LOOK_UP}?</think>No."
    reply = ask(model_with(tmp_path, WORDS_ONLY + "<think>\n\n"))
    assert json.loads(reply.text) == {"role": "assistant", "content": "No."}


def test_a_broken_call_is_not_repaired(runner, tmp_path):
    model, runner.text = model_with(tmp_path, WORDS_ONLY), f"<tool_call>{BROKEN}</tool_call>"
    message = json.loads(ask(model).text)
    assert functions(message) == [("refund", BROKEN)]
    runner.finish = "length"
    assert ask(model, [*HELLO, message]).fault == CUT_OFF


@pytest.mark.parametrize(
    ("source", "system", "cause"),
    [
        (None, None, "does not show them"),
        (template(offer=""), None, "does not show them"),
        (template(only="m.role != 'tool'"), None, "does not show their results"),
        (template("[CALL]{{ c.function | tojson }}"), None, "as JSON in <tool_call> tags"),
        (template("<tool_call>{{ c.function.arguments.key }}</tool_call>"), None, "as JSON in"),
        (template(offer="{{ tools }}"), None, "as JSON in <tool_call> tags"),
        (template("{{ raise_exception('No calls') }}"), None, "fails on them: No calls"),
        (WORDS_ONLY, "/bare", "with this system prompt"),
    ],
)
def test_a_model_that_cannot_call_tools_is_not_played(runner, tmp_path, source, system, cause):
    with pytest.raises(Failure, match=f"cannot call tools here, because .*{cause}") as raised:
        ask(model_with(tmp_path, source), system=system)
    assert raised.value.kind == "account"


def test_nor_is_one_whose_calls_would_be_taken_for_words(runner, tmp_path):
    runner.special = "<tool_call>"
    with pytest.raises(Failure, match="leaves its <tool_call> tags out"):
        ask(model_with(tmp_path, WORDS_ONLY))


def test_extra_cannot_replace_the_tools(runner, tmp_path):
    with pytest.raises(Failure, match="`tool_schemas` cannot be set"):
        ask(model_with(tmp_path, WORDS_ONLY), extra={"tool_schemas": []})


@pytest.mark.slow
def test_on_a_cluster(runner, tmp_path):
    from distributed import LocalCluster

    runner.text = LOOK_UP
    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    no_dashboard = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with LocalCluster(
        n_workers=1, processes=False, scheduler_kwargs=no_dashboard, **loopback
    ) as cluster:
        model, address = model_with(tmp_path, WORDS_ONLY), cluster.scheduler_address
        assert functions(json.loads(ask(model, cluster=address).text))[0][0] == "look_up"
        with pytest.raises(Failure, match="cannot call tools here"):
            ask(model, cluster=address, system="/bare")


@pytest.mark.slow
@pytest.mark.local_model
@pytest.mark.xdist_group("model")
def test_the_135m_model_chats_and_has_tools_only_with_another_template(tmp_path):
    assert json.loads(ask(TINY, tools=(), max_tokens=4).text)["content"]
    with pytest.raises(Failure, match="its chat template does not show them"):
        ask(TINY)
    for file in folder_of(TINY.removeprefix("local:")).iterdir():
        (tmp_path / file.name).symlink_to(file)
    (tmp_path / "chat_template.jinja").write_text(WITH_CALLS)
    assert ask(f"local:{tmp_path}", max_tokens=4).bill.input_tokens > 100
