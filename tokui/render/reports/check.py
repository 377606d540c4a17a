"""The result of `tokui check`, as a table for a terminal or as Markdown for a pull request."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from rich.console import Group, RenderableType
from rich.text import Text

from tokui.analysis.budgets.check import CheckReport, FileCheck
from tokui.count import counted, figure, signed
from tokui.render.parts.styles import Styles
from tokui.render.parts.tables import table
from tokui.text.standins import visible

_DETAILS = 5  # sections of a file, or files of a total; the JSON has them all
_Quote = Callable[[str], str]  # makes a name from the repository safe to print


class _Explanation(NamedTuple):
    ok: bool
    sentence: str
    details: list[tuple[str, str, str]]  # a figure, a name and a remark


def check_table(report: CheckReport, styles: Styles) -> Group:
    grid = table(styles, "", *_headers(report))
    for result, *cells in _rows(report, visible):
        style = {"FAIL": styles.error, "ok": styles.good}.get(result, styles.muted)
        grid.add_row(Text(result, style), *map(Text, cells))
    blocks: list[RenderableType] = [grid]
    for ok, sentence, details in _explanations(report, visible):
        blocks += [Text(), Text(sentence, styles.text if ok else styles.error)]
        for size, name, remark in details:
            blocks.append(Text.assemble(f"{size:>8}  {name}  ", (remark, styles.muted)))
    facts = ", ".join(map(visible, report.encodings))
    facts += "" if report.trust.exact else ", an estimate"
    facts += f" · compared with {visible(report.against)}" if report.against else ""
    verdict = Text.assemble((_verdict(report), styles.strong), (f" {facts}", styles.muted))
    return Group(*blocks, Text(), verdict)


def check_markdown(report: CheckReport) -> str:
    """Names from the repository are written as code, so that none becomes a link or a mention."""
    facts = f"Counted with {', '.join(map(_code, report.encodings))}" if report.files else ""
    facts += "" if report.trust.exact else ", which is an estimate"
    facts += f", and compared with {_code(report.against)}" if facts and report.against else ""
    headers = _headers(report)
    rows = [
        ["result", *(header.removeprefix(">") for header in headers)],
        ["---", *("---:" if header.startswith(">") else "---" for header in headers)],
    ]
    for result, name, *figures in _rows(report, _code):
        rows.append([result.replace("FAIL", "**FAIL**"), name.replace("|", "\\|"), *figures])
    lines = [f"**{_verdict(report)}**" + (f" {facts}." if facts else ""), ""]
    lines += [f"| {' | '.join(row)} |" for row in rows]
    for _, sentence, details in _explanations(report, _code):
        items = [f"- {size} in {name} {remark}".rstrip() for size, name, remark in details]
        lines += ["", sentence, "", *items] if items else ["", sentence]
    for error in report.errors:
        lines += ["", f"Not checked: {_code(error)}"]
    return "\n".join(lines) + "\n"


def _headers(report: CheckReport) -> tuple[str, ...]:
    growth = (">before", ">change", ">allowed") if report.against else ()
    return ("file", ">tokens", ">limit", *growth)


def _rows(report: CheckReport, quote: _Quote) -> list[list[str]]:
    """A row for each total and each file, with the failures first."""
    rows = []
    for total in report.totals:
        more = f" and {len(total.paths) - 1} more" * (len(total.paths) > 1)
        name = f"total of {quote(total.paths[0])}{more}"
        figures = [figure(total.tokens, total.trust), figure(total.limit)]
        rows.append(
            ["ok" if total.ok else "FAIL", name, *figures, *[""] * 3 * bool(report.against)]
        )
    for file in report.files:
        is_whole = not any(error.startswith(f"{file.path}: ") for error in report.errors)
        result = "FAIL" if not file.ok else "ok" if file.is_checked and is_whole else "–"
        name = " → ".join(map(quote, filter(None, (file.renamed_from, file.path))))
        rows.append([result, name, *_figures(file, report)])
    return sorted(rows, key=lambda row: row[0] != "FAIL")


def _figures(file: FileCheck, report: CheckReport) -> list[str]:
    trust = file.trust
    cells = [figure(file.tokens, trust), "" if file.limit is None else figure(file.limit)]
    if not report.against:
        return cells
    if file.before is None:
        return [*cells, "new" if file.is_growth_known else "unknown", "", ""]
    allowed = "" if file.allowed_growth is None else f"+{file.allowed_growth:,}"
    change = signed(file.growth) if file.growth else "0"
    return [*cells, figure(file.before, trust), change, allowed]


def _explanations(report: CheckReport, quote: _Quote) -> Iterator[_Explanation]:
    """The totals and the files that failed, and then the other files that grew."""
    for total in (total for total in report.totals if not total.ok):
        trust, names = total.trust, ", ".join(map(quote, total.paths))
        over = counted(total.tokens - total.limit, "token", trust)
        largest = [(figure(f.tokens, trust), quote(f.path), "") for f in total.files[:_DETAILS]]
        yield _Explanation(False, f"The total of {names} is {over} over its limit.", largest)
    for file in sorted((f for f in report.files if not f.ok or f.sections), key=lambda f: f.ok):
        sections = []
        for section in file.sections[:_DETAILS]:
            sizes = f"({section.before:,} → {section.after:,})" if section.before else "(new)"
            name = quote(" › ".join(section.path))
            sections.append((f"+{section.after - section.before:,}", name, sizes))
        yield _Explanation(file.ok, f"{quote(file.path)} {_what_happened(file)}", sections)


def _what_happened(file: FileCheck) -> str:
    """A sentence about a file, to follow its name."""
    trust, said = file.trust, []
    if file.over_limit:
        said.append(f"is {counted(file.over_limit, 'token', trust)} over its limit")
    if file.growth > 0:
        share = f" ({file.growth / file.before:.1%})" if file.before else ""
        allowed = f", and may grow by {file.allowed_growth:,} at most" if file.over_growth else ""
        said.append(f"grew by {counted(file.growth, 'token', trust)}{share}{allowed}")
    return ". It ".join(said) + "."


def _verdict(report: CheckReport) -> str:
    files = {file.path for file in report.files}
    checked = {file.path for file in report.files if file.is_checked}
    failed = len({file.path for file in report.files if not file.ok})
    said = []
    if totals := sum(not total.ok for total in report.totals):
        said.append(f"{'A total is' if totals == 1 else f'{totals:,} totals are'} over budget.")
    if failed and len(files) == 1:
        said.append("The file is over budget.")
    elif failed:
        said.append(
            f"{failed:,} of {len(files):,} files {'are' if failed > 1 else 'is'} over budget."
        )
    if said or report.errors:
        return " ".join(said) or "Some files could not be checked."
    if checked != files:
        rest = counted(len(files - checked), "file")
        return f"No file is over budget, but {rest} of {len(files):,} had no limit to check."
    if len(files) == 1:
        return "The file is within its budget."
    return f"All {len(files):,} files are within their budgets."


def _code(text: str) -> str:
    """A Markdown code span. Its fence is longer than any run of backticks in the text."""
    text = visible(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    space = " " if "`" in text or text != text.strip() or not text else ""
    return f"{fence}{space}{text}{space}{fence}"
