"""Telling one clip from another without reading it whole."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

SAMPLES, SAMPLE_BYTES = 5, 65536


@dataclass(frozen=True)
class Fingerprint:
    size: int
    modified: int  # nanoseconds, summed over the frames of a sequence
    digest: str | None  # the same for a copy; None in results that were stored without one

    @classmethod
    def of(cls, files: Sequence[Path]) -> "Fingerprint":
        statuses = [file.stat() for file in files]
        digest = hashlib.sha256(str([status.st_size for status in statuses]).encode())
        for index in _spread(len(files) - 1):
            with files[index].open("rb") as file:
                for start in _spread(max(0, statuses[index].st_size - SAMPLE_BYTES)):
                    file.seek(start)
                    digest.update(file.read(SAMPLE_BYTES))
        return cls(sum(s.st_size for s in statuses), sum(s.st_mtime_ns for s in statuses), digest.hexdigest()[:32])

    def same_content(self, other: "Fingerprint") -> bool:
        if self.digest and other.digest:
            return self.digest == other.digest
        return (self.size, self.modified) == (other.size, other.modified)


def _spread(last: int) -> list[int]:
    return sorted({last * step // (SAMPLES - 1) for step in range(SAMPLES)})
