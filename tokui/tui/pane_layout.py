"""Where the panes go, for a terminal of any size."""

from collections.abc import Collection

from textual.geometry import Region

_SIDE_BY_SIDE = 120  # columns from which a view sits beside the editor, not under it
_GRID = 76, 16  # the least room for the explorer's two columns
_ROOMY = 27  # rows from which the small panes get all the rows that they can use
_TWO_PANES = 8  # rows
_WIDE = 43  # columns for a row of Counts, or for the bits of a four-byte character, in a frame
_FRAME = 2  # rows


def explorer(
    body: Region, shown: Collection[str], encodings: int, focused: str
) -> dict[str, Region] | None:
    """The region of each pane in `shown`, by its id. None if they do not all fit.

    Counts is under the editor, and Bytes is under Pieces and Ids. When there are few rows, the
    editor and Pieces get most of them, and a small pane grows only while it has the focus.
    """
    if body.width < _GRID[0] or body.height < _GRID[1]:
        return None
    roomy = body.height >= _ROOMY
    most = body.height * 2 // 5
    bottom = min(max(encodings + 2, 5) + (1 if body.height >= 30 else 0) + _FRAME, most)
    heights = {"bytes": bottom, "counts": bottom}
    if not roomy:  # without the bits, and with one row of figures
        least = {"bytes": 4 + _FRAME, "counts": max(encodings + 1, 4) + _FRAME}
        heights |= {id: min(rows, most) for id, rows in least.items() if id != focused}
    middle = (
        min(body.width - _WIDE, body.width // 2)
        if focused == "bytes"
        else max(_WIDE, body.width // 2)
    )
    left, right = body.split_vertical(middle)
    chips = [id for id in ("pieces", "ids") if id in shown]
    figures = [id for id in ("counts", "bytes") if id in shown]
    regions: dict[str, Region] = {}
    if not chips:  # the editor is as wide as the screen
        bottom = max((heights[id] for id in figures), default=0)
        editor, below = body.split_horizontal(-bottom) if figures else (body, body)
        sides = below.split_vertical(left.width) if len(figures) == 2 else (below,)
        return {"editor": editor, **dict(zip(figures, sides, strict=False))}
    if "counts" in shown:
        left, regions["counts"] = left.split_horizontal(-heights["counts"])
    if "bytes" in shown:
        right, regions["bytes"] = right.split_horizontal(-heights["bytes"])
    if len(chips) == 2:
        ids = right.height * (5 if roomy or focused == "ids" else 3) // 11
        right, regions["ids"] = right.split_horizontal(-max(ids, 2 + _FRAME))
    return {"editor": left, chips[0]: right, **regions}


def is_small(body: Region) -> bool:
    return body.width < _SIDE_BY_SIDE and body.height < _ROOMY


def pair(body: Region) -> list[Region] | None:
    """The editor and one other pane. None if only one fits."""
    if body.height < _TWO_PANES:
        return None
    if body.width >= _SIDE_BY_SIDE:
        return list(body.split_vertical(max(body.width - 140, body.width * 35 // 100)))
    return list(body.split_horizontal(max(body.height * 3 // 10, 4)))
