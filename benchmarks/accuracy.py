"""Compares tokui's counts with recorded bills, and writes the errors that the labels show.

Each line of the recordings has `api`, `model`, `request`, `input_tokens` and `source`.
"""

import argparse
import gzip
import json
import math
import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tests.vocabularies import OFFLINE
from tokui.chat.accuracy import ERRORS_FILE, request_kind
from tokui.chat.counting import RequestCounter
from tokui.chat.formats.registry import read_value
from tokui.chat.report import ChatOptions
from tokui.encodings.loader import load_encoding
from tokui.errors import TokuiError
from tokui.models.model import Provider, read_model

_PROVIDERS = {"openai": Provider.OPENAI, "anthropic": Provider.ANTHROPIC, "gemini": Provider.GOOGLE}
_SHARE = 0.9  # a label's error covers this share of the calls
_FEWEST = 10  # calls, for an error to be written


class Result(NamedTuple):
    line: int
    source: str
    provider: str
    family: str
    kind: str
    billed: int
    counted: int = 0  # 0 if the request was refused
    is_exact: bool = False
    is_whole: bool = False  # nothing is named as not counted

    @property
    def error(self) -> float:
        return abs(self.counted - self.billed) / max(self.billed, 1)


def measure(path: Path, only: str, gemini: str | None) -> list[Result]:
    """Count each distinct call. `gemini` is a tokenizer file that stands in for Gemini's."""
    load = cache(lambda name: load_encoding(name, OFFLINE))

    @cache
    def counter(model):
        is_replaced = gemini and model.provider in (Provider.GOOGLE, None)
        encoding = load(gemini).changed(model=model) if is_replaced else load(model.name)
        return RequestCounter(encoding, OFFLINE, ChatOptions())

    results, seen = [], set()
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        for line, row in enumerate(map(json.loads, file), 1):
            key = json.dumps([row["model"], row["request"], row["input_tokens"]])
            if not row["api"].startswith(only) or key in seen:
                continue
            seen.add(key)
            model, provider = read_model(row["model"]), _PROVIDERS[row["api"].partition(".")[0]]
            facts = line, row["source"], provider.value, model.figures.family or "other"
            try:
                report = counter(model).count(read_value(row["request"] | {"model": model.name}))
            except TokuiError as error:
                print(f"line {line}: {error}")
                results.append(Result(*facts, "refused", row["input_tokens"]))
                continue
            figures = row["input_tokens"], report.tokens, report.trust.exact, not report.uncounted
            results.append(Result(*facts, request_kind(report.request), *figures))
    return results


def grouped(results, key):
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return sorted(groups.items())


def table(results, aside):
    text = [result for result in results if result.kind != "media"]
    groups = grouped(results, lambda r: f"{r.provider}, {r.family}: {r.kind}")
    groups += grouped(results, lambda r: f"{r.provider}: {r.kind}")
    groups += grouped(text, lambda r: f"{r.provider}, no media")
    if aside:
        groups += grouped(text, lambda r: "kept aside" if aside in r.source else "all others")
    yield "| calls | number | right | within 2% | wrong while exact |"
    yield "| --- | --- | --- | --- | --- |"
    for name, group in filter(lambda pair: pair[1], [*groups, ("all with no media", text)]):
        right, near = (sum(r.error <= most for r in group) / len(group) for most in (0, 0.02))
        exact = [result for result in group if result.is_exact]
        wrong = f"{sum(r.error > 0 for r in exact)} of {len(exact):,}" if exact else ""
        yield f"| {name} | {len(group):,} | {right:.1%} | {near:.1%} | {wrong} |"


def errors_file(results):
    yield "# Written by `make accuracy`. For each family or provider and each kind of request:"
    yield "# the error that nine in ten estimates stayed within, rounded up to a whole percent."
    estimates = [result for result in results if result.is_whole and not result.is_exact]
    for key in (lambda r: r.provider, lambda r: r.family):
        for name, group in grouped(estimates, key):
            yield f'\n["{name}"]'
            for kind, calls in grouped(group, lambda r: r.kind):
                if len(calls) >= _FEWEST:
                    error = sorted(r.error for r in calls)[math.ceil(_SHARE * len(calls)) - 1]
                    yield f'"{kind}" = {max(math.ceil(error * 100), 1) / 100} # {len(calls)} calls'


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--gemini", help="a tokenizer.json to use in place of Gemini's own")
    parser.add_argument("--only", default="", help="the start of an `api`, such as openai.chat")
    parser.add_argument("--aside", help="report apart the calls whose `source` holds this")
    parser.add_argument("--misses", action="store_true", help="list those that are not aside")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        gemini = None
        if options.gemini:  # alone, so that the chat template beside it is not used
            (gemini := Path(folder, "tokenizer.json")).symlink_to(Path(options.gemini).resolve())
        results = measure(options.recordings, options.only, gemini and str(gemini))
    print(*table(results, options.aside), sep="\n")
    for r in results if options.misses else ():
        if r.error and not (options.aside and options.aside in r.source):
            print(f"line {r.line}: {r.family}, {r.kind}: {r.counted} for {r.billed}, {r.source}")
    if options.only or any(result.kind == "refused" for result in results):
        print(f"{ERRORS_FILE.name} is unchanged, because not all calls were counted.")
    else:
        ERRORS_FILE.write_text("\n".join(errors_file(results)) + "\n")


if __name__ == "__main__":
    main()
