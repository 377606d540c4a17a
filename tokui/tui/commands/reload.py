"""Following the open file when another program changes it."""

from collections.abc import Callable
from functools import partial
from threading import Event, Thread

from tokui.errors import InputError, TokuiError
from tokui.text.editing.document import Document
from tokui.text.io.files import Origin, changed_on_disk, is_deleted, stamp_on_disk
from tokui.tui.commands import Commands
from tokui.tui.dialogs.basic import Question
from tokui.tui.state.workspace import Snapshot

_INTERVAL = 0.5  # seconds between two looks at the file
_SETTLE = 0.1  # seconds that the other program gets to finish writing


class ReloadCommands(Commands):
    """Loads a changed file again. It never replaces unsaved edits unless the user asks."""

    def follow_file(self) -> None:
        """Load the file again if it has changed, or say why it was not loaded."""
        document, revision = self.workspace.document, self.workspace.revision
        if is_deleted(document.origin):
            self.workspace.announce(partial(self._conflict, document))
        if not (changed_on_disk(document.origin) and (path := document.origin.path)):
            return

        def read(content: tuple[str, Origin]) -> None:
            if revision != self.workspace.revision:
                self.follow_file()
            elif content[1].path is None or not changed_on_disk(document.origin):
                return
            elif not document.modified or content[0] == document.buffer.text():
                self._load(document, *content)
            else:
                self.workspace.announce(partial(self._conflict, document))

        def failed(error: TokuiError) -> None:
            def banner() -> str:
                is_stale = document is self.workspace.document and changed_on_disk(document.origin)
                cause = str(error).removeprefix(f"{path}: ")
                said = f"{path.name} changed on disk and cannot be read, so this is the old text"
                return f"{said}: {cause}" if is_stale else self._conflict(document)

            self.workspace.announce(banner)

        self.workspace.workers.start(lambda job: self.workspace.read_file(path), read, failed)

    def action_reload(self) -> None:
        document = self.workspace.document
        if (path := document.origin.path) is None:
            raise InputError("this text has no file to load again")
        text, origin = self.workspace.read_file(path)

        def compare() -> None:
            self.workspace.set_snapshot(Snapshot(f"{path.name} on disk", lambda: text))
            self.host.perform_later("diff")

        def load() -> None:
            self._load(document, text, origin)
            self.host.notify_info(f"Loaded {path.name} from disk. {undo} undoes that.")

        undo = self.host.keymap.label("undo")
        if not document.modified:
            self._load(document, text, origin)
            self.host.notify_info(f"Loaded {path.name} from disk.")
            return
        answers = {
            "Keep my edits": lambda: self.workspace.announce(None),
            "Load the file from disk": load,
            "Show the differences": compare,
        }
        about = f"You have unsaved edits in {path.name}. If you load it, {undo} brings them back."
        question = Question("Load the file again?", about, *answers)
        self.host.show_dialog(question, lambda answer: answers[answer]())

    def _load(self, document: Document, text: str, origin: Origin) -> None:
        document.rewrite_in_place(text)
        document.mark_saved(origin)

    def _conflict(self, document: Document) -> str:
        """Return the banner's text, which is empty once the conflict is over."""
        if document is not self.workspace.document:
            return ""
        label = self.host.keymap.label
        if is_deleted(document.origin):
            return (
                f"{document.name} was deleted or moved. Press `{label('save')}` to save it again."
            )
        if not (document.modified and changed_on_disk(document.origin)):
            return ""
        return (
            f"{document.name} changed on disk, and you have unsaved edits here. To choose which "
            f"to keep, press `{label('reload')}`, or `{label('palette')}` and type reload."
        )


class FileWatcher:
    """Looks at the open file twice a second, from a thread, so that an idle app stays asleep.

    Looking by name also notices a save by rename, and works on every file system.
    """

    def __init__(self, document: Callable[[], Document], on_change: Callable[[], object]) -> None:
        self._document, self._on_change = document, on_change
        self._stopped = Event()

    def start(self) -> None:
        Thread(target=self._watch, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _watch(self) -> None:
        reported: object = None
        while not self._stopped.wait(_INTERVAL):
            document = self._document()
            stamp = stamp_on_disk(document.origin)
            state = document, stamp, document.modified  # undoing all edits allows a reload
            if stamp != document.origin.stamp and state != reported:
                reported = state
                if not self._stopped.wait(_SETTLE):
                    self._on_change()
