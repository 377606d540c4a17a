"""Draws the tokens that the Python interface returns, for rich and for notebooks."""

from collections.abc import Iterator
from html import escape

from rich.text import Text

from tokui.count import counted
from tokui.encodings.base import Encoding
from tokui.encodings.tokens import Tokens
from tokui.render.parts.chips import Chip, chips, chips_text
from tokui.render.parts.styles import Styles
from tokui.render.parts.themes import shipped_theme
from tokui.text.utf8 import utf8

_SHOWN = 5000  # tokens; a notebook becomes slow with many more
_PIECE = "display:inline-block;margin:1px;padding:0 2px;border-radius:3px;white-space:pre-wrap"
_NO_FORMULAS = "tex2jax_ignore mathjax_ignore"  # or a notebook reads text between $ signs as TeX


def tokens_text(encoding: Encoding, text: str, tokens: Tokens, *, colour: bool) -> Text:
    styles = Styles.for_terminal(shipped_theme("dark"), colour=colour)
    drawn = chips_text(_chips(encoding, text, tokens), styles)
    return drawn.append(_rest(tokens), styles.muted)


def tokens_html(encoding: Encoding, text: str, tokens: Tokens) -> str:
    """An HTML fragment with its own colours, so that it reads well in light and dark notebooks."""
    styles = Styles(shipped_theme("light"))
    html, number = [], 0
    for chip in _chips(encoding, text, tokens):
        ink = styles.dropped if chip.id is None else styles.token(number, chip.kind)
        shown = "".join(
            f'<span style="{ink.faint.get_html_style()}">{escape(part)}</span>'
            if faint
            else escape(part)
            for part, faint in chip.parts
        )
        title = "dropped" if chip.id is None else f"id {chip.id}"
        html.append(
            f'<span title="{title}" style="{_PIECE};{ink.text.get_html_style()}">{shown}</span>'
        )
        number += 1
        if any(faint and "↵" in part for part, faint in chip.parts):
            html.append("<br>")
            number = 0
    body = "".join(html) + _rest(tokens)
    return f'<div class="{_NO_FORMULAS}" style="font-family:monospace">{body}</div>'


def _chips(encoding: Encoding, text: str, tokens: Tokens) -> Iterator[Chip]:
    """The chips from the first token to the last, which may be a slice of the text's tokens."""
    start = tokens.starts[0] if len(tokens) else 0
    shown = Tokens(tokens.ids[:_SHOWN], tokens.starts[:_SHOWN], tokens.ends[:_SHOWN])
    return chips(encoding, utf8(text), shown, start, start)


def _rest(tokens: Tokens) -> str:
    return f" … and {counted(len(tokens) - _SHOWN, 'more token')}" if len(tokens) > _SHOWN else ""
