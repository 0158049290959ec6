"""All that is remembered within one shot. A cut throws it away whole."""

import dataclasses
from collections.abc import Iterator

import cv2
import numpy as np

from focustrack.cues.blur import EDGES_MEASURED, measure_edges, sharpest
from focustrack.cues.extent import is_featureless
from focustrack.model import Focus, Frame, State
from focustrack.pixels import Box, Pixels, resize, size_of
from focustrack.segmenters.base import Segmentation, Segmenter
from focustrack.tracking.motion import Motion, MotionEstimator
from focustrack.tracking.outline import draw_mask
from focustrack.tracking.regions import RegionTracker
from focustrack.tracking.state import StateJudge
from focustrack.tracking.steadying import Steadier


class ShotTracker:
    def __init__(
        self, number: int, picture: Box, segmenter: Segmenter, ids: Iterator[int], soft_above: float, steady: bool
    ) -> None:
        self.number, self.picture, self._segmenter, self._steady = number, picture, segmenter, steady
        self._flow, self._judge, self._regions = MotionEstimator(), StateJudge(soft_above), RegionTracker(ids)
        self._steadier: Steadier | None = None
        self._thumbnail = np.zeros((1, 1, 3), np.uint8)
        self.segmentation: Segmentation | None = None
        segmenter.reset()

    def see(self, frame: Frame) -> tuple[Frame, Motion | None]:
        """The frame within its bars, and how it moved."""
        if self.picture[2:] != frame.pixels.size:
            frame = dataclasses.replace(frame, pixels=frame.pixels.crop(self.picture))
        return frame, self._flow.update(frame.pixels)

    def focus(self, frame: Frame, motion: Motion | None, elapsed: float) -> Focus:
        """For what `see` returned. The mask covers the picture only."""
        pixels = frame.pixels
        if motion:
            self._regions.advance(motion, elapsed)
        edges = measure_edges(pixels, EDGES_MEASURED)
        blur = sharpest(edges.sigma)
        if fault := self._judge.fault(blur, is_featureless(pixels), elapsed):
            self._steadier = None
            empty, blur = np.zeros(pixels.luma.shape, bool), None if fault is State.BLANK else blur
            return Focus(empty, fault, blur, (), 0.0, self.picture, self.number, 0.0)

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
