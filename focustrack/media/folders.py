"""The files under a folder."""

import os
import stat
from collections import deque
from pathlib import Path
from typing import NamedTuple

from focustrack.common.errors import reason

SYSTEM_FOLDERS = {"$recycle.bin", "system volume information", "lost+found", "@eadir"}


class Listing(NamedTuple):
    files: list[Path]  # sorted
    unreadable: dict[Path, str]  # folders and links that could not be followed, each with the cause


def files_under(folder: Path, leave_out: Path | None = None) -> Listing:
    """Every regular file but hidden ones and those in `leave_out`.

    Links are followed, to each folder once. One that leads to a folder above `folder` is a loop, and is not.
    """
    top = _real(folder)
    left_out = _real(leave_out) if leave_out else None
    if left_out and top.is_relative_to(left_out):
        left_out = None
    listing, seen = Listing([], {}), set(top.parents)
    plain, linked = [(folder, top)], deque[tuple[Path, Path]]()
    while plain or linked:  # links wait, so that a folder is listed under its own name where it has one
        path, real = plain.pop() if plain else linked.popleft()
        if real in seen or (left_out and real.is_relative_to(left_out)):
            continue
        try:
            mode = path.stat().st_mode
            if stat.S_ISREG(mode):
                listing.files.append(path)
            elif stat.S_ISDIR(mode):
                seen.add(real)
                for entry in sorted(path.iterdir()):
                    if entry.name.startswith(".") or entry.name.casefold() in SYSTEM_FOLDERS:
                        continue
                    if os.path.islink(entry):
                        linked.append((entry, _real(entry)))
                    else:
                        plain.append((entry, real / entry.name))
        except OSError as error:
            broken = isinstance(error, FileNotFoundError) and os.path.islink(path)
            listing.unreadable[path] = "a link to something that is not there" if broken else reason(error)
    listing.files.sort()
    return listing


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # `Path.resolve` raises on a loop of links
