"""Scoring a method on photos or a video that have true masks."""

import itertools
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from focustrack.errors import RefusedError
from focustrack.evaluation.metrics import flicker, score_mask
from focustrack.pixels import ArrayPixels
from focustrack.sources.folders import media_files
from focustrack.sources.location import locate
from focustrack.sources.photos import PHOTO_SUFFIXES, read_photo
from focustrack.sources.video import VideoSource
from focustrack.tracking.tracker import Tracker

Scores = dict[str, float]


def pair_photos(images: Path, masks: Path) -> list[tuple[Path, Path]]:
    if images.is_file() and masks.is_file():
        return [(images, masks)]
    by_stem = defaultdict(list)
    for mask in media_files(masks, PHOTO_SUFFIXES):
        by_stem[mask.stem].append(mask)
    photos = [images] if images.is_file() else media_files(images, PHOTO_SUFFIXES, leave_out=masks)
    if not photos:
        raise RefusedError(f"{images} holds no photos")
    for photo in photos:
        if len(by_stem[photo.stem]) != 1:
            raise RefusedError(f"{photo} needs one mask of its name in {masks}, and has {len(by_stem[photo.stem])}")
    return [(photo, by_stem[photo.stem][0]) for photo in photos]


def _read_truth(path: Path) -> np.ndarray:
    """Above half of the file's white, which may be 1, 255 or 65535. A nearly black JPEG is empty."""
    pixels = read_photo(path)
    top = pixels.max()
    return ArrayPixels(pixels * (np.iinfo(pixels.dtype).max if top == 1 and pixels.dtype.kind == "u" else 1)).luma > 127


def _check_size(name: object, mask: np.ndarray, truth: np.ndarray) -> None:
    if mask.shape != truth.shape:
        sizes = ["{1}x{0}".format(*picture.shape) for picture in (truth, mask)]
        raise RefusedError(f"{name} is {sizes[0]}, but its picture is {sizes[1]}")


def score_photos(pairs: list[tuple[Path, Path]], tracker: Tracker, blur_is_white: bool = False) -> Iterator[Scores]:
    for photo, mask_file in pairs:
        picture, truth = read_photo(photo), _read_truth(mask_file) != blur_is_white
        tracker.reset()
        began = time.perf_counter()
        mask = tracker.update(picture).mask
        spent = time.perf_counter() - began
        _check_size(mask_file, mask, truth)
        yield {**score_mask(mask, truth), "time_ms": 1000 * spent}


def score_video(video: Path, masks: Path, tracker: Tracker, blur_is_white: bool = False) -> Iterator[Scores]:
    previous = None
    with VideoSource(locate(video)) as frames, VideoSource(locate(masks)) as truths:
        for frame, true_frame in itertools.zip_longest(frames, truths):
            if frame is None or true_frame is None:
                raise RefusedError(f"{video} and {masks} differ in their number of frames")
            truth = (true_frame.pixels.luma > 125) != blur_is_white
            began = time.perf_counter()
            focus = tracker.update(frame)
            spent = time.perf_counter() - began
            _check_size(masks, focus.mask, truth)
            scores = {**score_mask(focus.mask, truth), "time_ms": 1000 * spent}
            if previous:
                scores["flicker"] = flicker((previous[0], focus.mask), (previous[1], truth))
            previous = focus.mask, truth
            yield scores
