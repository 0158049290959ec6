"""`focustrack demo`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from focustrack.cli import options
from focustrack.cli.console import say
from focustrack.cli.run import run_and_sum_up
from focustrack.common.choices import Method


def demo(
    out: Annotated[Path, Option(metavar="DIR", help="Where the clip and its outputs go.")] = Path("focustrack-demo"),
    method: options.MethodOption = Method.GUIDED,
    no_warm_start: options.NoWarmStart = False,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> None:
    """Render a rack-focus clip with true masks, and run on it."""
    from focustrack.analysis.tracker import Tracker
    from focustrack.evaluation.scenes import rack_focus, render, write_clip
    from focustrack.media.location import locate
    from focustrack.media.writing.staging import Staging, new_folder
    from focustrack.outputs.writer import Outputs

    clip, truth = out / "demo.mp4", out / "demo.truth.mkv"
    outputs = Outputs([*Outputs.usual("demo", out), ("report", out / "demo.html")])
    with new_folder(out), Staging(overwrite=overwrite) as staging:
        places = staging.file(clip), staging.file(truth)
        for _, path in outputs.named:
            staging.check(path)
        if not quiet:
            say(f"Rendering {clip} and its true masks, {truth}")
        for place, pictures in zip(places, zip(*render(rack_focus()), strict=True), strict=True):
            write_clip(place, pictures)
    run_and_sum_up(locate(clip), Tracker(method, warm_start=not no_warm_start), outputs, quiet, overwrite=overwrite)
    if not quiet:
        say(f"Play {out / 'demo.overlay.mp4'}, or try: focustrack live {clip} --loop")
