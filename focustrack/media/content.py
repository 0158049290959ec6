"""What a file holds. A name can vouch for a file that is damaged, but never rules one out."""

import itertools
import re
from enum import Enum, auto
from pathlib import Path

import av
from av.stream import Disposition

from focustrack.common.errors import RefusedError
from focustrack.media.location import RAW_SUFFIXES, locate


class Content(Enum):
    VIDEO = auto()  # or what is left of one
    STILL = auto()
    RAW = auto()
    OTHER = auto()


HEAD_BYTES = 4096
VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".qt", ".mkv", ".webm", ".avi", ".mxf", ".ts", ".mts", ".m2ts", ".m2t", ".mpg", ".mpeg"),
    *(".vob", ".wmv", ".flv", ".3gp", ".3g2", ".ogv", ".dv", ".ivf", ".y4m", ".gif", ".m1v", ".m2v", ".mod", ".tod"),
    *(".f4v", ".insv", ".360", ".lrv", ".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".mjpg", ".yuv", ".m4s"),
}
STILL_SUFFIXES = {
    *(".jpg", ".jpeg", ".thm", ".png", ".tif", ".tiff", ".exr", ".dpx", ".cin", ".bmp", ".webp", ".tga", ".jp2"),
    *(".j2c", ".j2k", ".jxl", ".heic", ".heif", ".hif", ".avif", ".psd", ".sgi", ".ppm", ".pgm"),
}


def _signatures(*patterns: bytes) -> re.Pattern[bytes]:
    return re.compile(b"|".join(patterns), re.DOTALL)


_PLAYLIST = _signatures(rb"(\xef\xbb\xbf)?#EXTM3U", rb"ffconcat version")
_RAW = _signatures(rb"ARRI\x12\x34\x56\x78", rb"\0...RED[12]", rb"FUJIFILMCCD-RAW", rb"....ftypcrx ", rb"IIR[OS]\x08\0")
_STILL = _signatures(
    *(rb"\xff\xd8\xff", rb"\x89PNG(?!.*acTL)", rb"II[*+U]\0", rb"MM\0[*+]", rb"v/1\x01", rb"SDPX", rb"XPDS", rb"8BPS"),
    *(rb"\x80\x2a\x5f\xd7", rb"BM....\0\0\0\0", rb"RIFF....WEBP", rb"\xff\x4f\xff\x51", rb"\0\0\0\x0c(jP  |JXL )"),
    *(rb"....ftyp(hei[cx]|mif1|avif)", rb"P[1-6Ff]\s+(#[^\n]*\s+)*\d+\s+\d+\s", rb"#\?(RADIANCE|RGBE)"),
)
_CONTAINER = _signatures(
    *(rb"....(ftyp(?!M4[ABP] )|styp|moof|moov|mdat|wide\0)", rb"\x1a\x45\xdf\xa3", rb"RIFF....AVI ", rb"FLV\x01"),
    *(rb"\x06\x0e\x2b\x34\x02\x05", rb"\0\0\x01[\xb3\xba]", rb"YUV4MPEG2 ", rb"GIF8[79]a"),
)
_SOUND_OR_DOCUMENT = _signatures(
    rb"(RIFF|RF64|BW64)....WAVE", rb"FORM....AIF", rb"fLaC", rb"%PDF", rb"PK\x03\x04", rb"\xff\xfe.\0", rb"\xfe\xff\0"
)
_BINARY = re.compile(rb"[\0-\x08\x0e-\x19]")


def content_by_head(path: Path) -> Content | None:
    """From the first bytes, with no decoder involved. None where only `content_by_opening` can tell."""
    suffix = path.suffix.lower()
    head = _head(path)
    if suffix in RAW_SUFFIXES or _RAW.match(head):
        return Content.RAW
    if _PLAYLIST.match(head):  # its segments are files of their own
        return Content.OTHER
    if suffix in VIDEO_SUFFIXES:  # cameras put each sound track in an MXF of its own
        return None if suffix == ".mxf" and _CONTAINER.match(head) else Content.VIDEO
    if _STILL.match(head):
        return Content.STILL if suffix in STILL_SUFFIXES else None
    if _CONTAINER.match(head) or (_BINARY.search(head) and not _SOUND_OR_DOCUMENT.match(head)):
        return None
    return Content.STILL if suffix in STILL_SUFFIXES else Content.OTHER


def content_by_opening(path: Path) -> Content:
    """FFmpeg can crash on a damaged file, so call this in a process that can be spared."""
    head = _head(path)
    if _STILL.match(head):  # Motion JPEG is one photo after another; a photo may carry a preview and a gain map
        return Content.VIDEO if count_pictures(path, 4) == 4 else Content.STILL
    count = count_pictures(path, 2)
    if count is None and _CONTAINER.match(head):
        return Content.VIDEO
    if path.suffix.lower() in STILL_SUFFIXES and count != 2:
        return Content.STILL
    if count == 1 and not _CONTAINER.match(head):
        return Content.STILL
    return Content.VIDEO if count else Content.OTHER


def count_pictures(path: Path, most: int = 1) -> int | None:
    """How many are stored, up to `most` and without cover art. 0 for sound alone; None if it cannot be read."""
    try:
        with locate(path).open() as container:
            videos = [s for s in container.streams.video if Disposition.attached_pic not in Disposition(s.disposition)]
            if not videos:
                return 0 if container.streams.audio else None
            if videos[0].codec_context and not videos[0].codec_context.width:
                return None  # FFmpeg's guess at a file of some other kind
            packets = (packet for packet in container.demux(videos[0]) if packet.size)
            count = sum(1 for _ in itertools.islice(packets, most))
            chance = count < most and container.format.name in ("h261", "h263")  # their start codes occur in any data
            return None if chance else count or None
    except (RefusedError, av.FFmpegError, OSError):
        return None


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)
