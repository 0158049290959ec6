"""Which files are photos, by their content. Any other that holds pictures is named, with the reason."""

from dataclasses import dataclass, field
from pathlib import Path

from focustrack.common.errors import RefusedError, reason
from focustrack.media.content import content_by_head, content_by_opening
from focustrack.media.folders import files_under
from focustrack.media.formats import TIFF, Content, format_of, head_of
from focustrack.media.location import RAW_ADVICE
from focustrack.media.photos import stills
from focustrack.media.photos.read import NOT_A_PHOTO, open_image

SEARCHED_BYTES = 2**20  # for a PDF's pictures
# The further pictures of these are previews, gain maps, depth maps or layers.
ONE_PICTURE = ("MPO", "PSD")
PROBLEMS = {
    Content.RAW: RAW_ADVICE,
    Content.VIDEO: "is a video; `focustrack run` and `focustrack batch` take videos",
    Content.STILL: NOT_A_PHOTO,
}


def count_photos(path: Path) -> int:
    """0, 1, or 2 for an animation or pages. Raises RefusedError for pictures that cannot be read as a photo."""
    try:
        outcome = _count_or_problem(path)
    except OSError as error:
        raise RefusedError(f"{path}: {reason(error)}") from None
    except Exception:  # reading it will say what is wrong
        return 1
    if isinstance(outcome, str):
        raise RefusedError(f"{path} {outcome}")
    return outcome


def _count_or_problem(path: Path) -> int | str:
    content = content_by_head(path)
    with path.open("rb") as file:
        if content is not Content.RAW and (image := open_image(file)):
            return 2 if image.format not in ONE_PICTURE and getattr(image, "is_animated", False) else 1
        known = format_of(head_of(file, SEARCHED_BYTES))
        if known.undecodable:
            return f"is {known.undecodable}, which cannot be decoded; export it as TIFF, PNG or JPEG"
        if content in (None, Content.VIDEO):  # a video's name may hide a still, or sound alone
            content = content_by_opening(path)
        if content is Content.STILL:
            with stills.probed(file) as container:
                if known is TIFF or (container and stills.is_still(container)):
                    return 1
    return PROBLEMS.get(content, 0)


@dataclass
class Found:
    photos: list[str] = field(default_factory=list)
    problems: dict[Path, str] = field(default_factory=dict)  # each a whole message
    notes: list[str] = field(default_factory=list)
    named: set[str] = field(default_factory=set)  # the photos that were given by name, not found in a folder


def list_photos(paths: list[str], leave_out: Path | None = None) -> Found:
    """Files keep the spelling that they were given in; one named twice is taken once."""
    found, names = Found(), dict[Path, str]()
    for given in paths:
        listed = [given]
        try:
            if Path(given).is_dir():
                listing = files_under(Path(given), leave_out)
                found.problems |= {path: f"{path}: {cause}" for path, cause in listing.unreadable.items()}
                listed = list(map(str, listing.files))
        except OSError as error:
            found.problems[Path(given)], listed = f"{given}: {reason(error)}", []
        for name in listed:
            kept = names.setdefault(Path(name).absolute(), name)
            found.named |= {kept} if name == given else set()
    for name in names.values():
        try:
            _add(found, name)
        except RefusedError as error:
            found.problems[Path(name)] = str(error)
    return found


def _add(found: Found, name: str) -> None:
    count = 1 if name in found.named and Path(name).is_fifo() else count_photos(Path(name))
    if count:
        found.photos.append(name)
    elif name in found.named:
        raise RefusedError(f"{name} {NOT_A_PHOTO}")
    if count > 1:
        found.notes.append(f"{name} holds several pictures; only the first is used")
