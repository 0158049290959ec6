"""Rendered clips whose true masks are known: flat layers at several depths, seen through a lens."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, partial
from pathlib import Path

import av
import cv2
import numpy as np

from focustrack.picture.geometry import Size

Point = tuple[float, float]  # shares of the frame's width and height
IN_FOCUS_RADIUS = 1.5  # of the blur disc, in pixels of a frame 360 high
REPEATABLE_H264 = {"x264-params": "cpu-independent=1"}  # with AVX-512, x264 gives other bytes on each run


@cache
def photo(name: str) -> np.ndarray:
    """One of the CC0 and public-domain photos in scikit-image's wheel, as RGB."""
    from skimage import data

    picture = getattr(data, name)()
    return picture if picture.ndim == 3 else cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB)


@dataclass(frozen=True, eq=False)
class Subject:
    """A shape cut out of a photo: a rounded one, unless it has an `outline`."""

    picture: np.ndarray
    depth: float  # 0 is nearest; the backdrop is at 1
    centre: Point
    extent: Point = (0.36, 0.7)
    velocity: Point = (0.0, 0.0)  # a second
    outline: np.ndarray | None = None  # the picture's alpha, from 0 to 1
    swing: float = 0.0  # degrees to each side, about its foot
    turn: float = 0.0  # degrees to each side, about its upright axis
    hertz: float = 1.0  # of both


@dataclass(frozen=True, eq=False)
class Shot:
    backdrop: np.ndarray
    seconds: float
    subjects: list[Subject] = field(default_factory=list)
    focus: list[tuple[float, float]] = field(default_factory=lambda: [(0.0, 1.0)])  # times and depths
    aperture: float = 14.0  # the disc's radius one unit of depth from focus, in a frame 360 high
    pan: Point = (0.0, 0.0)  # a second
    backdrop_truth: np.ndarray | None = None  # for a photo that has a depth of field of its own


def _cover(picture: np.ndarray, size: Size) -> np.ndarray:
    scale = max(size[0] / picture.shape[1], size[1] / picture.shape[0])
    smoothing = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    scaled = cv2.resize(picture, [int(np.ceil(side * scale)) for side in picture.shape[1::-1]], interpolation=smoothing)
    top, left = (scaled.shape[0] - size[1]) // 2, (scaled.shape[1] - size[0]) // 2
    return scaled[top : top + size[1], left : left + size[0]].astype(np.float32)


def _disc_blur(picture: np.ndarray, radius: float) -> np.ndarray:
    reach = np.arange(-int(radius) - 1, int(radius) + 2)
    disc = np.clip(radius + 0.5 - np.hypot(*np.meshgrid(reach, reach)), 0, 1).astype(np.float32)
    return cv2.filter2D(picture, -1, disc / disc.sum()) if radius > 0.5 else picture


class _Layer:
    def __init__(
        self, rgba: np.ndarray, truth: np.ndarray, depth: float, corner: np.ndarray, speed: np.ndarray
    ) -> None:
        self.rgba, self.truth, self.depth, self._corner, self._speed = rgba, truth, depth, corner, speed
        self._blurred = 0.0, rgba
        self.pose: Callable[[float], np.ndarray] | None = None

    def blurred(self, radius: float) -> np.ndarray:
        if radius != self._blurred[0]:
            self._blurred = radius, _disc_blur(self.rgba, radius)
        return self._blurred[1]

    def place(self, picture: np.ndarray, time: float, size: Size) -> np.ndarray:
        shift = np.column_stack([np.eye(2), np.round(self._corner + self._speed * time)])
        if self.pose:
            return cv2.warpAffine(picture, shift @ self.pose(time), size, flags=cv2.INTER_LINEAR)
        return cv2.warpAffine(picture, shift, size, flags=cv2.INTER_NEAREST)


def _pose(subject: Subject, foot: Point, time: float) -> np.ndarray:
    phase = 2 * np.pi * subject.hertz * time
    width = np.cos(np.radians(subject.turn) * np.sin(phase / 2))
    swung = np.vstack([cv2.getRotationMatrix2D(foot, subject.swing * np.sin(phase), 1), (0, 0, 1)])
    return swung @ np.array([[width, 0, foot[0] * (1 - width)], [0, 1, 0], [0, 0, 1]])


def _alpha(subject: Subject, width: int, height: int) -> np.ndarray:
    if subject.outline is not None:
        return _cover(subject.outline, (width, height)).clip(0, 1)
    y, x = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    inside = 1 - (np.abs(x) ** 2.6 + np.abs(y) ** 2.6) ** (1 / 2.6)
    return np.clip(inside * min(width, height) / 2, 0, 1).astype(np.float32)


