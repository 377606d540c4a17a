"""Count the texts in a log, and remember the counts, because most calls share their texts."""

from tokui.analysis.logs.context import ContextItem
from tokui.analysis.outline.source import SourceOptions
from tokui.chat.model_choice import encoding_of_model
from tokui.count import EXACT, estimate
from tokui.encodings.base import Encoding
from tokui.encodings.loader import load_encoding
from tokui.errors import InputError, UnavailableError
from tokui.text.utf8 import size

_BYTES_PER_TOKEN = 4  # for a guess
_GUESSED = estimate("the model's own tokenizer did not count every text")


class ItemCounter:
    """Counts the items of contexts with one encoding."""

    def __init__(self, encoding: Encoding, *, is_stand_in: bool = False) -> None:
        self.encoding = encoding
        self.is_stand_in = is_stand_in  # the model's own encoding is not available
        self.trust = encoding.trust & (_GUESSED if is_stand_in else EXACT)
        self._counts: dict[tuple[int, int], int] = {}  # by a text's hash and length

    def count(self, item: ContextItem) -> int:
        for text in item.texts:
            if (key := (hash(text), len(text))) not in self._counts:
                self._counts[key] = self._count(text)
        return self.count_or_guess(item)

    def count_or_guess(self, item: ContextItem) -> int:
        """The item's tokens at once. A text that was not counted yet gets a guess."""
        known = (self._counts.get((hash(text), len(text))) for text in item.texts)
        pairs = zip(item.texts, known, strict=True)
        return sum(_guess(text) if count is None else count for text, count in pairs)

    def _count(self, text: str) -> int:
        try:
            return self.encoding.count(text) - self.encoding.frame_size
        except InputError:  # the encoding refuses this text, which must not hide the others
            self.trust &= _GUESSED
            return _guess(text)


class CountersByModel:
    """Gives each model the encoding that the user chose, or else its own if that can be loaded."""

    def __init__(self, options: SourceOptions) -> None:
        self._options = options
        self._default = ItemCounter(options.encoding, is_stand_in=not options.encoding_was_chosen)
        self._counters: dict[str | None, ItemCounter] = {}

    def loaded(self, model: str | None) -> ItemCounter:
        """The model's counter if it is ready, and else the default one."""
        return self._counters.get(model, self._default)

    def load(self, model: str | None) -> ItemCounter:
        if not (self._options.encoding_was_chosen or model in self._counters):
            self._counters[model] = self._own_counter(model) or self._default
        return self.loaded(model)

    def _own_counter(self, model: str | None) -> ItemCounter | None:
        settings = self._options.settings
        name = encoding_of_model(model, settings)
        try:
            return ItemCounter(load_encoding(name, settings)) if name else None
        except UnavailableError:
            return None


def _guess(text: str) -> int:
    return size(text) // _BYTES_PER_TOKEN
