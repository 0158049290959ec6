"""Examples that look like film: real photos regraded, and people set before sharp and blurred places."""

from dataclasses import dataclass

import cv2
import numpy as np
from degrade import log_uniform, record
from numpy.random import Generator
from photos import Library, Photo
from samples import DEEP, SHALLOW, SOFT, Example, Layer, Sampler, over
from teacher.footage import add_bars, add_graphics, as_video, film_light, smear

from focustrack.measure.large_network import grid_of

WIDE, UPRIGHT = (16 / 9, 16 / 9, 16 / 9, 2.2, 1.5, 4 / 3, 1.0), (1.0, 1.0, 0.75, 9 / 16, 4 / 3)
SHARES = {
    "real": 0.33,
    "real_deep": 0.13,
    "staged": 0.35,
    "own_ground": 0.07,
    "layered": 0.06,
    "deep": 0.01,
    "soft": 0.05,
}


@dataclass(frozen=True)
class Cast(Library):
    people: list[Photo]  # the mask is a whole, sharp subject
    in_deep: list[Photo]  # the same, in a picture that is sharp all over


class Scenes(Sampler):
    def __init__(self, cast: Cast, rng: Generator) -> None:
        self.cast, self.maker = cast, str(rng.choice(list(SHARES), p=list(SHARES.values())))
        sources = {"real": cast.labelled, "real_deep": cast.deep, "own_ground": cast.in_deep}
        photos = sources.get(self.maker, cast.people)
        self.photo = photos[rng.integers(len(photos))]
        height, width = self.photo.mask.shape
        upright = self.maker in sources and height >= width
        self.grid = grid_of((rng.choice(UPRIGHT if upright else WIDE), 1), rng.uniform(400, 560))
        super().__init__(cast, rng, 16 * self.grid[0], 16 * self.grid[1], heavy_grain=False)

    def shot(self) -> Example:
        rng = self.rng
        rgb, focus, kind = getattr(self, self.maker)()
        rgb = np.clip(rgb, 0, 255).astype(np.uint8)
        if rng.random() < 0.04:
            rgb = smear(rng, rgb)
        relit = rng.random() < 0.35
        if relit:
            rgb = film_light(rng, rgb)
        if rng.random() < (0.25 if relit else 0.75):
            rgb = record(rng, rgb, heavy_grain=rng.random() < 0.5)
        if rng.random() < 0.06:
            rgb, focus = add_bars(rng, rgb, focus)
        if rng.random() < (0.5 if kind == SOFT else 0.25):
            rgb = add_graphics(rng, rgb)
        return as_video(rng, rgb) if rng.random() < 0.55 else rgb, focus, kind

    def placed(self, photo: Photo, scale: float, corner: np.ndarray, mirrored: bool) -> Layer:
        matrix = np.array([[scale, 0, corner[0]], [0, scale, corner[1]]])
        if mirrored:
            matrix[0] = -scale, 0, self.size[0] - 1 - corner[0]
        rgb = cv2.warpAffine(photo.rgb, matrix, self.size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        mask = cv2.warpAffine(photo.mask, matrix, self.size, borderMode=cv2.BORDER_REPLICATE)
        return rgb.astype(np.float32), mask.astype(np.float32) / 255

    def framed(self, photo: Photo, closest: float = 1.3) -> Layer:
        """A crop that fills the frame with no mirrored margin."""
        size = np.array(photo.mask.shape[::-1])
        scale = max(self.size / size) * log_uniform(self.rng, 1, closest)
        corner = (self.size - scale * size) * (self.rng.uniform(0.15, 0.85), self.rng.uniform(0, 0.7))
        return self.placed(photo, scale, corner, self.rng.random() < 0.6)

    def actor(self, photo: Photo, across: float, zoom: float = 1.0) -> Layer:
        """A cut-out, placed so that wherever its own picture cropped it, the frame does too."""
        rng, (height, width) = self.rng, photo.mask.shape
        cut_left, cut_right, cut_top = (
            (edge > 127).mean() > 0.12 for edge in (photo.mask[:, 2], photo.mask[:, -3], photo.mask[2])
        )
        scale = zoom * self.size[1] / height * rng.uniform(0.9, 1.45)
        scale = max(scale, cut_top * self.size[1] / height, (cut_left and cut_right) * self.size[0] / width)
        left = across * self.size[0] - scale * np.nonzero(photo.mask > 127)[1].mean()
        left = min(left, 0) if cut_left else left
        left = max(left, self.size[0] - scale * width) if cut_right else left
        spare = self.size[1] - scale * height
        top = spare if spare > 0 else spare * rng.uniform(0, 0.5)
        mask = photo.mask.copy()
        if not cut_left:
            mask[:, 0] = 0
        if not cut_right:
            mask[:, -1] = 0
        if not cut_top:
            mask[0] = 0
        return self.placed(Photo(photo.name, photo.rgb, mask), scale, np.array([left, top]), rng.random() < 0.5)

    def sharp_picture(self) -> np.ndarray:
        return self.framed(self.pick(self.cast.deep))[0]

    def real(self) -> Example:
        rgb, focus = self.framed(self.photo)
        if self.rng.random() < 0.12:  # over a soft shoulder
            shoulder = self.actor(self.pick(self.cast.people), self.rng.uniform(-0.05, 0.15), 1.3)
            front = self.defocus(shoulder, log_uniform(self.rng, 1.5, 6))
            if (focus * front[1]).sum() < 0.4 * focus.sum():
                return over(rgb, front), focus * (1 - front[1]), SHALLOW
        return rgb, focus, SHALLOW

    def real_deep(self) -> Example:
        return self.framed(self.photo, 1.45)[0], self.ones, DEEP

    def own_ground(self) -> Example:
        rgb, alpha = self.framed(self.photo)
        behind = rgb, 1 - cv2.dilate(alpha, np.ones((5, 5)))
        return over(self.defocus(behind, log_uniform(self.rng, 0.8, 3))[0], (rgb, alpha)), alpha, SHALLOW

    def staged(self) -> Example:
        """One or two people before a place. The same staging is deep when nothing is blurred."""
        rng = self.rng
        deep = rng.random() < 0.2
        sigma = 0.0 if deep else log_uniform(rng, 0.8, 4.5)
        place = self.room() if rng.random() < 0.07 else self.sharp_picture()
        if rng.random() < 0.3:
            place = place * rng.uniform(0.25, 0.8)
        rgb, focus = self.blurred_backdrop((place, self.ones), sigma), self.ones * deep
        layers = [(self.actor(self.photo, rng.uniform(0.25, 0.75)), 0.0)]
        company = rng.random()
        if company < 0.45:
            behind = company < 0.2
            other = self.actor(self.pick(self.cast.people), rng.uniform(0, 0.25), 0.75 if behind else 1.1)
            blur = 0.0 if deep or company > 0.35 else max(1.3, sigma * rng.uniform(0.7, 1.3))
            if (other[1] * layers[0][0][1]).sum() < 0.4 * layers[0][0][1].sum():
                layers.insert(0 if behind else 1, (other, blur))
        for (colour, alpha), blur in layers:
            colour = colour * rng.uniform(0.4, 0.9) if rng.random() < 0.2 else colour
            alpha = cv2.GaussianBlur(cv2.erode(alpha, np.ones((3, 3))), (0, 0), 0.6)
            layer = self.defocus((colour, alpha), blur)
            if rng.random() < 0.05:
                layer = (
                    cv2.blendLinear(smear(rng, layer[0]), layer[0], self.ones, self.ones * 0.2),
                    smear(rng, layer[1]),
                )
            rgb, focus = over(rgb, layer), focus + ((blur == 0) - focus) * layer[1]
        return rgb, focus, DEEP if deep else SHALLOW

    def soft(self) -> Example:
        rgb = self.framed(self.pick(self.cast.labelled if self.rng.random() < 0.7 else self.cast.deep))[0]
        return self.blurred_backdrop((rgb, self.ones), log_uniform(self.rng, 1.9, 8)), self.ones * 0, SOFT
