"""The status line. When it is narrow, it shortens its facts and drops the least important."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from rich.segment import Segment
from rich.text import Text

from tokui.count import Count, Trust, counted, figure
from tokui.encodings.base import Encoding
from tokui.models.plan import Plan
from tokui.models.prices import Price
from tokui.render.panes.wrapping import Row
from tokui.render.parts.cost import discounts, gauge, money
from tokui.text.standins import visible
from tokui.tui.host import Host
from tokui.tui.state.debounced_job import DebouncedJob, Work
from tokui.tui.widgets.base import Rows, row
from tokui.tui.widgets.counts_pane import waiting

if TYPE_CHECKING:
    from tokui.chat.report import ChatReport

_LONGEST_REQUEST = 1 << 20  # characters, up to which Explore also gives what the model reads
_LITERAL = ("explore", "compare")  # these views count a request's JSON as it is written
_PAUSE = 0.5  # seconds without typing, before that is counted again
# The forms to try, from the widest: the highest rank to keep, and whether to use the short texts.
_LAYOUTS = [(rank, False) for rank in (5, 4)] + [(rank, True) for rank in (4, 3, 2, 1, 0)]


class _Fact(NamedTuple):
    rank: int  # 0 always stays, and the highest rank is dropped first
    text: Text
    short: Text | None = None


class Status(Rows):
    """The count, encoding, cost and limit at the left, and the cursor's place at the right."""

    ON_SURFACE = True

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._as_read: DebouncedJob[Count | None] = DebouncedJob(self.workspace.workers)
        self._loaded: dict[str, Encoding] = {}
        self._may_be_request = False

    def catch_up(self) -> None:
        """Explore counts a request's JSON, so find what the model reads, and point to that."""
        workspace, buffer = self.workspace, self.workspace.document.buffer
        view, browser = workspace.focus.view, workspace.browser
        self._may_be_request = (
            (view == "diff" or (view in _LITERAL and not browser.excerpt_in(workspace.document)))
            and len(buffer) <= _LONGEST_REQUEST
            and buffer.slice(0, min(len(buffer), 8)).lstrip()[:1] in ("{", "[")
            and not browser.as_text
        )
        encoding, is_chosen = workspace.encoding, workspace.encoding_was_chosen
        if not (self._may_be_request and encoding and workspace.encodings.first_count_shown):
            return

        def prepare() -> Work[Count | None]:
            text, settings = workspace.text_later(), replace(workspace.settings, offline=True)

            def work(job: object) -> Count | None:
                from tokui.analysis.requests import RequestMeter, own_encodings

                own = own_encodings(encoding, settings, is_chosen, self._loaded)
                return (
                    found.count if (found := RequestMeter(own, settings).of_text(text())) else None
                )

            return work

        self._as_read.want((workspace.revision, encoding, is_chosen), prepare, _PAUSE)

    def paint(self, width: int, height: int) -> Sequence[Row]:
        if self.workspace.is_browsing:  # the document is hidden, so its counts would mislead
            name = self.workspace.browser.encoding
            return [row(Text(" ") + (Text(visible(name)) if name else self._encoding_name().text))]
        sides = list(self._counts()), list(self._place())
        for rank, short in _LAYOUTS:
            left, right = (
                self._joined((f.short if short else None) or f.text for f in side if f.rank <= rank)
                for side in sides
            )
            if (gap := width - 2 - Segment.get_line_length(left + right)) >= 2:
                break
        return [(Segment(" "), *left, Segment(" " * max(gap, 1)), *right)]

    def _joined(self, facts: Iterable[Text]) -> list[Segment]:
        segments = [segment for fact in facts for segment in (Segment(" · "), *row(fact))]
        return [*Segment.apply_style(segments[1:], self.workspace.styles.muted)]

    def _counts(self) -> Iterator[_Fact]:
        workspace, styles = self.workspace, self.workspace.styles
        slot, encoding = workspace.encodings.active, workspace.encoding
        total = slot.index.total if slot.index else None
        report = workspace.request_report if workspace.focus.view == "outline" else None
        if report and len(workspace.document.buffer):
            yield from self._request(report)
        elif total is None or encoding is None:
            is_counting = slot.index is not None and not slot.index.error
            words = ("total pending, " if is_counting else "") + waiting(slot)
            yield from (_Fact(0, Text(words, styles.warning)), self._encoding_name())
        else:
            yield from self._text(total.tokens, encoding)
            if self._may_be_request and (read := self._as_read.result) and not self._as_read.error:
                words = f"the model reads {figure(read.tokens, read.trust)}"
                more = " (see Outline)" * (workspace.focus.view in _LITERAL)
                yield _Fact(1, Text(words + more, styles.accent), Text(words, styles.accent))
            yield from self._prompt()
            if total.lossy:
                yield _Fact(2, Text("drops text", styles.warning))
        yield from self._switches(bool(total and total.special_strings))

    def _prompt(self) -> Iterator[_Fact]:
        """The string at the cursor, while the Outline shows those of source code."""
        workspace, cursor = self.workspace, self.workspace.document.cursor
        for node in workspace.browser.prompts if workspace.focus.view == "outline" else ():
            if node.start <= cursor < node.end:
                words = f"{visible(node.label[-30:])}: {figure(node.tokens, node.trust)}"
                yield _Fact(1, Text(words, workspace.styles.accent))

    def _request(self, report: "ChatReport") -> Iterator[_Fact]:
        """The figures of the request in the Outline, which are not those of its JSON text."""
        styles, count = self.workspace.styles, counted(report.tokens, "token", report.trust)
        yield _Fact(0, Text(f"request: {count}", styles.heading))
        active = self.workspace.encoding  # in a list of requests, each may have its own model
        is_active = active is not None and active.name == report.encoding
        yield self._encoding_name() if is_active else _Fact(0, Text(visible(report.encoding)))
        yield from self._cost(report.price, report.plan, report.tokens, report.trust)
        if report.limit is not None:
            limit = max(report.limit, 0)
            yield self._gauge(report.tokens, limit, report.trust, report.is_bound_by_input_limit)

    def _text(self, tokens: int, encoding: Encoding) -> Iterator[_Fact]:
        workspace, styles, plan = self.workspace, self.workspace.styles, self.workspace.plan
        trust, price = encoding.trust, workspace.encodings.active.price
        count = Text(counted(tokens, "token", trust), styles.heading)
        yield _Fact(
            0, count + f" ({encoding.trust.label})" if encoding.trust.label else count, count
        )
        yield self._encoding_name()
        yield from self._remote(encoding)
        yield from self._cost(price, plan, tokens, trust)
        if workspace.limit is not None:
            yield self._gauge(tokens, workspace.limit, trust, plan.is_bound_by_input_limit(price))

    def _encoding_name(self) -> _Fact:
        """The encoding's name, after the model's if the user chose it by a model."""
        slot = self.workspace.encodings.active
        model, name = map(visible, ("", slot.download[0]) if slot.download else slot.names)
        return _Fact(0, Text(f"{model} ({name})" if model else name), Text(model or name))

    def _remote(self, encoding: Encoding) -> Iterator[_Fact]:
        remote, styles = self.workspace.remote, self.workspace.styles
        if remote is None or remote.encoding != encoding.name:
            return
        if remote.text == self.workspace.revision:
            yield _Fact(0, Text(f"API: {remote.tokens:,} with framing", styles.good))
        else:
            yield _Fact(1, Text("API count is out of date", styles.muted))

    def _cost(self, price: Price | None, plan: Plan, tokens: int, trust: Trust) -> Iterator[_Fact]:
        if price is None or not price.listed:
            return
        if (cost := plan.cost(price, tokens)) is None:
            yield _Fact(2, Text("price unknown"))
            return
        words = money(cost, trust) + (f" for {plan.calls:,} calls" if plan.calls > 1 else "")
        discount = discounts(price, plan)
        yield _Fact(2, Text(words + discount), Text(f"{words}, discounted") if discount else None)
        for what in plan.missing_discounts(price):
            yield _Fact(3, Text(f"no {what}", self.workspace.styles.warning))

    def _gauge(self, tokens: int, limit: int, trust: Trust, is_input_limit: bool) -> _Fact:
        styles = self.workspace.styles
        wide, narrow = (
            gauge(tokens, limit, styles, cells, trust, is_input_limit=is_input_limit)
            for cells in (8, 0)
        )
        return _Fact(1, wide, narrow)

    def _switches(self, has_special_strings: bool) -> Iterator[_Fact]:
        encodings, styles = self.workspace.encodings, self.workspace.styles
        if encodings.special:
            yield _Fact(2, Text("special tokens: on", styles.accent))
        elif has_special_strings:
            yield _Fact(3, Text("special tokens: off", styles.warning))
        if encodings.bos_eos:
            yield _Fact(2, Text("BOS/EOS on", styles.accent))

    def _place(self) -> Iterator[_Fact]:
        document, muted = self.workspace.document, self.workspace.styles.muted
        line = document.buffer.line_of(document.cursor)
        column = document.cursor - document.buffer.line_start(line)
        yield _Fact(4, Text(f"Ln {line + 1}, Col {column + 1}", muted))
        form = f"{document.origin.signature} {document.buffer.line_ends}"
        yield _Fact(5 if form == "UTF-8 LF" else 3, Text(form, muted))
