"""Find a prompt's placeholders, and fill those that have a value."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from tokui.errors import InputError
from tokui.text.embedded import Placeholder
from tokui.text.position import shared_start

Values = Mapping[str, str]

_LISTED = 8
_NAME = r"(?P<name>[^\W\d]\w*+(?:\.\w+|\[\w+\])*|\d)"
_FORM = r"(?P<form>(?:![rsa])?(?::(?:.?[<>^])?\d{0,4},?(?:\.\d\d?)?[dfs%]?)?)"
_FIELD = re.compile(rf"(?<![$\\])(?:\{{\{{|\}}\}}|\{{{_NAME}{_FORM}\}})")  # as in str.format
_DOUBLE = re.compile(rf"(?<!\$)\{{\{{\s*+{_NAME}\s*+\}}\}}")
_OTHERS = [re.compile(rf"\$\{{{_NAME}\}}"), re.compile(rf"%\({_NAME}\)[sd]")]
_JINJA_TAG = re.compile(r"\{%[-+]?\s*+[a-z]")
_JINJA = re.compile(rf"(?<!\$)\{{\{{-?\s*+[^\W\d]|{_JINJA_TAG.pattern}")


class FilledPrompt(NamedTuple):
    """A text with its variables filled as far as they have values."""

    text: str
    variables: Sequence[str] = ()  # all of them, in the order of the text
    unfilled: Sequence[str] = ()
    fixed: str | None = None  # the text before the first variable, which a cache can reuse
    is_rendered: bool = False  # by Jinja, where a variable with no value is false and empty


def filled(text: str, values: Values, own: Sequence[Placeholder] = ()) -> FilledPrompt:
    """Fill a text's placeholders, which are all of one style.

    A string that has its language's `own` placeholders is filled already, and has no others.
    """
    if own:
        return _prompt(text, [name for name, _ in own], values, text[: own[0].start])
    # For str.format, {{ is a brace. With a text that has both styles, the values decide.
    fields = {field["name"] for field in _FIELD.finditer(text)} - {None}
    is_double = any(m[0][2] == " " or m["name"] in values for m in _DOUBLE.finditer(text))
    may_be_jinja = (
        _JINJA_TAG.search(text) or not fields or (is_double and fields.isdisjoint(values))
    )
    if may_be_jinja and (first := _JINJA.search(text)):
        prompt = _rendered(text, values, text[: first.start()])
        if prompt:
            return prompt
    for style in (_FIELD, _DOUBLE, *_OTHERS):
        if found := [field for field in style.finditer(text) if field["name"]]:
            return _substituted(text, values, style, found)
    return FilledPrompt(text)


def remarks(prompts: Sequence[FilledPrompt], values: Values, option: str) -> Iterator[str]:
    """Tell of values that were not used, and of variables that have none."""
    known = dict.fromkeys(name for prompt in prompts for name in prompt.variables)
    if unused := [name for name in values if name not in known]:
        cure = f"the variables are {', '.join(known)}" if known else "name a prompt that has one"
        yield f"{option} has no placeholder to fill for {', '.join(unused)}; {cure}"
    for is_rendered, effect in enumerate(
        ["counted as written", "so their loops and ifs are left out"]
    ):
        names = (name for p in prompts if p.is_rendered == is_rendered for name in p.unfilled)
        if listed := [*dict.fromkeys(names)]:
            shown = ", ".join(listed[:_LISTED]) + ", …" * (len(listed) > _LISTED)
            yield f"variables with no {option}, {effect}: {shown}"


def formatted(value: str, form: str) -> str:
    """A value under a format of Python's, such as `!r` or `:.2f`, or else as it is."""
    if re.fullmatch(_FORM, form):
        for kind in (str, int, float):
            with suppress(ValueError):
                return f"{{{form}}}".format(kind(value))
    return value


def _substituted(
    text: str, values: Values, style: re.Pattern[str], found: list[re.Match[str]]
) -> FilledPrompt:
    names, fixed = [field["name"] for field in found], text[: found[0].start()]
    if values.keys().isdisjoint(names):
        return _prompt(text, names, values, fixed)
    # With a single brace beside the fields, as in JSON, the text cannot be for str.format.
    is_format = not re.search("[{}]", style.sub("", text))

    def value(field: re.Match[str]) -> str:
        if field["name"] in values:
            return formatted(values[field["name"]], field.groupdict().get("form", ""))
        return field[0][0] if is_format and not field["name"] else field[0]

    return _prompt(style.sub(value, text), names, values, style.sub(value, fixed))


def _rendered(text: str, values: Values, fixed: str) -> FilledPrompt | None:
    """None if the text is not Jinja after all."""
    from tokui.chat.templates.sandbox import render_prompt

    try:
        names, _ = render_prompt(text)
    except InputError:
        if values and _JINJA_TAG.search(text):
            raise
        return None
    if not values or (names and values.keys().isdisjoint(names)):
        return _prompt(text, names, values, fixed)
    _, text = render_prompt(text, *values.items())
    fixed = text[: shared_start(text, fixed.replace("\r\n", "\n"))]
    return _prompt(text, names, values, fixed)._replace(is_rendered=True)


def _prompt(text: str, names: Sequence[str], values: Values, fixed: str) -> FilledPrompt:
    names = [*dict.fromkeys(names)]
    # A space before a variable becomes a part of the value's first token.
    return FilledPrompt(
        text, names, [name for name in names if name not in values], fixed.rstrip(" ")
    )
