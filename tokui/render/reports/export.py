"""Exporting a text's tokens as HTML, SVG or CSV. The files need no other file and no network."""

import re
from collections.abc import Iterator
from html import escape
from itertools import chain

from rich.cells import cell_len
from rich.color import Color
from rich.terminal_theme import DEFAULT_TERMINAL_THEME, MONOKAI

from tokui.analysis.ids import piece_string
from tokui.count import counted
from tokui.encodings.base import Encoding
from tokui.encodings.tokens import TokenKind
from tokui.render.parts.chips import Chip, chips
from tokui.render.parts.styles import Styles
from tokui.render.parts.tables import to_csv
from tokui.render.parts.themes import Theme
from tokui.text.standins import visible
from tokui.text.utf8 import utf8, well_formed
from tokui.text.widths import cells

_FONT = "14px ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace"
_CELL, _ROW, _MARGIN, _PADDING, _GAP = 8.4, 26, 20, 2, 2  # pixels
_SVG_WIDTH = 900
# Scripts whose letters join or change shape, from Arabic to Khmer. Fonts give them no fixed width.
_JOINED = re.compile(r"[\u0600-\u109f\u1780-\u18af]")
_WIDE_LETTERS = (  # pixels for each cell, enough for the Noto fonts
    (re.compile(r"[\u0b80-\u0bff\u0d00-\u0dff\u1000-\u109f]"), 14),  # Tamil, Malayalam, Burmese
    (re.compile(r"[\u0c00-\u0cff\u1780-\u17ff]"), 12),  # Telugu, Kannada, Khmer
    (re.compile(r"[\u0900-\u0b7f]"), 10),  # Hindi, Bengali and other scripts of northern India
)
_MARKED_KINDS = (TokenKind.SPECIAL, TokenKind.ADDED, TokenKind.UNKNOWN)

Line = list[tuple[Chip, str]]  # each chip with its class


def to_html(encoding: Encoding, text: str, styles: Styles) -> str:
    """A page of coloured pieces. A piece shows its id when the mouse is over it."""
    title, lines = _lines(encoding, text, styles.theme)
    colour = _colours(styles.theme)
    style = (
        f"body{{margin:2em;font:{_FONT};background:{colour['background']};color:{colour['text']}}}"
        f"h1{{font:inherit;color:{colour['muted']};margin:0 0 1.5em}}p{{margin:0}}"
        "span{display:inline-block;margin:2px 2px 2px 0;padding:2px;border-radius:3px;"
        f"overflow-wrap:anywhere;color:{colour['token_text']}}}"
        f"i{{font-style:normal;color:{colour['token_faint']}}}"
        f".dropped,.dropped i{{color:{colour['muted']}}}"
    ) + "".join(f".{name}{{background:{fill}}}" for name, fill in _fills(styles.theme).items())
    body = "\n".join(
        "<p>{}</p>".format(
            "".join(
                f'<span class="{name}" title="{_tip(chip)}">{_markup(chip, "i")}</span>'
                for chip, name in line
            )
        )
        for line in lines
    )
    return (
        f'<!DOCTYPE html>\n<html><head><meta charset="utf-8"><title>{title}</title>\n'
        f"<style>{style}</style></head>\n<body><h1>{title}</h1>\n{body}\n</body></html>\n"
    )


