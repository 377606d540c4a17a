"""The local clipboard. These calls block, so they are for worker threads.

pyperclip starts its programs with no time limit, lets them write to the terminal, and does not see
them fail. So the usual programs are run here, and pyperclip serves the other systems.
"""

import os
import shutil
import subprocess
import sys

_TIMEOUT = 3  # seconds
# The variable that a program needs, its command to copy, and its command to paste.
_PROGRAMS = (
    ("WAYLAND_DISPLAY", "wl-copy", "wl-paste -n -t text"),
    ("DISPLAY", "xclip -selection c", "xclip -selection c -o"),
    ("DISPLAY", "xsel -b -i", "xsel -b -o"),
)


def copy_locally(text: str) -> bool:
    """Copy a text. Return whether it reached a clipboard that is in front of the user."""
    if _over_ssh():
        return False
    try:
        if commands := _commands():
            _run(commands[0], text.encode())
        else:
            import pyperclip

            pyperclip.copy(text)
    except Exception:  # under WSL, pyperclip raises a bare Exception
        return False
    return True


def paste_locally() -> str | None:
    if _over_ssh():
        return None
    try:
        if commands := _commands():
            return _run(commands[1]).decode()
        import pyperclip

        return str(pyperclip.paste())
    except Exception:
        return None


def tmux_blocks_copies() -> bool:
    """Whether the program runs in a tmux that does not pass its copies (OSC 52) on."""
    if not os.environ.get("TMUX"):
        return False
    try:
        return _run("tmux show-options -gv set-clipboard").strip() != b"on"
    except (OSError, subprocess.SubprocessError):
        return True  # tmux's default blocks them


def _commands() -> tuple[str, str] | None:
    for variable, copy, paste in _PROGRAMS:
        if os.environ.get(variable) and shutil.which(copy.split()[0]):
            return copy, paste
    return ("pbcopy", "pbpaste") if sys.platform == "darwin" else None


def _run(command: str, data: bytes | None = None) -> bytes:
    """Give a program some data, or else return its output."""
    return subprocess.run(
        command.split(),
        input=data or b"",
        stdout=subprocess.PIPE if data is None else subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        timeout=_TIMEOUT,
        check=True,
        start_new_session=True,  # so that the clipboard's owner outlives the terminal
    ).stdout


def _over_ssh() -> bool:
    return any(map(os.environ.get, ("SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY")))
