"""The encodings in use: loading them, and keeping each one's index up to date."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from threading import Lock

from tokui.encodings.base import Encoding
from tokui.encodings.loader import AUTO, load_encoding
from tokui.encodings.names import is_local
from tokui.errors import TokuiError
from tokui.live.blocks import Block
from tokui.live.index import IndexJob, LiveIndex
from tokui.models.lookup import price_of
from tokui.models.prices import Price
from tokui.settings import Settings
from tokui.text.editing.buffer import Buffer, Change
from tokui.tui.state.workers import Job, Workers

_TYPED_AHEAD = 0.25  # seconds after the first frame, in which keys that were typed ahead arrive


@dataclass(slots=True, eq=False)
class EncodingSlot:
    """An active or pinned encoding, which may still be loading."""

    name: str  # as the user gave it
    index: LiveIndex | None = None
    price: Price | None = None
    price_wanted: bool = False
    loading: Job | None = None
    error: str | None = None
    absent: bool = False  # it failed because its file is not on this machine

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
        self._one_at_a_time = Lock()
        self._unfinished: list[Encoding] = []
        self.first_count_shown = False
        self._working: set[EncodingSlot] = set()
        self.active = self._slot(settings.encoding)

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
            self._workers.expect_keys(_TYPED_AHEAD)
            self._work()
            self._finish_loading()
            self.load_pinned()

    def load_pinned(self) -> None:
        for slot in self.slots:
            fetching = self.active.name == "auto" and slot.name in AUTO  # `auto` is at it already
            if not (slot.index or slot.error or (fetching and not self._is_local(slot.name))):
                self._load(slot)

    def want_price(self, slot: EncodingSlot) -> None:
        """Look up the price of an encoding's model. The first time can take half a second."""

        def priced(price: Price | None) -> None:
            slot.price = price
            self._changed()

        if slot.index and (model := slot.index.encoding.model) and not slot.price_wanted:
            slot.price_wanted = True
            self._workers.start(lambda job: price_of(model, self._settings), priced)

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
                self._index(previous, previous.index.encoding)
                self._unpinned = unpinned
            failed(slot.error or "")

        self._prune()
        if not slot.index:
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
            if slot.index:
                self._index(slot, slot.index.encoding)
        self._news()

    def apply(self, change: Change) -> tuple[int, int]:
        """Follow an edit. Returns the range in which the active encoding's tokens may differ.

        The other encodings wait for `catch_up`, so that the typed character is shown sooner.
        """
        for slot in self._slots.values():
            if slot.index and slot is not self.active:
                slot.index.mark_edit(change)
        index = self.active.index
        return index.apply(change) if index else (change.start, change.new_end)

    def catch_up(self) -> None:
        """Count the last edit under every encoding, and start a job for any longer work."""
        for slot in self._slots.values():
            if slot.index:
                slot.index.settle_edit()
        self._work()

    def _slot(self, name: str) -> EncodingSlot:
        return self._slots.setdefault(name, EncodingSlot(name))

    def _prune(self) -> None:
        keep = {self.active.name, *(slot.name for slot in self.slots)}
        self._slots = {name: slot for name, slot in self._slots.items() if name in keep}

    def _index(self, slot: EncodingSlot, encoding: Encoding) -> None:
        switched = encoding.configured(special=self.special, bos_eos=self.bos_eos)
        slot.index = LiveIndex(self._buffer, switched)

    def _load(self, slot: EncodingSlot, failed: Callable[[], None] | None = None) -> None:
        def fail(error: TokuiError) -> None:
            slot.loading, slot.error = None, str(error)
            slot.absent = not self._is_local(slot.name)
            if failed:
                failed()
            elif slot is self.active:
                self._announce(str(error))
            self.load_pinned()
            self._news()

        def work(job: Job) -> Encoding:
            # Loading holds the GIL in long stretches: several at once would make typing lag.
            with self._one_at_a_time if self._is_local(slot.name) else nullcontext():
                if slot is not self.active:
                    self._workers.wait_for_pause()
                return load_encoding(slot.name, self._settings, job.report)

        if not slot.loading:
            slot.error, slot.absent = None, False
            slot.loading = self._workers.start(work, partial(self._loaded, slot), fail)

    def _is_local(self, name: str) -> bool:
        with suppress(TokuiError, OSError):
            return is_local(name, self._settings)
        return False

    def _loaded(self, slot: EncodingSlot, encoding: Encoding) -> None:
        slot.loading = None
        if slot.name == "auto":
            self._slots.pop("auto", None)
            was_active, slot = slot is self.active, self._slot(encoding.name)
            self.active, slot.error = slot if was_active else self.active, None
            if was_active and encoding.fallback:
                self._announce(encoding.fallback)
        if slot is self.active and encoding.trust.assumption:
            self._announce(f"{encoding.trust.assumption}.")
        if self._slots.get(slot.name) is slot:
            self._index(slot, encoding)
            self._unfinished.append(encoding)
            self._finish_loading()
        self._news()

    def _finish_loading(self) -> None:
        """Load the rest of each vocabulary that has only what the text so far has needed."""

        def finish(encoding: Encoding, job: Job) -> None:
            with self._one_at_a_time:
                self._workers.wait_for_pause()
                encoding.finish_loading()

        while self.first_count_shown and self._unfinished:
            self._workers.start(partial(finish, self._unfinished.pop()))

    def _news(self) -> None:
        self.want_price(self.active)
        self.catch_up()
        self._changed()

    def _work(self) -> None:
        """Keep one job going for the active encoding, or when that is done for one other."""
        if not self.first_count_shown:  # a job may load a vocabulary, and delay the first frame
            return
        for slot in (self.active, *self._slots.values()):
            if slot in self._working or (self._working and slot is not self.active):
                return
            if slot.index and (job := slot.index.next_job()):
                self._working.add(slot)
                self._start_indexing(slot, job)

    def _start_indexing(self, slot: EncodingSlot, job: IndexJob) -> None:
        self._workers.start(
            lambda _: job.run(self._workers.give_way), partial(self._worked, slot, job)
        )

    def _worked(self, slot: EncodingSlot, job: IndexJob, blocks: list[Block]) -> None:
        self._working.discard(slot)
        job.index.finish(job, blocks)
        self._news()
