"""Stills that are read as video, brought to the full 16-bit scale."""

import io
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import av
import numpy as np

from focustrack.common.errors import RefusedError
from focustrack.media.photos.stored import Stored
from focustrack.media.reading import samples
from focustrack.picture.levels import Levels

CODECS = ("tiff", "png", "dpx", "pgm", "ppm", "pam", "sgi", "jpeg2000")  # those with 16 bits and no set scale
FULL = Levels(65535)
SURVEYED_FILES = 7


class StillScale:
    """One scale serves all the files. It is guessed from some all along the sequence, as the first may be dark."""

    def __init__(self, files: Sequence[Path]) -> None:
        self._files, self._lock = sorted(files), threading.Lock()
        self._levels: Levels | None = None

    def decode(self, data: bytes, codec: str, decode: Callable[[bytes], av.VideoFrame | None]) -> av.VideoFrame | None:
        """One file's picture, by way of `decode`. Several threads may call this."""
        if codec == "tiff" and (converted := self._as_sixteen_bits(data)):
            return decode(converted)
        frame = decode(data)
        if frame and codec in CODECS and self._levels != FULL and samples.is_deep(frame):
            scaled = self._full_scale(samples.stored(frame))
            frame.make_writable()  # in place, so that it keeps its time and orientation
            for index, channel in enumerate(samples.channels(frame)):
                channel[:] = scaled[..., index]
        return frame

    def _as_sixteen_bits(self, data: bytes) -> bytes | None:
        """FFmpeg refuses some floating-point TIFFs and takes others for integers."""
        from focustrack.media.photos import tiffs  # its library is slow to load

        try:
            wide = tiffs.read_wide(io.BytesIO(data))
        except Exception:  # the decoder will report the damage
            return None
        return tiffs.encode(self._full_scale(wide)) if wide else None

    def _full_scale(self, stored: Stored) -> np.ndarray:
        levels = stored.levels()
        with self._lock:
            self._levels = levels = max(levels, self._levels or self._survey(levels))
        colours, alpha = levels.display(stored.colours, np.uint16), stored.opacity(np.uint16, levels)
        return colours if alpha is None else np.dstack([colours, alpha])

    def _survey(self, levels: Levels) -> Levels:
        from focustrack.media.photos.read import read_stored  # video should not wait for Pillow to load

        count = len(self._files)
        for index in np.unique(np.linspace(0, count - 1, SURVEYED_FILES, dtype=int)) if count > 1 else ():
            if levels < FULL:
                with suppress(RefusedError, OSError):
                    stored = read_stored(self._files[index], marks=False)  # 8 bits where the scale is full
                    levels = FULL if stored.colours.itemsize == 1 else max(levels, stored.levels())
        return levels
