"""Misses in which something is sharp, but not the face that the shot is about."""

import math

import numpy as np

from focustrack.analysis.events.dips import has_dipped, own_level
from focustrack.analysis.events.timeline import Event, Timeline
from focustrack.analysis.excuses import SHUTTER_SIGMA
from focustrack.picture.edges import DECIDING
from focustrack.picture.focus import Focus, State
from focustrack.picture.geometry import Box

LEAST_FACE, LEADING_FACE = 0.08, 0.18  # of the picture's shorter side
BODY = (1.1, 0.9, 3.0)  # face widths to each side of its centre, and heights above and below
ON_BODY, ON_A_SIDE = 0.35, 0.15  # of the sharpest edges
# Eyes have few edges, so their reading is rough, and more is allowed than the threshold for soft.
ALLOWANCE, SOFTER_THAN_THE_REST = 1.9, 1.8  # pixels, and times the frame's blur
SHORTEST, LONGEST_GAP = 0.3, 0.25  # seconds; a blink is shorter


def face_figures(focus: Focus) -> tuple[float, float, bool]:
    """The last three columns of a `Timeline`. One sharp face is enough, so the sharpest is the one that counts."""
    faces = [face for face in focus.faces if face.blur is not None]
    if not faces or focus.state is State.BLANK:
        return math.nan, 0.0, False
    sharpest, largest, picture = min(faces, key=lambda face: face.blur or 0), faces[0], focus.picture
    x, y = np.subtract(_centre(sharpest.box), picture[:2])[:, None] / np.array(picture[2:])[:, None]
    speed = focus.motion.speed_at(x, y, picture[2:]) if focus.motion else 0.0
    share = largest.box.height / min(picture[2:])
    meant = share > LEAST_FACE and (largest.region is not None or _is_missed(focus, largest.box, share > LEADING_FACE))
    return sharpest.blur or math.nan, speed, meant


def _centre(box: Box) -> tuple[float, float]:
    return box.x + box.width / 2, box.y + box.height / 2


def _is_missed(focus: Focus, face: Box, leading: bool) -> bool:
    """Whether the sharpest edges lie on its own hair and clothes or on both sides of it, not on a thing beside it."""
    edges, picture, (x, y) = focus.edges.narrowest(2 * DECIDING), focus.picture, _centre(face)
    if not len(edges.x):
        return False
    across = (picture.x + edges.x * picture.width - x) / face.width
    down = (picture.y + edges.y * picture.height - y) / face.height
    on_body = (np.abs(across) < BODY[0]) & (down > -BODY[1]) & (down < BODY[2])
    behind = min(np.mean((way * across > 0.5) & (down < 1)) for way in (-1, 1))
    return bool(on_body.mean() > ON_BODY or (leading and behind > ON_A_SIDE))


def face_events(timeline: Timeline, taken: np.ndarray, pulled: np.ndarray) -> list[Event]:
    """A face that the focus was `pulled` from, or is pulled to, was meant to be soft."""
    eyes, speed = timeline.eyes, timeline.eye_speed
    limit = np.hypot(timeline.soft_above, ALLOWANCE)
    soft = eyes**2 - (SHUTTER_SIGMA * speed) ** 2 > limit**2
    dipped = has_dipped(eyes, own_level(timeline, eyes), 0.8 * limit, speed)
    missed = (soft | dipped) & (eyes > SOFTER_THAN_THE_REST * timeline.blur) & ~taken
    events = []
    for run in timeline.runs(missed, LONGEST_GAP):
        event = timeline.event("face", run, eyes)
        if event.seconds >= SHORTEST and timeline.about_face[run].mean() > 0.5 and not pulled[run].any():
            events.append(event)
    return events
