"""The files that describe all the cards in an output folder."""

import hashlib
import json
import time
from pathlib import Path

from focustrack.analysis.events.verdict import SPOILING, Verdict
from focustrack.jobs.batch.clip_job import INDEX
from focustrack.jobs.batch.exports import exports
from focustrack.jobs.batch.index import index_row, write_index
from focustrack.jobs.batch.ledger import LEDGER, SUMMARY, Entry, Ledger
from focustrack.jobs.batch.records import set_aside
from focustrack.jobs.batch.results import Result, take_of
from focustrack.media.writing.staging import Staging

SUMMARY_VERSION = 1
REST = 10  # times as long as writing took, so that it is a fixed share of a batch of any size


class Overview:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._due = ledger, 0.0
        self.behind = True

    def write_if_due(self) -> None:
        if self.behind and time.monotonic() >= self._due:
            self.write(running=True, exported=False)  # on Windows, a spreadsheet that shows one would end the batch

    def write(self, running: bool, exported: bool = True) -> None:
        began, ledger = time.monotonic(), self._ledger
        rows, clips = [], []
        for card in ledger.cards:
            for path, entry in card.clips.items():
                if entry.listed:
                    result, record = result_of(entry, ledger), ledger.records.get(entry.file)
                    result.pop("poster", None)
                    rows.append(index_row(result, card.name, record.names if record else frozenset()))
                    clips.append((result, Path(card.folders[-1], path) if card.folders else None))
        stills = [still for card in ledger.cards for still in card.stills]
        summary = {"version": SUMMARY_VERSION, "clips": [result for result, _ in clips]}
        names = list(dict.fromkeys(row["card"] for row in rows if row["card"]))
        with Staging(overwrite=True) as staging:
            if exported:
                self._export(exports(", ".join(names), [(clip[0], take_of(*clip)) for clip in clips]), staging)
            staging.file(ledger.out / LEDGER).write_text(ledger.dump())
            write_index(staging.file(ledger.out / INDEX), rows, names, stills, running)
            # Last, so that a program that waits on the summary finds the rest in place.
            text = json.dumps(summary | ({"stills": stills} if stills else {}), indent=1)
            staging.file(ledger.out / SUMMARY).write_text(text + "\n")
        self.behind, self._due = False, began + (1 + REST) * (time.monotonic() - began)

    def _export(self, contents: dict[str, bytes], staging: Staging) -> None:
        """A file that is not as a batch left it holds somebody's work, and is kept."""
        ledger = self._ledger
        for name, content in contents.items():
            path, digest = ledger.out / name, hashlib.sha256(content).hexdigest()
            if path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() not in (
                digest,
                ledger.exported.get(name),
            ):
                set_aside(ledger.out, [name])
            staging.file(path).write_bytes(content)
            ledger.exported[name] = digest


def result_of(entry: Entry, ledger: Ledger) -> Result:
    """Whatever is not a whole and current result has an `error`, so that no reader takes it for a good clip."""
    record = ledger.records.get(entry.file)
    result = dict(record.result) if record else {"file": entry.file, "error": None, "events": []}
    if entry.waiting:
        result |= {"error": f"{entry.file}: not checked yet", "checked": False}
    elif entry.problem:
        result["error"] = entry.problem
    if record and (entry.waiting or entry.problem):
        result |= {"error": f"{result['error']}; the results of an earlier run are kept", "earlier": True}
    if result["error"]:
        result["verdict"] = str(Verdict.UNKNOWN)
    elif "verdict" not in result:  # stored by a check that looked for fewer kinds of miss, so it vouches for nothing
        soft = result.get("soft_seconds", 0) >= SPOILING
        result |= {"verdict": str(Verdict.SOFT if soft else Verdict.UNKNOWN), "outdated": True}
    return result
