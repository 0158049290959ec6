"""The media files under a folder."""

import os
import stat
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from focustrack.errors import RefusedError, reason

SYSTEM_FOLDERS = {"$recycle.bin", "system volume information", "lost+found", "@eadir"}


def media_files(folder: Path, suffixes: Container[str], leave_out: Path | None = None) -> list[Path]:
    """Sorted, without hidden files and folders and without the folder `leave_out`."""

    def refuse(error: OSError) -> None:
        raise RefusedError(f"{error.filename}: {reason(error)}")

    skipped = leave_out and leave_out.resolve()
    found: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if name[0] not in ".$" and Path(parent, name).resolve() != skipped]
        found += [Path(parent, name) for name in names if name[0] != "." and Path(name).suffix.lower() in suffixes]
    return sorted(found)


class Listing(NamedTuple):
    files: list[Path]  # sorted
    unreadable: dict[Path, str]  # folders and links that could not be followed, each with the cause


def files_under(folder: Path, leave_out: Path | None = None) -> Listing:
    """Every regular file but hidden ones and those in `leave_out`. Links are followed, to each folder once."""
    listing, seen = Listing([], {}), {leave_out.resolve()} if leave_out else set()
    plain, linked = [folder], list[Path]()
    while plain or linked:  # links wait, so that a folder is listed under its own name where it has one
        path = plain.pop() if plain else linked.pop(0)
        try:
            mode = path.stat().st_mode
            if stat.S_ISREG(mode):
                listing.files.append(path)
            elif stat.S_ISDIR(mode) and (path == folder or path.resolve() not in seen):
                seen.add(path.resolve())
                for entry in sorted(path.iterdir()):
                    if not entry.name.startswith(".") and entry.name.casefold() not in SYSTEM_FOLDERS:
                        (linked if entry.is_symlink() else plain).append(entry)
        except OSError as error:
            listing.unreadable[path] = reason(error)
    listing.files.sort()
    return listing
