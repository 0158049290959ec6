"""Outputs are written under hidden names, and take their final ones only when all are whole."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

from focustrack.errors import FocustrackError, RefusedError, reason
from focustrack.sequences import Sequence

PREFIX = ".focustrack-partial-"


def file_identity(path: Path) -> tuple[int, int]:
    """The same for all names of one file, through links and on case-blind disks."""
    status = path.stat()
    return status.st_dev, status.st_ino


@contextmanager
def new_folder(folder: Path) -> Iterator[None]:
    """Make the folder if it is missing, and take it away again if nothing comes to be in it."""
    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RefusedError(f"cannot make the folder {folder}: {reason(error)}") from None
    try:
        yield
    finally:
        with suppress(OSError):
            for path in missing:
                path.rmdir()


class Staging:
    """Leaving the `with` block without an error publishes the outputs. An error removes them."""

    def __init__(self, inputs: Iterable[Path] = (), overwrite: bool = False) -> None:
        self._inputs = {file_identity(path) for path in inputs if path.exists()}
        self._overwrite = overwrite
        self._workshops: dict[Path, Path] = {}  # final folder to the hidden one inside it
        self._folders = ExitStack()
        self._claimed: set[Path] = set()
        self._sequences: list[Sequence] = []

    def check(self, path: Path) -> None:
        """Refuse to replace `path`, unless that is both safe and asked for."""
        try:
            if not path.exists():
                return
            if file_identity(path) in self._inputs:
                raise RefusedError(f"{path} is the input, which is never overwritten")
        except OSError as error:
            raise RefusedError(f"{path}: {reason(error)}") from None
        if not path.is_file():
            raise RefusedError(f"{path} exists and is not a file")
        if not self._overwrite:
            raise RefusedError(f"{path} exists; use --overwrite to replace it")

    def file(self, path: Path) -> Path:
        """Where to write what will become `path`."""
        self.check(path)
        final = path.resolve()
        if final in self._claimed:
            raise RefusedError(f"{path} is named as two outputs")
        self._claimed.add(final)
        return self._workshop(final.parent) / final.name

    def sequence(self, sequence: Sequence) -> Sequence:
        """The same for numbered pictures, whose folder is made if need be. They replace a whole earlier sequence."""
        final = Sequence(sequence.folder.resolve(), sequence.prefix, sequence.digits, sequence.suffix)
        for path in sequence.existing().values():
            self.check(path)
        if any((final.folder, final.prefix) == (other.folder, other.prefix) for other in self._sequences):
            raise RefusedError(f"{sequence.path(0)} is named as two outputs")
        self._sequences.append(final)
        self._folders.enter_context(new_folder(final.folder))
        return Sequence(self._workshop(final.folder), final.prefix, final.digits, final.suffix)

    def _workshop(self, folder: Path) -> Path:
        if folder not in self._workshops:
            try:
                self._workshops[folder] = Path(tempfile.mkdtemp(prefix=PREFIX, dir=folder))
            except FileNotFoundError:
                raise RefusedError(f"the folder {folder} does not exist") from None
            except OSError as error:
                raise RefusedError(f"cannot write into {folder}: {reason(error)}") from None
        return self._workshops[folder]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if not failure:
            self._publish()
        for workshop in self._workshops.values():
            shutil.rmtree(workshop, ignore_errors=True)
        self._folders.close()

    def _publish(self) -> None:
        moves = {made: folder / made.name for folder, shop in self._workshops.items() for made in shop.iterdir()}
        for made, final in moves.items():
            if final.exists() and not self._overwrite:
                raise FocustrackError(f"{final} appeared during the run; this run's outputs are in {made.parent}")
        stale = {path for sequence in self._sequences for path in sequence.existing().values()}
        for made, final in moves.items():
            os.replace(made, final)
        for path in stale - set(moves.values()) if self._overwrite else ():
            path.unlink()
