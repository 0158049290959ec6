"""Whole processes, timed beside their peers in one run. Needs ffmpeg, and `blur-detector` for photos."""

import argparse
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import cache, cached_property
from pathlib import Path

import footage
from footage import ENCODE, FFMPEG, ffmpeg
from viewer import watch

import focustrack
from focustrack.common.choices import Method, Style
from focustrack.outputs.overlay import OVERLAY_H264

FOCUSTRACK = (sys.executable, "-m", "focustrack")
TRANSCODE = (*(word for name, value in OVERLAY_H264.items() for word in (f"-{name}", value)), "-bf", "0", "out.mp4")
BLURDETECT = ("-vf", "blurdetect", "-f", "null", "-")
MASK_AND_DATA = ("--mask", "m.mp4", "--data", "d.jsonl")
TRACK = "import sys, focustrack\nfor _ in focustrack.track(*sys.argv[1:]): pass"
SEGMENT = (
    "import sys, cv2, focustrack\nfor f in sys.argv[2:]: focustrack.segment(cv2.imread(f)[..., ::-1], sys.argv[1])"
)
BLUR_DETECTOR = "import sys, cv2, blur_detector\nfor f in sys.argv[1:]: blur_detector.detectBlur(cv2.imread(f, 0))"


def timed(*command: object) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    began = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - began, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def run(clip: Path, *options: str) -> tuple[float, float]:
    return timed(*FOCUSTRACK, "run", clip, "--quiet", "--overwrite", *options)


@cache
def peer(clip: Path, *options: str) -> float:
    return timed(*FFMPEG, "-i", clip, *options or ("-f", "null", "-"))[0]


def report(title: str, count: int, cost: tuple[float, float], **peers: float) -> None:
    ratios = "".join(f"  {seconds / cost[0]:.2f}x {name}" for name, seconds in peers.items())
    print(f"{title:<34}{cost[0]:7.2f} s {count / cost[0]:7.1f}/s {cost[1]:5.0f} MB{ratios}", flush=True)


def against_blurdetect(title: str, clip: Path, *options: str) -> None:
    with focustrack.Video(clip) as video:
        count = video.frame_count or 0
    report(title, count, run(clip, *options), blurdetect=peer(clip, *BLURDETECT), decoding=peer(clip))


