"""Comparing two 1 MB prompts, against the time it takes only to encode both."""

import json
import time
from collections.abc import Callable
from random import Random

from rich.console import Console

from tests.vocabularies import OFFLINE, encoding
from tokui.analysis.diff import diff
from tokui.render.parts.styles import Styles
from tokui.render.parts.themes import shipped_theme
from tokui.render.reports.diff import report

_SIZE = 1_000_000
_EDITS = 10
_RUNS = 2


def rows() -> list[tuple[str, str, str, bool]]:
    """The work, what was measured, the target, and whether it was met."""
    results = []
    prose = _prose(1, _SIZE)
    for kind, text in (("prose", prose), ("JSON", _records()), ("request", _request(prose))):
        edited = _edited(text)
        compared = _seconds(_compare, text, edited)
        ratio = compared / _seconds(_encode, text, edited)
        work = f"diff, 1 MB {kind}, {_EDITS} edits"
        results.append((work, f"{compared:.2f} s, {ratio:.1f}× encoding both", "≤ 3×", ratio <= 3))
    pairs = {
        "unrelated": lambda size: (_prose(1, size), _prose(2, size)),
        "repetitive": lambda size: ("so it is " * (size // 9), "it so so is " * (size // 12)),
    }
    for kind, pair in pairs.items():
        quarter, whole = (_seconds(_compare, *pair(size)) for size in (_SIZE // 4, _SIZE))
        measured = f"{whole:.2f} s, {whole / quarter:.1f}× a quarter of it"
        target = "≤ 8× (quadratic is 16×)"
        results.append((f"diff, 1 MB, {kind}", measured, target, whole <= 8 * quarter))
    return results


def _compare(a: str, b: str) -> None:
    """All that the command does, down to the drawn rows."""
    found = diff(a, b, lambda _: encoding("o200k_base"), OFFLINE)
    Console(width=80).render_lines(report(found, Styles(shipped_theme("dark"))))


def _encode(a: str, b: str) -> None:
    for text in (a, b):
        encoding("o200k_base").encode(text)


def _seconds(work: Callable[[str, str], None], a: str, b: str) -> float:
    """The least processor time of several runs."""
    times = []
    for _ in range(_RUNS):
        start = time.process_time()
        work(a, b)
        times.append(time.process_time() - start)
    return min(times)


def _prose(seed: int, size: int) -> str:
    """Common words of the vocabulary, the commonest most often, in lines."""
    pieces = map(encoding("o200k_base").known_piece, range(300, 20_000))
    words = [piece.decode() for piece in pieces if piece[:1] == b" " and piece[1:].isalpha()]
    weights = [1 / rank for rank in range(1, len(words) + 2)]
    return "".join(Random(seed).choices([*words[:2], ".\n", *words[2:]], weights, k=size // 2))[
        :size
    ]


def _records() -> str:
    records = [{"id": n, "name": f"item {n}", "tags": ["new", "sale"]} for n in range(9500)]
    return json.dumps(records, indent=2)


def _request(prompt: str) -> str:
    messages = [{"role": "system", "content": prompt}, {"role": "user", "content": "Hello"}]
    return json.dumps({"messages": messages})


def _edited(text: str) -> str:
    for at in sorted(Random(0).sample(range(len(text)), _EDITS), reverse=True):
        at = text.index(" ", at)
        text = f"{text[:at]}  {text[at:]}"
    return text
