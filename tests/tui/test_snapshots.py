"""Whole screens, as text. After a wanted change, run with UPDATE_SNAPSHOTS=1 and read the diff."""

import os
import re
from pathlib import Path

import pytest

from tests.tui.session import session
from tests.tui.texts import CLASSIC, request

TEXT = 'Ship it 🚀 by Friday, 你好!\n\nमेरा नाम: tokenization  \r\n{\n  "price": 1234.56\n}'
PINNED = ("o200k_base", "cl100k_base", "r50k_base", "t5")  # Claude's count depends on the Python
SCREENS = {
    "empty": ((80, 24), "", ""),
    "explore-small": ((80, 24), TEXT, "\x1b[C" * 8),
    "explore-large": ((200, 60), TEXT, "\x1b[C" * 8),
    "explore-tiny": ((50, 14), TEXT, ""),
    "sample": ((80, 24), "", "\x0b" * 5),
    "compare": ((120, 36), TEXT, "\x1b2"),
    "chat": ((120, 36), request().replace('"gpt-4o"', '"a-model"'), "\x1b3"),
    "diff": ((80, 24), TEXT, "\x04\x1b[F \x1b4"),
    "savings": ((80, 24), TEXT, "\x1b5"),
    "explain": ((120, 36), " tokenization", "\x1b6"),
    "vocabulary": ((80, 24), TEXT, "\x1b7学习"),
    "lab": ((80, 24), CLASSIC, "\x1b8s262\r\r"),
}


@pytest.mark.parametrize("name", SCREENS)
async def test_the_screen_is_as_it_was(name):
    size, text, keys = SCREENS[name]
    async with session(text, size=size, pinned=PINNED) as app:
        await app.type(keys)
        screen = re.sub(r"genai-prices .*", "genai-prices", app.screen) + "\n"
    path = Path(__file__).with_name("snapshots") / f"{name}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(screen, "utf-8")
    assert screen == path.read_text("utf-8")
