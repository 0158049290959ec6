"""`focustrack segment`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option

from focustrack.cli import options
from focustrack.cli.console import count, interruption, progress_bar, say
from focustrack.common.choices import Method, Quality
from focustrack.common.errors import RefusedError
from focustrack.common.settings import Settings
from focustrack.common.threads import unless_stopped


def segment(
    context: Context,
    paths: Annotated[list[str], Argument(metavar="PATH...", help="Photos, or folders of them.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where each mask goes, as NAME.png.")],
    data: Annotated[Path | None, Option(metavar="FILE", help="Figures for each photo: .jsonl, .csv or -.")] = None,
    matte: Annotated[bool, Option("--matte", help="Also save the mask with soft edges as NAME.matte.png.")] = False,
    cutout: Annotated[bool, Option("--cutout", help="Also save the photo with alpha as NAME.cutout.png.")] = False,
    stages: Annotated[bool, Option("--stages", help="Also save the method's steps as NAME.stages.png.")] = False,
    method: options.MethodOption = Method.GUIDED,
    quality: options.QualityOption = Quality.FAST,
    no_warm_start: Annotated[bool, Option("--no-warm-start", help="Photos always start cold.", hidden=True)] = False,
    device: options.Device = "cpu",
    soft_above: options.SoftAbove = None,
    invert: options.Invert = False,
    feather: options.Feather = 0,
    grow: options.Grow = 0,
    hard_cutout: options.HardCutout = False,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> None:
    """Write the focus masks of photos."""
    from focustrack.jobs.segment import PhotoJob
    from focustrack.media.photos.listing import list_photos
    from focustrack.outputs.own_masks import without_masks
    from focustrack.render.shaping import Shaping

    found = unless_stopped(lambda: without_masks(list_photos(paths), out), context.obj)
    for line in (*found.notes, *(f"focustrack: {problem}" for problem in found.problems.values())):
        say(line)
    photos = found.photos
    if not photos:
        raise Exit(2) if found.problems else RefusedError(f"no photos in {', '.join(paths)}")
    settings, stop = Settings(method, device=device, soft_above=soft_above, quality=quality), context.obj
    extras = [name for name, wanted in (("matte", matte), ("cutout", cutout), ("stages", stages)) if wanted]
    shaping = Shaping(grow, feather, invert, hard_cutout)
    job = PhotoJob(photos, out, settings, data, extras, overwrite, shaping, list(found.problems))
    written, failed = 0, len(found.problems)
    with progress_bar("photos", quiet) as progress:
        for photo, result in job.run(stop):
            if isinstance(result, Path):
                written += 1
                if result.stem != Path(photo).stem and not quiet:
                    say(f"{photo} shares its name with another photo; its mask is {result}")
            else:
                failed += 1
                say(f"focustrack: {result}")
            progress(written + failed, len(photos) + len(found.problems))
    if written and not quiet:
        say(f"Wrote {count(written, 'mask')} into {out}" + (f"; {failed} failed" if failed else ""))
    if stop.is_set():
        raise interruption(count(written, "photo"), job.set_aside)
    raise Exit(0 if not failed else 3 if written else 2)
