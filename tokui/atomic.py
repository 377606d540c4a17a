"""Writing a file so that it is either whole or untouched."""

import contextlib
import os
import stat
from collections.abc import Iterable
from pathlib import Path


def write_atomically(path: Path, chunks: Iterable[bytes], *, private: bool = False) -> None:
    """Replace the file that `path` leads to, keeping any symlink, its mode and its owner."""
    old = path.stat() if path.exists() else None
    if old and not stat.S_ISREG(old.st_mode):  # a device or a pipe must not be replaced
        with path.open("wb") as stream:
            stream.writelines(chunks)
        return
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".tokui-{os.urandom(8).hex()}.tmp")
    mode = 0o600 if private or old else 0o666
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        if old and not private:
            if hasattr(os, "chown"):
                with contextlib.suppress(OSError):
                    os.chown(temporary, old.st_uid, old.st_gid)
            temporary.chmod(stat.S_IMODE(old.st_mode))
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
