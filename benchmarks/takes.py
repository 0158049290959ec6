"""Rendered takes with known misses and pulls, against the events that are found in them."""

import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from clips import RATE, two_subjects

from focustrack import EventFinder, track
from focustrack.analysis.events.timeline import Event
from focustrack.evaluation.scenes import Shot, render, write_clip

SECONDS = 6
KINDS = ("soft", "rack", "clean", "fade")


def _events_in(shot: Shot, fades: bool, seed: int) -> list[Event]:
    ramp = np.clip(np.minimum(np.arange(SECONDS * RATE) - 5, np.arange(SECONDS * RATE)[::-1] - 5) / RATE, 0, 1)
    frames = zip(render([shot], (480, 270), RATE, 3, seed), ramp if fades else np.ones_like(ramp), strict=True)
    with tempfile.TemporaryDirectory() as folder:
        clip = Path(folder, "take.mp4")
        write_clip(clip, ((picture * np.float32(gain)).astype(np.uint8) for (picture, _), gain in frames), RATE, 23)
        finder = EventFinder()
        for frame, focus in track(clip):
            finder.add(frame, focus)
        return finder.events()


def score_takes(count: int) -> dict[str, float]:
    made, found, false_alarms = Counter(), Counter(), 0
    for seed in range(count):
        rng, kind = np.random.default_rng(seed), KINDS[seed % len(KINDS)]
        backdrop, subjects = two_subjects(rng)
        first = int(rng.integers(25, 70))
        last = first + int(rng.integers(8, 50))
        wrong = rng.uniform(-0.9, -0.45)
        focus = {
            "soft": [(first - 2, 0.0), (first, wrong), (last, wrong), (last + 2, 0.0)],
            "rack": [(first, 0.0), (last, 0.5)],
        }.get(kind, [(0, 0.0)])
        keys = [(frame / RATE, depth) for frame, depth in focus]
        shot = Shot(backdrop, SECONDS, subjects, keys, rng.uniform(12, 22), (rng.uniform(-0.01, 0.01), 0))
        events = _events_in(shot, kind == "fade", seed)
        if kind == "soft":
            hits = [e for e in events if max(abs(e.first_frame - first), abs(e.last_frame - last)) <= 2]
        else:
            hits = [e for e in events if e.first_frame <= last and e.last_frame >= first]
        hit = any(event.kind == kind for event in hits)
        made[kind] += 1
        found[kind] += hit
        false_alarms += len(events) - hit
    return {
        "misses found within 2 frames": found["soft"] / made["soft"],
        "pulls found": found["rack"] / made["rack"],
        "false alarms": false_alarms,
    }
