"""Work out what a provider's prompt cache serves for B after A was sent, and what that costs.

A is taken to be recent enough that its cache entries are still there.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tokui.analysis.diff.blocks import PromptBlock, PromptSection
from tokui.chat.request import BlockKind, CacheMark, Request
from tokui.models.figures import CacheRules
from tokui.models.model import Model, Provider
from tokui.models.plan import Plan
from tokui.models.prices import Price, TokenUsage

_HOUR = 3600
_LOST = {
    PromptSection.TOOLS: "the whole cache",
    PromptSection.SYSTEM: "the system prompt and the messages",
    PromptSection.MESSAGES: "the messages",
}
_IMPLIED = {
    "tools": "the tools",
    "web_search": "web search",
    "citations": "citations",
    "images": "whether there are images",
}


class CacheCosts(NamedTuple):
    """The dollars for the input of B in three cases."""

    expected: float  # with the tokens that are really reusable
    hit: float  # if all that B can cache were read from the cache
    miss: float  # if nothing were

    def times(self, calls: int) -> "CacheCosts":
        return CacheCosts(self.expected * calls, self.hit * calls, self.miss * calls)


@dataclass(frozen=True, slots=True)
class CacheReuse:
    """What the provider's cache serves for B."""

    reusable: int | None  # tokens; None if the model's cache rules are unknown
    reason: str = ""  # why it is not more, as a clause
    cacheable: int = 0  # the tokens of B that the cache stores
    stored_for_an_hour: int = 0  # how many of those get the longer lifetime
    advice: str = ""  # where a breakpoint would have helped
    warnings: tuple[str, ...] = ()
    is_promised: bool = True  # False if the provider often serves less, or nothing

    @property
    def written(self) -> int:
        """The tokens that B adds to the cache."""
        return max(self.cacheable - (self.reusable or 0), 0)

    def costs(self, tokens: int, price: Price | None, plan: Plan) -> CacheCosts | None:
        """The costs of one call, if the rules and the price of cached input are known."""
        if self.reusable is None or price is None or not price.rates_for(plan.batch).cache_read:
            return None
        amounts = []
        for read in (self.reusable, self.cacheable, 0):
            for_an_hour = max(self.stored_for_an_hour - read, 0)
            written = max(self.cacheable - read, 0) - for_an_hour
            usage = TokenUsage(tokens, 0, read, written, for_an_hour)
            if (dollars := price.cost(usage, batch=plan.batch)) is None:
                return None
            amounts.append(dollars)
        return CacheCosts(*amounts)


class RequestPair(NamedTuple):
    """What the cache rules need to know about A and B."""

    a: Request
    b: Request
    a_blocks: Sequence[PromptBlock]
    b_blocks: Sequence[PromptBlock]
    matching: int  # how many blocks are the same at the start
    inside: int  # how many tokens of the next block are the same
    changed: Sequence[str]  # the names of the settings that differ


def cache_reuse(
    model: Model | None, shared: int, b_tokens: int, pair: RequestPair | None = None
) -> CacheReuse:
    """Apply a model's cache rules. `pair` is None when two plain texts are compared."""
    if pair and "model" in pair.changed:
        return CacheReuse(0, "a cache is never shared between models")
    if model is None:
        return CacheReuse(None, "no model is named")
    rules, least = model.figures.cache, model.figures.least_cached
    if rules is None and model.provider is Provider.OPENAI:
        return CacheReuse(0, f"{model} has no prompt cache")
    if rules is None:
        return CacheReuse(None, f"the cache rules of {model} are not known")
    if rules.automatic and not rules.explicit_breakpoints:
        return replace(_automatic(rules, least or 0, shared, b_tokens, pair), is_promised=False)
    if pair is None:
        return CacheReuse(None, f"{model} caches up to a breakpoint, so compare whole requests")
    reuse = replace(_at_breakpoints(rules, least or 0, pair), is_promised=not rules.automatic)
    if least is None:
        unknown = f"The least length that {model} caches is not known, so any length is accepted."
        return replace(reuse, warnings=(*reuse.warnings, unknown))
    return reuse


def _automatic(
    rules: CacheRules, least: int, shared: int, b_tokens: int, pair: RequestPair | None
) -> CacheReuse:
    def cached(tokens: int) -> int:
        return tokens - tokens % rules.step if tokens >= least else 0

    reason = f"the cache works in steps of {rules.step} tokens" if shared % rules.step else ""
    if shared < least:
        reason = f"a prefix of fewer than {least:,} tokens is not cached"
    if pair:
        kept, why = kept_after_changes(rules, pair)
        if why and (limit := pair.b_blocks[kept - 1].end if kept else 0) < shared:
            shared, reason = limit, why
    return CacheReuse(cached(shared), reason, cached(b_tokens))


