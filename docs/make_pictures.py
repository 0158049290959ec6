"""Makes the pictures in these pages from the demo clip. Needs Playwright and Chromium.

python docs/make_pictures.py focustrack-demo/demo.mp4
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

import focustrack
from focustrack.common.choices import Method
from focustrack.evaluation.scenes import photo
from focustrack.live.feed import Feed, opener
from focustrack.live.monitor import Monitor
from focustrack.live.recording import Recorder
from focustrack.live.server import Server
from focustrack.render.sheet import sheet
from focustrack.render.views import Look

FOLDER = Path(__file__).parent / "pictures"


def animation(clip: str) -> None:
    views = [focustrack.draw(frame, focus) for frame, focus in focustrack.track(clip)]
    first, *rest = (Image.fromarray(view) for view in views[::2])
    first.save(FOLDER / "demo.webp", save_all=True, append_images=rest, duration=80, quality=55)


def stages(method: Method) -> None:
    picture, tracker = photo("astronaut"), focustrack.Tracker(method)
    mask = tracker.update(picture).mask
    tiles = {"photo": picture, **tracker.segmentation.stages, "result": picture * mask[..., np.newaxis]}
    Image.fromarray(sheet(tiles, columns=len(tiles), longest=150)).save(FOLDER / f"{method}.jpg", quality=85)


def monitor_page(clip: str) -> None:
    monitor = Monitor(Feed(opener(clip, None, None), loop=True), focustrack.Settings(), Look(), Recorder(Path()))
    with Server(monitor) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 680})
        page.goto(server.url, wait_until="domcontentloaded")
        while (
            not monitor.shown or monitor.shown.seen.arrival.frame.index < 3 * 175 + 68
        ):  # in the fourth loop, just after the pull
            time.sleep(0.02)
        page.screenshot(path=FOLDER / "live.jpg", quality=88)


def report_page(clip: str) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        report = Path(folder, "report.html")
        with focustrack.Video(clip) as video, focustrack.Writer(video, report=report) as writer:
            for frame, focus in focustrack.track(video):
                writer.write(frame, focus)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 1270})
        page.goto(report.as_uri())
        page.screenshot(path=FOLDER / "report.jpg", quality=85)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    animation(sys.argv[1])
    for name in Method:
        stages(name)
    monitor_page(sys.argv[1])
    report_page(sys.argv[1])
