"""Which pictures of the pool may be trained on."""

import csv
import re
from pathlib import Path

REVIEW = Path(__file__).with_name("review.tsv")


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def allowed_files(data: Path) -> list[str]:
    """All but those whose terms may forbid commercial use or derived work."""
    return [
        row["file"] for row in read_table(data / "pool.tsv") if not re.search(r"\b(NC|ND)\b", " ".join(row.values()))
    ]
