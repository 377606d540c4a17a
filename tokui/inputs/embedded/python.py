"""The strings of a Python file."""

import ast
import codecs
import inspect
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace

from tokui.errors import InputError
from tokui.inputs.embedded.variables import Values, formatted
from tokui.progress import stop_if_cancelled
from tokui.text.embedded import ADDED, Embedded, inserted, joined, unescaped

_CHUNK = 4000  # characters that are parsed at once. No other thread runs during a parse
_STATEMENT = re.compile(r"\n\r?\n(?=def |class |async |@|\w+ = )")
_LINE_END = re.compile(r"\r\n?|\n")
_OPENING = re.compile(r"""(?>(?:[\s\\(]|#[^\r\n]*)*)(\w*)('''|\"""|'|")""")
_ESCAPE = r"""\\(?:N\{.*?\}|x..|u.{4}|U.{8}|[0-7]{1,3}|\r\n?|[\n\\'"abfnrtv])"""
_IN_FIELD = re.compile(r"""('''|\"""|'|")(?:\\.|.)*?\1|#[^\n]*|![rsa]|[][(){}:]""", re.DOTALL)
_SPEC = re.compile(r"(?:[^{}]|\{[^{}]*\})*\}")
_DEDENTS: dict[str, Callable[[str], str]] = {
    "dedent": textwrap.dedent,
    "cleandoc": inspect.cleandoc,
}
_STRIPS = ("strip", "lstrip", "rstrip")
_FILE = "<tokui source>"
warnings.filterwarnings("ignore", module=_FILE)  # the parser warns of escapes such as \d


def strings(text: str, values: Values) -> Iterator[Embedded]:
    """Parse a few top-level statements at a time, and take more if that cuts one in two."""
    start, length = 0, _CHUNK
    while start < len(text):
        stop_if_cancelled()
        found = _STATEMENT.search(text, start + length)
        end = found.end() if found else len(text)
        try:
            tree = ast.parse(_LINE_END.sub("\n", text[start:end]), _FILE)
        except (SyntaxError, ValueError) as error:
            if found:
                length = 2 * (end - start)
                continue
            line = len(_LINE_END.findall(text, 0, start)) + (getattr(error, "lineno", 0) or 1)
            cause = re.sub(r" \(detected.*| on line \d+", "", getattr(error, "msg", str(error)))
            raise InputError(f"not valid Python at line {line:,}: {cause}") from None
        except MemoryError:  # the parser's own stack is full
            raise RecursionError from None
        yield from _Chunk(text, start, end, values).strings(tree, start == 0)
        start, length = end, _CHUNK


