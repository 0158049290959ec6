"""The 1080p clips that speed is reported on. They are kept apart from those that the code is profiled on."""

import subprocess
from pathlib import Path

import focustrack

FFMPEG = ("ffmpeg", "-v", "error", "-nostdin", "-y")
ENCODE = ("-an", "-preset", "veryfast", "-crf", "20", "-pix_fmt", "yuv420p")
FILL = "scale=1920:1080:force_original_aspect_ratio=increase:flags=lanczos,crop=1920:1080,setsar=1"
LETTERBOX = "scale=1920:-2:flags=lanczos,pad=1920:1080:0:-1,setsar=1"
ACTION, ACTION_FROM, ACTION_FRAMES = "film_tears_of_steel_cuts.webm", 35, 720


def ffmpeg(*words: object) -> None:
    subprocess.run([*FFMPEG, *map(str, words)], check=True)


def _height(path: Path) -> int:
    with focustrack.Video(path) as video:
        return video.size[1]


def film(data: Path, path: Path) -> Path:
    """The shots of 720p, cut together. Smaller ones would be soft, which costs less."""
    shots = [shot for shot in sorted((data / "film").glob("*.mp4")) if _height(shot) >= 720]
    filled = "".join(f"[{number}]{FILL}[s{number}];" for number in range(len(shots)))
    joined = "".join(f"[s{number}]" for number in range(len(shots))) + f"concat={len(shots)},settb=1/24,setpts=N"
    inputs = (word for shot in shots for word in ("-i", shot))
    ffmpeg(*inputs, "-filter_complex", filled + joined, "-r", 24, *ENCODE, path)
    return path


def action(data: Path, path: Path) -> Path:
    ffmpeg(
        "-ss", ACTION_FROM, "-i", data / "clips" / ACTION, "-frames:v", ACTION_FRAMES, "-vf", LETTERBOX, *ENCODE, path
    )
    return path
