"""`tokui count`. It runs in hooks and loops, so it imports only what the given options need."""

from collections.abc import Callable, Iterable
from contextlib import redirect_stderr, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from tokui.analysis.dropped_text import DropWatcher
from tokui.analysis.many_files import CountText, FileBatch, count_files, find_files, secret_files
from tokui.cli.shared.inputs import with_sources
from tokui.cli.shared.options import (
    EncodingChoice,
    WholeNumber,
    allow_estimate_option,
    exclude_option,
    json_option,
    with_encoding,
)
from tokui.cli.shared.output import note, write, write_json
from tokui.cli.shared.plan_options import with_plan
from tokui.cli.shared.progress import progress
from tokui.cli.shared.remote import RemoteAsker, remote_option
from tokui.count import EXACT, Trust, estimate, figure, lowest, marked
from tokui.encodings.base import Encoding
from tokui.encodings.names import resolve
from tokui.errors import CheckFailedError, InputError, TokuiError, UnavailableError
from tokui.inputs.input import Input, Kind
from tokui.models.lookup import price_of
from tokui.models.model import Model
from tokui.models.plan import Plan
from tokui.models.prices import Price, total_cost
from tokui.text.io.files import MAX_BYTES

_QUICK = 1 << 18  # bytes of a request that is also counted as the model reads it
if TYPE_CHECKING:
    from tokui.inputs.embedded.variables import FilledPrompt

_PROSE = (".md", ".txt", ".prompt", ".j2", ".jinja", ".jinja2")
_limit_option = partial(click.option, type=WholeNumber(0), metavar="N")


class _Counter(NamedTuple):
    """An encoding or a provider's API, and how far its counts can be trusted."""

    count_text: CountText
    name: str
    model: Model | None
    trust: Trust = EXACT
    caveat: str = ""  # the rest of a sentence that starts with the total
    warnings: Callable[[], list[str]] = list  # about the texts that were counted


class _FileCount(NamedTuple):
    name: str
    tokens: int
    trust: Trust


