"""Editing that works from any pane: undo, the clipboard, and the user's own editor."""

import asyncio
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from tokui.errors import InputError, reason
from tokui.text.editing.motion import grapheme_start
from tokui.text.io.clipboard import paste_locally
from tokui.text.utf8 import well_formed
from tokui.tui.commands import Commands
from tokui.tui.dialogs.basic import Prompt
from tokui.tui.dialogs.copying import copy_text
from tokui.tui.host import Host
from tokui.tui.state.workspace import Snapshot

_PLACE = re.compile(r"([0-9]{1,12})(?::([0-9]{1,12}))?")
_WINDOWS = sys.platform == "win32"


class EditCommands(Commands):
    """Undo, the clipboard, and the user's own editor."""

    _held = ""  # the last text cut or copied, exactly
    _reached_clipboard = True

    def __init__(self, host: Host, suspend: Callable[[], AbstractContextManager[None]]) -> None:
        super().__init__(host)
        self._suspend = suspend

    def action_undo(self) -> None:
        self.workspace.document.undo()

    def action_redo(self) -> None:
        self.workspace.document.redo()

    def action_select_all(self) -> None:
        self.workspace.document.select(0, len(self.workspace.document.buffer))

    def action_snapshot(self) -> None:
        self.workspace.set_snapshot(Snapshot("the snapshot", self.workspace.text_later()))
        key = self.host.keymap.label("diff")
        self.host.notify_info(
            f"Took a snapshot. The Diff view ({key}) shows what changes from here."
        )

    def action_copy(self) -> None:
        document = self.workspace.document
        if not document.selection:
            ids, leave = map(self.host.keymap.label, ("copy_ids", "quit"))
            self.host.notify_info(f"Nothing is selected. {ids} copies ids, and {leave} quits.")
            return
        self._held, self._reached_clipboard = document.buffer.slice(*document.selection), False
        copy_text(self.host, "the selection", self._held, self._copied)

    def action_cut(self) -> None:
        self.action_copy()
        self.workspace.document.insert("")

    async def action_paste(self) -> None:
        outside = await asyncio.to_thread(paste_locally) if self._reached_clipboard else None
        if outside and outside != well_formed(self._held):
            self.workspace.document.insert(outside)
        elif self._held:
            self.workspace.document.insert(self._held)
        else:
            self.host.notify_info("tokui cannot read a clipboard here. Use the terminal's paste.")

    def action_go_to_line(self) -> None:
        def go(typed: str) -> None:
            document = self.workspace.document
            if not (place := _PLACE.fullmatch(typed.strip().replace(",", ""))):
                raise InputError(f"“{typed[:40]}” is not a line number", cure="write 12, or 12:5")
            buffer, line = document.buffer, min(int(place[1]), document.buffer.line_count) - 1
            column = max(int(place[2] or 1) - 1, 0)
            position = min(buffer.line_start(line) + column, buffer.line_end(max(line, 0)))
            document.move(grapheme_start(buffer, position))

        about = f"Type a line number from 1 to {self.workspace.document.buffer.line_count:,}."
        self.host.show_dialog(Prompt("Go to a line", about), go)

    def action_external_editor(self) -> None:
        document = self.workspace.document
        document.require_writable()
        editor = (
            os.environ.get("VISUAL")
            or os.environ.get("EDITOR")
            or ("notepad" if _WINDOWS else "vi")
        )
        self.workspace.autosaver.flush()
        with tempfile.TemporaryDirectory(prefix="tokui-") as folder:
            path = Path(folder, "prompt" + (document.origin.path or Path("scratch.txt")).suffix)
            try:
                path.write_bytes(document.buffer.text().encode("utf-8", "surrogateescape"))
                trouble = self._run([*_words(editor), str(path)])
                # Whatever its status: what the editor saved is the user's work, and undo is there.
                document.rewrite(path.read_bytes().decode("utf-8", "surrogateescape"))
            except ValueError as error:
                trouble = str(error)
        if trouble:
            raise InputError(f"$VISUAL or $EDITOR ({editor}): {trouble}")

    def _run(self, command: list[str]) -> str | None:
        """Run the editor, and return any failure. An exception would leave the app suspended."""
        handler = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is the editor's
        with self._suspend():
            try:
                status = subprocess.call(command)
                trouble = f"it ended with status {status}" if status else None
            except OSError as error:
                trouble = reason(error)
        signal.signal(signal.SIGINT, handler)
        return trouble

    def _copied(self) -> None:
        self._reached_clipboard = True


def _words(command: str) -> list[str]:
    """Split a command line. On Windows, a backslash belongs to the path."""
    if not _WINDOWS:
        return shlex.split(command)
    if os.path.isfile(command):  # noqa: PTH113 (a path with spaces, and no quotes)
        return [command]
    return [word.strip('"') for word in shlex.split(command, posix=False)]
