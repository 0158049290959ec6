"""`focustrack batch`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from focustrack.choices import Method
from focustrack.cli import options
from focustrack.cli.console import count, progress_bar, say


def batch(
    folder: Annotated[Path, Argument(metavar="DIR", help="The footage. Nothing is written into it.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where the reports go. An earlier batch there is resumed.")],
    masks: Annotated[bool, Option("--masks", help="Also write a mask video for each clip.")] = False,
    workers: Annotated[int | None, Option(min=1, help="Local processes.  [default: one a core]")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.")] = None,
    method: options.MethodOption = Method.GUIDED,
    no_warm_start: options.NoWarmStart = False,
    device: options.Device = "cpu",
    soft_above: options.SoftAbove = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Check every clip again.")] = False,
    quiet: options.Quiet = False,
) -> None:
    """Check every clip under a folder for lost focus."""
    from focustrack.batch.clip_job import Settings
    from focustrack.batch.folder import check_folder

    settings = Settings(str(method), not no_warm_start, soft_above, device)
    with progress_bar("clips", quiet) as progress:
        results, reused = check_folder(
            folder,
            out,
            settings,
            masks=masks,
            overwrite=overwrite,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    errors = [result["error"] for result in results if result["error"]]
    for error in errors:
        say(f"focustrack: {error}")
    if not quiet:
        soft = sum(bool(result.get("soft_seconds")) for result in results)
        earlier = f" ({reused} done earlier)" if reused else ""
        say(f"Checked {count(len(results), 'clip')}{earlier}; {soft} with soft spans. Open {out / 'index.html'}")
    raise Exit(3 if errors else 0)
