"""The faces of one shot. They are looked for a few times a second, and carried along the motion in between."""

from dataclasses import dataclass

import numpy as np

from focustrack.analysis.witness import Witness
from focustrack.measure.eyes import Eyes, measure_eyes
from focustrack.measure.faces import find_faces
from focustrack.picture.focus import Face
from focustrack.picture.geometry import Box
from focustrack.picture.motion import Motion
from focustrack.picture.pixels import Pixels

LOOK_EVERY, LOOK_IF_NONE, LOOK_IF_DOUBTFUL = 0.33, 0.5, 0.12  # seconds
LIKELY, SURE = 0.4, 1.2  # log odds for a new face, and for one that needs no second look; a known one needs less
FORGOTTEN_AFTER = 0.7  # seconds unseen
MOST_MEASURED = 8  # faces


@dataclass(eq=False)
class _Followed:
    points: np.ndarray  # as `find_faces` gives them
    doubtful: bool
    unseen_for: float = 0.0
    eyes: Eyes | None = None
    witness: Witness | None = None

    def blur(self, pixels: Pixels, elapsed: float) -> float | None:
        centre = self.points[0]
        if not (self.eyes and self.witness and self.witness.agrees(pixels, centre + self.eyes.places, elapsed)):
            self.eyes = eyes = measure_eyes(pixels, self.points)
            self.witness = Witness(pixels, centre + eyes.places) if eyes else None
        return self.eyes.blur if self.eyes else None


class FaceFollower:
    def __init__(self, picture: Box) -> None:
        self._picture = picture
        self._faces: list[_Followed] = []  # largest first
        self._due_in, self._unclear = 0.0, False

    def update(self, pixels: Pixels, motion: Motion | None, elapsed: float, unclear: bool) -> tuple[Face, ...]:
        """In an `unclear` picture, one that is soft or blank, any blob can pass for a face."""
        if self._unclear and not unclear:
            self._faces, self._due_in = [], 0.0
        self._unclear = unclear
        for face in self._faces:
            face.unseen_for += elapsed
            if motion:
                face.points[[0, 2, 3]] += motion.shift_of(face.points[0], face.points[1] / 2)
        self._due_in -= elapsed
        if self._due_in <= 0:
            self._look(pixels)
            waits = (LOOK_IF_DOUBTFUL if face.doubtful else LOOK_EVERY for face in self._faces)
            self._due_in = min(waits, default=LOOK_IF_NONE)
        faces = (
            Face(self._box(face.points), face.blur(pixels, elapsed) if rank < MOST_MEASURED else None)
            for rank, face in enumerate(self._faces)
        )
        return tuple(sorted((f for f in faces if min(f.box[2:]) > 0), key=lambda f: -f.box.width * f.box.height))

    def _look(self, pixels: Pixels) -> None:
        (odds, found), known = find_faces(pixels), np.array([face.points for face in self._faces]).reshape(-1, 4, 2)
        same = (np.abs(found[:, None, 0] - known[:, 0]) < 0.6 * known[:, 1]).all(axis=2)
        missed = (face for face, seen in zip(self._faces, same.any(axis=0), strict=True) if not seen)
        new = ~same.any(axis=1)
        kept = ~new | (odds > LIKELY)
        faces = [*map(_Followed, found[kept], (new & (odds < SURE))[kept])]
        faces += [face for face in missed if face.unseen_for < FORGOTTEN_AFTER and not face.doubtful]
        self._faces = sorted(faces, key=lambda face: -face.points[1].prod())

    def _box(self, face: np.ndarray) -> Box:
        corners = np.clip([face[0] - face[1] / 2, face[0] + face[1] / 2], 0, 1) * self._picture[2:] + self._picture[:2]
        (left, top), (right, bottom) = corners.round().astype(int).tolist()
        return Box(left, top, right - left, bottom - top)
