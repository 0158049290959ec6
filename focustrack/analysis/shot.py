"""All that is remembered within one shot. A cut throws it away whole."""

import dataclasses
from collections.abc import Iterator

import cv2
import numpy as np

from focustrack.analysis.flow import Motion, MotionEstimator
from focustrack.analysis.outline import draw_mask
from focustrack.analysis.regions import RegionTracker
from focustrack.analysis.state import StateJudge
from focustrack.analysis.steadying import Steadier
from focustrack.measure.edges import EDGES_MEASURED, measure_edges, sharpest
from focustrack.measure.extent import is_featureless
from focustrack.methods.base import Segmentation, Segmenter
from focustrack.picture.focus import Focus, Frame, State
from focustrack.picture.pixels import Box, Pixels, resize, size_of


class ShotTracker:
    def __init__(
        self, number: int, picture: Box, segmenter: Segmenter, ids: Iterator[int], soft_above: float, steady: bool
    ) -> None:
        self.number, self.picture, self._segmenter, self._steady = number, picture, segmenter, steady
        self._flow, self._regions, self._soft_above = MotionEstimator(), RegionTracker(ids), soft_above
        self._thumbnail = np.zeros((1, 1, 3), np.uint8)
        self._skipped = 0.0
        self.refresh()

    def refresh(self) -> None:
        """Forget all but the regions' ids."""
        self._judge = StateJudge(self._soft_above)
        self._steadier: Steadier | None = None
        self.segmentation: Segmentation | None = None
        self._segmenter.reset()

    def see(self, frame: Frame) -> tuple[Frame, Motion | None]:
        """The frame within its bars, and how it moved."""
        if self.picture[2:] != frame.pixels.size:
            frame = dataclasses.replace(frame, pixels=frame.pixels.crop(self.picture))
        return frame, self._flow.update(frame.pixels)

    def focus(self, frame: Frame, motion: Motion | None, elapsed: float) -> Focus:
        """For what `see` returned. The mask covers the picture only."""
        self._latest = self._measure(frame, motion, self._skipped + elapsed)
        self._skipped = 0.0
        return self._latest

    def skip(self, frame: Frame, motion: Motion, elapsed: float) -> Focus:
        """In place of `focus`, for a frame to learn nothing from. Unless it is blank, the last result stands."""
        self._flow.take_back(motion)
        self._skipped += elapsed
        if is_featureless(frame.pixels):
            return self._unmarked(frame.pixels, State.BLANK, None)
        return dataclasses.replace(self._latest, iterations=0.0)

    def _unmarked(self, pixels: Pixels, state: State, blur: float | None) -> Focus:
        return Focus(np.zeros(pixels.luma.shape, bool), state, blur, (), 0.0, self.picture, self.number, 0.0)

    def _measure(self, frame: Frame, motion: Motion | None, elapsed: float) -> Focus:
        pixels = frame.pixels
        if motion:
            self._regions.advance(motion, elapsed)
        edges = measure_edges(pixels, EDGES_MEASURED)
        blur = sharpest(edges.sigma)
        if fault := self._judge.fault(blur, is_featureless(pixels), elapsed):
            self._steadier = None
            return self._unmarked(pixels, fault, None if fault is State.BLANK else blur)

        score, deep_chance, iterations = self._score(frame, motion, elapsed)
        deep = self._judge.is_deep(deep_chance, elapsed)
        mask = np.ones(pixels.luma.shape, bool) if deep else draw_mask(pixels, score)
        area = cv2.countNonZero(mask.view(np.uint8))
        state = State.DEEP if area == mask.size else State.SHALLOW if area else State.SOFT
        regions = self._regions.describe(mask, area, self.picture, self._thumbnail, edges, elapsed)
        return Focus(mask, state, blur, regions, area / mask.size, self.picture, self.number, iterations)

    def _score(self, frame: Frame, motion: Motion | None, elapsed: float) -> tuple[np.ndarray, float, float]:
        """The steadied score, the chance that the shot is deep, and the EM iterations spent."""
        pixels, steadier = frame.pixels, self._steadier
        if steadier and motion and self.segmentation:
            steadier.advance(pixels, motion, elapsed)
            if not steadier.needs_segmenting(self.segmentation.reuse_for):
                return steadier.score, self.segmentation.deep, 0.0
        self.segmentation = found = self._segmenter.segment(frame)
        score = resize(np.asarray(found.score, np.float32), size_of(pixels.half_luma))
        if steadier:
            steadier.blend(score)
        else:
            steadier = Steadier(pixels, score)
        self._steadier = steadier if self._steady else None
        self._thumbnail = _thumbnail(pixels)
        return steadier.score, found.deep, found.iterations


def _thumbnail(pixels: Pixels) -> np.ndarray:
    width, height = size_of(pixels.half_luma)
    return pixels.small_rgb((width // 2, height // 2))
