"""The viewer on the full study: python -m benchmarks.view. `RUN` may name one that exists."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from threading import Thread

from playwright.sync_api import sync_playwright

from benchmarks.analysis import full_study
from benchmarks.measure import main

SEARCHES = ("zebra", "ba", "n t", "BAN TE")


def megabytes(process):
    """Of a process and its children together, on Linux."""
    try:
        tasks = Path(f"/proc/{process}/task").glob("*/children")
        children = [child for task in tasks for child in task.read_text().split()]
        own = int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
    except OSError:
        return 0, 0
    return own / 2**20, own / 2**20 + sum(megabytes(child)[1] for child in children)


def seconds_to_list(page, act):
    """From the page's request, which follows a short pause in typing, until the list is drawn."""
    with page.expect_response("**/turns?*take=40*") as answered:
        act()
    page.wait_for_selector('#turns[aria-busy="false"]', state="attached")
    seconds = time.time() - answered.value.request.timing["startTime"] / 1000
    return f"{seconds:.2f} s, {page.inner_text('#matches')}"


def served(folder):
    if not (run := os.environ.get("RUN")):
        full_study(run := folder / "run")
    command, samples = [sys.executable, "-m", "cheaptalk", "view", str(run), "--no-open"], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(120_000)
        began, server = (
            time.monotonic(),
            subprocess.Popen(command, stdout=subprocess.PIPE, text=True),
        )

        def sample():
            while server.returncode is None:
                samples.append(megabytes(server.pid))
                time.sleep(0.05)

        Thread(target=sample).start()
        try:
            page.goto(re.search(r"http\S+", server.stdout.readline())[0], wait_until="commit")
            for what, selector in (
                ("first transcript", "#transcript .turn"),
                ("every turn listed", "#turns a"),
                ("findings and charts", "#findings"),
            ):
                page.wait_for_selector(selector, state="attached")
                print(f"{what} after {time.monotonic() - began:.1f} s", flush=True)
            for text in SEARCHES:
                print(
                    f"search for {text!r}:",
                    seconds_to_list(page, lambda t=text: page.fill("[name=text]", t)),
                )
            page.locator("#chart-trust .plot").first.scroll_into_view_if_needed()
            mark = page.wait_for_selector("#chart-trust [role=link]")
            print("a mark of trust:", seconds_to_list(page, lambda: mark.press("Enter")))
        finally:
            server.terminate()
            server.wait()
    own, together = map(max, zip(*samples, strict=True))
    print(f"at most {own:.0f} MB in the server, and {together:.0f} MB with its analysis")


if __name__ == "__main__":
    main({"served": served})
