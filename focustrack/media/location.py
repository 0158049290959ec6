"""What an input's name means, and how FFmpeg may open it."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Stream

from focustrack.common.errors import RefusedError, reason
from focustrack.media.formats import is_raw
from focustrack.media.sequences import Sequence

MAX_VIDEO_PIXELS = 8192 * 6224  # above every 8K format, open gate included
STREAM_TIMEOUT = 10.0
RAW_ADVICE = "is camera RAW, which cannot be decoded; export ProRes, DNxHR or TIFF from the maker's software"
_URL = re.compile(r"([a-zA-Z][a-zA-Z0-9+]+)://(.*)", re.DOTALL)
# FFmpeg would draw these text formats as pictures.
_NOT_VIDEO = {"tty", "bin", "xbin", "adf", "idf"}


@dataclass(frozen=True)
class Location:
    label: str  # safe to show
    stem: str  # for the names of default outputs
    url: str = field(repr=False)
    format: str | None = None
    options: dict[str, str] = field(default_factory=dict)
    files: tuple[Path, ...] = ()
    live: bool = False
    first_number: int = 0  # of an image sequence

    @property
    def is_stored(self) -> bool:
        """Whether it can be read twice, as a pipe or a stream cannot."""
        return self.url.startswith("file:") and self.files[0].is_file() and not self.files[0].is_relative_to("/dev")

    def open(self, timeout: float = STREAM_TIMEOUT) -> InputContainer:
        return self._open(timeout, format=self.format, container_options=self.options)

    def _open(self, timeout: float, **how: Any) -> InputContainer:
        try:
            container = av.open(
                self.url,
                # Probing decodes a frame, so the limit has to hold from here on.
                options={"max_pixels": str(MAX_VIDEO_PIXELS)},
                timeout=timeout if self.live else None,
                metadata_errors="replace",
                **how,
            )
        except (av.FFmpegError, OSError) as error:
            raise RefusedError(f"{self.label}: {self._explain(error, timeout)}") from error
        if container.format.name in _NOT_VIDEO:
            container.close()
            raise RefusedError(f"{self.label}: text, not a video")
        return container

    def packets(self, container: InputContainer, streams: list[Stream]) -> Iterator[av.Packet]:
        return container.demux(streams)

    def _explain(self, error: Exception, timeout: float) -> str:
        if isinstance(error, av.ExitError):
            return f"no answer within {timeout:g} seconds"
        if self.live or isinstance(error, PermissionError):
            return reason(error)
        return f"not a video that can be read, or cut short before its index ({reason(error)})"


def locate(source: str | os.PathLike[str], fps: Fraction | None = None) -> Location:
    if not isinstance(source, str | os.PathLike):
        raise RefusedError(f"a source is a file's name or a URL, not {type(source).__name__}; `Camera` opens cameras")
    name = os.fspath(source)
    rate = {"framerate": str(fps)} if fps else {}
    if name == "-" and isinstance(source, str):
        if sys.stdin is None or sys.stdin.isatty():
            raise RefusedError("standard input is a terminal; pipe a video into it")
        options = {"protocol_whitelist": "pipe", **rate}
        # A file that the shell redirects is an input too, and must not be overwritten.
        return Location("standard input", "stdin", "pipe:0", options=options, files=(Path("/dev/stdin"),))
    if isinstance(source, str) and (match := _URL.fullmatch(name)):
        from focustrack.media.streams import locate_stream

        return locate_stream(match[1].lower(), match[2])
    path = Path(name)
    options = {"protocol_whitelist": "file", **rate}
    if not os.path.lexists(path) and (sequence := Sequence.parse(path)):
        return _locate_sequence(name, sequence, options)
    try:
        if path.is_dir():
            raise RefusedError(f"{name} is a folder; `focustrack batch` takes folders")
        if path.stat().st_size == 0 and path.is_file():
            raise RefusedError(f"{name} is empty")
    except OSError as error:
        raise RefusedError(f"{name}: {reason(error)}") from None
    _refuse_raw(name, path)
    return Location(name, path.stem, f"file:{name}", options={**options, "pattern_type": "none"}, files=(path,))


def _refuse_raw(name: str, path: Path) -> None:
    with suppress(OSError):  # opening it as a video will say what is wrong
        if path.is_file():  # what is read from a pipe is gone
            with path.open("rb", buffering=0) as file:  # /dev/stdin may share its position with standard input
                if is_raw(file, path.suffix):
                    raise RefusedError(f"{name} {RAW_ADVICE}")


def _locate_sequence(name: str, sequence: Sequence, options: dict[str, str]) -> Location:
    files = sequence.existing()
    if not files:
        raise RefusedError(f"{name}: no such file, and no numbered pictures of that name")
    first, last = min(files), max(files)
    _refuse_raw(name, files[first])
    if len(files) <= last - first:
        gap = next(number for number in range(first, last) if number not in files)
        raise RefusedError(f"{name}: the sequence has a gap at {sequence.path(gap).name}")
    options = {"framerate": "24", **options, "start_number": str(first), "pattern_type": "sequence"}
    url = f"file:{sequence.ffmpeg_pattern}"
    return Location(name, sequence.stem, url, "image2", options, tuple(files.values()), first_number=first)
