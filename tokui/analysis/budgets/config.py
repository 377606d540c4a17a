"""Find and read a project's budgets, in tokui.toml or in pyproject.toml."""

import json
import math
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from tokui.errors import InputError
from tokui.settings import did_you_mean, read_toml

_OWN_FILE, _PYPROJECT = "tokui.toml", "pyproject.toml"
_LIMITS = ("max_tokens", "max_total", "max_growth")
_KEYS = ("paths", "exclude", "encoding", "allow_estimate", "as_text", "vars", *_LIMITS)
_MAX_TOKENS = 10**12
_GROWTH = re.compile(r"\+?(?:(?P<percent>\d{1,9}(?:\.\d{1,9})?)\s*%|(?P<tokens>\d{1,12}))")


class GrowthLimit(NamedTuple):
    """How much a file may grow: a number of tokens, or a percentage of its earlier size."""

    amount: Fraction
    is_percentage: bool

    def tokens(self, before: int) -> int:
        return math.floor(self.amount * before / 100 if self.is_percentage else self.amount)


@dataclass(frozen=True, slots=True)
class Budget:
    """The limits on the files that some patterns match."""

    paths: tuple[str, ...]
    exclude: tuple[str, ...]
    encoding: str | None
    allow_estimate: bool
    max_tokens: int | None  # for each file
    max_total: int | None  # for all of them together
    max_growth: GrowthLimit | None
    as_text: bool = False  # count a request's JSON, and not what the model reads
    vars: Mapping[str, str] = field(default_factory=dict)  # as after --var


@dataclass(frozen=True, slots=True)
class BudgetFile:
    """A project's budgets. Their paths start from the folder of this file."""

    path: Path
    budgets: tuple[Budget, ...]


def find_budgets(folder: Path) -> BudgetFile:
    """Read the nearest file with budgets, in this folder or above it."""
    for parent in (folder, *folder.parents):
        own, pyproject = parent / _OWN_FILE, parent / _PYPROJECT
        if os.path.isfile(own):  # noqa: PTH113 (it never raises)
            return _read_budgets(own, read_toml(own), "budget")
        tools = read_toml(pyproject).get("tool") if os.path.isfile(pyproject) else None  # noqa: PTH113
        if isinstance(tools, dict) and isinstance(tools.get("tokui"), dict):
            return _read_budgets(pyproject, tools["tokui"], "tool.tokui.budget")
    raise InputError(
        f"there is no {_OWN_FILE}, and no [tool.tokui] in a {_PYPROJECT}, in this folder or above",
        cure="`tokui check --help` shows an example",
    )


def _read_budgets(path: Path, table: dict[str, Any], name: str) -> BudgetFile:
    _refuse_unknown_keys(table, ("budget",), str(path))
    entries = table.get("budget")
    if not (entries and isinstance(entries, list) and all(type(e) is dict for e in entries)):
        raise InputError(f"{path} has no budgets", cure=f"start each one with [[{name}]]")
    numbered = enumerate(entries, 1)
    return BudgetFile(path, tuple(_budget(entry, f"{path}, budget {n}") for n, entry in numbered))


def _budget(entry: dict[str, Any], where: str) -> Budget:
    _refuse_unknown_keys(entry, _KEYS, where)
    paths, exclude = _patterns(entry, "paths", where), _patterns(entry, "exclude", where)
    encoding = entry.get("encoding")
    if not paths:
        raise InputError(f"{where} has no paths", cure='add paths = ["prompts/**/*.md"]')
    if encoding is not None and not (encoding and isinstance(encoding, str)):
        raise InputError(f'{where}: encoding must be a name, such as "gpt-4o"')
    allow_estimate, as_text = (_switch(entry, key, where) for key in ("allow_estimate", "as_text"))
    if entry.keys().isdisjoint(_LIMITS):
        raise InputError(f"{where} has no limit", cure="add max_tokens, max_total or max_growth")
    each, total = _size_limit(entry, "max_tokens", where), _size_limit(entry, "max_total", where)
    growth = _growth_limit(entry["max_growth"], where) if "max_growth" in entry else None
    values = dict(_values(entry.get("vars", {}), where))
    return Budget(paths, exclude, encoding, allow_estimate, each, total, growth, as_text, values)


def _values(table: object, where: str) -> Iterator[tuple[str, str]]:
    """A list or a table is given as JSON, which Jinja can loop over."""
    if not isinstance(table, dict):
        raise InputError(f'{where}: vars must be a table, such as {{ name = "Ada" }}')
    for name, value in table.items():
        is_data = isinstance(value, list | dict | bool)
        yield name, json.dumps(value, ensure_ascii=False, default=str) if is_data else str(value)


def _switch(entry: dict[str, Any], key: str, where: str) -> bool:
    if not isinstance(value := entry.get(key, False), bool):
        raise InputError(f"{where}: {key} must be true or false, with no quotes")
    return value


def _size_limit(entry: dict[str, Any], key: str, where: str) -> int | None:
    limit: int | None = entry.get(key)
    if limit is not None and not (type(limit) is int and 0 <= limit <= _MAX_TOKENS):
        raise InputError(f"{where}: {key} must be a whole number, such as 4000")
    return limit


def _patterns(entry: dict[str, Any], key: str, where: str) -> tuple[str, ...]:
    value = entry.get(key, [])
    patterns = value if isinstance(value, list) else [value]
    if not all(pattern and isinstance(pattern, str) for pattern in patterns):
        raise InputError(f'{where}: {key} must be a list of patterns, such as ["prompts/*.md"]')
    return tuple(patterns)


def _growth_limit(value: object, where: str) -> GrowthLimit:
    found = _GROWTH.fullmatch(str(value).strip()) if type(value) in (int, str) else None
    if found is None:
        raise InputError(
            f'{where}: max_growth must be a percentage, such as "5%", or a whole number of tokens'
        )
    return GrowthLimit(Fraction(found["percent"] or found["tokens"]), found["tokens"] is None)


def _refuse_unknown_keys(table: dict[str, Any], known: tuple[str, ...], where: str) -> None:
    """A mistyped limit must not pass in silence."""
    for key in table:
        if key not in known:
            raise InputError(f"{where}: unknown key {key}{did_you_mean(key, known)}")
