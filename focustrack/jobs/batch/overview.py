"""The index page and the summary, of all the cards in an output folder."""

import json
import os
import time
from urllib.parse import quote

from focustrack.analysis.events.verdict import SPOILING, Verdict
from focustrack.jobs.batch.clip_job import PRODUCTS, Result
from focustrack.jobs.batch.ledger import LEDGER, SUMMARY, Entry, Ledger
from focustrack.jobs.batch.records import REPORTS
from focustrack.media.writing.staging import Staging
from focustrack.outputs.pages import write_page

INDEX = "index.html"
SUMMARY_VERSION = 1
REST = 10  # times as long as writing took, so that it is a fixed share of a batch of any size
_BLANK = {
    "seconds": 0,
    "soft_seconds": 0,
    "blur": None,
    "poster": None,
    "checked": True,
    "earlier": False,
    "outdated": False,
}


class Overview:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._due = ledger, 0.0
        self.behind = True

    def write_if_due(self) -> None:
        if self.behind and time.monotonic() >= self._due:
            self.write()

    def write(self) -> None:
        began, ledger = time.monotonic(), self._ledger
        listed = [(card, entry) for card in ledger.cards for entry in card.clips.values() if entry.listed]
        results = [result_of(entry, ledger) for _, entry in listed]
        rows = [
            {**_BLANK, **result, "card": card.name, **self._links(entry)}
            for (card, entry), result in zip(listed, results, strict=True)
        ]
        rows.sort(key=lambda row: (-row["soft_seconds"] / (row["seconds"] or 1), not row["error"], -(row["blur"] or 0)))
        rows.sort(key=lambda row: list(Verdict).index(row["verdict"]))
        stills = [still for card in ledger.cards for still in card.stills]
        clips = [{key: value for key, value in result.items() if key != "poster"} for result in results]
        summary = {"version": SUMMARY_VERSION, "clips": clips} | ({"stills": stills} if stills else {})
        names = list(dict.fromkeys(card.name for card, _ in listed if card.name))
        with Staging(overwrite=True) as staging:
            staging.file(ledger.out / LEDGER).write_text(ledger.dump())
            staging.file(ledger.out / SUMMARY).write_text(json.dumps(summary, indent=1) + "\n")
            write_page(INDEX, staging.file(ledger.out / INDEX), names=names, clips=rows, stills=stills)
        self.behind, self._due = False, began + (1 + REST) * (time.monotonic() - began)

    def _links(self, entry: Entry) -> dict[str, object]:
        names = record.names if (record := self._ledger.records.get(entry.file)) else frozenset()
        folder = quote(os.fsencode(f"{REPORTS}/{entry.file}"))
        return {
            "links": {kind: f"{folder}/{name}" for kind, name in PRODUCTS.items() if name in names},
            "replaced": [f"{folder}/{quote(name)}" for name in sorted(names) if name.startswith("report.earlier-")],
        }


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
