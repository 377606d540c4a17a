"""The strings of a TypeScript or JavaScript file."""

import re
from collections.abc import Iterator
from dataclasses import replace

import tree_sitter_typescript as grammars
from tree_sitter import Language, Node, Parser

from tokui.errors import InputError
from tokui.inputs.embedded.variables import Values
from tokui.text.embedded import ADDED, Embedded, inserted, joined, unescaped

MAX_DEPTH = 1000  # of the syntax tree
_READ = 4096  # bytes that the parser takes at once. Other threads can run between two reads
_SPACE = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff"
_SPACE += "".join(map(chr, range(0x2000, 0x200B)))
_ESCAPE = re.compile(
    r"(?s)\r\n?|\\(?:u[Dd][89ABab]HH\\u[Dd][C-Fc-f]HH|uHHHH|u\{0*(?:10|H)?H{1,4}\}|xHH"
    r"|[0-3][0-7]{2}|[0-7]{1,2}|\r\n|.)".replace("H", "[0-9A-Fa-f]")
)
_RAW = re.compile(r"\r\n?")
_LETTERS = dict(zip("bfnrtv", "\b\f\n\r\t\v", strict=True))
_WORTH_READING = re.compile("[\"'`]|[+]=")
_TRIMS = {"trim": str.strip, "trimStart": str.lstrip, "trimEnd": str.rstrip}
_DEDENTS = ("dedent", "outdent", "stripIndent")
_WRAPPERS = ("parenthesized_expression", "as_expression", "satisfies_expression")
_SCOPES = re.compile(r"(?:\w*(?:class|function|enum)_declaration|method_definition|\w*module)$")


def strings(text: str, values: Values, *, has_jsx: bool = True) -> Iterator[Embedded]:
    # With one byte for each character, the parser's offsets are positions in the text.
    data = re.sub(r"[^\x01-\x7f]", lambda m: " " if m[0] in _SPACE else "_", text).encode()
    grammar = grammars.language_tsx() if has_jsx else grammars.language_typescript()
    root = Parser(Language(grammar)).parse(lambda at, _: data[at : at + _READ]).root_node
    if root.has_error:
        while inner := next((child for child in root.children if child.has_error), None):
            root = inner
        line = text.count("\n", 0, root.start_byte) + 1
        raise InputError(f"not valid TypeScript or JavaScript at line {line:,}")
    return _Source(text, values).strings(root)


