"""Ids that stay with the parts of the mask."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from focustrack.analysis.parts import MOST_PARTS
from focustrack.picture.motion import Motion

DROPOUT_SECONDS = 1.0
LEAST_OVERLAP = 0.2
MOST_COLOUR_CHANGE = 45.0  # RGB distance across a dropout


@dataclass(eq=False)
class _Track:
    id: int
    footprint: np.ndarray  # where it has lately been, carried along the motion
    colour: np.ndarray
    unseen_for: float = 0.0


class RegionTracker:
    def __init__(self, ids: Iterator[int]) -> None:
        self._ids = ids
        self._tracks: list[_Track] = []

    def advance(self, motion: Motion, elapsed: float) -> None:
        recent = [track for track in self._tracks if track.unseen_for <= DROPOUT_SECONDS]
        self._tracks = sorted(recent, key=lambda track: track.unseen_for)[:MOST_PARTS]
        for track in self._tracks:
            track.footprint = motion.carry(track.footprint)
            track.unseen_for += elapsed

    def identify(self, parts: list[np.ndarray], rgb: np.ndarray, elapsed: float) -> list[int]:
        """An id for each part. Parts are uint8 maps of 0 and 1, of the same size as `rgb`."""
        if not parts:
            return []
        colours = [np.array(cv2.mean(rgb, part)[:3]) for part in parts]
        shapes = [part.astype(np.float32) for part in parts]
        pairs = []
        for track in self._tracks:
            for index, shape in enumerate(shapes):
                shared = float(np.vdot(track.footprint, shape))
                overlap = shared / (track.footprint.sum() + shape.sum() - shared + 1e-6)
                returning = track.unseen_for > 1.5 * elapsed
                changed = np.linalg.norm(colours[index] - track.colour) > MOST_COLOUR_CHANGE
                if overlap > LEAST_OVERLAP and not (returning and changed):
                    pairs.append((overlap * (0.7 if returning else 1), index, track))
        owners: dict[int, _Track] = {}
        for _, index, track in sorted(pairs, key=lambda pair: -pair[0]):
            if index not in owners and track not in owners.values():
                owners[index] = track
        for index, shape in enumerate(shapes):
            if index not in owners:
                owners[index] = _Track(next(self._ids), shape, colours[index])
                self._tracks.append(owners[index])
            track = owners[index]
            # A part that has swallowed a neighbour must not pass its id on to that neighbour.
            memory = 2.0 if shape.sum() > 1.5 * track.footprint.sum() else 0.25
            cv2.accumulateWeighted(shape, track.footprint, 1 - float(np.exp(-elapsed / memory)))
            track.colour, track.unseen_for = colours[index], 0.0
        return [owners[index].id for index in range(len(parts))]
