"""The default method with one stage taken out at a time, on clips that have a true mask for every frame."""

import time
from contextlib import AbstractContextManager, nullcontext
from unittest.mock import patch

import numpy as np
from clips import TrueClip
from measures import iou, show

from focustrack import Tracker
from focustrack.analysis import composer, lookahead
from focustrack.analysis.easing import Easer
from focustrack.analysis.steadying import Steadier
from focustrack.methods.guided import GuidedSegmenter


def without_the_em() -> AbstractContextManager:
    """The flow alone carries the mask, and asks for looks as it does for the other methods."""
    advance = Steadier.advance

    def by_flow(*arguments: object, model: object, smeared: bool) -> None:
        advance(*arguments, model=None, smeared=smeared)

    return patch.object(Steadier, "advance", by_flow)


# For each variant: what is patched out, the tracker's options, and whether it looks ahead.
VARIANTS = {
    "whole": (nullcontext, {}, True),
    "without the EM": (without_the_em, {}, True),
    "without its warm start": (nullcontext, {"warm_start": False}, True),
    "without DOG and morphology": (lambda: patch.object(composer, "settle", lambda _, score: score), {}, True),
    "without blending": (lambda: patch.object(lookahead, "blend_back", lambda *_: None), {}, True),
    "without easing": (lambda: patch.object(Easer, "ease", lambda *arguments: arguments[-1]), {}, True),
    "a look on every frame": (nullcontext, {"steady": False}, True),
    "whole, with no look-ahead": (nullcontext, {}, False),
    "without the EM, with no look-ahead": (without_the_em, {}, False),
}


def measure(clip: TrueClip, options: dict[str, bool], looks_ahead: bool) -> tuple[float, ...]:
    """IoU where something is sharp, and for a frame: looks, EM iterations and milliseconds."""
    for frame in clip.frames:
        frame.pixels.derived.clear()
    tracker, started = Tracker(**options), time.process_time()
    with patch.object(GuidedSegmenter, "segment", autospec=True, side_effect=GuidedSegmenter.segment) as looks:
        results = [f for _, f in tracker.follow(clip.frames)] if looks_ahead else [*map(tracker.update, clip.frames)]
    totals = looks.call_count, sum(focus.iterations for focus in results), 1000 * (time.process_time() - started)
    scores = [iou(focus.mask, truth) for focus, truth in zip(results, clip.truths, strict=True) if truth.any()]
    return np.mean(scores), *(total / len(results) for total in totals)


def ablate(clips: list[TrueClip]) -> None:
    """Each loss is paired by clip with the whole, and comes with its standard error."""
    whole = {}
    for name, (patched, options, looks_ahead) in VARIANTS.items():
        with patched():
            rows = np.array([measure(clip, options, looks_ahead) for clip in clips])
        losses = 100 * (whole.setdefault(looks_ahead, rows[:, 0]) - rows[:, 0])
        figures = dict(zip(("IoU", "looks", "iterations", "ms"), rows.mean(axis=0), strict=True))
        show(name, figures | {"points lost": losses.mean(), "error": losses.std(ddof=1) / len(clips) ** 0.5})
