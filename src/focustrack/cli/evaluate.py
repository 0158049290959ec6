"""`focustrack evaluate`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from focustrack.choices import Method
from focustrack.cli import options
from focustrack.cli.console import progress_bar

TITLES = {"iou": "IoU", "mae": "MAE", "distortion": "spatial distortion", "time_ms": "time (ms)"}


def evaluate(
    images: Annotated[Path, Argument(metavar="IMAGES", help="A folder of photos, or a video.")],
    masks: Annotated[Path, Argument(metavar="MASKS", help="True masks of the same stems, or a mask video.")],
    blur_is_white: Annotated[bool, Option("--blur-is-white", help="The true masks mark the blur.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of a table.")] = False,
    method: options.MethodOption = Method.GUIDED,
    no_warm_start: options.NoWarmStart = False,
    device: options.Device = "cpu",
    overwrite: options.UnusedOverwrite = False,
    quiet: options.Quiet = False,
) -> None:
    """Score a method against true masks. Each figure is the mean over photos or frames."""
    from focustrack.evaluation.datasets import pair_photos, score_photos, score_video
    from focustrack.evaluation.metrics import mean_scores
    from focustrack.sources.photos import PHOTO_SUFFIXES
    from focustrack.tracking.tracker import Tracker

    tracker = Tracker(method, warm_start=not no_warm_start, device=device)
    if images.is_dir() or (images.is_file() and images.suffix.lower() in PHOTO_SUFFIXES):
        pairs = pair_photos(images, masks)
        unit, total, scores = "photos", len(pairs), score_photos(pairs, tracker, blur_is_white)
    else:
        unit, total, scores = "frames", None, score_video(images, masks, tracker, blur_is_white)
    rows = []
    with progress_bar(unit, quiet) as progress:
        for row in scores:
            rows.append(row)
            progress(len(rows), total)
    means = {name: round(value, 4) for name, value in mean_scores(rows).items()}
    if as_json:
        print(json.dumps({"method": method, unit: len(rows), **means}))
        return
    print(f"{'method':<20}{method}\n{unit:<20}{len(rows)}")
    for name, value in means.items():
        title = f"F (alpha {name[2:]})" if name.startswith("f_") else TITLES.get(name, name)
        print(f"{title:<20}{value:.{1 if name == 'time_ms' else 4}f}")
