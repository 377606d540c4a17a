"""Write a tool as OpenAI's models read it: as the type of a function in TypeScript."""

from tokui.chat.framing.schemas import required_names
from tokui.chat.request import Json, spaced

# These follow a type as a comment, in this order.
_LIMITS = (
    *("default", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "minItems", "maxItems", "format", "pattern", "$ref"),
)
_ONLY_A_NAME = frozenset(("type", "title", "description"))
_HAS_LIMIT = frozenset(_LIMITS)


def function_type(name: str, description: str, schema: Json) -> str:
    """One function, without its semicolon. The schema comes from a `SchemaReader`."""
    argument = ""
    if schema.get("properties"):
        argument = f"_: {_notes(schema)}{_object(schema)}"
    elif choices := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
        argument = f"_: {_notes(schema)}{_either(choices, '|')}"
    return f"{comment(description)}type {name} = ({argument}) => any"


def comment(text: str) -> str:
    lines = text.strip().splitlines()
    if len(lines) == 1:
        return f"// {lines[0]}\n"
    return "".join([f"// {line.strip()}".rstrip() + "\n" for line in lines])


def _notes(schema: Json) -> str:
    """The comment above a type: its title, description and examples."""
    notes = comment(schema["description"]) if "description" in schema else ""
    if title := schema.get("title"):
        notes = comment(title) + (notes and f"//\n{notes}")
    if "examples" not in schema:
        return notes
    match schema["examples"]:
        case [only]:
            notes += f"// Example: {spaced(only)}\n"
        case [_, *_] as examples:
            notes += "// Examples:\n" + "".join([f"// - {spaced(it)}\n" for it in examples])
    return notes


def _limits(schema: Json) -> str:
    if _HAS_LIMIT.isdisjoint(schema):
        return ""
    return "// " + ", ".join(
        f"pattern: /{schema[key]}/" if key == "pattern" else f"{key}: {spaced(schema[key])}"
        for key in _LIMITS
        if key in schema
    )


def _type(schema: Json) -> str:
    if _ONLY_A_NAME.issuperset(schema) and len(schema.get("type", ())) == 1:
        kind: str = schema["type"][0]
        if kind != "array":
            return kind  # most parameters, so it is kept fast
    if schema.get("enum"):
        return " | ".join(map(spaced, schema["enum"]))
    if "const" in schema:
        return spaced(schema["const"])
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return _either(choices, "|")
    if choices := schema.get("allOf"):
        return _either(choices, "&")
    kinds = schema.get("type") or ["object" if "properties" in schema else "any"]
    if len(kinds) > 1:  # each choice repeats the description
        return _either([schema | {"type": [kind]} for kind in kinds], "|")
    match kinds[0]:
        case "object":
            text = _object(schema)
        case "array":
            text = _array(schema)
        case name:
            text = name
    return f"{text} | null" if schema.get("nullable") is True else text


def _either(choices: list[Json], sign: str) -> str:
    """A union is one line, unless one of its types has a comment or several lines."""
    written = [(_notes(choice), _type(choice), _limits(choice)) for choice in choices]
    if not any(notes or limits or "\n" in text for notes, text, limits in written):
        return f" {sign} ".join([text for _, text, _ in written])
    lines = [f"{notes} {sign} {text} {limits}".rstrip() for notes, text, limits in written]
    return "\n" + "\n".join(lines) + "\n"


def _array(schema: Json) -> str:
    if first := schema.get("prefixItems"):
        return "[" + ", ".join([f"item{n}?: {_type(it)}" for n, it in enumerate(first)]) + "]"
    items = schema.get("items", {})
    notes, text, limits = _notes(items), _type(items), _limits(items)
    if notes or limits or "\n" in text:
        inner = f"{notes}{text} {limits}".rstrip().removeprefix("\n")
        return f"Array<\n{inner}\n>"
    return f"({text})[]" if " | " in text and not text.startswith("{") else f"{text}[]"


def _object(schema: Json) -> str:
    required = required_names(schema)
    members = [
        _member(name if name in required else f"{name}?", inner)
        for name, inner in schema.get("properties", {}).items()
    ]
    if "additionalProperties" in schema:
        members.append(_member("[key: string]", schema["additionalProperties"]))
    if not members:
        return "object"
    if any(after or "\n" in text for text, after in members):
        return "{\n" + "".join([f"{text},{after}\n" for text, after in members]) + "}"
    return "{ " + ", ".join([text for text, _ in members]) + " }"


def _member(name: str, schema: Json) -> tuple[str, str]:
    """A property with the comments above it, and the comment after its comma."""
    notes, text, limits = _notes(schema), _type(schema), _limits(schema)
    if "\n" not in text:
        return f"{notes}{name}: {text}", limits and f" {limits}"
    gap = "" if text.startswith("\n") else " "
    above = notes + (limits and f"{limits}\n")
    return f"{above}{name}:{gap}{text}", ""
