"""Formats, known by their first bytes and with no decoder involved."""

import re
from contextlib import suppress
from enum import Enum, auto
from typing import BinaryIO, NamedTuple


class Content(Enum):
    VIDEO = auto()  # or what is left of one
    STILL = auto()
    RAW = auto()
    OTHER = auto()


class Format(NamedTuple):
    content: Content | None
    signature: bytes
    undecodable: str | None = None  # its name in a message, if its pictures cannot be read


JPEG_OR_PNG = Format(Content.STILL, rb"\xff\xd8\xff|\x89PNG(?!.*acTL)")  # not an animated PNG
TIFF = Format(Content.STILL, rb"II[*+]\0|MM\0[*+]")
PLAYLIST = Format(Content.OTHER, rb"(\xef\xbb\xbf)?#EXTM3U|ffconcat version")
UNKNOWN = Format(None, b"")
FORMATS = (  # the first that matches counts
    Format(Content.RAW, rb"ARRI\x12\x34|\0...RED[12]|MLVI|....ftypcrx |FUJIFILMCCD|FOVb|\0MRM"),
    Format(Content.RAW, rb"IIR[OS]\x08|MMOR\0|IIU\0|II....HEAPCCDR|II\*\0....(CR\x02|IIII)"),
    *(JPEG_OR_PNG, TIFF, PLAYLIST),
    Format(Content.STILL, rb"\xff\x0a|\0\0\0\x0cJXL ", "JPEG XL"),
    Format(Content.STILL, rb"II\xbc", "JPEG XR"),
    Format(Content.STILL, rb"\x80\x2a\x5f\xd7|\xd7\x5f\x2a\x80", "Cineon"),
    Format(Content.STILL, rb"gimp xcf", "a GIMP file"),
    Format(Content.STILL, rb"8BPS\0\x02", "a large Photoshop file"),
    Format(Content.STILL, rb".{128}DICM", "DICOM"),
    Format(Content.STILL, rb"SIMPLE  =", "FITS"),
    Format(Content.STILL, rb"%!PS|\xc5\xd0\xd3\xc6", "PostScript"),
    Format(Content.STILL, rb"\s*(<\?xml[^>]*>\s*)?(<![^>]*>\s*)*<svg", "SVG"),
    Format(Content.STILL, rb"v/1\x01|SDPX|XPDS|8BPS|BM....\0\0\0\0|RIFF....WEBP|\xff\x4f\xff\x51|\0\0\0\x0cjP  "),
    Format(Content.STILL, rb"....ftyp(hei[cx]|mif1|avif)|P[1-6Ff]\s+(#[^\n]*\s+)*\d+\s+\d+\s|#\?(RADIANCE|RGBE)"),
    Format(Content.VIDEO, rb"....(ftyp(?!M4[ABP] )|styp|moof|moov|mdat|wide\0)|\x1a\x45\xdf\xa3|RIFF....AVI "),
    Format(Content.VIDEO, rb"FLV\x01|\x06\x0e\x2b\x34\x02\x05|\0\0\x01[\xb3\xba]|YUV4MPEG2 |GIF8[79]a"),
    Format(Content.OTHER, rb"%PDF.*?/Subtype\s*/Image", "a PDF with pictures"),  # beside footage, it is a report
    Format(Content.OTHER, rb"(RIFF|RF64|BW64)....WAVE|FORM....AIF|fLaC|%PDF|PK\x03\x04|\xff\xfe.\0|\xfe\xff\0"),
    UNKNOWN,
)
RAW_SUFFIXES = {
    *(".r3d", ".braw", ".ari", ".arx", ".crm", ".nev", ".cine", ".mlv", ".dng", ".cr2", ".cr3", ".nef", ".arw", ".raf"),
    *(".orf", ".rw2", ".3fr", ".crw", ".dcr", ".erf", ".fff", ".gpr", ".iiq", ".kdc", ".mef", ".mos", ".mrw", ".nrw"),
    *(".pef", ".rwl", ".sr2", ".srf", ".srw", ".x3f"),
}


def head_of(file: BinaryIO, length: int = 4096) -> bytes:
    file.seek(0)
    head = file.read(length)
    file.seek(0)
    return head


def format_of(head: bytes) -> Format:
    return next(known for known in FORMATS if re.match(known.signature, head, re.DOTALL))


def is_raw(file: BinaryIO, suffix: str) -> bool:
    """The suffix counts too, as some makers' files have no signature or pass for TIFF or QuickTime."""
    known = format_of(head_of(file))
    if known.content is Content.RAW or (suffix.lower() in RAW_SUFFIXES and known is not JPEG_OR_PNG):
        return True
    if known is TIFF:
        from focustrack.media.photos.tiffs import holds_sensor_data  # its library is slow to load

        with suppress(Exception):  # a damaged TIFF is named when it is read
            return holds_sensor_data(file)
    return False
