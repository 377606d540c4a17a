"""What the Outline view shows, and the user's place in its tree."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text

from tokui.analysis.outline.rows import OpenNodes, TreeRow, TreeRows, open_to_depth, open_to_fit
from tokui.analysis.outline.tree import MAX_DEPTH, Excerpt, LazyLeaves, Node, Outline
from tokui.encodings.base import Encoding
from tokui.errors import InputError, TokuiError
from tokui.progress import stop_if_cancelled
from tokui.tui.host import Host

if TYPE_CHECKING:
    from tokui.chat.report import ChatReport

Hint = tuple[str, str]  # the ids of one or two actions, and a word for them


class TreeCursor:
    """The user's place in a tree. It stays on the same node when the tree is made again."""

    def __init__(self) -> None:
        self.chosen = 0
        self.root = Node("", 0)
        self._largest_first = False
        self._opened: OpenNodes = {}
        self._is_users = False  # once the user has moved, no node is opened for them
        self._keeps_node = False
        self.rows = TreeRows(self.root, self._opened)

    @property
    def row(self) -> TreeRow | None:
        return self.rows[self.chosen] if len(self.rows) else None

    def show(self, root: Node, room: int | None, *, largest_first: bool = False) -> None:
        """Take a new tree. `room` is the number of rows to fill by opening nodes, if any."""
        row = self.row if self._keeps_node else None
        self.root, self._largest_first = root, largest_first
        if room is not None and not self._is_users:
            self._opened = open_to_fit(root, room, strict=root.kind == "savings")
        self._list()
        found = self.rows.find(row.path) if row else None
        self._choose(self.chosen if found is None else found)

    def choose(self, number: int) -> None:
        self._is_users = self._keeps_node = True
        self._choose(number)

    def go_to_top(self) -> None:
        """Choose the first row, and stay on it when the rows change places."""
        self.chosen, self._keeps_node = 0, False

    def choose_position(self, position: int, *, opens: bool = False) -> None:
        """Choose the deepest row in sight that holds a position. `opens` brings any into sight."""
        position = min(position, self.root.end - 1)
        path, node, opened = [], self.root, self._opened
        while child := next((c for c in node.children if c.start <= position < c.end), None):
            path.append(child.identity)
            if child.identity not in opened and not (opens and child.children):
                break
            node, opened = child, opened.setdefault(child.identity, {})
        if opens:
            self._changed()
        if path and (found := self.rows.find(path)) is not None:
            self._choose(found)
            self._keeps_node = True

    def toggle(self) -> None:
        """Open the chosen node, or close it."""
        if (row := self.row) and row.node.children:
            siblings = self._opened
            for ancestor in row.ancestors:
                siblings = siblings[ancestor.identity]
            if siblings.pop(row.node.identity, None) is None:
                siblings[row.node.identity] = {}
            self._changed()

    def open_all(self, is_open: bool | None) -> None:
        """Open or close every node. With None, close them if any is open, or else open one."""
        row = self.row
        if is_open is None and not self._opened:
            self.toggle()
        elif row:
            self._opened = open_to_depth(self.root, MAX_DEPTH + 1) if is_open else {}
            self._changed()
            found = self.rows.find(row.path if is_open else row.path[:1])
            self._choose(self.chosen if found is None else found)

    def find(self, query: str) -> tuple[int, TreeRow] | None:
        """The next row with these letters, in sight or not, and its number if all were open."""
        opened = open_to_depth(self.root, MAX_DEPTH + 1)
        rows, query = TreeRows(self.root, opened, largest_first=self._largest_first), query.lower()
        at = rows.find(self.row.path) if self.row else None
        after = (self.chosen if at is None else at) + 1
        for number in chain(range(after, len(rows)), range(min(after, len(rows)))):
            stop_if_cancelled()
            node = (row := rows[number]).node
            if query in f"{node.label}\n{node.hint}\n{node.mark}".lower():
                return number, row
        return None

    def reveal(self, number: int, row: TreeRow) -> None:
        """Open the nodes above a row that was found, and choose it."""
        opened = self._opened
        for ancestor in row.ancestors:
            opened = opened.setdefault(ancestor.identity, {})
        self._changed()
        found = self.rows.find(row.path)
        self._choose(number if found is None else found)

    def go_in(self) -> None:
        """Open the chosen node, or if it is open, go to its first child."""
        if self.row and self.row.is_open:
            self.choose(self.chosen + 1)
        else:
            self.toggle()

    def go_out(self) -> None:
        """Close the chosen node, or if it is closed, go to its parent."""
        if (row := self.row) and row.is_open:
            self.toggle()
        elif row and row.ancestors:
            self.choose(self.rows.find(row.path[:-1]) or 0)

    def _changed(self) -> None:
        self._is_users = self._keeps_node = True
        self._list()

    def _choose(self, number: int) -> None:
        self.chosen = max(min(number, len(self.rows) - 1), 0)

    def _list(self) -> None:
        self.rows = TreeRows(self.root, self._opened, largest_first=self._largest_first)


class Subject(ABC):
    """Keeps the outline of one input up to date, with the user's place in it."""

    def __init__(self, host: Host, on_outline: Callable[[], None]) -> None:
        self.host, self.workspace = host, host.workspace
        self.outline: Outline | None = None
        self.cursor = TreeCursor()
        self.left_out: frozenset[Hashable] = frozenset()
        self.top = 0  # the first row in sight
        self.room = 0  # how many rows fit
        self._on_outline = on_outline

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def is_current(self) -> bool:
        """Whether a key can act on the outline that is shown."""

    @property
    @abstractmethod
    def error(self) -> TokuiError | None: ...

    @property
    def report(self) -> "ChatReport | None":
        """The request that the chosen row is in, if the document is a request."""
        return None

    @abstractmethod
    def catch_up(self, encoding: Encoding) -> None:
        """Start the work that the present state calls for."""

    @abstractmethod
    def header(self, outline: Outline, width: int) -> Sequence[Text]: ...

    @abstractmethod
    def activity(self) -> str:
        """What is being worked on, or nothing."""

    @abstractmethod
    def hints(self) -> list[Hint]:
        """The keys to name on the frame, the most useful first."""

    @abstractmethod
    def go(self) -> None:
        """Act on the chosen row, as Enter does."""

    @abstractmethod
    def edit(self) -> None:
        """Show the chosen row in the editor."""

    @abstractmethod
    def sort(self) -> str:
        """Change to the next order, and return its name."""

    def warnings(self, outline: Outline) -> Sequence[str]:
        return outline.errors

    def trial(self, outline: Outline) -> Text:
        """The total without the parts that are left out, if there are any."""
        return Text()

    def details(self) -> Sequence[Text]:
        """Facts that go above the list of notes."""
        return ()

    def reader(self, node: Node) -> Callable[[], Excerpt | Path | None]:
        """A function, safe in any thread, that gives a node's text."""
        return lambda: None

    def search(self, query: str) -> bool:
        """Choose the next row that has these letters. Return False if there is none."""
        if isinstance(self.cursor.root.children, LazyLeaves):  # it can have millions of rows

            def take(found: tuple[int, TreeRow] | None) -> None:
                if found is None:
                    raise InputError(f"no row has “{query}”")
                self.cursor.reveal(*found)

            self.workspace.workers.start(lambda job: self.cursor.find(query), take)
            return True
        if found := self.cursor.find(query):
            self.cursor.reveal(*found)
        return found is not None

    def moved(self) -> None:  # noqa: B027 (most subjects do nothing)
        """The user chose another row."""
