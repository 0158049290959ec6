"""Threads joined by short queues. An error in one is raised in the thread that waits for it."""

import math
import os
import queue
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any, Generic, TypeVar

from focustrack.common.errors import StoppedError

Item = TypeVar("Item")
POLL_SECONDS = 0.1
_END: Any = object()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def give_way() -> None:
    """Let this thread fill the tracker's pauses."""
    if sys.platform == "linux":  # where priority is per thread
        os.nice(5)


def check_stop(stop: threading.Event | None) -> None:
    if stop and stop.is_set():
        raise StoppedError("interrupted before anything was made")


def unless_stopped(call: Callable[[], Item], stop: threading.Event | None = None, timeout: float = math.inf) -> Item:
    """Wait for a call that may block within a library, where neither Ctrl-C nor `stop` could reach it."""
    outcome: Future[Item] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True, name="open").start()
    deadline = time.monotonic() + timeout
    while not wait([outcome], POLL_SECONDS).done and time.monotonic() < deadline:
        check_stop(stop)
    return outcome.result(0)


class ReadAhead(Generic[Item]):
    """Iterates in a thread of its own, until the items end or `stop` is set.

    With `drop_old`, it never waits for the reader, who gets only the newest items.
    """

    def __init__(
        self, items: Iterable[Item], depth: int, stop: threading.Event | None = None, drop_old: bool = False
    ) -> None:
        self._drop_old = drop_old
        self._queue: queue.Queue[Item] = queue.Queue(depth)
        self._closed, self._stop = threading.Event(), stop or threading.Event()
        self._error: BaseException | None = None
        self._thread = threading.Thread(target=self._read, args=(items,), daemon=True, name="read")
        self._thread.start()

    def _read(self, items: Iterable[Item]) -> None:
        if not self._drop_old:  # a live source cannot wait
            give_way()
        try:
            for item in items:
                if self._drop_old and self._queue.full():
                    with suppress(queue.Empty):
                        self._queue.get_nowait()
                self._queue.put(item)
                if self._closed.is_set():
                    return
        except BaseException as error:
            self._error = error
        if not self._closed.is_set():
            self._queue.put(_END)

    def __iter__(self) -> Iterator[Item]:
        while not self._stop.is_set() and not self._closed.is_set():
            try:
                item = self._queue.get(timeout=POLL_SECONDS)
            except queue.Empty:
                continue
            if item is _END:
                if self._error:
                    raise self._error
                return
            yield item

    def close(self) -> bool:
        """Whether the thread has ended. It may be stuck in a read."""
        self._closed.set()
        with suppress(queue.Empty):
            while True:
                self._queue.get_nowait()
        self._thread.join(1.0)
        return not self._thread.is_alive()


class WriteBehind(Generic[Item]):
    """Hands items to `consume` in a thread of its own."""

    def __init__(self, consume: Callable[[Item], None], depth: int) -> None:
        self._queue: queue.Queue[Item] = queue.Queue(depth)
        self.error: BaseException | None = None
        self._thread = threading.Thread(target=self._write, args=(consume,), daemon=True, name="write")
        self._thread.start()

    def _write(self, consume: Callable[[Item], None]) -> None:
        give_way()
        while (item := self._queue.get()) is not _END:
            try:
                if not self.error:  # after a failure the queue is still drained, so `put` cannot hang
                    consume(item)
            except BaseException as error:
                self.error = error

    @property
    def full(self) -> bool:
        return self._queue.full()

    def put(self, item: Item) -> None:
        self._queue.put(item)

    def close(self) -> None:
        if self._thread.is_alive():
            self._queue.put(_END)
            self._thread.join()
