"""From readings, in order, to what is known at full size: the outline, and regions whose ids last."""

import dataclasses
import itertools
from collections import deque
from functools import partial

import cv2
import numpy as np

from focustrack.analysis.easing import Easer
from focustrack.analysis.outline import draw_mask
from focustrack.analysis.parts import Parts
from focustrack.analysis.reading import FAULTS, Reading
from focustrack.analysis.regions import RegionTracker
from focustrack.measure.matting import find_alpha
from focustrack.methods.settling import settle
from focustrack.picture.colour import BT709, yuv_to_rgb
from focustrack.picture.focus import Face, Focus, Region, State
from focustrack.picture.geometry import Point

TRAIL_SECONDS = 1.0


class Composer:
    def __init__(self) -> None:
        self._easer = Easer()
        self.ids = itertools.count(1)
        self._clock = 0.0
        self._centroids: deque[tuple[float, dict[int, Point]]] = deque(maxlen=240)

    def compose(self, reading: Reading) -> Focus:
        focus = self._as_found(reading)
        if not reading.held:
            return focus
        score, picture = reading.held
        pixels = reading.frame.pixels.bare(picture)
        matte = None if reading.state is State.BLANK else partial(find_alpha, pixels, score)
        mask = draw_mask(reading.frame.pixels.crop(picture), score)
        return dataclasses.replace(focus, picture=picture, small_score=score, outlined=mask, find_alpha=matte)

    def _as_found(self, reading: Reading) -> Focus:
        if reading.skipped:
            if reading.state is State.BLANK:
                return _unmarked(reading)
            return dataclasses.replace(self._latest, in_transition_for=reading.in_transition_for)
        if reading.motion:
            self._regions.advance(reading.motion, reading.elapsed)
        else:
            self._regions: RegionTracker = RegionTracker(self.ids)
        self._clock += reading.elapsed
        self._latest: Focus = _unmarked(reading) if reading.state in FAULTS else self._marked(reading)
        return self._latest

    def _marked(self, reading: Reading) -> Focus:
        pixels = reading.pixels
        assert reading.score is not None
        deep = reading.state is State.DEEP
        score = reading.score
        if reading.followed and not deep:
            if reading.starts_afresh or self._latest.state is not State.SHALLOW:
                self._easer = Easer()
            score = self._easer.ease(reading, settle(pixels, score))
        mask = np.ones(pixels.luma.shape, bool) if deep else draw_mask(pixels, score)
        area = cv2.countNonZero(mask.view(np.uint8))
        state = State.DEEP if area == mask.size else State.SHALLOW if area else State.SOFT
        shallow = state is State.SHALLOW
        thumbnail = cv2.transform(cv2.resize(pixels.half_yuv, None, fx=0.5, fy=0.5), yuv_to_rgb(BT709))
        parts = Parts(mask, area, reading.picture, reading.frame.size, thumbnail)
        ids = self._regions.identify(parts.shapes, thumbnail, reading.elapsed)
        regions = parts.regions(ids, reading.edges)
        return dataclasses.replace(
            _unmarked(reading),
            state=state,
            regions=regions,
            faces=tuple(Face(face.box, face.blur, parts.region_at(face.box, ids)) for face in reading.faces),
            coverage=area / mask.size,
            trails=self._trails(regions),
            small_score=score,
            outlined=mask,
            find_alpha=partial(find_alpha, reading.frame.pixels.bare(reading.picture), score) if shallow else None,
        )

    def _trails(self, regions: tuple[Region, ...]) -> dict[int, list[Point]]:
        self._centroids.append((self._clock, {region.id: region.centroid for region in regions}))
        while self._centroids[0][0] < self._clock - TRAIL_SECONDS:
            self._centroids.popleft()
        return {region.id: [then[region.id] for _, then in self._centroids if region.id in then] for region in regions}


def _unmarked(reading: Reading) -> Focus:
    return Focus(
        state=reading.state,
        blur=None if reading.state is State.BLANK else reading.blur,
        regions=(),
        coverage=0.0,
        picture=reading.picture,
        shot=reading.shot,
        iterations=reading.iterations,
        size=reading.frame.size,
        soft_above=reading.soft_above,
        edges=reading.edges,
        motion=reading.motion,
        in_transition_for=reading.in_transition_for,
        faces=() if reading.state is State.BLANK else reading.faces,
        smeared=reading.smeared,
        speed=reading.speed,
    )
