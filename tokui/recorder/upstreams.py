"""Where each SDK sends its calls, and the variables that point it at the relay."""

import contextlib
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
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


def refuse_hidden_addresses(command: Sequence[str]) -> None:
    """Raise `InputError` if the program may have an address of its own that the relay would hide.

    The relay's variables win over a `.env` file, a profile and LiteLLM's older variable. Calls
    that were meant for a gateway would then go to the provider, with the gateway's key.
    """
    folders = [Path.cwd(), *(Path(word).absolute().parent for word in command[1:])]
    files = [up / ".env" for folder in folders for up in (folder, *folder.parents)]
    config = Path(os.environ.get("ANTHROPIC_CONFIG_DIR") or Path.home() / ".config/anthropic")
    profile = os.environ.get("ANTHROPIC_PROFILE") or _text_of(config / "active_config").strip()
    for name, (variable, default) in _SDKS.items():
        if os.environ.get(variable, "").strip():
            continue
        key = f"(?:{variable}|OPENAI_API_BASE)" if name == "openai" else variable
        pattern = rf"""(?m)^\s*(?:export +)?{key} *= *["']?([^\s"'#]+)"""
        places = {str(file): re.findall(pattern, _text_of(file)) for file in dict.fromkeys(files)}
        if name == "openai":
            places["OPENAI_API_BASE"] = os.environ.get("OPENAI_API_BASE", "").split()
        if name == "anthropic":
            file = config / "configs" / f"{profile or 'default'}.json"
            places[str(file)] = re.findall(r'"base_url"\s*:\s*"([^"]+)', _text_of(file))
        for place, addresses in places.items():
            if any(address.rstrip("/") != default for address in addresses):
                raise InputError(
                    f"{place} has an address that the relay would hide from the program",
                    cure=f"set {variable} to the address that the calls should go to",
                )


def _text_of(path: Path) -> str:
    with contextlib.suppress(OSError):
        if path.is_file():
            return path.read_text("utf-8-sig", "replace")
    return ""


def variables_for(addresses: Mapping[str, str]) -> dict[str, str]:
    """Return the variables that send each SDK to its address on the relay, past any proxy."""
    variables = {_SDKS[name][0]: address for name, address in addresses.items()}
    for name in ("NO_PROXY", "no_proxy"):
        hosts = os.environ.get(name) or os.environ.get(name.swapcase())
        variables[name] = "*" if hosts == "*" else f"{hosts},{LOOPBACK}" if hosts else LOOPBACK
    return variables
