"""Frames whose blur is known, with all that makes a soft picture look sharp and a sharp one look soft."""

from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np
from degrade import grade, lens_blur, log_uniform
from edges.overlays import overlay
from numpy.random import Generator
from photos import Photo
from samples import over
from scipy.signal import lfilter

SIZE = (512, 320)


class Spoiled(NamedTuple):
    luma: np.ndarray
    clean: np.ndarray  # before all of it, and perhaps smaller
    added: float  # the sigma of the blur
    moved: bool  # so that the blur may be more
    graphics: np.ndarray | None  # their grey times their alpha, and their alpha
    lights: np.ndarray
    smeared: bool
    enlarged: bool


def _as_float(picture: np.ndarray) -> np.ndarray:
    return picture.astype(np.float32)


class Frames:
    def __init__(self, photos: list[Photo], fonts: list[Path], rng: Generator) -> None:
        self.photos, self.fonts, self.rng = photos, fonts, rng

    def view(self, zoom: float) -> tuple[np.ndarray, np.ndarray]:
        """Grey, and the photo's mask."""
        rng = self.rng
        photo = self.photos[rng.integers(len(self.photos))]
        way = cv2.INTER_AREA if zoom < 0.75 else int(rng.choice((cv2.INTER_CUBIC, cv2.INTER_LANCZOS4)))
        grey = cv2.cvtColor(grade(rng, photo.rgb), cv2.COLOR_RGB2GRAY)
        both = cv2.resize(cv2.merge([grey, photo.mask]), None, fx=zoom, fy=zoom, interpolation=way)
        both = both.swapaxes(0, 1) if rng.random() < 0.15 else both
        both = np.pad(
            both, [(0, max(0, side - own)) for side, own in zip((*SIZE[::-1], 0), both.shape, strict=True)], "reflect"
        )
        top, left = rng.integers(np.subtract(both.shape[:2], SIZE[::-1]) + 1)
        both = _as_float(both[top : top + SIZE[1], left : left + SIZE[0]])
        return both[..., 0].copy(), both[..., 1] / 255

    def pattern(self) -> np.ndarray:
        """Charts, weaves and gravel are as regular as graphics or as random as grain, and are picture."""
        rng, kind, cell = self.rng, self.rng.integers(4), log_uniform(self.rng, 1, 14)
        y, x = np.indices(SIZE[::-1]) + rng.uniform(-300, 0, (2, 1, 1))
        if kind == 0:
            shades = (x // round(3 * cell) + y // round(3 * cell)) % 2
        elif kind == 1:
            shades = np.sin(np.arctan2(y, x) * rng.integers(16, 70)) > 0
        else:
            noise = rng.random((int(SIZE[1] / cell), int(SIZE[0] / cell)), np.float32)
            shades = cv2.resize(noise, SIZE, interpolation=cv2.INTER_NEAREST if kind == 2 else cv2.INTER_CUBIC)
        return _as_float(rng.uniform(0, 60) + shades * rng.uniform(130, 200))

    def lettered(self, grey: np.ndarray) -> np.ndarray:
        """Signs and slates are seen at an angle, in uneven light."""
        rng, corners = self.rng, np.float32([(0, 0), (SIZE[0], 0), SIZE, (0, SIZE[1])])
        matrix = cv2.getPerspectiveTransform(corners, _as_float(corners + rng.normal(0, 45, (4, 2))))
        sign = _as_float(cv2.warpPerspective(overlay(rng, SIZE, self.fonts), matrix, SIZE))
        light = cv2.resize(rng.uniform(0.45, 1, (3, 4)).astype(np.float32), SIZE)
        face = (30 + 0.8 * sign[..., 1]) * light + 0.15 * grey
        return lens_blur(over(grey, (face, sign[..., 3] / 255)), rng.uniform(0.4, 0.9), disc=False)

    def scene(self, zoom: float) -> np.ndarray:
        rng, kind = self.rng, self.rng.random()
        grey, subject = self.view(zoom)
        if kind < 0.07:
            return self.lettered(grey)
        if kind < 0.17:
            subject = np.zeros_like(grey)
            box = (np.sort(rng.uniform(0, 1, (2, 2)), axis=0) * SIZE + [[-60], [60]]).astype(int)
            if rng.random() < 0.5:
                cv2.rectangle(subject, *box, (1,), -1)
            else:
                cv2.ellipse(subject, (box.mean(axis=0), 1.0 * (box[1] - box[0]), 0), (1,), -1)
            grey = self.pattern() if rng.random() < 0.6 else grey
        elif kind > 0.3 or not subject.any():
            return grey
        return over(lens_blur(self.view(1.5)[0], log_uniform(rng, 2, 9), disc=True), (grey, subject))

    def defocused(self, grey: np.ndarray, sigma: float) -> tuple[np.ndarray, float]:
        """By a lens, or by the filters that stand in for one."""
        kind = self.rng.random()
        if kind < 0.2:  # recursive, with a cusp that passes for a sharp edge
            steps = int(self.rng.choice((1, 1, 2)))
            spread = sigma**2 / (2 * steps)
            decay = (1 + 2 * spread - (1 + 4 * spread) ** 0.5) / (2 * spread)
            for _ in range(4 * steps):
                grey = np.rot90(lfilter([1 - decay], [1, -decay], grey, zi=grey[:, :1] * decay)[0])
            return _as_float(np.ascontiguousarray(grey)), 0.9 * sigma
        if kind < 0.28:
            side = 2 * round(sigma * 3**0.5 - 0.5) + 1
            return cv2.blur(grey, (side, side)), ((side**2 - 1) / 12) ** 0.5
        if kind < 0.45:  # in linear light
            return cv2.sqrt(cv2.max(lens_blur(grey * grey, sigma, disc=True), 0)), sigma
        return lens_blur(grey, sigma, disc=kind < 0.6), sigma

    def smeared(self, grey: np.ndarray, length: float) -> np.ndarray:
        reach, rng = round(length / 2), self.rng
        line = np.zeros((2 * reach + 1,) * 2, np.float32)
        line[reach] = 1
        angle = float(rng.choice((0, 0, 90, rng.normal(0, 12), rng.uniform(0, 180), rng.uniform(0, 180))))
        line = cv2.warpAffine(line, cv2.getRotationMatrix2D((reach, reach), angle, 1), line.shape)
        return cv2.filter2D(grey, -1, line / line.sum())

    def lights(self, sigma: float) -> np.ndarray:
        """Each is the shape of the iris, and may be bright enough to clip."""
        rng, radius = self.rng, max(4.0, 2 * sigma * self.rng.uniform(0.9, 1.2) * self.rng.choice((1, 1, 1.5, 2.5)))
        blades, turn = int(rng.choice((48, 48, 48, 6, 7, 9))), rng.uniform(0, 6.3)
        angles = turn + np.arange(blades) * 2 * np.pi / blades
        iris = radius * np.stack([np.cos(angles), np.sin(angles)], 1)
        light, level, smooth = np.zeros(SIZE[::-1], np.float32), log_uniform(rng, 50, 500), rng.choice((8, 16))
        for _ in range(round(log_uniform(rng, 3, 90))):
            disc = np.zeros(SIZE[::-1], np.uint8)
            cv2.fillPoly(disc, [np.int32((iris + rng.random(2) * SIZE) * 8)], (255,), int(smooth), 3)
            cv2.scaleAdd(_as_float(disc), level * rng.uniform(0.4, 1) / 255, light, light)
        return lens_blur(light, rng.uniform(0, 1), disc=False)

    def grainy(self, grey: np.ndarray) -> np.ndarray:
        rng, width = self.rng, float(self.rng.choice((1, 1, 1.5, 2, 3, 3, 4, self.rng.uniform(1, 5))))
        grain = rng.standard_normal((round(SIZE[1] / width), round(SIZE[0] / width)), np.float32)
        way = int(rng.choice((cv2.INTER_NEAREST, cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_CUBIC)))
        return grey + cv2.resize(grain, SIZE, interpolation=way) * np.float32(log_uniform(rng, 2, 18))

    def encoded(self, grey: np.ndarray) -> np.ndarray:
        """As the second frame of H.264, so that it is predicted."""
        rng, encoder = self.rng, av.CodecContext.create("libx264", "w")
        encoder.width, encoder.height, encoder.pix_fmt, encoder.thread_count = *SIZE, "yuv420p", 1
        preset = str(rng.choice(("ultrafast", "veryfast", "veryfast")))
        encoder.options = {"qp": str(rng.integers(14, 35)), "preset": preset, "bf": "0"}
        shifted = np.roll(grey, rng.integers(-3, 4, 2), (0, 1))
        planes = (np.vstack([each, np.full((SIZE[1] // 2, SIZE[0]), 128, np.uint8)]) for each in (shifted, grey))
        packets = [p for each in planes for p in encoder.encode(av.VideoFrame.from_ndarray(each, "yuv420p"))]
        decoder = av.CodecContext.create("h264", "r")
        frames = [frame for packet in [*packets, *encoder.encode(None), None] for frame in decoder.decode(packet)]
        return frames[-1].to_ndarray()[: SIZE[1]]

    def frame(self) -> Spoiled:
        rng = self.rng
        factor = log_uniform(rng, 2, 5) if rng.random() < 0.16 else 1.0
        clean = self.scene(log_uniform(rng, 0.55, 1.9 if factor == 1 else 1.2))
        if rng.random() < 0.15:
            clean = clean * np.float32(rng.uniform(0.12, 0.5)) + 16
        grey, sigma = clean, 0.0
        if factor > 1:
            source = self.encoded(cv2.convertScaleAbs(clean)) if rng.random() < 0.6 else cv2.convertScaleAbs(clean)
            width, height = (round(side / factor) for side in SIZE)
            clean = source[SIZE[1] // 2 - height // 2 :, SIZE[0] // 2 - width // 2 :][:height, :width]
            way = int(rng.choice((cv2.INTER_CUBIC,) * 3 + (cv2.INTER_LANCZOS4, cv2.INTER_LINEAR)))
            grey = cv2.resize(_as_float(clean), SIZE, interpolation=way)
        if rng.random() < (0.58 if factor == 1 else 0.3):
            grey, sigma = self.defocused(grey, log_uniform(rng, max(1.0, 0.9 * factor), 9))
        length = log_uniform(rng, 10, 90) if rng.random() < (0.06 if sigma > 2 else 0.2) else 0.0
        grey = self.smeared(grey, length) if length else grey
        lights = self.lights(sigma) if sigma > 2 and rng.random() < 0.25 else np.zeros_like(grey)
        grey = (grey + lights).clip(0, 255)
        if rng.random() < 0.18:
            amount = rng.uniform(0.3, 2)
            grey = grey + np.float32(amount) * (grey - cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.8, 2.5)))
        grey = self.grainy(grey) if rng.random() < 0.3 else grey + rng.uniform(0, 2.5) * rng.standard_normal(grey.shape)
        grey, graphics = _as_float(grey), None
        if rng.random() < 0.42:
            layer = _as_float(overlay(rng, SIZE, self.fonts))
            layer = (
                np.dstack([(layer[..., :3] @ np.float32([0.18, 0.61, 0.07]) + 16) * layer[..., 3], layer[..., 3]]) / 255
            )
            layer = lens_blur(layer, rng.uniform(0.4, 1.1), disc=False) if rng.random() < 0.3 else layer
            grey = np.full_like(grey, rng.choice((16, rng.integers(256)))) if rng.random() < 0.06 else grey
            grey, graphics = layer[..., 0] + grey * (1 - layer[..., 1]), layer
        luma = cv2.convertScaleAbs(cv2.max(grey, 0))
        luma = self.encoded(luma) if rng.random() < 0.85 else luma
        smeared, enlarged = length > 7 * max(sigma, 0.7 * factor), factor > 1 and not sigma and not length
        return Spoiled(luma, cv2.convertScaleAbs(clean), sigma, length > 0, graphics, lights, smeared, enlarged)
