import gzip
import json
import sys
import zlib

import brotli
import pytest

from tests.recorder.wire import EVENTS, KEPT, WHOLE, chunks
from tokui.errors import InputError
from tokui.inputs import replies
from tokui.inputs.replies import read_reply

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PACK = {"": bytes, "gzip": gzip.compress, "zstd": zstd.compress}
PACK |= {"br": brotli.compress, "deflate": zlib.compress}


@pytest.mark.parametrize("api", KEPT)
@pytest.mark.parametrize("encoding", PACK)
def test_a_stream_and_a_whole_reply_give_the_same(api, encoding):
    for body in (json.dumps(WHOLE[api]).encode(), b": ping\n\n" + b"".join(chunks(api))):
        assert read_reply(PACK[encoding](body), encoding) == KEPT[api]


@pytest.mark.parametrize("encoding", ["", "gzip", "zstd"])
def test_gzip_and_zstd_need_no_header_and_can_be_many_frames(encoding):
    body = b"".join(map(PACK[encoding], chunks("anthropic")))
    assert read_reply(body) == read_reply(body, "gzip") == KEPT["anthropic"]


def test_geminis_stream_can_be_a_list():
    assert read_reply(json.dumps(EVENTS["gemini"])) == KEPT["gemini"]


@pytest.mark.parametrize("api", KEPT)
def test_a_stream_cut_anywhere_has_the_final_usage_or_none_or_says_so(api):
    body = b"".join(chunks(api))
    for end in range(len("event:"), len(body)):
        reply = read_reply(body[:end])
        assert reply.get("usage") in (None, KEPT[api]["usage"]) or reply["incomplete"]


def test_an_error_is_marked_and_its_words_are_not_kept():
    assert read_reply('{"error": {"message": "Incorrect key: sk-1"}}') == {"error": True}


@pytest.mark.parametrize(
    "body", [b"", b"<html>", b'{"a', b"data: {\n\ndata: {}\n\n", b"\x1f\x8bxxxxxxxx", b"[" * 10**5]
)
def test_any_other_body_is_refused(body):
    with pytest.raises(InputError, match="the body"):
        read_reply(body)


@pytest.mark.parametrize("encoding", PACK)
def test_a_body_that_unpacks_past_the_limit_is_refused(encoding, monkeypatch):
    monkeypatch.setattr(replies, "LARGEST_BODY", 1000)
    with pytest.raises(InputError, match="larger"):
        read_reply(PACK[encoding](b"{}" + b" " * 100_000), encoding)
