"""The subject that the meter is locked to."""

import math
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from focustrack.analysis.events.soft_faces import FOR_LIDS
from focustrack.live.anchor import Anchor
from focustrack.measure.evidence import evidence
from focustrack.picture.edges import Edges
from focustrack.picture.focus import Face, Focus, Region, State
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import Box, Point

SPOT_SHARE, CORE_SHARE = 0.25, 0.06  # of the shorter side: where edges are measured, and what must be in the mask
SHARP_UNMASKED = 0.6  # of the threshold for soft; what the mask leaves out has to prove that it is sharp
WARN_AFTER_SECONDS = 0.12
FACE_TRUSTED_AFTER = 1.0  # seconds; until then a face may be only the memory of one that something has covered


@dataclass(frozen=True)
class LockReading:
    on: Literal["eyes", "subject", "nothing"]
    region: int | None
    box: Box
    blur: float | None
    soft: bool


class SubjectLock:
    """Measures the subject where it was pointed at, and a face at its eyes."""

    def __init__(self, x: float, y: float) -> None:
        self._point = x, y  # shares of the frame
        self._anchor: Anchor | None = None
        self._sharp_at = self._seen_at = self._time = math.inf

    def read(self, frame: Frame, focus: Focus) -> LockReading:
        anchor = self._followed(frame, focus)
        point, side = focus.picture.point_at(anchor.place), round(SPOT_SHARE * min(focus.picture[2:]))
        spot, face = focus.picture.window(point, (side, side)), _face_at(point, focus)
        if face and frame.time - self._seen_at > FACE_TRUSTED_AFTER:
            anchor = self._anchor = Anchor(frame.pixels.crop(focus.picture), focus.picture.shares_of(face.box.centre))
        if not anchor.seen:
            self._sharp_at = frame.time
            return LockReading("nothing", None, spot, None, False)
        self._seen_at = frame.time
        region = _region_at(point, focus)
        in_mask = region is not None or focus.state is State.DEEP
        blur = face.blur if face else _blur_in(spot, region, frame, focus)
        if not in_mask:
            sharp = blur is not None and blur < SHARP_UNMASKED * focus.soft_above
        else:  # a mask can hold a whole person of whom only the jacket is sharp
            sharp = blur is None or blur < math.hypot(focus.soft_above, FOR_LIDS)
        self._sharp_at = frame.time if sharp else min(self._sharp_at, frame.time)
        soft = frame.time - self._sharp_at >= WARN_AFTER_SECONDS - 1e-6
        identity = region.id if region else None
        return LockReading("eyes" if face else "subject", identity, face.box if face else spot, blur, soft)

    def _followed(self, frame: Frame, focus: Focus) -> Anchor:
        pixels = frame.pixels.crop(focus.picture)
        if self._anchor:
            self._anchor.follow(pixels, focus.motion, frame.time - self._time)
        else:
            point = Box(0, 0, *frame.size).point_at(self._point)
            face = _face_at(point, focus)
            self._anchor = Anchor(pixels, focus.picture.shares_of(face.box.centre if face else point).clip(0, 0.999))
        self._time = frame.time
        return self._anchor


def _face_at(point: Point, focus: Focus) -> Face | None:
    return next((face for face in focus.faces[::-1] if face.box.holds(point) and face.blur is not None), None)


def _region_at(point: Point, focus: Focus) -> Region | None:
    core = focus.picture.window(point, (round(CORE_SHARE * min(focus.picture[2:])),) * 2)
    if focus.state is not State.SHALLOW or focus.mask[core.slices].mean() < 0.5:
        return None
    return next((region for region in focus.regions[::-1] if region.box.holds(point)), None)


def _blur_in(spot: Box, region: Region | None, frame: Frame, focus: Focus) -> float | None:
    if region:
        return _on_its_side(focus.edges.within(spot, focus.picture), focus, in_focus=True).blur or region.blur
    # A soft place has few of the frame's strongest edges, so the tracker's survey is carried on to the rest.
    edges = evidence(frame.pixels.crop(focus.picture)).edges(however_wide=True).within(spot, focus.picture)
    return (_on_its_side(edges, focus, in_focus=False) if focus.state is State.SHALLOW else edges).blur


def _on_its_side(edges: Edges, focus: Focus, in_focus: bool) -> Edges:
    """The outline of what is sharp belongs to that, even where it lies over something soft."""
    assert focus.small_score is not None
    return edges.where((edges.values_in(cv2.dilate(focus.small_score, np.ones((5, 5), np.uint8))) > 0.5) == in_focus)
