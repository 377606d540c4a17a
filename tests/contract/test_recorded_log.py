"""Logs that `tokui record` wrote in format 1. Their lines must never be changed."""

from pathlib import Path

BILLED = [
    (2, "claude-sonnet-4-5", 2000, 7),
    (3, "gpt-4o", 300, 20),
    (4, "gpt-4o", 40, 3),
    (5, "gemini-2.5-flash", 5, 1),
    (6, "claude-sonnet-4-5", 2000, 1),  # a stream that was cut
]


def part(start, stop):
    return b"".join(Path("recorded-1.jsonl").read_bytes().splitlines(keepends=True)[start:stop])


def test_every_billed_call_is_read(tokui):
    report = tokui("log", "recorded-1.jsonl", "--json").json
    calls = [call for call in report["calls"] if call["output_tokens"]]
    fields = ("line", "model", "input_tokens", "output_tokens")
    assert [tuple(map(call.get, fields)) for call in calls] == BILLED
    assert calls[0]["time"] == "2026-01-05T10:01:00+00:00"
    assert (report["exact"], report["errors"]) == (False, [])


def test_a_refused_call_costs_nothing_and_a_cut_stream_is_not_exact(tokui):
    report = tokui("log", "--json", stdin=part(0, 5)).json
    assert (report["input_tokens"], report["exact"]) == (2345, True)
    assert not tokui("log", "--json", stdin=part(0, 6)).json["exact"]


def test_a_request_that_was_not_sent_is_counted_like_the_bare_request(tokui):
    bare = '{"model": "gpt-4o", "messages": [{"role": "user", "content": "Hi"}]}'
    recorded, plain = (tokui("chat", "--json", stdin=text).json for text in (part(8, 9), bare))
    assert (recorded["tokens"], recorded["exact"]) == (plain["tokens"], plain["exact"])
