"""A key in a source file of 5,000 lines, with the Outline of its prompts open."""

import textwrap
import time
from statistics import median

from benchmarks.corpus import MIDDLE, text_of
from benchmarks.rows import ratio_row
from benchmarks.stage import Stage, baseline_key

_OUTLINE, _NEXT_PANE = "\x1b9", "\x1b[Z"
# A prompt of 10 lines, and a function of 5.
_SOURCES = {
    "py": (
        'P{n} = dedent(f"""\n{text} {{name}}\n""")\n\n',
        'def f{n}(a, b):\n    c = [x.get("k", 0) for x in a if x]\n    return g(c, b) + 1\n\n\n',
    ),
    "ts": (
        "const P{n} = `\n{text} ${{name}}\n`;\n\n",
        'function f{n}(a: A, b) {{\n  const c = a.map(x => x["k"]);\n  return g(c, b);\n}}\n\n',
    ),
}


def rows(keys=6):
    for suffix in _SOURCES:
        with Stage(_source(suffix), name=f"prompts.{suffix}") as stage:
            stage.wait_until_idle()
            stage.go_to("middle")
            stage.timed(_OUTLINE, lambda: "█" in stage.text)
            stage.send(_NEXT_PANE)
            stage.wait_until_idle()
            typed, during = stage.type(2 * keys), []
            for step in range(keys):  # each key meets another moment of the tree's update
                time.sleep(0.25 + 0.02 * step)
                during += stage.type(2)[:1]
        work = f"a key with Outline open, 5,000 lines of .{suffix}"
        yield ratio_row(work, [median(typed)], baseline_key(), 1)
        yield ratio_row(
            "the same, while the tree is made again", [median(during)], baseline_key(), 1
        )


def _source(suffix):
    """100 prompts, and 800 functions between them."""
    words = [word for word in text_of("prose", 200_000).split() if word.isalpha()]
    lines = textwrap.wrap(" ".join(word for word in words if word != MIDDLE), 80)
    prompt, function = _SOURCES[suffix]
    parts = []
    for n in range(100):
        text = "\n".join(lines[7 * n : 7 * n + 7]) + f" {MIDDLE}" * (n == 50)
        parts += [prompt.format(n=n, text=text), *(function.format(n=8 * n + k) for k in range(8))]
    return "".join(parts)
