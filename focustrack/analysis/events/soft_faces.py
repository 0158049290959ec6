"""Misses in which something is sharp, but not the face that the shot is about."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from focustrack.analysis.events.timeline import Event, Timeline
from focustrack.analysis.excuses import SHUTTER_SIGMA
from focustrack.picture.edges import DECIDING
from focustrack.picture.focus import Face, Focus, State
from focustrack.picture.geometry import Box

LEAST_FACE, LEADING_FACE = 0.08, 0.18  # of the picture's shorter side
BODY = (1.1, 0.9, 3.0)  # face widths to each side of its centre, and heights above and below
ON_BODY, ON_A_SIDE = 0.35, 0.15  # of the sharpest edges
# Sigmas beyond the threshold for soft: for each frame, and for the whole of a miss, as lowered lids read as soft too.
ALLOWANCE, FOR_LIDS = 1.3, 1.8
SOFTER_THAN_THE_REST, MOST_SMEAR = 1.8, 2.5  # times the frame's blur; and the sigma that a face's movement can excuse
SHORTEST, LONGEST_GAP = 0.3, 0.25  # seconds; a blink is shorter


def main_face(focus: Focus) -> Face | None:
    """The largest of those in focus, or else the largest. One in the distance is not what a shot is about."""
    least = LEAST_FACE * min(focus.picture[2:])
    faces = [face for face in focus.faces if face.blur is not None and face.box.height > least]
    return min(faces, key=lambda face: face.region is None, default=None)


def face_figures(focus: Focus) -> tuple[float, float, bool]:
    """The last three columns of a `Timeline`. One sharp face is enough, so the sharpest is the one that counts."""
    faces = [face for face in focus.faces if face.blur is not None]
    if not faces or focus.state is State.BLANK:
        return math.nan, 0.0, False
    sharpest, largest, picture = min(faces, key=lambda face: face.blur or 0), faces[0], focus.picture
    x, y = picture.shares_of(sharpest.box.centre)[:, None]
    speed = focus.motion.speed_at(x, y, picture[2:]) if focus.motion else 0.0
    share = largest.box.height / min(picture[2:])
    meant = share > LEAST_FACE and (largest.region is not None or _is_missed(focus, largest.box, share > LEADING_FACE))
    return sharpest.blur or math.nan, speed, meant


def _is_missed(focus: Focus, face: Box, leading: bool) -> bool:
    """Whether the sharpest edges lie on its own hair and clothes or on both sides of it, not on a thing beside it."""
    edges, picture, (x, y) = focus.edges.narrowest(2 * DECIDING), focus.picture, face.centre
    if not len(edges.x):
        return False
    across = (picture.x + edges.x * picture.width - x) / face.width
    down = (picture.y + edges.y * picture.height - y) / face.height
    on_body = (np.abs(across) < BODY[0]) & (down > -BODY[1]) & (down < BODY[2])
    behind = min(np.mean((way * across > 0.5) & (down < 1)) for way in (-1, 1))
    return bool(on_body.mean() > ON_BODY or (leading and behind > ON_A_SIDE))


def face_events(timeline: Timeline, taken: np.ndarray, pulled: np.ndarray) -> list[Event]:
    """A face that the focus was `pulled` from, or is pulled to, was meant to be soft."""
    # A codec takes a few frames to restore a face that has moved.
    eyes, speed = timeline.eyes, sliding_window_view(np.pad(timeline.eye_speed, (4, 1)), 6).max(axis=1)
    soft = np.hypot(np.minimum(SHUTTER_SIGMA * speed, MOST_SMEAR), np.hypot(timeline.soft_above, ALLOWANCE)) < eyes
    missed = soft & (eyes > SOFTER_THAN_THE_REST * timeline.blur) & ~taken
    beyond_lids = eyes > np.hypot(timeline.soft_above, FOR_LIDS)
    events = []
    for run in timeline.runs(missed, LONGEST_GAP):
        event = timeline.event("face", run, eyes)
        sure = min(timeline.about_face[run].mean(), beyond_lids[run].mean()) > 0.5
        if event.seconds >= SHORTEST and sure and not pulled[run].any():
            events.append(event)
    return events
