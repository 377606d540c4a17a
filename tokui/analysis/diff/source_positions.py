"""Find where two JSON texts first differ, whatever their layout and their escapes."""

import re

from rapidfuzz.distance import Prefix

from tokui.text.embedded import json_string

_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[^\s"]')


def first_json_difference(a: str, a_at: int, b: str, b_at: int) -> tuple[int, int]:
    """Compare the two values that start at these positions. If they are equal, return those."""
    depth = 0
    for old, new in zip(_JSON_TOKEN.finditer(a, a_at), _JSON_TOKEN.finditer(b, b_at), strict=False):
        if old[0] != new[0] and not (old[0][0] == new[0][0] == '"'):
            return old.start(), new.start()
        if old[0] != new[0]:
            was, now = json_string(a, old.start()), json_string(b, new.start())
            if was.value != now.value:
                shared = Prefix.similarity(was.value, now.value)
                return was.position(shared), now.position(shared)
        if old[0] in ("{", "["):
            depth += 1
        elif old[0] in ("}", "]"):
            depth -= 1
        if depth <= 0:
            break
    return a_at, b_at
