"""A still picture's numbers, before they are brought to a screen's range."""

from typing import NamedTuple

import numpy as np

from focustrack.picture.levels import Levels


class Stored(NamedTuple):
    colours: np.ndarray  # height x width x 1 or 3, of any type of number
    alpha: np.ndarray | None = None
    linear: bool = False  # the file says that it holds linear light
    lossy: bool = False
    indices: np.ndarray | None = None  # into its palette
    profile: bytes | None = None  # ICC, of RGB colours

    @classmethod
    def of(cls, channels: np.ndarray, linear: bool = False) -> "Stored":
        """From grey or RGB, and then any alpha."""
        channels = np.atleast_3d(channels)
        count = 3 if channels.shape[2] >= 3 else 1
        return cls(channels[..., :count], channels[..., count] if channels.shape[2] > count else None, linear)

    def upright(self, exif_orientation: int) -> "Stored":
        def turn(picture: np.ndarray) -> np.ndarray:
            picture = picture.swapaxes(0, 1) if exif_orientation in (5, 6, 7, 8) else picture
            picture = picture[:, ::-1] if exif_orientation in (2, 3, 6, 7) else picture
            return picture[::-1] if exif_orientation in (3, 4, 7, 8) else picture

        return self._replace(colours=turn(self.colours), alpha=None if self.alpha is None else turn(self.alpha))

    def levels(self) -> Levels:
        return Levels(1, linear=True) if self.linear else Levels.guess(self.colours)

    def display(self) -> np.ndarray:
        """The colours as uint8."""
        return self.colours if self.colours.dtype == np.uint8 else self.levels().display(self.colours)

    def opacity(self, kind: type[np.uint8 | np.uint16] = np.uint8, levels: Levels | None = None) -> np.ndarray | None:
        """Alpha over the whole range of `kind`. It need not be on the scale of the colours."""
        if self.alpha is None or self.alpha.dtype == kind == np.uint8:
            return self.alpha
        white = 1 if self.linear else max(levels or self.levels(), Levels.guess(self.alpha)).white
        return Levels(1 if self.alpha.dtype.kind == "f" and self.alpha.max() <= 1 else white).display(self.alpha, kind)
