"""Writing a file so that it is either whole or untouched."""

import contextlib
import os
import stat
from collections.abc import Iterable
from pathlib import Path

from tokui.errors import InputError, reason


def write_atomically(
    path: Path, chunks: Iterable[bytes], *, private: bool = False, keep_links: bool = False
) -> None:
    """Replace the file that `path` leads to. Keep any symlink, and who may read the file.

    With `keep_links`, the other hard links of the file get the new content too.
    """
    old = path.stat() if path.exists() else None
    if old and not stat.S_ISREG(old.st_mode):  # a device or a pipe must not be replaced
        with path.open("wb") as stream:
            stream.writelines(chunks)
        return
    target = Path(os.path.realpath(path))
    if keep_links and old and old.st_nlink > 1:
        _overwrite(target, b"".join(chunks))
        return
    temporary = target.with_name(f".tokui-{os.urandom(8).hex()}.tmp")
    mode = 0o600 if private or old else 0o666
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        if old and not private:
            _copy_access(target, temporary, old)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def _overwrite(target: Path, data: bytes) -> None:
    """Write into the file itself. Until that is done, a whole copy of `data` stands beside it."""
    copy = target.with_name(f"{target.name[:50]}.{os.urandom(4).hex()}.saved")
    with target.open("r+b", buffering=0) as file:
        old = file.read()

        def fill(content: bytes) -> None:
            file.seek(0)
            while file.tell() < len(content):
                file.write(content[file.tell() :])
            file.truncate()
            os.fsync(file.fileno())

        write_atomically(copy, [data], private=True)
        try:
            fill(data)
        except OSError as error:
            try:
                fill(old)
            except OSError:
                cause = f"{target} was saved only in part: {reason(error)}"
                raise InputError(cause, cure=f"the whole text is in {copy}") from error
            copy.unlink()
            raise
    copy.unlink()


def _copy_access(source: Path, target: Path, status: os.stat_result) -> None:
    """Copy the owner, the mode, and on Linux the ACL and the other extended attributes."""
    import shutil

    with contextlib.suppress(OSError, AttributeError):  # not every system or user can do this
        os.chown(target, status.st_uid, status.st_gid)
    with contextlib.suppress(OSError, AttributeError):  # a new file takes its folder's default ACL
        os.removexattr(target, "system.posix_acl_access")
    shutil.copystat(source, target)
    os.utime(target)
