"""Where one shot ends and the next begins, judged from the past alone.

- A cut starts a shot on its own frame.
- A flash, or a jump to a blank frame, starts none. What follows is compared with the last good frame.
- A fade starts one when a different picture comes up out of it.
- A dissolve or a wipe starts one once the new picture has mostly replaced the old.
"""

from enum import Enum, auto

from focustrack.analysis.transitions.cuts import CutDetector
from focustrack.analysis.transitions.dissolves import History
from focustrack.analysis.transitions.flashes import has_leapt, is_relit, is_washed_out, is_whiter
from focustrack.analysis.transitions.sketch import FAINT, Sketch
from focustrack.measure.extent import is_featureless
from focustrack.picture.geometry import Box
from focustrack.picture.motion import Motion
from focustrack.picture.pixels import Pixels

FLASH_SECONDS = 0.26  # from the last good frame; light that lasts longer is the scene's own
VISIBLE = 1.5 * FAINT  # a picture that has faded out is back at this contrast
WHOLE_CHANGE = 25  # mean grey levels; more than the first frame of a fade-in or of an entrance brings
# How long a dissolve has run, and has yet to run, when it is found: in times the age of its middle, and generous.
MIXED_BEFORE, MIXED_AFTER = 2.5, 1.2
REFRESH_SECONDS = 0.25  # while the old shot still shows through


class Verdict(Enum):
    GO_ON = auto()
    SKIP = auto()  # nothing can be learnt from this frame
    REFRESH = auto()  # the same shot, but its mask was made from a spoilt picture
    NEW_SHOT = auto()


class ShotWatcher:
    """Call `begin` with the first frame of every shot, and `judge` with each later one. Both are without bars."""

    def __init__(self) -> None:
        self.in_transition_for: float | None = None  # of the last frame judged; see `Focus`
        self._mixed_for = 0.0  # how much longer the old shot may show through

    def begin(self, pixels: Pixels) -> None:
        self._good = Sketch(pixels.half_luma)
        self._cuts, self._history = CutDetector(), History(self._good)
        self._skipped = self._faint_for = 0.0
        self._faded_out = False

    def reframe(self, pixels: Pixels, old: Box, new: Box) -> None:
        """The bars have changed, as they do in fades and dissolves. `pixels` is the last frame, within the new ones."""
        self._good = Sketch(pixels.half_luma)
        self._history.reframe(old, new)

    def judge(self, pixels: Pixels, motion: Motion, elapsed: float) -> Verdict:
        """`motion` is from the last frame that was not skipped, and `elapsed` from the last frame of all."""
        now, gap = Sketch(pixels.half_luma), self._skipped + elapsed
        verdict = self._judge_jump(pixels, now, self._cuts.is_cut(motion, gap / elapsed), gap)
        if verdict is Verdict.SKIP:
            self._skipped, self.in_transition_for = gap, 0.0
            return verdict
        self.in_transition_for = None
        self._cuts.accept(gap)
        if verdict is Verdict.REFRESH:
            self._history.interrupt()
        if verdict is Verdict.NEW_SHOT and self._good.contrast >= FAINT and not self._faded_out:
            self._mixed_for = 0.0
        elif self._faint_for or min(now.contrast, self._good.contrast) < FAINT:
            verdict = self._judge_fade(now, verdict, gap)
        elif self._mixed_for > 0:
            verdict = self._see_out_mix(now, verdict, gap)
        elif (age := self._history.add(now, motion, elapsed)) is not None:
            verdict, self.in_transition_for, self._mixed_for = Verdict.NEW_SHOT, MIXED_BEFORE * age, MIXED_AFTER * age
        self._good, self._skipped = now, 0.0
        return verdict

    def _judge_jump(self, pixels: Pixels, now: Sketch, cut: bool, gap: float) -> Verdict:
        """Tell a cut from a flash."""
        good, brief = self._good, gap < FLASH_SECONDS
        sudden = cut or has_leapt(good, now)
        if (sudden or self._skipped) and is_featureless(pixels):
            return Verdict.SKIP
        if sudden and good.contrast >= FAINT:
            if brief and is_washed_out(good, now):
                return Verdict.SKIP
            darker = is_relit(now, good)
            if darker and is_whiter(now, good):  # it was the last frame that was the flash
                return Verdict.REFRESH
            if darker or is_relit(good, now):
                return Verdict.SKIP if brief else Verdict.REFRESH
        return Verdict.NEW_SHOT if cut else Verdict.GO_ON

    def _judge_fade(self, now: Sketch, verdict: Verdict, gap: float) -> Verdict:
        """For a frame with next to nothing in it, and for the first one after."""
        if self._good.contrast >= FAINT and not self._faint_for:
            self._faded_out = bool(self._skipped) or self._history.has_faded(self._good)
        self._faint_for += gap
        if now.contrast >= VISIBLE:
            if self._faded_out and not self._history.has_seen(now):
                return Verdict.NEW_SHOT
            after_leader = not self._faded_out and self._faint_for > FLASH_SECONDS
            if verdict is Verdict.NEW_SHOT and after_leader and abs(now.grey - self._good.grey).mean() > WHOLE_CHANGE:
                return verdict
            self._history, self._faint_for, self._faded_out = History(now), 0.0, False
        return Verdict.REFRESH if verdict is Verdict.NEW_SHOT else verdict

    def _see_out_mix(self, now: Sketch, verdict: Verdict, gap: float) -> Verdict:
        """The rest of a dissolve is no second change, and the mask is made afresh until it is over."""
        before, self._mixed_for = self._mixed_for, self._mixed_for - gap
        self._history, self.in_transition_for = History(now), 0.0
        return Verdict.REFRESH if before // REFRESH_SECONDS != self._mixed_for // REFRESH_SECONDS else verdict
