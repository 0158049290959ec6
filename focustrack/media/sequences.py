"""Names of numbered pictures, such as `shot_%04d.png`."""

import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Sequence:
    folder: Path
    prefix: str
    digits: int
    suffix: str

    @classmethod
    def parse(cls, path: Path) -> "Sequence | None":
        """The last `%d` or `%04d` in the file's name is the number. Any other `%` is just a character."""
        match = re.fullmatch(r"(.*)%(0\d|)d(.*)", path.name, re.DOTALL)
        return cls(path.parent, match[1], int(match[2] or 1), match[3]) if match else None

    def path(self, number: int) -> Path:
        return self.folder / f"{self.prefix}{number:0{self.digits}d}{self.suffix}"

    def existing(self) -> dict[int, Path]:
        pattern = re.compile(f"{re.escape(self.prefix)}([0-9]+){re.escape(self.suffix)}")
        files = self.folder.iterdir() if self.folder.is_dir() else ()
        numbered = ((int(match[1]), file) for file in files if (match := pattern.fullmatch(file.name)))
        return {number: file for number, file in numbered if file == self.path(number)}

    @property
    def stem(self) -> str:
        return self.prefix.rstrip("._- ") or self.folder.resolve().name or "sequence"

    @property
    def ffmpeg_pattern(self) -> str:
        before, after = (text.replace("%", "%%") for text in (f"{self.folder}/{self.prefix}", self.suffix))
        return f"{before}%0{self.digits}d{after}"
