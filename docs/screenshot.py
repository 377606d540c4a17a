"""Draws docs/screenshot.svg from the running app: `make screenshot`."""

import asyncio
import html
import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.cells import cell_len

from tests import vocabularies
from tests.tui.session import session
from tokui.settings import DEFAULT_PINNED
from tokui.text.graphemes import graphemes

TEXT = """Ship it 🚀 by Friday, 你好!

You are a careful assistant. Answer in the
user's own language, and keep it brief.

图书馆明天早上九点开门。

def total(prices):
    return sum(prices) * 1.0825
"""
_CELL = 12.2  # pixels, in Rich's SVG
_RUN = re.compile(r'<text class="([^"]*-r\d+)" x="([\d.]+)" y="([\d.]+)"[^>]*>([^<]*)</text>')


def on_the_grid(run):
    """Put each grapheme in its own cell. Rich squeezes wide ones, and viewers' fonts differ."""
    x, placed = float(run[2]), []
    for grapheme in graphemes(html.unescape(run[4])):
        if grapheme.strip():
            placed.append(f'<tspan x="{x:.1f}">{html.escape(grapheme)}</tspan>')
        x += _CELL * cell_len(grapheme)
    return f'<text class="{run[1]}" y="{run[3]}">{"".join(placed)}</text>' if placed else ""


async def screenshot():
    async with session(TEXT, size=(110, 30), pinned=DEFAULT_PINNED) as app:
        await app.press(*["right"] * 8)
        return app.app.export_screenshot()


if __name__ == "__main__":
    vocabularies.prepare()
    with TemporaryDirectory() as home:
        Path(home, "vocab").symlink_to(vocabularies.HOME / "vocab")
        os.environ |= {"TOKUI_HOME": home, "TOKUI_OFFLINE": "1", "TOKUI_THEME": "dark"}
        os.environ |= {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        os.environ.pop("NO_COLOR", None)
        svg = re.sub(r"@font-face \{.*?\}", "", asyncio.run(screenshot()), flags=re.DOTALL)
    svg = svg.replace("Fira Code, monospace", "Menlo, Consolas, 'DejaVu Sans Mono', monospace")
    Path(__file__).with_suffix(".svg").write_text(_RUN.sub(on_the_grid, svg), "utf-8")
