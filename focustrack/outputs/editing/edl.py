"""CMX 3600, with the comment line that DaVinci Resolve reads as a marker."""

from fractions import Fraction

from focustrack.outputs.editing.takes import COLOURS, Take, conformed, one_line
from focustrack.picture.timecode import Timecode


def edl(title: str, takes: list[Take], start: Timecode, named: bool = False) -> str:
    """For a timeline that holds the takes end to end from `start`. Markers can be `named` after their takes."""
    lines = [f"TITLE: {_text(title)}", f"FCM: {'DROP' if start.drop_frame else 'NON-DROP'} FRAME", ""]
    number, seconds = 0, Fraction(0)
    for take in takes:
        for mark in take.marks:
            number += 1
            source, place = (
                conformed(mark.at, start),
                start.after(float(seconds + take.offset_of(mark) / take.start.rate)),
            )
            length, name = max(1, round(mark.length * start.rate / take.start.rate)), _text(take.name)
            lines += [
                f"{number:03}  001      V     C        {source} {source.plus(1)} {place} {place.plus(1)}",
                f" |C:ResolveColor{COLOURS[mark.kind]} |M:{f'{name}: ' * named}{mark.title} |D:{length}",
                *[f"* FROM CLIP NAME: {name}"] * named,
                "",
            ]
        seconds += take.length / take.start.rate
    return "\r\n".join(lines) + "\r\n"


def _text(name: str) -> str:
    return one_line(name).replace("|", "_")
