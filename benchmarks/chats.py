"""`chat` on JSON Lines whose requests name no model, against the same run with `-e`.

And the time to read and count a request, against release aec9c65.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.corpus import tool
from tests.terminal import TOKUI
from tests.vocabularies import HOME

_LINES = 5000
_RUNS = 3
_ROOT = Path(__file__).parents[1]
_RELEASE = "aec9c65"
# It runs under either version. For each line of input, it prints the time to count its requests.
_TIMER = """
import importlib.util, json, sys, time
from importlib import import_module
from tokui.encodings.loader import load_encoding
from tokui.settings import load_settings
chat = "tokui.chat" if importlib.util.find_spec("tokui.chat") else "tokui.analysis.chat"
counting, formats = import_module(f"{chat}.counting"), import_module(f"{chat}.formats.registry")
settings, options = load_settings(), import_module(f"{chat}.report").ChatOptions()
encoding = load_encoding(sys.argv[1], settings)
for line in sys.stdin:
    requests, counter = json.loads(line), counting.RequestCounter(encoding, settings, options)
    start = time.process_time()
    for request in requests:
        counter.count(formats.read_value(request))
    print(time.process_time() - start, flush=True)
"""


def rows(lines: int = _LINES) -> list[tuple[str, str, str, bool]]:
    """The work, what was measured, the target, and whether it was met."""
    questions = (f"What is the weather in city number {number}?" for number in range(lines))
    text = "\n".join(json.dumps({"messages": [{"role": "user", "content": q}]}) for q in questions)
    runs = [(_seconds(text), _seconds(text, "-e", "o200k_base")) for _ in range(_RUNS)]
    unnamed, named = map(min, zip(*runs, strict=True))
    measured = f"{unnamed:.2f} s, {unnamed / named:.2f}× the same with `-e`"
    return [
        (f"chat, {lines:,} requests with no model", measured, "≤ 1.15×", unnamed <= 1.15 * named),
        *_against_release(),
    ]


def _against_release():
    def turn(n):
        call = {"id": f"c{n}", "function": {"name": "find_1", "arguments": f'{{"query":"{n}"}}'}}
        yield {"role": "user", "content": f"What is in record {n}? " * 5}
        yield {"role": "assistant", "tool_calls": [call]}
        yield {"role": "tool", "tool_call_id": f"c{n}", "content": f"Record {n} is new. " * 10}

    def agent(k):
        messages = [message for n in range(20 * k, 20 * k + 20) for message in turn(n)]
        return {"messages": messages, "tools": list(map(tool, range(20)))}

    works = {
        "500 plain requests": [{"messages": [next(turn(n))]} for n in range(500)],
        "10 requests with 20 tools and 20 calls": list(map(agent, range(10))),
        "a request with 5,000 tools": [{"messages": [], "tools": list(map(tool, range(5000)))}],
    }
    with tempfile.TemporaryDirectory() as released:
        files = subprocess.check_output(["git", "-C", _ROOT, "archive", _RELEASE, "tokui"])
        subprocess.run(["tar", "-x", "-C", released], input=files, check=True)
        for model in ("gpt-4o", "claude-sonnet-4-5"):
            with _timer(_ROOT, model) as new, _timer(released, model) as old:
                for work, requests in works.items():
                    runs = [(_ask(new, requests), _ask(old, requests)) for _ in range(_RUNS + 2)]
                    now, then = map(min, zip(*runs, strict=True))
                    measured = f"{now * 1000:.0f} ms, {now / then:.2f}× {_RELEASE}"
                    yield f"{work}, {model}", measured, "≤ 1.3×", now <= 1.3 * then


def _timer(source, model):
    environment = os.environ | {"TOKUI_HOME": str(HOME), "TOKUI_OFFLINE": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", _TIMER, model]
    return subprocess.Popen(command, cwd=source, env=environment, **pipes)


def _ask(timer, requests) -> float:
    print(json.dumps(requests), file=timer.stdin, flush=True)
    return float(timer.stdout.readline())


def _seconds(text: str, *flags: str) -> float:
    environment = os.environ | {"TOKUI_HOME": str(HOME), "TOKUI_OFFLINE": "1"}
    start = time.perf_counter()
    command = [TOKUI, "chat", "--json", *flags]
    subprocess.run(command, input=text.encode(), env=environment, capture_output=True, check=True)
    return time.perf_counter() - start
