"""`focustrack demo`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

from focustrack.cli import options
from focustrack.cli.console import say
from focustrack.cli.run import run_and_sum_up
from focustrack.common.choices import Method
from focustrack.common.settings import Settings
from focustrack.common.threads import check_stop, unless_stopped
from focustrack.outputs import usual_names


def demo(
    context: Context,
    out: Annotated[Path, Option(metavar="DIR", help="Where the clip and its outputs go.")] = Path("focustrack-demo"),
    method: options.MethodOption = Method.GUIDED,
    no_warm_start: options.NoWarmStart = False,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> None:
    """Render a rack-focus clip with true masks, and run on it."""
    from focustrack import Video, Writer
    from focustrack.evaluation.scenes import rack_focus, render, write_clip
    from focustrack.media.writing.staging import Staging, new_folder

    clip, truth = out / "demo.mp4", out / "demo.truth.mkv"
    outputs: dict[str, Any] = {
        kind: out / name for kind, name in (usual_names("demo") | {"report": "demo.html"}).items()
    }
    with new_folder(out), Staging(overwrite=overwrite) as staging:
        places = staging.file(clip), staging.file(truth)
        for path in outputs.values():
            staging.check(path)
        if not quiet:
            say(f"Rendering {clip} and its true masks, {truth}")
        for place, pictures in zip(
            places, zip(*unless_stopped(lambda: list(render(rack_focus())), context.obj), strict=True), strict=True
        ):
            write_clip(place, pictures)
            check_stop(context.obj)
    with Video(clip, stop=context.obj) as video:
        run_and_sum_up(video, Writer(video, overwrite=overwrite, **outputs), Settings(method, not no_warm_start), quiet)
    if not quiet:
        say(f"Play {out / 'demo.overlay.mp4'}, or try: focustrack live {clip} --loop")
