"""Accuracy and steadiness of a tracker on the benchmark material."""

from collections.abc import Callable, Iterable
from fractions import Fraction

import cv2
import numpy as np
from clips import PAN_FRAMES, PAN_STEP, PULL_END, PULL_START, Labelled, TrueClip

from focustrack import Focus, Tracker
from focustrack.analysis.framing.framer import Framer
from focustrack.evaluation.metrics import mean_scores, score_mask
from focustrack.outputs.cropping import FORESIGHT_SECONDS

NewTracker = Callable[[], Tracker]
Figures = dict[str, float]


def iou(first: np.ndarray, second: np.ndarray) -> float:
    return score_mask(first, second)["iou"]


def follow(clip: TrueClip, new_tracker: NewTracker, frame_by_frame: bool) -> tuple[list[Focus], np.ndarray]:
    if frame_by_frame:
        results = [new_tracker().update(frame) for frame in clip.frames]
    else:
        results = [focus for _, focus in new_tracker().follow(clip.frames)]
    return results, np.array([iou(focus.mask, truth) for focus, truth in zip(results, clip.truths, strict=True)])


def on_photos(photos: Iterable[Labelled], new_tracker: NewTracker) -> Figures:
    scores = mean_scores([score_mask(new_tracker().update(rgb).mask, truth) for rgb, truth in photos])
    return {"F": scores["f_0.3"], "MAE": scores["mae"], "distortion": scores["distortion"]}


def on_pans(clip: TrueClip, new_tracker: NewTracker, frame_by_frame: bool = False) -> Figures:
    results, scores = follow(clip, new_tracker, frame_by_frame)
    later = np.flatnonzero(np.arange(len(results)) % PAN_FRAMES)
    changed = [np.mean(results[i].mask[:, :-PAN_STEP] != results[i - 1].mask[:, PAN_STEP:]) for i in later]
    figures = {
        "IoU": scores.mean(),
        "IoU after a cut": scores[::PAN_FRAMES].mean(),
        "flicker %": 100 * np.mean(changed),
    }
    if not frame_by_frame:
        found = set((np.flatnonzero(np.diff([focus.shot for focus in results])) + 1).tolist())
        figures["wrong cuts"] = len(found ^ set(range(PAN_FRAMES, len(results), PAN_FRAMES)))
    return figures


def on_pulls(clips: list[TrueClip], new_tracker: NewTracker) -> Figures:
    rows = []
    for clip in clips:
        results, scores = follow(clip, new_tracker, False)
        before, after = (
            {focus.regions[0].id if focus.regions else None for focus in part}
            for part in (results[:PULL_START], results[PULL_END:])
        )
        outside = np.concatenate([scores[:PULL_START], scores[PULL_END + 1 :]])
        one_id_each = len(before) == len(after) == 1 and before != after and results[-1].shot == 0
        rows.append({"IoU": outside.mean(), "IoU on the last frame": scores[PULL_END], "one id each": one_id_each})
    return mean_scores(rows)


def on_holds(pictures: list[np.ndarray]) -> Figures:
    """The held masks of ten blurred frames, against their neighbours and against those of the clean clip."""
    span, sigma = range(20, 30), max(pictures[0].shape) / 160
    spoiled = [cv2.GaussianBlur(rgb, (0, 0), sigma) if i in span else rgb for i, rgb in enumerate(pictures)]
    clean, held = ([focus.mask for _, focus in Tracker(hold=1).follow(clip)] for clip in (pictures, spoiled))
    beside = np.mean([held[i].sum() for i in (span[0] - 1, span[-1] + 1)])
    return {
        "most change of area": max(abs(held[i].sum() / beside - 1) for i in span),
        "least IoU": min(iou(held[i], clean[i]) for i in span),
    }


def on_crops(clips: list[TrueClip]) -> Figures:
    held, jerks = [], []
    for clip in clips:
        framer = Framer(Fraction(1), round(FORESIGHT_SECONDS / clip.frames[0].duration))
        crops = [crop for frame, focus in Tracker().follow(clip.frames) for crop in framer.add(focus, frame.duration)]
        crops += framer.finish()
        shares = [
            truth[crop.slices].sum() / max(truth.sum(), 1) for truth, crop in zip(clip.truths, crops, strict=True)
        ]
        held += shares[:PULL_START] + shares[PULL_END + 1 :]
        jerks.append(np.abs(np.diff([crop.x for crop in crops], 2)).max())
    return {"held": np.mean(held), "least held": min(held), "most second difference": max(jerks)}


def show(title: str, figures: Figures) -> None:
    print(f"{title:<44}", "  ".join(f"{name} {value:.3f}" for name, value in figures.items()), flush=True)
