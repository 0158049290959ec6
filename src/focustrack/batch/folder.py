"""A folder of clips to an index page and a summary."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from focustrack.batch.clip_job import REPORTS, ClipJob, Result, Settings
from focustrack.batch.workers import run_locally, run_on_dask
from focustrack.errors import RefusedError
from focustrack.review.pages import write_page
from focustrack.sources.folders import media_files
from focustrack.threads import usable_cores
from focustrack.writers.staging import Staging, new_folder

SUMMARY_VERSION = 1
SIGN = ".focustrack-batch"  # marks a folder as ours to resume
VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".qt", ".mkv", ".webm", ".avi", ".mxf", ".ts", ".mts", ".m2ts", ".m2t", ".mpg"),
    *(".mpeg", ".vob", ".wmv", ".flv", ".3gp", ".ogv", ".dv", ".ivf", ".y4m", ".gif"),
    *(".r3d", ".braw", ".crm", ".nev"),  # camera RAW is listed with its refusal, not passed over in silence
}


def check_folder(
    folder: Path,
    out: Path,
    settings: Settings,
    *,
    masks: bool = False,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> tuple[list[Result], int]:
    """The result for every clip, and how many of them an earlier run had finished."""
    if not folder.is_dir():
        raise RefusedError(f"{folder} is not a folder")
    settings.tracker()  # a bad setting is refused here, not once for each clip
    folder, out = folder.resolve(), out.resolve()
    _check_out(folder, out, overwrite)
    clips = media_files(folder, VIDEO_SUFFIXES)
    if not clips:
        raise RefusedError(f"{folder} holds no video files")
    jobs = [ClipJob(clip, clip.relative_to(folder).as_posix(), out, settings, masks) for clip in clips]
    results = {job.file: result for job in jobs if not overwrite and (result := job.earlier_result())}
    reused, waiting = len(results), [job for job in jobs if job.file not in results]
    progress(reused, len(jobs))
    with new_folder(out):
        pending = run_on_dask(waiting, scheduler) if scheduler else run_locally(waiting, workers or usable_cores())
        (out / SIGN).touch()
        try:
            for result in pending:
                results[result["file"]] = result
                progress(len(results), len(jobs))
        except RefusedError:
            if not (out / REPORTS).exists():
                (out / SIGN).unlink()
            raise
        _write_overview(folder, out, jobs, results)
    return [results[job.file] for job in jobs], reused


def _check_out(folder: Path, out: Path, overwrite: bool) -> None:
    reports = (out / REPORTS).resolve()
    if out.is_relative_to(folder) or reports.is_relative_to(folder) or folder.is_relative_to(reports):
        raise RefusedError(f"{out} would put files into the footage folder; choose a folder outside it")
    if not overwrite and not (out / SIGN).exists():
        for name in ("index.html", "summary.json", REPORTS):
            if (out / name).exists():
                raise RefusedError(f"{out / name} exists and is not from a batch; use --overwrite to replace it")


def _write_overview(folder: Path, out: Path, jobs: list[ClipJob], results: dict[str, Result]) -> None:
    blank = {"seconds": 0, "soft_seconds": 0, "blur": None, "poster": None}
    rows = []
    for job in jobs:
        links = {kind: quote(os.fsencode(path)) for kind, path in job.products.items()}
        rows.append({**blank, **results[job.file], "links": links if "poster" in results[job.file] else {}})
    rows.sort(key=lambda row: (-row["soft_seconds"] / (row["seconds"] or 1), not row["error"], -(row["blur"] or 0)))
    clips = [{key: value for key, value in results[job.file].items() if key != "poster"} for job in jobs]
    with Staging(overwrite=True) as staging:
        summary = json.dumps({"version": SUMMARY_VERSION, "clips": clips}, indent=1)
        staging.file(out / "summary.json").write_text(summary + "\n")
        write_page("index.html", staging.file(out / "index.html"), name=folder.name, clips=rows)
