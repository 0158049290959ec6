"""The table of outputs. The command line and `Writer` are both made from it, so it loads no library."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    writer: str  # its `Output`, as module:class within this package
    about: str
    suffixes: tuple[str, ...]  # .png stands for numbered pictures, and - for standard output
    usual: str | None = None  # the ending of its name, if it is written when no output is named
    sound: bool = False  # it takes the source's sound


KINDS = {
    "mask": Kind("mask:MaskOutput", "The mask, black and white", (".mp4", ".mkv", ".mov", ".png"), "mask.mp4"),
    "matte": Kind("mask:MatteOutput", "The mask with soft edges", (".mp4", ".mkv", ".mov", ".png")),
    "overlay": Kind(
        "overlay:OverlayOutput", "The picture, marked up", (".mp4", ".mkv", ".mov"), "overlay.mp4", sound=True
    ),
    "cutout": Kind("cutout:CutoutOutput", "The picture with alpha", (".mov", ".png")),
    "reframe": Kind("reframe:ReframeOutput", "A crop that follows the focus", (".mp4", ".mkv", ".mov"), sound=True),
    "data": Kind("data:DataOutput", "Figures for each frame", (".jsonl", ".csv", "-"), "focus.jsonl"),
    "report": Kind("report.output:ReportOutput", "A focus report", (".html",)),
    "markers": Kind("markers:MarkersOutput", "Misses and pulls", (".edl", ".otio")),
}


def usual_names(stem: str) -> dict[str, str]:
    return {name: f"{stem}.{kind.usual}" for name, kind in KINDS.items() if kind.usual}
