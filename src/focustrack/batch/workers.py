"""Where clip jobs run: in local processes, or on a Dask cluster. Results come as they finish."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool

from focustrack.batch.clip_job import ClipJob, Result
from focustrack.errors import FocustrackError, RefusedError, reason

CRASHED = "the process that was reading it crashed"


def _follow_parent() -> None:
    """The parent handles Ctrl-C. If it is killed, its workers must not write on."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def run_locally(jobs: list[ClipJob], workers: int) -> Iterator[Result]:
    while jobs:
        lost: list[ClipJob] = []
        yield from _run_pool(jobs, workers, lost)
        # One crash ends the whole pool. The clips that were under way are tried alone, to find it.
        for job in lost[:workers]:
            crashed: list[ClipJob] = []
            yield from _run_pool([job], 1, crashed)
            yield from (culprit.failure(f"{culprit.file}: {CRASHED}") for culprit in crashed)
        jobs = lost[workers:]


def _run_pool(jobs: list[ClipJob], workers: int, lost: list[ClipJob]) -> Iterator[Result]:
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(min(workers, len(jobs)), multiprocessing.get_context("spawn"), _follow_parent)
    try:
        futures = {pool.submit(job.run): job for job in jobs}
        yield from (future.result() for future in as_completed(futures) if not future.exception())
        lost += [job for future, job in futures.items() if future.exception()]
    except BrokenProcessPool as error:
        raise FocustrackError(f"worker processes could not be started: {reason(error)}") from None
    finally:
        for child in set(multiprocessing.active_children()) - others:
            child.kill()
        pool.shutdown(cancel_futures=True)


def run_on_dask(jobs: list[ClipJob], address: str) -> Iterator[Result]:
    """Workers need focustrack installed, and must see the folders under the same paths."""
    try:
        import distributed
    except ImportError:
        raise RefusedError("--scheduler needs Dask: install focustrack with its `dask` extra") from None
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise RefusedError(f"no Dask scheduler answers at {address}") from None
    with client:
        futures = {client.submit(ClipJob.run, job, pure=False): job for job in jobs}
        for future in distributed.as_completed(futures, loop=client.loop):
            job = futures[future]
            try:
                yield future.result()
            except distributed.KilledWorker:
                yield job.failure(f"{job.file}: {CRASHED}")
