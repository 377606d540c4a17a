"""Keep each model's prices in a small file, so that most runs need not import genai-prices.

The files are derived data. One that is damaged, or made from another version of the library, is
made again. If the folder cannot be written, the library is simply asked in every run.
"""

import contextlib
import json
import os
import zlib
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tokui.atomic import write_atomically
from tokui.models.listings import PriceListing, PricePeriod, read_listing
from tokui.models.prices import Rate, Rates

_FORMAT = 2


@lru_cache(maxsize=256)
def stored_listing(model: str, folder: Path) -> PriceListing:
    """Return a model's prices from `folder`, after storing them there if necessary."""
    key = json.dumps([_FORMAT, _library_version(), model]).encode()
    path = folder / f"{zlib.crc32(ascii(model).encode()):08x}"
    with contextlib.suppress(OSError):
        checksum, _, data = path.read_bytes().partition(b"\n")
        if checksum == _checksum(key, data):
            return _from_json(json.loads(data))
    listing = read_listing(model)
    data = json.dumps(listing).encode()
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(path, [_checksum(key, data), b"\n", data])
    return listing


def _checksum(key: bytes, data: bytes) -> bytes:
    """The first line of a file, which changes with the format, library, model and data."""
    return b"%s %08x" % (key, zlib.crc32(data))


@cache
def _library_version() -> list[object]:
    """Identify the installed genai-prices by its files, as importlib.metadata is slow to import."""
    spec = find_spec("genai_prices")
    package = Path(spec.origin if spec and spec.origin else "").parent
    try:
        names = os.listdir(package.parent)  # noqa: PTH208 (much faster than making paths)
        data = (package / "data.py").stat()
    except OSError:  # installed in some other way, such as in a zip file
        from importlib.metadata import version

        return [version("genai-prices")]
    return [*sorted(name for name in names if name.startswith("genai_prices-")), data.st_size]


def _from_json(stored: Any) -> PriceListing:
    source, window, days, hours, rows = stored
    periods = [
        [PricePeriod(_rates(usual), {t: _rates(tiers[t]) for t in tiers}) for usual, tiers in row]
        for row in rows
    ]
    return PriceListing(source, window, days, hours, periods)


def _rates(stored: Any) -> Rates:
    return Rates(*(Rate(rate[0], tuple(map(tuple, rate[1]))) if rate else None for rate in stored))
