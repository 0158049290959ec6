"""Outputs are written under hidden names, and take their final ones only when all are whole."""

import secrets
import shutil
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

from focustrack.common.errors import FocustrackError, RefusedError, reason
from focustrack.media.sequences import Sequence
from focustrack.media.writing.places import Place

PREFIX = ".focustrack-partial-"
STANDARD_OUTPUT = Path("-")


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
    """Leaving the `with` block without an error publishes the outputs. An error removes them.

    If `stop` is set by then, the outputs are unfinished and replace nothing. `set_aside` gives, for each
    name that had to be left alone, the name that was used instead.
    """

    def __init__(
        self, inputs: Iterable[Path] = (), overwrite: bool = False, stop: threading.Event | None = None
    ) -> None:
        self._inputs = {file_identity(path) for path in inputs if path.exists()}
        self._overwrite, self._stop = overwrite, stop
        self._workshops: dict[Path, Path] = {}  # final folder to the hidden one inside it
        self._folders = ExitStack()
        self._outputs: dict[Place, Path] = {}  # each with its name as it was given
        self._prefixes: set[tuple[Path, str]] = set()
        self._never_partial: set[Path] = set()
        self.interrupted = False
        self.set_aside: dict[Path, Path] = {}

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

    def file(self, path: Path, whole: bool = False) -> Path:
        """Where to write what will become `path`. A file that is written `whole` or not at all is never unfinished."""
        self.check(path)
        self._never_partial |= {path} if whole else set()
        return self._claim(Place(path.resolve()), path)

    def sequence(self, sequence: Sequence) -> Path:
        """The same for numbered pictures, whose folder is made if need be. They replace a whole earlier sequence."""
        for path in sequence.existing().values():
            self.check(path)
        folder = sequence.folder.resolve()
        self._folders.enter_context(new_folder(folder))
        name = f"{sequence.prefix}%0{sequence.digits}d{sequence.suffix}"
        if (folder, sequence.prefix) in self._prefixes:  # whatever their padding, high numbers would clash
            raise RefusedError(f"{sequence.path(0)} is named as two outputs")
        self._prefixes.add((folder, sequence.prefix))
        return self._claim(Place(folder / name, numbered=True), sequence.folder / name)

    def _claim(self, place: Place, name: Path) -> Path:
        if place in self._outputs:
            raise RefusedError(f"{name} is named as two outputs")
        workshop = self._workshop(place.path.parent)
        self._outputs[place] = name
        return workshop / place.path.name

    def _workshop(self, folder: Path) -> Path:
        if folder not in self._workshops:
            try:
                # Not `mkdtemp`: on Windows, files that leave its folder stay readable by their owner alone.
                (workshop := folder / f"{PREFIX}{secrets.token_hex(6)}").mkdir()
                self._workshops[folder] = workshop
            except FileNotFoundError:
                raise RefusedError(f"the folder {folder} does not exist") from None
            except OSError as error:
                raise RefusedError(f"cannot write into {folder}: {reason(error)}") from None
        return self._workshops[folder]

    def discard(self) -> None:
        self._outputs.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self.interrupted = bool(self._stop and self._stop.is_set())
        problems = [] if failure else [self._publish(place, name) for place, name in self._outputs.items()]
        for workshop in self._workshops.values():
            shutil.rmtree(workshop, ignore_errors=True)
        self._folders.close()
        if any(problems):
            raise FocustrackError("; ".join(filter(None, problems)))

    def _publish(self, place: Place, name: Path) -> str | None:
        """Move one output into its place or beside it, and say why if that is a failure."""
        made = place._replace(path=self._workshops[place.path.parent] / place.path.name)
        if not made.files():
            return None
        taken, problem = bool(place.files()), None
        unfinished = self.interrupted and name not in self._never_partial
        if taken and not self._overwrite:
            problem = "appeared during the run"
        elif not (taken and unfinished):
            try:
                made.move_to(place)
                return None
            except PermissionError:
                problem = "could not be replaced; another program may have it open"
        spare = place.free_beside("partial" if unfinished else "new")
        made.move_to(spare)
        self.set_aside[name] = spare.path if name.is_symlink() else name.with_name(spare.path.name)
        return problem and f"{name} {problem}. This run's is {self.set_aside[name]}"
