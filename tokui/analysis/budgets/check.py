"""Compare each file with its budget."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tokui.analysis.budgets.config import Budget, BudgetFile
from tokui.analysis.budgets.revision import Revision
from tokui.analysis.budgets.strings import FileStrings
from tokui.analysis.many_files import FileBatch, find_files, measure_files
from tokui.analysis.outline.growth import SectionGrowth, grown_sections
from tokui.analysis.outline.tree import Outline
from tokui.analysis.requests import CountedRequests, RequestMeter
from tokui.chat.model_choice import encodings_by_model
from tokui.count import Trust, lowest
from tokui.encodings.base import Encoding
from tokui.errors import InputError, UnavailableError
from tokui.inputs.embedded.variables import FilledPrompt, remarks
from tokui.inputs.input import Input, Kind, value_of
from tokui.inputs.logs.calls import sub_agents_folder
from tokui.inputs.parts import no_such_string
from tokui.settings import Settings
from tokui.text.embedded import Embedded
from tokui.text.io.folders.patterns import PathPatterns, exclusions

if TYPE_CHECKING:
    from tokui.analysis.datasets.report import DatasetReport

_Earlier = Callable[[str], Input | None]  # what counts of a file's earlier text, if anything
_LISTED = 3  # of the things in a request that are not counted
_FIXED_FOLDERS = re.compile(r"(?:[^*?\[\\]*/)?")  # the start of a pattern, up to its wildcards


@dataclass(frozen=True, slots=True)
class FileCheck:
    """One file against one budget."""

    path: str  # from the folder of the budget file
    encoding: str
    trust: Trust
    tokens: int
    limit: int | None
    before: int | None = None  # None if the file is new, or if no revision was given
    allowed_growth: int | None = None  # in tokens
    sections: Sequence[SectionGrowth] = ()  # those that grew, with the largest growth first
    is_growth_known: bool = True
    renamed_from: str | None = None
    in_total: bool = False  # its budget has max_total
    name: str = ""  # of a string, which is then at the end of the path too
    variables: Sequence[str] = ()  # that have no value

    @property
    def file(self) -> str:
        return self.path.removesuffix(f":{self.name}") if self.name else self.path

    @property
    def is_checked(self) -> bool:
        return self.in_total or self.limit is not None or self.allowed_growth is not None

    @property
    def growth(self) -> int:
        return 0 if self.before is None else self.tokens - self.before

    @property
    def over_limit(self) -> int:
        return 0 if self.limit is None else max(self.tokens - self.limit, 0)

    @property
    def over_growth(self) -> int:
        return 0 if self.allowed_growth is None else max(self.growth - self.allowed_growth, 0)

    @property
    def ok(self) -> bool:
        return not (self.over_limit or self.over_growth)


@dataclass(frozen=True, slots=True)
class TotalCheck:
    """The files of one budget together, against its max_total."""

    paths: Sequence[str]  # the budget's patterns
    files: Sequence[FileCheck]  # largest first. A file that links also lead to is here once
    limit: int

    @property
    def encoding(self) -> str:
        return ", ".join(dict.fromkeys(file.encoding for file in self.files))

    @property
    def trust(self) -> Trust:
        return lowest(file.trust for file in self.files)

    @property
    def tokens(self) -> int:
        return sum(file.tokens for file in self.files)

    @property
    def ok(self) -> bool:
        return self.tokens <= self.limit


@dataclass(frozen=True, slots=True)
class CheckReport:
    """The result for every file of every budget."""

    against: str | None
    files: list[FileCheck] = field(default_factory=list)
    totals: list[TotalCheck] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # a file that was not checked, or a pattern

    @property
    def ok(self) -> bool:
        return not self.errors and all(f.ok for f in self.files) and all(t.ok for t in self.totals)

    @property
    def trust(self) -> Trust:
        return lowest(file.trust for file in self.files)

    @property
    def encodings(self) -> list[str]:
        return list(dict.fromkeys(file.encoding for file in self.files))


def check_budgets(
    config: BudgetFile,
    load: Callable[[str | None, bool], Encoding],
    settings: Settings,
    against: str | None = None,
    charset: str | None = None,
) -> CheckReport:
    """Check every budget. `load` gets a budget's encoding, if it names one, and allow_estimate.

    A request is counted with its own model, unless the budget or the settings name an encoding.
    """
    root, report = config.path.parent, CheckReport(against)
    revision = None if against is None else Revision(root, against)
    if revision is None and any(budget.max_growth for budget in config.budgets):
        report.notes.append("max_growth was not checked. To check it, add --against REV.")
    for budget in config.budgets:
        matches = {pattern: _matching(pattern, budget, root, report) for pattern in budget.paths}
        named = [pattern for pattern, found in matches.items() if ":" in pattern and not found]
        paths = sorted({path for found in matches.values() for path in found})
        # As in a folder, a binary file is skipped and an unreadable one does not stop the rest.
        batch: FileBatch[FileCheck] = FileBatch([Input(path, None, charset) for path in paths])
        batch.has_folder = True
        checker = _Checker(budget, load, settings, root, revision, report)
        measure_files(batch, checker.check)
        results = {result.path: result for _, result in batch.results}
        for pattern in named:
            files, _, name = pattern.partition(":")
            if found := _matching(files, budget, root, report):
                results |= checker.check_strings([Input(p, None, charset) for p in found], name)
                del matches[pattern]
        report.files.extend(results.values())
        report.notes.extend(remarks(checker.prompts, budget.vars, "vars"))
        report.notes.extend(batch.notes())
        report.errors.extend(batch.errors)
        skipped = {name for name, _ in batch.skipped}
        for pattern, found in matches.items():
            if skipped.issuperset(map(str, found)):
                what = "only binary files" if found else "no file"
                raise InputError(f"{config.path}: the pattern {pattern} matches {what}")
        if budget.max_total is not None:
            # Of several names for one file, the last is kept: the one with no link in it.
            checks = sorted(results.values(), key=lambda each: _is_direct(each.file, root))
            distinct = {(os.path.realpath(root / each.file), each.name): each for each in checks}
            checks = sorted(distinct.values(), key=lambda each: -each.tokens)
            report.totals.append(TotalCheck(budget.paths, checks, budget.max_total))
    if not (report.errors or any(file.is_checked for file in report.files)):
        why = f"every file is new since {against}" if against else "that needs --against REV"
        raise InputError(
            f"nothing was checked: the only limit is max_growth, and {why}",
            cure="add max_tokens or max_total" if against else "add --against HEAD, for example",
        )
    return report


def _matching(pattern: str, budget: Budget, root: Path, report: CheckReport) -> list[Path]:
    """The files that a pattern names. Wildcards and folders leave out what git ignores."""
    if os.path.lexists(root / pattern):
        start, wildcards = root / pattern, None
    else:
        fixed = _FIXED_FOLDERS.findall(pattern)[0]
        start, wildcards = root / fixed, PathPatterns(["/" + pattern.removeprefix(fixed)])
        if not os.path.isdir(start):  # noqa: PTH112 (it never raises)
            return []
    paths: list[Path] = []
    pending = [start]
    while pending:
        listed: FileBatch[None] = find_files([Input(pending.pop())])
        paths += (source.path for source in listed.sources if source.path)
        links = [name for name, _ in listed.skipped if _is_link_to_follow(Path(name), start, root)]
        pending += map(Path, links)
        # With `**`, a link or a submodule that was skipped may hold matches.
        may_match = wildcards is None or "**" in pattern
        listed.skipped = [item for item in listed.skipped if may_match and item[0] not in links]
        report.notes.extend(note for note in listed.notes() if note not in report.notes)
        report.errors.extend(listed.errors)
    if wildcards:
        paths = [path for path in paths if wildcards.verdict(path.relative_to(start).as_posix())]
    excluded = exclusions(budget.exclude)
    return [path for path in paths if not excluded.covers(_shown(path, root))]


def _is_link_to_follow(path: Path, start: Path, root: Path) -> bool:
    """Whether this is a link to a folder of the project that does not lead in a circle."""
    if not (path.is_symlink() and os.path.isdir(path)):  # noqa: PTH112 (it never raises)
        return False
    target = path.resolve()
    above = (folder.resolve() for folder in path.parents if folder.is_relative_to(start))
    return target.is_relative_to(root.resolve()) and not any(
        f.is_relative_to(target) for f in above
    )


def _is_direct(path: str, root: Path) -> bool:
    return (root / path).resolve() == root.resolve() / path


def _shown(path: Path, root: Path) -> str:
    return Path(os.path.relpath(path, root)).as_posix()


def _encoding_name(budget: Budget, root: Path) -> str | None:
    """A path to a tokenizer starts from the budget file too, wherever the command is run."""
    name = budget.encoding
    if name and ("/" in name or "." in name) and os.path.lexists(root / name):
        return os.path.join(os.curdir, os.path.relpath(root / name))  # noqa: PTH118
    return name


def _refuse(reason: str) -> None:
    """A budget never uses another encoding in place of a request's own."""
    raise UnavailableError(reason)


