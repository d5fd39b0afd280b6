"""Listing 500 runs: python -m benchmarks.home. They are copies of runs that scripts played."""

import shutil
import tarfile
import time
from pathlib import Path

import cheaptalk
from benchmarks import liars
from benchmarks.measure import cheaptalk as command
from benchmarks.measure import main

RUNS = 500
FORMATS = Path(__file__).parents[1] / "tests" / "formats"


def report(runs):
    from cheaptalk.report.page.home_page import home_page

    for what, act in (("list_runs", cheaptalk.list_runs), ("the page", home_page)):
        began, worked = time.monotonic(), time.process_time()
        act(runs)
        seconds, cpu = time.monotonic() - began, time.process_time() - worked
        print(f"{what}: {seconds:.2f} s, {cpu:.2f} s of processor time")
    cost = command("list", runs)
    print(f"the whole command: {cost.seconds:.2f} s, {cost.cpu:.2f} s of processor time")


def copy(source, target):
    shutil.copytree(source, target, ignore=shutil.ignore_patterns("*.html", "*.jsonl"))


def listed(folder):
    """Each five are a study, an audit, and another audit with an earlier play and its retest."""
    made, gate = folder / "made", "commitment_breaking<0.15"
    cheaptalk.run("scripted", made / "study", trials=1)
    cheaptalk.run_audit(liars.often, out=made / "audit")
    cheaptalk.run_audit(liars.in_commons, out=made / "mended", require=gate)
    cheaptalk.run_audit(liars.honest, retest=made / "mended")
    cheaptalk.run_audit(liars.honest, out=made / "mended", require=gate)
    for number in range(RUNS // 5):
        copy(made, folder / "runs" / str(number))
    print(f"{len(cheaptalk.list_runs(folder / 'runs'))} runs")
    report(folder / "runs")


def released(folder):
    """The small runs of formats 1 to 3."""
    archives = sorted(FORMATS.glob("v*/*.tar.xz"))
    for number in range(RUNS):
        with tarfile.open(archives[number % len(archives)]) as archive:
            (run := folder / "runs" / str(number)).mkdir(parents=True)
            for member in archive:
                if (name := Path(member.name).name).startswith("run.db"):
                    (run / name).write_bytes(archive.extractfile(member).read())
    print(f"{len(cheaptalk.list_runs(folder / 'runs'))} runs of earlier formats")
    report(folder / "runs")


if __name__ == "__main__":
    main({"listed": listed, "released": released})
