"""A folder of clips to reports, an index page and a summary."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import filelock

from focustrack.analysis.tracker import Tracker
from focustrack.common.errors import RefusedError, reason
from focustrack.common.settings import Settings
from focustrack.common.threads import usable_cores
from focustrack.jobs.batch.card_run import CardRun, Checked, Runner
from focustrack.jobs.batch.clip_job import INDEX, ClipJob
from focustrack.jobs.batch.cluster import open_cluster
from focustrack.jobs.batch.footage import survey
from focustrack.jobs.batch.ledger import LEDGER, SUMMARY, Ledger
from focustrack.jobs.batch.records import REPORTS
from focustrack.jobs.batch.workers import run_locally
from focustrack.media.writing.staging import new_folder
from focustrack.methods import fetch_weights

LOCK = ".focustrack-lock"


def check_folder(
    folder: str | os.PathLike[str],
    out: str | os.PathLike[str],
    settings: Settings | None = None,
    stop: threading.Event | None = None,
    *,
    masks: bool = False,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    timeout: float = 20,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Checked:
    """What `focustrack batch` does. Setting `stop` ends it early, with a true index and summary."""
    folder, out, settings, stop = Path(folder), Path(out), settings or Settings(), stop or threading.Event()
    if not folder.is_dir():
        raise RefusedError(f"{folder} is not a folder")
    fetch_weights(settings, stop)
    Tracker(settings)  # a bad setting is refused here, not once for each clip
    folder, out = folder.resolve(), out.resolve()
    _check_out(folder, out, overwrite)
    footage = survey(folder, out / REPORTS if folder.is_relative_to(out) else out, stop)
    if not footage.clips:
        stills = (
            f", only stills such as {footage.stills[0]}; `focustrack segment` takes those" if footage.stills else ""
        )
        raise RefusedError(f"{folder} holds no video files{stills}")
    with ExitStack() as stack:
        stack.enter_context(new_folder(out))
        run: Runner = partial(run_locally, ClipJob.check, workers=workers or usable_cores(), stop=stop)
        if scheduler:
            a_clip = [found.files[0] for found in footage.clips.values() if found.files][:1]
            run = stack.enter_context(open_cluster(scheduler, timeout, [folder, *a_clip, out], stop)).run
        stack.enter_context(_locked(out))
        return CardRun(footage, Ledger(out), stop).check(settings, masks, overwrite, run, progress)


def _check_out(folder: Path, out: Path, overwrite: bool) -> None:
    reports = (out / REPORTS).resolve()
    if out.is_relative_to(folder) or reports.is_relative_to(folder) or folder.is_relative_to(reports):
        raise RefusedError(f"{out} would put files into the footage folder; choose a folder outside it")
    present = [out / name for name in (INDEX, SUMMARY, REPORTS) if os.path.exists(out / name)]
    if present and not overwrite and not (out / LEDGER).exists():
        raise RefusedError(f"{present[0]} exists and is not from a batch; use --overwrite to replace it")


@contextmanager
def _locked(out: Path) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(filelock.FileLock(out / LOCK, timeout=0))
            (out / LEDGER).touch()
        except filelock.Timeout:
            raise RefusedError(f"another batch is writing into {out}; run this one when it has finished") from None
        except OSError as error:
            raise RefusedError(f"cannot write into {out}: {reason(error)}") from None
        yield
