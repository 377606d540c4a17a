"""The Lab view."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from rich.console import RenderableType
from rich.text import Text

from tokui.analysis.training import train as training
from tokui.analysis.training.experiment import (
    SENTENCE,
    Experiment,
    compare_algorithms,
)
from tokui.errors import InputError, TokuiError
from tokui.render.panes.wrapping import Row
from tokui.render.parts.tables import bar
from tokui.render.reports import training as render
from tokui.text.standins import visible
from tokui.tui.dialogs.basic import Prompt, parse_count
from tokui.tui.dialogs.paths import ask_path, ask_to_write
from tokui.tui.host import Host
from tokui.tui.state.workers import Job
from tokui.tui.views.base import ScrollingView
from tokui.tui.widgets.base import rows

_SHORT_TEXT = 50_000  # characters: the other algorithms are trained too, without being asked for
_STRIDE = 50


class LabView(ScrollingView):
    """The view that trains a tokenizer, and shows how it learns."""

    TITLE = "Lab"
    HELP = (
        "Train a tokenizer on the editor's text or on files. For BPE, you can step through the "
        "merges and watch how the text splits. The plot shows how many tokens a larger vocabulary "
        "saves. The table shows how each algorithm handles words that it has never seen. When you "
        "save the result as tokenizer.json, it also becomes the active encoding."
    )

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._algorithm, self._vocabulary_size, self._sentence = "bpe", 500, SENTENCE
        self._files: dict[str, str] = {}  # each text by its name
        self._job: Job | None = None
        self._error: TokuiError | None = None
        self._experiment: Experiment | None = None
        self._step = 0
        self._wants_table = False

    def paint(self, width: int, height: int) -> Sequence[Row]:
        self.caption()
        head = [*rows(self._head(), width), *self.trouble(self._error, width), ()]
        if (experiment := self._experiment) is None:
            return [*head, *(() if self._job else self.message(self.HELP, width))]
        key = experiment, self._step, self._sentence, self.focused_now
        lines = self.drawn("all", key, width - 1, partial(self._results, experiment, width - 1))
        return self.scrolled(head, lines, width, height)

    def action_lab_train(self) -> None:
        text, files = self.workspace.text_later(), list(self._files.values())
        algorithm, size = self._algorithm, self._vocabulary_size

        def work(job: Job) -> Experiment:
            trained = training.train(files or [text()], algorithm, size, job.report)
            # BPE's curve comes with its merges. The other algorithms need more training for it.
            return Experiment(trained).extended(job.report, merges=True, curve=algorithm == "bpe")

        self._run(work)

    def action_lab_compare(self) -> None:
        self._compare(self._require_experiment())
        self._wants_table = True

    def action_lab_cancel(self) -> None:
        if self._job:
            self._job.cancel()
        else:
            self.workspace.focus_pane("editor")

    def action_lab_algorithm(self) -> None:
        names = list(training.ALGORITHMS)
        self._algorithm = names[(names.index(self._algorithm) + 1) % len(names)]

    def action_lab_size(self) -> None:
        def use(typed: str) -> None:
            self._vocabulary_size = parse_count(typed)

        about = "How many entries to learn. BPE starts from the 256 bytes."
        self.host.show_dialog(Prompt("Vocabulary size", about, str(self._vocabulary_size)), use)

    def action_lab_file(self) -> None:
        def add(path: Path) -> None:
            self._files[path.name if path.name not in self._files else str(path)] = (
                self.workspace.read_file(path)[0]
            )

        ask_path(self.host, "Add a file to train on", add)

    def action_lab_editor(self) -> None:
        self._files.clear()

    def action_lab_sentence(self) -> None:
        def use(typed: str) -> None:
            self._sentence = typed.strip() or SENTENCE

        self.host.show_dialog(
            Prompt(
                "Test sentence",
                "Type a sentence with words that are not in the training text.",
                self._sentence,
            ),
            use,
        )

    def action_lab_forward(self) -> None:
        self._walk(1)

    def action_lab_back(self) -> None:
        self._walk(-1)

    def action_lab_leap_forward(self) -> None:
        self._walk(_STRIDE)

    def action_lab_leap_back(self) -> None:
        self._walk(-_STRIDE)

    def action_lab_use(self) -> None:
        data = self._require_experiment().trained.data

        def use(path: Path) -> None:
            name = str(path)
            self.workspace.encodings.forget(name)
            self.workspace.choose_encoding(name)
            self.host.notify_info(f"Saved {path}, and switched to it.")

        ask_to_write(self.host, "Save the tokenizer as", "tokenizer.json", lambda: data, use)

    def _require_experiment(self) -> Experiment:
        if self._experiment is None:
            key = self.host.keymap.label("lab_train")
            raise InputError("nothing is trained yet", cure=f"press {key} to train")
        return self._experiment

    def _walk(self, by: int) -> None:
        history = self._experiment.history if self._experiment else None
        self._step = max(min(self._step + by, len(history.steps) if history else 0), 0)
        self.top = 0

    def _show(self, experiment: Experiment) -> None:
        is_new = not self._experiment or self._experiment.trained is not experiment.trained
        self._experiment = experiment
        if is_new:
            self._step, self.top = 1, 0
            if sum(map(len, experiment.trained.texts)) < _SHORT_TEXT:
                self._compare(experiment)
        elif self._wants_table:
            self.move_cursor("end", False)  # on a small screen it is out of sight
        self._wants_table = False

    def _compare(self, experiment: Experiment) -> None:
        self._run(lambda job: experiment.extended(job.report, curve=True, comparison=True))

    def _run(self, work: Callable[[Job], Experiment]) -> None:
        """Start new work, and cancel any that is still running."""

        def finish(outcome: Experiment | TokuiError) -> None:
            if self._job is job:
                self._job = None
                if isinstance(outcome, TokuiError):
                    self._error = outcome
                else:
                    self._show(outcome)

        if self._job:
            self._job.cancel()
        self._error = None
        self._job = job = self.workspace.workers.start(work, finish, finish)

    def _head(self) -> Iterator[Text]:
        styles, key = self.workspace.styles, self.key_hint
        source = ", ".join(self._files) or "the editor's text"
        choices = (
            training.ALGORITHMS[self._algorithm],
            f"{self._vocabulary_size:,} entries",
            visible(source),
        )
        yield Text("   ").join(
            Text.assemble((f"{key(id)} ".lstrip(), styles.heading), choice)
            for id, choice in zip(("lab_algorithm", "lab_size", "lab_file"), choices, strict=True)
        )
        if self._job:
            stage, share = self._job.stage or "Starting", self._job.share
            cancel = key("lab_cancel")
            filled = "" if share is None else f" {bar(share, 16)} {share:.0%}"
            yield Text.assemble(
                f"{stage}…",
                (filled, styles.accent),
                (f"  {cancel} cancels" if cancel else "", styles.muted),
            )

    def _results(self, experiment: Experiment, width: int) -> Iterator[RenderableType]:
        styles = self.workspace.styles
        yield render.render_trained(experiment.trained, styles)
        if experiment.history:
            yield from (Text(), render.render_step(experiment.history, self._step, styles, rows=3))
        if experiment.curve:
            yield from (Text(), render.render_curve(experiment.curve, styles, width, 6))
        if experiment.algorithms:
            yield from (
                Text(),
                render.render_comparison(
                    compare_algorithms(experiment.algorithms, self._sentence), styles
                ),
            )
        elif key := self.key_hint("lab_compare"):
            yield from (
                Text(),
                Text(f"{key} trains the other algorithms too, to compare.", styles.muted),
            )
