"""Telling the masks, mattes, cut-outs and stage sheets that `segment` wrote from photos, wherever they lie."""

import dataclasses
import re
from enum import Enum, auto
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from focustrack.common.errors import RefusedError
from focustrack.media.photos.listing import Found
from focustrack.media.photos.read import read_photo
from focustrack.render.sheet import SHEET_GREY

SOFTWARE = "focustrack"
SHEET_ENDING, CUTOUT_ENDING = ".stages.png", ".cutout.png"


class Origin(Enum):
    OTHER = auto()
    OURS = auto()
    LIKE_A_MASK = auto()  # optimisers strip the maker's name, and 0.1.0 wrote none


def origin_of(path: Path, may_be_mask: bool = True) -> Origin:
    """A colour picture that was made from a mask can inherit its maker's name, so that alone proves nothing."""
    try:
        if not path.is_file():
            return Origin.OTHER
        with Image.open(path, formats=["PNG"]) as image:
            signed = image.info.get("Software") == SOFTWARE
            if image.mode == "RGB" and (signed or path.name.endswith(SHEET_ENDING)):
                return Origin.OURS if (np.asarray(image)[0] == SHEET_GREY).all() else Origin.OTHER
            if signed and (image.mode in ("L", "1", "I;16") or path.name.endswith(CUTOUT_ENDING)):
                return Origin.OURS
            if image.mode in ("L", "1") and may_be_mask and _like_a_mask(np.asarray(image.convert("L"))):
                return Origin.LIKE_A_MASK
    except Exception:  # reading it as a photo will say what is wrong
        pass
    return Origin.OTHER


def _like_a_mask(grey: np.ndarray) -> bool:
    """Black and white, but for edges that are narrow or smoothly feathered."""
    between = (grey > 0) & (grey < 255)
    if (share := between.mean()) < 0.1:
        return True
    # Blurring two levels leaves slopes. A photo has specks that are brighter than all around them.
    around = cv2.dilate(grey, np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8))
    return bool(share < 0.9 and (grey > around)[between].mean() < 0.002)


def check_replaceable(path: Path) -> None:
    """`--overwrite` is for earlier masks. A photo that has a mask's name is kept."""
    if not path.exists() or origin_of(path) is not Origin.OTHER:
        return
    try:
        read_photo(path)
    except RefusedError:
        return
    raise RefusedError(f"{path} is a photo, not a mask, and is never overwritten; choose another --out")


def without_masks(found: Found, out: Path | None = None) -> Found:
    """Only what is certainly ours, and was not given by name, is left out in silence."""
    paths = {name: Path(name) for name in found.photos}
    owners: dict[str, set[str]] = {}
    for name, path in paths.items():
        for stem in (path.stem, path.name, f"{path.absolute().parent.name}_{path.name}"):
            owners.setdefault(stem, set()).add(name)
    photos, notes = [], list(found.notes)
    for name, path in paths.items():
        unnumbered = re.sub(r"(\.\w+)-\d+$", r"\1", path.stem)
        in_out = out is not None and path.parent.resolve() == out.resolve()
        may_be_mask = path.suffix == ".png" and (in_out or bool(owners.get(unnumbered, set()) - {name}))
        origin = origin_of(path, may_be_mask) if len(paths) > 1 or name not in found.named else Origin.OTHER
        if origin is Origin.OTHER:
            photos.append(name)
        elif origin is Origin.LIKE_A_MASK or name in found.named:
            notes.append(f"{name} is taken for a mask and left out; give it alone to segment it")
    return dataclasses.replace(found, photos=photos, notes=notes)
