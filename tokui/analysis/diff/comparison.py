"""Compare two prompts. The command and the Diff view both call `diff`."""

import contextlib
import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from tokui.analysis.diff.cache import cache_reuse
from tokui.analysis.diff.requests import CountedRequest, compare_requests
from tokui.analysis.diff.result import Diff, Form, compare_sides
from tokui.analysis.diff.sides import BLOCK, Side
from tokui.analysis.ids import parse_ids
from tokui.chat.counting import analyse_request
from tokui.chat.report import ChatOptions
from tokui.chat.request import Request
from tokui.encodings.base import Encoding
from tokui.errors import InputError
from tokui.inputs.requests import only_request, read_requests
from tokui.models.lookup import price_of
from tokui.settings import Settings
from tokui.text.position import Place

_ID_LIST = re.compile(r"\s*+(?:[\w.]{1,20}\()?\[[\s\[]*+\d")
_BARE_IDS = re.compile(r"\s*+\d++(?:[\s,]++\d++)++\s*+")
_CHAT_DEFAULTS = ChatOptions()


def diff(
    a: str,
    b: str,
    encoding_for: Callable[[Request | None], Encoding],
    settings: Settings,
    form: Form | None = None,
    options: ChatOptions = _CHAT_DEFAULTS,
) -> Diff:
    """Compare the older prompt `a` with the newer prompt `b`.

    Without a `form`, they are read as requests if both are requests, as ids if both are lists in
    brackets, and otherwise as text. `encoding_for` gets B's request, or None if B is not one.
    """
    problems: list[str] = []
    old, new = _request("A", a, form, problems), _request("B", b, form, problems)
    encoding = encoding_for(new)
    if old and new:
        encoding = encoding.remembering(BLOCK)  # a request is encoded to count and to compare it
        sides = []
        for name, text, request in (("A", a, old), ("B", b, new)):
            with _naming_errors(name):
                report = analyse_request(request, encoding, settings, options)
            sides.append(CountedRequest.of(text, report))
        found = compare_requests(sides[0], sides[1], encoding)
    else:
        found = _compare_ids_or_texts(a, b, encoding, form)
        if (old or new) and not problems:
            problems.append("Only one of the two is a request, so they are compared as text.")
        found = replace(
            found,
            model=encoding.model,
            cache=cache_reuse(encoding.model, found.shared, found.b_tokens),
            price=price_of(encoding.model, settings),
            notes=(*found.notes, *problems),
        )
    no_batch_price = [f"{note}." for note in options.plan.missing_prices(found.price)]
    return replace(found, request=new, plan=options.plan, notes=(*no_batch_price, *found.notes))


def _request(name: str, text: str, form: Form | None, problems: list[str]) -> Request | None:
    """The one request that a text holds, or None if it is to be read in another form."""
    if form in (Form.TEXT, Form.IDS):
        return None
    try:
        with _naming_errors(name):
            first = only_request(read_requests(text), "it", "name one, as in FILE:3")
    except InputError as error:
        if form is Form.REQUEST:
            raise
        problems.append(f"They are compared as text, and not as requests, because of {error}.")
        return None
    return None if first.is_plain_text and form is None else first


def _compare_ids_or_texts(a: str, b: str, encoding: Encoding, form: Form | None) -> Diff:
    if form is Form.IDS:
        return _compare_ids(a, b, encoding)
    if form is None and _ID_LIST.match(a) and _ID_LIST.match(b):
        with contextlib.suppress(InputError):
            return _compare_ids(a, b, encoding)
    found = compare_sides(Form.TEXT, Side.of_text(a, encoding), Side.of_text(b, encoding))
    if form is None and _BARE_IDS.fullmatch(a) and _BARE_IDS.fullmatch(b):
        hint = "These numbers are compared as text. To compare ids, use brackets, as in [1, 2]."
        return replace(found, notes=(*found.notes, hint))
    return found


def _compare_ids(a: str, b: str, encoding: Encoding) -> Diff:
    sides = []
    for name, text in (("A", a), ("B", b)):
        with _naming_errors(name):
            sides.append(Side.of_ids(parse_ids(text), encoding))
    found = compare_sides(Form.IDS, *sides)
    if not found.differs:
        return found
    a_place, b_place = _place_of_id(a, found.shared), _place_of_id(b, found.shared)
    return replace(found, a_place=a_place, b_place=b_place)


def _place_of_id(text: str, index: int) -> Place:
    starts = [number.start() for number in re.finditer(r"\b[0-9]+", text)]
    return Place.of(text, starts[index] if index < len(starts) else len(text.rstrip()))


@contextlib.contextmanager
def _naming_errors(side: str) -> Iterator[None]:
    """Say whether an error is in A or in B."""
    try:
        yield
    except InputError as error:
        raise error.at(side) from error