def to_svg(encoding: Encoding, text: str, styles: Styles) -> str:
    """A picture of coloured pieces. Each has a box that is wide enough in the usual fonts."""
    title, lines = _lines(encoding, text, styles.theme)
    colour, fills = _colours(styles.theme), _fills(styles.theme)
    shapes = []
    y, right = _MARGIN + 8, _MARGIN + _CELL * cell_len(title)
    for line in lines:
        x, y = float(_MARGIN), y + _ROW
        for chip, name in line:
            length, joined = _length(chip.label), _JOINED.search(chip.label)
            if x > _MARGIN and x + length > _SVG_WIDTH - _MARGIN:
                x, y = _MARGIN, y + _ROW
            # Stretching would pull joined letters apart, so they are centred in their box.
            placed = (
                f'x="{x + _PADDING + length / 2:.1f}" text-anchor="middle"'
                if joined
                else f'x="{x + _PADDING:.1f}" textLength="{length:.1f}"'
            )
            shapes.append(
                f'<g class="{name}"><title>{_tip(chip)}</title><rect x="{x:.1f}" y="{y}" rx="3" '
                f'width="{length + 2 * _PADDING:.1f}" height="{_ROW - 4}" '
                f'fill="{fills.get(name, "none")}"/><text {placed} y="{y + 16}">'
                f"{_markup(chip, 'tspan')}</text></g>\n"
            )
            x += length + 2 * _PADDING + _GAP
            right = max(right, x)
    width, height = round(right + _MARGIN), y + _ROW + _MARGIN
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}">\n<style>text{{font:{_FONT};fill:{colour["muted"]}}}'
        f"g text{{fill:{colour['token_text']}}}tspan{{fill:{colour['token_faint']}}}"
        f".dropped text,.dropped tspan{{fill:{colour['muted']}}}</style>\n"
        f'<rect width="100%" height="100%" rx="8" fill="{colour["background"]}"/>\n'
        f'<text x="{_MARGIN}" y="{_MARGIN + 14}">{title}</text>\n{"".join(shapes)}</svg>\n'
    )


def to_token_csv(encoding: Encoding, text: str, styles: Styles) -> str:
    """A row for each token, and one with no id for each stretch of dropped text."""
    data = utf8(well_formed(text))
    rows = (
        (
            chip.id,
            "" if chip.id is None else piece_string(encoding, chip.id),
            data[chip.start : chip.end].decode("utf-8", "backslashreplace"),
            *(chip.start, chip.end, data[chip.start : chip.end].hex(" ")),
            "dropped" if chip.id is None else chip.kind.value,
            encoding.name,
        )
        for chip in chips(encoding, data, encoding.tokenize(text))
    )
    header = ("id", "piece", "source", "start", "end", "bytes", "kind", "encoding")
    return to_csv(chain([header], rows))


EXPORTS = {"html": to_html, "svg": to_svg, "csv": to_token_csv}


def _lines(encoding: Encoding, text: str, theme: Theme) -> tuple[str, Iterator[Line]]:
    """The escaped title, and the chips of each line of the text."""
    data, tokens = utf8(text), encoding.tokenize(text)

    def lines() -> Iterator[Line]:
        line: Line = []
        for chip in chips(encoding, data, tokens):
            cycled = f"t{len(line) % len(theme.tokens)}"
            name = chip.kind.value if chip.kind in _MARKED_KINDS else cycled
            line.append((chip, "dropped" if chip.id is None else name))
            if data.find(b"\n", chip.start, chip.end) >= 0:
                yield line
                line = []
        if line:
            yield line

    return escape(f"{counted(len(tokens), 'token')} · {visible(encoding.name)}"), lines()


def _length(label: str) -> float:
    """The pixels that a chip's text needs."""
    each = next((pixels for script, pixels in _WIDE_LETTERS if script.search(label)), _CELL)
    return each * cells(label) + _PADDING * 2 * label.count("◌")


def _tip(chip: Chip) -> str:
    return "dropped" if chip.id is None else f"id {chip.id}"


def _markup(chip: Chip, faint_tag: str) -> str:
    return "".join(
        f"<{faint_tag}>{escape(shown)}</{faint_tag}>" if faint else escape(shown)
        for shown, faint in chip.parts
    )


def _fills(theme: Theme) -> dict[str, str]:
    names = {f"t{index}": name for index, name in enumerate(theme.tokens)}
    names |= {kind.value: theme.colours[kind] for kind in _MARKED_KINDS}
    return {key: _hex(name, theme, foreground=False) for key, name in names.items()}


def _colours(theme: Theme) -> dict[str, str]:
    return {key: _hex(name, theme, key != "background") for key, name in theme.colours.items()}


def _hex(name: str, theme: Theme, foreground: bool) -> str:
    """A colour as "#rrggbb". A file has no terminal, so named colours get their usual shades."""
    terminal = MONOKAI if theme.dark else DEFAULT_TERMINAL_THEME
    return Color.parse(name).get_truecolor(terminal, foreground).hex
