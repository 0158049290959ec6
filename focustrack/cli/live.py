"""`focustrack live` and `focustrack cameras`."""

import re
import threading
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from focustrack.cli import options
from focustrack.cli.console import say
from focustrack.common.choices import Backdrop, Colour, Method, Style
from focustrack.common.errors import RefusedError, StoppedError
from focustrack.common.settings import Settings
from focustrack.picture.timecode import parse_rate


def _parse_size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"([1-9]\d{1,3})[xX]([1-9]\d{1,3})", text)):
        raise RefusedError(f"--size {text}: give the width and height, as in 1280x720")
    return int(match[1]), int(match[2])


def live(
    context: Context,
    source: Annotated[str | None, Argument(help="A camera's index or name, a stream URL or a file.")] = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes a free one.")] = 0,
    host: Annotated[str, Option(help="Listen here. Anything but loopback lets other machines in.")] = "127.0.0.1",
    token_file: Annotated[
        Path | None, Option(metavar="FILE", help="Keep the address's token here, for later starts. Give --port too.")
    ] = None,
    no_open: Annotated[bool, Option("--no-open", help="Do not open a browser.")] = False,
    loop: Annotated[bool, Option("--loop", help="Play a file again when it ends.")] = False,
    size: Annotated[str | None, Option(metavar="WxH", help="Ask the camera for this.  [default: 1280x720]")] = None,
    fps: Annotated[str | None, Option(metavar="RATE", help="Ask the camera for this.  [default: 30]")] = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where recordings and snapshots go.")] = Path(),
    method: options.MethodOption = Method.GUIDED,
    no_warm_start: options.NoWarmStart = False,
    device: options.Device = "cpu",
    soft_above: options.SoftAbove = None,
    style: options.StyleOption = Style.TINT,
    peaking_over: options.PeakingOver = Backdrop.COLOUR,
    peaking_colour: options.PeakingColour = Colour.RED,
    sensitivity: options.Sensitivity = 0.5,
    overwrite: options.UnusedOverwrite = False,
    quiet: options.Quiet = False,
) -> None:
    """Show a camera, stream or file as a focus monitor in the browser."""
    import webbrowser

    from focustrack.live.feed import Feed, opener
    from focustrack.live.monitor import Monitor
    from focustrack.live.recording import Recorder
    from focustrack.live.server import Server
    from focustrack.live.tokens import kept_token
    from focustrack.media.writing.staging import new_folder
    from focustrack.render.views import Look

    settings, look = (
        Settings(method, not no_warm_start, device, soft_above),
        Look(style, peaking_over, peaking_colour, sensitivity),
    )
    try:
        feed = Feed(
            opener(source, _parse_size(size) if size else None, parse_rate(fps) if fps else None), loop, context.obj
        )
    except StoppedError:  # Ctrl-C is how the monitor is meant to end
        return
    monitor = Monitor(feed, settings, look, Recorder(out, None if quiet else say), context.obj)
    with new_folder(out), Server(monitor, host, port, kept_token(token_file) if token_file else None) as server:
        print(server.url, flush=True)
        if not quiet:
            say(f"Watching {feed.label} at {feed.mode}. Ctrl-C stops.")
        if token_file and not port:
            say("The token is kept, but the port is new on each start. Give --port to keep the whole address.")
        if not no_open:
            threading.Thread(target=webbrowser.open, args=(server.url_for_once(),), daemon=True).start()
        while not monitor.stopped.wait(0.2):
            pass
    if monitor.failure:
        raise monitor.failure


def cameras() -> None:
    """List the cameras."""
    from focustrack.media.cameras.camera import list_cameras, no_camera_advice

    found = list_cameras()
    for camera in found:
        print(f"{camera.index}  {camera.name}  ({camera.device})")
    if not found:
        say(no_camera_advice())
