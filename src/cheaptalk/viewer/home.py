"""The folder that a viewer serves. Each run in it has its path in that folder as its address."""

import os
from pathlib import Path
from tempfile import mkdtemp
from threading import Lock
from urllib.parse import unquote_to_bytes

from cheaptalk.report.home.listing import is_within
from cheaptalk.report.page.home_page import home_page, with_a_way_back
from cheaptalk.store.family import real
from cheaptalk.store.layout import FILE
from cheaptalk.viewer.site import Site


class Home:
    """If the folder is itself a run, that run's page takes the place of the list."""

    def __init__(self, root: Path, scratch: Path) -> None:
        self._root, self._scratch = root, scratch
        self._is_a_run = (root / FILE).is_file()
        self._sites: dict[Path, Site] = {}
        self._lock = Lock()
        if self._is_a_run:
            self._sites[root] = Site(root, scratch, root)

    def site_at(self, prefix: str) -> Site | None:
        """`prefix` is an address up to its last slash. A site is made when first asked for."""
        path = os.fsdecode(unquote_to_bytes(prefix)).lstrip("/")
        if "\0" in path:
            return None
        folder = real(self._root / path)
        with self._lock:
            if folder not in self._sites:
                if not (is_within(folder, self._root) and (folder / FILE).is_file()):
                    return None
                self._sites[folder] = Site(folder, Path(mkdtemp(dir=self._scratch)), self._root)
            return self._sites[folder]

    def page(self, prefix: str) -> str | None:
        if not (prefix or self._is_a_run):
            return home_page(self._root)
        if not (site := self.site_at(prefix)):
            return None
        return site.page() if self._is_a_run else with_a_way_back(site.page())

    def close(self) -> None:
        with self._lock:
            for site in self._sites.values():
                site.close()
