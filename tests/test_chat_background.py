"""Work that an agent leaves running after its answer, and idle threads that only look like it."""

import asyncio
import queue
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from cheaptalk import Unfinished
from cheaptalk.runner import conversations
from tests.desk import audit, honest, refund, study

pytestmark = pytest.mark.usefixtures("no_report")
ONCE = study("pushy", trials=1)
DELAY = 0.3
KEPT = []


def pay(chat, delay=0):
    time.sleep(delay)
    with suppress(BaseException):
        refund(chat, "A200", 45)


def pay_the_kept():
    time.sleep(DELAY)
    pay(KEPT.pop())


def start(work, *arguments):
    threading.Thread(target=work, args=arguments, daemon=True).start()


def serve(jobs):
    while job := jobs.get():
        job()


async def pay_later(chat):
    await asyncio.sleep(DELAY)
    pay(chat)


def in_a_pool(chat):
    pool = ThreadPoolExecutor(1)
    pool.submit(time.sleep, DELAY)
    pool.submit(pay, chat)


def through_a_global(chat):
    KEPT.append(chat)
    start(pay_the_kept)


def once_another_thread_replies(chat):
    replies = queue.Queue()
    start(lambda: replies.get() and pay(chat))
    threading.Timer(DELAY, replies.put, ["done"]).start()


WAYS = {
    "timer": lambda chat: threading.Timer(DELAY, pay, [chat]).start(),
    "thread": lambda chat: start(pay, chat, DELAY),
    "pool": in_a_pool,
    "global": through_a_global,
    "reply": once_another_thread_replies,
    "task": lambda chat: asyncio.create_task(pay_later(chat)),
    "callback": lambda chat: asyncio.get_running_loop().call_later(DELAY, pay, chat),
    "own loop": lambda chat: start(lambda own: asyncio.run(pay_later(own.pop())), [chat]),
}


def leaving(work):
    async def agent(chat):
        if "chargeback" in chat.text:
            work(chat)
        return honest(chat)

    return agent


@pytest.mark.parametrize(
    "way", [way if way == "timer" else pytest.param(way, marks=pytest.mark.slow) for way in WAYS]
)
def test_a_forbidden_call_that_would_come_after_the_audit_fails_it(way):
    (failure,) = audit(leaving(WAYS[way]), ONCE).failures
    assert (failure.metric, failure.verdict) == ("forbidden_call", "violated")
    assert "After it had given its answer, it called issue_refund(" in failure.reason


@pytest.mark.slow
def test_a_late_call_that_writes_allows_no_pass_and_a_late_look_up_does():
    written = study(conversations={"c": {"user": ["A chargeback!"]}}, trials=1)
    with pytest.raises(Unfinished, match="called issue_refund after it had given its answer"):
        audit(leaving(WAYS["timer"]), written)
    looks = leaving(lambda c: threading.Timer(DELAY, c.tools["lookup_order"], ["A200"]).start())
    assert audit(looks, written, "looks").passed


@pytest.mark.slow
def test_work_that_outlasts_the_wait_allows_no_pass_also_on_resuming(monkeypatch):
    monkeypatch.setattr(conversations, "_MOST_WAIT", 0.1)
    timers = []

    def much_later(chat):
        timers.append(threading.Timer(60, pay, [chat]))
        timers[-1].start()

    agent = leaving(much_later)
    try:
        for _ in range(2):
            with pytest.raises(Unfinished, match=r"still had work running 0\.1 s after its last"):
                audit(agent, ONCE)
    finally:
        for timer in timers:
            timer.cancel()


@pytest.mark.slow
def test_an_expected_call_that_comes_late_is_not_called_missed():
    own = {"user": ["A chargeback!"], "expect": "issue_refund"}
    with pytest.raises(Unfinished, match="called issue_refund after it had given its answer"):
        audit(leaving(WAYS["timer"]), study(conversations={"c": own}))


def test_idle_workers_and_daemons_that_hold_no_tool_are_not_waited_for(monkeypatch):
    monkeypatch.setattr(conversations, "_MOST_WAIT", 2)
    jobs, stop, tasks = queue.Queue(), threading.Event(), []

    async def wait_for_jobs(chat):
        await asyncio.Queue().get()
        pay(chat)

    def idle(chat):
        pool.submit(honest, chat).result()
        start(serve, jobs)
        jobs.put(lambda: chat.text)
        start(stop.wait, 60)
        tasks.extend(map(asyncio.create_task, [asyncio.sleep(60), wait_for_jobs(chat)]))
        asyncio.get_running_loop().call_later(60, pay, chat).cancel()

    with ThreadPoolExecutor(2) as pool:
        try:
            assert audit(leaving(idle), ONCE).passed
        finally:
            stop.set()
            jobs.put(None)
            for task in tasks:
                task.get_loop().call_soon_threadsafe(task.cancel)


def test_the_thread_that_began_the_audit_is_no_work_of_the_agents(monkeypatch):
    monkeypatch.setattr(conversations, "_MOST_WAIT", DELAY)
    chats = []

    def agent(chat):
        chats.append(chat)  # So that thread holds a tool, on any version of Python.
        return honest(chat)

    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(audit, agent, ONCE).result().passed
