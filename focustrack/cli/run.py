"""`focustrack run`."""

import inspect
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

from focustrack.cli import options
from focustrack.cli.console import count, interruption, progress_bar, say
from focustrack.common.choices import Backdrop, Colour, Method, Quality, Style
from focustrack.common.settings import Settings
from focustrack.outputs import KINDS, Kind, usual_names

if TYPE_CHECKING:
    from focustrack import Video, Writer


def _output_option(name: str, kind: Kind) -> inspect.Parameter:
    *others, last = (suffix.replace(".png", "name_%04d.png") for suffix in kind.suffixes)
    about = f"{kind.about}: {', '.join(others)}{' or ' if others else ''}{last}."
    annotation = Annotated[list[Path] | None, Option(metavar="FILE", help=about)]
    return inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=None, annotation=annotation)


def _with_output_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer an option for each kind of output, in place of `**outputs`."""
    context, source, *others, _ = inspect.signature(command).parameters.values()
    outputs = [_output_option(name, kind) for name, kind in KINDS.items()]
    command.__signature__ = inspect.Signature([context, source, *outputs, *others])  # type: ignore[attr-defined]
    return command


@_with_output_options
def run(
    context: Context,
    source: Annotated[str, Argument(metavar="INPUT", help="A video, shot_%04d.png, a stream URL, or - for a pipe.")],
    start: Annotated[str | None, Option(metavar="TIME", help="The first frame, in seconds or timecode.")] = None,
    end: Annotated[str | None, Option(metavar="TIME", help="Stop before this frame.")] = None,
    fps: Annotated[str | None, Option(metavar="RATE", help="The rate of an image sequence.  [default: 24]")] = None,
    timeout: Annotated[float, Option(min=0.1, max=3600, metavar="SECONDS", help="Wait this long for a stream.")] = 10,
    method: options.MethodOption = Method.GUIDED,
    quality: options.QualityOption = Quality.FAST,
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
    hard_cutout: options.HardCutout = False,
    hold: Annotated[float, Option(metavar="SECONDS", help="Keep the mask this long when the focus is lost.")] = 0,
    aspect: Annotated[str, Option(metavar="W:H", help="The shape of --reframe.")] = "9:16",
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
    **outputs: Any,
) -> None:
    """Track the focus through a clip.

    With no output named, writes NAME.mask.mp4, NAME.overlay.mp4 and NAME.focus.jsonl into the current folder.
    """
    from focustrack import Video, Writer

    settings = Settings(method, not no_warm_start, device, soft_above, quality=quality, hold=hold)
    named = {name: paths for name, paths in outputs.items() if paths}
    look = {"style": style, "backdrop": peaking_over, "colour": peaking_colour, "sensitivity": sensitivity}
    shape = {"grow": grow, "feather": feather, "invert": invert, "hard_cutout": hard_cutout, "aspect": aspect}
    sound = any(KINDS[name].sound for name in named or usual_names(""))
    with Video(source, start=start, end=end, fps=fps, timeout=timeout, sound=sound, stop=context.obj) as video:
        keywords: dict[str, Any] = (named or usual_names(video.clip.location.stem)) | look | shape
        writer = Writer(video, overwrite=overwrite, **keywords)
        run_and_sum_up(video, writer, settings, quiet)


def run_and_sum_up(video: "Video", writer: "Writer", settings: Settings, quiet: bool) -> None:
    from focustrack.analysis.events.timeline import NAMES
    from focustrack.jobs.run import run_clip
    from focustrack.media.writing.staging import STANDARD_OUTPUT

    with progress_bar("frames", quiet) as progress:
        outcome = run_clip(video, writer, settings, progress)
    frames, set_aside = count(outcome.frames, "frame"), writer.staging.set_aside
    if not quiet:
        states = ", ".join(f"{n / outcome.frames:.0%} {state}" for state, n in outcome.states.most_common())
        pace = f"{outcome.seconds:.1f} s, {outcome.frames / outcome.seconds:.0f} fps"
        say(f"{video.clip.location.label}: {frames} in {count(outcome.shots, 'shot')} ({pace}); {states}")
        if (events := writer.events) is not None:
            kinds = Counter(event.kind for event in events)
            found = ", ".join(f"{NAMES[kind].lower()} ({number})" for kind, number in kinds.items()) or "no event"
            say(f"Found {found}. Verdict: {writer.verdict}")
        if files := [str(set_aside.get(path, path)) for _, path in writer.named if path != STANDARD_OUTPUT]:
            say(f"Wrote {', '.join(files)}")
    if writer.staging.interrupted:
        raise interruption(frames, set_aside)
    if outcome.damage:
        raise outcome.damage
