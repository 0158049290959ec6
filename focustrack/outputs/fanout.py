"""Several outputs at once, each in its own thread."""

import threading
from collections.abc import Iterable
from functools import partial

from focustrack.common.errors import FocustrackError, StoppedError, reason
from focustrack.common.threads import WriteBehind
from focustrack.outputs.base import Gatherer
from focustrack.picture.focus import Focus
from focustrack.picture.frame import Frame


def _add(taker: Gatherer, item: tuple[Frame, Focus]) -> None:
    taker.add(*item)


def writing_failed(error: BaseException) -> FocustrackError:
    return FocustrackError(f"writing failed: {reason(error)}")


class Fanout:
    """An output that raises `StoppedError` has not failed: it sets `stop`, and the others go on."""

    def __init__(self, takers: Iterable[Gatherer], depth: int, stop: threading.Event) -> None:
        self._queues, self._stop = [WriteBehind(partial(_add, taker), depth) for taker in takers], stop

    @property
    def behind(self) -> bool:
        return any(queue.full for queue in self._queues)

    def add(self, frame: Frame, focus: Focus) -> None:
        self.raise_failure()
        for queue in self._queues:
            queue.put((frame, focus))

    def drain(self) -> None:
        for queue in self._queues:
            queue.close()

    def raise_failure(self) -> None:
        for queue in self._queues:
            if isinstance(queue.error, StoppedError):
                self._stop.set()
            elif queue.error:
                raise writing_failed(queue.error) from queue.error
