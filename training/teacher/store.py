"""Examples kept on disk with their trunk features, which cost far more than a step of training."""

from pathlib import Path

import numpy as np
import torch
from teacher.trunk import Trunk

from focustrack.measure.large_network import CELL, PATCH, fitted, grid_of
from focustrack.picture.geometry import size_of

TRUTH_CELL = 8
TRAINING_PATCHES = 480
UNSURE = -1  # the state of a subject before a featureless ground
FEATURE_STEPS = 12  # to a standard deviation, as features are kept in bytes


def usual_grid(picture: np.ndarray) -> tuple[int, int]:
    return grid_of(size_of(picture), TRAINING_PATCHES)


def inputs_of(trunk: Trunk, rgb: np.ndarray, grid: tuple[int, int]) -> dict[str, np.ndarray]:
    detailed = fitted(rgb, grid, CELL)
    features = trunk(torch.from_numpy(fitted(detailed, grid, PATCH))[None])[0]
    return {"features": (features * FEATURE_STEPS).round().clamp(-127, 127).char().numpy(), "detailed": detailed}


def save(path: Path, **arrays: np.ndarray | int) -> None:
    """Whole or not at all, so that a stopped run resumes and a running one can be trained on."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with (partial := path.with_suffix(".part")).open("wb") as file:
        np.savez(file, **arrays)
    partial.replace(path)
