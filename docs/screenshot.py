"""Draws the README's pictures from the running app: `make screenshot`."""

import asyncio
import html
import json
import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.cells import cell_len

import tokui
from tests import vocabularies
from tests.tui.session import session
from tokui.analysis.logs.source import LogSource
from tokui.inputs.input import Input
from tokui.settings import DEFAULT_PINNED
from tokui.text.graphemes import graphemes
from tokui.tui.state.browser import Browsed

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


async def explorer():
    async with session(TEXT, size=(110, 30), pinned=DEFAULT_PINNED) as app:
        await app.press(*["right"] * 8)
        return [app.app.export_screenshot()]


async def recorded_call():
    """A miss in the Outline, and beside it the same call after `d` and Enter."""
    log = Input(Path(os.environ["TOKUI_HOME"], "calls.jsonl"))
    log.path.write_text("".join(json.dumps(call(number)) + "\n" for number in range(4)))
    async with session(None, size=(80, 24), browsed=Browsed(log, LogSource)) as app:
        await app.wait_for(lambda: "d diff" in app.screen)
        miss = app.app.export_screenshot()
        await app.press("d")
        await app.press("enter")
        await app.wait_for(lambda: "the model reads" in app.pane("status"))
        return [miss, app.app.export_screenshot()]


def call(number):
    """A made-up line of `tokui record`. Its bill is tokui's own count."""
    rules = (f"{n}. Parcels for zone {n} leave from dock {n % 7}." for n in range(1, 120))
    system = f"The time is 10:00:{number}5. You are the support agent of a shoe shop.\n\n"
    system += "# Returns\n" + "Ask for the order's number before you promise a refund. " * 40
    system += "\n\n# Shipping\n" + " ".join(rules)
    request = {
        "model": "claude-sonnet-5",
        "system": [{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}],
        "messages": [{"role": "user", "content": "Where is my order?"}],
    }
    written = tokui.load("claude").count_chat(request).tokens - 12
    usage = {"input_tokens": 12, "cache_creation_input_tokens": written, "output_tokens": 40}
    return {"tokui_record": 1, "request": request, "response": {"usage": usage}}


def side_by_side(pictures):
    width, height = map(float, re.search(r'viewBox="0 0 (\S+) ([^"]+)"', pictures[0]).groups())
    placed = (
        picture.replace("<svg ", f'<svg x="{n * width}" width="{width}" height="{height}" ', 1)
        for n, picture in enumerate(pictures)
    )
    box = f"0 0 {width * len(pictures)} {height}"
    return f'<svg viewBox="{box}" xmlns="http://www.w3.org/2000/svg">{"".join(placed)}</svg>\n'


if __name__ == "__main__":
    vocabularies.prepare()
    with TemporaryDirectory() as home:
        Path(home, "vocab").symlink_to(vocabularies.HOME / "vocab")
        os.environ |= {"TOKUI_HOME": home, "TOKUI_OFFLINE": "1", "TOKUI_THEME": "dark"}
        os.environ |= {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        os.environ.pop("NO_COLOR", None)
        for name, draw in {"screenshot": explorer, "recorded-call": recorded_call}.items():
            svg = side_by_side(asyncio.run(draw()))
            svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)
            svg = svg.replace("Fira Code, ", "Menlo, Consolas, 'DejaVu Sans Mono', ")
            Path(__file__).with_name(f"{name}.svg").write_text(_RUN.sub(on_the_grid, svg), "utf-8")
