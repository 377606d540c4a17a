"""Find the settings that differ between two requests. No token shows them, but a cache does."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from tokui.analysis.diff.blocks import is_web_search
from tokui.analysis.diff.divergence import Cause, CauseKind
from tokui.chat.request import Request, UnreadField, compact
from tokui.models.model import read_model
from tokui.text.json_positions import JsonLocation


class ChangedSetting(NamedTuple):
    """A setting that is not the same in A and B."""

    name: str  # such as `speed` or `reasoning.effort`
    a_location: JsonLocation
    b_location: JsonLocation
    values: str = ""  # only where they cannot be secret

    @property
    def cause(self) -> Cause:
        changed = f"another {self.name}" if self.values else f"a change of {self.name}"
        return Cause(CauseKind.SETTINGS, changed + self.values)


def setting_changes(a: Request, b: Request) -> list[ChangedSetting]:
    """The model and the tool choice come first."""
    old, new = dict(_settings(a)), dict(_settings(b))
    changes = []
    for name in {**old, **new}:
        was, a_location = old.get(name, (None, a.location))
        now, b_location = new.get(name, (None, b.location))
        if was != now:
            values = f": {was or 'none'} became {now or 'none'}"
            is_public = name in ("model", "tool_choice")
            changes.append(
                ChangedSetting(name, a_location, b_location, values if is_public else "")
            )
    return changes


def implied_changes(a: Request, b: Request) -> list[str]:
    """The names of the cache rules that depend on what the tools and messages hold."""
    old, new = _implied(a), _implied(b)
    return [name for name in old if old[name] != new[name]]


def _settings(request: Request) -> Iterator[tuple[str, tuple[str | None, JsonLocation]]]:
    """Each setting. An object is split into its keys, because they differ in what they lose."""
    yield (
        "model",
        (request.model and read_model(request.model).api_name, request.location.child("model")),
    )
    choice = request.forced or request.tool_choice or "auto"
    yield "tool_choice", (choice, request.location.child("tool_choice"))
    for setting in request.settings:
        value = json.loads(setting.value)
        if setting.name == "tool_choice" and (isinstance(value, str) or value == {"type": choice}):
            continue
        if not (value and isinstance(value, dict)):
            name = "tool_choice.value" if setting.name == "tool_choice" else setting.name
            yield name, (setting.value, setting.location)
            continue
        for key, inner in value.items():
            yield f"{setting.name}.{key}", (compact(inner), setting.location.child(key))
    unread: dict[str, list[UnreadField]] = {}
    for field in request.unread:
        unread.setdefault(f"key “{field.name}”", []).append(field)
    for name, fields in unread.items():
        yield name, (compact([field.value for field in fields]), fields[0].location)


def _implied(request: Request) -> dict[str, object]:
    blocks = [block for message in request.messages for block in message.blocks]
    return {
        "tools": [tool for tool in request.tools if not (tool.deferred or is_web_search(tool))],
        "web_search": [tool for tool in request.tools if is_web_search(tool)],
        "citations": any(block.hidden == "citations" for block in blocks),
        "images": any(block.media and block.media.kind == "image" for block in blocks),
    }
