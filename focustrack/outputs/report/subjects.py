"""What each frame is about, and the frame of its shot in which that is sharpest."""

from dataclasses import dataclass

import numpy as np

from focustrack.analysis.events.soft_faces import face_figures, main_face
from focustrack.outputs.report.stills import Still, crop
from focustrack.picture.focus import Face, Focus, State
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import Box, Point

CROP = (480, 360)  # square pixels
MOST_SUBJECTS = 3  # of a shot at once; each holds on to a frame
EYES_ABOVE_CENTRE = 0.12  # of a face's height
EXTENT = np.array([0.1, 0.15])  # of the picture, round a place, whose flow moves it


@dataclass(frozen=True)
class Detail:
    """A subject at full resolution."""

    still: Still
    blur: float | None
    of_eyes: bool


@dataclass(frozen=True, eq=False)
class Sighting:
    frame: Frame
    focus: Focus
    box: Box
    blur: float | None
    of_eyes: bool

    def detail(self) -> Detail:
        return Detail(crop(self.frame, self.focus, self.box), self.blur, self.of_eyes)


def crop_box(frame: Frame, focus: Focus, place: np.ndarray) -> Box:
    size = round(CROP[0] / max(frame.pixel_aspect, 1)), round(CROP[1] * min(frame.pixel_aspect, 1))
    return focus.picture.window(focus.picture.point_at(place), size)


class Subject:
    def __init__(self, place: np.ndarray) -> None:
        self.place = place  # shares of the picture
        self.is_face = False
        self.guessed = True  # nothing in its shot has been in focus yet
        self.best: Sighting | Detail | None = None

    def settle(self) -> Detail | None:
        """Its best, which from now on needs no frame."""
        if isinstance(self.best, Sighting):
            self.best = self.best.detail()
        return self.best


class SubjectFollower:
    """The subject is the face that a shot is about, or else a sharp place. It stays the same through a miss."""

    def __init__(self) -> None:
        self._shot = -1
        self._subjects: list[Subject] = []  # the latest last

    def update(self, frame: Frame, focus: Focus) -> tuple[Subject, Sighting]:
        if focus.shot != self._shot:
            self._keep(0)
            self._shot = focus.shot
        if focus.motion and focus.in_transition_for is None:
            for subject in self._subjects:
                subject.place = subject.place + focus.motion.shift_of(subject.place, EXTENT)
        subject, face = self._choose(focus)
        self._subjects = [*(other for other in self._subjects if other is not subject), subject]
        self._keep(MOST_SUBJECTS)
        seen = Sighting(frame, focus, crop_box(frame, focus, subject.place), (face or focus).blur, face is not None)
        best, fair = subject.best, not focus.smeared and focus.in_transition_for is None
        if fair and seen.blur and seen.of_eyes == subject.is_face and not (best and (best.blur or 0) <= seen.blur):
            subject.best = seen
        return subject, seen

    def _keep(self, count: int) -> None:
        while len(self._subjects) > count:
            self._subjects.pop(0).settle()

    def _choose(self, focus: Focus) -> tuple[Subject, Face | None]:
        face, known, picture = main_face(focus), self._subjects[::-1], focus.picture
        guess = next((subject for subject in known if subject.guessed), None)
        same = next((s for s in known if s.is_face and face and face.box.holds(picture.point_at(s.place))), None)
        if focus.state in (State.SHALLOW, State.DEEP):
            about_face = face and (face.region is not None or face_figures(focus)[2])
        else:
            about_face = face and (not known or known[0] in (guess, same))
        if face and about_face:
            x, y = face.box.centre
            return self._placed(same or guess, focus, (x, y - EYES_ABOVE_CENTRE * face.box.height), True), face
        if focus.state not in (State.SHALLOW, State.DEEP):
            return known[0] if known else Subject(picture.shares_of(_sharpest(focus))), None
        still_sharp = (s for s in known if not s.guessed and _is_in_focus(picture.point_at(s.place), focus))
        return next(still_sharp, None) or self._placed(guess, focus, _sharpest(focus), False), None

    def _placed(self, subject: Subject | None, focus: Focus, point: Point, is_face: bool) -> Subject:
        place = focus.picture.shares_of(point)
        subject = subject or Subject(place)
        if subject.guessed:
            subject.best = None
        subject.place, subject.is_face, subject.guessed = place, is_face, False
        return subject


def _is_in_focus(point: Point, focus: Focus) -> bool:
    """Or nearly, since the best edges lie on the outline."""
    near = focus.picture.window(point, (max(focus.picture[2:]) // 25,) * 2)
    return focus.picture.holds(point) and bool(focus.mask[near.slices].any())


def _sharpest(focus: Focus) -> Point:
    """Amid the best edges, within the mask if there is one."""
    edges = focus.edges
    if focus.outlined is not None:
        edges = edges.where(edges.values_in(focus.outlined))
    edges = edges.narrowest(20)
    if not len(edges.x):
        return focus.regions[0].centroid if focus.regions else focus.picture.centre
    points = np.stack([edges.x, edges.y], axis=1)
    return focus.picture.point_at(points[np.linalg.norm(points[:, None] - points, axis=2).sum(axis=1).argmin()])
