"""Frame times that always advance."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import TypeVar

Item = TypeVar("Item")
RESTART = Fraction(1, 2)  # seconds; a longer step back is a clock that began again


def advancing(stamped: Iterable[tuple[Fraction | None, Item]], step: Fraction) -> Iterator[tuple[Fraction, Item]]:
    """Keep every usable time, and put a frame with a missing or repeated one between its neighbours.

    `step` is the nominal length of a frame. Only a faulty frame waits for the one after it.
    """
    last: Fraction | None = None
    last_stamp: Fraction | None = None
    shift = Fraction(0)
    waiting: list[Item] = []
    for stamp, item in stamped:
        if stamp is not None and last is not None and last_stamp is not None and stamp < last_stamp - RESTART:
            shift = last + step * (1 + len(waiting)) - stamp
        last_stamp = last_stamp if stamp is None else stamp
        time = None if stamp is None else stamp + shift
        if last is None:
            last = time or Fraction(0)
            yield last, item
            continue
        if waiting:
            last += min(step, (time - last) / 2) if time is not None and time > last else step
            yield last, waiting.pop()
        if time is not None and time > last:
            last = time
            yield last, item
        else:
            waiting.append(item)
    if waiting and last is not None:
        yield last + step, waiting.pop()
