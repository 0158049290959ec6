"""One frame after another to one Focus after another."""

import dataclasses
import itertools
import math

import cv2
import numpy as np

from focustrack.cues.bars import find_picture
from focustrack.cues.blur import measure_edges, sharpest
from focustrack.cues.extent import is_featureless
from focustrack.errors import RefusedError
from focustrack.choices import Method
from focustrack.model import Focus, Frame, State
from focustrack.pixels import ArrayPixels, Box, Pixels, Size, resize, size_of
from focustrack.segmenters import create_segmenter
from focustrack.segmenters.base import Segmentation, Segmenter
from focustrack.tracking.cuts import CutDetector
from focustrack.tracking.motion import Motion, MotionEstimator
from focustrack.tracking.outline import draw_mask
from focustrack.tracking.regions import RegionTracker
from focustrack.tracking.state import StateJudge, default_soft_above
from focustrack.tracking.steadying import Steadier

EDGES_MEASURED = 160
UNTIMED_STEP = 1 / 25


class Tracker:
    """Follows the focus through frames that are given in order. One tracker serves one thread.

    `method` is a name or a `Segmenter` of your own. Without `steady`, every frame is segmented and
    nothing is blended. A frame whose blur is over `soft_above` source pixels is soft.
    """

    def __init__(
        self,
        method: str | Segmenter = Method.GUIDED,
        *,
        warm_start: bool = True,
        steady: bool = True,
        device: str = "cpu",
        soft_above: float | None = None,
    ) -> None:
        if soft_above is not None and not 0 < soft_above < math.inf:
            raise RefusedError(f"the soft threshold must be above 0 pixels, not {soft_above}")
        self._segmenter = create_segmenter(method, warm_start, device) if isinstance(method, str) else method
        self._steady, self._soft_above = steady, soft_above
        self._ids = itertools.count(1)
        self._index, self._shot, self._time = -1, -1, -UNTIMED_STEP
        self.reset()

    def reset(self) -> None:
        """Make the next frame the first of a new shot."""
        self._size = (0, 0)
        self.segmentation: Segmentation | None = None

    def numbered_after(self, earlier: "Tracker") -> "Tracker":
        """Go on with the region ids and shot numbers of a tracker that this one replaces."""
        self._ids, self._shot = earlier._ids, earlier._shot
        return self

    def update(self, picture: np.ndarray | Frame, time: float | None = None) -> Focus:
        """Take a Frame, or an RGB or grey array and its time in seconds (25 a second if left out)."""
        self._index += 1
        if not isinstance(picture, Frame):
            when = self._time + UNTIMED_STEP if time is None else float(time)
            if not math.isfinite(when):
                raise RefusedError(f"a frame's time must be a finite number, not {time}")
            picture = Frame(ArrayPixels(picture), self._index, when)
        elapsed = picture.time - self._time if picture.time > self._time else UNTIMED_STEP
        self._time = picture.time
        pixels, motion = self._follow(picture.pixels, elapsed)
        if motion:
            self._regions.advance(motion, elapsed)

        edges = measure_edges(pixels, EDGES_MEASURED)
        blur = sharpest(edges.sigma)
        featureless = (blur is None or blur > self._judge.soft_above) and is_featureless(pixels)
        state = self._judge.fault(blur, featureless, elapsed)
        self._iterations = 0.0
        if state is None:
            mask = self._find_mask(dataclasses.replace(picture, pixels=pixels), motion, elapsed)
            area = cv2.countNonZero(mask.view(np.uint8))
            state = State.DEEP if area == mask.size else State.SHALLOW if area else State.SOFT
        else:
            mask, area, self._steadier = np.zeros(pixels.luma.shape, bool), 0, None
        regions = self._regions.describe(mask, area, self._picture, self._thumbnail, edges, elapsed) if area else ()
        blur = None if state is State.BLANK else blur
        coverage = area / mask.size
        return Focus(self._with_bars(mask), state, blur, regions, coverage, self._picture, self._shot, self._iterations)

    def soft_above(self, size: Size) -> float:
        """The blur in source pixels over which a frame of this size counts as soft."""
        return self._soft_above or default_soft_above(size)

    def _follow(self, whole: Pixels, elapsed: float) -> tuple[Pixels, Motion | None]:
        """The picture within its bars, and its motion unless tracking starts anew."""
        if whole.size == self._size:
            pixels = self._crop(whole)
            motion = self._motion.update(pixels)
            if motion and not self._cuts.is_cut(motion, elapsed):
                picture = find_picture(whole.luma, self._picture)
                return (pixels, motion) if picture == self._picture else (self._restart(whole, picture), None)
        self._size = whole.size
        self._shot += 1
        self._cuts = CutDetector()
        return self._restart(whole, find_picture(whole.luma)), None

    def _restart(self, whole: Pixels, picture: Box) -> Pixels:
        self._picture: Box = picture
        pixels = self._crop(whole)
        self._segmenter.reset()
        self._steadier: Steadier | None = None
        self._judge = StateJudge(self.soft_above(whole.size))
        self._motion = MotionEstimator()
        self._motion.update(pixels)
        self._regions = RegionTracker(self._ids)
        return pixels

    def _crop(self, whole: Pixels) -> Pixels:
        return whole if self._picture[2:] == whole.size else whole.crop(self._picture)

    def _with_bars(self, mask: np.ndarray) -> np.ndarray:
        if size_of(mask) == self._size:
            return mask
        whole = np.zeros(self._size[::-1], bool)
        whole[self._picture.slices] = mask
        return whole

    def _find_mask(self, frame: Frame, motion: Motion | None, elapsed: float) -> np.ndarray:
        pixels, steadier, found = frame.pixels, self._steadier, self.segmentation
        if steadier and motion:
            steadier.advance(pixels, motion, elapsed)
        if not (steadier and found) or steadier.needs_segmenting(found.reuse_for):
            self.segmentation = found = self._segmenter.segment(frame)
            self._iterations = found.iterations
            width, height = size_of(pixels.half_luma)
            score = resize(np.asarray(found.score, np.float32), (width, height))
            if steadier:
                steadier.blend(score)
            else:
                steadier = Steadier(pixels, score)
            self._steadier = steadier if self._steady else None
            self._thumbnail = pixels.small_rgb((width // 2, height // 2))
        if self._judge.is_deep(found.deep, elapsed):
            return np.ones(pixels.luma.shape, bool)
        return draw_mask(pixels, steadier.score)
