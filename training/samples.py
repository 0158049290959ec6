"""Training examples: crops of labelled photos, and scenes rendered with a known plane of focus."""

from abc import ABC, abstractmethod

import cv2
import numpy as np
from degrade import add_bokeh, lens_blur, log_uniform
from numpy.random import Generator
from photos import Library, Photo

from focustrack.measure.network import DEEP, SHALLOW
from focustrack.picture.geometry import WORKING_SIDE, resize

FINER = 1.5  # scenes are rendered at the size at which the detail bands are measured
Layer = tuple[np.ndarray, np.ndarray]  # float RGB and its alpha
Example = tuple[np.ndarray, np.ndarray, int]


class Sampler(ABC):
    def __init__(self, library: Library, rng: Generator, width: int, height: int) -> None:
        self.library, self.rng = library, rng
        self.size = round(FINER * width), round(FINER * height)
        self.ones = np.ones(self.size[::-1], np.float32)

    def pick(self, photos: list[Photo]) -> Photo:
        return photos[self.rng.integers(len(photos))]

    def crop(self, photo: Photo, zoom: float, roam: float = 0.0) -> Layer:
        """A turned crop that fills the frame, or with `roam` one that is placed anywhere."""
        rng, frame = self.rng, np.array(self.size)
        scale = zoom * FINER * WORKING_SIDE / photo.mask.size**0.5 * np.exp(rng.uniform(-0.08, 0.08, 2))
        size = np.round(np.array(photo.mask.shape[::-1]) * scale).astype(int)
        shrink = cv2.INTER_LINEAR if scale.max() < 1 and rng.random() < 0.5 else cv2.INTER_CUBIC
        rgb = cv2.resize(photo.rgb, size.tolist(), interpolation=shrink)
        mask = cv2.resize(photo.mask, size.tolist())
        angle = rng.uniform(-20, 20) if rng.random() < 0.15 else 0.0
        angle += 90 * rng.integers(4) if rng.random() < 0.08 else 0
        matrix = cv2.getRotationMatrix2D((0, 0), float(angle), 1)
        matrix[0] *= rng.choice((-1, 1))
        centre = size / 2 + rng.uniform(-0.5, 0.5, 2) * np.abs(size - frame)
        target = frame * (0.5 + rng.uniform(-roam, roam, 2))
        matrix[:, 2] = np.round(target - matrix[:, :2] @ centre)
        mirror = cv2.BORDER_REFLECT
        flags = cv2.INTER_CUBIC if angle % 90 else cv2.INTER_NEAREST
        rgb = cv2.warpAffine(rgb, matrix, self.size, flags=flags, borderMode=mirror)
        mask = cv2.warpAffine(mask, matrix, self.size, borderMode=0 if roam else mirror)
        return rgb.astype(np.float32), mask.astype(np.float32) / 255

    def defocus(self, layer: Layer, sigma: float) -> Layer:
        """Blur a layer by itself, so that no colour leaks in from outside. `sigma` is in working pixels."""
        if sigma < 0.3:
            return layer
        step = max(1, int(FINER * sigma / 1.2))  # a wide blur is the same on a smaller picture
        rgb, alpha = (resize(part, (self.size[0] // step, self.size[1] // step)) for part in layer)
        gamma = self.rng.random() < 0.6  # light adds linearly, which spreads highlights
        light = cv2.multiply(rgb, rgb) if gamma else rgb
        weight = cv2.merge([alpha + np.float32(1e-3)] * 3)
        both = np.dstack([light * weight, weight[..., 0]])
        both = lens_blur(both, FINER * sigma / step, disc=self.rng.random() < 0.7)
        alpha = np.ascontiguousarray(both[..., 3])
        light = np.maximum(cv2.cvtColor(both, cv2.COLOR_RGBA2RGB) / cv2.merge([alpha] * 3), 0)
        rgb = cv2.sqrt(light) if gamma else light
        return resize(rgb, self.size), resize(np.clip(alpha - 1e-3, 0, 1), self.size)

    def blurred_backdrop(self, layer: Layer, sigma: float) -> np.ndarray:
        rgb = self.defocus(layer, sigma)[0]
        return add_bokeh(self.rng, rgb, FINER * sigma) if sigma > 2 and self.rng.random() < 0.2 else rgb

    def outline(self) -> np.ndarray:
        """An ellipse, box, polygon or blob."""
        rng, frame = self.rng, np.array(self.size)
        corners = int(rng.choice((4, 4, 3, 5, 7, 64, 64, 64, 64)))
        turn = (np.arange(corners) + 0.5) * 2 * np.pi / corners
        turn += rng.uniform(0, 6.3) if rng.random() < 0.5 else 0
        radius = np.ones(corners)
        if rng.random() < 0.5:
            for lobes in rng.integers(2, 8, 3):
                radius += rng.uniform(0, 0.15) * np.sin(lobes * turn + rng.uniform(0, 6.3))
        points = np.stack([np.cos(turn), np.sin(turn)], 1) * radius[:, None]
        points = (points * rng.uniform(0.12, 0.45, 2) + rng.uniform(0.1, 0.9, 2)) * frame
        alpha = np.zeros(self.ones.shape, np.uint8)
        cv2.fillPoly(alpha, [np.round(points * 8).astype(np.int32)], (255,), cv2.LINE_AA, 3)
        return alpha.astype(np.float32) / 255

    def room(self) -> np.ndarray:
        """Plain walls and floors that meet at sharp, often faint, edges."""
        rng, frame = self.rng, np.array(self.size)
        base = rng.uniform(70, 220) + rng.uniform(-20, 20, 3)
        walls = np.full((*self.ones.shape, 3), base, np.uint8)
        for _ in range(rng.integers(4, 12)):
            shift = rng.normal(0, 14) if rng.random() < 0.6 else rng.normal(-30, 50) + rng.normal(0, 25, 3)
            colour = np.clip(base + shift, 0, 255).tolist()
            box = (rng.random(2) * frame).tolist(), (rng.uniform(0.05, 1, 2) ** 2 * frame).tolist()
            corners = cv2.boxPoints((*box, rng.normal(0, 12))) + rng.normal(0, 5, (4, 2))
            if rng.random() < 0.7:
                cv2.fillPoly(walls, [corners.astype(np.int32)], colour, cv2.LINE_AA)
            else:
                cv2.polylines(walls, [corners.astype(np.int32)], True, colour, 1, cv2.LINE_AA)
        shade = cv2.resize(rng.uniform(0.75, 1.1, (3, 3)).astype(np.float32), self.size)
        return walls * cv2.merge([shade] * 3)

    @abstractmethod
    def sharp_picture(self) -> np.ndarray: ...

    def backdrop(self) -> np.ndarray:
        return self.room() if self.rng.random() < 0.2 else self.sharp_picture()

    def subject(self) -> Layer:
        rng, choice = self.rng, self.rng.random()
        if choice < 0.3:
            return self.sharp_picture(), self.outline()
        if choice < 0.42:  # a shape cut from a close-up, whose inside may be smooth
            return self.crop(self.pick(self.library.subjects), rng.uniform(0.8, 1.5))[0], self.outline()
        rgb, alpha = self.crop(self.pick(self.library.subjects), rng.uniform(0.55, 1.3), roam=0.33)
        return rgb, cv2.GaussianBlur(alpha, (0, 0), 0.5)

    def labelled(self) -> Example:
        rng = self.rng
        rgb, focus = self.crop(self.pick(self.library.labelled), log_uniform(rng, 0.72, 1.2))
        extra = rng.random()
        if extra < 0.1:  # the same subject before another photo's real defocus
            other, other_focus = self.crop(self.pick(self.library.labelled), rng.uniform(0.8, 1.3))
            return over(other, (rgb, focus)), np.maximum(focus, other_focus), SHALLOW
        if extra < 0.17:
            front = self.defocus(self.subject(), log_uniform(rng, 1.4, 7))
            return over(rgb, front), focus * (1 - front[1]), SHALLOW
        return rgb, focus, SHALLOW

    def portrait(self) -> Example:
        """A subject before its own background, which is blurred, more so towards the top."""
        rgb, alpha = self.crop(self.pick(self.library.subjects), log_uniform(self.rng, 0.7, 1.4))
        behind = rgb, 1 - cv2.dilate(alpha, np.ones((3, 3)))
        sigma = log_uniform(self.rng, 0.75, 5)
        back = self.blurred_backdrop(behind, sigma)
        if self.rng.random() < 0.3:
            ramp = self.ones * np.linspace(1, 0, self.size[1], dtype=np.float32)[:, None]
            back = over(back, (self.defocus(behind, 2 * sigma)[0], ramp))
        return over(back, (rgb, cv2.GaussianBlur(alpha, (0, 0), 0.6))), alpha, SHALLOW

    def layered(self) -> Example:
        """Subjects before a backdrop. Any of them, or the backdrop, may hold the focus."""
        rng = self.rng
        count = int(rng.choice((1, 2, 2, 3)))
        plane = -1 if rng.random() < 0.27 else int(rng.integers(count))
        least = 0.0 if rng.random() < 0.75 else rng.uniform(0.3, 0.9)

        def sigma(sharp: bool) -> float:
            return least if sharp else log_uniform(rng, 0.85 + 1.2 * least, 7)

        rgb = self.blurred_backdrop((self.backdrop(), self.ones), sigma(plane < 0))
        focus = self.ones * (plane < 0)
        for index in range(count):
            sharp = index == plane or (plane >= 0 and rng.random() < 0.15)
            layer = self.defocus(self.subject(), sigma(sharp))
            rgb, focus = over(rgb, layer), focus + (sharp - focus) * layer[1]
        return rgb, focus, SHALLOW

    def deep(self) -> Example:
        rng, choice = self.rng, self.rng.random()
        rgb = self.room() if choice < 0.22 else self.sharp_picture()
        if choice > 0.88:  # a wide plain floor or sky
            horizon = np.zeros_like(self.ones)
            horizon[int(self.size[1] * rng.uniform(0.3, 0.6)) :] = 1
            rgb = over(rgb, (self.room(), horizon if rng.random() < 0.7 else 1 - horizon))
        if choice < 0.4 or choice > 0.88:
            for _ in range(rng.integers(1, 3)):
                rgb = over(rgb, self.subject())
        return rgb, self.ones, DEEP


def over(back: np.ndarray, front: Layer) -> np.ndarray:
    return cv2.blendLinear(front[0], back.astype(np.float32, copy=False), front[1], 1 - front[1])
