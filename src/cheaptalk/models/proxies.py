"""The proxy for an address. Every client asks here, since each library has faults of its own."""

import logging
from contextlib import suppress
from fnmatch import fnmatch
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

log = logging.getLogger("cheaptalk")
_THIS_MACHINE = ("localhost", "*.localhost", "127.0.0.0/8", "::1", "0.0.0.0")


def _covers(entry: str, host: str) -> bool:
    """The forms in NO_PROXY that Python does not know: `10.0.0.0/8` and `*.example.com`."""
    with suppress(ValueError):
        return ip_address(host) in ip_network(entry.strip("[]"), strict=False)
    return fnmatch(host, entry)


def proxy_for(url: str) -> str | None:
    """None for this machine's own addresses, which a proxy would take for its own."""
    parts, settings = urlsplit(url), getproxies()
    host, proxy = parts.hostname or "", settings.get(parts.scheme) or settings.get("all")
    exempt = [*_THIS_MACHINE, *settings.get("no", "").lower().replace(",", " ").split()]
    if (
        not proxy
        or any(_covers(entry, host) for entry in exempt)
        or proxy_bypass(parts.netloc.rpartition("@")[2])
    ):
        return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    if (scheme := proxy.partition("://")[0].lower()) not in ("http", "https"):
        log.warning(
            f"Calls to {host} go directly, since a {scheme} proxy cannot be used. For an HTTP "
            f"proxy, set {parts.scheme.upper()}_PROXY."
        )
        return None
    return proxy
