"""Compare the requests of two logged calls, block by block, as `diff` does.

No tokenizer is used here. Sizes are in characters, and the bills turn them into tokens.
"""

from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz import distance

from tokui.analysis.diff.block_causes import block_cause
from tokui.analysis.diff.blocks import PromptBlock, uncounted_blocks
from tokui.analysis.diff.cache import RequestPair, breakpoints, kept_after_changes
from tokui.analysis.diff.setting_changes import implied_changes, setting_changes
from tokui.chat.formats.common.fields import lifetime
from tokui.chat.request import Request
from tokui.models.figures import CacheRules

_MOST_EDITS = 1000  # characters, in a text that is nearly the same as another
_BEFORE, _AFTER = 18, 10  # characters that are shown around a difference


@dataclass(slots=True)
class CachedPrompt:
    """A request as a cache sees it."""

    request: Request
    rules: CacheRules | None
    blocks: list[PromptBlock]
    keys: list[int]  # equal blocks have equal keys
    marks: list[int] | None  # the blocks that have a breakpoint; None if the cache needs none

    @classmethod
    def of(cls, request: Request, rules: CacheRules | None, *, was_cached: bool) -> "CachedPrompt":
        blocks, marks = uncounted_blocks(request), None
        if rules and (rules.explicit_breakpoints or not rules.automatic):
            marks = [*breakpoints(rules, request, blocks)]
        if was_cached and not marks:  # a gateway added the breakpoints
            marks = None
        return cls(request, rules, blocks, [hash(block.identity) for block in blocks], marks)

    @property
    def cached(self) -> int:
        """How many of its blocks are in the cache after the call."""
        return len(self.blocks) if self.marks is None else max(self.marks, default=-1) + 1

    def size(self, blocks: int) -> int:
        return self.blocks[blocks - 1].end if blocks else 0


class Overlap(NamedTuple):
    """How much of an earlier prompt's cache entry a later prompt has too, in characters."""

    entry: int  # the size of the entry
    start: int  # what is the same before the first difference
    readable: int  # the part of that start which the cache can serve
    meant: int  # what is the same before and after the difference; 0 if nothing after it is


def overlap(old: CachedPrompt, new: CachedPrompt) -> Overlap:
    same, entry = min(_matching(old, new), old.cached), old.size(old.cached)
    if same == old.cached:
        return Overlap(entry, entry, entry, entry)
    start, keys = old.size(same), set(new.keys[same:])
    kept = [old.blocks[index] for index in range(same, old.cached) if old.keys[index] in keys]
    was, now = _text(old.blocks[same]), _text(new.blocks[same]) if same < len(new.blocks) else ""
    edits = min(len(was) // 20, _MOST_EDITS)
    if (
        old.keys[same] not in keys
        and distance.Levenshtein.distance(was, now, score_cutoff=edits) < edits
    ):
        kept.insert(0, old.blocks[same])
    meant = start + sum(block.end - block.start for block in kept) if kept else 0
    if len(kept) > 1 and any(block.message and block.message.role == "assistant" for block in kept):
        meant = kept[-1].end  # the same conversation goes on, however much was changed
    inside = start + distance.Prefix.similarity(was, now)
    at_mark = old.size(max((mark + 1 for mark in old.marks or () if mark < same), default=0))
    return Overlap(
        entry, inside, inside if old.marks is None else at_mark, meant * (2 * meant > entry)
    )


def start_without_breakpoint(old: CachedPrompt, new: CachedPrompt) -> float:
    """The share of a prompt that starts another one too, if no breakpoint is in that start."""
    same = _matching(old, new)
    if old.marks is None or any(mark < same for mark in old.marks) or not old.blocks:
        return 0
    if old.marks and overlap(old, new).meant:  # that is a miss, with a cause of its own
        return 0
    texts = [_text(each.blocks[same]) if same < len(each.blocks) else "" for each in (old, new)]
    return (old.size(same) + distance.Prefix.similarity(*texts)) / (old.blocks[-1].end or 1)


class FirstChange(NamedTuple):
    """The first thing that differs inside a cache entry."""

    words: str
    where: str
    is_setting: bool = False
    is_late: bool = False  # most of the entry comes before it


def first_change(old: CachedPrompt, new: CachedPrompt, *, goes_on: bool) -> FirstChange | None:
    """Unless the log says that one conversation `goes_on`, two prompts may only start alike."""
    same = _matching(old, new)
    if same >= old.cached or not (goes_on or overlap(old, new).meant):
        return _changed_setting(old, new, same)
    block = (new.blocks if same < len(new.blocks) else old.blocks)[same]
    where, was, now = block.title, _text(old.blocks[same]), _text(block)
    if was != now:
        at = distance.Prefix.similarity(was, now)
        where += f", at “{'…' * (at > _BEFORE)}{now[max(at - _BEFORE, 0) : at]}▸"
        where += f"{now[at : at + _AFTER]}{'…' * (len(now) > at + _AFTER)}”"
    words = block_cause(old.blocks, new.blocks, same).words
    return FirstChange(words, where, is_late=2 * old.size(same) > old.size(old.cached))


def _changed_setting(old: CachedPrompt, new: CachedPrompt, same: int) -> FirstChange | None:
    """A setting that loses a part of the entry, by the provider's rules."""
    settings = setting_changes(old.request, new.request)
    names = [change.name for change in settings] + implied_changes(old.request, new.request)
    pair = RequestPair(old.request, new.request, old.blocks, new.blocks, same, 0, names)
    kept, why = kept_after_changes(new.rules, pair) if new.rules else (0, "")
    return FirstChange(why, "the settings", is_setting=True) if why and kept < old.cached else None


def asked_lifetime(prompt: CachedPrompt) -> int | None:
    """The seconds that a request asks OpenAI to keep its entry for."""
    options = prompt.request.setting("prompt_cache_options")
    ttl = options.get("ttl") if isinstance(options, dict) else None
    return lifetime(str(ttl or prompt.request.setting("prompt_cache_retention")))


def _matching(old: CachedPrompt, new: CachedPrompt) -> int:
    return distance.Prefix.similarity(old.keys, new.keys)


def _text(block: PromptBlock) -> str:
    if block.tool:
        return f"{block.tool.description} {block.tool.schema}"
    return block.content.text if block.content else ""
