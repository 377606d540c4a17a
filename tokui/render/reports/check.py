"""The result of `tokui check`, as a table for a terminal or as Markdown for a pull request."""

import re
from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from tokui.analysis.budgets.check import CheckReport, FileCheck
from tokui.analysis.outline.growth import SectionGrowth
from tokui.count import counted, figure
from tokui.render.parts.styles import Styles
from tokui.render.parts.tables import table
from tokui.text.standins import visible

_SECTIONS = 5  # shown for each file; the JSON has them all


def check_table(report: CheckReport, styles: Styles) -> Group:
    headers = _headers(report)
    grid = table(styles, "", *headers)
    for file in report.files:
        verdict = Text("ok", styles.good) if file.ok else Text("FAIL", styles.error)
        grid.add_row(verdict, *map(Text, (visible(file.path), *_figures(file, report))))
    blocks: list[RenderableType] = [grid]
    for file in _to_explain(report):
        said = f"{visible(file.path)} {_explanation(file)}"
        blocks += [Text(), Text(said, styles.text if file.ok else styles.error)]
        for growth, sizes, name in _sections(file):
            blocks.append(Text.assemble(f"{growth:>8}  {visible(name)}  ", (sizes, styles.muted)))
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
    for file in report.files:
        name = _code(file.path).replace("|", "\\|")
        rows.append(["ok" if file.ok else "**FAIL**", name, *_figures(file, report)])
    lines = [f"**{_verdict(report)}**" + (f" {facts}." if facts else ""), ""]
    lines += [f"| {' | '.join(row)} |" for row in rows]
    for file in _to_explain(report):
        lines += ["", f"The file {_code(file.path)} {_explanation(file)}"]
        items = [f"- {growth} in {_code(name)} {sizes}" for growth, sizes, name in _sections(file)]
        lines += ["", *items] if items else []
    for error in report.errors:
        lines += ["", f"Not checked: {_code(error)}"]
    return "\n".join(lines) + "\n"


def _headers(report: CheckReport) -> tuple[str, ...]:
    growth = (">before", ">change", ">allowed") if report.against else ()
    return ("file", ">tokens", ">limit", *growth)


def _figures(file: FileCheck, report: CheckReport) -> list[str]:
    trust = file.encoding.trust
    cells = [figure(file.tokens, trust), "" if file.limit is None else figure(file.limit)]
    if not report.against:
        return cells
    if file.before is None:
        return [*cells, "new", "", ""]
    allowed = "" if file.allowed_growth is None else f"+{file.allowed_growth:,}"
    change = f"{file.growth:+,}".replace("-", "−") if file.growth else "0"
    return [*cells, figure(file.before, trust), change, allowed]


def _to_explain(report: CheckReport) -> list[FileCheck]:
    """The files that failed, and then the others that grew."""
    files = (file for file in report.files if not file.ok or file.sections)
    return sorted(files, key=lambda file: file.ok)


def _explanation(file: FileCheck) -> str:
    """A sentence about a file, to follow its name."""
    trust, said = file.encoding.trust, []
    if file.over_limit:
        said.append(f"is {counted(file.over_limit, 'token', trust)} over its limit")
    if file.growth > 0:
        share = f" ({file.growth / file.before:.1%})" if file.before else ""
        allowed = f", and may grow by {file.allowed_growth:,} at most" if file.over_growth else ""
        said.append(f"grew by {counted(file.growth, 'token', trust)}{share}{allowed}")
    return ". It ".join(said) + "."


def _sections(file: FileCheck) -> Iterator[tuple[str, str, str]]:
    """For each section that grew most: its growth, its sizes and its name."""

    def sizes(section: SectionGrowth) -> str:
        return f"({section.before:,} → {section.after:,})" if section.before else "(new)"

    for section in file.sections[:_SECTIONS]:
        yield f"+{section.after - section.before:,}", sizes(section), " › ".join(section.path)


def _verdict(report: CheckReport) -> str:
    files = {file.path for file in report.files}
    failed = {file.path for file in report.files if not file.ok}
    if failed and len(files) == 1:
        return "The file is over budget."
    if failed:
        verb = "is" if len(failed) == 1 else "are"
        return f"{len(failed):,} of {len(files):,} files {verb} over budget."
    if report.errors:
        return "Some files could not be checked."
    if len(files) == 1:
        return "The file is within its budget."
    return f"All {len(files):,} files are within their budgets."


def _code(text: str) -> str:
    """A Markdown code span. Its fence is longer than any run of backticks in the text."""
    text = visible(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    space = " " if "`" in text or text != text.strip() or not text else ""
    return f"{fence}{space}{text}{space}{fence}"
