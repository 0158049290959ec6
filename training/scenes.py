"""Examples that look like film: real photos regraded, and people set before sharp and blurred places."""

from dataclasses import dataclass

import cv2
import numpy as np
from degrade import log_uniform, record
from footage import add_bars, add_graphics, as_video, film_light, smear
from numpy.random import Generator
from photos import Library, Photo
from samples import Example, Layer, Sampler, over

from focustrack.measure.network import DEEP, SHALLOW, SOFT
from focustrack.picture.geometry import resize

UNSURE = -1  # the state of a subject before a featureless ground
LOOSELY_DRAWN = "out_of_focus"  # how the names of the CUHK photos start
LEAST_BLUR = 0.42  # working pixels; the mildest background that makes a shot shallow


@dataclass(frozen=True)
class Cast(Library):
    shallow: list[Photo]  # the mask is what is in focus
    people: list[Photo]  # the mask is a whole, sharp subject
    in_deep: list[Photo]  # the same, in a picture that is sharp all over
    plain: list[Photo]  # the same, before a featureless ground


@dataclass(frozen=True)
class Scene:
    rgb: np.ndarray
    kind: int
    focus: np.ndarray  # all ones in a deep shot
    subject: np.ndarray | None  # what would be sharp if the shot were shallow, where that is known
    loose: bool  # the outline is drawn roughly