@click.command("count")
@with_sources
@with_encoding
@exclude_option
@_limit_option("--max-tokens", help="Exit with 1 if any file has more than N tokens.")
@_limit_option("--max-total", help="Exit with 1 if the total is more than N tokens.")
@allow_estimate_option
@with_plan
@remote_option
@json_option
def command(
    sources: list[Input],
    choice: EncodingChoice,
    exclude: tuple[str, ...],
    max_tokens: int | None,
    max_total: int | None,
    allow_estimate: bool,
    plan: Plan,
    remote: bool,
    as_json: bool,
) -> int:
    """Count the tokens in texts, files or folders of any size.

    \b
    Example:
      tokui count prompt.md -m gpt-4o
      tokui count . --exclude '*.lock'

    One input prints just the number. Several inputs print a row each, and a total. In a folder,
    the files that git ignores are left out. If you name a model, the cost and the share of its
    input limit are printed to standard error.

    With --remote, a file in a folder that looks like a secret is not sent. It is counted on this
    machine. A file that you name is always sent.
    """
    has_limit = max_tokens is not None or max_total is not None
    load = (
        partial(choice.load_for_budget, allow_estimate=allow_estimate) if has_limit else choice.load
    )
    batch: FileBatch[int] = find_files(sources, exclude, stay_inside=remote)
    kept: dict[str, str] = {}  # the files that are not sent, each with the reason
    encoding = None
    if remote:
        counter, asker = _remote_counter(choice)
        kept = secret_files(batch, named=sources)
        local = _stand_in(load) if kept else counter
        asker.confirm_files(batch, kept, counter.name)
    else:
        counter = local = _local_counter(encoding := load())

    def counter_of(source: Input) -> _Counter:
        return local if source.name in kept else counter

    pointer = None if batch.several or as_json else _pointer_to_request(batch.sources[0], choice)
    prompt = None if batch.several else _prompt_of(batch.sources[0], as_json)
    error_code = _count(batch, lambda source: counter_of(source).count_text)
    if has_limit:
        batch.require_results()
    batch.warnings += counter.warnings()
    files = [_FileCount(s.name, tokens, counter_of(s).trust) for s, tokens in batch.results]
    counter = counter._replace(trust=counter.trust & lowest(file.trust for file in files))
    if batch.has_folder:
        files.sort(key=lambda file: -file.tokens)
    total, price = _total(files), price_of(counter.model, choice.settings)
    over = [file for file in files if max_tokens is not None and file.tokens > max_tokens]
    fixed = (
        encoding.count(prompt.fixed) if encoding and prompt and prompt.fixed is not None else None
    )
    if as_json:
        cost = _cost(files, plan, price) if price else None
        not_sent = [{"path": name, "reason": why} for name, why in kept.items()]
        more: dict[str, object] = {"remote": remote, "not_sent": not_sent, "cost": cost}
        more |= {"variables": prompt.unfilled if prompt else [], "tokens_before_variable": fixed}
        write_json(_as_json(counter, batch, files, over) | more)
    else:
        write(_rows(files, counter) if batch.several else f"{total}\n")

    if prompt and fixed is not None and not as_json:
        before = figure(fixed, counter.trust)
        note(f"tokens before the first variable, which a cache can reuse: {before}")
    for name, why in kept.items():
        note(f"{name}: not sent, because {why}; counted on this machine with {local.name}")
    if counter.caveat:
        rest = ", except for the files that were not sent" if kept else ""
        note(f"{figure(total, counter.trust)} {counter.caveat}{rest}")
    note(*batch.notes(), *batch.errors, *plan.missing_prices(price))
    if pointer:
        note(pointer)
    if not as_json and (bill := _bill(files, plan, price, counter.trust)):
        note(bill)
    failures = [(file, max_tokens or 0) for file in over]
    if max_total is not None and total > max_total:
        failures.append((_FileCount("total", total, counter.trust), max_total))
    for (name, tokens, trust), limit in failures:
        excess = f"{figure(tokens - limit, trust)} over {limit:,}"
        note(f"{name}: {figure(tokens, trust)} {counter.name} tokens, {excess}")
    return error_code or (CheckFailedError.exit_code if failures else 0)


def _pointer_to_request(source: Input, choice: EncodingChoice) -> str | None:
    """A note for a request, whose JSON has another size than what the model reads."""
    if not source.starts_as_json or source.kind is not Kind.REQUESTS:
        return None
    from tokui.cli.shared.chat_options import request_meter

    found = None
    if (source.size or len(source.text or "") or _QUICK + 1) <= _QUICK:
        offline = replace(choice, settings=replace(choice.settings, offline=True))
        with suppress(TokuiError), redirect_stderr(None):  # `chat` has the warnings and errors
            found = request_meter(offline).of_input(source, [])
    reads = f"The model reads {found.count}" if found else "The model reads something else"
    return f"this counts a request's JSON as it is written. {reads}: see `tokui chat`"


def _prompt_of(source: Input, as_json: bool) -> "FilledPrompt | None":
    """The JSON lists the variables of a short file of prose too. Other text may be code."""
    is_prose = source.text is not None or not source.suffixes.isdisjoint(_PROSE)
    if as_json and is_prose and (source.size or len(source.text or "")) in range(1, 1 << 20):
        with suppress(InputError):
            return source.filled({}).prompt
    return source.prompt


def _local_counter(encoding: Encoding) -> _Counter:
    caveat = ""
    if not encoding.has_ids and encoding.model:
        caveat = f"is an estimate: {encoding.trust.caveat}; --remote asks the provider's API"
    elif not encoding.has_ids:
        caveat = f"is an estimate ({encoding.name}), not a tokenizer's count"
    watcher = DropWatcher(encoding)
    facts = encoding.name, encoding.model, encoding.trust
    return _Counter(watcher.count_stream, *facts, caveat, watcher.warnings)


