"""The encodings in use: loading them, and keeping each one's index up to date.

The app loads only an encoding that becomes active. The helper process has the others, counts long
texts, and looks up prices.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import cast

from tokui.encodings.base import Encoding
from tokui.encodings.loader import AUTO, load_encoding
from tokui.encodings.names import Family, is_local, resolve
from tokui.errors import TokuiError
from tokui.live.blocks import Block
from tokui.live.helper import MOST_DEATHS, Helper, HelperEncoding, HelperEndedError
from tokui.live.helper_process import EncodingFacts, EncodingSource, keep_only, on_encoding
from tokui.live.index import IndexJob, LiveIndex
from tokui.models.lookup import price_of
from tokui.models.model import EXAMPLE_MODELS, Model, read_model
from tokui.models.prices import Price
from tokui.settings import Settings
from tokui.text.editing.buffer import Buffer, Change
from tokui.tui.state.first_encoding import first_encoding
from tokui.tui.state.workers import Job, Workers

# These are the same at every load, and take little memory in the app, so both processes may have
# one. Any other encoding is in one process only: its file may change between two loads.
_IN_BOTH = (Family.RANKS, Family.CLAUDE, Family.BUILT_IN)
_SHORT = 10_000  # characters
_numbers = count()


@dataclass(slots=True, eq=False)
class EncodingSlot:
    """An active or pinned encoding, which may still be loading."""

    name: str  # as the user gave it
    counts: LiveIndex | None = None  # it follows edits even while the app loads the vocabulary
    source: EncodingSource | None = None  # of the helper's copy
    price: Price | None = None
    example: str | None = None  # for a bare encoding, a model that uses it
    example_price: Price | None = None
    loading: Job | None = None
    loads_in_helper: bool = False
    error: str | None = None
    absent: bool = False  # it failed because its file is not on this machine

    @property
    def index(self) -> LiveIndex | None:
        return None if self.loading else self.counts

    @property
    def names(self) -> tuple[str, str]:
        """The model, if one was chosen, and the encoding, as the whole screen names them."""
        if self.counts is None:
            return "", self.name
        model, name = self.counts.encoding.model, self.counts.encoding.name
        return model.name if model and model.provider and model.name != name else "", name

    @property
    def is_in_app(self) -> bool:
        return bool(self.counts and not isinstance(self.counts.encoding, EncodingFacts))

    @property
    def download(self) -> tuple[str, float | None] | None:
        """What is being downloaded, and the share that has come."""
        job = self.loading
        return (job.stage, job.share) if job and job.stage else None


class EncodingManager:
    """Loads the active encoding and the pinned ones, and keeps their counts up to date."""

    def __init__(
        self,
        settings: Settings,
        buffer: Buffer,
        workers: Workers,
        changed: Callable[[], None],
        announce: Callable[[str], None],
    ) -> None:
        self.pinned = list(
            dict.fromkeys(AUTO[0] if name == "auto" else name for name in settings.pinned)
        )
        self.special = self.bos_eos = False
        self._settings, self._buffer, self._workers = settings, buffer, workers
        self._changed, self._announce = changed, announce
        self._slots: dict[str, EncodingSlot] = {}
        self._unpinned: str | None = None
        self.helper = Helper(
            partial(workers.post, self._news), partial(workers.post, self._helper_ended)
        )
        self.first_count_shown = False
        self._edits: list[tuple[LiveIndex, Change]] = []  # those that wait for `catch_up`
        self._working: set[EncodingSlot] = set()
        self.active = self._slot(first_encoding(settings))

    @property
    def slots(self) -> list[EncodingSlot]:
        """The pinned encodings in their order, after the last unpinned one that was chosen."""
        chosen = self._unpinned if self.active.name in (*self.pinned, "auto") else self.active.name
        names = [chosen] if chosen else []
        return [self._slot(name) for name in (*names, *self.pinned)]

    def start(self, loaded: Encoding | None) -> None:
        """Take or load the active encoding. The others wait, so that the first count comes soon."""
        if loaded:
            self._loaded(self.active, loaded)
        else:
            self._load(self.active)

    def after_first_count(self) -> None:
        """Begin the loading that would have delayed the first count."""
        if not self.first_count_shown:
            self.first_count_shown = True
            self.load_pinned()

    def load_pinned(self) -> None:
        self._price_examples()
        for slot in self.slots:
            fetching = self.active.name == "auto" and slot.name in AUTO  # `auto` is at it already
            if not (slot.index or slot.error or (fetching and not self._is_local(slot.name))):
                self._load(slot)

    def look_again(self) -> None:
        """Load the encodings that were missing, if their files are on this machine now."""
        for slot in (self.active, *self.slots):
            if slot.absent and self._is_local(slot.name):
                self._load(slot)

    def choose(self, name: str, failed: Callable[[str], None]) -> None:
        """Switch at once. If the encoding is not available, go back and say why."""
        previous, self.active, unpinned = self.active, self._slot(name), self._unpinned
        if previous.index and previous.name not in self.pinned:
            self._unpinned = previous.name
        slot = self.active

        def go_back() -> None:
            if self.active is slot and previous.index:
                self.active = self._slots.setdefault(previous.name, previous)
                self._index(self.active, previous.index.encoding)
                self._unpinned = unpinned
            failed(slot.error or "")

        self._prune()
        if not slot.is_in_app:
            self._load(slot, go_back)
        self._news()

    def next_pinned(self) -> str | None:
        """Return the next available name among the pinned ones and the chosen one."""
        cycle = [slot.name for slot in self.slots]
        at = cycle.index(self.active.name) + 1 if self.active.name in cycle else 0
        names = [*cycle[at:], *cycle[:at]]
        return next((n for n in names if not self._slot(n).error and n != self.active.name), None)

    def pin(self, names: Sequence[str]) -> None:
        self.pinned = list(dict.fromkeys(names))
        if self._unpinned in self.pinned:
            self._unpinned = None
        self._prune()
        self.load_pinned()
        self._news()

    def forget(self, name: str) -> None:
        """Load a name afresh the next time, since its file has changed."""
        self._slots.pop(name, None)

    def set_switches(self, *, special: bool | None = None, bos_eos: bool | None = None) -> None:
        self.special = self.special if special is None else special
        self.bos_eos = self.bos_eos if bos_eos is None else bos_eos
        self.reindex(self._buffer)

    def reindex(self, buffer: Buffer) -> None:
        """Count everything again, for another text or for other switches."""
        self._buffer = buffer
        for slot in self._slots.values():
            if slot.counts:
                self._index(slot, slot.counts.encoding)
        self._news()

    def apply(self, change: Change) -> tuple[int, int]:
        """Follow an edit. Returns the range in which the active encoding's tokens may differ.

        The other encodings wait for `catch_up`, so that the typed character is shown sooner.
        """
        index = self.active.index
        others = (slot.counts for slot in self._slots.values())
        self._edits += [(other, change) for other in others if other and other is not index]
        return index.apply(change) if index else (change.start, change.new_end)

    def catch_up(self) -> None:
        """Count the last edit under every encoding, and start a job for any longer work."""
        self.helper.next_frame()
        for index, change in self._edits:
            index.mark_edit(change)
        self._edits.clear()
        for slot in self._slots.values():
            if slot.index:
                slot.index.settle_edit()
        self._work()

    def _slot(self, name: str) -> EncodingSlot:
        return self._slots.setdefault(name, EncodingSlot(name))

    def _prune(self) -> None:
        keep = {self.active.name, *(slot.name for slot in self.slots)}
        self._slots = {name: slot for name, slot in self._slots.items() if name in keep}
        if self.helper.is_running:
            used = {slot.source.number for slot in self._slots.values() if slot.source}
            self.helper.submit(keep_only, used)

    def _index(self, slot: EncodingSlot, encoding: Encoding) -> None:
        switched = encoding.configured(special=self.special, bos_eos=self.bos_eos)
        helper = HelperEncoding(self.helper, slot.source) if slot.source else None
        slot.counts = LiveIndex(self._buffer, switched, helper)

    def _load(self, slot: EncodingSlot, failed: Callable[[], None] | None = None) -> None:
        """Load the active encoding in the app, or another one in the helper."""

        def load(job: Job) -> Encoding:
            if is_active:
                encoding = load_encoding(slot.name, self._settings, job.report)
            else:
                arguments = source, False, EncodingFacts
                encoding = self.helper.submit(on_encoding, *arguments, progress=job.report).result()
            list(encoding.cuts.find("a"))  # compiles the pattern, which is too slow for a key
            return encoding

        def loaded(encoding: Encoding) -> None:
            if slot.loading is job:
                self._loaded(slot, encoding)

        def fail(error: TokuiError) -> None:
            if slot.loading is not job:
                return
            slot.loading, slot.counts, slot.error = None, None, str(error)
            slot.absent = not self._is_local(slot.name)
            if failed:
                failed()
            elif slot is self.active:
                self._announce(str(error))
            self.load_pinned()
            self._news()

        is_active = slot is self.active
        if slot.loading and not (is_active and slot.loads_in_helper):
            return
        if not is_active:
            slot.source = source = EncodingSource(next(_numbers), slot.name, self._settings)
        slot.error, slot.absent, slot.loads_in_helper = None, False, not is_active
        slot.loading = job = self._workers.start(load, loaded, fail)

    def _is_local(self, name: str) -> bool:
        with suppress(TokuiError, OSError):
            return is_local(name, self._settings)
        return False

    def _loaded(self, slot: EncodingSlot, encoding: Encoding) -> None:
        slot.loading = None
        if slot.name == "auto":
            self._slots.pop("auto", None)
            was_active, slot = slot is self.active, self._slot(encoding.name)
            self.active = slot if was_active else self.active
            slot.loading = slot.error = None
            if was_active and encoding.fallback:
                self._announce(encoding.fallback)
        if self._slots.get(slot.name) is slot:
            self._take(slot, encoding)
            if encoding.model and not slot.price:
                self._look_up_price(slot, encoding.model)
            self._price_examples()
        self._news()

    def _take(self, slot: EncodingSlot, encoding: Encoding) -> None:
        """Count with an encoding that has been loaded."""
        if isinstance(encoding, EncodingFacts):
            self._index(slot, encoding)
        elif self.helper.deaths >= MOST_DEATHS or not self._is_in_both(slot.name):
            slot.source = None
            self._index(slot, encoding)
            self._prune()
        else:
            slot.source = slot.source or EncodingSource(next(_numbers), slot.name, self._settings)
            encoding = encoding.helped_by(
                partial(HelperEncoding(self.helper, slot.source).run, False)
            )
            if slot.counts:  # the helper's counts still hold
                slot.counts.encoding = encoding.configured(
                    special=self.special, bos_eos=self.bos_eos
                )
            else:
                self._index(slot, encoding)

    def _is_in_both(self, name: str) -> bool:
        with suppress(TokuiError):
            return resolve(name, self._settings).family in _IN_BOTH
        return False

    def _price_examples(self) -> None:
        for slot in self._slots.values() if self.first_count_shown else ():
            if slot.counts and not slot.example and (name := EXAMPLE_MODELS.get(slot.name)):
                slot.example = name
                self._look_up_price(slot, read_model(name))

    def _look_up_price(self, slot: EncodingSlot, model: Model) -> None:
        def look_up(job: Job) -> Price | None:
            try:
                return cast(Price, self.helper.submit(price_of, model, self._settings).result())
            except HelperEndedError:
                return price_of(model, self._settings)

        def priced(price: Price | None) -> None:
            if slot.example:
                slot.example_price = price
            else:
                slot.price = price
            self._changed()

        self._workers.start(look_up, priced)

    def _helper_ended(self) -> None:
        """Load and count again what only the helper had. If it keeps ending, do without it."""
        for slot in self._slots.values():
            if slot.counts and slot.is_in_app:
                if slot.source and self.helper.deaths >= MOST_DEATHS:
                    self._take(slot, slot.counts.encoding.helped_by(None))
            elif slot.loads_in_helper and not slot.error:
                slot.counts = slot.loading = None
                self._load(slot)
        self._news()

    def _news(self) -> None:
        self.catch_up()
        self._changed()

    def _work(self) -> None:
        """Start jobs. A long count of an encoding that is not active waits until no other runs."""
        for slot in (self.active, *self._slots.values()):
            if not slot.index or slot in self._working:
                continue
            must_wait = self._working and slot is not self.active and slot.index.pending > _SHORT
            if not must_wait and (job := slot.index.next_job()):
                self._working.add(slot)
                done = partial(self._worked, slot, job)
                self._workers.start(partial(_run, job), done, done)

    def _worked(self, slot: EncodingSlot, job: IndexJob, result: list[Block] | TokuiError) -> None:
        self._working.discard(slot)
        if isinstance(result, TokuiError):
            result = [Block.failed(job.block.length, str(result))]
        job.index.finish(job, result)
        self._news()


def _run(work: IndexJob, job: Job) -> list[Block]:
    return work.run()
