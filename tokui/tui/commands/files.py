"""Opening, saving and leaving documents, so that no text is lost on the way."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from tokui.text.editing.document import Document
from tokui.text.io.files import (
    ChangedOnDiskError,
    Origin,
    changed_on_disk,
    is_deleted,
    new_file,
    save_file,
)
from tokui.text.utf8 import well_formed
from tokui.tui.commands import Commands
from tokui.tui.commands.drafts import DraftCommands
from tokui.tui.dialogs.basic import Question
from tokui.tui.dialogs.paths import ask_path
from tokui.tui.host import Host
from tokui.tui.state.workers import Step


class FileCommands(Commands):
    """Opening, saving and leaving documents."""

    def __init__(self, host: Host, exit: Step) -> None:
        super().__init__(host)
        self._exit = exit
        self.drafts = DraftCommands(host, self.leave)

    def action_quit(self) -> None:
        # With drafts off, scratch text that vanishes at the end is what the user asked for.
        self.leave(
            lambda: self.workspace.workers.after_vital(self._exit),
            may_lose_scratch=not self.workspace.autosaver.enabled,
        )

    def action_new(self) -> None:
        self.leave(lambda: self.workspace.replace_document(Document()))

    def action_new_file(self) -> None:
        def start(path: Path) -> None:
            if os.path.lexists(path):
                self.open(path)
            else:
                document = Document("", new_file(path))
                self.leave(lambda: self._show(document))

        ask_path(self.host, "New file", start, new=True)

    def action_open(self) -> None:
        ask_path(self.host, "Open", self.open)

    def open(self, path: Path, then: Step = lambda: None) -> None:
        self.workspace.read_file(path)  # a file that cannot be read fails before any question
        self.leave(lambda: self._show(Document(*self.workspace.read_file(path)), then))

    def _show(self, document: Document, then: Step = lambda: None) -> None:
        self.workspace.replace_document(document)
        then()
        self.after_open()

    def after_open(self) -> None:
        """Offer the draft of a text that was just opened."""
        self.drafts.offer_draft()
        document = self.workspace.document
        if document.origin.path is None:
            self.workspace.autosaver.touch(document)

    def action_save(self, then: Step = lambda: None) -> None:
        document = self.workspace.document
        path = document.origin.path
        if path is None:
            self.action_save_as(then)
        elif document.modified or changed_on_disk(document.origin) or not path.exists():
            self._save(document.origin, then)
        else:
            self.host.notify_info(f"Saved {path.name}. Nothing had changed.")
            then()

    def action_save_as(self, then: Step = lambda: None) -> None:
        origin = self.workspace.document.origin

        def save(path: Path) -> None:
            self._save(
                origin if path == origin.path else replace(origin, path=path, stamp=None), then
            )

        name = os.path.relpath(origin.path) if origin.path and origin.path.parent.exists() else ""
        ask_path(self.host, "Save as", save, name, new=True)

    def action_save_as_utf8(self) -> None:
        origin = replace(self.workspace.document.origin, charset="utf-8", bom=False)
        if origin.path:
            self._save(origin, lambda: None)
        else:
            ask_path(
                self.host, "Save as", lambda path: self._save(Origin(path), lambda: None), new=True
            )

    def show_sample(self, text: str, banner: Callable[[], str]) -> None:
        """Set the user's document aside, untouched, and show another."""
        if self.workspace.parked:
            self.leave_sample(lambda: self.show_sample(text, banner))
        else:
            self.workspace.park_document(Document(text))
            self.workspace.announce(banner)

    def leave_sample(self, then: Step = lambda: None) -> None:
        def restore() -> None:
            self.workspace.restore_document()
            then()

        self._settle(restore, may_lose_scratch=False)

    def leave(self, then: Step, *, may_lose_scratch: bool = False) -> None:
        """Go on once the user's text is saved, kept as a draft, or given up."""
        if self.workspace.parked:
            self.leave_sample(lambda: self._settle(then, may_lose_scratch))
        else:
            self._settle(then, may_lose_scratch)

    def _settle(self, then: Step, may_lose_scratch: bool) -> None:
        document = self.workspace.document
        is_safe = not document.origin.path and (
            self.workspace.autosaver.flush() or may_lose_scratch or not len(document.buffer)
        )
        deleted = is_deleted(document.origin)
        if is_safe or not (document.modified or deleted):
            then()
            return

        def answered(answer: str) -> None:
            if answer == "Save":
                self.action_save(then)
            elif answer == "Discard":
                self.workspace.autosaver.discard(document)
                then()

        about = f"{document.name} {'is no longer on disk' if deleted else 'has unsaved changes'}."
        self.host.show_dialog(Question("Save first?", about, "Save", "Discard", "Cancel"), answered)

    def _save(self, origin: Origin, then: Step, *, overwrite: bool = False) -> None:
        document = self.workspace.document
        pieces = document.buffer.snapshot(0, len(document.buffer))
        try:
            document.mark_saved(save_file(pieces, origin, overwrite=overwrite))
        except ChangedOnDiskError as error:
            answers = {
                "Cancel": lambda: None,
                "Overwrite": lambda: self._save(origin, then, overwrite=True),
                "Save under another name": lambda: self.action_save_as(then),
            }
            question = Question("Overwrite the file?", f"{error}.", *answers)
            self.host.show_dialog(question, lambda answer: answers[answer]())
            return
        self.workspace.autosaver.discard(document)
        self.host.notify_info(f"Saved {document.name}.")
        if any(well_formed(piece) != piece for piece in pieces):
            self.host.notify_error(
                "The file holds bytes that are not UTF-8. To open it again, you need --charset."
            )
        then()
