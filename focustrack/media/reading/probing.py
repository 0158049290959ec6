"""What a container's headers say, where they can be believed."""

import itertools
from fractions import Fraction

from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from focustrack.common.errors import RefusedError
from focustrack.common.threads import usable_cores
from focustrack.media.location import MAX_VIDEO_PIXELS, RAW_ADVICE
from focustrack.media.reading.decoding import Decoded


def videos_without_cover_art(container: InputContainer) -> list[VideoStream]:
    return [s for s in container.streams.video if Disposition.attached_pic not in Disposition(s.disposition)]


def choose_stream(container: InputContainer, label: str) -> VideoStream:
    videos = videos_without_cover_art(container)
    if not videos:
        content = "is audio only" if container.streams.audio else "holds no video"
        raise RefusedError(f"{label} {content}: there is no picture to look at")
    best = container.streams.best("video")
    stream = best if best in videos and isinstance(best, VideoStream) else videos[0]
    codec = stream.codec_context
    if codec is None:
        raise RefusedError(f"{label} is in a codec that cannot be decoded, such as camera RAW; transcode it")
    if codec.name == "prores_raw" or (codec.format and codec.format.is_bayer):
        raise RefusedError(f"{label} {RAW_ADVICE}")
    if codec.width * codec.height > MAX_VIDEO_PIXELS or max(codec.width, codec.height) > 16384:
        raise RefusedError(f"{label} is {codec.width}x{codec.height}, over the limit of 8K video")
    return stream


def decode_threads(stream: VideoStream) -> int:
    """Up to HD, H.264 decodes faster than it is tracked, so the tracker keeps a core to itself."""
    codec = stream.codec_context
    light = codec.name == "h264" and codec.width * codec.height <= 2048 * 1152
    return max(1, min(usable_cores() - light, 8))


def shows_every_other(frames: list[Decoded], rate: Fraction) -> bool:
    """Whether `rate` is really that of the fields, as some H.264 streams declare it."""
    stamps = [frame.stamp for frame in frames if frame.stamp is not None]
    return len(stamps) > 3 and all(abs((b - a) * rate - 2) < 0.1 for a, b in itertools.pairwise(stamps))


def nominal_rate(stream: VideoStream) -> Fraction:
    """Containers also report their clock's resolution, or the field rate, as a frame rate."""
    guessed, average = (Fraction(rate or 0) for rate in (stream.guessed_rate, stream.average_rate))
    if 0 < guessed <= 480 and not (average and abs(guessed / average - 2) < 0.01):
        return guessed
    for rate in (average, Fraction(stream.codec_context.framerate or 0)):
        if 0 < rate < 1000:
            return rate.limit_denominator(1001)
    return Fraction(25)
