"""`focustrack run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from focustrack.cli import options
from focustrack.cli.console import count, interruption, progress_bar, say, stop_on_signal
from focustrack.common.choices import Backdrop, Colour, Method, Style
from focustrack.picture.timecode import parse_rate

if TYPE_CHECKING:
    from focustrack.analysis.tracker import Tracker
    from focustrack.media.location import Location
    from focustrack.outputs.writer import Outputs

Files = list[Path] | None


def run(
    source: Annotated[str, Argument(metavar="INPUT", help="A video, shot_%04d.png, a stream URL, or - for a pipe.")],
    mask: Annotated[Files, Option(metavar="FILE", help="The matte: .mp4, .mkv, .mov or name_%04d.png.")] = None,
    overlay: Annotated[Files, Option(metavar="FILE", help="The picture, marked up: .mp4, .mkv or .mov.")] = None,
    cutout: Annotated[Files, Option(metavar="FILE", help="The picture with alpha: .mov or name_%04d.png.")] = None,
    data: Annotated[Files, Option(metavar="FILE", help="Figures for each frame: .jsonl, .csv or -.")] = None,
    report: Annotated[Files, Option(metavar="FILE", help="A focus report: .html.")] = None,
    markers: Annotated[Files, Option(metavar="FILE", help="Misses and pulls: .edl or .otio.")] = None,
    start: Annotated[str | None, Option(metavar="TIME", help="The first frame, in seconds or timecode.")] = None,
    end: Annotated[str | None, Option(metavar="TIME", help="Stop before this frame.")] = None,
    fps: Annotated[str | None, Option(metavar="RATE", help="The rate of an image sequence.  [default: 24]")] = None,
    timeout: Annotated[float, Option(min=0.1, max=3600, metavar="SECONDS", help="Wait this long for a stream.")] = 10,
    method: options.MethodOption = Method.GUIDED,
    no_warm_start: options.NoWarmStart = False,
    device: options.Device = "cpu",
    soft_above: options.SoftAbove = None,
    style: options.StyleOption = Style.TINT,
    peaking_over: options.PeakingOver = Backdrop.COLOUR,
    peaking_colour: options.PeakingColour = Colour.RED,
    sensitivity: options.Sensitivity = 0.5,
    invert: options.Invert = False,
    feather: options.Feather = 0,
    grow: options.Grow = 0,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> None:
    """Track the focus through a clip.

    With no output named, writes NAME.mask.mp4, NAME.overlay.mp4 and NAME.focus.jsonl into the current folder.
    """
    from focustrack.analysis.tracker import Tracker
    from focustrack.media.location import locate
    from focustrack.outputs.writer import Outputs
    from focustrack.render.matte import Matte
    from focustrack.render.views import Look

    location = locate(source, parse_rate(fps) if fps else None)
    asked = {"mask": mask, "overlay": overlay, "cutout": cutout, "data": data, "report": report, "markers": markers}
    named = [(kind, path) for kind, paths in asked.items() for path in paths or ()]
    look = Look(style, peaking_over, peaking_colour, sensitivity)
    outputs = Outputs(named or Outputs.usual(location.stem), look, Matte(grow, feather, invert))
    tracker = Tracker(method, warm_start=not no_warm_start, device=device, soft_above=soft_above)
    run_and_sum_up(location, tracker, outputs, quiet, start=start, end=end, overwrite=overwrite, timeout=timeout)


def run_and_sum_up(location: "Location", tracker: "Tracker", outputs: "Outputs", quiet: bool, **settings: Any) -> None:
    from focustrack.jobs.run import process_clip

    with stop_on_signal() as stop, progress_bar("frames", quiet) as progress:
        outcome = process_clip(location, tracker, outputs, stop=stop, progress=progress, **settings)
    if not quiet:
        states = ", ".join(f"{n / outcome.frames:.0%} {state}" for state, n in outcome.states.most_common())
        pace = f"{outcome.seconds:.1f} s, {outcome.frames / outcome.seconds:.0f} fps"
        say(f"{location.label}: {count(outcome.frames, 'frame')} in {count(outcome.shots, 'shot')} ({pace}); {states}")
        if outcome.findings:
            kinds = [event.kind for event in outcome.findings.events]
            say(f"Found {count(kinds.count('soft'), 'soft span')} and {count(kinds.count('rack'), 'focus pull')}")
        if files := [str(outcome.set_aside.get(path, path)) for _, path in outputs.named if path != Path("-")]:
            say(f"Wrote {', '.join(files)}")
    if outcome.interrupted:
        raise interruption(count(outcome.frames, "frame"), outcome.set_aside)
    if outcome.damage:
        raise outcome.damage
