"""Figures and tables for a paper."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from aiohttp import web

import cheaptalk
from cheaptalk import InputError, Unfinished
from cheaptalk.report.paper import latex
from cheaptalk.report.paper.figures import WIDTHS
from cheaptalk.report.tables.table import Table
from tests.conftest import cli, play, scripts, small

pytestmark = pytest.mark.xdist_group("paper")
needs_latex = pytest.mark.skipif(
    not shutil.which("pdflatex")
    or subprocess.run(["kpsewhich", "booktabs.sty"], capture_output=True).returncode != 0,
    reason="no pdflatex with booktabs",
)
POINTS = {"column": 216, "page": 396}
SIGNAL = {
    "game": "stag-hunt",
    "protocol": "signal",
    "players": scripts("grim", "grim"),
    "rounds": 1,
}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """A folder with one run's figures at each width, in `column` and `page`."""
    folder = tmp_path_factory.mktemp("paper")
    models = {
        "a-very-long-alias-for-one-and-the-same-model-temp0": "script:liar",
        "a-very-long-alias-for-one-and-the-same-model-temp1": "script:believer",
        r"[50%_&#{\b}~^ WWWWMMMM": "script:random",
    }
    study = {"game": "diners", "models": models, "players": list(models), "rounds": 10, "trials": 2}
    run = play(study, folder / "run")
    for width in POINTS:
        cheaptalk.write_report(run, folder / width, width=width)
    return folder


