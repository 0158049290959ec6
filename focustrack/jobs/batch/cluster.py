"""Clip jobs on a Dask cluster. Workers need focustrack, and must see the folders under the same paths."""

import asyncio
import logging
import os
import pickle
import queue
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from focustrack.common.errors import FocustrackError, RefusedError, StoppedError, reason
from focustrack.common.threads import POLL_SECONDS, check_stop, unless_stopped
from focustrack.jobs.batch.clip_job import ClipJob, Result
from focustrack.jobs.batch.workers import Finished

CONNECT_SECONDS = 10.0
ROLL_CALL_SECONDS = 1.0


@contextmanager
def open_cluster(address: str, timeout: float, needed: list[Path], stop: threading.Event) -> Iterator["Cluster"]:
    """Refuses a cluster that has no worker within `timeout`, or one with a worker that cannot see `needed`."""
    client = _connect(address, min(timeout, CONNECT_SECONDS), stop)
    try:
        cluster = Cluster(client, address, timeout, stop)
        cluster.inspect(needed)
        yield cluster
    finally:
        with suppress(Exception):
            unless_stopped(client.close, timeout=2)


class Cluster:
    def __init__(self, client: Any, address: str, timeout: float, stop: threading.Event) -> None:
        self._client, self._address, self._timeout, self._stop = client, address, timeout, stop

    def inspect(self, needed: list[Path]) -> None:
        try:  # a task, since an adaptive cluster starts no worker until it has one
            wake = self._client.submit(os.getpid, pure=False)
            deadline = time.monotonic() + self._timeout
            while not self._ask(self._client.nthreads):
                if time.monotonic() > deadline:
                    raise RefusedError(f"{self._no_workers}; start some, or wait longer with --timeout")
                self._stop.wait(POLL_SECONDS)
            wake.cancel()
            answers = self._ask(partial(self._client.run, *_sealed(partial(unseen, needed)), on_error="return"), 60)
        except StoppedError:
            raise
        except FocustrackError as error:
            raise RefusedError(str(error)) from None
        for worker, answer in answers.items():
            if isinstance(answer, Path):
                raise RefusedError(f"the Dask worker at {worker} cannot see {answer}; it needs the same paths as here")
            if answer and not isinstance(answer, OSError):  # one that has just left does no harm
                raise RefusedError(_cannot_run(f"the Dask worker at {worker}", answer))

    def run(self, jobs: list[ClipJob]) -> Finished[ClipJob, Result]:
        done = queue.SimpleQueue[Any]()
        futures = {self._ask(partial(self._client.submit, *_sealed(job.check), pure=False)): job for job in jobs}
        for future in futures:
            future.add_done_callback(done.put)
        called = staffed = time.monotonic()
        while futures and not self._stop.is_set():
            finished = None
            with suppress(queue.Empty):
                future = done.get(timeout=POLL_SECONDS)
                finished = futures.pop(future), self._result(future)
            yield finished
            if futures and (now := time.monotonic()) > called + ROLL_CALL_SECONDS:
                called, staffed = now, now if self._ask(self._client.nthreads) else staffed
                if now > staffed + self._timeout:
                    raise FocustrackError(self._no_workers)

    @property
    def _no_workers(self) -> str:
        return f"the Dask scheduler at {self._address} has had no workers for {self._timeout:g} seconds"

    def _result(self, future: Any) -> Result | None:
        import distributed

        if future.status != "error":
            return self._ask(future.result)
        error = self._ask(future.exception)
        if isinstance(error, distributed.KilledWorker):
            return None
        raise FocustrackError(_cannot_run("a Dask worker", error))

    def _ask(self, call: Callable[[], Any], at_least: float = CONNECT_SECONDS) -> Any:
        """Dask's calls can block for ever on a peer that keeps its connection open and says nothing."""
        check_stop(self._stop)
        try:
            return unless_stopped(call, self._stop, max(self._timeout, at_least))
        except StoppedError:
            raise
        except (Exception, asyncio.CancelledError):
            raise FocustrackError(f"the Dask cluster at {self._address} stopped answering") from None


def unseen(paths: list[Path]) -> Path | None:
    return next((path for path in paths if not os.path.exists(path)), None)


def _sealed(call: Callable[[], Any]) -> tuple[Callable[[bytes], Any], bytes]:
    """A function and its argument that unpack without focustrack, so that its absence is an ordinary task error."""
    return lambda sealed: pickle.loads(sealed)(), pickle.dumps(call)


def _cannot_run(worker: str, error: BaseException) -> str:
    advice = "" if isinstance(error, OSError) else "; it needs the same version of focustrack as here"
    return f"{worker} cannot check clips ({reason(error)}){advice}"


def _connect(address: str, seconds: float, stop: threading.Event) -> Any:
    try:
        import distributed
    except ImportError:
        raise RefusedError("--scheduler needs Dask: install focustrack with its `dask` extra") from None
    _silence_dask()
    try:
        host, port = distributed.comm.get_address_host_port(address)
    except Exception:
        host = port = None
    if not (host and port and 0 < port < 65536):
        raise RefusedError(f"--scheduler {address} is not a Dask address, which looks like tcp://HOST:8786")
    try:
        return unless_stopped(
            partial(distributed.Client, address, timeout=seconds, set_as_default=False), stop, seconds + 2
        )
    except StoppedError:
        raise
    except Exception as error:
        cause = f" ({reason(error)})" if isinstance(error, TypeError | ImportError) else ""  # TLS settings, versions
        raise RefusedError(f"no Dask scheduler answers at {address}{cause}") from None


def _silence_dask() -> None:
    """For good, as its threads go on logging after the client has closed."""
    warnings.filterwarnings("ignore", module="distributed|tornado")
    for name in ["asyncio", "tornado", *logging.root.manager.loggerDict]:
        if name.partition(".")[0] in ("distributed", "tornado", "asyncio"):
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
