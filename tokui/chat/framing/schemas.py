"""Bring a JSON Schema into the one form that the providers' renderers start from."""

from typing import Any

from tokui.chat.formats.common.fields import names
from tokui.chat.not_counted import NotCounted
from tokui.chat.request import Json, compact
from tokui.text.key_names import camel_case

_ONE_SCHEMA = names("items additionalProperties not")
_SCHEMA_LISTS = names("anyOf oneOf allOf prefixItems")
_DEFINITIONS = names("$defs definitions")
_TEXTS = names("title description format pattern $ref")
# A provider shows each of these to the model or drops it. Any other keyword is named.
_VALUES = names("""
    const default example examples nullable minimum maximum exclusiveMinimum exclusiveMaximum
    multipleOf minLength maxLength minItems maxItems uniqueItems minProperties maxProperties
    propertyOrdering propertyNames patternProperties discriminator deprecated readOnly writeOnly
    contentEncoding contentMediaType $schema $id $comment
""")
_KNOWN = _ONE_SCHEMA | _SCHEMA_LISTS | _DEFINITIONS | _TEXTS | _VALUES
_KNOWN |= names("type properties required enum")
_DEEPEST = 60
_MOST_COPIED = 5_000_000  # characters; references inside references can multiply without limit


class SchemaReader:
    """Reads the schemas of one request, and names what it does not understand.

    In the result, a reference is written out at each use, except inside itself. Keywords are in
    camel case, `type` is a list of names in lower case, and each value has its proper type.
    """

    def __init__(self, not_counted: NotCounted) -> None:
        self._not_counted = not_counted
        self._copied = 0
        self._root: Json = {}
        self._place = ""

    def read(self, schema: Json, place: str) -> Json:
        self._root, self._place = schema, place
        return self._read(schema, (), 0)

    def _read(self, schema: Any, inside: tuple[str, ...], depth: int) -> Json:
        if not isinstance(schema, dict):
            return {}
        if depth > _DEEPEST or (inside and self._copied > _MOST_COPIED):
            self._not_counted.add("the deepest levels of a very large schema", self._place)
            return {}
        is_new = "$ref" in schema and schema["$ref"] not in inside
        if is_new and (target := self._target(schema["$ref"])) is not None:
            self._copied += len(compact(target))
            own = {key: value for key, value in schema.items() if key != "$ref"}
            return self._read(target | own, (*inside, schema["$ref"]), depth + 1)
        found: Json = {}
        for spelling, value in schema.items():
            key = spelling if spelling in _KNOWN else camel_case(spelling)
            if key == "type" and isinstance(value, str):
                found[key] = [value.lower()]
            elif (key in _TEXTS and isinstance(value, str)) or key in _VALUES:
                found[key] = value
            elif key == "type" and isinstance(value, list):
                found[key] = list(dict.fromkeys(str(name).lower() for name in value))
            elif key in ("enum", "required") and isinstance(value, list):
                found[key] = value
            elif key == "properties" and isinstance(value, dict):
                self._name_others(value)
                found[key] = {k: self._read(v, inside, depth + 1) for k, v in value.items()}
            elif key in _ONE_SCHEMA and (value is True or isinstance(value, dict)):
                found[key] = self._read(value, inside, depth + 1)
            elif (key in _SCHEMA_LISTS or key == "items") and isinstance(value, list):
                inner = [self._read(item, inside, depth + 1) for item in value]
                found["prefixItems" if key == "items" else key] = inner
            elif key in _DEFINITIONS and isinstance(value, dict):
                self._name_others(value)
            elif value is not None and not (key in _KNOWN and isinstance(value, bool)):
                self._not_counted.add(f"schema keyword {spelling}", self._place)
        return found

    def _target(self, reference: object) -> Json | None:
        if not isinstance(reference, str) or not reference.startswith("#/"):
            return None
        found: Any = self._root
        for key in reference.split("/")[1:]:
            key = key.replace("~1", "/").replace("~0", "~")
            found = found.get(key) if isinstance(found, dict) else None
        return found if isinstance(found, dict) else None

    def _name_others(self, schemas: Json) -> None:
        for name, schema in schemas.items():
            if not isinstance(schema, (dict, bool)):
                self._not_counted.add(f"schema keyword {name}", self._place)


def required_names(schema: Json) -> set[str]:
    return set(map(str, schema.get("required", ())))
