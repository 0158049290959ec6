"""A live monitor in this process or as the command, and its pages."""

from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from media import spawn, wait_until
from playwright.sync_api import expect

from focustrack import Settings, Tracker
from focustrack.live.feed import Feed, opener
from focustrack.live.monitor import Monitor
from focustrack.live.recording import Recorder
from focustrack.live.server import Server
from focustrack.render.views import Look


@contextmanager
def monitoring(source, method="guided", loop=True):
    monitor = Monitor(Feed(opener(str(source), None, None), loop), Settings(), Look(), Recorder(Path()))
    monitor.tracker = Tracker(method)
    with Server(monitor) as server:
        wait_until(lambda: monitor.shown)
        yield monitor, server.url


@contextmanager
def started(source, *options, **how):
    with spawn("live", source, "--loop", *options, **how) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


def route(url, path):
    return url.replace("/?", f"/{path}?")


def see(page, selector, text, seconds=12):
    expect(page.locator(selector)).to_contain_text(text, timeout=1000 * seconds)


def screenshot(page, selector="#picture"):
    return cv2.imdecode(np.frombuffer(page.locator(selector).screenshot(), np.uint8), cv2.IMREAD_COLOR)


def wait_for_motion(page):
    page.wait_for_function("() => document.images[0].naturalWidth > 0")
    first = screenshot(page)
    wait_until(lambda: not np.array_equal(screenshot(page), first))
