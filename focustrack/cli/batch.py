"""`focustrack batch`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option

from focustrack.cli import options
from focustrack.cli.console import count, progress_bar, say
from focustrack.common.choices import Method, Quality
from focustrack.common.settings import Settings

MOST_STILLS = 10  # that are named in the message


def batch(
    context: Context,
    folder: Annotated[Path, Argument(metavar="DIR", help="The footage. Nothing is written into it.")],
    out: Annotated[
        Path, Option(metavar="DIR", help="Where the reports go. Earlier batches there are resumed or kept.")
    ],
    masks: Annotated[bool, Option("--masks", help="Also write a mask video for each clip.")] = False,
    workers: Annotated[int | None, Option(min=1, help="Local processes.  [default: one a core]")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.")] = None,
    timeout: Annotated[
        int, Option(min=1, metavar="SECONDS", help="How long a Dask cluster may be without workers.")
    ] = 20,
    method: options.MethodOption = Method.GUIDED,
    quality: options.QualityOption = Quality.FAST,
    no_warm_start: options.NoWarmStart = False,
    device: options.Device = "cpu",
    soft_above: options.SoftAbove = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Check every clip again.")] = False,
    quiet: options.Quiet = False,
) -> None:
    """Check every clip under a folder for lost focus."""
    from focustrack import check_folder

    settings = Settings(method, not no_warm_start, device, soft_above, quality=quality)
    with progress_bar("clips", quiet) as progress:
        checked = check_folder(
            folder,
            out,
            settings,
            context.obj,
            masks=masks,
            overwrite=overwrite,
            workers=workers,
            scheduler=scheduler,
            timeout=timeout,
            progress=progress,
        )
    results, index = checked.results, out / "index.html"
    errors = [result["error"] for result in results if result["error"] and result.get("checked", True)]
    for error in errors:
        say(f"focustrack: {error}")
    if stills := checked.stills:
        more = f" and {len(stills) - MOST_STILLS} more, listed in the index" if len(stills) > MOST_STILLS else ""
        names = ", ".join(stills[:MOST_STILLS]) + more
        say(f"focustrack: left out {count(len(stills), 'still')} (for photos there is `focustrack segment`): {names}")
    if outdated := sum("outdated" in result for result in results):
        say(f"focustrack: an older version checked {count(outdated, 'clip')}; use --overwrite for whole verdicts")
    if checked.left:
        say(f"Stopped with {checked.left} of {count(len(results), 'clip')} left; run it again to go on. Open {index}")
        raise Exit(130)
    if not quiet:
        verdicts = Counter(result["verdict"] for result in results)
        tally = ", ".join(f"{number} {verdict}" for verdict, number in verdicts.most_common())
        earlier = f" ({checked.reused} done earlier)" if checked.reused else ""
        beside = f", listed under {checked.prefix}/ beside others of the same names" if checked.prefix else ""
        say(f"Checked {count(len(results), 'clip')}{earlier}{beside}; {tally}. Open {index}")
    raise Exit(3 if errors else 0)
