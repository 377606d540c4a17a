"""Prints every figure with its target, and then the table for docs/performance.md.

A module's `rows()` yields a `Row`, or its first four fields.
"""

import argparse
import compileall
import sys
import time
import traceback
from importlib import import_module
from itertools import starmap
from pathlib import Path

from benchmarks.rows import CHECKOUTS, Row
from tests import vocabularies

_MODULES = (
    "keys",
    "waiting",
    "counting",
    "models",
    "chats",
    "outline",
    "prompts",
    "logs",
    "recorder",
    "datasets",
    "diffs",
    "training",
)


def _ticks():
    """The processor time that this machine has wanted, and how much of it its host withheld."""
    user, nice, system, _, _, irq, soft, steal = map(
        int, Path("/proc/stat").read_text().split()[1:9]
    )
    return user + nice + system + irq + soft + steal, steal


def _print(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def _rows(name):
    """A module's rows. If it fails, that is a missed row, and the other modules still run."""
    try:
        yield from starmap(Row, import_module(f"benchmarks.{name}").rows())
    except Exception:
        traceback.print_exc()
        yield Row(f"the rest of benchmarks/{name}.py", "failed", met=False)


def main():
    parser = argparse.ArgumentParser("make bench ARGS=", description=__doc__)
    parser.add_argument("modules", nargs="*", help=f"run only these of: {', '.join(_MODULES)}")
    parser.add_argument(
        "--beside", type=Path, metavar="DIR", help="also measure the main rows of this checkout"
    )
    options = parser.parse_args()
    if options.beside:
        if not (options.beside / "tokui/__init__.py").is_file():
            parser.error(f"{options.beside} is not a checkout of tokui")
        CHECKOUTS.append(options.beside.resolve())
    if errors := vocabularies.prepare():
        sys.exit("\n".join(map(str, errors)))
    for checkout in CHECKOUTS:  # an installed program has its bytecode
        compileall.compile_dir(checkout / "tokui", quiet=1)

    rows, seconds, before = [], {}, _ticks()
    titles = ["work", "measured", *["beside it"] * bool(options.beside), "target"]
    _print(*titles)
    _print(*["---"] * len(titles))
    for name in options.modules or _MODULES:
        since = time.monotonic()
        for row in _rows(name):
            rows.append(row)
            measured = row.measured if row.met else f"{row.measured} **missed**"
            _print(row.work, measured, *[row.beside] * bool(options.beside), row.target)
        seconds[name] = round(time.monotonic() - since)
    wanted, stolen = (now - then for now, then in zip(_ticks(), before, strict=True))
    print(f"\nThe host withheld {stolen / wanted:.0%} of the processor time. Seconds: {seconds}")
    print("\nFor docs/performance.md:\n\n| work | measured |\n| --- | --- |")
    for row in rows:
        if row.on_page:
            _print(row.work, row.measured)
    return not all(row.met for row in rows)


sys.exit(main())
