"""Folders and settings. A flag overrides the environment, which overrides the config file."""

import os
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tokui.atomic import write_atomically
from tokui.errors import InputError, reason

COPY_FORMATS = ("json", "spaces", "lines", "pieces")
HIDEABLE_PANES = ("pieces", "ids", "bytes", "counts")
_DEEPEST = 20  # levels of tables and lists in a TOML file
_LARGEST = 10**12  # for a price or a number of tokens
DEFAULT_PINNED = ("o200k_base", "cl100k_base", "claude-sonnet-5", "r50k_base")


@dataclass(frozen=True, slots=True)
class PriceOverride:
    """The user's own figures for a model: dollars per million tokens, and its window."""

    input: float | None = None
    output: float | None = None
    window: int | None = None


@dataclass(frozen=True, slots=True)
class DeclaredRanks:
    """A rank file of the user's, with what such a file does not say about itself."""

    path: Path
    pattern: str
    special_tokens: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Settings:
    """The settings in force, from the flags, the environment and the config file."""

    config_dir: Path
    data_dir: Path
    encoding: str = "auto"
    encoding_is_set: bool = False  # by a flag, a variable or the config, even if to "auto"
    pinned: tuple[str, ...] = DEFAULT_PINNED
    theme: str = "dark"
    hidden_panes: tuple[str, ...] = ()
    copy_format: str = "json"
    drafts: bool = True
    offline: bool = False
    timeout: float = 15.0
    vocab_dir: Path | None = None
    vocab_url: str | None = None
    keys: Mapping[str, str] = field(default_factory=dict)
    prices: Mapping[str, PriceOverride] = field(default_factory=dict)
    encodings: Mapping[str, DeclaredRanks] = field(default_factory=dict)
    problems: tuple[str, ...] = ()  # mistakes that were passed over, each naming its key

    @property
    def config_file(self) -> Path:
        return self.config_dir / "config.toml"


def load_settings(**flags: object) -> Settings:
    """Read the settings. A flag that is None was not given."""
    config_dir, data_dir = _folders()
    problems: list[str] = []
    values = _from_file(config_dir / "config.toml", problems)
    values |= _from_environment(problems)
    values |= {key: value for key, value in flags.items() if value is not None}
    values["encoding_is_set"] = "encoding" in values
    return Settings(config_dir, data_dir, **values, problems=tuple(problems))


