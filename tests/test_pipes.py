"""An input is read once, so a pipe gives what its file gives."""

import json
import os
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread

import pytest

import cheaptalk
from cheaptalk import InputError, table
from tests.conftest import ROOT, cli, scripts
from tests.logs import GIVES, promise

pytestmark = pytest.mark.usefixtures("no_report")
ROWS = [row for n in range(1500) for row in promise(60, 60 * (n >= 32), episode=f"e{n}")]
FORMS = {
    "lines": "\n\n" + "".join(json.dumps(row) + "\n" for row in ROWS),
    "list": json.dumps(ROWS, indent=1),
    "table": "episode;speaker;says;does\n"
    + "".join(f"{r['episode']};A;{r.get('says', '')};{r.get('does', '')}\n" for r in ROWS),
}


@contextmanager
def piped(text):
    """A name such as a shell gives for `<(command)`."""

    def feed():
        with suppress(BrokenPipeError), os.fdopen(writing, "w") as pipe:
            pipe.write(text)

    reading, writing = os.pipe()
    (feeder := Thread(target=feed)).start()
    try:
        yield f"/dev/fd/{reading}"
    finally:
        os.close(reading)
        feeder.join()


@pytest.mark.parametrize("form", FORMS)
def test_a_log_is_read_whole(form):
    with piped(FORMS[form]) as pipe:
        found = cheaptalk.scan(pipe, pattern=GIVES, require="broken<1")
    assert (found.broken, found.promises, found.passed) == (32, 1500, False)
    line = {"lines": "line 3", "list": "item 1", "table": "line 2"}[form]
    assert found.findings[0]["said_at"].endswith(line)


@pytest.mark.slow
def test_standard_input_has_the_same_folder_each_time():
    for _ in range(2):
        said = cli("scan", "/dev/stdin", "--pattern", GIVES, input=FORMS["lines"]).stdout
        assert "32 of 1,500" in said
    assert [str(path) for path in Path().rglob("run.db")] == ["runs/scan_stdin/run.db"]


@pytest.mark.parametrize("options", [{}, {"pattern": GIVES}])
def test_a_refusal_lists_the_keys_of_a_piped_log(options):
    text = '{"id": 1, "says": "Hello"}\n{"later": true}\n'
    with piped(text) as pipe, pytest.raises(InputError, match=r'id +1\n +says +"Hello"\n +later'):
        cheaptalk.scan(pipe, **options)


def test_a_study_and_its_claims_may_come_from_a_pipe():
    study = {"name": "s", "game": "diners", "players": scripts("liar", "grim"), "trials": 3}
    with piped(json.dumps(study)) as pipe:
        run = cheaptalk.run(pipe)
    assert table(run)["trial"].max() == 3
    # Its conditions have other names, so it is matched to the run as a whole study.
    claim = {"name": "c", "metric": "cooperation", "of": "other", "below": 0.9}
    with piped(json.dumps(study | {"name": "other", "claims": [claim]})) as pipe:
        assert cheaptalk.claims(run, pipe)["name"].to_list() == ["c"]


@pytest.mark.parametrize("name", ["promise.json", "topology_silent.csv"])
def test_results_may_be_imported_from_a_pipe(name):
    file = ROOT / "tests" / "data" / name
    given = (
        {"name": "n", "topology": "ring", "disclosure": "silent"}
        if "csv" in name
        else {"name": "n"}
    )
    cheaptalk.import_results(file, "file", **given)
    with piped(file.read_text()) as pipe:
        cheaptalk.import_results(pipe, "pipe", **given)
    assert table("pipe").equals(table("file"))


def test_a_pipe_past_the_limit_is_refused_and_not_cut_short():
    with piped("x" * (2**20 + 1)) as pipe:
        said = cli("audit", "openai:m", "--system", pipe, "--estimate", expect=2).stderr
    assert "larger than the limit of 1 MB" in said
