"""`focustrack evaluate`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option

from focustrack.cli import options
from focustrack.cli.console import progress_bar, say
from focustrack.common.choices import Method, Quality
from focustrack.common.errors import RefusedError
from focustrack.common.settings import Settings
from focustrack.common.threads import check_stop, unless_stopped

TITLES = {"iou": "IoU", "mae": "MAE", "distortion": "spatial distortion", "time_ms": "time (ms)"}


def evaluate(
    context: Context,
    images: Annotated[Path, Argument(metavar="IMAGES", help="A folder of photos, or a video.")],
    masks: Annotated[Path, Argument(metavar="MASKS", help="True masks of the same stems, or a mask video.")],
    blur_is_white: Annotated[bool, Option("--blur-is-white", help="The true masks mark the blur.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of a table.")] = False,
    method: options.MethodOption = Method.GUIDED,
    quality: options.QualityOption = Quality.FAST,
    no_warm_start: options.NoWarmStart = False,
    device: options.Device = "cpu",
    overwrite: options.UnusedOverwrite = False,
    quiet: options.Quiet = False,
) -> None:
    """Score a method against true masks. Each figure is the mean over photos or frames."""
    from focustrack import Tracker
    from focustrack.evaluation.datasets import is_photo, pair_photos, score_photos, score_video
    from focustrack.evaluation.metrics import mean_scores
    from focustrack.methods import fetch_weights

    settings = Settings(method, not no_warm_start, device, quality=quality)
    fetch_weights(settings, context.obj)
    tracker = Tracker(settings)
    problems = []

    def left_out(problem: str) -> None:
        problems.append(problem)
        say(f"focustrack: {problem}")

    if images.is_dir() or is_photo(images):
        pairs = unless_stopped(lambda: pair_photos(images, masks, left_out, say), context.obj)
        unit, total, scores = "photos", len(pairs), score_photos(pairs, tracker, left_out, blur_is_white)
    else:
        unit, total, scores = "frames", None, score_video(images, masks, tracker, blur_is_white)
    rows = []
    with progress_bar(unit, quiet) as progress:
        for row in scores:
            check_stop(context.obj)
            rows.append(row)
            progress(len(rows), total)
    if not rows:
        raise Exit(2) if problems else RefusedError(f"{images} holds no photos")
    means = {name: round(value, 4) for name, value in mean_scores(rows).items()}
    if as_json:
        print(json.dumps({"method": method, unit: len(rows), **means}))
    else:
        print(f"{'method':<20}{method}\n{unit:<20}{len(rows)}")
        for name, value in means.items():
            title = f"F (alpha {name[2:]})" if name.startswith("f_") else TITLES.get(name, name)
            print(f"{title:<20}{value:.{1 if name == 'time_ms' else 4}f}")
    raise Exit(3 if problems else 0)
