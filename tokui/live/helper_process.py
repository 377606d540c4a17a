"""The helper process. It reads pickled calls from its input, and writes their answers.

It ends when its input does, and so it ends with the app, however that is ended.
"""

import os
import pickle
import sys
import traceback
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from threading import Lock
from typing import Any, NamedTuple, NoReturn, TypeVar

from tokui.encodings.base import Encoding
from tokui.encodings.loader import load_encoding
from tokui.errors import InputError, TokuiError, UnavailableError
from tokui.process import tune_for_keys
from tokui.progress import Progress
from tokui.settings import Settings

T = TypeVar("T")
_MOST_THREADS = 256  # a short call must not queue behind downloads
_progress: ContextVar[Progress | None] = ContextVar("progress", default=None)
_loaded: dict[int, Encoding] = {}
_loading: dict[int, Lock] = {}


class EncodingSource(NamedTuple):
    """What the helper needs to load an encoding."""

    number: int  # a new number loads a name afresh
    name: str
    settings: Settings


class HelperError(Exception):
    """An unexpected error in the helper. Its message says where, and has none of the text."""


class EncodingFacts(Encoding):
    """An encoding without its vocabulary, which is in the helper. It has the other fields."""

    def __init__(self, encoding: Encoding) -> None:
        super().__init__(encoding.name, encoding.info, encoding.cuts)
        public = [n for n, v in vars(Encoding).items() if n[0] != "_" and not hasattr(v, "__get__")]
        vars(self).update({name: getattr(encoding, name) for name in (*vars(self), *public)})

    def _absent(self, *arguments: object, **keywords: object) -> NoReturn:
        raise RuntimeError(f"the vocabulary of {self.name} is in the helper process")

    encode_part = tokenize_part = piece = ids = _absent


def on_encoding(
    source: EncodingSource, special: bool, function: Callable[..., T], *arguments: Any
) -> T:
    """Call a function with an encoding, which is loaded the first time."""
    with _loading.setdefault(source.number, Lock()):
        if not (encoding := _loaded.get(source.number)):
            encoding = load_encoding(source.name, source.settings, _progress.get())
            _loaded[source.number] = encoding
    return function(encoding.configured(special=special), *arguments)


def keep_only(numbers: Collection[int]) -> None:
    """Free the other encodings."""
    for number in _loaded.keys() - numbers:
        _loaded.pop(number, None)


def serve() -> NoReturn:
    tune_for_keys()
    if sys.platform != "win32":
        os.nice(5)  # with few cores, a key in the app comes first
    answers, lock = os.fdopen(os.dup(1), "wb"), Lock()
    os.dup2(2, 1)  # what a library prints must not land among the answers

    def send(*answer: object) -> None:
        data = pickle.dumps(answer)
        with lock:
            answers.write(data)
            answers.flush()

    def call(number: int, function: Callable[..., object], arguments: tuple[object, ...]) -> None:
        _progress.set(lambda *progress: send(number, "progress", progress))
        try:
            send(number, "result", function(*arguments))
        except BaseException as error:  # a library's panic too
            send(number, "error", _plain(error))

    pool = ThreadPoolExecutor(_MOST_THREADS)
    try:
        while True:
            pool.submit(call, *pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _plain(error: BaseException) -> Exception:
    """An error that can be unpickled. An unexpected one keeps its place, but not its message."""
    if isinstance(error, TokuiError):
        kind = UnavailableError if isinstance(error, UnavailableError) else InputError
        return kind(error.cause, cure=error.cure)
    return HelperError("".join([*traceback.format_tb(error.__traceback__), repr(type(error))]))