class _Checker:
    """Checks the files of one budget."""

    def __init__(
        self,
        budget: Budget,
        load: Callable[[str | None, bool], Encoding],
        settings: Settings,
        root: Path,
        revision: Revision | None,
        report: CheckReport,
    ) -> None:
        self._budget, self._root, self._revision, self._report = budget, root, revision, report
        self._values = {name: value_of(given, root) for name, given in budget.vars.items()}
        self.prompts: list[FilledPrompt] = []  # those that have been checked
        self._encoding = partial(load, _encoding_name(budget, root), budget.allow_estimate)
        own = encodings_by_model(lambda name: load(name, budget.allow_estimate), settings, _refuse)
        is_named = budget.encoding or settings.encoding != "auto"
        if is_named:
            self._encoding()  # a wrong name is the budget's mistake, and not a file's
        self._meter = RequestMeter(
            (lambda request: self._encoding()) if is_named else own, settings
        )

    def check(self, whole: Input) -> FileCheck:
        def filled(source: Input) -> Input:
            return source.filled(self._values) if self._values else source

        return self._check(whole, filled(whole), "", lambda old: filled(Input(whole.path, old)))

    def check_strings(self, files: list[Input], pattern: str) -> dict[str, FileCheck]:
        """Check each string whose name fits a pattern."""

        def check_file(whole: Input) -> list[FileCheck]:
            assert whole.path is not None
            file = _shown(whole.path, self._root)
            strings = FileStrings(Input(whole.path, whole.read(), title=file), self._values)
            others.extend(strings.all)
            return [
                self._check(whole, strings.opened(s), s.name, partial(strings.earlier, s))
                for s in strings.matching(pattern, self._budget.exclude)
            ]

        others: list[Embedded] = []
        batch = measure_files(FileBatch(files, has_folder=True), check_file)
        self._report.errors.extend(batch.errors)
        results = {each.path: each for _, checks in batch.results for each in checks}
        if not (results or batch.errors):
            first = _shown(files[0].path or Path(), self._root)
            raise no_such_string(first + (" or another file" if files[1:] else ""), pattern, others)
        return results

    def _check(self, whole: Input, source: Input, name: str, earlier_of: _Earlier) -> FileCheck:
        """`source` is what counts of a file: all of it, or the string with this name."""
        assert whole.path is not None
        budget, path = self._budget, _shown(whole.path, self._root) + f":{name}" * bool(name)
        rows = self._rows(source)
        counted = None
        if not (rows or budget.as_text):
            counted = self._meter.of_input(source, self._report.notes)
        if rows:
            encoding, trust, tokens = rows.encoding, rows.totals_trust, rows.tokens
            bad = zip(rows.errors.indexes[:_LISTED], rows.errors.details, strict=False)
            self._name_gaps(path, [f"{rows.row_name(i)}: {why}" for i, why in bad], rows.uncounted)
        elif counted:
            encoding, trust, tokens = counted.encoding, counted.count.trust, counted.count.tokens
            self._name_gaps(path, counted.errors, counted.uncounted)
        else:
            encoding, trust = self._encoding().name, self._encoding().trust
            tokens = self._encoding().count_stream(source.stream())
        is_in_total = budget.max_total is not None
        result = FileCheck(path, encoding, trust, tokens, budget.max_tokens, in_total=is_in_total)
        if source.prompt:
            self.prompts.append(source.prompt)
        result = replace(
            result, name=name, variables=source.prompt.unfilled if source.prompt else ()
        )
        return self._with_growth(result, whole, source, counted, earlier_of)

    def _rows(self, source: Input) -> "DatasetReport | None":
        """What `dataset` says of an input, if it is a dataset."""
        if self._budget.as_text or source.kind is not Kind.DATASET:
            return None
        from tokui.analysis.datasets.reading import Dataset, DatasetOptions

        settings, own = self._meter.settings, self._meter.encoding_for
        return Dataset([source], self._encoding(), settings, DatasetOptions(), own).analyse()

    def _name_gaps(self, path: str, errors: Iterable[object], uncounted: Sequence[str]) -> None:
        self._report.errors.extend(f"{path}: {error}" for error in errors)
        if uncounted:
            cure = "" if self._budget.allow_estimate else "; --allow-estimate accepts that"
            problems = self._report.errors if cure else self._report.notes
            problems.append(f"{path}: not counted: {', '.join(uncounted[:_LISTED])}{cure}")

    def _with_growth(
        self,
        result: FileCheck,
        whole: Input,
        source: Input,
        counted: CountedRequests | None,
        earlier_of: _Earlier,
    ) -> FileCheck:
        if self._revision is None or whole.path is None:
            return result
        growth = self._budget.max_growth
        try:
            if source.kind is Kind.LOG and os.path.lexists(sub_agents_folder(whole.path)):
                raise InputError("its sub-agents are in other files")
            text = source.read()
            earlier = self._revision.earlier(whole.path, whole.read(), whole.charset)
            was = earlier and earlier_of(earlier.text)
        except InputError as error:
            problems = self._report.errors if growth else self._report.notes
            problems.append(f"{result.path}: its growth is not known, because {error}")
            return replace(result, is_growth_known=False)
        if earlier is None or was is None:
            return result
        before, sections = result.tokens, []
        if (old_text := was.read()) != text:
            is_dataset = source.kind is Kind.DATASET and not self._budget.as_text
            old = None
            if rows := self._rows(was):
                before = rows.tokens
            else:
                old = self._meter.of_input(was, []) if counted or is_dataset else None
                before = old.count.tokens if old else self._encoding().count(old_text)
            if result.tokens > before and not (rows or is_dataset):
                outlines = (
                    self._outline(*each, result.path) for each in ((old_text, old), (text, counted))
                )
                sections = grown_sections(*outlines)
        root, renamed = self._root.resolve(), earlier.renamed_from
        old_path = _shown(renamed, root) if renamed else None
        allowed = growth.tokens(before) if growth else None
        return replace(
            result, before=before, allowed_growth=allowed, sections=sections, renamed_from=old_path
        )

    def _outline(self, text: str, counted: CountedRequests | None, name: str) -> Outline:
        from tokui.analysis.outline.request_tree import RequestTrees
        from tokui.analysis.outline.text import outline_requests, outline_text

        if counted:
            return outline_requests(counted, RequestTrees(self._meter.encoding_for), name)
        return outline_text(text, self._encoding(), name)
