"""The media files under a folder."""

import os
from collections.abc import Container
from pathlib import Path

from focustrack.errors import RefusedError, reason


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
