"""Prints every figure as a table. Name modules to run only those: `keys counting`."""

import sys
from importlib import import_module
from pathlib import Path

_MODULES = (
    "keys",
    "waiting",
    "counting",
    "models",
    "chats",
    "outline",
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


missed = 0
before = _ticks()
print("| work | measured | target |\n| --- | --- | --- |")
for name in sys.argv[1:] or _MODULES:
    for work, measured, target, met in import_module(f"benchmarks.{name}").rows():
        missed += not met
        print(f"| {work} | {measured}{'' if met else ' **missed**'} | {target} |", flush=True)
wanted, stolen = (now - then for now, then in zip(_ticks(), before, strict=True))
print(f"| processor time that the host withheld (steal) | {stolen / wanted:.0%} |  |")
sys.exit(bool(missed))
