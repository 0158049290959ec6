"""The faces of one shot. They are looked for a few times a second, and carried along the motion in between."""

from itertools import zip_longest

import numpy as np

from focustrack.measure.eyes import eye_blur
from focustrack.measure.faces import find_faces
from focustrack.picture.focus import Face
from focustrack.picture.geometry import Box
from focustrack.picture.motion import Motion
from focustrack.picture.pixels import Pixels

LOOK_EVERY, LOOK_IF_NONE = 0.33, 0.5  # seconds
SURE = 0.4  # log odds for a new face; a known one needs less
FORGOTTEN_AFTER = 0.7  # seconds unseen
MOST_MEASURED = 8  # faces


class FaceFollower:
    def __init__(self, picture: Box) -> None:
        self._picture = picture
        self._faces, self._unseen_for = np.empty((0, 4, 2)), np.empty(0)
        self._due_in = 0.0

    def update(self, pixels: Pixels, motion: Motion | None, elapsed: float) -> tuple[Face, ...]:
        if motion:
            for face in self._faces:
                face[[0, 2, 3]] += motion.shift_of(face[0], face[1] / 2)
        self._due_in -= elapsed
        self._unseen_for += elapsed
        if self._due_in <= 0:
            self._look(pixels)
            self._due_in = LOOK_EVERY if len(self._faces) else LOOK_IF_NONE
        blurs = [eye_blur(pixels, face) for face in self._faces[:MOST_MEASURED]]
        faces = (Face(self._box(face), blur) for face, blur in zip_longest(self._faces, blurs))
        return tuple(sorted((f for f in faces if min(f.box[2:]) > 0), key=lambda f: -f.box.width * f.box.height))

    def _look(self, pixels: Pixels) -> None:
        odds, found = find_faces(pixels)
        same = (np.abs(found[:, None, 0] - self._faces[:, 0]) < 0.6 * self._faces[:, 1]).all(axis=2)
        found, kept = found[(odds > SURE) | same.any(axis=1)], ~same.any(axis=0) & (self._unseen_for < FORGOTTEN_AFTER)
        faces = np.concatenate([found, self._faces[kept]])
        order = np.argsort(-faces[:, 1].prod(axis=1))
        self._faces, self._unseen_for = faces[order], np.append(np.zeros(len(found)), self._unseen_for[kept])[order]

    def _box(self, face: np.ndarray) -> Box:
        corners = np.clip([face[0] - face[1] / 2, face[0] + face[1] / 2], 0, 1) * self._picture[2:] + self._picture[:2]
        (left, top), (right, bottom) = corners.round().astype(int).tolist()
        return Box(left, top, right - left, bottom - top)
