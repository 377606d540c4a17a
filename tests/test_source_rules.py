"""Rules for the source as a whole, which no linter here checks."""

import ast
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import tokui

TOP = Path(tokui.__file__).parent
TREES = {path: ast.parse(path.read_text("utf-8")) for path in sorted(TOP.rglob("*.py"))}


def module_name(path):
    return ".".join(path.relative_to(TOP.parent).with_suffix("").parts).removesuffix(".__init__")


def public_classes():
    for path, tree in TREES.items():
        for node in tree.body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                yield module_name(path), node


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and under TYPE_CHECKING count too."""
    graph = {module_name(path): set() for path in TREES}
    for path, tree in TREES.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    inner = f"{node.module}.{alias.name}"
                    graph[module_name(path)].add(inner if inner in graph else node.module)
            elif isinstance(node, ast.Import):
                graph[module_name(path)].update(alias.name for alias in node.names)
    assert set(graph) <= set(TopologicalSorter(graph).static_order())


def test_a_library_is_imported_before_its_parts():
    """If one thread imports `tiktoken.model` while another imports `tiktoken`, either can fail."""
    at_the_start = {"tokui", "rich", "textual", "click", *sys.stdlib_module_names}
    for path, tree in TREES.items():
        for scope in ast.walk(tree):
            if isinstance(scope, ast.Module | ast.FunctionDef):
                known = set(at_the_start)
                for node in scope.body:
                    if isinstance(node, ast.Import | ast.ImportFrom):
                        name = getattr(node, "module", node.names[0].name)
                        known.add(name)
                        assert name.partition(".")[0] in known, f"{path} imports {name}"


def test_every_public_class_has_a_docstring():
    bare = [f"{module}.{n.name}" for module, n in public_classes() if not ast.get_docstring(n)]
    assert not bare, ", ".join(bare)


def test_no_two_public_types_share_a_name():
    names = [node.name for _, node in public_classes()]
    for tree in TREES.values():  # aliases, such as `Row = tuple[Segment, ...]`
        targets = (node.targets[0] for node in tree.body if isinstance(node, ast.Assign))
        aliases = (target.id for target in targets if isinstance(target, ast.Name))
        names += [name for name in aliases if name[0].isupper() and not name.isupper()]
    names.remove("Encoding")  # the released `tokui.Encoding` wraps the internal one
    doubled = [name for name, count in Counter(names).items() if count > 1]
    assert not doubled, ", ".join(doubled)
