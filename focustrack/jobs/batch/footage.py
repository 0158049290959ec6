"""The clips under a folder, and whatever else there holds pictures."""

import threading
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath

from focustrack.common.errors import RefusedError, reason
from focustrack.common.threads import check_stop
from focustrack.jobs.batch.fingerprint import Fingerprint
from focustrack.jobs.batch.workers import map_locally
from focustrack.media.content import content_by_head, content_by_opening
from focustrack.media.folders import files_under
from focustrack.media.formats import Content
from focustrack.media.location import RAW_ADVICE
from focustrack.media.numbering import find_sequences, is_footage

RAW_MOVIES = {".r3d", ".braw", ".crm", ".nev", ".cine", ".mlv"}  # a clip a file, however they are numbered


@dataclass(frozen=True)
class Found:
    files: tuple[Path, ...]
    fingerprint: Fingerprint | None = None
    problem: str | None = None  # what follows the name in a message, where there is no use in trying


@dataclass
class Footage:
    """Paths are relative to `folder`, with forward slashes."""

    folder: Path
    clips: dict[str, Found] = field(default_factory=dict)
    stills: list[str] = field(default_factory=list)
    others: set[str] = field(default_factory=set)

    def name(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def obscures(self, path: str) -> bool:
        """Whether what was a clip may still be there, as a file that no longer reads or in a folder that does not."""
        return path in self.others or any(str(parent) in self.clips for parent in PurePosixPath(path).parents)


def survey(folder: Path, leave_out: Path, stop: threading.Event) -> Footage:
    files, unreadable = files_under(folder, leave_out)
    if folder in unreadable:
        raise RefusedError(f"{folder}: {unreadable[folder]}")
    holding = _sort_by_content(files, unreadable, stop)
    stems = {file.stem for file in holding[Content.VIDEO] + holding[Content.RAW]}
    sequences = find_sequences(holding[Content.STILL], partial(is_footage, clip_stems=stems))
    raw_frames = [file for file in holding[Content.RAW] if file.suffix.lower() not in RAW_MOVIES]
    raw_sequences = find_sequences(raw_frames, lambda _, frames: len(frames) > 1)
    members = {name: tuple(frames.values()) for name, frames in (sequences | raw_sequences).items()}
    grouped = {file for frames in members.values() for file in frames}
    members |= {file: (file,) for file in holding[Content.VIDEO] + holding[Content.RAW] if file not in grouped}

    found = {path: Found((), problem=f": cannot be read ({cause})") for path, cause in unreadable.items()}
    raw = set(holding[Content.RAW])
    for path, parts in members.items():
        check_stop(stop)
        found[path] = _describe(parts, parts[0] in raw)
    footage = Footage(folder)
    footage.clips = {footage.name(path): found[path] for path in sorted(found)}
    footage.stills = [footage.name(file) for file in holding[Content.STILL] if file not in grouped]
    footage.others = {*map(footage.name, holding[Content.OTHER]), *footage.stills}
    return footage


def _sort_by_content(
    files: list[Path], unreadable: dict[Path, str], stop: threading.Event
) -> dict[Content, list[Path]]:
    contents: dict[Path, Content | None] = {}
    for file in files:
        check_stop(stop)
        try:
            contents[file] = content_by_head(file)
        except OSError as error:
            unreadable[file] = reason(error)
    contents |= map_locally(content_by_opening, [file for file, content in contents.items() if not content], stop)
    # What crashes a decoder is taken for a clip, so that it is named.
    return {kind: [file for file in contents if (contents[file] or Content.VIDEO) is kind] for kind in Content}


def _describe(files: tuple[Path, ...], raw: bool) -> Found:
    try:
        fingerprint = Fingerprint.of(files)
    except OSError as error:
        return Found(files, problem=f": cannot be read ({reason(error)})")
    extent = f" ({files[0].name} to {files[-1].name})" if len(files) > 1 else ""
    return Found(files, fingerprint, f"{extent} {RAW_ADVICE}" if raw else None)
