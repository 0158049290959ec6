"""The protocol that every method follows."""

from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

import numpy as np

from focustrack.common.errors import RefusedError
from focustrack.picture.frame import Frame


@dataclass(frozen=True, eq=False)
class Segmentation:
    """`score` is a map of any size from 0 to 1, above one half where the picture is in focus."""

    score: np.ndarray
    iterations: float = 0.0
    deep: float = 0.0  # the chance that the whole picture is in focus
    reuse_for: float = 0.0  # seconds for which the tracker may carry this along the motion
    stages: dict[str, np.ndarray] = field(default_factory=dict)  # named pictures, for `--stages`
    rest_for: float = 0.0  # seconds between the looks of a slow method; a pull may briefly halve them
    followed: bool = False  # by the shot's own EM between looks, and settled by DOG and morphology

    def __post_init__(self) -> None:
        score = np.asarray(self.score)
        if score.ndim != 2 or not score.size or score.dtype.kind not in "buif" or not np.isfinite(score).all():
            raise RefusedError(f"a score is height x width finite numbers, not {score.dtype} of shape {score.shape}")


@runtime_checkable
class Segmenter(Protocol):
    def segment(self, frame: Frame) -> Segmentation:
        """Frames come in order, with their letterbox bars cut off."""

    def reset(self) -> None:
        """Forget earlier frames. Called before the first frame of every shot."""
