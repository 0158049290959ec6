"""The accuracy figures of docs/measurements.md and docs/methods.md."""

import argparse
import csv
import dataclasses
import subprocess
import tempfile
from collections import Counter
from functools import cached_property, partial
from pathlib import Path

import clips
import cv2
import numpy as np
from ablation import ablate
from action import REPORTING, action, cut_outs
from mattes import boiling, on_true_mattes
from measures import iou, on_crops, on_holds, on_pans, on_photos, on_pulls, show
from scipy.stats import spearmanr
from sizes import on_sizes
from steadiness import steadiness
from takes import score_takes
from thesis import Thesis
from transitions import KINDS, edits, read_shot, score_edits
from verdicts import burned_in, spoiled_takes, unspoiled_takes

import focustrack
from focustrack import Tracker
from focustrack.common.choices import Method, Quality
from focustrack.evaluation.scenes import photo
from focustrack.methods.ensemble import EnsembleSegmenter
from focustrack.picture.geometry import fit

LABELLED_FRAME = 24  # of each shallow shot of film
STATES = {
    "shallow": ("portrait_*", "talking_head_*", "*_macro*", "bumblebee_*", "bird_*", "wolf*", "sport_*"),
    "deep": ("neg_dog_*", "neg_webcam*"),
    "soft": ("neg_all_blurred*",),
}
STORAGE = {
    "10-bit": ["-pix_fmt", "yuv420p10le"],
    "full range": ["-vf", "scale=out_range=pc", "-color_range", "pc"],
    "log": ["-vf", "eq=contrast=0.5:gamma=1.3:saturation=0.6"],
    "grainy": ["-vf", "noise=alls=14:allf=t"],
    "letterboxed": ["-vf", "pad=iw:ih+2*trunc(ih/12)*2:0:(oh-ih)/2"],
}


