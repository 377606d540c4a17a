"""Which tree the Outline shows, and the keys that wait until it is up to date."""

from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING

from tokui.errors import InputError
from tokui.tui.host import Host
from tokui.tui.state.browser import Browsed
from tokui.tui.views.outline.path import PathSubject
from tokui.tui.views.outline.request import RequestKeys
from tokui.tui.views.outline.subject import Subject

if TYPE_CHECKING:
    from tokui.chat.report import ChatReport
    from tokui.tui.views.outline.document import DocumentSubject
    from tokui.tui.views.outline.savings import Found, SavingsSubject


class SubjectChooser:
    """Keeps the trees of the document, of its savings, and of a folder, a log or a dataset."""

    def __init__(self, host: Host, catch_up_view: Callable[[], None]) -> None:
        self.host, self.workspace, self._catch_up_view = host, host.workspace, catch_up_view
        self.keys, self.mode = RequestKeys(host, self._with_report), ""
        self._documents: list[SavingsSubject] = []  # of the open one, and of the one set aside
        self._paths: dict[Browsed, PathSubject] = {}
        self._waiting: deque[tuple[Callable[[], object], Subject | None]] = deque()

    @property
    def shown(self) -> Subject:
        browser = self.workspace.browser
        if browser.browsed and browser.hides(self.workspace.document):
            if browser.browsed not in self._paths:
                self._paths = {
                    key: kept for key, kept in self._paths.items() if key == browser.outer
                }
                subject = PathSubject(self.host, self._run_waiting, browser.browsed)
                self._paths[browser.browsed] = subject
            return self._paths[browser.browsed]
        return self.savings if self.mode == "savings" else self.savings.parts

    @property
    def savings(self) -> "SavingsSubject":
        """The savings of the open document, and with them its parts."""
        workspace = self.workspace
        for subject in self._documents:
            if subject.parts.document is workspace.document:
                return subject
        # Imported late: their parsers are slow to load, and a folder's tree does not need them.
        from tokui.tui.views.outline.document import DocumentSubject
        from tokui.tui.views.outline.savings import SavingsSubject

        parts = DocumentSubject(self.host, self._run_waiting, self.keys)
        parts.wraps_text = self.mode == "chat"
        kept = [each for each in self._documents if each.parts.document is workspace.parked]
        self._documents = [*kept, SavingsSubject(self.host, self._run_waiting, parts)]
        return self._documents[-1]

    @property
    def worker(self) -> Subject:
        """The subject whose work the screen needs. A document's savings bring its parts along."""
        return self.shown if isinstance(self.shown, PathSubject) else self.savings

    @property
    def found(self) -> "Found | None":
        """The savings, if they were found in the version of the document that is shown."""
        found = None if isinstance(self.shown, PathSubject) else self.savings.found
        return found if found and found.version is self.savings.parts.version else None

    def enter(self, mode: str) -> None:
        """In the mode `chat`, plain text is one user message. `savings` lists the fixes by rule."""
        self.mode = mode
        self.workspace.browser.set_entered(None)
        if not isinstance(self.shown, PathSubject):
            self.savings.parts.wraps_text = mode == "chat"
            self.savings.parts.seeks_request = True
        self.set_layers()

    def catch_up(self) -> None:
        if encoding := self.workspace.encoding:
            self.worker.catch_up(encoding)
        if self.shown.error or self.workspace.focus.pane != "outline":
            self._waiting.clear()
        self.set_layers()

    def of_document(self) -> "SavingsSubject":
        if isinstance(self.shown, PathSubject):
            raise InputError("this key works only in a text", cure="open one first")
        return self.savings

    def parts(self) -> "DocumentSubject":
        if (parts := self.of_document().parts) is not self.shown:
            key = self.host.keymap.label("outline_savings")
            raise InputError("this key is for the tree of parts", cure=f"{key} goes back to it")
        return parts

    def of_path(self) -> PathSubject:
        if not isinstance(subject := self.shown, PathSubject):
            raise InputError("this key is for a folder, a log or a dataset")
        return subject

    def _with_report(self, step: Callable[["ChatReport"], None]) -> None:
        def run() -> None:
            if (report := self.shown.report) is None:
                raise InputError("this key is for a request")
            step(report)

        if self.shown.error and self.shown.is_current:
            raise self.shown.error
        self.when_current(run)

    def set_layers(self) -> None:
        """Decide whose keys come first. The keys of a request share letters with the others."""
        subject, layers = self.shown, ("outline", "chat")
        is_request = self.mode == "chat" or subject.report is not None
        if isinstance(subject, PathSubject):
            pass
        elif self.mode == "savings":
            layers = "savings", "outline"
        elif is_request and not (subject.left_out or self._has_trial_waiting):
            layers = "chat", "outline"
        self.workspace.set_layers(layers)

    @property
    def _has_trial_waiting(self) -> bool:
        return any(step == self.savings.parts.leave_out for step, _ in self._waiting)

    def when_current(self, step: Callable[[], object], needs: Subject | None = None) -> None:
        """Run a key's step on a tree that is up to date, after the keys before it."""
        self._waiting.append((step, needs))
        self._run_waiting()

    def _run_waiting(self) -> None:
        while self._waiting and self.workspace.focus.view == "outline":
            self._catch_up_view()
            subject = (self._waiting and self._waiting[0][1]) or self.shown
            if not (self._waiting and subject.outline and subject.is_current):
                return
            self._waiting.popleft()[0]()
            self.set_layers()