class Scenes(Sampler):
    def __init__(self, cast: Cast, rng: Generator, width: int, height: int) -> None:
        super().__init__(cast, rng, width, height)
        self.cast = cast

    def scene(self, shares: dict[str, float]) -> Scene:
        """Made by one of the methods below, each of which is chosen with its share."""
        rng, maker = self.rng, str(self.rng.choice(list(shares), p=list(shares.values())))
        # A maker may say more about its picture in these.
        self.loose, self.in_front = maker == "labelled", None
        rgb, focus, kind = getattr(self, maker)()
        if kind == SHALLOW and not 0.01 < focus.mean() < 0.96:
            return self.scene(shares)
        rgb = cv2.convertScaleAbs(cv2.max(rgb, 0))
        if rng.random() < 0.04:
            rgb = smear(rng, rgb)
        relit = rng.random() < (0.12 if self.loose else 0.35)
        if relit:
            rgb = film_light(rng, rgb)
        if rng.random() < (0.25 if relit else 0.7):
            rgb = record(rng, rgb, heavy_grain=rng.random() < 0.6)
        subject = self.in_front if kind == DEEP else focus
        if rng.random() < 0.05:
            rgb, bars = add_bars(rng, rgb)
            focus, subject = focus * ~bars, None if subject is None else subject * ~bars
        if rng.random() < (0.5 if kind == SOFT else 0.08 if self.loose else 0.25):
            rgb = add_graphics(rng, rgb)
        if rng.random() < (0.12 if self.loose else 0.45):
            rgb = as_video(rng, rgb)
        return Scene(rgb, kind, focus, subject, self.loose)

    def suited(self, photos: list[Photo], most_enlarged: float) -> Photo:
        """One that can fill the frame and keep most of itself, if a few tries find it."""
        for _ in range(30):
            photo = self.pick(photos)
            scales = self.size / np.array(photo.mask.shape[::-1])
            if scales.max() <= most_enlarged and scales.min() > 0.5 * scales.max():
                break
        return photo

    def placement(self, scale: float, corner: np.ndarray, mirrored: bool) -> np.ndarray:
        matrix = np.array([[scale, 0, corner[0]], [0, scale, corner[1]]])
        if mirrored:
            matrix[0] = -scale, 0, self.size[0] - 1 - corner[0]
        return matrix

    def placed(self, photo: Photo, matrix: np.ndarray) -> Layer:
        rgb = cv2.warpAffine(photo.rgb, matrix, self.size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        mask = cv2.warpAffine(photo.mask, matrix, self.size, borderMode=cv2.BORDER_REPLICATE)
        return rgb.astype(np.float32), mask.astype(np.float32) / 255

    def framing(self, photo: Photo, closest: float) -> np.ndarray:
        """A crop that fills the frame with no mirrored margin."""
        size = np.array(photo.mask.shape[::-1])
        scale = max(self.size / size) * log_uniform(self.rng, 1, closest)
        corner = (self.size - scale * size) * (self.rng.uniform(0.15, 0.85), self.rng.uniform(0, 0.7))
        return self.placement(scale, corner, self.rng.random() < 0.5)

    def whole(self, photos: list[Photo]) -> Layer:
        photo = self.suited(photos, 1.3)
        self.loose = photo.name.startswith(LOOSELY_DRAWN)
        return self.placed(photo, self.framing(photo, 1.35))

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
        matrix = self.placement(scale, np.array([left, top]), rng.random() < 0.5)
        return self.placed(Photo(photo.name, photo.rgb, mask), matrix)

    def dressed(self, actor: Layer) -> Layer:
        """Dark or plain clothes, and shoulders a little softer than the face, are still the subject."""
        rng, (rgb, alpha) = self.rng, actor
        rows = np.flatnonzero(alpha.max(1) > 0.5)
        if len(rows) < 20 or rng.random() < 0.55:
            return actor
        neck = rows[0] + len(rows) * rng.uniform(0.4, 0.7)
        below = self.ones * np.clip((np.arange(len(alpha), dtype=np.float32) - neck) / 25, 0, 1)[:, None]
        cloth = self.defocus(actor, log_uniform(rng, 0.6, 4))[0] if rng.random() < 0.6 else rgb
        if rng.random() < 0.7:
            cloth = cloth * rng.uniform(0.08, 0.3) + (0 if rng.random() < 0.6 else rng.uniform(0, 170))
        return over(rgb, (cloth, below.astype(np.float32))), alpha

    def sharp_picture(self) -> np.ndarray:
        photo = self.suited(self.cast.deep, 1.15)
        return self.placed(photo, self.framing(photo, 1.15))[0]

    def real(self) -> Example:
        rgb, focus = self.whole(self.cast.shallow)
        if self.rng.random() < 0.12:  # over a soft shoulder
            shoulder = self.actor(self.pick(self.cast.people), self.rng.uniform(-0.05, 0.15), 1.3)
            front = self.defocus(shoulder, log_uniform(self.rng, 1.3, 6))
            if (focus * front[1]).sum() < 0.4 * focus.sum():
                return over(rgb, front), focus * (1 - front[1]), SHALLOW
        return rgb, focus, SHALLOW

    def collage(self) -> Example:
        """A turned crop of a shallow picture, often with another's subject set in it."""
        rng, photo = self.rng, self.pick(self.cast.shallow)
        self.loose = photo.name.startswith(LOOSELY_DRAWN)
        rgb, focus = self.crop(photo, log_uniform(rng, 0.75, 1.5))
        if rng.random() < 0.5:
            return rgb, focus, SHALLOW
        front = self.crop(self.pick(self.cast.shallow), log_uniform(rng, 0.6, 1.2), roam=0.35)
        if rng.random() < 0.35:
            front = self.defocus(front, log_uniform(rng, 1.4, 6))
            return over(rgb, front), focus * (1 - front[1]), SHALLOW
        return over(rgb, front), np.maximum(focus, front[1]), SHALLOW

    def plain(self) -> Example:
        return *self.whole(self.cast.plain), UNSURE

    def real_deep(self) -> Example:
        return self.whole(self.cast.deep)[0], self.ones, DEEP

    def own_ground(self) -> Example:
        rgb, alpha = self.whole(self.cast.in_deep)
        behind = rgb, 1 - cv2.dilate(alpha, np.ones((5, 5)))
        return over(self.defocus(behind, log_uniform(self.rng, LEAST_BLUR, 1.8))[0], (rgb, alpha)), alpha, SHALLOW

    def place(self, sigma: float) -> np.ndarray:
        """What is behind the actors. Its nearer side may be less blurred."""
        rng = self.rng
        place = self.room() if rng.random() < 0.07 else self.sharp_picture()
        if rng.random() < 0.3:
            place = place * rng.uniform(0.2, 0.8)
        blurred = self.blurred_backdrop((place, self.ones), sigma)
        if sigma > 1.3 and rng.random() < 0.25:
            nearness = resize(rng.permutation(np.float32([0, 0, 1, 1])).reshape(2, 2), self.size)
            return over(blurred, (self.defocus((place, self.ones), sigma / 2)[0], nearness))
        return blurred

    def staged(self) -> Example:
        """One or two people before a place. The same staging is deep when nothing is blurred."""
        rng, plane = self.rng, self.rng.choice(("people", "all", "place"), p=(0.75, 0.2, 0.05))
        sigma = log_uniform(rng, LEAST_BLUR, 4) if plane == "people" else 0.0
        rgb, focus = self.place(sigma), self.ones * (plane == "place")
        lead = self.dressed(self.actor(self.pick(self.cast.people), rng.uniform(0.25, 0.75)))
        layers = [(lead, log_uniform(rng, 1.3, 6) if plane == "place" else 0.0)]
        company = rng.random()
        if company < 0.42:
            behind = company < 0.17
            other = self.actor(self.pick(self.cast.people), rng.uniform(0, 0.25), 0.75 if behind else 1.1)
            blur = 0.0 if plane == "all" or company > 0.33 else max(1.2, sigma * rng.uniform(0.7, 1.3))
            if (other[1] * lead[1]).sum() < 0.4 * lead[1].sum():
                layers.insert(0 if behind else 1, (other, blur))
        for (colour, alpha), blur in layers:
            colour = colour * rng.uniform(0.4, 0.9) if rng.random() < 0.2 else colour
            alpha = cv2.GaussianBlur(cv2.erode(alpha, np.ones((3, 3))), (0, 0), rng.uniform(0.55, 1))
            layer = self.defocus((colour, alpha), blur)
            if rng.random() < 0.05:
                layer = (
                    cv2.blendLinear(smear(rng, layer[0]), layer[0], self.ones, self.ones * 0.2),
                    smear(rng, layer[1]),
                )
            rgb, focus = over(rgb, layer), focus + ((blur == 0) - focus) * layer[1]
        self.in_front = focus
        return (rgb, self.ones, DEEP) if plane == "all" else (rgb, focus, SHALLOW)

    def soft(self) -> Example:
        rgb = self.whole(self.cast.shallow if self.rng.random() < 0.7 else self.cast.deep)[0]
        return self.blurred_backdrop((rgb, self.ones), log_uniform(self.rng, 1.9, 8)), self.ones * 0, SOFT
