"""Whether an input folder is a card that has been seen before, and what its clips are called.

Neither name nor path can tell: cards are swapped in one reader, and come back as copies elsewhere. Content decides,
and where it leaves doubt the folder is added as a new card, since that loses nothing.
"""

import itertools
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from focustrack.jobs.batch.fingerprint import Fingerprint
from focustrack.jobs.batch.footage import Footage
from focustrack.jobs.batch.ledger import Card, Entry, Ledger
from focustrack.jobs.batch.workers import map_locally
from focustrack.media.content import count_pictures


@dataclass
class _Likeness:
    card: Card
    here: bool  # the card has been seen at this path
    same: int = 0  # clips with the same name and content
    untouched: int = 0  # those whose time of change is the same too
    missing: int = 0  # clips with results that are not in the folder
    new: int = 0

    @property
    def certain(self) -> bool:
        return self.here and self.untouched > 0


def enter(footage: Footage, ledger: Ledger, stop: threading.Event) -> Card:
    """The folder's card, with an entry for each of its clips."""
    folder = str(footage.folder)
    likeness = _recognise(footage, ledger, stop)
    if not likeness:
        likeness = _Likeness(Card(footage.folder.name), here=True)
        ledger.cards.append(likeness.card)
    card = likeness.card
    for entry in (entry for other in ledger.cards if other is not card for entry in other.clips.values()):
        entry.times.pop(folder, None)  # if it comes back here, that is as a fresh copy
    if card.folders[-1:] == [folder]:
        for path in _absent(card, footage):
            if card.clips[path].file not in ledger.records:
                del card.clips[path]
            elif likeness.certain:
                card.clips[path].listed = False
    if not likeness.missing:
        card.folders = [*(other for other in card.folders if other != folder), folder]
    card.name = card.name or footage.folder.name
    _name_new_clips(card, footage, ledger)
    card.stills = [str(PurePosixPath(card.prefix, path)) for path in footage.stills]
    return card


def is_unchanged(entry: Entry, now: Fingerprint, folder: str, ledger: Ledger) -> bool:
    """Whether the entry's results are of this very clip. A copy is; a clip that was written to again is not."""
    then = ledger.fingerprint(entry)
    if not then or not then.same_content(now):
        return False
    entry.digest = now.digest
    seen = entry.times.setdefault(folder, now.modified)
    return now.modified in (then.modified, seen)


def _recognise(footage: Footage, ledger: Ledger, stop: threading.Event) -> _Likeness | None:
    likenesses = [_compare(card, footage, ledger) for card in reversed(ledger.cards)]
    for likeness in sorted(likenesses, key=lambda likeness: (-likeness.same, likeness.missing, not likeness.here)):
        if likeness.certain:
            return likeness
        related = (likeness.same or likeness.here) and not (likeness.missing and likeness.new)
        if related and not _holds_other_footage(likeness.card, footage, ledger, stop):
            return likeness
    return None


def _compare(card: Card, footage: Footage, ledger: Ledger) -> _Likeness:
    folder = str(footage.folder)
    likeness = _Likeness(card, folder in card.folders, new=len(footage.clips.keys() - card.clips.keys()))
    likeness.missing = sum(card.clips[path].file in ledger.records for path in _absent(card, footage))
    for path, entry in card.clips.items():
        if path in footage.clips and (now := footage.clips[path].fingerprint) and now.size:
            then = ledger.fingerprint(entry)
            if then.same_content(now) if then else entry.digest == now.digest:
                likeness.same += 1
                likeness.untouched += bool(then and now.modified in (then.modified, entry.times.get(folder)))
    return likeness


def _absent(card: Card, footage: Footage) -> list[str]:
    listed = (path for path, entry in card.clips.items() if entry.listed)
    return [path for path in listed if path not in footage.clips and not footage.obscures(path)]


def _holds_other_footage(card: Card, footage: Footage, ledger: Ledger, stop: threading.Event) -> bool:
    """Whether a name with results now stands for another clip. One that has only become unreadable does not."""
    changed = [
        found.files[0]
        for path, found in footage.clips.items()
        if found.fingerprint and path in card.clips and (then := ledger.fingerprint(card.clips[path]))
        if not then.same_content(found.fingerprint)
    ]
    return any(any(map_locally(count_pictures, files, stop).values()) for files in (changed[:3], changed[3:]))


def _name_new_clips(card: Card, footage: Footage, ledger: Ledger) -> None:
    """A clip is called by its path. Where those repeat, the card's name goes in front."""
    new = [path for path in footage.clips if path not in card.clips]
    # Case is ignored, as the output folder's disk may do.
    taken = {entry.file.casefold() for other in ledger.cards for entry in other.clips.values()}
    tops = {PurePosixPath(name.casefold()).parts[0] for name in (*taken, *footage.clips)}
    spare = (name for name in _numbered(card.name.lstrip(".") or "card") if name.casefold() not in tops)
    if not card.clips and any(path.casefold() in taken for path in new):
        card.prefix = next(spare)
    fallback = next(spare)
    for path in new:
        file = str(PurePosixPath(card.prefix, path))
        card.clips[path] = Entry(f"{fallback}/{path}" if file.casefold() in taken else file)


def _numbered(name: str) -> Iterator[str]:
    return itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
