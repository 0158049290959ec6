"""Which numbered pictures are the frames of one clip, and which are only photos."""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from pathlib import Path

from PIL import ExifTags, Image

from focustrack.media.sequences import Sequence

Frames = dict[int, Path]
FEWEST_FRAMES = 3
_CAMERA_NAME = re.compile(r"[A-Z0-9_]{4}\d{4}\.(JPG|jpg|THM|HEIC|HIF)")  # as the DCF standard has them


def find_sequences(files: Iterable[Path], accept: Callable[[Sequence, Frames], bool]) -> dict[Path, Frames]:
    """By names such as `shot_%04d.png`. The frame number is the last one in the name that makes a sequence."""
    found: dict[Path, Frames] = {}
    left = {file: _numbers_in(file) for file in files}
    while left := {file: numbers for file, numbers in left.items() if numbers}:
        groups: dict[tuple[Path, str, str], dict[str, Path]] = defaultdict(dict)
        for file, numbers in left.items():
            number = numbers.pop()
            groups[file.parent, file.name[: number.start()], file.name[number.end() :]][number[0]] = file
        for (folder, prefix, suffix), group in groups.items():
            for digits, frames in _by_padding(group):
                if accept(Sequence(folder, prefix, digits, suffix), frames):
                    found[folder / f"{prefix}%{f'0{digits}' if digits > 1 else ''}d{suffix}"] = frames
                    for file in frames.values():
                        del left[file]
    return found


def _numbers_in(file: Path) -> list[re.Match[str]]:
    return list(re.finditer("[0-9]+", file.name if file.suffix[1:].isdigit() else file.stem))


def _by_padding(group: dict[str, Path]) -> Iterator[tuple[int, Frames]]:
    padded = {len(text) for text in group if text.startswith("0")}
    for digits in [*sorted(padded, reverse=True), None]:
        texts = [text for text in group if text == f"{int(text):0{digits or 1}d}"]
        if texts:
            shortest = min(map(len, texts))
            frames = {int(text): group.pop(text) for text in sorted(texts, key=int)}
            yield digits or (shortest if shortest < 10 else 1), frames


def is_footage(sequence: Sequence, frames: Frames, clip_stems: Container[str]) -> bool:
    """False for a few or scattered numbers, the thumbnails of clips, a camera's photos, and mixed sizes."""
    first, last = min(frames), max(frames)
    if len(frames) < FEWEST_FRAMES or len(frames) <= (last - first) / 2:
        return False
    if all(f"{sequence.prefix}{number:0{sequence.digits}d}" in clip_stems for number in frames):
        return False
    if _CAMERA_NAME.fullmatch(frames[first].name):
        return False
    files = list(frames.values())
    headers = [header for file in (files[0], files[len(files) // 2], files[-1]) if (header := _header(file))]
    return len({size for size, _ in headers}) <= 1 and not any(from_camera for _, from_camera in headers)


def _header(file: Path) -> tuple[tuple[int, int], bool] | None:
    """The size, and whether it is a JPEG that names its camera."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(file, formats=("JPEG", "PNG")) as image:
            return image.size, image.format != "PNG" and ExifTags.Base.Make in image.getexif()
    except Exception:  # a frame that cannot be read is reported when the clip is checked
        return None