def _at_breakpoints(rules: CacheRules, least: int, pair: RequestPair) -> CacheReuse:
    """An entry exists only at a breakpoint of A. B finds it from a breakpoint at or after it."""
    a, b = pair.a_blocks, pair.b_blocks
    a_marks, b_marks = breakpoints(rules, pair.a, a), breakpoints(rules, pair.b, b)
    warnings = tuple(_too_short(least, a, a_marks, b, b_marks))
    for name, marks in (("B", b_marks), ("A", a_marks)):
        if rules.max_breakpoints and len(marks) > rules.max_breakpoints:
            refused = f"the API refuses {name}, which has over {rules.max_breakpoints} breakpoints"
            return CacheReuse(0, refused, warnings=warnings)

    kept, why_lost = kept_after_changes(rules, pair)
    same = min(pair.matching, kept)
    entries = [index for index in a_marks if a[index].end >= least]
    usable = [index for index in entries if index < same]
    found = [index for index in usable if _is_found(index, rules, b, b_marks)]
    reusable = min(a[found[-1]].end, b[found[-1]].end) if found else 0

    if why_lost and kept < pair.matching and (not entries or entries[-1] >= kept):
        reason = why_lost
    elif not a_marks:
        reason = "A has no cache breakpoint"
    elif not b_marks:
        reason = "B has no cache breakpoint"
    elif not entries:
        reason = f"a prefix of fewer than {least:,} tokens is not cached"
    elif usable[-1:] != found[-1:]:
        within = f"within {rules.look_back_blocks} blocks " if rules.look_back_blocks else ""
        reason = f"B has no breakpoint {within}after A's, which is at {a[usable[-1]].name}"
    elif usable != entries:
        reason = f"the change comes before A's breakpoint at {a[entries[len(usable)]].name}"
    else:
        reason = f"A's last breakpoint is at {a[entries[-1]].name}"

    stored = {b[index].end: mark for index, mark in b_marks.items() if b[index].end >= least}
    hourly = [end for end, mark in stored.items() if mark.seconds == _HOUR]
    inside = pair.inside if pair.matching < kept else 0
    advice = _advice(rules, least, b, same, inside, reusable)
    return CacheReuse(
        reusable, reason, max(stored, default=0), max(hourly, default=0), advice, warnings
    )


def kept_after_changes(rules: CacheRules, pair: RequestPair) -> tuple[int, str]:
    """How many of B's blocks survive the changed settings, and which setting loses the rest."""
    section, reason = PromptSection.NONE, ""
    for name in pair.changed:
        listed = rules.loses.get(name) or rules.loses.get(name.partition(".")[0])
        lost = PromptSection[listed.upper()] if listed else PromptSection.TOOLS
        if lost < section:
            verb = "loses" if listed else "is assumed to lose"
            section, reason = lost, f"a change of {_IMPLIED.get(name, name)} {verb} {_LOST[lost]}"
    lost_blocks = (index for index, block in enumerate(pair.b_blocks) if block.section >= section)
    return next(lost_blocks, len(pair.b_blocks)), reason


def breakpoints(
    rules: CacheRules, request: Request, blocks: Sequence[PromptBlock]
) -> dict[int, CacheMark]:
    """The breakpoints in order, by the index of their block, with the one that the API adds."""
    marks = {index: block.mark for index, block in enumerate(blocks) if block.mark}
    added = request.cache
    if rules.automatic:
        options = request.setting("prompt_cache_options")
        is_explicit = isinstance(options, dict) and options.get("mode") == "explicit"
        added = None if is_explicit else CacheMark()
    last = _last_markable(rules, blocks)
    if added and last is not None:
        marks.setdefault(last, added)
    return dict(sorted(marks.items()))


def _last_markable(rules: CacheRules, blocks: Sequence[PromptBlock]) -> int | None:
    return next((i for i in reversed(range(len(blocks))) if _is_markable(rules, blocks[i])), None)


def _is_markable(rules: CacheRules, block: PromptBlock) -> bool:
    """OpenAI takes no breakpoint on tools or replies, and Anthropic takes none on thinking."""
    if rules.automatic:
        return block.message is not None and block.message.role != "assistant"
    return block.content is None or block.content.kind is not BlockKind.THINKING


def _is_found(
    entry: int, rules: CacheRules, blocks: Sequence[PromptBlock], marks: dict[int, CacheMark]
) -> bool:
    nearest = next((index for index in marks if index >= entry), None)
    if nearest is None or rules.look_back_blocks is None:
        return nearest is not None
    between = [block for block in blocks[entry + 1 : nearest + 1] if not block.continues_result]
    return len(between) < rules.look_back_blocks


def _too_short(
    least: int,
    a: Sequence[PromptBlock],
    a_marks: dict[int, CacheMark],
    b: Sequence[PromptBlock],
    b_marks: dict[int, CacheMark],
) -> Iterator[str]:
    """Warn of each breakpoint whose prefix is too short. One that both have is named once."""
    short = {
        blocks[index].name: (name, blocks[index].end)
        for name, blocks, marks in (("A", a, a_marks), ("B", b, b_marks))
        for index in marks
        if blocks[index].end < least
    }
    for place, (name, tokens) in short.items():
        yield (
            f"{name}'s breakpoint at {place} is too short to be cached: "
            f"it covers ~{tokens:,} tokens, and the least is {least:,}."
        )


def _advice(
    rules: CacheRules,
    least: int,
    blocks: Sequence[PromptBlock],
    same: int,
    inside: int,
    reusable: int,
) -> str:
    """Name the last place before the change where a breakpoint would reuse more."""
    last = _last_markable(rules, blocks[:same])
    best = blocks[last].end if last is not None and blocks[last].end >= least else 0
    if inside and _is_markable(rules, blocks[same]):
        tokens = blocks[same].start + inside
        # Splitting a block takes work, so it is suggested only for a clear gain.
        if tokens >= least and tokens - max(best, reusable) >= least // 4:
            return (
                f"Split {blocks[same].name} just before the change, and put a breakpoint on its "
                f"first part in both requests. That would reuse ~{tokens:,} tokens."
            )
    if last is not None and best > reusable:
        return f"A breakpoint at {blocks[last].name} in both requests would reuse ~{best:,} tokens."
    return ""
