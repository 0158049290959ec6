"""Which input folders ("cards") an output folder holds, and what has become of each of their clips."""

import dataclasses
import json
import os
import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from focustrack.jobs.batch.clip_job import PRODUCTS
from focustrack.jobs.batch.companions import add_companions
from focustrack.jobs.batch.fingerprint import Fingerprint
from focustrack.jobs.batch.records import RECORD, REPORTS, Record
from focustrack.media.writing.staging import PREFIX

LEDGER = ".focustrack-batch"  # even when empty, it marks a folder as ours to resume
SUMMARY = "summary.json"


@dataclass
class Entry:
    file: str  # its name in the summary and under `reports/`, unique among all cards
    digest: str | None = None  # for want of one in a record
    times: dict[str, int] = field(default_factory=dict)  # its time of change in each folder that has held a copy
    problem: str | None = None  # why there is no record, or only one from an earlier run
    waiting: bool = False
    listed: bool = True  # False once it has been taken out of its folder; its files stay


@dataclass(eq=False)
class Card:
    name: str
    prefix: str = ""  # of its clips' names, where those would repeat another card's
    folders: list[str] = field(default_factory=list)  # where it has been seen whole, the latest last
    clips: dict[str, Entry] = field(default_factory=dict)  # by their paths within it
    stills: list[str] = field(default_factory=list)


class Ledger:
    """Only the holder of the output folder's lock may make one."""

    def __init__(self, out: Path) -> None:
        self.out = out
        self.records = _read_records(out / REPORTS)
        self.cards, self.exported = _read_ledger(out / LEDGER)  # the latter: digests of files, by name
        self._adopt(_read_summary(out / SUMMARY) if not self.cards else {})
        for card in self.cards:  # a clip whose results the user has deleted is forgotten
            card.clips = {path: e for path, e in card.clips.items() if e.file in self.records or e.problem or e.waiting}

    def dump(self) -> str:
        cards = [dataclasses.asdict(card) for card in self.cards]
        return json.dumps({"version": 1, "cards": cards, "exported": self.exported})

    def fingerprint(self, entry: Entry) -> Fingerprint | None:
        """Of the footage that the entry's results were made from."""
        if not (record := self.records.get(entry.file)):
            return None
        return dataclasses.replace(record.fingerprint, digest=record.fingerprint.digest or entry.digest)

    def _adopt(self, summarised: dict[str, str | None]) -> None:
        """Take in results that the ledger does not know. Those of one summary, card or folder belong together."""
        known = {entry.file for card in self.cards for entry in card.clips.values()}
        groups: dict[object, Card] = {}
        for file in [*summarised, *sorted(self.records.keys() - summarised.keys() - known)]:
            source = record.source if (record := self.records.get(file)) else {}
            folder = source.get("folder") or _folder_in_markers(self.out / REPORTS / file, file)
            beside = (key for key, card in groups.items() if folder in card.folders)
            key = source.get("card", SUMMARY if file in summarised else next(beside, folder))
            card = groups.setdefault(key, Card(""))
            times = {folder: record.fingerprint.modified} if folder and record else {}
            card.clips[source.get("path", file)] = Entry(
                file, times=times, problem=None if record else summarised[file]
            )
            if folder and folder not in card.folders:
                card.name = Path(folder).name
                card.folders.append(folder)
        self.cards += groups.values()


def _read_records(reports: Path) -> dict[str, Record]:
    """Also clears away what a killed run left."""
    records = {}
    for parent, folders, names in os.walk(reports):
        for leftover in [name for name in folders if name.startswith(PREFIX)]:
            folders.remove(leftover)
            shutil.rmtree(Path(parent, leftover), ignore_errors=True)
        if RECORD in names and (record := Record.read(Path(parent))):
            completed = dataclasses.replace(record, names=add_companions(Path(parent), record.result, record.names))
            records[Path(parent).relative_to(reports).as_posix()] = completed
    return records


def _read_ledger(path: Path) -> tuple[list[Card], dict[str, str]]:
    with suppress(FileNotFoundError, ValueError, LookupError, TypeError):
        stored = json.loads(path.read_bytes())
        cards = [
            Card(**card | {"clips": {path: Entry(**entry) for path, entry in card["clips"].items()}})
            for card in stored["cards"]
        ]
        return cards, dict(stored.get("exported", {}))
    return [], {}


def _read_summary(path: Path) -> dict[str, str | None]:
    with suppress(OSError, ValueError, LookupError, TypeError):
        errors = {clip["file"]: clip["error"] for clip in json.loads(path.read_bytes())["clips"]}
        return {file: error for file, error in errors.items() if not {"/", ".."} & set(PurePosixPath(file).parts)}
    return {}


def _folder_in_markers(results: Path, file: str) -> str | None:
    """A record without `source` does not say where its clip was, but the markers beside it do."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        clip = json.loads((results / PRODUCTS["otio"]).read_bytes())["tracks"]["children"][0]["children"][0]
        path = unquote(urlsplit(clip["media_references"]["DEFAULT_MEDIA"]["target_url"]).path, errors="surrogateescape")
        if path.endswith(f"/{file}"):
            return str(Path(path.removesuffix(file).removeprefix("/" if os.name == "nt" else "")))
    return None
