"""An image sequence as frames. Each file is decoded on its own, so that a bad one costs only its own picture."""

import itertools
import math
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer

from focustrack.common.errors import RefusedError, reason
from focustrack.media.damage.exr import is_unfinished_exr
from focustrack.media.location import MAX_VIDEO_PIXELS, Location
from focustrack.media.packets import packet_of
from focustrack.media.photos.still_scale import StillScale
from focustrack.media.reading import probing
from focustrack.media.reading.decoding import Decoded
from focustrack.media.reading.readers import NO_FRAME, SLACK, Reader

JPEG_START, JPEG_END = b"\xff\xd8", b"\xff\xd9"


class SequenceReader(Reader):
    def __init__(self, location: Location, stack: ExitStack, threads: int | None) -> None:
        self.location = location
        # The names differ only in their numbers, of which the longer is the larger.
        self._files = sorted(location.files, key=lambda file: (len(file.name), file.name))
        self._scale = StillScale(self._files)
        super().__init__(location, stack.enter_context(self._open_first()))
        self._codec, self._threads = self.stream.codec_context.name, threads or probing.decode_threads(self.stream)
        self.rate = Fraction(location.options["framerate"])
        self.time_base, self.length = 1 / self.rate, float(len(self._files) / self.rate)

    def start(self, time: float) -> tuple[int, Iterator[Decoded]]:
        first = min(max(0, math.ceil((time - SLACK) * self.rate)), len(self._files) - 1)
        return first, self._frames(first)

    def _open_first(self) -> InputContainer:
        """The first file that is a picture, for what its header says of them all."""
        for file in self._files:
            try:
                container = self._open(file)
            except RefusedError:
                continue
            codec = container.streams.video[0].codec_context if container.streams.video else None
            if codec and (codec.width or codec.name == "tiff"):  # FFmpeg cannot size every floating-point TIFF
                return container
            container.close()
        raise RefusedError(f"{self.location.label}: {NO_FRAME}")

    def _frames(self, first: int) -> Iterator[Decoded]:
        good: av.VideoFrame | None = None
        for index, picture in enumerate(self._pictures(first), first):
            if isinstance(picture, str):
                self.damage.note(float(index / self.rate), f"{self._files[index].name} {picture}")
                good = good or self._nearest_good(index)
            else:
                good = picture
            if good is None:
                return
            yield Decoded(good, index / self.rate, 1 / self.rate, stand_in=isinstance(picture, str))

    def _pictures(self, first: int) -> Iterator[av.VideoFrame | str]:
        with ThreadPoolExecutor(self._threads) as pool:
            pending: deque[Future[av.VideoFrame | str]] = deque()
            for file in self._files[first:]:
                pending.append(pool.submit(self._read, file))
                if len(pending) > self._threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    def _nearest_good(self, index: int) -> av.VideoFrame | None:
        others = itertools.chain(self._files[index + 1 :], reversed(self._files[:index]))
        pictures = (self._read(file) for file in others)
        return next((picture for picture in pictures if not isinstance(picture, str)), None)

    def _read(self, file: Path) -> av.VideoFrame | str:
        """The picture, or what is wrong with it."""
        try:
            data = file.read_bytes()
        except OSError as error:
            return f"cannot be read ({reason(error)})"
        if not data:
            return "is empty"
        if is_unfinished_exr(data):
            return "is cut short"
        return self._scaled(data, self._codec) or self._in_its_own_format(file, data) or "is not a whole picture"

    def _in_its_own_format(self, file: Path, data: bytes) -> av.VideoFrame | None:
        try:
            with self._open(file) as container:
                codecs = [stream.codec_context.name for stream in container.streams.video if stream.codec_context]
        except RefusedError:
            return None
        return self._scaled(data, codecs[0]) if codecs else None

    def _scaled(self, data: bytes, codec: str) -> av.VideoFrame | None:
        return self._scale.decode(data, codec, lambda data: _decode(data, codec))

    def _open(self, file: Path) -> InputContainer:
        options = {"protocol_whitelist": "file", "pattern_type": "none"}
        return replace(self.location, url=f"file:{file}", format=None, options=options).open()


def _decode(data: bytes, codec: str) -> av.VideoFrame | None:
    decoder = av.CodecContext.create(codec, "r")
    assert isinstance(decoder, av.VideoCodecContext)
    decoder.thread_count = 1
    # Half a JPEG decodes without an error unless told otherwise, which would also refuse harmless oddities.
    is_unfinished = data.startswith(JPEG_START) and not data.endswith(JPEG_END)
    decoder.options = {"max_pixels": str(MAX_VIDEO_PIXELS)} | ({"err_detect": "explode"} if is_unfinished else {})
    try:
        frames = decoder.decode(packet_of(data)) or decoder.decode(None)
    except av.FFmpegError:
        return None
    return frames[0] if frames and not frames[0].is_corrupt else None