class _Source:
    def __init__(self, text: str, values: Values) -> None:
        self._text, self._values = text, values

    def strings(self, root: Node) -> Iterator[Embedded]:
        """Each node comes with the start of the names in its scope, and with its own name."""
        pending = [(root, "", "", 0)]
        while pending:
            node, scope, name, depth = pending.pop()
            if depth > MAX_DEPTH:
                raise RecursionError
            if node.type == "jsx_attribute" and node.named_children[-1].type == "string":
                continue  # it has HTML's escapes
            if string := self._value(node):
                yield replace(string, name=name, span=node.byte_range)
                continue
            if name.endswith(ADDED):
                yield replace(self._variable(node, node), name=name)
                name = ""
            if _SCOPES.match(node.type):
                scope += f"{self._key(node.child_by_field_name('name'))}."
            elif name and node.type in ("arrow_function", "function_expression"):
                scope = f"{name}."
            names = self._names_inside(node, scope, name)
            for child in reversed(node.named_children):
                if child in names or _WORTH_READING.search(self._text, *child.byte_range):
                    pending.append((child, scope, names.get(child, ""), depth + 1))

    def _names_inside(self, node: Node, scope: str, name: str) -> dict[Node | None, str]:
        """The names that a node gives to its children."""
        field = node.child_by_field_name
        match node.type:
            case "variable_declarator" | "public_field_definition" | "enum_assignment":
                return {field("value"): scope + self._key(field("name"))}
            case "assignment_expression" | "augmented_assignment_expression":
                target = re.sub(r"^(module\.)?exports\b\.?", "", self._key(field("left")))
                if target.startswith("this."):
                    scope, target = re.sub(r"[^.]+\.$", "", scope), target.removeprefix("this.")
                end = {"": "", "+=": ADDED}.get(self._key(field("operator")))
                return {} if end is None else {field("right"): scope + (target or "default") + end}
            case "export_statement":
                return {field("value"): "default"}
            case "return_statement":
                return dict.fromkeys(_items(node), scope[:-1])
            case _ if not name:
                return {}
            case "pair":
                return {field("value"): f"{name}.{self._key(field('key'))}"}
            case "array":
                return {item: f"{name}.{index}" for index, item in enumerate(_items(node))}
            case "arguments":  # an object of options has names, and a string has none
                wraps = (
                    "template" in self._text[max(node.start_byte - 8, 0) : node.start_byte].lower()
                )
                return {item: name for item in _items(node) if wraps or item.type == "object"}
            case "call_expression" | "new_expression":
                arguments = field("arguments")
                return {arguments: name} if arguments and arguments.type == "arguments" else {}
            case kind if kind in ("object", "arrow_function", "await_expression", *_WRAPPERS):
                return dict.fromkeys(_items(node), name)
        return {}

    def _value(self, node: Node) -> Embedded | None:
        """The string that an expression makes, if it is one that can be known."""
        if node.type in ("string", "template_string"):
            return self._literal(node, _ESCAPE)
        if node.type in _WRAPPERS:
            return self._value(_items(node)[0])
        if node.type == "call_expression":
            return self._call(_items(node)[0], _items(node)[-1])
        operands = []
        while node.type == "binary_expression" and any(c.type == "+" for c in node.children):
            node, right = _items(node)
            operands.append(right)
        return self._joined([node, *reversed(operands)]) if operands else None

    def _call(self, function: Node, arguments: Node) -> Embedded | None:
        given = [arguments] if arguments.type == "template_string" else _items(arguments)
        if function.type == "identifier" and self._key(function) in _DEDENTS and given:
            string = self._value(given[0])
            return string and string.respaced(_dedented(string.value))
        if function.type != "member_expression":
            return None
        owner, method = _items(function)[0], self._key(_items(function)[-1])
        if given == [arguments] and self._key(function) == "String.raw":
            return self._literal(arguments, _RAW)
        if method in _TRIMS and (string := self._value(owner)):
            return string.respaced(_TRIMS[method](string.value, _SPACE))
        if method == "join" and owner.type == "array":
            separator = self._value(given[0]) if given else inserted(",", 0)
            return separator and self._joined(_items(owner), separator.value)
        return None

    def _joined(self, operands: list[Node], separator: str = "") -> Embedded | None:
        """An operand that is not a string is a variable."""
        found = [*map(self._value, operands)]
        if not any(found):
            return None
        pairs = zip(found, operands, strict=True)
        return joined([string or self._variable(node, node) for string, node in pairs], separator)

    def _literal(self, node: Node, escapes: re.Pattern[str]) -> Embedded:
        parts, start = [], node.start_byte + 1
        for child in node.named_children:
            if child.type == "template_substitution":
                parts.append(unescaped(self._text, start, child.start_byte, escapes, _decoded))
                parts.append(self._variable(_items(child)[0], child))
                start = child.end_byte
        return joined([*parts, unescaped(self._text, start, node.end_byte - 1, escapes, _decoded)])

    def _variable(self, expression: Node, whole: Node) -> Embedded:
        name, written = (self._text[slice(*node.byte_range)] for node in (expression, whole))
        written = f"${{{name}}}" if whole is expression else written
        return inserted(self._values.get(name, written), whole.start_byte, name)

    def _key(self, node: Node | None) -> str:
        if node and node.type == "string":
            return self._literal(node, _ESCAPE).value
        return self._text[slice(*node.byte_range)] if node else ""


def _items(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _dedented(text: str) -> str:
    """As the package `dedent` does it: a line with no indentation does not count."""
    indent = min(map(len, re.findall(r"(?m)^[ \t]+(?=\S)", text)), default=0)
    return re.sub(rf"(?m)^[ \t]{{0,{indent}}}", "", text).strip(_SPACE)


def _decoded(escape: str) -> str:
    if escape[0] == "\r":
        return "\n"
    if escape[1] in "ux" and len(escape) > 2:
        units = "".join(chr(int(code, 16)) for code in re.findall(r"[0-9A-Fa-f]+", escape))
        return units.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    if escape[1] in "01234567":
        return chr(int(escape[1:], 8))
    return "" if escape[1] in "\r\n\u2028\u2029" else _LETTERS.get(escape[1], escape[1])
