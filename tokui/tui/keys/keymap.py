"""Which key runs which action, and which method does its work."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from textual.keys import Keys, format_key

from tokui.settings import did_you_mean
from tokui.tui.keys.actions import ACTIONS
from tokui.tui.keys.views import Action
from tokui.tui.terminal.textual_private import key_of_character

_MODIFIERS = {"alt", "ctrl", "shift", "super", "escape"}  # escape+x is Esc, and then x
_NAMED = {key.value for key in Keys if "+" not in key.value} | {"underscore", "slash"}
# A terminal sends these as other keys.
_SHADOWED = {"ctrl+h": "Backspace", "ctrl+i": "Tab", "ctrl+m": "Enter"}
# Many terminals send these without one of their modifiers. They work where they can, unlisted.
_AMBIGUOUS = re.compile(r"ctrl\+shift\+[a-z]|(ctrl|shift)\+(enter|backspace)")
_ARROWS = {"left": "←", "right": "→", "up": "↑", "down": "↓"}

_SHOWN_AS = {"underscore": "/", "slash": "/", "escape": "esc"}


class Keymap:
    """Finds the action of a key, and the keys of an action. The user's keys come first."""

    def __init__(self, overrides: Mapping[str, str]) -> None:
        self.problems: list[str] = []
        self.actions = {action.id: action for action in ACTIONS}
        own = {
            id: keys for id, spec in overrides.items() if (keys := self._read(id, spec)) is not None
        }
        self._own = set(own)
        self._keys = {
            action.id: [key for key in _split(action.keys) if not self._taken(key, action, own)]
            for action in ACTIONS
        } | own
        self._bound = {
            (self.actions[id].scope, key): self.actions[id]
            for id, keys in self._keys.items()
            for key in keys
        }

    def find(self, key: str, scopes: Iterable[str]) -> Action | None:
        return next(filter(None, (self._bound.get((scope, key)) for scope in scopes)), None)

    def labels(self, id: str, scopes: Sequence[str] = ()) -> list[str]:
        """Return an action's keys as they are shown, without those that `scopes` give away."""
        free = (key for key in self._keys[id] if self.find(key, scopes) in (None, self.actions[id]))
        listed = (key for key in free if id in self._own or not _AMBIGUOUS.fullmatch(key))
        return list(dict.fromkeys(map(_label, listed)))

    def label(self, id: str) -> str:
        """Return an action's key for use in a sentence, or else the palette's key."""
        return next(iter(self.labels(id) or self.labels("palette")), "the palette")

    def _taken(self, key: str, action: Action, own: Mapping[str, list[str]]) -> bool:
        scopes = {self.actions[id].scope for id, keys in own.items() if key in keys}
        return action.scope in scopes or ("app" in scopes and action.scope in ("editor", "cursor"))

    def _read(self, id: str, spec: str) -> list[str] | None:
        if id not in self.actions:
            problem = f"no such action{did_you_mean(id, self.actions)}"
        else:
            keys = _split(spec)
            problem = next(filter(None, (_fault(key, self.actions[id]) for key in keys)), "")
            if not problem:
                return keys
        self.problems.append(f"config.toml: keys.{id}: {problem}")
        return None


class HandlerTable:
    """Holds exactly one handler for each action, and fails at once on a gap or a double."""

    def __init__(self, actions: Iterable[Action]) -> None:
        self._actions = list(actions)
        self._handlers: dict[str, Callable[[], object]] = {}

    def __getitem__(self, id: str) -> Callable[[], object]:
        return self._handlers[id]

    def add(self, scope: str, owners: Sequence[object]) -> None:
        """Find the handler of each action of a scope among the methods of `owners`."""
        for action in self._actions:
            if action.scope == scope:
                name, *arguments = action.call or (action.id,)
                method = f"action_{name}"
                found = [getattr(owner, method) for owner in owners if hasattr(owner, method)]
                if len(found) != 1 or action.id in self._handlers:
                    raise LookupError(f"the action {action.id} needs exactly one {method}")
                self._handlers[action.id] = partial(found[0], *arguments)

    def require_all(self, *, added_later: Iterable[str]) -> None:
        """Fail if an action has no handler, except in the scopes that are added later."""
        later = set(added_later)
        for action in self._actions:
            if action.id not in self._handlers and action.scope not in later:
                raise LookupError(f"the action {action.id} has no handler")


def _split(spec: str) -> list[str]:
    """Return keys as Textual names them: lower case, with the modifiers in order."""
    keys = []
    for typed in filter(None, re.split(r"[,\s]+", spec.lower())):
        *modifiers, name = re.split(r"[+-](?=.)", typed)
        name = key_of_character(name) if len(name) == 1 else {"esc": "escape"}.get(name, name)
        modifiers = ["escape" if modifier == "esc" else modifier for modifier in modifiers]
        keys.append("+".join([*sorted(modifiers), name]))
    return keys


def _fault(key: str, action: Action) -> str | None:
    *modifiers, name = key.split("+")
    is_character = bool(_character(name))
    if not (set(modifiers) <= _MODIFIERS and (is_character or name in _NAMED)):
        return f"{key} is not a key; write one as ctrl+k, alt+x or f9"
    if key in _SHADOWED:
        return f"terminals send {key} as {_SHADOWED[key]}"
    types = (is_character or name == "space") and set(modifiers) <= {"shift"}
    if types and action.scope in ("app", "editor", "cursor", "find", "replace"):
        return f"{key} types a character; add ctrl or alt"
    return None


def _character(name: str) -> str | None:
    """Return the character of a key such as `comma`, or None for a key such as `enter`."""
    shown = format_key(name)
    return shown if len(shown) == 1 and name not in (*_ARROWS, "enter", "backspace") else None


def _label(key: str) -> str:
    *modifiers, name = key.split("+")
    shown = _ARROWS.get(name) or _SHOWN_AS.get(name) or _character(name) or name
    prefix = {"ctrl": "^", "shift": "⇧", "escape": "esc "}
    return "".join(prefix.get(modifier, f"{modifier}+") for modifier in modifiers) + shown
