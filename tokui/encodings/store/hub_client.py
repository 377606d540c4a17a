"""Fetch a Hub repository's files, from huggingface_hub's cache or from the Hub. Nothing is run.

`hf_hub_download` is not used: it has no limit on a file's size, and it refuses a mirror that does
not send the Hub's own headers.
"""

import os
from dataclasses import dataclass

from tokui.encodings.formats.reading import read_bytes
from tokui.encodings.store.download import DownloadError, download, reply_headers
from tokui.encodings.store.hub import HubSource, cached_commit, cached_folder, is_known_absent
from tokui.errors import UnavailableError
from tokui.progress import Progress
from tokui.settings import Settings

_NO_IMPLICIT_TOKEN = "HF_HUB_DISABLE_IMPLICIT_TOKEN"
_COMMIT = "X-Repo-Commit"
_LONGEST_REASON = 300


@dataclass(slots=True)
class HubClient:
    """Fetches the files of one source. After one download fails, it tries only the cache."""

    source: HubSource
    settings: Settings
    progress: Progress | None = None
    failure: DownloadError | None = None  # why no more requests are made
    commit: str | None = None  # of the first file that was fetched; empty if it is not known
    has_downloaded: bool = False

    def fetch(self, filename: str) -> bytes | None:
        """Return a file's bytes, or None if the repository does not have it."""
        folder = cached_folder(self.source)
        if folder and os.path.isfile(folder / filename):  # noqa: PTH113
            self.commit = self.commit or cached_commit(self.source)
            return read_bytes(folder / filename)
        if is_known_absent(self.source, filename):
            return None
        if self.failure:
            raise self.failure
        try:
            return self._download(filename)
        except DownloadError as error:
            code = error.headers.get("X-Error-Code")
            if error.status == 404 and code not in ("RepoNotFound", "RevisionNotFound"):
                return None
            # S3 answers 403 for a missing file. That says nothing sure, so the next file is tried.
            if error.status != 403 or not self.has_downloaded:
                self.failure = error
            raise

    def _download(self, filename: str) -> bytes:
        if self.settings.offline:
            raise DownloadError("tokui is offline")
        switch = "HF_HUB_OFFLINE" if os.environ.get("HF_HUB_OFFLINE") else "TRANSFORMERS_OFFLINE"
        if _is_set(switch):
            raise DownloadError(f"{switch} is set")
        from huggingface_hub import hf_hub_url

        source, token = self.source, _token()
        url = hf_hub_url(
            source.repository,
            filename,
            subfolder=source.subfolder,
            revision=source.revision,
            endpoint=os.environ.get("HF_ENDPOINT", "").rstrip("/") or None,
        )
        headers = {"Authorization": f"Bearer {token}"} if token else None
        reply = download(url, str(source), self.settings, self.progress, headers)
        self.has_downloaded = True
        if self.commit is None:  # some mirrors name the commit only in reply to a HEAD request
            self.commit = reply.headers.get(_COMMIT) or reply_headers(url, headers).get(_COMMIT, "")
        return reply.data


def can_ask_for_gated(settings: Settings) -> bool:
    """Whether a request for a gated repository can succeed. It needs a token or a mirror."""
    return not settings.offline and bool(os.environ.get("HF_ENDPOINT") or _token())


def how_to_get_access(source: HubSource) -> str:
    login = "run `hf auth login` or set HF_TOKEN"
    if _is_set(_NO_IMPLICIT_TOKEN):
        login += f", and unset {_NO_IMPLICIT_TOKEN}, which stops tokui from sending your token"
    return (
        f"{login}; if it is gated, accept its terms at https://huggingface.co/{source.repository}"
    )


def explain_failure(error: DownloadError, source: HubSource, state: str) -> UnavailableError:
    """Turn a failed download into a message that has the Hub's own reason, and a cure."""
    answer = error.cause
    if reason := error.headers.get("X-Error-Message"):
        answer += f": {reason[:_LONGEST_REASON]}"
    if error.status in (401, 403):
        return UnavailableError(
            f"{source} is gated, private or misspelled, or your token is not valid ({answer})",
            cure=how_to_get_access(source),
        )
    if error.status == 429:
        wait = error.headers.get("Retry-After", "")
        when = f"in {wait} seconds" if wait.isdecimal() else "later"
        return UnavailableError(
            f"the Hub refuses more requests for now ({answer})", cure=f"try again {when}"
        )
    if error.status and error.status >= 500:
        return UnavailableError(
            f"the Hub failed to send {source} ({answer})", cure="try again later"
        )
    if error.status == 404:
        return UnavailableError(f"the Hub does not have {source} ({answer})")
    return UnavailableError(
        f"{source} {state}, and {answer}",
        cure="fetch it when you are online, or give -e the path of a copy",
    )


def _token() -> str | None:
    from huggingface_hub import get_token

    return None if _is_set(_NO_IMPLICIT_TOKEN) else get_token()


def _is_set(variable: str) -> bool:
    return os.environ.get(variable, "").upper() in ("1", "ON", "YES", "TRUE")
