"""What every output is given, and what it does."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeVar

from focustrack.media.clip import Clip
from focustrack.picture.focus import Focus
from focustrack.picture.frame import Frame
from focustrack.render.matte import Shaping
from focustrack.render.views import Look


class Gatherer(Protocol):
    def add(self, frame: Frame, focus: Focus) -> None: ...


Shared = TypeVar("Shared", bound=Gatherer)


@dataclass
class Context:
    """Common to the outputs of one clip."""

    clip: Clip
    look: Look
    shaping: Shaping
    hurried: bool = False  # encode for speed, not size
    damage: str = ""  # what was wrong with the source; known by the time that outputs are closed
    gatherers: dict[type, Gatherer] = field(default_factory=dict)

    def shared(self, kind: type[Shared]) -> Shared:
        """The one gatherer of this kind. Asked for as an output opens, it sees every frame before any is closed."""
        gatherer = self.gatherers.setdefault(kind, kind())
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
