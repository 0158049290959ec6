"""One run over one card: what has to be checked, and storing the results as they come."""

import shutil
import threading
import uuid
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass

from focustrack.common.errors import StoppedError, reason
from focustrack.common.settings import Settings
from focustrack.jobs.batch.clip_job import PRODUCTS, ClipJob
from focustrack.jobs.batch.footage import Footage, Found
from focustrack.jobs.batch.ledger import Ledger
from focustrack.jobs.batch.matching import enter, is_unchanged
from focustrack.jobs.batch.overview import Overview, result_of
from focustrack.jobs.batch.records import REPORTS, publish
from focustrack.jobs.batch.results import Result
from focustrack.jobs.batch.workers import Finished
from focustrack.media.writing.staging import PREFIX

Runner = Callable[[list[ClipJob]], Finished[ClipJob, Result]]
UNREADABLE = Found((), problem=": can no longer be read")


@dataclass
class Checked:
    results: list[Result]  # of this card's clips
    reused: int  # how many of them an earlier run had finished
    left: int  # how many were not reached
    stills: list[str]
    prefix: str  # of their names in the summary, where they stand beside others of the same names


class CardRun:
    def __init__(self, footage: Footage, ledger: Ledger, stop: threading.Event) -> None:
        self._footage, self._ledger, self._folder = footage, ledger, str(footage.folder)
        self._card = enter(footage, ledger, stop)
        self._workshop = ledger.out / REPORTS / f"{PREFIX}{uuid.uuid4().hex[:8]}"
        self._clips = {path: UNREADABLE for path in self._card.clips if footage.obscures(path)} | footage.clips

    def check(
        self, settings: Settings, masks: bool, overwrite: bool, run: Runner, progress: Callable[[int, int], None]
    ) -> Checked:
        entries = [self._card.clips[path] for path in self._clips]
        jobs = [job for path in self._clips if (job := self._plan(path, settings, masks, overwrite))]
        reused = sum(not entry.problem for entry in entries) - len(jobs)
        overview, left = Overview(self._ledger), len(jobs)
        if jobs:
            overview.write(running=True)
        try:
            with suppress(StoppedError), closing(run(jobs)) as finishing:
                for finished in finishing:
                    if finished:
                        self._store(*finished)
                        overview.behind, left = True, left - 1
                    overview.write_if_due()
                    progress(len(entries) - left, len(entries))
        finally:
            shutil.rmtree(self._workshop, ignore_errors=True)
            overview.write(running=False)
        results = [result_of(entry, self._ledger) for entry in entries]
        return Checked(results, reused, left, self._footage.stills, self._card.prefix)

    def _plan(self, path: str, settings: Settings, masks: bool, overwrite: bool) -> ClipJob | None:
        entry, found = self._card.clips[path], self._clips[path]
        record = self._ledger.records.get(entry.file)
        entry.listed, entry.waiting, entry.problem = True, False, found.problem and entry.file + found.problem
        if found.fingerprint and not record:
            entry.digest = found.fingerprint.digest
        if found.problem or not found.fingerprint:
            return None
        unchanged = is_unchanged(entry, found.fingerprint, self._folder, self._ledger)
        entry.waiting = not (record and unchanged and record.answers(settings, masks))
        if not entry.waiting and not overwrite:
            return None
        # A mask that is there is made again with the rest, so that it is neither lost nor out of date.
        masks = masks or (self._ledger.out / REPORTS / entry.file / PRODUCTS["mask"]).exists()
        workshop = self._workshop / uuid.uuid4().hex[:12]
        return ClipJob(
            self._footage.folder / path, found.files, found.fingerprint, entry.file, workshop, settings, masks
        )

    def _store(self, job: ClipJob, result: Result | None) -> None:
        path = self._footage.name(job.source)
        entry, ledger = self._card.clips[path], self._ledger
        result = result or {"error": f"{job.file}: the process that was reading it crashed"}
        entry.waiting, entry.problem = False, None if "frames" in result else result["error"]
        if not entry.problem:
            then = ledger.fingerprint(entry)
            other_footage = then and not then.same_content(job.fingerprint)
            newly_damaged = then and result["error"] and not ledger.records[job.file].result["error"]
            source = {"card": ledger.cards.index(self._card), "folder": self._folder, "path": path}
            folder = ledger.out / REPORTS / job.file
            try:
                ledger.records[job.file] = publish(job, result, source, folder, bool(other_footage or newly_damaged))
                entry.times = {self._folder: job.fingerprint.modified}
            except OSError as error:
                entry.problem = f"{job.file}: its results cannot be stored in {folder} ({reason(error)})"
        shutil.rmtree(job.workshop, ignore_errors=True)
