"""Calls in local processes, where a crash costs only the call that caused it."""

import multiprocessing
import os
import queue
import signal
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from focustrack.common.errors import FocustrackError, reason
from focustrack.common.threads import POLL_SECONDS, check_stop, usable_cores

Item = TypeVar("Item")
Value = TypeVar("Value")
# Items with their values as they finish, or with None after a crash. A bare None comes while there is nothing new.
Finished = Generator[tuple[Item, Value | None] | None, None, None]
_FROM_TERMINAL = [number for number in signal.Signals if number.name in ("SIGINT", "SIGHUP")]


def map_locally(call: Callable[[Item], Value], items: list[Item], stop: threading.Event) -> dict[Item, Value | None]:
    """For short calls."""
    values = dict(filter(None, run_locally(call, items, min(usable_cores(), 1 + len(items) // 50), stop)))
    check_stop(stop)
    return values


def run_locally(
    call: Callable[[Item], Value], items: Sequence[Item], workers: int, stop: threading.Event
) -> Finished[Item, Value]:
    while items and not stop.is_set():
        lost: list[Item] = []
        yield from _run_pool(call, items, workers, stop, lost)
        # One crash ends the whole pool. The calls that were under way are tried alone, to find it.
        for item in lost[:workers]:
            crashed: list[Item] = []
            yield from _run_pool(call, [item], 1, stop, crashed)
            if crashed and not stop.wait(POLL_SECONDS):  # a SIGTERM to the whole group is no crash
                yield item, None
        items = lost[workers:]


def _run_pool(
    call: Callable[[Item], Value], items: Sequence[Item], workers: int, stop: threading.Event, lost: list[Item]
) -> Finished[Item, Value]:
    if stop.is_set():
        return
    others = set(multiprocessing.active_children())
    done = queue.SimpleQueue[Future[Any]]()
    with _deaf_to_terminal():
        pool = ProcessPoolExecutor(min(workers, len(items)), multiprocessing.get_context("spawn"), _follow_parent)
    try:
        with _deaf_to_terminal():
            futures = {pool.submit(call, item): item for item in items}
        for future in futures:
            future.add_done_callback(done.put)
        left = len(futures)
        while left and not stop.is_set():
            finished = None
            with suppress(queue.Empty):
                future = done.get(timeout=POLL_SECONDS)
                left -= 1
                finished = None if future.exception() else (futures.pop(future), future.result())
            yield finished
        lost += futures.values()
    except BrokenProcessPool as error:
        if not stop.wait(POLL_SECONDS):
            raise FocustrackError(f"worker processes could not be started: {reason(error)}") from None
    finally:
        for child in set(multiprocessing.active_children()) - others:
            child.kill()
        pool.shutdown(cancel_futures=True)


@contextmanager
def _deaf_to_terminal() -> Iterator[None]:
    """Processes that are started here inherit the block, so a signal cannot catch them while they load."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, _FROM_TERMINAL)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def _follow_parent() -> None:
    """The parent handles Ctrl-C. If it is killed, its workers must not write on."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
