"""The Chat view: the tokens of each part of a request, or of each request in a file."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rich.text import Text

from tokui.analysis.datasets.labels import Labels, label_request
from tokui.chat.api_count import remote_model, with_api_count
from tokui.chat.as_json import SECOND_REPLY
from tokui.chat.counting import analyse_each
from tokui.chat.model_choice import encodings_by_model, requested_encoding
from tokui.chat.remote.base import RemoteAnswer
from tokui.chat.report import ChatOptions, ChatReport
from tokui.chat.templates.rendering import template_arguments
from tokui.count import counted
from tokui.encodings.base import Encoding
from tokui.encodings.loader import load_encoding
from tokui.errors import InputError
from tokui.inputs.requests import read_requests
from tokui.render.panes.wrapping import Row
from tokui.render.reports.chat import request as render
from tokui.render.reports.chat import request_list
from tokui.render.reports.chat.labels import label_rows, labels_headline
from tokui.text.json_positions import JsonError
from tokui.tui.dialogs.basic import Prompt
from tokui.tui.dialogs.paths import ask_path
from tokui.tui.dialogs.remote import ask_provider
from tokui.tui.host import Host
from tokui.tui.state.debounced_job import Work
from tokui.tui.views.analysis_view import AnalysisView

_LISTED = 500  # the most parts, or requests, that get a row
_LABELLED = 4000  # the most tokens that are shown with their labels
_READ = 8000  # the most characters of the prompt that are shown


@dataclass(frozen=True, slots=True, eq=False)
class ChatResult:
    """What the view shows: the request at the cursor, or all the requests."""

    reports: Sequence[ChatReport]
    is_list: bool = False
    labels: tuple[Labels, Encoding] | None = None


class ChatView(AnalysisView[ChatResult]):
    """Shows what `tokui chat` prints, for the text in the editor."""

    TITLE = "Chat"
    HELP = (
        "Open or paste a request as you send it: the JSON of OpenAI, Anthropic or Gemini, a list "
        "of messages, or MCP tools. If there are several requests, the one at the cursor is "
        f"shown. Each message and each tool has a bar, and {render.LARGEST} marks the largest "
        "tool. Under the bars is what the model reads. Plain text is one user message."
    )

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._options = ChatOptions()
        self._arguments = ""
        self._by_size = self._lists_all = self._labelled = False
        self._followed: str | None = None
        self._place: tuple[int, int] | None = None  # the line and position that chose the request
        self._loaded: dict[str, Encoding] = {}  # for the other models in a list of requests
        self._positions: list[int] = []  # where each row that can be chosen is in the text
        self._listed: Sequence[ChatReport] = ()  # the rows of the list of all requests
        self._remote: tuple[ChatResult, ChatResult] | None = None  # ours, and with the API's count

    def ask(self, encoding: Encoding) -> None:
        workspace, plan = self.workspace, self.workspace.plan
        options = replace(
            self._options, reserve=plan.reserve or None, window=plan.budget, plan=plan
        )
        if self._labelled:
            options = replace(options, generation_prompt=False)
        self._follow_cursor()
        which = ("all", workspace.encoding_was_chosen) if self._lists_all else self._place
        key = workspace.revision, which, self._labelled, encoding, options
        self.job.want(key, lambda: self._work(encoding, options), self.pause)

    def answered(self, result: ChatResult) -> None:
        """Until the user chooses an encoding, each new request's model chooses it, as in `chat`."""
        workspace, report = self.workspace, result.reports[0]
        workspace.set_request_report(report)
        if not result.is_list:
            name = requested_encoding(report.request, workspace.settings)
            in_use = workspace.encoding and str(workspace.encoding.model)
            if name and name not in (self._followed, in_use):
                workspace.suggest_encoding(name)
            self._followed = name

    def content(self, encoding: Encoding, width: int, height: int) -> Sequence[Row]:
        error, result = self.trouble(self.job.error, width), self.job.result
        if not len(self.workspace.document.buffer):
            self.caption()
            return self.message(self.HELP, width)
        if result is None:
            return error or self.message("Working…", width)
        note = "last good result" if error else self.staleness
        if self._remote and self._remote[0] is result and not (self.job.pending or error):
            result = self._remote[1]
        elif self._remote:
            note = note or "the API's count is out of date"
        if result.is_list:
            self.caption(counted(len(result.reports), "request"), note)
            return self._list(result, error, width, height)
        (report,) = result.reports
        self.caption(report.request.title, note)
        if result.labels:
            return self._labels(result, *result.labels, error, width, height)
        keys = self.key_hint("chat_generation_prompt"), self.key_hint("chat_all")
        head = self.drawn("head", (result, keys), width, lambda: self._head(report, *keys))
        body = self.drawn(
            "body", (result, self._by_size), width - 1, lambda: self._body(report, width)
        )
        return self.scrolled([*error, *head], body, width, height, len(self._positions))

    def chose(self) -> None:
        if self._positions and not self.job.error:
            self.workspace.document.move(self._positions[self.chosen])
            if self.job.result and self.job.result.is_list:
                self.workspace.set_request_report(self._listed[self.chosen])

    def action_chat_go(self) -> None:
        if isinstance(error := self.job.error, JsonError):
            self.workspace.document.move(error.position)
        else:
            self.chose()
        if self._lists_all and not self.job.error:
            self.action_chat_all()
        else:
            self.workspace.focus_pane("editor")

    def action_chat_sort(self) -> None:
        self._by_size, self.chosen, self.top = not self._by_size, 0, 0

    def action_chat_all(self) -> None:
        self._lists_all, self._labelled = not self._lists_all, False
        self.chosen = self.top = 0

    def action_chat_labels(self) -> None:
        self._labelled, self._lists_all = not self._labelled, False
        self.chosen = self.top = 0

    def action_chat_model(self) -> None:
        def switch(report: ChatReport, result: ChatResult) -> None:
            name = requested_encoding(report.request, self.workspace.settings)
            if name is None:
                raise InputError("the request names no model whose tokenizer tokui knows")
            self.workspace.choose_encoding(name)

        self._with_report(switch)

    def action_chat_ask(self) -> None:
        def ask(report: ChatReport, result: ChatResult) -> None:
            def answered(answer: RemoteAnswer) -> None:
                counted_by_api = with_api_count(report, answer)
                self._remote = result, ChatResult([counted_by_api])
                if self.job.result is result:
                    self.workspace.set_request_report(counted_by_api)

            model = remote_model(
                report, self.workspace.settings, was_chosen=self.workspace.encoding_was_chosen
            )
            ask_provider(self.host, lambda: report.request, answered, model)

        self._with_report(ask)

    def action_chat_template(self) -> None:
        def use(path: Path) -> None:
            self._options = replace(self._options, template=self.workspace.read_file(path)[0])

        ask_path(self.host, "Chat template", use)

    def action_chat_own_template(self) -> None:
        self._options = replace(self._options, template=None)

    def action_chat_arguments(self) -> None:
        def use(typed: str) -> None:
            arguments = template_arguments(typed.split())
            self._arguments, self._options = typed, replace(self._options, arguments=arguments)

        about = "Write NAME=VALUE, as in enable_thinking=false. Put spaces between several."
        self.host.show_dialog(Prompt("Template arguments", about, self._arguments), use)

    def action_chat_generation_prompt(self) -> None:
        wanted = not self._options.generation_prompt
        self._options = replace(self._options, generation_prompt=wanted)
        self.host.notify_info(f"The generation prompt is {'on' if wanted else 'off'}.")

    def _with_report(self, step: Callable[[ChatReport, ChatResult], None]) -> None:
        """Act on the request at the cursor. The list of all requests is left first."""
        if self._lists_all:
            self.chose()
            self.action_chat_all()
        self.with_answer(lambda result: step(result.reports[0], result))

    def _follow_cursor(self) -> None:
        """Note the cursor's place when it leaves the request that is shown, if there are others."""
        document, result = self.workspace.document, self.job.result
        place = document.buffer.line_of(document.cursor), document.cursor
        if result is None or result.is_list or self._place is None:
            self._place = place
            return
        request = result.reports[0].request
        start, end = request.location.span if request.item else (place[1], place[1])
        if not start <= place[1] <= end or (request.line and place[0] != self._place[0]):
            self._place = place

    def _work(self, encoding: Encoding, options: ChatOptions) -> Work[ChatResult]:
        workspace, lists_all, labelled = self.workspace, self._lists_all, self._labelled
        text, cursor, settings = (
            workspace.text_later(),
            workspace.document.cursor,
            workspace.settings,
        )
        is_fixed = workspace.encoding_was_chosen or not lists_all

        def load(name: str | None) -> Encoding:
            if name is None or is_fixed or name == str(encoding.model):
                return encoding
            if name not in self._loaded:
                self._loaded[name] = load_encoding(name, settings)
            return self._loaded[name]

        def work(job: object) -> ChatResult:
            found = read_requests(text(), None if lists_all else cursor)
            if errors := [each for each in found if isinstance(each, Exception)]:
                raise errors[0]
            requests = [each for each in found if not isinstance(each, Exception)]
            # A model that cannot be loaded gets a warning in its request's report.
            encoding_for = encodings_by_model(load, settings, lambda _: None)
            reports = list(analyse_each(requests, encoding_for, settings, options))
            if not labelled:
                return ChatResult(reports, lists_all)
            labels = label_request(requests[0], encoding, options)
            return ChatResult(reports, labels=(labels, encoding))

        return work

    def _list(self, result: ChatResult, error: list[Row], width: int, height: int) -> list[Row]:
        styles, reports = self.workspace.styles, result.reports

        def lines() -> Iterator[Text]:
            ordered = sorted(reports, key=lambda r: -r.tokens) if self._by_size else reports
            self._listed = ordered[:_LISTED]
            self._positions = [report.request.position for report in self._listed]
            yield from request_list.request_rows(self._listed, styles, width - 3)
            if len(reports) > _LISTED:
                yield Text(f"  … and {len(reports) - _LISTED:,} more", styles.muted)

        head = self.drawn("head", result, width, lambda: request_list.summary(reports, styles))
        body = self.drawn("body", (result, self._by_size), width - 1, lines)
        return self.scrolled([*error, *head], body, width, height, len(self._positions))

    def _labels(
        self,
        result: ChatResult,
        labels: Labels,
        encoding: Encoding,
        error: list[Row],
        width: int,
        height: int,
    ) -> list[Row]:
        styles, self._positions = self.workspace.styles, []
        head = self.drawn(
            "head", result, width, lambda: [*labels_headline(labels, encoding, styles), Text()]
        )
        body = self.drawn(
            "body",
            result,
            width - 1,
            lambda: label_rows(labels, encoding, styles, width - 3, _LABELLED),
        )
        return self.scrolled([*error, *head], body, width, height)

    def _head(self, report: ChatReport, prompt_key: str, all_key: str) -> Iterator[Text]:
        styles = self.workspace.styles
        yield render.headline(report, styles)
        if window := render.window_lines(report, styles):
            yield Text("  ").join(window)
        cure = f"Press {prompt_key}" if prompt_key else "Turn the generation prompt off"
        yield from render.remarks(
            report, styles, f"{SECOND_REPLY} {cure} to count it as it stands."
        )
        if report.request.title and all_key:
            yield Text(f"Press {all_key} to list all the requests.", styles.muted)
        yield Text()

    def _body(self, report: ChatReport, width: int) -> Iterator[Text]:
        styles = self.workspace.styles
        shown = render.shown_parts(report, _LISTED)
        if self._by_size:
            shown.sort(key=lambda index: -report.parts[index].tokens)
        self._positions = [report.parts[index].position for index in shown]
        yield from render.part_rows(report, shown, styles, width - 3)
        if hidden := len(report.parts) - len(shown):
            yield Text(f"  … and {counted(hidden, 'smaller part')}", styles.muted)
        yield from (Text(), Text("What the model reads", styles.heading))
        yield render.reading(report, styles, _READ)
