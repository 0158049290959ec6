"""What film and video add to a picture: low-key light, smear, scaling, H.264 and graphics. Pictures are uint8 RGB."""

import string

import av
import cv2
import numpy as np
from degrade import log_uniform
from numpy.random import Generator


def film_light(rng: Generator, rgb: np.ndarray) -> np.ndarray:
    """Pools of tinted light, and shadows that swallow dark hair and clothes."""
    light = np.exp(rng.normal(-0.3, 0.35, (3, 4, 1)) + rng.normal(0, 0.06, (3, 4, 3)) + rng.normal(0, 0.1, 3))
    light = cv2.resize(light.astype(np.float32), rgb.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    curve = (np.linspace(0, 1, 256) ** rng.uniform(1, 1.6) * 255).astype(np.float32)
    return cv2.convertScaleAbs(cv2.LUT(rgb, curve) * light.clip(0.15, 1.15), beta=rng.uniform(0, 12))


def smear(rng: Generator, picture: np.ndarray) -> np.ndarray:
    reach = int(rng.integers(2, 9))
    line = np.zeros((2 * reach + 1,) * 2, np.float32)
    line[reach] = 1
    line = cv2.warpAffine(line, cv2.getRotationMatrix2D((reach, reach), rng.normal(0, 35), 1), line.shape)
    return cv2.filter2D(picture, -1, line / line.sum())


def as_video(rng: Generator, rgb: np.ndarray) -> np.ndarray:
    """Through H.264, at the picture's size or another."""
    size = rgb.shape[1::-1]
    scale = log_uniform(rng, 0.65, 1.3)
    encoder = av.CodecContext.create("libx264", "w")
    encoder.width, encoder.height = (2 * round(side * scale / 2) for side in size)
    encoder.pix_fmt, encoder.thread_count = "yuv420p", 1
    encoder.options = {"qp": str(rng.integers(22, 37)), "preset": "veryfast"}
    frame = av.VideoFrame.from_ndarray(rgb, "rgb24").reformat(encoder.width, encoder.height, "yuv420p")
    decoder = av.CodecContext.create("h264", "r")
    packets = [*encoder.encode(frame), *encoder.encode(None), None]
    (decoded,) = (frame for packet in packets for frame in decoder.decode(packet))
    return decoded.to_ndarray(width=size[0], height=size[1], format="rgb24", interpolation="BICUBIC")


def words(rng: Generator, count: int) -> str:
    letters = list(string.ascii_lowercase if rng.random() < 0.7 else string.ascii_uppercase + string.digits)
    return " ".join("".join(rng.choice(letters, rng.integers(2, 8))) for _ in range(count))


def add_graphics(rng: Generator, rgb: np.ndarray) -> np.ndarray:
    """Subtitles, timecode, name straps, logos and frame lines."""
    height, width = rgb.shape[:2]
    drawn = rgb.copy()
    for kind in rng.choice(("subtitle", "subtitle", "timecode", "strap", "logo", "lines"), rng.integers(1, 4)):
        ink = (255, 255, 255) if rng.random() < 0.65 else rng.integers(60, 256, 3).tolist()
        font, scale = int(rng.choice((0, 2, 3))), rng.uniform(0.45, 0.95)
        if kind == "lines":
            x, y = (rng.uniform(0.02, 0.14, 2) * (width, height)).astype(int).tolist()
            cv2.rectangle(drawn, (x, y), (width - x, height - y), ink, int(rng.integers(1, 3)))
            continue
        text = words(rng, {"subtitle": int(rng.integers(3, 9)), "strap": 3}.get(kind, 1))
        if kind == "timecode":
            text = ":".join(f"{part:02}" for part in rng.integers(0, 60, 4))
        (long, tall), _ = cv2.getTextSize(text, font, scale, 2)
        x = (width - long) // 2 if kind == "subtitle" else int(rng.beta(0.4, 0.4) * (width - long))
        y = int(height * (rng.uniform(0.82, 0.96) if kind == "subtitle" else 0.07 + 0.9 * rng.beta(0.3, 0.3)))
        paper = (0, 0, 0) if kind in ("subtitle", "timecode") else rng.integers(0, 256, 3).tolist()
        if kind == "logo":
            cv2.circle(drawn, (x, y - tall // 2), int(rng.integers(10, 28)), paper, -1, cv2.LINE_AA)
        elif rng.random() < (0.15 if kind == "subtitle" else 0.75):
            cv2.rectangle(drawn, (x - 6, y - tall - 6), (x + long + 6, y + 8), paper, -1)
        else:
            for shift in ((1, 1), (-1, -1), (1, -1), (-1, 1)):
                cv2.putText(drawn, text, (x + shift[0], y + shift[1]), font, scale, (0, 0, 0), 2, cv2.LINE_AA)
        cv2.putText(drawn, text, (x, y), font, scale, ink, int(rng.integers(1, 3)), cv2.LINE_AA)
    opacity = min(1.0, rng.uniform(0.5, 2))
    return cv2.addWeighted(drawn, opacity, rgb, 1 - opacity, 0)


def add_bars(rng: Generator, rgb: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The picture, and where its bars are."""
    axis = int(rng.random() < 0.25)
    bars = np.zeros(rgb.shape[:2], bool)
    first = int(rgb.shape[axis] * rng.uniform(0.02, 0.14))
    last = first if rng.random() < 0.7 else int(first * rng.uniform(0, 1))
    bars.swapaxes(0, axis)[:first] = bars.swapaxes(0, axis)[rgb.shape[axis] - last :] = True
    return np.where(bars[..., None], np.uint8(rng.integers(17 if rng.random() < 0.6 else 256)), rgb), bars
