"""Whole processes, timed beside their peers in one run. Needs ffmpeg, and `blur-detector` for photos."""

import argparse
import dataclasses
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

from viewer import watch

from focustrack.common.choices import Method, Style
from focustrack.outputs.overlay import OVERLAY_H264

FOCUSTRACK = (sys.executable, "-m", "focustrack")
FFMPEG = ("ffmpeg", "-v", "error", "-nostdin", "-y")
TRANSCODE = (*(word for name, value in OVERLAY_H264.items() for word in (f"-{name}", value)), "-bf", "0", "out.mp4")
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


@dataclasses.dataclass(frozen=True)
class Sections:
    source: Path
    photo_folder: Path

    def _clip(self, height: int, frames: int, rate: int | None = None) -> Path:
        """The source, looped. At 1080p its own packets are kept."""
        clip = Path(f"{height}-{frames}-{rate}.mp4")
        retime = f",setpts=N/{rate}/TB" if rate else ""
        encode = (
            "-vf",
            f"scale=-2:{height}{retime}",
            "-preset",
            "veryfast",
            "-crf",
            "20",
            *(("-r", rate) if rate else ()),
        )
        if not clip.exists():
            how = ("-c", "copy") if height == 1080 and not rate else encode
            timed(*FFMPEG, "-stream_loop", -1, "-i", self.source, "-an", "-frames:v", frames, *how, clip)
        return clip

    def headline(self) -> None:
        clip = self._clip(1080, 600)
        peers = {"blurdetect": peer(clip, "-vf", "blurdetect", "-f", "null", "-"), "decoding": peer(clip)}
        for method in Method:
            report(f"1080p mask and data, {method}", 600, run(clip, *MASK_AND_DATA, "--method", method), **peers)
        report("1080p mask and data, best", 600, run(clip, *MASK_AND_DATA, "--quality", "best"), **peers)
        for option in ("--matte=m.mov", "--cutout=c.mov", "--reframe=r.mp4"):
            report(f"1080p {option}", 600, run(clip, option), **peers)
        report("1080p default outputs", 600, run(clip), transcoding=peer(clip, *TRANSCODE))

    def sizes(self) -> None:
        for height, frames in ((360, 600), (2160, 240), (4320, 48)):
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
        clip, photos = self._clip(1080, 300), sorted(self.photo_folder.iterdir())[:50]
        for method in Method:
            report(f"track, {method}", 300, timed(sys.executable, "-c", TRACK, clip, method), decoding=peer(clip))
            report(f"segment, {method}", len(photos), timed(sys.executable, "-c", SEGMENT, method, *photos))

    def photos(self) -> None:
        photos = sorted(self.photo_folder.iterdir())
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
        cases = [(720, "--method", method) for method in Method] + [
            (720, "--style", style) for style in list(Style)[1:]
        ]
        for height, *options in [*cases, (1080, "--method", "guided")]:
            (figures,) = watch(self._clip(height, 300, rate=30), 8, *options)
            print(f"{height}p {options[1]:<28}", "  ".join(f"{name} {value:.1f}" for name, value in figures.items()))


if __name__ == "__main__":
    names = [name for name, value in vars(Sections).items() if callable(value) and not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, help="real 1080p H.264 footage")
    parser.add_argument("photos", type=Path, help="a folder of 640-pixel photos")
    parser.add_argument("sections", nargs="*", default=names, help=", ".join(names))
    arguments = parser.parse_args()
    sections = Sections(arguments.clip.resolve(), arguments.photos.resolve())
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for section in arguments.sections:
            print(f"\n{section}")
            getattr(sections, section)()
