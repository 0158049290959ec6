"""What lenses, grades, sensors and codecs do to a picture. Pictures are uint8 RGB."""

import cv2
import numpy as np
from numpy.random import Generator

GRAIN = np.random.default_rng(0).standard_normal((800, 800, 3)).astype(np.float32)
COARSE_GRAIN = 2.5 * cv2.GaussianBlur(GRAIN, (0, 0), 0.7)
BLOTCHES = 4.5 * cv2.GaussianBlur(GRAIN - GRAIN @ np.float32([[0.3], [0.59], [0.11]]), (0, 0), 1.1)[::-1].copy()
# Tiled to be wider than any frame.
GRAIN, COARSE_GRAIN, BLOTCHES = (np.tile(bank, (2, 2, 1)) for bank in (GRAIN, COARSE_GRAIN, BLOTCHES))


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def lens_blur(picture: np.ndarray, sigma: float, disc: bool) -> np.ndarray:
    """Blur a float picture with a Gaussian, or with the disc of the same variance."""
    if sigma < 0.3:
        return picture
    if not disc:
        return cv2.GaussianBlur(picture, (0, 0), sigma)
    reach = np.arange(-round(2 * sigma), round(2 * sigma) + 1)
    kernel = np.clip(2 * sigma + 0.5 - np.hypot(*np.meshgrid(reach, reach)), 0, 1)
    return cv2.filter2D(picture, -1, (kernel / kernel.sum()).astype(np.float32))


def add_bokeh(rng: Generator, picture: np.ndarray, sigma: float) -> np.ndarray:
    """Out-of-focus lights: bright discs whose rims are sharp although nothing is in focus."""
    lights = np.zeros(picture.shape, np.uint8)
    tint = rng.uniform(0.5, 1, 3)
    for _ in range(rng.integers(3, 50)):
        centre = int(rng.integers(picture.shape[1])), int(rng.integers(picture.shape[0]))
        colour = (tint * rng.uniform(0.8, 1, 3) * log_uniform(rng, 20, 230)).tolist()
        cv2.circle(lights, centre, round(2.2 * sigma * rng.uniform(0.85, 1.2)), colour, -1)
    return picture + cv2.GaussianBlur(lights, (0, 0), rng.uniform(0.6, 1.5))


def grade(rng: Generator, rgb: np.ndarray) -> np.ndarray:
    level = np.linspace(0, 1, 256)[:, None] ** log_uniform(rng, 0.7, 1.45)
    saturation = 0.0 if rng.random() < 0.08 else rng.uniform(0.6, 1.3)
    look = rng.random()
    if look < 0.14:
        knee = log_uniform(rng, 1, 20)
        level = rng.uniform(0.05, 0.3) + rng.uniform(0.35, 0.7) * np.log1p(knee * level) / np.log1p(knee)
        saturation *= rng.uniform(0.5, 1)
    elif look < 0.26:
        level = level * rng.uniform(0.15, 0.55)
    else:
        level = level * rng.uniform(0.8, 1.2) + rng.uniform(-0.05, 0.05)
    table = np.clip(255 * level * rng.uniform(0.94, 1.06, 3), 0, 255).astype(np.uint8)
    mix = saturation * np.eye(3) + (1 - saturation) * np.array([0.3, 0.59, 0.11])
    if rng.random() < 0.1:
        mix = mix[rng.permutation(3)]
    return cv2.LUT(cv2.transform(rgb, mix), table[None])


def add_film_grain(rng: Generator, rgb: np.ndarray) -> np.ndarray:
    """Heavy grain as video holds it: fine in luma, and blotchy in colour."""
    window = tuple(slice(start, start + side) for start, side in zip(rng.integers(0, 256, 2), rgb.shape, strict=False))
    luma = (GRAIN if rng.random() < 0.5 else COARSE_GRAIN)[window][..., 0]
    grain = cv2.addWeighted(cv2.merge([luma] * 3), 1, BLOTCHES[window], rng.uniform(0, 1.3), 0)
    return cv2.addWeighted(rgb, 1, grain, rng.uniform(2.5, 10), 0, dtype=cv2.CV_8U)


def record(rng: Generator, rgb: np.ndarray, heavy_grain: bool) -> np.ndarray:
    """Soften or sharpen, grade, add grain and compress."""
    optics = rng.random()
    if optics < 0.2:
        rgb = cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.5, 1.2))
    elif optics < 0.35:
        amount = rng.uniform(0.2, 1.0)
        rgb = cv2.addWeighted(rgb, 1 + amount, cv2.GaussianBlur(rgb, (0, 0), 0.9), -amount, 0)
    rgb = grade(rng, rgb)
    if heavy_grain and rng.random() < 0.22 and rgb[::8, ::8].std() > 25:
        rgb = add_film_grain(rng, rgb)
    elif rng.random() < (0.28 if heavy_grain else 0.35):
        top, left = rng.integers(0, 256, 2)
        bank = GRAIN if rng.random() < 0.65 else COARSE_GRAIN
        grain = bank[top : top + rgb.shape[0], left : left + rgb.shape[1]]
        if rng.random() < 0.6:
            grain = cv2.merge([grain[..., 0]] * 3)
        strength = log_uniform(rng, 0.7, 11) * min(1.0, 0.3 + float(rgb[::8, ::8].std()) / 60)
        rgb = cv2.addWeighted(rgb, 1, grain, strength, 0, dtype=cv2.CV_8U)
    codec = rng.random()
    if codec < 0.28:
        packed = cv2.imencode(".jpg", rgb, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 95))])
    elif codec < 0.33:  # VP8, which smooths skin away as video codecs do
        packed = cv2.imencode(".webp", rgb, [cv2.IMWRITE_WEBP_QUALITY, int(rng.integers(25, 85))])
    else:
        return rgb
    return cv2.imdecode(packed[1], cv2.IMREAD_COLOR)
