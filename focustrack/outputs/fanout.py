"""Several writers at once, each in its own thread."""

import threading
from typing import Self

from focustrack.common.errors import FocustrackError, StoppedError, reason
from focustrack.common.threads import WriteBehind
from focustrack.outputs.base import Tracked, Writer


class Fanout:
    """Leaving the `with` block finishes every writer, or raises the first failure.

    A writer that raises `StoppedError` has not failed: it sets `stop`, and the others are finished as usual.
    """

    def __init__(self, writers: list[Writer], depth: int = 3, stop: threading.Event | None = None) -> None:
        self._writers, self._stop = writers, stop
        self._queues = [WriteBehind(writer.write, depth) for writer in writers]

    @property
    def behind(self) -> bool:
        return any(queue.full for queue in self._queues)

    def write(self, tracked: Tracked) -> None:
        self._raise_failure()
        for queue in self._queues:
            queue.put(tracked)

    def _raise_failure(self) -> None:
        for queue in self._queues:
            if isinstance(queue.error, StoppedError) and self._stop:
                self._stop.set()
            elif queue.error:
                raise FocustrackError(f"writing failed: {reason(queue.error)}") from queue.error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        for queue, writer in zip(self._queues, self._writers, strict=True):
            queue.close()
            try:
                writer.close()
            except Exception as error:
                queue.error = queue.error or error
        if not failure:
            self._raise_failure()
