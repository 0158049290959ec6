"""A stream's decoder, with what FFmpeg's own leave out: WebM's alpha, and the scale of deep stills."""

from collections.abc import Callable
from functools import partial

import av
from av.video.stream import VideoStream

from focustrack.media.packets import packet_of
from focustrack.media.photos import still_scale
from focustrack.media.photos.stills import is_still

WITH_ALPHA = {"vp8": "libvpx", "vp9": "libvpx-vp9"}


def decoder_for(stream: VideoStream) -> Callable[[av.Packet | None], list[av.VideoFrame]]:
    """What to call in place of `stream.decode`."""
    own = stream.codec_context
    if own.name in still_scale.CODECS and is_still(stream.container):
        own.thread_type = "SLICE"  # so that each packet gives its own frame
        return partial(_decode_still, stream, still_scale.StillScale([]))
    if own.name in WITH_ALPHA and any(k.lower() == "alpha_mode" and v == "1" for k, v in stream.metadata.items()):
        other = av.CodecContext.create(WITH_ALPHA[own.name], "r")
        assert isinstance(other, av.VideoCodecContext)
        for setting in ("options", "thread_count", "colorspace", "color_primaries", "color_trc", "color_range"):
            setattr(other, setting, getattr(own, setting))
        return other.decode
    return stream.decode


def _decode_still(stream: VideoStream, scale: still_scale.StillScale, packet: av.Packet | None) -> list[av.VideoFrame]:
    if packet is None:
        return stream.decode(None)

    def decode(data: bytes) -> av.VideoFrame | None:
        return next(iter(stream.decode(packet_of(data, timed_like=packet))), None)

    frame = scale.decode(bytes(packet), stream.codec_context.name, decode)
    return [frame] if frame else []
