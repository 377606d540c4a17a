"""Cuts a text to a number of tokens: between graphemes, or between sentences or paragraphs."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from tokui.analysis.dropped_text import drop_warnings
from tokui.analysis.ids import piece_string
from tokui.encodings.base import Encoding
from tokui.encodings.tokens import Tokens
from tokui.errors import InputError
from tokui.models.lookup import price_of
from tokui.settings import Settings
from tokui.text.graphemes import boundaries, graphemes
from tokui.text.position import Place
from tokui.text.standins import describe
from tokui.text.utf8 import character_start, from_utf8, utf8, well_formed

# A longer text can have fewer tokens ("tokeniz", "tokenization"). So the search for the longest
# text that fits starts after the place where the limit is reached, by at most this much:
_TOKENS_PAST = 3
_CHARACTERS_PAST = 128
_TRIED = 1 << 17  # the most characters that the search encodes where there is no safe cut
_NEAR = 256  # a safe cut is looked for this many characters back

UNITS = ("token", "sentence", "paragraph")
# The sentence library's time grows with the square of a paragraph, so it gets this many characters
# before a cut, and these after it.
_SENTENCES_BEFORE, _SENTENCES_AFTER = 6000, 200
_MOST_TRIED = 16  # cuts of one kind; nearly always, the first or the second fits
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n|\u2029")
_HEADING = re.compile(r"(?:\A|\n)#{1,6} [^\n]*\s*\Z")
# Where a sentence that is too long is cut, best first. The first is for the inside of a quotation.
_INSIDE_SENTENCE = [
    re.compile(pattern)
    for pattern in (
        r"[.!?…।॥؟۔][\"'”’»)]*(?=\s)|[。！？]+[”’」』）]*",
        r"\n",
        r"\s+|[，、；：]",
    )
]
_Finder = Callable[[str, int, int], list[int]]  # the places to cut a text, from a start to an end


@dataclass(frozen=True, slots=True)
class Chunk:
    """A part of a text, with its count."""

    text: str
    tokens: int  # of this text encoded by itself
    start: int  # characters, in the whole text

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def truncate(text: str, limit: int, encoding: Encoding) -> Chunk:
    """Return the longest start of a text that has at most `limit` tokens. It may be empty."""
    _check(limit, encoding)
    return _longest(text, 0, limit, encoding)


def split(
    text: str, limit: int, encoding: Encoding, overlap: int = 0, by: str = "token"
) -> Iterator[Chunk]:
    """Yield chunks of at most `limit` tokens. Each repeats up to `overlap` of the one before.

    `by` is one of `UNITS`. A unit that is over the limit is cut at the next smaller kind of place.
    """
    _check(limit, encoding)
    room = limit - encoding.frame_size
    if overlap and overlap >= room:
        beside = " that BOS and EOS leave" if encoding.frame_size else ""
        raise InputError(f"the overlap, {overlap:,}, must be less than the {room:,} tokens{beside}")
    whole: list[_Finder] = [] if by == "token" else [_sentence_ends]
    if by == "paragraph":  # in a text with no blank line, each line is a paragraph
        whole.insert(0, _ends_of(_BLANK_LINE if _BLANK_LINE.search(text) else re.compile("\n")))
    inside = [*map(_ends_of, _INSIDE_SENTENCE)] if whole else []
    start = done = 0
    while done < len(text):
        chunk = _longest(text, start, limit, encoding)
        if whole and chunk.end < len(text):
            cut = partial(_shortened, text, done, limit, encoding)
            best = cut(chunk, whole)
            if best is None and start < done:  # a whole sentence matters more than the overlap
                best = cut(_longest(text, done, limit, encoding), whole)
            chunk = best or cut(chunk, inside) or chunk
        if chunk.end > done:
            yield chunk
            start = done = chunk.end
            if overlap:
                start = chunk.start + _overlap_start(chunk.text, overlap, encoding)
            if overlap and whole:
                start = _later_start(text, chunk, start, overlap, encoding, [whole[-1], inside[-1]])
        elif start < done:  # the overlap leaves no room for the next grapheme
            start += len(next(graphemes(text[start:done])))
        else:
            raise _too_many_tokens(text, start, limit, encoding)


def chunk_warnings(
    chunks: Sequence[Chunk], limit: int, encoding: Encoding, settings: Settings
) -> list[str]:
    """Say why the model could see more than `limit` tokens in a chunk, or would not read it all."""
    added = encoding.configured(bos_eos=True)
    uncounted = added.frame_size - encoding.frame_size
    longest = max((chunk.tokens for chunk in chunks if chunk.text), default=0) + uncounted
    warnings = [] if encoding.has_ids else [f"The counts are estimates: {encoding.trust.caveat}."]
    ends = [0, *(chunk.end for chunk in chunks)]
    once = (
        chunk.text[max(end - chunk.start, 0) :] for chunk, end in zip(chunks, ends, strict=False)
    )
    warnings += drop_warnings("".join(once), encoding)
    if chunks and longest > limit and uncounted:
        names = " and ".join(piece_string(added, id) for ids in added.frame for id in ids)
        warnings.append(
            f"{encoding.name} adds {names} to each text, so the model will see up to "
            f"{longest:,} tokens, not {limit:,}. Add --bos-eos to include them in the limit."
        )
    most = encoding.info.token_limit
    if most is None and (price := price_of(encoding.model, settings)):
        most = price.input_limit or price.window
    if most and longest > most:
        flag = " and --bos-eos" if uncounted else ""
        warnings.append(
            f"{encoding.model or encoding.name} reads at most {most:,} tokens, so it will cut or "
            f"refuse a text of {longest:,}. Use a limit of {most:,} or less{flag}."
        )
    return warnings


def _check(limit: int, encoding: Encoding) -> None:
    if limit < encoding.frame_size:
        raise InputError(
            f"{encoding.name} adds {encoding.frame_size} tokens around a text, "
            f"which is over the limit of {limit}"
        )


def _longest(text: str, start: int, limit: int, encoding: Encoding) -> Chunk:
    room = limit - encoding.frame_size
    bare = encoding.configured(bos_eos=False)
    length = 5 * (room + _TOKENS_PAST + 1)
    while True:
        window = text[start : start + length]
        tokens = _spans(window, bare)
        if len(tokens) > room + _TOKENS_PAST or len(window) < length:
            break
        length *= 2
    if len(tokens) <= room:
        return Chunk(window, len(tokens) + encoding.frame_size, start)

    data = utf8(window)
    spent = _characters(data, tokens.starts[room])
    past = _characters(data, tokens.ends[min(room + _TOKENS_PAST, len(tokens) - 1)])
    if not encoding.has_ids and past - spent > _CHARACTERS_PAST:  # its spans may be whole words
        ends = range(spent, past)
        spent += max(
            bisect_left(ends, True, key=lambda end: bare.count(window[:end]) > room) - 1, 0
        )
    low = max(spent - _NEAR, 0)
    cut = max((low + cut for cut in encoding.cuts.find(window[low:spent])), default=0)
    affordable = max(_TRIED // max(spent - cut, 1), _TOKENS_PAST)
    top = min(past, spent + min(_CHARACTERS_PAST, affordable))
    count = _prefix_counter(window, cut, encoding)
    # One more character shows whether a grapheme ends at the top.
    for end in reversed(boundaries(text[start : start + top + 1])):
        if end <= top and (total := count(end)) <= limit:
            return Chunk(window[:end], total, start)
    return Chunk("", encoding.frame_size, start)


def _shortened(
    text: str, done: int, limit: int, encoding: Encoding, chunk: Chunk, finders: list[_Finder]
) -> Chunk | None:
    """End a chunk at the last place of the best kind, with some new text after `done` in it."""
    first = done + len(new := text[done : chunk.end]) - len(new.lstrip())
    edges = set(boundaries(text[chunk.start : chunk.end + 1]))
    for find in finders:
        for place in find(text, chunk.start, chunk.end)[: -_MOST_TRIED - 1 : -1]:
            kept = text[chunk.start : place].rstrip()
            if chunk.start + len(kept) <= first or _HEADING.search(kept[-_NEAR:]):
                continue
            # The whitespace after the place stays in this chunk, if it fits.
            for length in (_after_whitespace(text, place, chunk.end) - chunk.start, len(kept)):
                part = chunk.text[:length]
                if length in edges and (tokens := encoding.count(part)) <= limit:
                    return Chunk(part, tokens, chunk.start)
    return None


def _later_start(
    text: str, chunk: Chunk, start: int, overlap: int, encoding: Encoding, finders: list[_Finder]
) -> int:
    """Move the start of an overlap forward to a sentence, or else to a word."""
    bare, edges = encoding.configured(bos_eos=False), set(boundaries(chunk.text))
    for find in finders:
        places = (
            _after_whitespace(text, at, chunk.end) for at in find(text, chunk.start, chunk.end)
        )
        for place in [at for at in places if start <= at < chunk.end][:_MOST_TRIED]:
            if place - chunk.start in edges and bare.count(text[place : chunk.end]) <= overlap:
                return place
    return chunk.end


def _after_whitespace(text: str, start: int, end: int) -> int:
    """Skip the whitespace at `start`, but leave a line its indentation."""
    gap = text[start : end - len(text[start:end].lstrip())]
    return start + (gap.rfind("\n") + 1 or len(gap))


def _ends_of(pattern: re.Pattern[str]) -> _Finder:
    def find(text: str, start: int, end: int) -> list[int]:
        found = pattern.finditer(text, start, end + _SENTENCES_AFTER)
        places = (match.start() + len(match[0].rstrip()) for match in found)
        return [place for place in places if place <= end]

    return find


def _sentence_ends(text: str, start: int, end: int) -> list[int]:
    from sentencex import get_sentence_boundaries

    start = max(start, end - _SENTENCES_BEFORE)
    window = well_formed(text[start : end + _SENTENCES_AFTER])
    if "।" in window:  # where sentences end with a danda, a full stop marks an abbreviation
        window = re.sub("(?<=[\u0900-\u0963])\\.", "_", window)
    # The language only chooses the abbreviations. Each knows the full stops of every script.
    found = get_sentence_boundaries("en", window)[:-1]
    places = (start + len(window[: sentence["end_index"]].rstrip()) for sentence in found)
    return sorted({place for place in places if place <= end})


def _spans(text: str, encoding: Encoding) -> Tokens:
    """The places of a text's tokens. An estimate's are only a first guess at where to cut."""
    return encoding.tokenize(text) if encoding.has_ids else encoding.tokenize_part(text)


def _prefix_counter(text: str, cut: int, encoding: Encoding) -> Callable[[int], int]:
    """Return a function that counts `text[:end]`. The part before `cut` is encoded only once."""
    settled = encoding.count(text[:cut])

    def count(end: int) -> int:
        if 0 < cut < end:
            return settled + encoding.count_part(text[cut:end], text[cut - 1])
        return encoding.count(text[:end])

    return count


def _overlap_start(text: str, overlap: int, encoding: Encoding) -> int:
    """Return where the longest end of a chunk starts that has at most `overlap` tokens."""
    bare = encoding.configured(bos_eos=False)
    starts = _spans(text, bare).starts
    guess = _characters(utf8(text), starts[-overlap]) if len(starts) > overlap else 1
    edges = boundaries(text)
    later = edges[bisect_left(edges, max(guess, 1)) :]
    return next((edge for edge in later if bare.count(text[edge:]) <= overlap), len(text))


def _characters(data: bytes, offset: int) -> int:
    return len(from_utf8(data[: character_start(data, offset)]))


def _too_many_tokens(text: str, at: int, limit: int, encoding: Encoding) -> InputError:
    grapheme = next(graphemes(text[at:]))
    line, column, _ = Place.of(text, at)
    return InputError(
        f"line {line:,}, column {column:,}: one character ({describe(grapheme[0])}"
        f"{'…' if len(grapheme) > 1 else ''}) needs a limit of {encoding.count(grapheme):,} "
        f"in {encoding.name}, not {limit:,}. A character is never cut in two"
    )
