"""Which files are photos, by their content. Any other that holds pictures is named, with the reason."""

import mimetypes
import re
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import BinaryIO

from av.stream import Disposition
from PIL import Image

from focustrack.common.errors import RefusedError, reason
from focustrack.media.folders import files_under
from focustrack.media.location import RAW_ADVICE
from focustrack.media.photos import raw, stills
from focustrack.media.photos.read import NOT_A_PHOTO, open_image

UNREAD_FORMATS = {
    "JPEG XL": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "JPEG XR": rb"II\xbc",
    "Cineon": rb"\x80\x2a\x5f\xd7|\xd7\x5f\x2a\x80",
    "a GIMP file": rb"gimp xcf",
    "a large Photoshop file": rb"8BPS\0\x02",
    "DICOM": rb".{128}DICM",
    "FITS": rb"SIMPLE  =",
    "PostScript": rb"%!PS|\xc5\xd0\xd3\xc6",
    "a PDF with pictures": rb"%PDF.*?/Subtype\s*/Image",
    "SVG": rb"\s*(<\?xml[^>]*>\s*)?(<![^>]*>\s*)*<svg",
}
SEARCHED_BYTES = 2**20
# The further pictures of these are previews, gain maps, depth maps or layers.
ONE_PICTURE = ("MPO", "PSD")


class Content(Enum):
    NO_PICTURE = auto()
    PHOTO = auto()
    SEVERAL = auto()  # an animation, or pages


def identify(path: Path) -> Content:
    """Raises RefusedError for a file that holds pictures, or seems meant to, and cannot be read as a photo."""
    try:
        with path.open("rb") as file:
            content = _content(file, path.suffix)
    except OSError as error:
        raise RefusedError(f"{path}: {reason(error)}") from None
    except Exception:  # reading it will say what is wrong
        return Content.PHOTO
    if isinstance(content, str):
        raise RefusedError(f"{path} {content}")
    return content


def _content(file: BinaryIO, suffix: str) -> Content | str:
    if raw.is_raw(file, suffix):
        return RAW_ADVICE
    if image := open_image(file):
        several = image.format not in ONE_PICTURE and getattr(image, "is_animated", False)
        return Content.SEVERAL if several else Content.PHOTO
    if raw.is_tiff(file):
        return Content.PHOTO
    head = raw.head_of(file, SEARCHED_BYTES)
    for name, signature in UNREAD_FORMATS.items():
        if re.match(signature, head, re.DOTALL):
            return f"is {name}, which cannot be decoded; export it as TIFF, PNG or JPEG"
    with stills.probed(file) as container:
        if container:
            videos = [s for s in container.streams.video if Disposition.attached_pic not in Disposition(s.disposition)]
            if stills.is_still(container) and b"\0" in head:  # text can begin as a PPM does
                return Content.PHOTO
            if videos and not stills.is_still(container):
                return "is a video; `focustrack run` and `focustrack batch` take videos"
            if container.streams.audio:
                return Content.NO_PICTURE
    return NOT_A_PHOTO if _named_as_picture(suffix.lower()) or head[4:8] == b"ftyp" else Content.NO_PICTURE


def _named_as_picture(suffix: str) -> bool:
    kind = mimetypes.guess_type(f"file{suffix}")[0] or Image.MIME.get(Image.registered_extensions().get(suffix, ""), "")
    return kind.startswith(("image/", "video/")) or suffix in (".exr", ".dpx")


@dataclass
class Found:
    photos: list[str] = field(default_factory=list)
    problems: dict[Path, str] = field(default_factory=dict)  # each a whole message
    notes: list[str] = field(default_factory=list)
    named: set[str] = field(default_factory=set)  # the photos that were given by name, not found in a folder


def list_photos(paths: list[str], leave_out: Path | None = None) -> Found:
    """Files keep the spelling that they were given in; one named twice is taken once."""
    found, names = Found(), dict[Path, str]()
    for given in paths:
        listed = [given]
        try:
            if Path(given).is_dir():
                listing = files_under(Path(given), leave_out)
                found.problems |= {path: f"{path}: {cause}" for path, cause in listing.unreadable.items()}
                listed = list(map(str, listing.files))
        except OSError as error:
            found.problems[Path(given)], listed = f"{given}: {reason(error)}", []
        for name in listed:
            kept = names.setdefault(Path(name).absolute(), name)
            found.named |= {kept} if name == given else set()
    for name in names.values():
        try:
            _add(found, name)
        except RefusedError as error:
            found.problems[Path(name)] = str(error)
    return found


def _add(found: Found, name: str) -> None:
    content = Content.PHOTO if name in found.named and Path(name).is_fifo() else identify(Path(name))
    if content is not Content.NO_PICTURE:
        found.photos.append(name)
    elif name in found.named:
        raise RefusedError(f"{name} {NOT_A_PHOTO}")
    if content is Content.SEVERAL:
        found.notes.append(f"{name} holds several pictures; only the first is used")
