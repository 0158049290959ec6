"""Carrying evidence far across plain areas, but not over colour edges.

This is the fast global smoother (Min and others 2014): a weighted least-squares fit, solved along rows and columns
in turn. Each turn is one tridiagonal system.
"""

import cv2
import numpy as np
from scipy.linalg.lapack import sptsv

STIFFNESS = (2000.0, 500.0)  # of each round; its root is the reach, in cells, where the colour is even
COLOUR_STEP = 7.0  # each such distance between neighbours weakens their link by a factor of e


def squared_steps(rgb: np.ndarray, axis: int) -> np.ndarray:
    """The squared distance in colour from each pixel to the next along an axis. The last wraps round."""
    colours = rgb.astype(np.float32)
    return cv2.transform((np.roll(colours, -1, axis) - colours) ** 2, np.ones((1, 3)))


def diffuse(rgb: np.ndarray, *maps: np.ndarray) -> np.ndarray:
    """A stack of the maps, each averaged over the stretches of like colour."""
    along_rows, along_columns = (np.exp(-np.sqrt(squared_steps(rgb, axis)) / COLOUR_STEP) + 1e-4 for axis in (1, 0))
    along_rows[:, -1] = along_columns[-1] = 0  # lines are laid end to end, and must not leak into each other
    stack = np.array(maps, np.float32)
    for stiffness in STIFFNESS:
        for likeness in (along_rows, along_columns.T):
            links = stiffness * likeness.ravel()
            solved = sptsv(1 + links + np.roll(links, 1), -links[:-1], stack.reshape(len(maps), -1).T)[2]
            stack = solved.T.reshape(stack.shape).transpose(0, 2, 1)
    return stack
