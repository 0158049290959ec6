"""Mattes against true alpha, and how still their edges stand. The yardstick needs `pymatting`."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from measures import Figures, show

import focustrack
from focustrack.evaluation.metrics import mean_scores
from focustrack.evaluation.scenes import write_clip
from focustrack.methods.morphology import disc
from focustrack.render.shaping import Shaping

NEAR, GRAIN = 12, 3  # pixels, and grey levels


def true_mattes(folder: Path) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for path in sorted((folder / "images").iterdir()):
        yield focustrack.read_photo(path), cv2.imread(str(folder / "alpha" / f"{path.stem}.png"), 0) / np.float32(255)


def tracked(pictures: list[np.ndarray], **options: str) -> list[tuple[focustrack.Frame, focustrack.Focus]]:
    with tempfile.TemporaryDirectory() as folder:
        write_clip(clip := Path(folder, "clip.mp4"), pictures, crf=16)
        return list(focustrack.track(clip, **options))


def near_outline(alpha: np.ndarray) -> np.ndarray:
    return cv2.morphologyEx((alpha > 0.5).view(np.uint8), cv2.MORPH_GRADIENT, disc(NEAR)) > 0


def near_soft_pixels(alpha: np.ndarray) -> np.ndarray:
    return cv2.dilate((np.abs(alpha - 0.5) < 0.48).view(np.uint8), disc(NEAR)) > 0


def closed_form(rgb: np.ndarray, matte: np.ndarray) -> np.ndarray:
    """Given as unknown what the matte leaves partly clear, and half a patch round that."""
    from pymatting import estimate_alpha_cf

    solid, clear = (cv2.erode((matte == level).view(np.uint8), disc(4)) for level in (1, 0))
    return estimate_alpha_cf(rgb / 255, 0.5 + solid / 2 - clear / 2)


def on_true_mattes(folder: Path) -> None:
    rows: dict[str, list[Figures]] = {}
    for rgb, truth in true_mattes(folder):
        frame, focus = tracked([rgb] * 3)[1]
        found = {
            "--matte": focus.alpha,
            "--matte --quality best": tracked([rgb] * 3, quality="best")[1][1].alpha,
            "pymatting, the same trimap": closed_form(frame.rgb, focus.alpha),
            "--mask": focus.mask,
            "--mask --feather 8": Shaping(feather=8).mask(focus.mask) / 255,
            "the true outline, hard": truth > 0.5,
        }
        bands = {"near the outline": near_outline(truth), "near soft pixels": near_soft_pixels(truth)}
        for name, alpha in found.items():
            rows.setdefault(name, []).append({band: np.abs(alpha - truth)[at].mean() for band, at in bands.items()})
    for name, scores in rows.items():
        show(name, mean_scores(scores))


def boiling(folder: Path) -> Figures:
    """The mean change between frames near the outline of a still picture with fresh grain."""
    rng, rows = np.random.default_rng(0), []
    for rgb, truth in true_mattes(folder):
        grainy = [(rgb + rng.normal(0, GRAIN, (*truth.shape, 1))).clip(0, 255).astype(np.uint8) for _ in range(12)]
        results, band = [focus for _, focus in tracked(grainy)], near_outline(truth)
        maps = {name: np.float32([getattr(focus, name)[band] for focus in results]) for name in ("alpha", "mask")}
        rows.append({name: np.abs(np.diff(values, axis=0)).mean() for name, values in maps.items()})
    return mean_scores(rows)
