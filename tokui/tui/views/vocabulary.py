"""The Vocabulary view: search a vocabulary, read pasted ids, or build a logit_bias."""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult

from tokui.analysis.vocabulary import search
from tokui.analysis.vocabulary.bias import LOWEST, Bias, build_bias
from tokui.analysis.vocabulary.pasted_ids import PastedIds, looks_like_ids, read_pasted_ids
from tokui.analysis.vocabulary.query import SYNTAX
from tokui.encodings.base import Encoding
from tokui.errors import InputError
from tokui.render.panes.wrapping import Row
from tokui.render.reports.vocabulary.bias import render_bias
from tokui.render.reports.vocabulary.entries import entry_header, entry_row, summary
from tokui.render.reports.vocabulary.pasted_ids import render_pasted_ids
from tokui.tui.dialogs.copying import copy_text
from tokui.tui.host import Host
from tokui.tui.state.workers import Job
from tokui.tui.views.analysis_view import AnalysisView
from tokui.tui.widgets.base import row
from tokui.tui.widgets.field import Field

_BIAS = re.compile(r"bias:(-?[0-9]+(?:\.[0-9]+)?(?= |$))?(.*)")
_IDS_PREFIX = "ids:"


class Matches(NamedTuple):
    """The entries that a search found."""

    table: search.Vocabulary
    ids: Sequence[int]


Answer = Matches | PastedIds | Bias


class VocabularyView(AnalysisView[Answer]):
    """One input line, and under it the entries, the ids or the bias that the line asks for."""

    TITLE = "Vocabulary"
    HELP = (
        f"This view lists every entry of the active encoding. Search and filter with: {SYNTAX}. "
        "Paste ids, as in [1, 2, 3], to see their text and pieces. You can also paste a batch with "
        "input_ids and labels, or a reply with logprobs. To build a logit_bias, type bias: and "
        "some words, with commas between phrases. bias:5 sets the value."
    )

    field: Field

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.field = Field(placeholder="Search, paste ids, or type bias: WORDS")
        self._query = ""
        self._table: search.Vocabulary | None = None  # written only by the one worker

    def compose(self) -> ComposeResult:
        yield self.field

    def on_input_changed(self) -> None:
        self.workspace.changed()

    def ask(self, encoding: Encoding) -> None:
        query = self.field.value
        if query != self._query:
            self._query, self.top, self.chosen = query, 0, 0
        self.job.want((encoding, query), lambda: partial(self._answer, encoding, query))

    def content(self, encoding: Encoding, width: int, height: int) -> Sequence[Row]:
        styles, query = self.workspace.styles, self.field.value
        if self.job.pending and not (self._table and self._table.encoding is encoding):
            return [(), *self.message(f"Reading {encoding.name}…", width)]
        answer, head = self.job.result, [(), *self.trouble(self.job.error, width)]
        if not query:
            head += self.drawn("syntax", None, width, lambda: [Text(SYNTAX, styles.muted)])
        if answer is None or self.job.error:
            return head
        if isinstance(answer, Matches):
            self.caption(summary(answer.table, len(answer.ids)))
            head.append(row(Text("  ") + entry_header(styles, width - 3)))
            count = len(answer.ids)

            def line(number: int) -> Row:
                return row(entry_row(answer.table, answer.ids[number], styles, width - 3))

            return self.listed(head, count, line, width, height, count)
        self.caption("logit_bias" if isinstance(answer, Bias) else "ids as text")
        lines = self.drawn(
            "page",
            answer,
            width - 1,
            lambda: [
                render_bias(answer, styles, width - 1)
                if isinstance(answer, Bias)
                else render_pasted_ids(answer, styles, width - 1)
            ],
        )
        return self.scrolled(head, lines, width, height)

    def action_vocabulary_insert(self) -> None:
        self.with_answer(self._insert)

    def action_vocabulary_copy(self) -> None:
        self.with_answer(self._copy)

    def action_vocabulary_bias(self) -> None:
        if not _BIAS.fullmatch(query := self.field.value):
            self.field.fill(f"bias: {'' if looks_like_ids(query) else query}")

    def _insert(self, answer: Answer) -> None:
        if isinstance(answer, Matches):
            text = answer.table.entry(self._chosen_id(answer)).text
            if text is None:
                raise InputError("this entry is only part of a character, so it cannot be typed")
        else:
            text = answer.json if isinstance(answer, Bias) else answer.text
        self.workspace.document.insert(text)

    def _copy(self, answer: Answer) -> None:
        copy = partial(copy_text, self.host)
        if isinstance(answer, Matches):
            copy(f"id {self._chosen_id(answer)}", str(self._chosen_id(answer)))
        elif isinstance(answer, Bias):
            copy("the logit_bias", answer.json)
        else:
            copy("the text of the ids", answer.text)

    def _chosen_id(self, matches: Matches) -> int:
        if not matches.ids:
            raise InputError("no entry matches")
        return matches.ids[min(self.chosen, len(matches.ids) - 1)]

    def _answer(self, encoding: Encoding, query: str, job: Job) -> Answer:
        if self._table is None or self._table.encoding is not encoding:
            self._table = search.build_vocabulary(encoding)
        if bias := _BIAS.fullmatch(query):
            words = filter(None, map(str.strip, bias[2].split("," if "," in bias[2] else None)))
            return build_bias(self._table, list(words), float(bias[1] or LOWEST))
        if query.lstrip().startswith(_IDS_PREFIX) or looks_like_ids(query):
            return read_pasted_ids(encoding, query.strip().removeprefix(_IDS_PREFIX))
        return Matches(self._table, search.search(self._table, query))
