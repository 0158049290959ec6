"""Close views of an outline whose alpha is known, as a camera would record them."""

import cv2
import numpy as np
from degrade import add_bokeh, lens_blur, log_uniform, record
from footage import as_video, film_light
from matte.fur import Coat, smooth_noise, spread
from numpy.random import Generator
from photos import Photo
from samples import Layer, over

SIDE = 384
SHARES = {"real": 0.14, "own_ground": 0.3, "staged": 0.48, "behind": 0.04, "receding": 0.04}


def _weighted(layer: Layer) -> np.ndarray:
    return np.dstack([layer[0] * layer[1][..., None], layer[1]])


def _unweighted(rgba: np.ndarray) -> Layer:
    return rgba[..., :3] / (rgba[..., 3:] + np.float32(1e-4)), rgba[..., 3].clip(0, 1)


class Composites:
    def __init__(self, subjects: list[Photo], places: list[Photo], rng: Generator) -> None:
        self.subjects, self.places, self.rng = subjects, places, rng

    def example(self) -> tuple[np.ndarray, np.ndarray, bool]:
        """RGB and alpha as bytes, and whether the alpha is exact."""
        rng, maker = self.rng, str(self.rng.choice(list(SHARES), p=list(SHARES.values())))
        rgb, alpha = getattr(self, maker)()
        rgb = cv2.convertScaleAbs(cv2.max(rgb, 0))
        rgb = film_light(rng, rgb) if rng.random() < 0.1 else rgb
        rgb = record(rng, rgb, heavy_grain=rng.random() < 0.3) if rng.random() < 0.6 else rgb
        rgb = as_video(rng, rgb) if rng.random() < 0.4 else rgb
        return rgb, cv2.convertScaleAbs(alpha, alpha=255), maker != "real"

    def view(self, photos: list[Photo], zoom: float) -> Layer:
        """Of a place on a photo's outline, if it has one."""
        rng = self.rng
        photo = photos[rng.integers(len(photos))]
        outline = np.argwhere(cv2.Canny(photo.mask, 200, 200))[:, ::-1]
        size = np.array(photo.mask.shape[::-1])
        centre = (outline[rng.integers(len(outline))] if len(outline) else size / 2) + rng.normal(0, 50, 2) / zoom
        reach = np.minimum(SIDE / 2 / zoom, size / 2)
        matrix = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 8), zoom)
        matrix[:, 2] = SIDE / 2 - matrix[:, :2] @ centre.clip(reach, size - reach)
        rgb, alpha = (
            cv2.warpAffine(part, matrix, (SIDE, SIDE), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
            for part in (photo.rgb, photo.mask)
        )
        return rgb.astype(np.float32), alpha * np.float32(1 / 255)

    def real(self) -> Layer:
        zoom = log_uniform(self.rng, 0.9, 3)
        rgb, alpha = self.view(self.subjects, zoom)
        return (rgb, alpha) if 0.03 < (alpha > 0.5).mean() < 0.95 else self.real()

    def cut(self, subject: Layer) -> Layer:
        """With a crisp outline, and perhaps a coat."""
        rng = self.rng
        inside = cv2.distanceTransform((cv2.GaussianBlur(subject[1], (0, 0), 1.2) > 0.5).view(np.uint8), cv2.DIST_L2, 5)
        alpha = (cv2.GaussianBlur(inside, (0, 0), 0.8) / log_uniform(rng, 1, 2.5) - 0.5).clip(0, 1)
        if alpha.mean() < 0.01:
            return subject
        coat, growth = Coat(rng, (subject[0], alpha)), rng.random()
        if growth < 0.6:
            coat.fur()
        if growth < 0.2 or 0.5 < growth < 0.8:
            coat.stray_hairs()
        if rng.random() < (0.45 if growth < 0.6 else 0.15):
            coat.whiskers()
        return self.photographed((coat.rgb, coat.alpha))

    def photographed(self, layer: Layer) -> Layer:
        """An outline is seldom in the very plane of focus, or still."""
        rng, rgba = self.rng, _weighted(layer)
        rgba = lens_blur(rgba, log_uniform(rng, 0.3, 1.3), disc=False)
        if rng.random() < 0.5:
            share = (smooth_noise(rng, SIDE, 2) + rng.uniform(0, 1)).clip(0, 1)[..., None]
            rgba += share * (lens_blur(rgba, log_uniform(rng, 1, 5), disc=False) - rgba)
        if rng.random() < 0.12:
            reach = round(log_uniform(rng, 3, 22))
            line = np.zeros((2 * reach + 1,) * 2, np.float32)
            line[reach] = 1
            line = cv2.warpAffine(line, cv2.getRotationMatrix2D((reach, reach), rng.uniform(0, 180), 1), line.shape)
            rgba = cv2.filter2D(rgba, -1, line / line.sum())
        return _unweighted(rgba)

    def defocused(self, rgb: np.ndarray, least: float = 1.2) -> np.ndarray:
        rng, sigma = self.rng, log_uniform(self.rng, least, 18)
        side = SIDE // max(1, int(sigma / 2))
        small = cv2.resize(rgb, (side, side), interpolation=cv2.INTER_AREA)
        rgb = cv2.resize(lens_blur(small, sigma * side / SIDE, rng.random() < 0.6), (SIDE, SIDE), interpolation=2)
        return add_bokeh(rng, rgb, sigma) if sigma > 4 and rng.random() < 0.12 else rgb

    def own_ground(self) -> Layer:
        rgb, alpha = self.real()
        ground = spread(rgb, np.float32(cv2.dilate(alpha, np.ones((7, 7))) < 0.1))
        subject = self.cut((rgb, alpha))
        return over(self.defocused(ground), subject), subject[1]

    def staged(self) -> Layer:
        rng, subject = self.rng, self.cut(self.real())
        place = self.defocused(self.view(self.places, log_uniform(rng, 1, 3))[0])
        if rng.random() < 0.25:  # alike in colour, so that little but focus tells them apart
            own = np.float32(cv2.mean(subject[0], (subject[1] > 0.5).view(np.uint8))[:3])
            place += np.float32(rng.uniform(0.6, 1)) * (own - np.float32(cv2.mean(place)[:3]))
        return over(place, subject), subject[1]

    def behind(self) -> Layer:
        """What is in focus lies behind something that is not."""
        front = _unweighted(self.defocused_layer(_weighted(self.real())))
        return over(self.view(self.subjects, log_uniform(self.rng, 1, 1.8))[0], front), 1 - front[1]

    def defocused_layer(self, rgba: np.ndarray) -> np.ndarray:
        return lens_blur(rgba, log_uniform(self.rng, 3, 12), disc=True)

    def receding(self) -> Layer:
        """A surface that leaves the focus has no edge to find."""
        rgb, ramp = self.view(self.subjects, log_uniform(self.rng, 1, 2))[0], smooth_noise(self.rng, SIDE, 2)
        ramp = (ramp - np.median(ramp)) / ramp.std()
        return over(self.defocused(rgb, 3), (rgb, (0.5 + 0.6 * ramp).clip(0, 1))), (0.5 + 5 * ramp).clip(0, 1)
