"""The `focustrack` command. Each subcommand imports what it needs only when it runs."""

import gc
import os
import sys
import threading

import typer

from focustrack.cli import batch, demo, evaluate, live, run, segment
from focustrack.cli.console import say, stop_on_signal
from focustrack.common.errors import FocustrackError, reason


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"focustrack {version('focustrack')}")
        raise typer.Exit


def _options(
    version: bool = typer.Option(False, "--version", callback=_show_version, help="Show the version."),
) -> None:
    # The work is already spread over threads; the libraries' own pools would only fight them.
    for pool in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(pool, "1")


def _app() -> typer.Typer:
    app = typer.Typer(
        help="Find what is in focus in video and follow it over time.",
        callback=_options,
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for command in (run.run, live.live, live.cameras, segment.segment, batch.batch, evaluate.evaluate, demo.demo):
        app.command()(command)
    return app


def run_command() -> int:
    """Run the command line, and turn every way of ending into an exit status."""
    try:
        with stop_on_signal() as stop:  # each command finds the event as its context's `obj`
            status = _app()(standalone_mode=False, obj=stop) or 0
    except typer.TyperException as error:
        wrong_usage = error.format_message()
        say(wrong_usage if len(sys.argv) < 2 else f"focustrack: {' '.join(wrong_usage.split())}", raw=True)
        status = 2
    except FocustrackError as error:
        say(f"focustrack: {error}")
        status = error.exit_status
    except Exception as error:
        if os.environ.get("FOCUSTRACK_DEBUG"):
            raise
        say(f"focustrack: failed: {reason(error)}")
        status = 1
    return status


def main() -> None:
    status = run_command()
    gc.freeze()  # so that the exit does not walk them all
    try:
        sys.stdout.flush()
    except OSError:
        os._exit(status or 1)
    # Outputs are closed by now. A thread may still be blocked on a dead stream, so none is waited for.
    if status == 1 or any(thread.daemon for thread in threading.enumerate()):
        os._exit(status)
    sys.exit(status)
