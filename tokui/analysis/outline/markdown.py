"""Find the headings and the code blocks of Markdown, with markdown-it's CommonMark parser."""

import re
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block

from tokui.analysis.outline.measure import Memo
from tokui.analysis.outline.tags import TAG_LINE
from tokui.progress import stop_if_cancelled

# A line that follows a blank line, and is not indented, ends every block but a fence or a comment.
_BLOCK_START = re.compile(r"\n[ \t]*\r?\n(?=[^ \t\r\n])")
_WORTH_PARSING = re.compile(r"#|```|~~~|<!--|[\r\n] {0,3}(?:=+|-+)[ \t]*(?![^\r\n])")
_INLINE_MARK = re.compile(r"[*_`\[\\&<]")
_LONGEST_TITLE = 1000  # characters; a longer one is kept as it is written
_LINE_END = re.compile(r"\r\n?|\n")
_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n(?=[\w-]+:)(?:.*\n){1,200}?---[ \t]*(?:\r?\n|\Z)")


class Landmark(NamedTuple):
    """A heading, or a block in which nothing is a heading, a tag or the start of a paragraph."""

    start: int
    end: int
    label: str
    level: int = 0  # of a heading, from 1


class MarkdownScanner:
    """Finds the landmarks of a text, and parses only the blocks that changed since the last."""

    def __init__(self) -> None:
        self.memo = Memo(_parse)

    def scan(self, text: str) -> list[Landmark]:
        found: list[Landmark] = []
        start = 1 if text.startswith("\ufeff") else 0
        if front_matter := _FRONT_MATTER.match(text, start):
            found.append(Landmark(start, front_matter.end(), "(front matter)"))
            start = front_matter.end()
        end = start
        while end < len(text):
            stop_if_cancelled()
            # A chunk that ended inside a fence is doubled, so that the work stays linear.
            boundary = _BLOCK_START.search(text, end + (end - start))
            end = boundary.end() if boundary else len(text)
            if _WORTH_PARSING.search(text, start, end):
                landmarks, is_closed = self.memo(text[start:end])
                if not is_closed and end < len(text):
                    continue
                found += [
                    Landmark(start + first, start + last, label, level)
                    for first, last, label, level in landmarks
                ]
            start = end
        return found


def _parse(chunk: str) -> tuple[list[Landmark], bool]:
    """A chunk's landmarks, and whether a heading after it would be read as a heading."""
    lines = [0, *(match.end() for match in _LINE_END.finditer(chunk)), len(chunk)]
    # CommonMark would read the lines under a tag as HTML. In a prompt they are still Markdown.
    source = TAG_LINE.sub(" ", _LINE_END.sub("\n", chunk))
    tokens = _parser().parse(source + "\n#")
    landmarks, is_closed = [], False
    for index, token in enumerate(tokens):
        if token.map is None:
            continue
        start, end = (lines[min(line, len(lines) - 1)] for line in token.map)
        if token.type == "heading_open" and token.level == 0:
            if not (is_closed := start == len(chunk)):
                title = _plain_text(tokens[index + 1].content)
                landmarks.append(Landmark(start, end, title, int(token.tag[1])))
        elif token.type == "fence":
            language = token.info.split()[:1]
            landmarks.append(Landmark(start, end, f"({' '.join([*language, 'code'])})"))
        elif token.type == "html_block":
            landmarks.append(Landmark(start, end, "(comment)"))
    return landmarks, is_closed


def _plain_text(title: str) -> str:
    """A heading as it is read: without the marks for emphasis, code, links and escapes."""
    title = title.replace("\n", " ")
    if len(title) > _LONGEST_TITLE or not _INLINE_MARK.search(title):
        return title
    tokens = _inline_parser().parseInline(title)[0].children or ()
    return "".join(token.content for token in tokens).strip() or title


@cache
def _inline_parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False})


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").disable(["inline", "text_join"])
    parser.block.ruler.at("html_block", _comment, {"alt": ["paragraph", "reference", "blockquote"]})
    return parser


def _comment(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """The rule for HTML blocks, limited to comments."""
    is_comment = state.src.startswith("<!--", state.bMarks[line] + state.tShift[line])
    return is_comment and html_block(state, line, end_line, silent)
