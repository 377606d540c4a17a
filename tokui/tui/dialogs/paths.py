"""Asking for a file's path, with completion."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

from rich.text import Text

from tokui.atomic import write_atomically
from tokui.errors import InputError, reason
from tokui.text.io.files import require_regular_file
from tokui.text.standins import harmless, visible
from tokui.tui.dialogs.basic import Picker, PickerItem, Question
from tokui.tui.host import Host
from tokui.tui.state.workers import Job

_LISTED = 200


def ask_path(
    host: Host,
    title: str,
    then: Callable[[Path], object],
    value: str = "",
    *,
    new: bool = False,
    folders: bool = False,
) -> None:
    """Ask for a path, and call `then` with it.

    For a `new` file, what is typed comes first even if it is the start of another name. With
    `folders`, Enter on a folder that is typed in full chooses it.
    """

    real = {harmless(value): value}  # the names that the field can show only with stand-ins

    def choices(typed: str) -> list[PickerItem]:
        typed = real.get(typed, typed)
        near = _completions(typed)
        real.update((harmless(name), name) for name in near)
        as_typed = typed and not typed.endswith(os.sep) and (new or not near or typed in near)
        as_typed = as_typed or (folders and typed and os.path.isdir(_path(typed)))  # noqa: PTH112
        names = dict.fromkeys([*([typed] if as_typed else []), *near])
        return [PickerItem(name, Text(f" {visible(name)}")) for name in names]

    def chosen(name: str) -> None:
        is_chosen = folders and name == picker.field.value
        if os.path.isdir(_path(name)) and not is_chosen:  # noqa: PTH112
            ask_path(host, title, then, name.rstrip(os.sep) + os.sep, new=new, folders=folders)
        elif new and not os.path.isdir(_path(name).parent):  # noqa: PTH112
            host.notify_error(f"there is no folder {_path(name).parent}")
            ask_path(host, title, then, name, new=new)
        else:
            then(_path(name).absolute())

    picker = Picker(
        title,
        choices,
        placeholder="A path",
        value=value,
        hint="tab complete",
        on_tab=lambda name: name,
    )
    host.show_dialog(picker, chosen)


def ask_to_write(
    host: Host,
    title: str,
    name: str,
    content: Callable[[], bytes],
    done: Callable[[Path], object] | None = None,
) -> None:
    """Ask for a path, and write `content()` to it in the background. Ask before replacing."""

    def write(path: Path) -> None:
        def work(job: Job) -> None:
            try:
                write_atomically(path, [content()], keep_links=True)
            except OSError as error:
                raise InputError(f"{path} was not written: {reason(error)}") from error

        host.workspace.workers.start(
            work, lambda _: done(path) if done else host.notify_info(f"Wrote {path}."), vital=True
        )

    def confirm(path: Path) -> None:
        require_regular_file(path)
        if not os.path.lexists(path):
            write(path)
            return
        question = Question("Replace the file?", f"{path} exists.", "Cancel", "Replace")
        host.show_dialog(question, lambda answer: write(path) if answer == "Replace" else None)

    ask_path(host, title, confirm, name, new=True)


def _path(typed: str) -> Path:
    """Read a typed path. A terminal puts quotes around a file that is dropped on it."""
    bare = typed.strip()
    quoted = len(bare) > 1 and bare[0] == bare[-1] and bare[0] in "'\""
    name = typed if os.path.lexists(typed) else bare[1:-1] if quoted else bare
    return Path(os.path.expanduser(name))  # noqa: PTH111


def _completions(typed: str) -> list[str]:
    folder, start = os.path.split(typed)
    names = []
    with contextlib.suppress(OSError), os.scandir(_path(folder)) as entries:
        for entry in entries:
            if entry.name.startswith(start) and (start or not entry.name.startswith(".")):
                names.append(os.path.join(folder, entry.name) + (os.sep if entry.is_dir() else ""))  # noqa: PTH118
    return sorted(names)[:_LISTED]
