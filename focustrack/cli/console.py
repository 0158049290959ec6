"""Messages, progress and Ctrl-C. Everything here goes to standard error."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from focustrack.common.errors import StoppedError


def say(message: str, raw: bool = False) -> None:
    """One line. A file name can hold line breaks and terminal codes, so those are spelt out."""
    shown = message if raw else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in message)
    with suppress(OSError):  # the terminal may have been closed
        print(shown, file=sys.stderr, flush=True)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")


def interruption(progress: str, set_aside: dict[Path, Path]) -> StoppedError:
    kept = "".join(f"; {name} is unchanged, and this run's is {new}" for name, new in set_aside.items())
    return StoppedError(f"interrupted; the outputs end after {progress}{kept}")


@contextmanager
def progress_bar(unit: str, quiet: bool) -> Iterator[Callable[[int, int | None], None]]:
    """Gives a function of the number done and the number expected. Draws only on a terminal."""
    if quiet or not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich import console, progress

    columns = (
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn(f"{unit}, {{task.fields[rate]:.1f}} a second,"),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
    )
    bar = progress.Progress(*columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False)
    bar.start()
    try:
        task = bar.add_task("", total=None, rate=0.0)
        yield lambda done, total: bar.update(
            task, completed=done, total=total and max(total, done), rate=done / (bar.tasks[0].elapsed or 1)
        )
    finally:
        with suppress(OSError):
            bar.stop()


def _ending_signals() -> list[signal.Signals]:
    """Ctrl-C, a request to end, and the closing of the terminal, unless `nohup` has turned that off."""
    others = (signal.Signals[name] for name in ("SIGHUP", "SIGBREAK") if hasattr(signal, name))
    return [signal.SIGINT, signal.SIGTERM, *(s for s in others if signal.getsignal(s) is not signal.SIG_IGN)]


@contextmanager
def stop_on_signal() -> Iterator[threading.Event]:
    """The ending signals only set the event, so that each command can finish its outputs."""
    asked = threading.Event()

    def ask(*_: object) -> None:
        # Not set from here: the interrupted thread may be holding the event's own lock.
        threading.Thread(target=asked.set).start()

    earlier = {number: signal.signal(number, ask) for number in _ending_signals()}
    try:
        yield asked
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
