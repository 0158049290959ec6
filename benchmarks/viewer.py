"""A viewer that measures `focustrack live`. By itself: python benchmarks/viewer.py CLIP SECONDS."""

import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import numpy as np
import psutil

WARM_UP_SECONDS = 1


def watch(clip: Path, seconds: float, *options: str, windows: int = 1) -> list[dict[str, float]]:
    """For each of `windows` equal spans: the rate, the delay from arrival to JPEG sent, and the memory."""
    command = [sys.executable, "-m", "focustrack", "live", str(clip), "--loop", "--no-open", "--quiet", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        url = process.stdout.readline().strip().replace("/?", "/stream.mjpg?")
        stream = urllib.request.urlopen(url)

        def delays_for(span: float) -> list[float]:
            delays, until = {}, time.monotonic() + span
            while time.monotonic() < until:
                stream.readline()
                headers = dict(line.decode().split(": ") for line in iter(stream.readline, b"\r\n"))
                stream.read(int(headers["Content-Length"]) + 2)
                delays.setdefault(headers["X-Frame"], float(headers["X-Delay-Ms"]))
            return list(delays.values())

        try:
            delays_for(WARM_UP_SECONDS)
            figures = []
            for _ in range(windows):
                delays, memory = delays_for(seconds / windows), psutil.Process(process.pid).memory_info().rss
                figures.append(
                    {"fps": len(delays) * windows / seconds, "p95 ms": np.quantile(delays, 0.95), "MB": memory / 1e6}
                )
            return figures
        finally:
            process.terminate()


if __name__ == "__main__":
    for number, row in enumerate(watch(Path(sys.argv[1]), float(sys.argv[2]), windows=10), start=1):
        print(number, "  ".join(f"{name} {value:.1f}" for name, value in row.items()))
