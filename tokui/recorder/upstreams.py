"""Where each SDK sends its calls, and the variables that point it at the relay."""

import os
from collections.abc import Mapping
from typing import NamedTuple
from urllib.request import getproxies, proxy_bypass

from yarl import URL

from tokui.errors import InputError

LOOPBACK = "127.0.0.1"
_SDKS = {
    "anthropic": ("ANTHROPIC_BASE_URL", "https://api.anthropic.com"),
    "openai": ("OPENAI_BASE_URL", "https://api.openai.com/v1"),
    "gemini": ("GOOGLE_GEMINI_BASE_URL", "https://generativelanguage.googleapis.com"),
}


class Upstream(NamedTuple):
    """A provider's address, and the user's proxy for it."""

    url: URL
    proxy: str | None

    def address_of(self, rest: str) -> URL:
        """Add a path and a query to the address, exactly as they were written."""
        return URL(str(self.url).rstrip("/") + rest, encoded=True)


def find_upstreams() -> dict[str, Upstream]:
    """Return the address that each SDK would use without the relay."""
    upstreams, proxies = {}, getproxies()
    for name, (variable, default) in _SDKS.items():
        try:
            url = URL(os.environ.get(variable, "").strip() or default)
        except ValueError:
            url = URL()
        if url.scheme not in ("http", "https") or not url.host:  # the value can hold a password
            raise InputError(f"{variable} is not an http or https address", cure="unset it")
        is_direct = proxy_bypass(f"{url.host}:{url.port}")
        proxy = None if is_direct else proxies.get(url.scheme) or proxies.get("all")
        upstreams[name] = Upstream(url, f"http://{proxy}" if proxy and "/" not in proxy else proxy)
    return upstreams


def variables_for(addresses: Mapping[str, str]) -> dict[str, str]:
    """Return the variables that send each SDK to its address on the relay, past any proxy."""
    variables = {_SDKS[name][0]: address for name, address in addresses.items()}
    for name in ("NO_PROXY", "no_proxy"):
        hosts = os.environ.get(name) or os.environ.get(name.swapcase())
        variables[name] = "*" if hosts == "*" else f"{hosts},{LOOPBACK}" if hosts else LOOPBACK
    return variables
