"""The rows of the benchmark's table, and the checkouts that are measured."""

from pathlib import Path
from statistics import median
from typing import NamedTuple

CHECKOUTS = [Path(__file__).resolve().parent.parent]  # this one, and then that of `--beside`


class Row(NamedTuple):
    work: str
    measured: str
    target: str = ""
    met: bool = True
    beside: str = ""  # the same figure for the checkout of `--beside`
    on_page: bool = False  # docs/performance.md shows it


def on_page(row):
    return Row(*row)._replace(on_page=True)


def ratio_row(work, seconds, base, most=None):
    """A time against another. `seconds` has the time of each checkout that was measured."""
    now, *beside = (
        f"{f'{1000 * each:.1f} ms' if each < 0.1 else f'{each:.2f} s'}, {each / base:.2f}×"
        for each in seconds
    )
    return Row(
        work, now, f"≤ {most}×" if most else "", not most or seconds[0] <= most * base, *beside
    )


def by_turns(runs, *measures):
    """The median of each measure. They take turns, so that all of them meet the same noise."""
    rounds = [[measure() for measure in measures] for _ in range(runs)]
    return [median(column) for column in zip(*rounds, strict=True)]
