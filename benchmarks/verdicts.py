"""Real takes, spoiled in known ways, against the events that are found in them."""

import itertools
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from clips import encoded, read_frames
from measures import Figures, iou

from focustrack import Event, EventFinder, Focus, Tracker, segment, track
from focustrack.evaluation import spoiling
from focustrack.evaluation.spoiling import BARS, GRAPHICS, Dressing, defocused, smeared

FRAMES, SPAN = 48, range(14, 36)


class Case(NamedTuple):
    kind: str | None  # of the one event that is right
    spoil: Callable[[np.ndarray, int], np.ndarray] = lambda rgb, _: rgb  # within the span
    dress: Dressing = lambda rgb, _: rgb  # throughout
    span: range = SPAN


def _soft(rgb: np.ndarray, _: int) -> np.ndarray:
    return defocused(rgb, 4)


def _full_hd(rgb: np.ndarray) -> np.ndarray:
    """Tiled, as enlarging would add blur of its own."""
    return np.pad(rgb, [(0, max(0, 1080 - len(rgb))), (0, max(0, 1920 - rgb.shape[1])), (0, 0)], "reflect")[
        :1080, :1920
    ]


def _soft_face(rgb: np.ndarray, _: int) -> np.ndarray:
    for face in segment(rgb, "density", steady=False).faces:
        rgb = defocused(rgb, 4, face.box)
    return rgb


def _enlarged(rgb: np.ndarray, _: int) -> np.ndarray:
    small = cv2.resize(rgb, None, fx=1 / 3, fy=1 / 3, interpolation=cv2.INTER_AREA)
    return cv2.resize(small, rgb.shape[1::-1], interpolation=cv2.INTER_CUBIC)


CASES = {name: Case("soft", _soft, dress) for name, dress in (GRAPHICS | BARS).items()} | {
    "grain": Case("soft", _soft, spoiling.coarse_grain),
    "lights": Case("soft", lambda rgb, _: spoiling.with_lights(defocused(rgb, 3.5), 7)),
    "sharpened": Case("soft", _soft, lambda rgb, _: spoiling.sharpened(rgb)),
    "face": Case("face", _soft_face),
    "2 pixels at 1080p": Case("buzz", lambda rgb, _: defocused(rgb, 2), lambda rgb, _: _full_hd(rgb)),
    "four frames": Case("buzz", lambda rgb, _: defocused(rgb, 3), span=range(20, 24)),
    "smear of 31": Case("motion", lambda rgb, _: smeared(rgb, 31)),
    "smear of 61": Case("motion", lambda rgb, _: smeared(rgb, 61, 60)),
    "enlarged": Case(None, dress=_enlarged),
    "fade": Case(None, dress=lambda rgb, n: cv2.convertScaleAbs(rgb, alpha=min(1, n / 16, (FRAMES - 1 - n) / 16))),
    "dim": Case(None, dress=lambda rgb, _: cv2.convertScaleAbs(rgb, alpha=0.2)),
}


def _pictures(path: Path) -> list[np.ndarray]:
    """Played there and back if the clip is short."""
    pictures = [
        frame.rgb[: frame.size[1] // 2 * 2, : frame.size[0] // 2 * 2] for frame in read_frames(path, 4)[:FRAMES]
    ]
    return (pictures + pictures[::-1])[:FRAMES]


def _followed(pictures: list[np.ndarray]) -> tuple[list[Event], list[Focus]]:
    finder, results = EventFinder(), list(Tracker().follow(encoded(pictures, 18)))
    for result in results:
        finder.add(*result)
    return finder.events(), [focus for _, focus in results]


def is_right(case: Case, events: list[Event]) -> bool:
    """The slight miss may be over the threshold on a clip that is soft to begin with, and is then rightly `soft`."""
    if not case.kind:
        return not any(event.kind in ("soft", "face") for event in events)
    kinds, slack = (
        {case.kind, "soft"} if case.kind == "buzz" and case.span == SPAN else {case.kind},
        2 + (case.kind == "face"),
    )
    return any(
        event.kind in kinds
        and max(abs(event.first_frame - case.span[0]), abs(event.last_frame - case.span[-1])) <= slack
        for event in events
    )


def spoiled_takes(paths: list[Path], each: int, names: list[str] | None = None) -> None:
    """Every case on so many of the clips, in turn."""
    right, turns, with_faces = Counter(), itertools.cycle(paths), itertools.cycle(filter(_shows_a_face, paths))
    for name in (names or list(CASES)) * each:
        case, path = CASES[name], next(with_faces if name == "face" else turns)
        spoiled = [case.spoil(rgb, n) if n in case.span else rgb for n, rgb in enumerate(_pictures(path))]
        events = _followed([case.dress(rgb, n) for n, rgb in enumerate(spoiled)])[0]
        right[bool(case.kind), is_right(case, events)] += 1
        if not is_right(case, events):
            print(f"  wrong: {name}, {path.stem}:", [(e.kind, e.first_frame, e.last_frame) for e in events], flush=True)
    print(f"found {right[True, True]} of {right[True, True] + right[True, False]};", end=" ")
    print(f"{right[False, False]} false alarms in {right[False, True] + right[False, False]} takes with no miss")


def _shows_a_face(path: Path) -> bool:
    focus = segment(read_frames(path, 0.1)[0])
    return any(face.box.height > 0.12 * min(focus.size) for face in focus.faces)


def unspoiled_takes(paths: list[Path]) -> None:
    verdicts = Counter()
    for path in paths:
        finder = EventFinder()
        for result in track(path):
            finder.add(*result)
        verdicts[str(finder.verdict())] += 1
        if events := [(event.kind, event.first_frame, event.last_frame) for event in finder.events()]:
            print(f"  {path.stem} is {finder.verdict()}:", events)
    print(dict(verdicts))


def burned_in(paths: list[Path]) -> Figures:
    """The masks with timecode, a subtitle and frame lines, against those without."""
    scores = {}
    for path in paths:
        plain = _pictures(path)[:24]
        dressed = [
            spoiling.timecode(spoiling.subtitle(spoiling.frame_lines(rgb, n), n), n) for n, rgb in enumerate(plain)
        ]
        pairs = zip(_followed(plain)[1], _followed(dressed)[1], strict=True)
        scores[path.stem] = np.mean([iou(first.mask, second.mask) for first, second in pairs])
    return {"median IoU": np.median([*scores.values()])} | {
        name: score for name, score in scores.items() if score < 0.9
    }