def remember(settings: Settings, key: str, value: str | list[str]) -> None:
    """Set one key in the config file, keeping the user's comments and layout."""
    import tomlkit

    path = settings.config_file
    try:
        document = tomlkit.parse(path.read_bytes().decode("utf-8-sig") if path.exists() else "")
        document[key] = value
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, [tomlkit.dumps(document).encode()], keep_links=True)
    except OSError as error:
        raise InputError(f"{key} was not remembered: {path}: {reason(error)}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{key} was not remembered: {path} has a mistake: {error}") from error


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib

    too_deep = f"{path}: its tables and lists are nested more than {_DEEPEST} deep"
    try:
        table = tomllib.loads(path.read_bytes().decode("utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {reason(error)}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 at byte {error.start}; save it as UTF-8") from error
    except ValueError as error:  # a mistake in the TOML, or a number with too many digits
        raise InputError(f"{path}: {error}") from error
    except RecursionError:
        raise InputError(too_deep) from None
    level: list[Any] = [table]
    for _ in range(_DEEPEST):
        level = [inner for outer in level for inner in _members(outer)]
    if level:  # dotted keys nest to any depth without recursion
        raise InputError(too_deep)
    return table


def _members(value: Any) -> Iterable[Any]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Return a clause that offers the nearest known names, or nothing."""
    from rapidfuzz import fuzz, process

    names = list(known)
    begun = [other for other in names if len(name) > 1 and other.lower().startswith(name.lower())]
    alike = process.extract(name, names, scorer=fuzz.ratio, processor=str.lower, score_cutoff=60)
    near = (begun or [match for match, _, _ in alike])[:3]
    return f" (did you mean {', '.join(near)}?)" if near else ""


def _folders() -> tuple[Path, Path]:
    if home := os.environ.get("TOKUI_HOME"):
        return (Path(home).expanduser(),) * 2
    import platformdirs

    folders = platformdirs.PlatformDirs("tokui", appauthor=False)
    return folders.user_config_path, folders.user_data_path


SettingReader = Callable[[Any], Any]


def _expect(
    wanted: str, valid: Callable[[Any], object], convert: SettingReader = lambda v: v
) -> SettingReader:
    def read(value: Any) -> Any:
        if not valid(value):
            raise ValueError(f"expected {wanted}, not {reprlib.repr(value)}")
        return convert(value)

    return read


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value) and "\0" not in value


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= _LARGEST


_TEXT = _expect("a string", _is_text)
_SWITCH = _expect("true or false", lambda v: isinstance(v, bool))
_PRICE = _expect("dollars per million tokens", _is_amount, float)
_PATH = _expect("a path", _is_text, lambda v: Path(os.path.expanduser(v)))  # noqa: PTH111
_TABLE = _expect("a table", lambda v: isinstance(v, dict))
_KEYS: dict[str, SettingReader] = {
    "encoding": _TEXT,
    "pinned": _expect(
        "a list of names",
        lambda v: isinstance(v, list) and all(map(_is_text, v)),
        lambda v: tuple(dict.fromkeys(v)),
    ),
    "theme": _TEXT,
    "hidden_panes": _expect(
        f"a list of these: {', '.join(HIDEABLE_PANES)}",
        lambda v: isinstance(v, list) and all(name in HIDEABLE_PANES for name in v),
        lambda v: tuple(dict.fromkeys(v)),
    ),
    "copy_format": _expect(" or ".join(COPY_FORMATS), lambda v: v in COPY_FORMATS),
    "drafts": _SWITCH,
    "offline": _SWITCH,
    "timeout": _expect("seconds, up to 3600", lambda v: _is_amount(v) and 0 < v <= 3600),
    "vocab_dir": _PATH,
    "vocab_url": _TEXT,
    "keys": _TABLE,
    "prices": _TABLE,
    "encodings": _TABLE,
}
_PRICE_KEYS = {
    "input": _PRICE,
    "output": _PRICE,
    "window": _expect("a number of tokens", lambda v: type(v) is int and 0 < v <= _LARGEST),
}
_RANK_KEYS = {
    "path": _PATH,
    "pattern": _TEXT,
    "special_tokens": _expect(
        "a table of ids",
        lambda v: (
            isinstance(v, dict)
            and all(text and type(n) is int and 0 <= n < 2**32 for text, n in v.items())
        ),
    ),
}
_WORDS = {"1": True, "true": True, "yes": True, "on": True}
_WORDS |= {"0": False, "false": False, "no": False, "off": False}
_ENVIRONMENT = ("encoding", "theme", "copy_format", "drafts", "offline", "vocab_dir", "vocab_url")


def _checked(
    table: Mapping[str, Any], readers: Mapping[str, SettingReader], where: str, problems: list[str]
) -> dict[str, Any]:
    values = {}
    for key, value in table.items():
        if key not in readers:
            problems.append(f"{where}{key}: no such setting{did_you_mean(key, readers)}")
            continue
        try:
            values[key] = readers[key](value)
        except ValueError as error:
            problems.append(f"{where}{key}: {error}")
    return values


def _from_file(path: Path, problems: list[str]) -> dict[str, Any]:
    try:
        table = read_toml(path) if os.path.lexists(path) else {}
    except InputError as error:
        problems.append(str(error))
        return {}
    values = _checked(table, _KEYS, f"{path.name}: ", problems)

    def section(name: str, reader: SettingReader) -> dict[str, Any]:
        entries = values.get(name, {})
        return _checked(entries, dict.fromkeys(entries, reader), f"{path.name}: {name}.", problems)

    if "vocab_dir" in values:
        values["vocab_dir"] = path.parent / values["vocab_dir"]
    values["keys"] = section("keys", _expect("a key's name", lambda v: isinstance(v, str)))
    values["prices"] = {
        model: PriceOverride(
            **_checked(entry, _PRICE_KEYS, f"{path.name}: prices.{model}.", problems)
        )
        for model, entry in _rejoined(section("prices", _TABLE))
    }
    declared = {}
    for name, entry in section("encodings", _TABLE).items():
        fields = _checked(entry, _RANK_KEYS, f"{path.name}: encodings.{name}.", problems)
        if {"path", "pattern"} <= fields.keys():
            declared[name] = DeclaredRanks(path.parent / fields.pop("path"), **fields)
        else:
            problems.append(f"{path.name}: encodings.{name}: needs a path and a pattern")
    return values | {"encodings": declared}


def _rejoined(tables: Mapping[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Join names with dots again: TOML reads `[prices.gpt-4.1]` as `1` inside `gpt-4`."""
    for name, table in tables.items():
        inner = {key: value for key, value in table.items() if isinstance(value, dict)}
        if len(inner) < len(table):
            yield name, {key: value for key, value in table.items() if key not in inner}
        yield from _rejoined({f"{name}.{key}": value for key, value in inner.items()})


def _from_environment(problems: list[str]) -> dict[str, Any]:
    values = {}
    for key in _ENVIRONMENT:
        variable = f"TOKUI_{key.upper()}"
        if text := os.environ.get(variable):
            value = _WORDS.get(text.lower(), text) if _KEYS[key] is _SWITCH else text
            try:
                values[key] = _KEYS[key](value)
            except ValueError as error:
                problems.append(f"{variable}: {error}")
    return values
