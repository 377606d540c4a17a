"""Short ways to make and read outlines in tests."""

from tests.vocabularies import encoding
from tokui.analysis.outline.text import outline_text
from tokui.analysis.outline.tree import UNNAMED, walk
from tokui.analysis.requests import RequestMeter
from tokui.settings import load_settings

PROMPT = """\
You answer questions about orders.

# How you work

Read the whole question first.

## Planning

Write a short plan before you call a tool, and follow it step by step.

If the plan fails, say which step failed, and why you think that it did.

## Testing

```sh
# run this before you answer
make test
```

<examples>
<example>
Where is my parcel?
</example>
<example>
Où est mon colis ? 🚀
</example>
</examples>

# Tools

Use the search tool for orders.
"""


def outline(text, name="", tokenizer="o200k_base"):
    return outline_text(text, encoding(tokenizer), name)


def meter(tokenizer="o200k_base"):
    return RequestMeter(lambda request: encoding(tokenizer), load_settings())


def request_outline(text, tokenizer="o200k_base"):
    return outline_text(text, encoding(tokenizer), "", meter(tokenizer))


def names(node):
    """The named nodes under a node: a label, or a label with the names under it."""
    named = [(child.label, names(child)) for child in node.children if child.kind not in UNNAMED]
    return [(label, under) if under else label for label, under in named]


def labels(node):
    return [child.label for child in node.children]


def find(tree, label):
    return next(node for node in walk(tree.root) if node.label == label)


def assert_adds_up(root):
    for node in walk(root):
        assert node.tokens >= 0
        assert not node.children or node.tokens == sum(child.tokens for child in node.children)
