"""Say in words how two requests differ, at the first block that is not the same in both."""

from collections.abc import Sequence

from tokui.analysis.diff.blocks import PromptBlock
from tokui.analysis.diff.causes import cause_of
from tokui.analysis.diff.divergence import Cause, CauseKind, first_difference
from tokui.analysis.diff.reordering import reordering
from tokui.chat.request import (
    BlockKind,
    ContentBlock,
    Message,
    RequestSetting,
    Tool,
    ToolKind,
    UnreadField,
)
from tokui.text.position import quoted

_KINDS = {BlockKind.THINKING: CauseKind.THINKING, BlockKind.MEDIA: CauseKind.MEDIA}


def block_cause(a: Sequence[PromptBlock], b: Sequence[PromptBlock], index: int) -> Cause:
    """The cause for the blocks at `index`. One of the two lists may end there."""
    if index == len(a):
        return Cause(CauseKind.LONGER, f"B goes on where A ends: {_summary(b[index])}")
    if index == len(b):
        return Cause(CauseKind.SHORTER, f"B ends where A goes on: {_summary(a[index])}")
    old, new = a[index], b[index]
    if old.tool and new.tool:
        tools = ([block.tool for block in side if block.tool] for side in (a, b))
        return _tool_cause(old.tool, new.tool, *tools)
    if old.message is None or new.message is None:
        return _only_in("A", old) if old.tool else _only_in("B", new)
    if cause := _added_or_removed(a[index : index + 2], b[index : index + 2]):
        return cause
    if old.opens_message != new.opens_message:
        return _only_in("B", new) if old.opens_message else _only_in("A", old)
    if old.header != new.header:
        return _header_cause(old.message, new.message)
    if old.content and new.content and old.content.kind is new.content.kind:
        return _content_cause(old.content, new.content)
    return Cause(CauseKind.TEXT, f"A has {_summary(old)} where B has {_summary(new)}")


def _added_or_removed(a: Sequence[PromptBlock], b: Sequence[PromptBlock]) -> Cause | None:
    """Find a block that only one side has. Each list is a block and the one after it, if any."""
    old, new = a[0].content, b[0].content
    if old is None or new is None or old == new:
        return None
    for name, own, other in (("A", a, new), ("B", b, old)):
        if [block.content for block in own[1:]] == [other]:
            return _only_in(name, own[0])
    for name, own, content in (("A", a, old), ("B", b, new)):
        if old.kind is not new.kind and content.kind in _KINDS:
            return _only_in(name, own[0])
    return None


def _only_in(side: str, block: PromptBlock) -> Cause:
    kind = _KINDS.get(block.content.kind) if block.content else None
    return Cause(kind or CauseKind.TEXT, f"only {side} has {_summary(block)}")


def _summary(block: PromptBlock) -> str:
    content = block.content
    if content is None:
        return f"the {block.title}" if block.tool else "an empty message"
    if content.kind is BlockKind.THINKING:
        return f"the thinking {quoted(content.text)}" if content.text else "encrypted thinking"
    if content.call:
        return f"a call of {quoted(content.call.name)}"
    if content.media:
        return f"this {content.media.kind}"
    if content.kind is BlockKind.OTHER:
        return f"a block of the type {quoted(content.label)}"
    return quoted(content.text) if content.text else "an empty text"


def _tool_cause(old: Tool, new: Tool, a: list[Tool], b: list[Tool]) -> Cause:
    if old.name != new.name:
        names = ([{"function": {"name": tool.name}} for tool in tools] for tools in (a, b))
        words = f"other tools: A has {quoted(old.name)} where B has {quoted(new.name)}"
        return reordering(*names) or Cause(CauseKind.TEXT, words)
    if ToolKind.BUILT_IN in (old.kind, new.kind):  # its options can hold a secret, so quote none
        return Cause(CauseKind.FIELD, f"the built-in tool {quoted(new.name)} has other options")
    return (
        _text_cause(old.description, new.description)
        or _text_cause(old.schema, new.schema)
        or _field_cause((*old.options, *old.unread), (*new.options, *new.unread))
        or Cause(CauseKind.FIELD, f"the tool {quoted(new.name)} is declared in another way")
    )


def _header_cause(old: Message, new: Message) -> Cause:
    return (
        _changed("role", CauseKind.TEXT, old.role, new.role)
        or _changed("call id", CauseKind.ID, old.answers, new.answers)
        or _changed("name", CauseKind.TEXT, old.name, new.name)
        or _field_cause((*old.flags, *old.unread), (*new.flags, *new.unread))
        or Cause(CauseKind.REORDERED, "the keys of the message are in another order")
    )


def _content_cause(old: ContentBlock, new: ContentBlock) -> Cause:
    if old.kind is BlockKind.THINKING and (cause := _text_cause(old.text, new.text)):
        return Cause(CauseKind.THINKING, f"in the thinking, {cause.words}")
    if old.kind is BlockKind.THINKING and old.hidden != new.hidden:
        return Cause(CauseKind.THINKING, "the thinking has another signature or encrypted part")
    if old.media and old.media != new.media:
        return Cause(CauseKind.MEDIA, f"another {old.media.kind}")
    ids = (block.call.id if block.call else None for block in (old, new))
    return (
        _changed("call id", CauseKind.ID, *ids)
        or _text_cause(old.text, new.text)
        or _field_cause(old.unread, new.unread)
        or _changed("type of block", CauseKind.FIELD, old.label, new.label)
        or Cause(CauseKind.FIELD, f"a change inside the {new.label or new.kind} block")
    )


def _text_cause(old: str, new: str) -> Cause | None:
    if old == new:
        return None
    a, b = first_difference(old, new)
    cause = cause_of(a, b)
    if cause.kind in (CauseKind.LONGER, CauseKind.SHORTER):  # the block ends, but not the request
        side, rest = ("A", a.rest) if a.rest else ("B", b.rest)
        return Cause(CauseKind.TEXT, f"text only in {side}: {quoted(rest)}")
    return cause


def _changed(what: str, kind: CauseKind, old: str | None, new: str | None) -> Cause | None:
    if old == new:
        return None
    was, now = (quoted(value) if value else "none" for value in (old, new))
    return Cause(kind, f"a changed {what}: {was} became {now}")


def _field_cause(
    old: Sequence[RequestSetting | UnreadField], new: Sequence[RequestSetting | UnreadField]
) -> Cause | None:
    """Name the key that differs. Its value is never shown, because it can hold a secret."""
    changed = set(old) ^ set(new)
    name = next((field.name for field in (*new, *old) if field in changed), None)
    return None if name is None else Cause(CauseKind.FIELD, f"a changed field: {quoted(name)}")
