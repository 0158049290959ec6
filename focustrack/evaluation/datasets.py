"""Scoring a method on photos or a video that have true masks."""

import itertools
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import numpy as np

from focustrack.analysis.tracker import Tracker
from focustrack.common.errors import RefusedError
from focustrack.evaluation.metrics import flicker, score_mask
from focustrack.evaluation.truths import truth_of_frame, truth_of_photo
from focustrack.media.location import locate
from focustrack.media.photos.listing import count_photos, list_photos
from focustrack.media.photos.read import read_photo
from focustrack.media.reading.source import VideoSource
from focustrack.outputs.own_masks import without_masks

Item = TypeVar("Item")
Scores = dict[str, float]
Tell = Callable[[str], None]


class Stopwatch:
    """Counts the time spent in getting the items of an iterator."""

    def __init__(self) -> None:
        self._seconds = 0.0

    def timed(self, items: Iterable[Item]) -> Iterator[Item]:
        began = time.perf_counter()
        for item in items:
            self._seconds += time.perf_counter() - began
            yield item
            began = time.perf_counter()

    def lap(self) -> float:
        seconds, self._seconds = self._seconds, 0.0
        return seconds


def is_photo(path: Path) -> bool:
    """Whether a file is scored as a photo, not as a video."""
    try:
        return path.is_file() and count_photos(path) == 1
    except RefusedError:
        return False


def pair_photos(images: Path, masks: Path, left_out: Tell, note: Tell) -> list[tuple[Path, Path]]:
    """Each photo with the mask of its stem. `left_out` is told of pictures that cannot be read."""
    if images.is_file() and masks.is_file():
        return [(images, masks)]
    truths = list_photos([str(masks)])
    if masks in truths.problems:
        raise RefusedError(truths.problems[masks])
    by_stem = defaultdict(list)
    for mask in map(Path, truths.photos):
        by_stem[mask.stem].append(mask)
    found = without_masks(list_photos([str(images)], leave_out=masks))
    unreadable = {path.stem for path in truths.problems} - set(by_stem)
    photos = [photo for photo in map(Path, found.photos) if photo.stem not in unreadable]
    for line in found.notes:
        note(line)
    for problem in (found.problems | truths.problems).values():
        left_out(problem)
    for photo in photos:
        if len(by_stem[photo.stem]) != 1:
            raise RefusedError(f"{photo} needs one mask of its name in {masks}, and has {len(by_stem[photo.stem])}")
    return [(photo, by_stem[photo.stem][0]) for photo in photos]


def _check_size(name: object, mask: np.ndarray, truth: np.ndarray) -> None:
    if mask.shape != truth.shape:
        sizes = ["{1}x{0}".format(*picture.shape) for picture in (truth, mask)]
        raise RefusedError(f"{name} is {sizes[0]}, but its picture is {sizes[1]}")


def score_photos(
    pairs: list[tuple[Path, Path]], tracker: Tracker, left_out: Tell, blur_is_white: bool = False
) -> Iterator[Scores]:
    for photo, mask_file in pairs:
        try:
            picture, truth = read_photo(photo), truth_of_photo(mask_file) != blur_is_white
        except RefusedError as error:
            left_out(str(error))
            continue
        tracker.reset()
        began = time.perf_counter()
        mask = tracker.update(picture).mask
        spent = time.perf_counter() - began
        _check_size(mask_file, mask, truth)
        yield {**score_mask(mask, truth), "time_ms": 1000 * spent}


def score_video(video: Path, masks: Path, tracker: Tracker, blur_is_white: bool = False) -> Iterator[Scores]:
    """Of the masks that `run` would write."""
    previous, reading = None, Stopwatch()
    with VideoSource(locate(video)) as frames, VideoSource(locate(masks)) as truths:
        results = (tracking := Stopwatch()).timed(tracker.follow(reading.timed(frames)))
        for result, true_frame in itertools.zip_longest(results, truths):
            if result is None or true_frame is None:
                raise RefusedError(f"{video} and {masks} differ in their number of frames")
            mask, truth = result[1].mask, truth_of_frame(true_frame) != blur_is_white
            _check_size(masks, mask, truth)
            scores = {**score_mask(mask, truth), "time_ms": 1000 * (tracking.lap() - reading.lap())}
            if previous:
                scores["flicker"] = flicker((previous[0], mask), (previous[1], truth))
            previous = mask, truth
            yield scores
