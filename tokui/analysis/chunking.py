"""Cuts a text to a number of tokens, always between graphemes."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from tokui.analysis.ids import piece_string
from tokui.encodings.base import Encoding
from tokui.encodings.tokens import Tokens
from tokui.errors import InputError
from tokui.models.lookup import price_of
from tokui.settings import Settings
from tokui.text.graphemes import boundaries, graphemes
from tokui.text.position import Place
from tokui.text.standins import describe
from tokui.text.utf8 import character_start, from_utf8, utf8

# A longer text can have fewer tokens ("tokeniz", "tokenization"). So the search for the longest
# text that fits starts after the place where the limit is reached, by at most this much:
_TOKENS_PAST = 3
_CHARACTERS_PAST = 128
_TRIED = 1 << 17  # the most characters that the search encodes where there is no safe cut
_NEAR = 256  # a safe cut is looked for this many characters back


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


def split(text: str, limit: int, encoding: Encoding, overlap: int = 0) -> Iterator[Chunk]:
    """Yield chunks of at most `limit` tokens. Each repeats up to `overlap` of the one before."""
    _check(limit, encoding)
    room = limit - encoding.frame_size
    if overlap and overlap >= room:
        beside = " that BOS and EOS leave" if encoding.frame_size else ""
        raise InputError(f"the overlap, {overlap:,}, must be less than the {room:,} tokens{beside}")
    start = done = 0
    while done < len(text):
        chunk = _longest(text, start, limit, encoding)
        if chunk.end > done:
            yield chunk
            start = done = chunk.end
            if overlap:
                start = chunk.start + _overlap_start(chunk.text, overlap, encoding)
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
