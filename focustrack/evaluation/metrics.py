"""Scores of a boolean mask against the truth. In-focus pixels are the positives."""

import numpy as np

F_WEIGHTS = (0.3, 0.5, 0.7)


def score_mask(mask: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """Precision, recall, Rafiee's F-measure, Graf's spatial distortion, IoU and mean absolute error.

    An empty mask is perfect where the truth is empty too, and scores nothing elsewhere.
    """
    marked, true, hits = (int(np.count_nonzero(pixels)) for pixels in (mask, truth, mask & truth))
    wrong = marked + true - 2 * hits

    def share(part: float, whole: float) -> float:
        return part / whole if whole else float(wrong == 0)

    return {
        "precision": share(hits, marked),
        "recall": share(hits, true),
        # (1 + a) P R / (a P + R), in counts
        **{f"f_{alpha}": share((1 + alpha) * hits, alpha * true + marked) for alpha in F_WEIGHTS},
        "distortion": min(1.0, wrong / max(true, 1)),
        "iou": share(hits, hits + wrong),
        "mae": wrong / mask.size,
    }


def flicker(masks: tuple[np.ndarray, np.ndarray], truths: tuple[np.ndarray, np.ndarray]) -> float:
    """The share of pixels that change label from one frame to the next while their truth does not."""
    return np.count_nonzero((masks[0] != masks[1]) & (truths[0] == truths[1])) / masks[0].size


def mean_scores(rows: list[dict[str, float]]) -> dict[str, float]:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: float(np.mean([row[name] for row in rows if name in row])) for name in names}
