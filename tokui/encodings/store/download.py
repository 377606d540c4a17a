"""Download a file, through the user's proxy if there is one, and keep it in the store."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tokui.atomic import write_atomically
from tokui.errors import UnavailableError, reason
from tokui.progress import Progress, stop_if_cancelled
from tokui.settings import Settings

MAX_DOWNLOAD = 128 << 20
_CONNECT_TIMEOUT = 5


class DownloadError(UnavailableError):
    """A download failed. If the server refused it, this holds its status and headers."""

    def __init__(
        self, cause: str, status: int | None = None, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(cause)
        self.status = status
        self.headers = headers or {}


@dataclass(frozen=True, slots=True)
class Download:
    """A downloaded file, with the headers of the first reply, before any redirect."""

    data: bytes
    headers: Mapping[str, str]


def download(
    url: str,
    label: str,
    settings: Settings,
    progress: Progress | None,
    headers: Mapping[str, str] | None = None,
) -> Download:
    if settings.offline:
        raise DownloadError("tokui is offline")
    import requests

    timeout = (min(_CONNECT_TIMEOUT, settings.timeout), settings.timeout)
    host = url
    data = bytearray()
    try:
        from urllib.parse import urlsplit

        host = urlsplit(url).hostname or url
        with requests.get(url, headers=headers, stream=True, timeout=timeout) as reply:
            if (status := reply.status_code) != 200:
                raise DownloadError(f"{host} answered {status}", status, reply.headers)
            length = reply.headers.get("Content-Length", "")
            total = int(length) if length.isdecimal() else None
            for chunk in reply.iter_content(1 << 16):
                stop_if_cancelled()
                data += chunk
                if max(len(data), total or 0) > MAX_DOWNLOAD:
                    raise DownloadError(f"{host} sent more than {MAX_DOWNLOAD >> 20} MiB")
                if progress:
                    progress(label, len(data), total and max(total, len(data)))
    except requests.exceptions.ChunkedEncodingError as error:
        raise DownloadError(f"the download from {host} was cut short") from error
    except (OSError, ValueError) as error:
        problem = "timed out" if _is_timeout(error) else "cannot be reached"
        raise DownloadError(f"{host} {problem}") from error
    return Download(bytes(data), [*reply.history, reply][0].headers)


def reply_headers(url: str, headers: Mapping[str, str] | None) -> Mapping[str, str]:
    """Ask for a file's headers alone. Returns none if the request fails."""
    import requests

    try:
        return requests.head(url, headers=headers, timeout=_CONNECT_TIMEOUT).headers
    except OSError:
        return {}


def _is_timeout(error: BaseException | None) -> bool:
    """requests reports a timeout inside a file's body as a connection error that it caused."""
    while error and not isinstance(error, TimeoutError):
        error = error.__context__
    return error is not None


def store_folder(settings: Settings) -> Path:
    return settings.data_dir / "vocab"


def keep(path: Path, data: bytes) -> None:
    """Write a file into the store. Two processes may do so at once: they write the same bytes."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, [data])
    except OSError as error:
        raise UnavailableError(f"cannot store {path}: {reason(error)}") from error