def _layers(shot: Shot, size: Size) -> list[_Layer]:
    frame, pan = np.array(size), np.array(shot.pan) * size
    travel = np.ceil(np.abs(pan) * shot.seconds).astype(int)
    wide = tuple((frame + travel).tolist())
    rgba = np.dstack([_cover(shot.backdrop, wide), np.ones(wide[::-1], np.float32)])
    truth = rgba[..., 3] if shot.backdrop_truth is None else _cover(shot.backdrop_truth.astype(np.float32), wide)
    layers = [_Layer(rgba, truth.copy(), 1.0, -travel * (pan < 0), -pan)]
    margin = int(3 * shot.aperture * size[1] / 360) + 2
    for subject in sorted(shot.subjects, key=lambda subject: -subject.depth):
        width, height = (frame * subject.extent).astype(int).tolist()
        alpha = _alpha(subject, width, height)[..., None]
        rgba = np.pad(
            np.dstack([_cover(subject.picture, (width, height)) * alpha, alpha]), [(margin,) * 2] * 2 + [(0, 0)]
        )
        corner = frame * subject.centre - np.array(rgba.shape[1::-1]) / 2
        layers.append(_Layer(rgba, rgba[..., 3].copy(), subject.depth, corner, frame * subject.velocity - pan))
        if subject.swing or subject.turn:
            layers[-1].pose = partial(_pose, subject, (margin + width / 2, margin + height))
    return layers


def render(
    shots: Iterable[Shot], size: Size = (640, 360), rate: int = 25, noise: float = 2.0, seed: int = 0
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each frame as RGB, with its true mask. Shots are joined by cuts."""
    grain = np.random.default_rng(seed).normal(0, noise, (size[1] + 256, size[0] + 256, 1)).astype(np.float32)
    offsets = np.random.default_rng(seed)
    for shot in shots:
        layers = _layers(shot, size)
        for time in np.arange(round(shot.seconds * rate)) / rate:
            plane = float(np.interp(time, *np.transpose(shot.focus)))
            picture, truth = np.zeros((*size[::-1], 3), np.float32), np.zeros(size[::-1], bool)
            for layer in layers:
                radius = shot.aperture * abs(layer.depth - plane)
                placed = layer.place(layer.blurred(radius * size[1] / 360), time, size)
                clear = cv2.merge([1 - placed[..., 3]] * 3)
                picture = picture * clear + cv2.cvtColor(placed, cv2.COLOR_RGBA2RGB)
                truth[layer.place(layer.truth, time, size) > 0.5] = radius <= IN_FOCUS_RADIUS
            top, left = offsets.integers(256, size=2)
            picture += grain[top : top + size[1], left : left + size[0]]
            yield (picture + 0.5).clip(0, 255).astype(np.uint8), truth


def write_clip(path: Path, pictures: Iterable[np.ndarray], rate: int | Fraction = 25, crf: int = 20) -> None:
    """RGB pictures as H.264, or boolean masks without loss."""
    with av.open(f"file:{path}", "w") as container:
        stream = None
        for picture in pictures:
            is_mask = picture.dtype == bool
            if stream is None:
                options = {} if is_mask else {"crf": str(crf), "preset": "veryfast", **REPEATABLE_H264}
                stream = container.add_stream("ffv1" if is_mask else "libx264", rate, options)
                assert isinstance(stream, av.VideoStream)
                stream.height, stream.width = picture.shape[:2]
                stream.pix_fmt = "gray" if is_mask else "yuv420p"
                stream.codec_context.thread_count = 1  # the same bytes on every machine
                stream.codec_context.colorspace = 6  # BT.601, which PyAV's conversion uses
            frame = av.VideoFrame.from_ndarray(
                picture * np.uint8(255) if is_mask else picture, "gray" if is_mask else "rgb24"
            )
            container.mux(stream.encode(frame))
        if stream is not None:
            container.mux(stream.encode(None))


def rack_focus() -> list[Shot]:
    """The demo: a pull from a cat to an astronaut, then a cut to a cup that goes soft for a second."""
    cat = Subject(photo("chelsea"), 0.0, (0.27, 0.58), (0.38, 0.7), (0.012, 0.0))
    astronaut = Subject(photo("astronaut")[:400, 40:400], 0.5, (0.73, 0.48), (0.34, 0.78), (-0.01, 0.0))
    cup = Subject(photo("coffee"), 0.3, (0.42, 0.52), (0.46, 0.7), (0.04, 0.0))
    return [
        Shot(photo("rocket"), 4.0, [cat, astronaut], [(1.5, 0.0), (2.3, 0.5)], pan=(0.01, 0.0)),
        Shot(photo("gravel"), 3.0, [cup], [(1.0, 0.3), (1.1, -0.2), (2.0, -0.2), (2.1, 0.3)]),
    ]
