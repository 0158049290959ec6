"""The numbers of 16-bit and floating-point frames as they are stored. FFmpeg's conversions would clip them."""

import av
import numpy as np

from focustrack.media.photos.stored import Stored


def is_float(frame: av.VideoFrame) -> bool:
    return frame.format.name[-5:-2] in ("f16", "f32")


def is_deep(frame: av.VideoFrame) -> bool:
    """Whether it is RGB or grey, in 16 bits or more."""
    components = frame.format.components
    return components[0].bits >= 16 and (frame.format.is_rgb or len(components) <= 2)


def channels(frame: av.VideoFrame) -> list[np.ndarray]:
    """Views of a deep frame's grey or red, green and blue, and then of any alpha."""
    components = frame.format.components
    order = ">" if frame.format.is_big_endian else "<"
    kind = np.dtype(f"{order}{'f' if is_float(frame) else 'u'}{components[0].bits // 8}")
    rows = [np.frombuffer(plane, kind).reshape(frame.height, -1) for plane in frame.planes]  # type: ignore[call-overload]
    rows = [own[::-1] if plane.line_size < 0 else own for own, plane in zip(rows, frame.planes, strict=True)]
    if len(rows) > 1:
        return [rows[component.plane][:, : frame.width] for component in components]
    return [rows[0][:, first :: len(components)][:, : frame.width] for first in range(len(components))]


def stored(frame: av.VideoFrame) -> Stored:
    """Of a deep frame. Floats are linear light, as in OpenEXR, Radiance and PFM."""
    return Stored.of(np.dstack(channels(frame)), linear=is_float(frame))


def frame_of(colours: np.ndarray) -> av.VideoFrame:
    """From uint16 with one or three channels."""
    return av.VideoFrame.from_ndarray(
        np.ascontiguousarray(np.broadcast_to(colours, (*colours.shape[:2], 3))), "rgb48le"
    )
