"""What every output is given, and what it does."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeVar

from focustrack.common.threads import usable_cores
from focustrack.media.clip import Clip
from focustrack.media.video import Video
from focustrack.outputs.cropping import Cropping
from focustrack.picture.focus import Focus
from focustrack.picture.frame import Frame
from focustrack.render.shaping import Shaping
from focustrack.render.views import Look

MOST_MATTES_AT_ONCE = 4


class Gatherer(Protocol):
    def add(self, frame: Frame, focus: Focus) -> None: ...


class MatteFinder:
    """Finds the mattes of the frames that are queued for the outputs, several at once."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(self.depth())

    @staticmethod
    def depth() -> int:
        """How many frames keep it busy. A matte is large, so no more should be queued."""
        return min(usable_cores(), MOST_MATTES_AT_ONCE)

    def add(self, frame: Frame, focus: Focus) -> None:
        self._pool.submit(getattr, focus, "alpha")  # an error comes up again in the output that asks for it


Shared = TypeVar("Shared", bound=Gatherer)


@dataclass
class Context:
    """Common to the outputs of one clip."""

    clip: Clip
    look: Look
    shaping: Shaping
    cropping: Cropping
    kinds: set[str]  # of all the outputs
    reopen: Callable[[], Video] | None
    damage: str = ""  # what was wrong with the source; known by the time that outputs are closed
    interrupted: bool = False  # likewise
    new_looks: dict[int, Look] = field(default_factory=dict)  # by the frame from which each holds
    index_link: str = ""  # from a report to the page that lists it
    gatherers: dict[type, Gatherer] = field(default_factory=dict)

    @property
    def whole(self) -> bool:
        return not (self.damage or self.interrupted)

    def shared(self, kind: type[Shared]) -> Shared:
        """The one gatherer of this kind. Asked for as an output opens, it sees every frame before any is closed."""
        if kind not in self.gatherers:
            self.gatherers[kind] = kind()
        gatherer = self.gatherers[kind]
        assert isinstance(gatherer, kind)
        return gatherer


class Output:
    """Made when the first frame is about to come. `add` is then called in a thread of its own."""

    def __init__(self, path: Path, context: Context) -> None:
        self.path, self.context = path, context

    def add(self, frame: Frame, focus: Focus) -> None:
        pass

    def finish(self) -> None:
        """Write what is left. Not called after a failure."""

    def close(self) -> None:
        """Let go of the file. Always called."""
