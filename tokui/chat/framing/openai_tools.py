"""Write tool schemas as OpenAI's models read them: as types in a TypeScript namespace."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from tokui.chat.not_counted import schema_keywords, texts_in
from tokui.chat.request import Json, Tool, ToolKind, compact

_PLAIN = {"string": "string", "integer": "number", "number": "number"}
_PLAIN |= {"boolean": "boolean", "null": "null"}
_WRITTEN_OUT = ("description", "enum", "const", "default")
_DEEPEST = 100  # references can chain beyond the nesting of the JSON


def definitions(tools: Sequence[Tool]) -> tuple[list[str], str]:
    """The text of each tool, and the text of all of them inside their namespaces."""
    texts = [definition(tool) for tool in tools]

    def namespace_of(index: int) -> str:
        tool = tools[index]
        return tool.name if tool.kind is ToolKind.NAMESPACE else tool.namespace or "functions"

    namespaces = []
    listed = [i for i, tool in enumerate(tools) if texts[i] or tool.kind is ToolKind.NAMESPACE]
    for name, indexes in groupby(listed, namespace_of):
        comment, types = "", ""
        for index in indexes:
            if tools[index].kind is ToolKind.NAMESPACE:
                comment += texts[index]
            else:
                types += texts[index]
        namespaces.append(f"{comment}namespace {name} {{\n\n{types}}} // namespace {name}")
    return texts, "\n\n".join(namespaces)


def definition(tool: Tool) -> str:
    """The text of one tool. It is empty for a built-in or a deferred tool."""
    if tool.kind is ToolKind.BUILT_IN or tool.deferred:
        return ""
    comment = f"// {tool.description}\n" if tool.description else ""
    if tool.kind is ToolKind.NAMESPACE:
        return comment
    properties = _Types(tool).properties(tool.parameters, "", 0)
    argument = f"_: {{\n{properties}}}" if properties else ""
    return f"{comment}type {tool.name} = ({argument}) => any;\n\n"


def left_out_of(tool: Tool, text: str) -> Iterator[str]:
    """Name what a tool holds and its `text` does not. OpenAI may show it to the model."""
    if not text:
        return
    yield from (f"key {option.name}" for option in tool.options if option.name == "input_examples")
    for keyword, value in schema_keywords(tool.parameters):
        if keyword == "description" and tool.legacy and isinstance(value, str):
            continue  # the fitted rule says that the model does not get the nested ones
        is_shown = keyword in _WRITTEN_OUT and all(
            inner in text or compact(inner) in text for inner in texts_in(value)
        )
        if not is_shown:
            yield f"schema keyword {keyword}"


class _Types:
    """The types of one schema. A reference is written out at its first use, and then only named."""

    def __init__(self, tool: Tool) -> None:
        shared = tool.parameters.get("$defs") or tool.parameters.get("definitions")
        self._unused = dict(shared) if isinstance(shared, dict) else {}
        self._legacy = tool.legacy

    def properties(self, schema: Json, indent: str, depth: int) -> str:
        properties, listed = schema.get("properties"), schema.get("required")
        required = set(map(str, listed)) if isinstance(listed, list) else set()
        lines = []
        for name, inner in properties.items() if isinstance(properties, dict) else ():
            facts = inner if isinstance(inner, dict) else {}
            if facts.get("description") and not (indent and self._legacy):
                lines.append(f"{indent}// {facts['description']}\n")
            optional = "" if name in required else "?"
            has_default = "default" in facts and not self._legacy
            default = f" // default: {compact(facts['default'])}" if has_default else ""
            kind = self._type(inner, indent, depth + 1)
            lines.append(f"{indent}{name}{optional}: {kind},{default}\n")
        return "".join(lines)

    def _type(self, schema: Any, indent: str, depth: int) -> str:
        depth += 1
        match schema if depth < _DEEPEST else None:
            case {"$ref": str(reference)}:
                name = reference.rpartition("/")[2]
                target = self._unused.pop(name, None)
                return name if target is None else self._type(target, indent, depth)
            case {"enum": list(values)}:
                return " | ".join(map(compact, values))
            case {"const": value}:
                return compact(value)
            case {"anyOf": list(choices)} | {"oneOf": list(choices)} | {"allOf": list(choices)}:
                return " | ".join([self._type(choice, indent, depth) for choice in choices])
            case {"type": list(kinds)}:
                names = dict.fromkeys(str(kind).lower() for kind in kinds)
                return " | ".join([self._type(schema | {"type": n}, indent, depth) for n in names])
            case {"type": "array"}:
                return self._type(schema.get("items"), indent, depth) + "[]"
            case {"type": str(kind)} if kind != kind.lower():  # Gemini writes STRING and OBJECT
                return self._type(schema | {"type": kind.lower()}, indent, depth)
            case {"type": str(kind)} if kind != "object":
                return _PLAIN.get(kind, "any")
            case {"type": "object"} | {"properties": dict()}:
                inner = self.properties(schema, indent + "  ", depth) or "\n"
                return f"{{\n{inner}{indent}}}"
        return "any"
