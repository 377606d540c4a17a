"""Find savings in what the model reads of a request: its messages and its tools' descriptions."""

import json
from bisect import bisect_right
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from tokui.analysis.requests import CountedRequests, RequestMeter, find_string
from tokui.analysis.savings.findings import Candidate, Finding, Rule
from tokui.analysis.savings.json_spans import json_spans
from tokui.analysis.savings.repeats import repeated_passages
from tokui.analysis.savings.report import Savings, candidates_in, findings_in_string, with_lines
from tokui.chat.report import ChatReport, Part
from tokui.chat.request import RESULT_ROLES, BlockKind, Message, Tool
from tokui.encodings.base import Encoding
from tokui.inputs.input import Input
from tokui.inputs.parts import numbered_records
from tokui.text.embedded import Embedded, json_string
from tokui.text.json_positions import JsonLocation

_SHORTEST_REPEAT = 40  # characters, of the part of a repeated passage that is in one text


class _Text(NamedTuple):
    """A text that the model reads, and where in the request to look for it."""

    value: str
    location: JsonLocation
    is_data: bool = False  # a tool's result, which the prompt's author did not write

    def written(self) -> Embedded | None:
        member, source = find_string(self.location, self.value), self.location.source
        return json_string(source.text, member.start) if member and source else None


def request_savings(
    text: str, counted: CountedRequests, meter: RequestMeter, ignored: Collection[Rule] = ()
) -> Savings:
    """The findings in the requests of a text. A fix changes only what is inside a string."""

    @lru_cache(maxsize=4096)  # the calls of a log repeat their texts
    def candidates(value: str, encoding: Encoding) -> list[Candidate]:
        return [c for c in candidates_in(value, encoding, "") if c.rule is not Rule.REPEATED]

    findings: list[Finding] = []
    for report in counted.reports:
        encoding = meter.encoding_for(report.request).configured(bos_eos=False)
        texts = [each for part in report.parts if part.tokens for each in _texts(part)]
        repeats = {} if Rule.REPEATED in ignored else _repeats(texts, text)
        for number, each in enumerate(texts):
            found = [*candidates(each.value, encoding), *repeats.get(number, ())]
            if found and (string := each.written()):
                for finding in findings_in_string(string, encoding, found):
                    findings.append(_in_request(finding, each, report))

    def count(fixed: str) -> int:
        again = meter.of_text(fixed)
        return again.count.tokens if again else counted.count.tokens

    kept = tuple(with_lines(text, (f for f in findings if f.rule not in ignored)))
    prices, total = tuple(report.price for report in counted.reports), counted.count
    savings = Savings(text, counted.encoding, total.trust, total.tokens, count, kept, prices=prices)
    return savings.with_totals()


def as_json_lines(opened: Input) -> str:
    """A log's calls or a table's rows as JSON Lines, with call or row N on line N."""
    lines = {
        number: json.dumps(value, ensure_ascii=False, default=str)
        for number, value in numbered_records(opened, opened.kind)
        if isinstance(value, dict | list)
    }
    return "".join(lines.get(n, "") + "\n" for n in range(1, max(lines, default=0) + 1))


def _texts(part: Part) -> Iterator[_Text]:
    """Thinking and signed texts are left out: the provider refuses them if they are changed."""
    if isinstance(tool := part.subject, Tool):
        yield _Text(tool.description, tool.location)
        for _, schema, location in tool.each_parameter():
            if isinstance(schema, dict) and isinstance(about := schema.get("description"), str):
                yield _Text(about, location)
    elif isinstance(message := part.subject, Message):
        for block in message.blocks:
            if block.kind is BlockKind.TEXT and not block.hidden:
                yield _Text(block.text, block.location, message.role in RESULT_ROLES)


def _in_request(finding: Finding, text: _Text, report: ChatReport) -> Finding:
    """JSON in a string, and a tool's result, are data. Their fixes are opt-in."""
    finding = replace(finding, trust=finding.trust & report.trust)
    if finding.rule is Rule.INDENTED_JSON:
        message = "indented JSON inside a string"
        return replace(finding, rule=Rule.JSON_IN_STRING, message=message, safe=False)
    if text.is_data and finding.safe:
        return replace(finding, message=f"{finding.message}, in a tool's result", safe=False)
    return finding


def _repeats(texts: list[_Text], source: str) -> dict[int, list[Candidate]]:
    """The passages that a request has twice, by the index of the text that has the later one."""
    joined = "\n".join(each.value for each in texts)
    starts = [*accumulate((len(each.value) + 1 for each in texts), initial=0)]

    def line_of(position: int) -> int:
        at = texts[bisect_right(starts, position) - 1].location.position
        return source.count("\n", 0, at) + 1

    found: dict[int, list[Candidate]] = {}
    for repeat in repeated_passages(joined, [(0, len(joined))], [*json_spans(joined)], line_of):
        first = repeat.start + joined.startswith("\n", repeat.start)
        for index in range(bisect_right(starts, first) - 1, bisect_right(starts, repeat.end - 1)):
            value, offset = texts[index].value, starts[index]
            start, end = max(repeat.start - offset, 0), min(repeat.end - offset, len(value))
            if len(value[start:end].strip()) >= _SHORTEST_REPEAT:
                is_all = not (value[:start] + value[end:]).strip()  # APIs refuse an empty text
                new = None if is_all else repeat.replacement
                found.setdefault(index, []).append(
                    repeat._replace(start=start, end=end, replacement=new)
                )
    return found
