"""What every writer does."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import av

from focustrack.picture.focus import Focus, Frame


class Tracked(NamedTuple):
    frame: Frame
    focus: Focus
    sound: Sequence[av.Packet] = ()  # the packets that were read along with the frame


class Writer(Protocol):
    def write(self, tracked: Tracked) -> None: ...

    def close(self) -> None:
        """Finish the output. Also called after a failure, to let go of the file."""
