"""Editing that works from any pane: undo, the clipboard, and the user's own editor."""

import asyncio
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from tokui.errors import InputError, reason
from tokui.text.clipboard import paste_locally
from tokui.text.utf8 import well_formed
from tokui.tui.commands import Commands
from tokui.tui.workspace import Snapshot


class Editing(Commands):
    _held = ""  # the last text cut or copied, exactly
    _reached_clipboard = True

    def action_undo(self) -> None:
        self.workspace.document.undo()

    def action_redo(self) -> None:
        self.workspace.document.redo()

    def action_select_all(self) -> None:
        self.workspace.document.select(0, len(self.workspace.document.buffer))

    def action_snapshot(self) -> None:
        self.workspace.snapshot = Snapshot("the snapshot", self.workspace.text_later())
        key = self.tokui.keymap.label("diff")
        self.tokui.say(f"Took a snapshot. The Diff view ({key}) shows what changes from here.")

    def action_copy(self) -> None:
        document = self.workspace.document
        if not document.selection:
            ids, leave = map(self.tokui.keymap.label, ("copy_ids", "quit"))
            self.tokui.say(f"Nothing is selected. {ids} copies ids, and {leave} quits.")
            return
        self._held, self._reached_clipboard = document.buffer.slice(*document.selection), False
        self.tokui.copying.copy_text("the selection", self._held, self._copied)

    def action_cut(self) -> None:
        self.action_copy()
        self.workspace.document.insert("")

    async def action_paste(self) -> None:
        outside = await asyncio.to_thread(paste_locally) if self._reached_clipboard else None
        if outside and outside != well_formed(self._held):
            self.tokui.desk.editor.paste(outside)
        elif self._held:
            self.workspace.document.insert(self._held)
        else:
            self.tokui.say("There is no clipboard to read here: use the terminal's own paste.")

    def action_external_editor(self) -> None:
        document = self.workspace.document
        self.tokui.files.keeper.flush()
        with tempfile.TemporaryDirectory(prefix="tokui-") as folder:
            path = Path(folder, "prompt" + (document.origin.path or Path("scratch.txt")).suffix)
            try:
                command = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "")
                if not command:
                    raise ValueError("neither is set")
                path.write_bytes(document.buffer.text().encode("utf-8", "surrogateescape"))
                self._run([*command, str(path)])
                document.rewrite(path.read_bytes().decode("utf-8", "surrogateescape"))
            except (OSError, ValueError) as error:
                cause = reason(error) if isinstance(error, OSError) else error
                raise InputError(f"$VISUAL or $EDITOR: {cause}; the text is unchanged") from error

    def _run(self, command: list[str]) -> None:
        failure: Exception | None = None
        with self.tokui.suspend():  # which would not resume the app after an exception
            try:
                if status := subprocess.call(command):
                    failure = ValueError(f"{command[0]} ended with status {status}")
            except OSError as error:
                failure = ValueError(f"{command[0]}: {reason(error)}")
        if failure:
            raise failure

    def _copied(self) -> None:
        self._reached_clipboard = True
