"""A camera move as an operator would make it: rests, steady pans, and eased starts and stops.

Penalising the absolute speed, acceleration and jerk gives just such pieces, and is a linear programme (Grundmann,
Kwatra and Essa, "Auto-Directed Video Stabilization with Robust L1 Optimal Camera Paths", CVPR 2011).
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from focustrack.analysis.framing.aim import Aim

# Costs of a length: for each second that it is cut off, past the leeway, or off centre.
CUT_OFF, PAST_LEEWAY, OFF_CENTRE = 40.0, 2.5, 0.1
MOVING = (1.0, 0.5, 0.02)  # costs of a change of place, of speed and of acceleration
MOST_ACCELERATION, MOST_PER_FRAME = 4.0, 0.0075  # picture heights a second squared, and a frame squared


def plan(past: Sequence[float], aims: Sequence[Aim | None], step: float, room: float, height: float) -> np.ndarray:
    """An offset from 0 to `room` for each aim, `step` seconds apart, that goes on from up to three `past` ones."""
    known, count = len(past), len(past) + len(aims)
    aimed = np.array([index + known for index, aim in enumerate(aims) if aim], int)
    centre, leeway, least, most = np.array([aim for aim in aims if aim]).reshape(-1, 4).T
    if known > 1 and abs(past[-1] - past[-2]) > 1e-3:
        leeway = 0 * leeway  # a move that has begun goes on until the subject is centred
    every = sparse.eye_array(count, format="csr")
    # Each term has rows, the range in which they are free, and the cost of leaving it.
    terms = [
        (every[aimed], least, most, CUT_OFF * step),
        (every[aimed], centre - leeway, centre + leeway, PAST_LEEWAY * step),
        (every[aimed], centre, centre, OFF_CENTRE * step),
        (every[[0]], room / 2, room / 2, 1e-4),
    ]
    changes = every
    for order, cost in enumerate(MOVING):
        changes = changes[1:] - changes[:-1]
        terms.append((changes, 0, 0, cost / step**order))
        if order == 1:  # a cost and not a bound, so that there is always a solution
            limit = height * min(MOST_ACCELERATION * step**2, MOST_PER_FRAME)
            terms.append((changes, -limit, limit, 1e3 / step))
    rows = sparse.vstack([term[0] for term in terms])
    low, high, costs = (np.concatenate([np.broadcast_to(t[part], t[0].shape[:1]) for t in terms]) for part in (1, 2, 3))
    # Each row equals a part within its range, plus what is over, less what is under.
    each = sparse.eye_array(len(costs))
    bounds = [*zip(past, past, strict=True), *[(0, room)] * len(aims), *zip(low, high, strict=True)]
    found = linprog(
        np.concatenate([np.zeros(count + len(costs)), costs, costs]),
        A_eq=sparse.hstack([rows, -each, -each, each]),
        b_eq=np.zeros(len(costs)),
        bounds=bounds + [(0, None)] * (2 * len(costs)),
    )
    return found.x[known:count].clip(0, room)
