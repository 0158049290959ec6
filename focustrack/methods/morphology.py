"""Binary morphology on uint8 maps of 0 and 1."""

import cv2
import numpy as np


def disc(radius: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))


def close(mask: np.ndarray, radius: int) -> np.ndarray:
    """A closing that does not glue shapes to the border."""
    padded = cv2.copyMakeBorder(mask, radius, radius, radius, radius, cv2.BORDER_REPLICATE)
    return cv2.morphologyEx(padded, cv2.MORPH_CLOSE, disc(radius))[radius:-radius, radius:-radius]


def drop_specks(mask: np.ndarray, least_area: float, least_share_of_largest: float = 0.0) -> np.ndarray:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    areas = stats[:, cv2.CC_STAT_AREA]
    areas[0] = 0
    keep = areas >= max(1, least_area, least_share_of_largest * areas.max())
    return keep.astype(np.uint8).take(np.asarray(labels, np.int32))


def fill_holes(mask: np.ndarray, most_area: float) -> np.ndarray:
    """Fill the enclosed gaps of up to `most_area` pixels."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats(1 - mask, connectivity=4)
    fill = stats[:, cv2.CC_STAT_AREA] <= most_area
    fill[np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])] = False
    return (fill | (np.arange(count) == 0)).astype(np.uint8).take(labels)


def tidy(score: np.ndarray, least_share: float = 0.003) -> None:
    """Turn over, in place, the islands and holes of a score map that are smaller than `least_share` of it."""
    inside = (score > 0.5).view(np.uint8)
    outlines, _ = cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    areas = [cv2.contourArea(outline, oriented=True) for outline in outlines]  # holes are positive
    least = min(least_share * score.size, max(map(abs, areas), default=0))
    for outline, area in sorted(zip(outlines, areas, strict=True), key=lambda pair: abs(pair[1])):
        if abs(area) < least:
            cv2.drawContours(score, [outline], -1, (0.7 if area > 0 else 0.3,), cv2.FILLED)
