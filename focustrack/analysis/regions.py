"""Ids that stay with the parts of the mask."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from focustrack.analysis.parts import MOST_PARTS
from focustrack.picture.motion import Motion

DROPOUT_SECONDS = 1.0
LEAST_OVERLAP = 0.2
MOST_COLOUR_CHANGE = 45.0  # RGB distance across a dropout
MOST_UNLIKENESS = 0.4  # of a subject before and after it has met another


class _View(NamedTuple):
    rgb: np.ndarray
    part: np.ndarray

    def unlikeness(self, other: "_View") -> float:
        """From 0 for the same mix of colours to 1 for none in common."""
        ours, theirs = (cv2.calcHist([rgb], [0, 1, 2], part, [6] * 3, [0, 256] * 3) for rgb, part in (self, other))
        return cv2.compareHist(ours, theirs, cv2.HISTCMP_BHATTACHARYYA)


@dataclass(eq=False)
class _Track:
    id: int
    footprint: np.ndarray  # where it has lately been, carried along the motion
    colour: np.ndarray
    view: _View  # as last seen
    unseen_for: float = 0.0


class RegionTracker:
    def __init__(self, ids: Iterator[int]) -> None:
        self._ids = ids
        self._tracks: list[_Track] = []
        self._meetings: list[dict[_Track, _View]] = []  # two tracks that have merged, and how each looked before

    def advance(self, motion: Motion, elapsed: float) -> None:
        recent = [track for track in self._tracks if track.unseen_for <= DROPOUT_SECONDS]
        self._tracks = sorted(recent, key=lambda track: track.unseen_for)[:MOST_PARTS]
        self._meetings = [met for met in self._meetings if met.keys() & self._tracks][-MOST_PARTS:]
        for track in self._tracks:
            track.footprint = motion.carry(track.footprint)
            track.unseen_for += elapsed

    def identify(self, parts: list[np.ndarray], rgb: np.ndarray, elapsed: float) -> list[int]:
        """An id for each part. Parts are uint8 maps of 0 and 1, of the same size as `rgb`."""
        if not parts:
            return []
        colours = [np.array(cv2.mean(rgb, part)[:3]) for part in parts]
        shapes = [part.astype(np.float32) for part in parts]
        views = [_View(rgb, part) for part in parts]
        pairs = []
        for track in self._tracks:
            for index, shape in enumerate(shapes):
                shared = float(np.vdot(track.footprint, shape))
                overlap = shared / (track.footprint.sum() + shape.sum() - shared + 1e-6)
                returning = track.unseen_for > 1.5 * elapsed
                changed = np.linalg.norm(colours[index] - track.colour) > MOST_COLOUR_CHANGE
                if overlap > LEAST_OVERLAP and not (returning and changed):
                    pairs.append((overlap * (0.7 if returning else 1), index, track))
        matches = [(index, track) for _, index, track in sorted(pairs, key=lambda pair: -pair[0])]
        owners: dict[int, _Track] = {}
        for index, track in matches:
            if index not in owners and track not in owners.values():
                owners[index] = track
        self._meetings = [met for met in self._meetings if not self._part(met, matches, owners, views)]
        self._note_meetings(matches, owners, elapsed)
        for index, shape in enumerate(shapes):
            if index not in owners:
                owners[index] = _Track(next(self._ids), shape, colours[index], views[index])
                self._tracks.append(owners[index])
            track = owners[index]
            # A part that has swallowed a neighbour must not pass its id on to that neighbour.
            memory = 2.0 if shape.sum() > 1.5 * track.footprint.sum() else 0.25
            cv2.accumulateWeighted(shape, track.footprint, 1 - float(np.exp(-elapsed / memory)))
            track.colour, track.view, track.unseen_for = colours[index], views[index], 0.0
        return [owners[index].id for index in range(len(parts))]

    def _note_meetings(self, matches: list[tuple[int, _Track]], owners: dict[int, _Track], elapsed: float) -> None:
        for index, track in matches:
            swallowed = track.unseen_for <= 1.5 * elapsed and track not in owners.values()
            if swallowed and not any(track in met for met in self._meetings):
                self._meetings.append({each: each.view for each in (track, owners[index])})

    def _part(
        self, met: dict[_Track, _View], matches: list[tuple[int, _Track]], owners: dict[int, _Track], views: list[_View]
    ) -> bool:
        """Whether the two have come apart. Either piece overlaps what they were together, so colours say whose."""
        free = [index for index, track in matches if track in met and owners.get(index, track) in met]
        pieces = list(dict.fromkeys([*(index for index, track in owners.items() if track in met), *free]))[:2]
        if len(pieces) < 2:
            return False
        unlikeness, order = min(
            (sum(view.unlikeness(views[index]) for view, index in zip(met.values(), order, strict=True)) / 2, order)
            for order in (pieces, pieces[::-1])
        )
        if unlikeness > MOST_UNLIKENESS:
            return all(track in owners.values() for track in met)
        for index, track in zip(order, met, strict=True):
            owners[index], track.footprint = track, views[index].part.astype(np.float32)
        self._tracks += [track for track in met if track not in self._tracks]
        return True
