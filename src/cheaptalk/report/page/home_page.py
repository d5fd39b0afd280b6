"""The page that lists the runs in a folder."""

import os
from pathlib import Path
from urllib.parse import quote

from cheaptalk.report.home.entry import Entry
from cheaptalk.report.home.listing import entries_under, tally
from cheaptalk.report.page.templates import asset, template

_WAY_BACK = (
    '<a id="home" href="/" style="display:block;max-width:1180px;margin:0 auto;'
    'padding:8px 16px 0;font-size:14px">← All runs</a>'
)


def home_page(root: Path) -> str:
    def name(folder: Path) -> str:
        return folder.relative_to(root).as_posix()

    def address(entry: Entry) -> str:
        return f"/{quote(os.fsencode(name(entry.folder)))}/"

    entries = entries_under(root, follow_links_out=False)
    return template("home.html").render(
        tally=tally(entries, f"{root.name}/"),
        entries=entries,
        name=name,
        address=address,
        style="".join(asset(f"{sheet}.css") for sheet in ("page", "parts", "home")),
    )


def with_a_way_back(page: str) -> str:
    """A run's page is the same whoever serves it, but for this link."""
    return page.replace("<body>", f"<body>{_WAY_BACK}", 1)
