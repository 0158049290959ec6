"""What is done to a sharp take to make a known miss of it, and what hides one. Pictures are uint8 RGB."""

from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from focustrack.picture.geometry import Box, size_of

Dressing = Callable[[np.ndarray, int], np.ndarray]  # takes the frame's number too


def defocused(rgb: np.ndarray, sigma: float, within: Box | None = None) -> np.ndarray:
    """All of it, or an oval round a box."""
    blurred = cv2.GaussianBlur(rgb, (0, 0), sigma)
    if not within:
        return blurred
    share, (x, y, width, height) = np.zeros(rgb.shape[:2], np.float32), within
    cv2.ellipse(share, ((x + width / 2, y + height / 2), (1.3 * width, 1.4 * height), 0), (1,), -1)
    cv2.blur(share, (width // 8 + 1,) * 2, share)
    return cv2.blendLinear(blurred, rgb, share, 1 - share)


def smeared(rgb: np.ndarray, length: int, degrees: float = 0) -> np.ndarray:
    line = np.zeros((length, length), np.float32)
    line[length // 2] = 1
    turned = cv2.warpAffine(line, cv2.getRotationMatrix2D((length // 2,) * 2, degrees, 1), size_of(line))
    return cv2.filter2D(rgb, -1, turned / turned.sum())


def sharpened(rgb: np.ndarray, amount: float = 1.5) -> np.ndarray:
    return cv2.addWeighted(rgb, 1 + amount, cv2.GaussianBlur(rgb, (0, 0), 1.2), -amount, 0)


def _written(rgb: np.ndarray, text: str, place: tuple[float, float], boxed: bool = False) -> np.ndarray:
    image, at = Image.fromarray(rgb), tuple(np.multiply(place, size_of(rgb)).round())
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(max(12, min(size_of(rgb)) // 16))
    if boxed:
        left, top, right, bottom = draw.textbbox(at, text, font, "mm")
        draw.rectangle((left - 6, top - 6, right + 6, bottom + 6), "black")
    draw.text(at, text, "white", font, "mm", stroke_width=0 if boxed else 1, stroke_fill="black")
    return np.array(image)


def timecode(rgb: np.ndarray, number: int) -> np.ndarray:
    return _written(rgb, f"14:03:{number // 25:02}:{number % 25:02}", (0.5, 0.08), boxed=True)


def clip_name(rgb: np.ndarray, number: int) -> np.ndarray:
    return _written(rgb, "A014_C003_0412XK", (0.3, 0.94))


def subtitle(rgb: np.ndarray, number: int) -> np.ndarray:
    return _written(rgb, "I never said it would be easy.", (0.5, 0.85)) if number % 22 < 14 else rgb


def frame_lines(rgb: np.ndarray, number: int) -> np.ndarray:
    (width, height), white = size_of(rgb), (255, 255, 255)
    lined = cv2.rectangle(rgb.copy(), (width // 20, height // 8), (width * 19 // 20, height * 7 // 8), white, 2)
    return cv2.drawMarker(lined, (width // 2, height // 2), white, cv2.MARKER_CROSS, height // 15, 2)


def _covered(colour: int, top: float, bottom: float, sides: float = 0, opacity: float = 1) -> Dressing:
    def dress(rgb: np.ndarray, number: int) -> np.ndarray:
        width, height = size_of(rgb)
        window = np.s_[
            round(top * height) : height - round(bottom * height), round(sides * width) : width - round(sides * width)
        ]
        covered = cv2.convertScaleAbs(rgb, alpha=1 - opacity, beta=opacity * colour)
        covered[window] = rgb[window]
        return covered

    return dress


def blurred_fill(rgb: np.ndarray, number: int) -> np.ndarray:
    """As when upright video is shown wide."""
    width, height = size_of(rgb)
    middle = np.s_[:, width // 4 : width - width // 4]
    filled = cv2.resize(
        cv2.GaussianBlur(cv2.resize(rgb[middle][height // 4 : -height // 4], (96, 54)), (0, 0), 2), (width, height)
    )
    filled[middle] = rgb[middle]
    return filled


def coarse_grain(rgb: np.ndarray, number: int) -> np.ndarray:
    grain = np.random.default_rng(number).normal(0, 9, np.floor_divide(rgb.shape[:2], 3)).astype(np.float32)
    return cv2.add(
        rgb, cv2.merge([cv2.resize(grain, size_of(rgb), interpolation=cv2.INTER_CUBIC)] * 3), dtype=cv2.CV_8U
    )


def with_lights(rgb: np.ndarray, radius: int) -> np.ndarray:
    lights = np.zeros_like(rgb)
    for centre in (np.random.default_rng(0).random((40, 2)) * size_of(rgb)).astype(int).tolist():
        cv2.circle(lights, centre, radius, (230, 210, 150), -1, cv2.LINE_AA)
    return cv2.add(rgb, lights)


GRAPHICS: dict[str, Dressing] = {
    "timecode": timecode,
    "clip name": clip_name,
    "subtitle": subtitle,
    "frame lines": frame_lines,
    "blanking": _covered(0, 0.13, 0.13, opacity=0.5),
}
BARS: dict[str, Dressing] = {
    "grey bars": _covered(110, 0.12, 0.12),
    "uneven bars": _covered(0, 0.06, 0.16),
    "one bar": _covered(0, 0, 0.14),
    "white border": _covered(255, 0.05, 0.05, 0.03),
    "blurred fill": blurred_fill,
}
