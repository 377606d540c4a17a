"""Post JSON to a counting service that tokui reaches without its SDK."""

from collections.abc import Mapping

from tokui.chat.remote.base import RemoteCounter
from tokui.chat.request import Json, compact
from tokui.settings import Settings
from tokui.text.utf8 import well_formed


def post_json(
    counter: RemoteCounter, path: str, body: Json, headers: Mapping[str, str], settings: Settings
) -> Json:
    """Return the reply's JSON. No redirect is followed, so only the named host gets the text."""
    import requests

    try:
        response = requests.post(
            counter.url + path,
            data=well_formed(compact(body)).encode(),
            headers={"Content-Type": "application/json", **headers},
            auth=lambda prepared: prepared,  # or a .netrc file would replace the key
            timeout=settings.timeout,
            allow_redirects=False,
        )
    except requests.Timeout as error:
        raise counter.timed_out(settings) from error
    except requests.ConnectionError as error:
        raise counter.unreachable() from error
    except (requests.RequestException, ValueError) as error:
        raise counter.malformed(error) from error
    try:
        reply = response.json()
    except (ValueError, RecursionError):
        reply = None
    if response.status_code != 200:
        raise counter.refusal(response.status_code, reply, response.headers)
    return reply if isinstance(reply, dict) else {}
