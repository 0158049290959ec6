"""Graphics as editing programs and cameras burn them in: text, boxes, logos, frame lines and blanking."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
from degrade import log_uniform
from footage import words
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

Colour = tuple[int, int, int, int]


@cache
def _font(path: Path | None, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size) if path else ImageFont.load_default(size)


class Overlay:
    def __init__(self, rng: Generator, size: tuple[int, int], fonts: list[Path]) -> None:
        self.rng, self.size, self.fonts = rng, size, [*fonts, None]
        self.image = Image.new("RGBA", size)
        self.draw = ImageDraw.Draw(self.image)

    def colour(self, usual: int) -> Colour:
        rng = self.rng
        rgb = (
            [usual] * 3
            if rng.random() < 0.6
            else rng.choice([rng.integers(256, size=3), rng.choice((0, 255), 3)]).tolist()
        )
        return *rgb, 255 if rng.random() < 0.65 else int(rng.integers(80, 240))

    def place(self) -> list[float]:
        return (self.rng.uniform(0, 1, 2) * self.size).round().tolist()

    def text(self) -> None:
        rng, height = self.rng, round(log_uniform(self.rng, 11, 110))
        digits = ":".join(f"{part:02}" for part in rng.integers(0, 60, 4))
        name = f"A{rng.integers(99):03}_C{rng.integers(99):03}_{words(rng, 1).upper()}"
        line = str(rng.choice([digits, digits, name, words(rng, int(rng.integers(1, 8))).capitalize(), words(rng, 6)]))
        how = {"font": _font(self.fonts[rng.integers(len(self.fonts))], height), "anchor": "mm"}
        (x, y), style, ink = self.place(), rng.random(), self.colour(255 if rng.random() < 0.85 else 0)
        if style < 0.4:
            box = np.add(self.draw.textbbox((x, y), line, **how), np.array([-1, -1, 1, 1]) * rng.integers(0, 14))
            self.draw.rounded_rectangle(box.tolist(), int(rng.choice((0, 0, 0, 8))), self.colour(0))
        elif style < 0.5:
            self.draw.text((x + 2, y + 2), line, (0, 0, 0, 200), **how)
        elif style < 0.75:
            how |= {"stroke_width": int(rng.integers(1, 2 + height // 14)), "stroke_fill": (0, 0, 0, 255)}
        if rng.random() < 0.12:  # in strokes, which also stand in for other scripts
            self.strokes(line, x, y, height, ink)
        else:
            self.draw.text((x, y), line, ink, **how)

    def strokes(self, line: str, x: float, y: float, height: int, ink: Colour) -> None:
        rng, drawn = self.rng, np.zeros(self.size[::-1], np.uint8)
        width = max(1, round(height * rng.uniform(0.04, 0.12)))
        if rng.random() < 0.5:
            cv2.putText(drawn, line, (int(x) - 100, int(y)), 0, height / 30, (255,), width, int(rng.choice((8, 16))))
        else:
            for left in np.repeat(np.arange(-4, 5), 8) * height + x:
                ends = rng.uniform(0, 0.9 * height, (2, 2))
                if (level := rng.integers(3)) < 2:
                    ends[1, level] = ends[0, level]
                cv2.polylines(
                    drawn, [np.int32(ends + np.array((left, y - height / 2)))], False, (255,), width, cv2.LINE_AA
                )
        self.image.paste(ink, mask=Image.fromarray(drawn))

    def lines(self) -> None:
        rng, ink, width = self.rng, self.colour(255), int(self.rng.choice((1, 1, 2, 2, 3, 4, 6)))
        for _ in range(rng.integers(1, 3)):
            corners = np.sort([self.place(), self.place()], axis=0) + np.array([[-40], [40]])
            self.draw.rectangle(corners.ravel().tolist(), None, ink, width)
        if rng.random() < 0.5:
            (x, y), arm = self.place(), log_uniform(rng, 8, 600)
            self.draw.line((x - arm, y, x + arm, y), ink, width)
            self.draw.line((x, y - arm, x, y + arm), ink, width)

    def blanking(self) -> None:
        rng, (width, height) = self.rng, self.size
        *rgb, _ = self.colour(int(rng.choice((0, 0, 0, 128, 255))))
        paper = *rgb, int(rng.choice((255, 128, rng.integers(60, 230))))
        x, y = (int(rng.uniform(0.02, 0.3) * side) * (rng.random() < 0.65) for side in self.size)
        cover = Image.new("L", self.size, 255)
        window = [x - 1, y - 1, width - x, height - y]
        if rng.random() < 0.1:
            ImageDraw.Draw(cover).ellipse(window, 0)
        else:
            ImageDraw.Draw(cover).rounded_rectangle(window, int(rng.choice((0, 0, 0, 0, 40))), 0)
        self.image.paste(paper, mask=cover)

    def logo(self) -> None:
        rng, mark = self.rng, Image.new("RGBA", (256, 256))
        draw = ImageDraw.Draw(mark)
        for radius in np.sort(rng.integers(30, 128, rng.integers(1, 4)))[::-1].tolist():
            style = {"fill" if rng.random() < 0.7 else "outline": self.colour(255), "width": int(rng.integers(6, 24))}
            draw.regular_polygon(
                (128, 128, radius), int(rng.choice((3, 4, 4, 6, 48, 48))), int(rng.choice((0, 45, 90))), **style
            )
        if rng.random() < 0.6:
            draw.text((128, 128), words(rng, 1)[:3], self.colour(0), _font(self.fonts[0], 90), "mm")
        side = round(log_uniform(rng, 30, 170))
        self.image.alpha_composite(mark.resize((side, side)), [int(at * 0.8) for at in self.place()])


def overlay(rng: Generator, size: tuple[int, int], fonts: list[Path]) -> np.ndarray:
    """RGBA, with straight alpha."""
    layer = Overlay(rng, size, fonts)
    kinds = rng.choice(("blanking", "lines", "logo", "text"), rng.integers(1, 5), p=(0.17, 0.2, 0.13, 0.5))
    for kind in sorted(kinds):
        getattr(layer, kind)()
    return np.asarray(layer.image)
