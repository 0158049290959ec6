"""What a file holds. A name can vouch for a file that is damaged, but never rules one out."""

import itertools
import mimetypes
import re
from pathlib import Path

import av

from focustrack.common.errors import RefusedError
from focustrack.media.formats import PLAYLIST, UNKNOWN, Content, format_of, head_of, is_raw
from focustrack.media.location import locate
from focustrack.media.reading.probing import videos_without_cover_art

VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".qt", ".mkv", ".webm", ".avi", ".mxf", ".ts", ".mts", ".m2ts", ".m2t", ".mpg", ".mpeg"),
    *(".vob", ".wmv", ".flv", ".3gp", ".3g2", ".ogv", ".dv", ".ivf", ".y4m", ".gif", ".m1v", ".m2v", ".mod", ".tod"),
    *(".f4v", ".insv", ".360", ".lrv", ".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".mjpg", ".yuv", ".m4s"),
    *(".asf", ".mpe"),
}
STILL_SUFFIXES = {
    *(".jpg", ".jpeg", ".thm", ".png", ".tif", ".tiff", ".exr", ".dpx", ".cin", ".bmp", ".webp", ".tga", ".jp2"),
    *(".j2c", ".j2k", ".jxl", ".heic", ".heif", ".hif", ".avif", ".psd", ".sgi", ".ppm", ".pgm", ".mpo", ".icns"),
}
_BINARY = re.compile(rb"[\0-\x08\x0e-\x19]")


def content_by_head(path: Path) -> Content | None:
    """From the first bytes, with no decoder involved. None where only `content_by_opening` can tell."""
    with path.open("rb") as file:
        if is_raw(file, path.suffix):
            return Content.RAW
        head = head_of(file)
    known, named = format_of(head), _content_by_name(path)
    if known is PLAYLIST:  # its segments are files of their own
        return Content.OTHER
    if named is Content.VIDEO:  # cameras put each sound track in an MXF of its own
        return None if path.suffix.lower() == ".mxf" and known.content is Content.VIDEO else Content.VIDEO
    if known.content is Content.STILL:
        return Content.STILL if named is Content.STILL or known.undecodable else None
    return None if known.content is Content.VIDEO or (known is UNKNOWN and _BINARY.search(head)) else named


def content_by_opening(path: Path) -> Content:
    """FFmpeg can crash on a damaged file, so a batch calls this in a process that can be spared."""
    with path.open("rb") as file:
        signed, named = format_of(head_of(file)).content, _content_by_name(path)
    if signed is Content.STILL:  # Motion JPEG is one photo after another; a photo may carry a preview and a gain map
        return Content.VIDEO if count_pictures(path, 4) == 4 else Content.STILL
    count = count_pictures(path, 2)
    if count is None:
        return Content.VIDEO if signed is Content.VIDEO else named
    if (named is Content.STILL and count != 2) or (count == 1 and signed is not Content.VIDEO):
        return Content.STILL
    return Content.VIDEO if count else Content.OTHER


def _content_by_name(path: Path) -> Content:
    suffix = path.suffix.lower()
    if suffix == ".raw":  # bare video streams are called so too, so it is not among `RAW_SUFFIXES`
        return Content.RAW
    if suffix in VIDEO_SUFFIXES:
        return Content.VIDEO
    media_type = mimetypes.guess_type(f"file{suffix}")[0] or ""
    return Content.STILL if suffix in STILL_SUFFIXES or media_type.startswith("image/") else Content.OTHER


def count_pictures(path: Path, most: int = 1) -> int | None:
    """How many are stored, up to `most` and without cover art. 0 for sound alone; None if it cannot be read."""
    try:
        with locate(path).open() as container:
            videos = videos_without_cover_art(container)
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
