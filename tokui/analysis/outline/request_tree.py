"""Name the parts of a chat request's JSON: its tools, their parameters, messages and blocks."""

from collections.abc import Collection, Mapping

from tokui.analysis.outline.json_tree import ITEM, KEY, JsonValue
from tokui.analysis.outline.limits import Limits
from tokui.analysis.outline.prose import first_words
from tokui.analysis.outline.tree import Node, walk
from tokui.chat.formats.registry import holds_requests, read_values
from tokui.chat.request import RESULT_ROLES, ContentBlock, Message, Tool
from tokui.errors import InputError
from tokui.text.json_positions import JsonLocation, JsonSource

TOOL, PARAMETER, MESSAGE, BLOCK = "tool", "parameter", "message", "block"

_SMALL_PARAMETER = 500  # characters, below which a parameter's own keys get no rows
_AS_WRITTEN = "This counts the raw JSON. `tokui chat` counts what the model reads."


def name_request_parts(root: Node, text: str, limits: Limits) -> bool:
    """Relabel the nodes of the requests in a JSON tree. Return whether there was a request."""
    found = False
    for top in [root] if root.target else root.children:
        if not (top.target and holds_requests(top.target.value)):
            continue
        location = JsonLocation(JsonSource(text, top.target.start))
        read = list(read_values(top.target.value, location))
        requests = [request for request in read if not isinstance(request, InputError)]
        if error := next((each for each in read if isinstance(each, InputError)), None):
            limits.note(f"This is shown by its keys, not as a request ({error}).")
            break
        nodes = {n.target.start: n for n in walk(top) if isinstance(n.target, JsonValue)}
        del nodes[top.target.start]  # a lone message or tool keeps the name of its file or line
        for request in requests:
            for tool in request.tools:
                _name_tool(tool, nodes)
            for message in request.messages:
                _name_message(message, nodes)
        for node in nodes.values():
            _name_holder_of_results(node)
        found = True
    if found:
        limits.note(_AS_WRITTEN)
    return found


def _name_tool(tool: Tool, nodes: Mapping[int, Node]) -> None:
    if (node := nodes.get(tool.position)) is None:
        return
    node.label, node.kind, node.hint = tool.name, TOOL, first_words(tool.description)
    _unwrap(node, [child for child in node.children if child.label in ("function", "custom")])
    _fold(node, ("name", "type"))
    for _, schema, location in tool.each_parameter():
        if parameter := nodes.get(location.position):
            described = schema.get("description") if isinstance(schema, dict) else None
            parameter.kind, parameter.hint = PARAMETER, first_words(str(described or ""))
            if parameter.end - parameter.start < _SMALL_PARAMETER and not any(
                c.children for c in parameter.children
            ):
                parameter.children = ()
    if tool.parameters and (schema_node := nodes.get(tool.schema_location.position)):
        _fold(schema_node, ("type",))
        _unwrap(schema_node, _holders(schema_node, PARAMETER))


def _name_message(message: Message, nodes: Mapping[int, Node]) -> None:
    if (node := nodes.get(message.position)) is None:
        return
    for block in message.blocks:
        if (part := nodes.get(block.location.position)) and part is not node:
            part.label, part.kind = _block_label(block), BLOCK
            part.hint = first_words(block.call.text if block.call else block.text)
            _keep_only_prose(part)
    node.label, node.kind = _message_label(message), MESSAGE
    node.hint = next((first_words(block.text) for block in message.blocks if block.text), "")
    _fold(node, ("role", "type", "name", "tool_call_id", "tool_use_id", "call_id"))
    _unwrap(node, _holders(node, BLOCK))
    if len(node.children) == 1 and node.children[0].kind == BLOCK:
        node.children = node.children[0].children


def _name_holder_of_results(node: Node) -> None:
    """One message of Anthropic or Gemini can hold several tool results, each read as a message."""
    if node.kind == ITEM and node.hint == "user" and _holders(node, MESSAGE):
        node.label, node.kind, node.hint = "user", MESSAGE, ""
        _fold(node, ("role",))
    if node.kind == MESSAGE:
        _unwrap(node, _holders(node, MESSAGE))


def _message_label(message: Message) -> str:
    role = "result" if message.role in RESULT_ROLES else message.role
    return f"{role} {message.name}" if message.name else role


def _block_label(block: ContentBlock) -> str:
    if block.call:
        return f"call {block.call.name}"
    return block.media.kind if block.media else block.label or block.kind.value


def _keep_only_prose(block: Node) -> None:
    """A block's own keys get no rows. The outline of a long text in it stays."""
    if not isinstance(block.target.value, str):
        texts = [c for c in block.children if c.target and isinstance(c.target.value, str)]
        block.children = next((text.children for text in texts if text.children), ())


def _holders(node: Node, kind: str) -> list[Node]:
    """The node's children that only serve to hold nodes of a kind, such as `content`."""
    return [c for c in node.children if c.kind != kind and any(n.kind == kind for n in c.children)]


def _unwrap(node: Node, wrappers: Collection[Node]) -> None:
    """Put the children of these children in their place."""
    node.children = [
        inner
        for child in node.children
        for inner in (child.children if child in wrappers and child.children else [child])
    ]


def _fold(node: Node, keys: Collection[str]) -> None:
    """Give no rows to these keys. They are counted with the node's syntax."""
    node.children = [c for c in node.children if c.children or c.kind != KEY or c.label not in keys]
