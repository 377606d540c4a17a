"""Choose the reader for a file, and give each of its strings a name that is its own.

A parser is imported only when a file in its language is read.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath

from tokui.errors import InputError
from tokui.inputs.embedded.variables import FilledPrompt, Values, filled
from tokui.text.embedded import ADDED, Embedded, joined, json_string
from tokui.text.json_positions import members, parse_json, value_start

LONG = 80  # characters, from which a string may well be a prompt
PYTHON, TYPESCRIPT, JAVASCRIPT, YAML, JSON, MARKDOWN = (
    *("python", "typescript", "javascript", "yaml", "json", "markdown"),
)
CODE = (PYTHON, TYPESCRIPT, JAVASCRIPT, YAML)  # such a file holds prompts, and is not one
_JSON_STRING = r'"(?:[^"\\\0-\x1f]++|\\["\\/bfnrt]|\\u[0-9A-Fa-f]{4})*"'
_LANGUAGES = {
    **dict.fromkeys([".py", ".pyi", ".pyw"], PYTHON),
    **dict.fromkeys([".ts", ".mts", ".cts"], TYPESCRIPT),
    **dict.fromkeys([".js", ".mjs", ".cjs", ".jsx", ".tsx"], JAVASCRIPT),
    **dict.fromkeys([".yaml", ".yml"], YAML),
    **dict.fromkeys([".md", ".mdx", ".mdc", ".markdown", ".prompt", ".prompty"], MARKDOWN),
    ".json": JSON,
}


def language_of(name: str) -> str | None:
    """The language of a file, by its name. A part of a file has none."""
    path = PurePath(name)
    return None if re.search(r"\.\w+:", path.name) else _LANGUAGES.get(path.suffix.lower())


def strings_in(text: str, language: str, values: Values) -> list[Embedded]:
    """The strings in the order of the text, with the language's own placeholders filled.

    A string with no name gets the number of its line. So does one whose name is given again.
    """
    try:
        found = _with_additions(sorted(_found(text, language, values), key=lambda each: each.span))
    except RecursionError:
        raise InputError("the code is nested too deeply; the limit is about 1,000 levels") from None
    last = {string.name: string for string in found}
    strings: dict[str, Embedded] = {}
    line, counted, on_line = 1, 0, 0
    for string in found:
        lines, counted = text.count("\n", counted, string.span[0]), string.span[0]
        line, on_line = line + lines, 0 if lines else on_line
        if not string.name or last[string.name] is not string:
            if len(string.value) < LONG:
                continue
            on_line += 1
            string = replace(string, name=f"line {line}" + f".{on_line}" * (on_line > 1))
        strings[string.name] = string
    return [*strings.values()]


def _with_additions(found: list[Embedded]) -> list[Embedded]:
    """Join to each string all that `+=` adds to it, as if every such line were run."""
    groups: list[list[Embedded]] = []
    latest: dict[str, list[Embedded]] = {}
    for string in found:
        name = string.name.removesuffix(ADDED)
        if name == string.name:
            groups.append(group := [string])
            latest[name] = group
        elif name in latest:
            latest[name].append(string)
        elif string.span[0] < string.span[1]:
            groups.append([replace(string, name="")])
    return [
        replace(
            joined([first, *more]),
            name=first.name,
            span=first.span,
            additions=[m.span for m in more],
        )
        if more
        else first
        for first, *more in groups
    ]


def filled_json(text: str, values: Values) -> FilledPrompt:
    """Fill each string of a request by itself, so that the JSON stays valid."""
    prompts = []

    def fill(string: re.Match[str]) -> str:
        prompts.append(prompt := filled(value := parse_json(text, *string.span()), values))
        return string[0] if prompt.text == value else json.dumps(prompt.text, ensure_ascii=False)

    text = re.sub(_JSON_STRING, fill, text)
    names = [*dict.fromkeys(name for prompt in prompts for name in prompt.variables)]
    return FilledPrompt(text, names, [name for name in names if name not in values], None)


def _found(text: str, language: str, values: Values) -> Iterator[Embedded]:
    if language == PYTHON:
        from tokui.inputs.embedded import python

        return python.strings(text, values)
    if language in (TYPESCRIPT, JAVASCRIPT):
        from tokui.inputs.embedded import javascript

        return javascript.strings(text, values, has_jsx=language == JAVASCRIPT)
    if language in (YAML, MARKDOWN):
        from tokui.inputs.embedded import yaml

        return yaml.strings(text) if language == YAML else yaml.front_matter(text)
    parse_json(text)
    return _json_strings(text, value_start(text), "")


def _json_strings(text: str, start: int, path: str) -> Iterator[Embedded]:
    if text[start] == '"':
        yield json_string(text, start, path[:-1])
    for member in members(text, start):
        yield from _json_strings(text, member.start, f"{path}{member.key}.")
