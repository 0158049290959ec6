"""Avid Log Exchange: a table that a bin takes in as columns of its clips."""

from focustrack.outputs.editing.takes import Take, conformed, one_line
from focustrack.picture.timecode import Timecode


def ale(rows: list[tuple[Take | None, dict[str, object]]], timeline: Timecode) -> str:
    """All rows have the same columns. One without a take has no times."""
    table = [columns | {"Tracks": "V"} | _times(take, timeline) for take, columns in rows]
    heading = ["FIELD_DELIM\tTABS", "VIDEO_FORMAT\tCUSTOM", f"FPS\t{float(timeline.rate):.5g}"]
    data = ("\t".join(one_line("" if value is None else str(value)) for value in row.values()) for row in table)
    return "\r\n".join(
        ["Heading", *heading, "", "Column", "\t".join(next(iter(table), ["Name"])), "", "Data", *data, ""]
    )


def _times(take: Take | None, timeline: Timecode) -> dict[str, object]:
    """`End` is the frame after the last."""
    if not take:
        return dict.fromkeys(("Start", "End"))
    start = conformed(take.start, timeline)
    return {"Start": start, "End": start.plus(max(1, round(take.length * timeline.rate / take.start.rate)))}
