"""A frame for each place in the source: one that damage took is stood in for by the last good one."""

import itertools
from collections import deque
from collections.abc import Iterator
from fractions import Fraction

from focustrack.media.damage.record import Damage
from focustrack.media.reading.decoding import Decoded, Decoder

LOOK_AHEAD = 6  # frames; a decoder gives out those that it held back late, after some from beyond the damage
SAME_PLACE = Fraction(3, 5)  # of a frame's length; the second field of a frame can be a packet of its own


def with_stand_ins(frames: Iterator[Decoded], decoder: Decoder, step: Fraction) -> Iterator[Decoded]:
    """Gaps are filled only where there is damage to explain them, so a variable rate is left alone."""
    damage = decoder.damage
    ahead: deque[Decoded] = deque()
    good: Decoded | None = None
    last: Fraction | None = None
    filled: deque[Fraction] = deque(maxlen=256)
    while frame := ahead.popleft() if ahead else next(frames, None):
        if frame.stamp is not None and last is not None and frame.stamp - last > step * 3 / 2 and not ahead:
            ahead.extend(itertools.islice(frames, 1))  # damage can come to light a packet late
        if damage and frame.stamp is not None and last is not None:
            if frame.stamp <= last and any(abs(frame.stamp - place) < step / 2 for place in filled):
                continue
            if frame.stamp - last > step * 3 / 2:
                ahead.extend(itertools.islice(frames, LOOK_AHEAD - len(ahead)))
                frame = _next_in_time(frame, ahead, last)
        if frame.stamp is not None:
            undecoded = decoder.take_awaited(frame.stamp)
            if damage:
                since = _before_the_first(decoder, undecoded, frame.stamp, step) if last is None else last
                for place in _places(since, frame.stamp, undecoded, damage, step):
                    filled.append(place)
                    yield Decoded((good or frame).frame, place, step, stand_in=True)
        good, last = frame, frame.stamp if frame.stamp is not None or last is None else last + step
        yield frame
    if good and last is not None:
        for place in _last_places(last, decoder, step):
            yield Decoded(good.frame, place, step, stand_in=True)


def _next_in_time(frame: Decoded, ahead: deque[Decoded], last: Fraction) -> Decoded:
    """`frame`, or one from `ahead` that belongs before it, which then trades places with it."""
    overtaken = {
        other.stamp: place
        for place, other in enumerate(ahead)
        if other.stamp is not None and frame.stamp is not None and last < other.stamp < frame.stamp
    }
    if len(overtaken) == LOOK_AHEAD:  # its own time is corrupt
        return frame._replace(stamp=None)
    if not overtaken:
        return frame
    place = overtaken[min(overtaken)]
    earliest = ahead[place]
    del ahead[place]
    ahead.appendleft(frame)
    return earliest


def _before_the_first(decoder: Decoder, undecoded: list[Fraction], first: Fraction, step: Fraction) -> Fraction:
    """The time of an imagined frame just before those that should have been decoded."""
    if decoder.damage.lost_the_start and not decoder.skipper.count(step):
        return decoder.delay - step
    fault = decoder.damage.first
    if decoder.began_between_keyframes and not (fault and fault.time < first):
        return first - step
    return min(undecoded, default=first) - step


def _places(
    earlier: Fraction, later: Fraction, undecoded: list[Fraction], damage: Damage, step: Fraction
) -> list[Fraction]:
    """The times of the missing frames between two: those whose packets came, and those whose packets did not."""
    places = [earlier]
    for stamp in undecoded:
        if places[-1] + SAME_PLACE * step <= stamp <= later - SAME_PLACE * step:
            places += [*damage.lost_between(places[-1], stamp, step), stamp]
    return places[1:] + damage.lost_between(places[-1], later, step)


def _last_places(last: Fraction, decoder: Decoder, step: Fraction) -> list[Fraction]:
    undecoded = decoder.take_awaited(None)
    end = max([last, *undecoded]) + step
    if decoder.damage.true_end is not None:
        end = max(end, decoder.damage.true_end + decoder.delay)
    places = _places(last, end, undecoded, decoder.damage, step)
    if places and not decoder.damage and decoder.owes_frames:  # PyAV hides an error met while draining
        decoder.damage.note(float(places[0]), "the last frames could not be decoded")
    return places if decoder.damage else []
