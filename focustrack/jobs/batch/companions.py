"""What the index links to beside a clip's results: its poster, and its markers under the clip's own name."""

import base64
import os
import shutil
from contextlib import suppress
from pathlib import Path

from focustrack.jobs.batch.clip_job import PRODUCTS
from focustrack.jobs.batch.results import Result, name_of

POSTER = "poster.jpg"
LONGEST_STEM = 200  # bytes


def marker_names(file: str) -> dict[str, str]:
    """A browser saves a local file under its own name, whatever the link asks for."""
    stem = os.fsencode(name_of(file))[:LONGEST_STEM].decode(errors="ignore")
    return {kind: f"{stem}.{kind}" for kind in ("edl", "otio")}


def add_companions(folder: Path, result: Result, present: frozenset[str] = frozenset()) -> frozenset[str]:
    """Makes those that are not `present`, and gives the names that the folder then holds."""
    with suppress(OSError, ValueError):  # the results are whole without them
        if POSTER not in present:
            (folder / POSTER).write_bytes(base64.b64decode(result["poster"]))
        for kind, name in marker_names(result["file"]).items():
            if name not in present:
                shutil.copyfile(folder / PRODUCTS[kind], folder / name)
    return frozenset(os.listdir(folder))
