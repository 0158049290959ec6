"""All that the causal core remembers within one shot. A cut throws it away whole."""

import dataclasses

import numpy as np

from focustrack.analysis.depth import DepthJudge
from focustrack.analysis.excuses import Excuses
from focustrack.analysis.faces import FaceFollower
from focustrack.analysis.flow import MotionEstimator
from focustrack.analysis.looking import Looker
from focustrack.analysis.reading import Reading, is_empty
from focustrack.analysis.state import StateJudge
from focustrack.analysis.steadying import Steadier
from focustrack.analysis.surveying import Surveyor
from focustrack.common.settings import Settings
from focustrack.measure.extent import is_featureless
from focustrack.measure.sharpness import contrast
from focustrack.methods.base import Segmentation
from focustrack.methods.settling import settle
from focustrack.methods.shot_model import ShotModel
from focustrack.picture.focus import State
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import Box
from focustrack.picture.motion import Motion

# Of the usual soft threshold. Where a method finds nothing and the edges read sharper than this, they are grain.
TRULY_BLURRED = 0.7
LONE_DOUBT = 0.5  # how freely the model may relabel a look that has no earlier one


class Shot:
    """Each frame goes to `see`, and then with its motion to `read` or `skip`."""

    def __init__(self, number: int, first: Frame, picture: Box, looker: Looker, settings: Settings) -> None:
        self.number, self.size, self.picture = number, first.size, picture
        self._looker, self._settings = looker, settings
        self._soft_above = settings.soft_threshold(first.size)
        self._flow, self._excuses = MotionEstimator(), Excuses()
        self._skipped_for = 0.0
        self.refresh()

    def refresh(self) -> None:
        """Forget the state and the mask, but go on following the motion."""
        self._judge, self._depth = StateJudge(), DepthJudge()
        self._surveyor, self._faces = Surveyor(self._soft_above), FaceFollower(self.picture)
        self._model = ShotModel(self._settings.warm_start)
        self._steadier: Steadier | None = None
        self.segmentation: Segmentation | None = None
        self._looker.reset()

    def see(self, frame: Frame) -> Motion | None:
        return self._flow.update(frame.pixels.crop(self.picture))

    def skip(self, frame: Frame, motion: Motion, elapsed: float) -> Reading:
        """For a frame to learn nothing from."""
        self._flow.take_back(motion)
        self._skipped_for += elapsed
        state = State.BLANK if is_featureless(frame.pixels.crop(self.picture)) else self._latest.state
        changes = {"frame": frame, "elapsed": elapsed, "looked": False, "skipped": True}
        return dataclasses.replace(self._latest, state=state, seen=state, **changes)  # type: ignore[arg-type]

    def read(self, frame: Frame, motion: Motion | None, elapsed: float) -> Reading:
        elapsed, self._skipped_for = self._skipped_for + elapsed, 0.0
        pixels = frame.pixels.crop(self.picture)
        found, excuses = self._surveyor.update(pixels, motion, elapsed), self._excuses
        edges, blur, blank, speed = found.edges, found.blur, found.blank, found.speed
        excuses.weigh_smear(None if blank else found.smeared, blur, speed, frame.pixel_aspect)
        soft_above = self._settings.soft_above or excuses.threshold(
            self._soft_above, blur, found.enlarged, contrast(pixels)[1]
        )
        fault = self._judge.fault(0.0 if excuses.smeared else blur, soft_above, blank, elapsed)
        state, seen = fault or State.SHALLOW, self._judge.seen or State.SHALLOW
        faces = self._faces.update(pixels, motion, elapsed, unclear=bool(fault))
        reading = Reading(
            frame, self.picture, self.number, soft_above, motion, elapsed, edges, blur, state, seen,
            faces=faces, smeared=excuses.smeared, speed=speed,
        )  # fmt: skip
        if fault:
            self._steadier, self._model = None, ShotModel(self._settings.warm_start)
        self._latest: Reading = reading if fault else self._segmented(reading)
        return self._latest

    def _segmented(self, reading: Reading) -> Reading:
        pixels, steadier = reading.pixels, self._steadier
        expected, refocused, iterations = None, 0.0, self._model.iterations
        if steadier and reading.motion and self.segmentation:
            model = self._model if self.segmentation.followed and not self._depth.deep else None
            steadier.advance(pixels, reading.motion, reading.elapsed, model=model, smeared=reading.smeared)
            found = self._looker.update(reading, steadier.needs_a_look(self.segmentation, self._depth.deep))
            expected, refocused = steadier.score, steadier.doubt.refocused
        else:
            found = self._looker.look(reading)
        looked = found is not None
        if found:
            steadier = self._take(found, reading)
        assert steadier and self.segmentation
        if self._depth.provisional or not reading.smeared:
            self._depth.weigh(self.segmentation.deep, reading.elapsed)
        deep = self._depth.deep or ((self._tolerated or reading.smeared) and is_empty(steadier.score))
        if self.segmentation.followed and not deep and (looked or self._model.iterations == iterations):
            self._model.learn(pixels, steadier.score)
        return dataclasses.replace(
            reading,
            state=State.DEEP if deep else State.SHALLOW,
            seen=self._judge.seen or self._verdict,
            score=steadier.score,
            looked=looked,
            expected=expected if looked else None,
            refocused=refocused,
            followed=self.segmentation.followed,
            provisional=self._depth.provisional,
            iterations=self._model.iterations - iterations + (self.segmentation.iterations if looked else 0.0),
        )

    def explained(self) -> Segmentation | None:
        """The latest look, with pictures of the steps that have followed it."""
        found, latest = self.segmentation, self._latest
        if not (found and latest.followed and latest.state is State.SHALLOW and latest.score is not None):
            return found
        later = self._model.stages(latest.pixels) | {"settled": settle(latest.pixels, latest.score)}
        return dataclasses.replace(found, stages=found.stages | later)

    def _is_tolerated(self, reading: Reading) -> bool:
        """A method finds nothing in a picture that is all blurred, though a raised threshold may allow that much."""
        usual = Settings().soft_threshold(self.size)
        return reading.smeared or (reading.soft_above > usual and (reading.blur or 0) >= TRULY_BLURRED * usual)

    def _take(self, found: Segmentation, reading: Reading) -> Steadier:
        pixels, steadier, score = reading.pixels, self._steadier, found.score
        self.segmentation = found
        if steadier:
            score = steadier.score if reading.smeared and is_empty(score) else score  # smear hides what was sharp
            steadier.blend(pixels, score)
        else:
            if found.followed and found.deep < 0.5 and not is_empty(score):  # a lone look has no other to correct it
                score = self._model.follow(pixels, score, np.full_like(score, LONE_DOUBT))
            steadier = Steadier(pixels, score)
        self._steadier = steadier if self._settings.steady else None
        self._tolerated: bool = is_empty(score) and self._is_tolerated(reading)
        deep = found.deep > 0.5 or self._tolerated
        self._verdict: State = State.DEEP if deep else State.SOFT if is_empty(score) else State.SHALLOW
        return steadier