class Sections:
    def __init__(self, data: Path, film: Path | None, action: Path | None) -> None:
        self._data, self._own_film, self._own_action = data, film, action
        self._photos = sorted((data / "cuhk/dev/images").glob("*"))

    @cached_property
    def _film(self) -> Path:
        return self._own_film or footage.film(self._data, Path("film.mp4"))

    def _clip(self, height: int, frames: int, rate: int | None = None) -> Path:
        """The film, looped. At 1080p its own packets are kept."""
        clip = Path(f"{height}-{frames}-{rate}.mp4")
        encode = ("-vf", f"scale=-2:{height}", *ENCODE)
        if not clip.exists():
            how = ("-an", "-c", "copy") if height == 1080 and not rate else encode
            ffmpeg(
                "-stream_loop", -1, *(("-r", rate) if rate else ()), "-i", self._film, "-frames:v", frames, *how, clip
            )
        return clip

    def headline(self) -> None:
        action = self._own_action or footage.action(self._data, Path("action.mp4"))
        against_blurdetect("film, mask and data", self._film, *MASK_AND_DATA)
        against_blurdetect("fast action, mask and data", action, *MASK_AND_DATA)
        against_blurdetect("the three default outputs", self._film)
        for option in ("--matte=m.mov", "--cutout=c.mov", "--cutout=c/%04d.png", "--reframe=r.mp4"):
            against_blurdetect(option, self._film, option)

    def methods(self) -> None:
        against_blurdetect("--quality best", self._film, *MASK_AND_DATA, "--quality", "best")
        for method in Method:
            against_blurdetect(f"--method {method}", self._film, *MASK_AND_DATA, "--method", method)

    def sizes(self) -> None:
        for height, frames in ((360, 1800), (2160, 240), (4320, 48)):
            clip = self._clip(height, frames)
            report(f"{height}p mask", frames, run(clip, "--mask", "m.mp4"), decoding=peer(clip))
        for frames in (300, 3000):
            report(f"1080p mask, {frames} frames", frames, run(self._clip(1080, frames), *MASK_AND_DATA))

    def outputs(self) -> None:
        clip = self._clip(1080, 150)
        for option in (
            *(
                "--mask=m.mp4",
                "--mask=m.mkv",
                "--mask=m.mov",
                "--mask=m%04d.png",
                "--matte=m.mp4",
                "--matte=m%04d.png",
                "--cutout=c.mov",
                "--cutout=c%04d.png",
            ),
            *(
                "--overlay=o.mkv",
                "--overlay=o.mov",
                "--data=d.csv",
                "--report=r.html",
                "--markers=m.edl",
                "--markers=m.otio",
            ),
        ):
            report(option, 150, run(clip, option), decoding=peer(clip))
        report("--feather 8 --grow 4", 150, run(clip, "--mask=m.mp4", "--feather=8", "--grow=4"), decoding=peer(clip))
        for style in Style:
            report(
                f"--style {style}",
                150,
                run(clip, "--overlay=o.mp4", "--style", style),
                transcoding=peer(clip, *TRANSCODE),
            )

    def python(self) -> None:
        clip, photos = self._clip(1080, 300), self._photos[:50]
        for method in Method:
            command = run(clip, "--data=d.jsonl", "--method", method)[0]
            report(f"track, {method}", 300, timed(sys.executable, "-c", TRACK, clip, method), command=command)
            report(f"segment, {method}", len(photos), timed(sys.executable, "-c", SEGMENT, method, *photos))

    def photos(self) -> None:
        photos = self._photos
        few, more = (timed(sys.executable, "-W", "ignore", "-c", BLUR_DETECTOR, *photos[:count])[0] for count in (1, 5))
        report("--help", 1, timed(*FOCUSTRACK, "--help"))
        segment = (*FOCUSTRACK, "segment", "--quiet", "--overwrite", "--out", "masks")
        report("one photo", 1, timed(*segment, photos[0]), blur_detector=few)
        for method, count in ((method, 1000 if method is Method.GUIDED else 200) for method in Method):
            folder = Path(tempfile.mkdtemp(dir="."))
            for number, photo in zip(range(count), itertools.cycle(photos)):
                shutil.copy(photo, folder / f"{number}{photo.suffix}")
            cost = timed(*segment, folder, "--method", method)
            report(f"{count} photos, {method}", count, cost, blur_detector=count * (more - few) / 4)

    def batch(self) -> None:
        clip = self._clip(1080, 150)
        Path("day").mkdir()
        for number in range(4):
            shutil.copy(clip, f"day/{number}.mp4")
        for method in Method:
            cost = timed(*FOCUSTRACK, "batch", "day", "--out", method, "--method", method, "--quiet")
            report(f"batch of four, {method}", 600, cost, decoding=4 * peer(clip))

    def live(self) -> None:
        cases = [(720, 30, f"--method={method}") for method in Method]
        cases += [(720, 30, f"--style={style}") for style in list(Style)[1:]]
        for height, rate, option in [*cases, (1080, 30, "--method=guided"), (1080, 60, "--method=guided")]:
            (figures,) = watch(self._clip(height, 600, rate), 8, option)
            print(f"{height}p{rate} {option:<26}", "  ".join(f"{name} {value:.1f}" for name, value in figures.items()))


def _whole_path(text: str) -> Path:
    return Path(text).resolve()


if __name__ == "__main__":
    names = [name for name, value in vars(Sections).items() if callable(value) and not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=_whole_path, help="folder that holds cuhk/dev, clips and film")
    parser.add_argument("--film", type=_whole_path, help="1080p H.264 footage, in place of the film made from DATA")
    parser.add_argument("--action", type=_whole_path, help="likewise, of fast action")
    parser.add_argument("sections", nargs="*", default=names, help=", ".join(names))
    arguments = parser.parse_intermixed_args()
    sections = Sections(arguments.data, arguments.film, arguments.action)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for section in arguments.sections:
            print(f"\n{section}")
            getattr(sections, section)()
