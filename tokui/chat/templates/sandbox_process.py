"""The program that runs chat templates, in Jinja's sandbox and as transformers sets it up.

It is a separate process, because nothing inside Python can stop `10 ** 10 ** 10`. It reads one
job per line and answers with one line. It imports nothing from tokui.
"""

import contextlib
import faulthandler
import json
import sys
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from typing import Any, NoReturn

from jinja2 import ChainableUndefined, Template, TemplateError, TemplateSyntaxError, meta, nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

MEMORY = 1 << 30


class _TooLongError(Exception):
    """The template printed more than the job allows."""


class _Printed:
    """What the current render has printed so far."""

    length = 0
    generated: list[tuple[int, int]]


_PRINTED = _Printed()


class _Generation(Extension):
    """The `{% generation %}` tag. It prints its body, and records that this text is trained."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        body = parser.parse_statements(("name:endgeneration",), drop_needle=True)
        return nodes.CallBlock(self.call_method("_record"), [], [], body, lineno=line)

    def _record(self, caller: Callable[[], str]) -> str:
        text = caller()
        _PRINTED.generated.append((_PRINTED.length, _PRINTED.length + len(text)))
        return text


class _Unfilled(ChainableUndefined):
    """A prompt's variable that has no value. It is printed as a placeholder."""

    def __str__(self) -> str:
        return f"{{{{ {self._undefined_name} }}}}" if self._undefined_name else ""

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self


def _raise_exception(message: str) -> NoReturn:
    raise TemplateError(message)


def _tojson(value: Any, ensure_ascii: bool = False, indent: Any = None, **layout: Any) -> str:
    allowed = {key: layout[key] for key in ("separators", "sort_keys") if key in layout}
    return json.dumps(value, ensure_ascii=ensure_ascii, indent=indent, **allowed)


@lru_cache(maxsize=8)
def _compiled(source: str) -> Template:
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=[_Generation, loopcontrols]
    )
    environment.filters["tojson"] = _tojson
    environment.globals["raise_exception"] = _raise_exception
    environment.globals["strftime_now"] = lambda form: datetime.now().strftime(form)
    return environment.from_string(source)


def _render(template: Template, variables: dict[str, Any], longest: int) -> object:
    """The text with its generation blocks, or else a message that says why the render failed."""
    pieces = []
    _PRINTED.length, _PRINTED.generated = 0, []
    try:
        for piece in template.generate(variables):
            pieces.append(piece)
            _PRINTED.length += len(piece)
            if _PRINTED.length > longest:
                raise _TooLongError
        return "".join(pieces), _PRINTED.generated
    except (MemoryError, _TooLongError):
        raise
    except Exception as error:  # a template can raise anything
        return _described(error)


def _prompt(source: str, values: dict[str, str], longest: int) -> dict[str, Any]:
    environment = ImmutableSandboxedEnvironment(undefined=_Unfilled, extensions=[loopcontrols])
    tree = environment.parse(source)
    free = meta.find_undeclared_variables(tree)
    names = [name.name for name in tree.find_all(nodes.Name) if name.name in free]
    data = {name: _data(value) for name, value in values.items()}
    result = _render(environment.from_string(tree), data, longest) if data else ["", []]
    return {"names": names, "result": result}


def _data(text: str) -> Any:
    """A value that is JSON can be looped over or tested. It is still printed as it was given."""
    with contextlib.suppress(ValueError):
        value = json.loads(text)
        if isinstance(value, list | dict | int | float) and not isinstance(value, bool):
            return type("Given", (type(value),), {"__str__": lambda _: text})(value)
        return value if isinstance(value, bool) else text
    return text


def _answer(job: dict[str, Any]) -> dict[str, Any]:
    results, room = [], job["longest"]
    try:
        if "values" in job:
            return _prompt(job["source"], job["values"], room)
        template = _compiled(job["source"])
        for variables in job["variables"]:
            results.append(_render(template, job["shared"] | variables, room))
            room -= _PRINTED.length
    except _TooLongError:
        return {"limit": f"printed more than {job['longest']:,} characters"}
    except MemoryError:
        return {"limit": f"took more than {MEMORY >> 30} GiB of memory"}
    except TemplateSyntaxError as error:
        return {"mistake": f"on line {error.lineno}: {str(error.message)[:300]}"}
    except Exception as error:  # for example, blocks that are nested too deeply to compile
        return {"mistake": f"in its structure: {_described(error)}"}
    return {"results": results}


def _described(error: Exception) -> str:
    return str(error)[:300] or type(error).__name__


def _serve() -> None:
    if sys.platform != "win32":
        import resource

        with contextlib.suppress(ValueError, OSError):  # the limit is already lower, or macOS
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    for line in sys.stdin.buffer:
        job = json.loads(line)
        # This timer does not need the GIL, and it ends the process even if tokui has exited.
        faulthandler.dump_traceback_later(job["seconds"], exit=True)
        answer = _answer(job)
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    _serve()
