"""Read YAML safely: no tag runs code, and aliases and nesting have limits."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import yaml

from tokui.errors import InputError

MAX_DEPTH = 64
MAX_REPEATED = 1_000_000  # the values that aliases stand for, and one for each 100 characters


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Reads a value with an unknown tag as if it had none."""

    def untagged(self, node: yaml.Node) -> Any:
        if isinstance(node, yaml.ScalarNode):
            return base64.b64decode(node.value) if node.tag == "!binary" else node.value  # Ruby's
        is_list = isinstance(node, yaml.SequenceNode)
        return self.construct_sequence(node) if is_list else self.construct_mapping(node)


_Loader.add_constructor(None, _Loader.untagged)


def yaml_nodes(text: str) -> list[yaml.Node]:
    """The top node of each document. A node's marks give its place in the text."""
    with _checked(text):
        return list(yaml.compose_all(text, _Loader))


def yaml_values(text: str) -> list[Any]:
    """The value of each document."""
    with _checked(text):
        return list(yaml.load_all(text, _Loader))


@contextmanager
def _checked(text: str) -> Iterator[None]:
    """Check the limits before anything is built, and turn the library's errors into ours."""
    try:
        _check_limits(text)
        yield
    except yaml.MarkedYAMLError as error:
        line = f" at line {error.problem_mark.line + 1:,}" if error.problem_mark else ""
        raise InputError(f"not valid YAML{line}: {error.problem}") from error
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:
        raise InputError(f"not valid YAML: {str(error).splitlines()[0]}") from error


def _check_limits(text: str) -> None:
    size = repeated = 0
    sizes: dict[str | None, int] = {}  # of each anchor's value, with its aliases written out
    started: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1 + len(event.value) // 100
            size += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            started.append((event.anchor, size))
            size += 1
            if len(started) > MAX_DEPTH:
                raise InputError(f"the YAML is nested more than {MAX_DEPTH} levels deep")
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = started.pop()
            sizes[anchor] = size - before
        elif isinstance(event, yaml.AliasEvent):
            if any(anchor == event.anchor for anchor, _ in started):
                raise InputError("an alias in the YAML is inside the value that it names")
            size += sizes.get(event.anchor, 0)
            if (repeated := repeated + sizes.get(event.anchor, 0)) > MAX_REPEATED:
                raise InputError(f"the YAML's aliases repeat more than {MAX_REPEATED:,} values")