class _Chunk:
    def __init__(self, text: str, start: int, end: int, values: Values) -> None:
        self._text, self._values = text, values
        self._lines = [start, *(m.end() for m in _LINE_END.finditer(text, start, end))]

    def strings(self, tree: ast.Module, is_first: bool) -> Iterator[Embedded]:
        """Each node comes with the start of the names in its scope, and with its own name."""
        pending: list[tuple[ast.AST, str, str]] = [(tree, "", "")]
        while pending:
            node, scope, name = pending.pop()
            if isinstance(node, ast.expr) and (string := self._value(node)):
                yield replace(string, name=name, span=self._span(node))
                continue
            if isinstance(node, ast.expr) and name.endswith(ADDED):
                yield replace(self._variable(node), name=name)
                name = ""
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                scope += f"{node.name}."
            match node:
                case ast.Module() | ast.ClassDef() | ast.FunctionDef() | ast.AsyncFunctionDef():
                    if (scope or is_first) and (doc := ast.get_docstring(node)):
                        first = node.body.pop(0)
                        string = replace(self._literals(first), span=self._span(first))
                        yield replace(string.respaced(doc), name=f"{scope}__doc__")
            names = _names_inside(node, scope, name)
            children = [*ast.iter_child_nodes(node)]
            pending += ((child, scope, names.get(child, "")) for child in reversed(children))

    def _value(self, node: ast.expr) -> Embedded | None:
        """The string that an expression makes, if it is one that can be known."""
        match node:
            case ast.Constant(str()) | ast.JoinedStr():
                return self._literals(node)
            case ast.BinOp(op=ast.Add()):
                operands = []
                while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
                    operands.append(node.right)
                    node = node.left
                return self._joined([node, *reversed(operands)])
            case ast.BinOp(left, ast.Mod()) | ast.Call(ast.Attribute(left, "format")):
                return self._value(left)
            case ast.Call(ast.Name(name) | ast.Attribute(_, name), [inner]) if name in _DEDENTS:
                string = self._value(inner)
                return string and string.respaced(_DEDENTS[name](string.value))
            case ast.Call(ast.Attribute(inner, name), [] | [ast.Constant(str())]) if (
                name in _STRIPS
            ):
                string, ends = self._value(inner), map(ast.literal_eval, node.args)
                return string and string.respaced(getattr(string.value, name)(*ends))
            case ast.Call(
                ast.Attribute(ast.Constant(str(separator)), "join"),
                [ast.List(items) | ast.Tuple(items)],
            ):
                return self._joined(items, separator)
        return None

    def _joined(self, operands: list[ast.expr], separator: str = "") -> Embedded | None:
        """An operand that is not a string is a variable."""
        found = [*map(self._value, operands)]
        if not any(found):
            return None
        pairs = zip(found, operands, strict=True)
        return joined([string or self._variable(node) for string, node in pairs], separator)

    def _variable(self, node: ast.expr) -> Embedded:
        start, end = self._span(node)
        name = self._text[start:end]
        return inserted(self._values.get(name, f"{{{name}}}"), start, name)

    def _literals(self, node: ast.expr | ast.stmt) -> Embedded:
        """Read literals that stand side by side. `ast` has no places for their parts."""
        text, parts, (position, end) = self._text, [], self._span(node)
        while opening := _OPENING.match(text, position, end):
            prefix, quote, position = opening[1].lower(), opening[2], opening.end()
            escapes = [r"\r\n?", *[_ESCAPE] * ("r" not in prefix), *["{{|}}"] * ("f" in prefix)]
            special = re.compile("|".join(escapes))
            brace = "" if "f" in prefix else "|{"
            body = rf"""(?:[^\\{{'"]++|{special.pattern}|\\[^{{]?|(?!{quote})['"]{brace})*"""
            while found := re.compile(body).match(text, position):
                parts.append(unescaped(text, position, position := found.end(), special, _decoded))
                if text[position] != "{":
                    break
                parts.append(self._field(position))
                position = parts[-1].span[1]
            position += len(quote)
        return joined(parts)

    def _field(self, start: int) -> Embedded:
        """The field of an f-string whose opening brace is at `start`."""
        depth = 0
        for mark in _IN_FIELD.finditer(self._text, start + 1):
            if depth == 0 and mark[0][0] in "!:}":
                break
            depth += (mark[0] in ("(", "[", "{")) - (mark[0] in (")", "]", "}"))
        spec = _SPEC.match(self._text, mark.start())
        end = spec.end() if spec else mark.end()
        expression, form = self._text[start + 1 : mark.start()], self._text[mark.start() : end - 1]
        name, value = expression.strip().removesuffix("=").strip(), self._text[start:end]
        if name in self._values and name != expression.strip():  # as in f"{name=}"
            value = expression + formatted(self._values[name], form or "!r")
        elif name in self._values:
            value = formatted(self._values[name], form)
        return replace(inserted(value, start, name), span=(start, end))

    def _span(self, node: ast.expr | ast.stmt) -> tuple[int, int]:
        end = self._position(node.end_lineno or 0, node.end_col_offset or 0)
        return self._position(node.lineno, node.col_offset), end

    def _position(self, line: int, column: int) -> int:
        """`ast` counts a column in bytes."""
        start = self._lines[line - 1]
        return start + len(self._text[start : start + column].encode()[:column].decode())


def _names_inside(node: ast.AST, scope: str, name: str) -> dict[ast.AST, str]:
    """The names that a node gives to its children."""
    match node:
        case ast.Assign([target, *_], value) | ast.AnnAssign(target, _, ast.expr() as value):
            match target:
                case ast.Attribute(ast.Name("self" | "cls"), attribute):
                    return {value: re.sub(r"[^.]+\.$", "", scope) + attribute}
                case ast.Subscript(owner, ast.Constant(key)):
                    return {value: f"{scope}{ast.unparse(owner)}.{key!s}"}
                case ast.Name() | ast.Attribute():
                    return {value: scope + ast.unparse(target)}
        case ast.AugAssign(target, ast.Add(), value):
            names = _names_inside(ast.Assign([target], value), scope, "")
            return {child: name + ADDED for child, name in names.items()}
        case ast.Return(ast.expr() as value):
            return {value: scope[:-1]}
        case _ if not name:
            pass
        case ast.Dict(keys, items):
            pairs = zip(keys, items, strict=True)
            return {v: f"{name}.{k.value!s}" for k, v in pairs if isinstance(k, ast.Constant)}
        case ast.List(items) | ast.Tuple(items):
            return {item: f"{name}.{index}" for index, item in enumerate(items)}
        case ast.Call(ast.Name(called) | ast.Attribute(_, called), arguments, keywords):
            wrapped = arguments[:1] if "template" in called.lower() else []
            return {k: f"{name}.{k.arg}" for k in keywords if k.arg} | dict.fromkeys(wrapped, name)
        case ast.keyword(_, value) | ast.Lambda(_, value) | ast.Await(value):
            return {value: name}
    return {}


def _decoded(escape: str) -> str:
    if escape[0] != "\\":
        return "\n" if escape[0] == "\r" else escape[0]
    if escape[1] in "01234567":
        return chr(int(escape[1:], 8))
    return "" if escape[1] in "\r\n" else codecs.decode(escape, "unicode_escape")
