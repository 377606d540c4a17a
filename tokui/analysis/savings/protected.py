"""Find the parts of a text where a fix could change the meaning: code, quotations and data.

A mistake on one side only makes a fix opt-in, and a mistake on the other damages a prompt. So
whatever is doubtful counts as code.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import PurePath

import regex

from tokui.analysis.outline.tree import Span

_PROSE_SUFFIXES = {".md", ".markdown", ".mdx", ".mdc", ".txt", ".text", ".rst", ".adoc", ".prompt"}
_SOURCE_NAMES = {"makefile", "gnumakefile", "dockerfile", "justfile", "gemfile", "rakefile"}
_MARKED_CODE = regex.compile(
    r"\A---\r?\n(?=[\w-]++:)(?s:.*?)\n---"  # front matter
    r"|^[ \t>]*+(?P<fence>`{3,}+(?![^`\n]*+`)|~{3,}+)(?s:.*?)(?:^[ \t>]*+(?P=fence)[`~]*+|\Z)"
    r"|(?P<run>`{3,}+)(?s:.*?)(?:(?P=run)`*+|\Z)"  # a fence that opens in the middle of a line
    r"|(?P<ticks>``?+)(?:[^`\n]++|\n(?![ \t\r]*+\n)|(?!(?P=ticks)(?!`))`++)*+(?P=ticks)"
    r"|<(?P<tag>code|pre|script|style)[ >](?s:.*?)(?:</(?P=tag)>|\Z)"
    r"|(?:\A|^[ \t\r]*+\n)\K(?: {4}|\t)[ \t]*+\S.*+(?:\s*\n(?: {4}|\t)[ \t]*+\S.*+)*+",  # indented
    regex.MULTILINE,
)
# A line that only a program, a patch or YAML has. Nothing marks where such code ends.
_CODE_LINE = re.compile(
    r"""^(?:\#!/|\#include\b|<\?(?:php|xml)|@@\ -\d|diff\ --git\ |---\ .*+\n\+\+\+\ |\*\*\*\ Begin
    |[ \t]*+(?:
        (?:async\ )?(?:def|function|func|fn)\ \w++\(|class\ \w++(?:\(.*\))?:\r?$
        |import\ [\w.]++;?\r?$|import\ .*\ from\ ["']|from\ [\w.]++\ import\ |package\ [\w.]++;?\r?$
        |(?:(?:export|const|let|var)\ )*+[\w.]++(?::\ [\w\[\]]++)?\ ?:?=\ ?(?:[\w.]*+["'`(\[{])
        |(?:-\ )?[\w-]++:\ ++[|>][-+\d]{0,2}[ \r]*+$
        |.*\)\ ?[{;]\r?$|.*<<-?["']?[A-Z]++["']?\r?$
    ))""",
    re.MULTILINE | re.VERBOSE,
)
_QUOTATION = re.compile(
    r'"(?:[^"\\\n]++|\\.)*+"?|(?<!\w)\'[^\'\n]*+\'|“[^“”\n]*+”|‘[^‘’\n]*+’|„[^„“\n]*+“'
    r"|«[^«»\n]*+»|「[^「」\n]*+」|[(\[<][^\x00-\x7f]{1,4}[)\]>]"
)
# In source and YAML: a string of several lines, a block of YAML, or else one line.
_STRING_OR_LINE = re.compile(
    r"(\"\"\"|'''|`)(?s:.*?)(?:\1|\Z)"
    r"|^([ ]*+)(?:- )?[\w-]++: ++[|>].*+(?:\n(?:\2 .*+|\r?$))*+"
    r"|(?:[^\n\"'`]++|\"(?!\"\")|'(?!''))++",
    re.MULTILINE,
)
_TABLE_SAMPLE = 4096  # characters


def is_all_json(text: str, data: Sequence[Span]) -> bool:
    """Whether there is only whitespace around these JSON values, as in JSON and JSON Lines."""
    edges = [0, *(edge for span in data for edge in span), len(text)]
    gaps = zip(edges[::2], edges[1::2], strict=True)
    return bool(data) and not any(text[start:end].strip(" \t\r\n\ufeff") for start, end in gaps)


def code_spans(text: str, name: str) -> tuple[list[Span], bool]:
    """The code in a text, in order, and whether the text is prose.

    `name` is the name of its file. Without a suffix, as in a pipe, the text itself decides.
    """
    path = PurePath(name.lower())
    is_named_prose = path.suffix in _PROSE_SUFFIXES
    if (path.suffix and not is_named_prose) or path.name in _SOURCE_NAMES or _is_table(text):
        return [(0, len(text))], False
    spans: list[Span] = []
    at = 0
    for start, end in (*(m.span() for m in _MARKED_CODE.finditer(text)), (len(text), len(text))):
        if line := _CODE_LINE.search(text, at, min(start + 1, end)):
            return [*spans, (line.start(), len(text))], is_named_prose
        spans.append((start, end))
        at = end
    return spans[:-1], True


def quotations(text: str) -> list[Span]:
    """What stands between quotation marks on one line, and a lone character in brackets."""
    return [match.span() for match in _QUOTATION.finditer(text)]


def strings_and_lines(text: str) -> Iterator[Span]:
    """The parts of a file that is not prose, such that no part holds two prompts."""
    return (match.span() for match in _STRING_OR_LINE.finditer(text))


def _is_table(text: str) -> bool:
    """Whether the first two rows have the same number of cells. Prose has a space after a comma."""
    lines = text[:_TABLE_SAMPLE].splitlines(keepends=True)
    for separator in ",;\t":
        sizes = [len(row) for row in islice(csv.reader(lines, delimiter=separator), 2)]
        if len(sizes) == 2 and sizes[0] == sizes[1] > 1 and f"{separator} " not in lines[0]:
            return True
    return False