def _stand_in(load: Callable[..., Encoding]) -> _Counter:
    """Count the files that are not sent, with the model's own tokenizer if that is available."""
    try:
        encoding = load()
    except UnavailableError:
        encoding = load("heuristic")
    trust = encoding.trust & estimate("a file that looks like a secret was not sent to the API")
    return _Counter(encoding.count_stream, encoding.name, encoding.model, trust)


def _remote_counter(choice: EncodingChoice) -> tuple[_Counter, RemoteAsker]:
    """Ask the model's provider. The model's vocabulary is not needed for that."""
    name = choice.name
    known = None if name == "auto" else resolve(name, choice.settings).model
    model = known.name if known else name
    asker = RemoteAsker(choice.settings)
    asker.prepare(model)

    def count(pieces: Iterable[str]) -> int:
        text = ""
        for piece in pieces:
            if len(text := text + piece) > MAX_BYTES:
                raise InputError(f"over the limit of {MAX_BYTES >> 20} MiB for --remote")
        return asker.count_text(text, model) if text else 0  # the APIs refuse an empty message

    caveat = f"is the API's count for {model}, with the framing of one message for each text"
    return _Counter(count, model, known, caveat=caveat), asker


def _count(batch: FileBatch[int], counter_of: Callable[[Input], CountText]) -> int:
    """Count the files, and return the exit code for any errors. No finished count is lost."""
    try:
        with progress() as report:
            count_files(batch, counter_of, report)
    except UnavailableError as error:
        if not batch.results:
            raise
        last = batch.results[-1][0].name
        batch.errors.append(f"the files after {last} were not counted: {error}")
        return error.exit_code
    return InputError.exit_code if batch.errors else 0


def _total(files: list[_FileCount]) -> int:
    return sum(file.tokens for file in files)


def _as_json(
    counter: _Counter, batch: FileBatch[int], files: list[_FileCount], over: list[_FileCount]
) -> dict[str, Any]:
    return {
        "encoding": counter.name,
        "model": counter.model and counter.model.name,
        **counter.trust.as_json(),
        "assumption": counter.trust.assumption,
        "tokens": _total(files),
        "files": [{"path": file.name, "tokens": file.tokens} for file in files],
        "over": [file.name for file in over],
        **batch.left_out_as_json(),
        "warnings": batch.warnings,
    }


def _rows(files: list[_FileCount], counter: _Counter) -> str:
    """One row per file and a total, in plain digits as wc prints them, for sort and awk."""
    from tokui.text.standins import visible

    label = ", ".join(filter(None, [counter.name, counter.trust.label]))
    rows = [*files, _FileCount(f"total ({label})", _total(files), counter.trust)]
    cells = [(marked(str(tokens), trust), visible(name)) for name, tokens, trust in rows]
    return "".join(f"{tokens:>{len(cells[-1][0])}}  {name}\n" for tokens, name in cells)


def _cost(files: list[_FileCount], plan: Plan, price: Price) -> dict[str, Any]:
    """Each file is priced as a separate prompt."""
    sizes = [file.tokens for file in files] or [0]
    return {
        "input": total_cost(plan.cost(price, tokens) for tokens in sizes),
        "reserve": total_cost(plan.reserve_cost(price, tokens) for tokens in sizes),
        "calls": plan.calls,
        "cache_hit": plan.cache_hit,
        "batch": plan.batch,
        "missing_prices": plan.missing_prices(price),
        "window": price.window,
        "input_limit": price.input_limit,
        "limit": plan.limit(price),
        "source": price.source,
    }


def _bill(files: list[_FileCount], plan: Plan, price: Price | None, trust: Trust) -> str | None:
    asked = plan != Plan()
    if price is None:
        return "the price options need a model, as in -m gpt-4o" if asked else None
    if not asked and not price.listed:
        return None
    from tokui.render.parts.cost import bill

    cost = _cost(files, plan, price)
    return bill(price, plan, _total(files), cost["input"], cost["reserve"], trust)
