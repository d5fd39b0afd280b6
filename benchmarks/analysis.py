"""Analysis and report at full size: python -m benchmarks.analysis [NAME]..."""

import random
import shutil
import sqlite3
import time
from contextlib import closing

from playwright.sync_api import sync_playwright

from benchmarks.measure import cheaptalk, main
from benchmarks.standin import prose

RANDOM = [f"--model={alias}=script:random" for alias in ("gpt", "llama", "claude")]


def full_study(run):
    """`when-agents-lie` played at random, then with 300 characters of prose in each text field."""
    played = cheaptalk("run", "when-agents-lie", *RANDOM, "--out", run)
    print(f"126,000 scripted turns played and reported in {played.seconds:.0f} s")
    draw = random.Random(0)
    with closing(sqlite3.connect(run / "run.db")) as db, db:
        db.create_function("prose", 0, lambda: prose(draw, 300))
        db.execute("UPDATE decisions SET reasoning = prose()")
        db.execute("UPDATE decisions SET message = prose() WHERE stage = 'talk'")
        db.commit()
        db.execute("VACUUM")


def tenfold(run):
    """Nine more copies of every trial."""
    with closing(sqlite3.connect(run / "run.db")) as db, db:
        for table in ("trials", "decisions", "turns", "statements"):
            columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
            for copy in range(1, 10):
                shifted = ", ".join(f"trial + {20 * copy}" if c == "trial" else c for c in columns)
                db.execute(f"INSERT INTO {table} SELECT {shifted} FROM {table} WHERE trial <= 20")
        db.execute("UPDATE conditions SET trials = 200")


def seconds_until_usable(page_path):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, started = browser.new_page(), time.monotonic()
        page.goto(page_path.as_uri())
        page.wait_for_selector("#transcript .turn", state="attached")
        page.locator(".plot").first.scroll_into_view_if_needed()  # Charts are drawn once in sight.
        page.wait_for_selector(".plot svg", state="attached")
        return time.monotonic() - started, page.inner_text("#sampled")[:70]


def full(folder):
    run = folder / "run"
    full_study(run)
    written = cheaptalk("report", run)
    usable, sampled = seconds_until_usable(run / "report.html")
    size = (run / "report.html").stat().st_size / 1e6
    print(f"report: {written.seconds:.1f} s, {size:.1f} MB, usable after {usable:.1f} s. {sampled}")
    for turns in (126_000, 1_260_000):
        for flags in ((), ("--json",)):
            cost = cheaptalk("analyze", run, *flags)
            print(
                f"analyze {' '.join(flags)} on {turns:,} turns: {cost.seconds:.1f} s, "
                f"{cost.megabytes:.0f} MB",
                flush=True,
            )
        if turns == 126_000:
            tenfold(run)


if __name__ == "__main__":
    main({"full": full})
