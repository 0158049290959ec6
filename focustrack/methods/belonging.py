"""Which plain places belong with a shape of sharp detail. Skin, cloth and shadow hold no detail of their own.

All maps have one small size. `shape` holds 0 and 1, and `detail` rises to 1 where fine detail is clearest.
"""

import cv2
import numpy as np

from focustrack.measure.network import chance
from focustrack.methods import morphology
from focustrack.methods.colour import colour_log_odds, spread_within_edges
from focustrack.methods.diffusion import diffuse

REACH = 15.0  # cells
RIM_SHARE = 0.04  # of the picture's side
CLEAR_DETAIL = 0.6
# Weights, fitted to the training photos and to rendered scenes.
UNLIKE_RIM, BELOW_DETAIL, WITHOUT_COLOUR, COLOUR_VOTE = 1.3, 3.6, 2.5, 0.45
BELONGING, NEARNESS, CORE, DETAIL, LEAN = 0.58, 2.1, 0.85, 1.0, 4.0


def complete(shape: np.ndarray, detail: np.ndarray, rgb: np.ndarray) -> np.ndarray:
    """A score that takes the shape out to the colour edges of the plain areas that belong with it."""
    (votes,) = diffuse(rgb, BELONGING * belonging(shape, detail, rgb) + NEARNESS * nearness(shape))
    odds = with_colour_vote(votes + CORE * core_vote(shape, rgb) + DETAIL * detail - LEAN, rgb)
    # A gentle ramp lets the tracker hold a doubtful place as it was, which keeps it from flickering.
    return spread_within_edges(chance(odds / 3), rgb, radius=4, colour_sigma=12)


def nearness(shape: np.ndarray) -> np.ndarray:
    """1 on the shape, falling with the distance from it."""
    return np.exp(-np.minimum(cv2.distanceTransform(1 - shape, cv2.DIST_L2, 3) / REACH, 20))


def belonging(shape: np.ndarray, detail: np.ndarray, rgb: np.ndarray) -> np.ndarray:
    """High where a cell has the shape's colour, has not that of the frame's rim, and lies below sharp detail."""
    inside = cv2.GaussianBlur(shape.astype(np.float32), (0, 0), 4).clip(0, 1)
    depth = max(1, round(RIM_SHARE * shape.size**0.5))
    rim = np.ones_like(inside)
    rim[depth:, depth:-depth] = 0
    # A subject often comes in from below, so the bottom counts only to the sides of the shape.
    rim[-depth:, depth:-depth] = np.sqrt(1 - nearness(shape).max(axis=0)[depth:-depth])
    clear_detail = cv2.GaussianBlur((detail > CLEAR_DETAIL).astype(np.float32), (0, 0), 2)
    below_detail = np.maximum.accumulate(clear_detail * shape)  # elsewhere it may be grain
    # A body shows some detail in every row, if only its outline. The backdrop under a bird shows none.
    below_detail *= np.minimum(3 * clear_detail.max(axis=1, keepdims=True), 1)
    unlike_rim = _colour_odds(rgb, np.ones_like(rim), rim)
    return _colour_odds(rgb, inside, 1 - inside) + UNLIKE_RIM * unlike_rim + BELOW_DETAIL * below_detail


def core_vote(shape: np.ndarray, rgb: np.ndarray) -> np.ndarray:
    """1 well inside the shape. It counts for more in a grey picture, where other votes leak over faint edges."""
    core = cv2.GaussianBlur(cv2.erode(shape, morphology.disc(3)).astype(np.float32), (0, 0), 2)
    greyness = float(np.exp(-np.ptp(rgb[::2, ::2], axis=2).std() / 4))
    return core + WITHOUT_COLOUR * greyness * (core - 0.2)


def with_colour_vote(odds: np.ndarray, rgb: np.ndarray) -> np.ndarray:
    """Log odds, moved by the colours of the subject that they themselves show."""
    subject = chance(2 * odds)
    return odds + COLOUR_VOTE * _colour_odds(rgb, subject, 1 - subject)


def _colour_odds(rgb: np.ndarray, subject: np.ndarray, background: np.ndarray) -> np.ndarray:
    return colour_log_odds(rgb, subject, background).clip(-3, 3)
