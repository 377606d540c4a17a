"""`tokui log` on a large log, against `json.loads` on its lines."""

import json
import sys
from random import Random

from benchmarks.corpus import text_of
from benchmarks.processes import peak_megabytes, timed
from benchmarks.rows import by_turns, on_page, ratio_row
from benchmarks.stage import written
from tests.logs import ClaudeCodeToday, CodexToday
from tests.terminal import TOKUI

_BARE = "import json, sys\nfor line in open(sys.argv[1], encoding='utf-8'): json.loads(line)"
_CALLS_IN_A_WINDOW = 80


def _log(agent, size):
    log, random, text = agent(keep_sent=False), Random(1), text_of("prose", 200_000)
    written_so_far = calls = 0
    while written_so_far < size:
        first_line, step = len(log.lines), calls % _CALLS_IN_A_WINDOW
        length = min(int(random.expovariate(1 / 4000)), 50_000)  # of the tool's result
        start = random.randrange(len(text) - length)
        result, cached = text[start : start + length], (17_920 + 1024 * step) * bool(step)
        whole = 18_944 + 1024 * step
        if not step:
            if calls and agent is CodexToday:
                log.add("compacted", message="So far: nothing.")
            elif calls:
                log.compact("So far: nothing.")
            log.user("Go on with the next task.")
        if agent is CodexToday:
            log.shell(f"cat src/{calls}.py", result, whole, cached)
        else:
            log.tool(
                "Read", {"file_path": f"/src/{calls}.py"}, result, read=cached, write=whole - cached
            )
        written_so_far += len(repr(log.lines[first_line:]).encode())
        calls += 1
    return written(log.text)


def _short_requests(count):
    random, text = Random(1), text_of("prose", 200_000)
    lines = []
    for number in range(count):
        start = random.randrange(len(text) - 300)
        messages = [{"role": "system", "content": "Answer in one line."}]
        messages.append({"role": "user", "content": text[start : start + 300]})
        usage = {"prompt_tokens": random.randrange(60, 120), "completion_tokens": 20}
        reply = {"id": f"chat_{number}", "model": "gpt-4o", "usage": usage}
        asked = {"model": "gpt-4o", "messages": messages}
        lines.append({"timestamp": 1_760_000_000 + number, "request": asked, "response": reply})
    return written("".join(json.dumps(line) + "\n" for line in lines))


def _against_json(work, path):
    commands = (TOKUI, "log", path), (sys.executable, "-c", _BARE, path)
    ours, bare = by_turns(3, *(lambda command=command: timed(*command)[0] for command in commands))
    return ratio_row(f"{work}, against `json.loads`", [ours], bare, 3)


def rows(size=100_000_000):
    for agent, name in ((ClaudeCodeToday, "Claude Code"), (CodexToday, "Codex")):
        path = _log(agent, size)
        work = f"`log` on {size // 10**6} MB from {name}"
        megabytes = peak_megabytes(TOKUI, "log", path)
        yield _against_json(work, path)._replace(on_page=agent is ClaudeCodeToday)
        yield f"{work}: peak memory", f"{megabytes:.0f} MB", "≤ 250 MB", megabytes <= 250
    count = size // 2000
    yield on_page(_against_json(f"`log` on {count:,} short requests", _short_requests(count)))