def restored(clip: Path, options: list[str], seconds: float = 1) -> list[focustrack.Focus]:
    """The focus of the start of a clip, after ffmpeg has stored it in another way."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy.mp4")
        quality = ["-an", "-crf", "18", "-preset", "veryfast"]
        subprocess.run(["ffmpeg", "-v", "error", "-i", clip, "-t", str(seconds), *options, *quality, copy], check=True)
        return [focus for _, focus in focustrack.track(copy)]


@dataclasses.dataclass
class Sections:
    data: Path

    @cached_property
    def _photos(self) -> list[clips.Labelled]:
        return list(clips.labelled_photos(self.data / "cuhk" / "dev"))

    @cached_property
    def _pans(self) -> clips.TrueClip:
        return clips.pans(self._photos[::2])

    @cached_property
    def _pulls(self) -> list[clips.TrueClip]:
        return [clips.pull(seed) for seed in range(8)]

    @property
    def _film(self) -> list[Path]:
        return sorted((self.data / "film").glob("*.mp4"))

    def _clips(self, state: str) -> list[Path]:
        return [clip for pattern in STATES[state] for clip in sorted((self.data / "clips").glob(pattern))]

    def photos(self) -> None:
        for method in Method:
            show(method, on_photos(self._photos, partial(Tracker, method)))
        show("guided, best", on_photos(self._photos, partial(Tracker, quality=Quality.BEST)))
        show("the thesis", on_photos(self._photos, lambda: Tracker(Thesis())))
        show("ensemble with one EM run", on_photos(self._photos, lambda: Tracker(EnsembleSegmenter(members=1))))

    def film(self) -> None:
        folder = self.data / "film"
        with (folder / "shots.tsv").open(encoding="utf-8") as table:
            states = {row["name"]: row["state"] for row in csv.DictReader(table, delimiter="\t")}
        for quality in Quality:
            scores, agree = {}, {"shallow": [], "deep": []}
            for name, state in states.items():
                for frame, focus in focustrack.track(folder / f"{name}.mp4", quality=quality):
                    agree[state].append(focus.state == state)
                    if state == "shallow" and frame.index == LABELLED_FRAME:
                        scores[name] = iou(focus.mask, cv2.imread(str(folder / f"{name}.png"), 0) > 127)
            worst = {name: scores[name] for name in sorted(scores, key=scores.get)[:5]}
            figures = {"IoU": np.mean([*scores.values()]), "worst five": np.mean([*worst.values()])}
            show(quality, figures | {f"called {state}": np.mean(frames) for state, frames in agree.items()})
            show(f"{quality}, the worst", worst)

    def resolution(self) -> None:
        for side in (160, 320):
            shrunk = [
                [
                    cv2.resize(part, fit(rgb.shape[1::-1], side), interpolation=cv2.INTER_AREA)
                    for part in (rgb, truth * 1.0)
                ]
                for rgb, truth in self._photos
            ]
            for method in Method:
                show(f"{method} at {side}", on_photos([(rgb, t > 0.5) for rgb, t in shrunk], partial(Tracker, method)))

    def pans(self) -> None:
        for method in (Method.GUIDED, Method.ENSEMBLE):
            show(method, on_pans(self._pans, partial(Tracker, method)))
        show("ensemble, no warm start", on_pans(self._pans, partial(Tracker, "ensemble", warm_start=False)))
        show("guided, frame by frame", on_pans(self._pans, Tracker, frame_by_frame=True))
        show("the thesis, frame by frame", on_pans(self._pans, lambda: Tracker(Thesis()), frame_by_frame=True))

    def pulls(self) -> None:
        for method in Method:
            show(method, on_pulls(self._pulls, partial(Tracker, method)))
        show("guided, best", on_pulls(self._pulls, partial(Tracker, quality=Quality.BEST)))

    def mattes(self) -> None:
        on_true_mattes(self.data / "alpha")
        show("change between frames", boiling(self.data / "alpha"))

    def hold(self) -> None:
        for clip in self._clips("shallow"):
            show(clip.stem, on_holds([frame.rgb for frame in clips.read_frames(clip, end=2)]))

    def reframe(self) -> None:
        show("1:1, on pulls", on_crops(self._pulls))

    def ablation(self) -> None:
        photos = cut_outs(self.data, REPORTING)
        ablate([action(photos, seed) for seed in range(24)])

    def pops(self) -> None:
        named = [self._film]
        named += [[clip] for pattern in ("sport_*", "film_*") for clip in sorted((self.data / "clips").glob(pattern))]
        total = Counter()
        for paths in named:
            counts = sum((steadiness(focustrack.track(path)) for path in paths), Counter())
            print(f"{paths[0].stem if len(paths) == 1 else 'film':<44}", dict(counts))
            total += counts
        print(f"{'all':<44}", dict(total))

    def sizes(self) -> None:
        shots = [*self._clips("shallow"), *self._clips("deep"), self.data / "clips" / "aigen_rack_focus.mp4"]
        for method in Method:
            show(method, on_sizes(shots, partial(Tracker, method)))

    def iterations(self) -> None:
        for method in (Method.GUIDED, Method.ENSEMBLE):
            ratios = []
            for clip in [*self._clips("shallow"), self.data / "clips" / "film_bikes_cuts.mp4"]:
                frames = clips.read_frames(clip, end=4)
                trackers = (Tracker(method, warm_start=warm_start) for warm_start in (True, False))
                warm, cold = (sum(tracker.update(frame).iterations for frame in frames) for tracker in trackers)
                ratios.append(warm / cold)
            show(f"{method}, warm over cold", {"mean": np.mean(ratios), "worst clip": max(ratios)})

    def states(self) -> None:
        runs = {
            (clip.name, state): (focus for _, focus in focustrack.track(clip))
            for state in STATES
            for clip in self._clips(state)
        }
        sharp = self._clips("shallow")[0]
        runs["blurred, then grain", "soft"] = iter(
            restored(sharp, ["-vf", "gblur=sigma=3:steps=3,noise=alls=14:allf=t"])
        )
        runs["noisy grey", "blank"] = iter(restored(sharp, ["-vf", "lutyuv=128:128:128,noise=alls=20:allf=t"]))
        for (name, state), results in runs.items():
            seen = Counter(focus.state for focus in results)
            show(name, {state: seen[state] / seen.total()})

    def blur(self) -> None:
        added = (0, 1, 2, 4)
        found = np.array(
            [
                [focustrack.segment(cv2.GaussianBlur(rgb, (0, 0), s) if s else rgb, "ensemble").blur for s in added]
                for rgb, _ in self._photos
            ],
            float,
        )
        rank = spearmanr(found.ravel(), added * len(found))[0]
        show("added blur", {"rank correlation": rank, "median error at 4": np.median(np.abs(found[:, 3] - 4))})
        sharp = np.tile(photo("astronaut"), (5, 8, 1))[:2160, :3840]
        before, after = (focustrack.segment(picture).blur for picture in (sharp, cv2.GaussianBlur(sharp, (0, 0), 1.5)))
        show("1.5 pixels added at 4K", {"rise": after - before})

    def storage(self) -> None:
        scores: dict[str, dict[str, float]] = {name: {} for name in STORAGE}
        for clip in self._clips("shallow"):
            clean = restored(clip, [])
            for name, options in STORAGE.items():
                pairs = zip(clean, restored(clip, options), strict=True)
                margin = lambda a, b: (len(b.mask) - len(a.mask)) // 2  # noqa: E731
                scores[name][clip.stem] = np.mean(
                    [iou(a.mask, b.mask[margin(a, b) :][: len(a.mask)]) for a, b in pairs]
                )
        for name, by_clip in scores.items():
            worst = sorted(by_clip, key=by_clip.get)[:3]
            show(name, {"median IoU": np.median(list(by_clip.values())), **{clip: by_clip[clip] for clip in worst}})

    def events(self) -> None:
        show("ten minutes of takes", score_takes(100))

    def spoiled(self) -> None:
        spoiled_takes(self._film, 6)

    def verdicts(self) -> None:
        people = (clip for clip in self._clips("shallow") if clip.stem.startswith(("portrait", "talking")))
        unspoiled_takes([*self._film, *people])
        show("with graphics", burned_in(self._film[::2]))

    def transitions(self) -> None:
        shots = [read_shot(path) for path in self._film]
        for kind in KINDS:
            counts = score_edits(edits(shots, kind, 60))
            print(f"{kind + ', 60 clips':<44}", "  ".join(f"{name} {count}" for name, count in counts.items()))


if __name__ == "__main__":
    names = [name for name, value in vars(Sections).items() if callable(value) and not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder that holds cuhk/dev, ecssd, alpha, clips and film")
    parser.add_argument("sections", nargs="*", default=names, help=", ".join(names))
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    sections = Sections(arguments.data)
    for section in arguments.sections:
        print(f"\n{section}")
        getattr(sections, section)()