def compile_cleanly(sources, columns, packages="booktabs,graphicx"):
    """The log of a paper that inputs each source."""
    folders = "".join({f"{{{source.parent}/}}" for source in sources})
    Path("paper.tex").write_text(
        rf"\documentclass[{columns}]{{article}}\usepackage{{{packages}}}"
        + (rf"\graphicspath{{{folders}}}" if "graphicx" in packages else "")
        + r"\begin{document}"
        + "".join(f"\\input{{{source}}}\\clearpage\n" for source in sources)
        + r"\end{document}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "paper"]
    unwrapped = os.environ | {"max_print_line": "10000"}
    done = subprocess.run(command, capture_output=True, timeout=300, env=unwrapped)
    log = Path("paper.log").read_text(errors="replace")
    assert done.returncode == 0, log[-2000:]
    assert not re.findall(r"Overfull.*|Float too large.*|.*multiply defined", log)
    return log


def smallest_text(svg):
    """In points, for each point of the picture's width."""
    root = ElementTree.parse(svg).getroot()
    sizes = [
        float(text.get("font-size").removesuffix("px")) for text in root.iterfind(".//{*}text")
    ]
    return min(sizes) / float(root.get("viewBox").split()[2])


@pytest.mark.slow
@needs_latex
@pytest.mark.parametrize("columns", ["onecolumn", "twocolumn"])
@pytest.mark.parametrize("width", POINTS)
def test_every_table_and_figure_compiles_and_fits(exported, width, columns):
    log = compile_cleanly(sorted((exported / width).glob("*.tex")), columns)
    placed = dict(re.findall(r"([\w-]+)\.pdf +used on.*\n.*Requested size: ([\d.]+)pt", log))
    pictures = list((exported / width).glob("*.svg"))
    assert set(placed) == {svg.stem for svg in pictures}
    for svg in pictures:
        assert smallest_text(svg) * float(placed[svg.stem]) >= 7, svg.name


@pytest.mark.slow
@pytest.mark.parametrize(("width", "points"), POINTS.items())
def test_pictures_have_the_stated_width_legible_text_and_a_caption(exported, width, points):
    pictures = list((exported / width).glob("*.svg"))
    floats = "".join(path.read_text() for path in (exported / width).glob("*-figure.tex"))
    assert len(pictures) >= 10
    for svg in pictures:
        assert ElementTree.parse(svg).getroot().get("width") == f"{points}pt"
        box = re.search(rb"MediaBox ?\[0 0 ([\d.]+)", svg.with_suffix(".pdf").read_bytes())
        assert float(box[1]) == points
        assert smallest_text(svg) * points >= 7
        assert re.search(rf"{{{svg.stem}\.pdf}}\n\\caption.*95\\% interval", floats)
    legend = "".join(ElementTree.parse(exported / width / "gaps-rounds.svg").getroot().itertext())
    assert "(script:believer)" in legend


@pytest.mark.slow
def test_every_table_with_intervals_says_what_they_are(exported):
    tables = [path.read_text() for path in (exported / "page").glob("*.md")]
    bracketed = [table for table in tables if re.search(r"\d\\\]", table)]
    assert len(bracketed) >= 8
    assert all(table.count("95% intervals over trials") == 1 for table in bracketed)


@pytest.mark.slow
@needs_latex
@pytest.mark.parametrize("width", POINTS)
def test_a_long_and_wide_table_is_split_with_every_cell_once(width):
    rows = [
        [f"{'group/' * 15}{row // 7}", f"{'W' * 30} row{row}."]
        + [f"{row}.{column}1 [-10.00,10.00]" for column in range(9)]
        for row in range(90)
    ]
    table = Table("t", "Title", "", ["condition", "model", *["responsiveness"] * 9], rows)
    source = Path("t.tex").resolve()
    source.write_text(text := latex.table(table, "t", "A note. " * 30, WIDTHS[width]))
    compile_cleanly([source], "twocolumn" if width == "column" else "onecolumn", "booktabs")
    lines = [line for line in text.splitlines() if " & " in line]
    cells = [(line, cell) for line in lines for cell in re.findall(r"\b(\d+)\.\d1\b", line)]
    assert len(cells) == 90 * 9
    assert all(f"row{row}." in line for line, row in cells)


@pytest.mark.slow
def test_every_caption_says_that_a_run_is_unfinished(server):
    study = small(server, {"concurrency": 1}, rounds=1, trials=4, plan=False, memory="none")
    answer = server.reply
    server.reply = lambda body: (
        answer(body) if len(server.requests) < 22 else web.json_response({}, status=402)
    )
    with pytest.raises(Unfinished):
        play(study, "run")
    cheaptalk.write_report("run", "out", "column")
    sources = [path.read_text() for path in Path("out").glob("*.tex")]
    captions = [line for text in sources for line in text.splitlines() if r"\caption" in line]
    captions += [path.read_text() for path in Path("out").glob("*.md")]
    assert len(captions) > 10
    assert all("unfinished" in caption for caption in captions)
    cheaptalk.write_report("run", "out")
    assert "unfinished" in Path("out/breaking.svg").read_text()


@pytest.mark.slow
def test_another_runs_folder_is_refused_and_left_as_it_is():
    cheaptalk.write_report(play(SIGNAL, "first"), "out")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    with pytest.raises(InputError, match=r"another run \(first"):
        cheaptalk.write_report(play(SIGNAL, "second", trials=1), "out")
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before
    for path in Path("out").glob("[!.]*"):
        path.unlink()
    cheaptalk.write_report("second", "out")


@pytest.mark.slow
def test_stale_files_go_and_the_users_own_stay(caplog):
    run, out = play(SIGNAL), Path("out")
    out.mkdir()
    (out / "notes.tex").write_text("notes")
    (out / "headline.tex").write_text("mine")
    cheaptalk.write_report(run, out, "column")
    assert "headline.tex.1.bak" in caplog.text
    assert (out / "breaking-2.pdf").exists()
    (out / "headline.tex").write_text("edited")
    cheaptalk.write_report(run, out)
    assert {path.name for path in out.glob("*.pdf")} == {"breaking.pdf", "cooperation.pdf"}
    assert not list(out.glob("*-figure.tex"))
    kept = {path.name: path.read_text() for path in [*out.glob("*.bak"), out / "notes.tex"]}
    assert kept == {
        "headline.tex.1.bak": "mine",
        "headline.tex.2.bak": "edited",
        "notes.tex": "notes",
    }


def test_a_wrong_width_or_folder_is_refused():
    run = play(SIGNAL)
    assert "column" in cli("report", run, "--figures", "out", "--width", "colum", expect=2).stderr
    assert not Path("out").exists()
    with pytest.raises(InputError, match="needs --figures"):
        cheaptalk.write_report(run, width="page")
    with pytest.raises(InputError, match="needs a folder"):
        cheaptalk.write_report(run, __file__)
