import signal
import socket
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import cv2
import httpx
import numpy as np
import pytest
from media import cat_shot, decoded, records, refusal, shallow_pictures, spawn, wait_until, write_video
from playwright.sync_api import expect
from servers import http, serving

from focustrack import Segmentation, Settings, Tracker
from focustrack.evaluation.scenes import render
from focustrack.live.feed import Feed, opener
from focustrack.live.monitor import Monitor
from focustrack.live.routes import MOST_VIEWERS
from focustrack.live.server import Server
from focustrack.render.views import Look


@contextmanager
def monitoring(source, method="guided", loop=True):
    monitor = Monitor(Feed(opener(str(source), None, None), loop), Settings(), Look(), Path())
    monitor.tracker = Tracker(method)
    with Server(monitor) as server:
        wait_until(lambda: monitor.shown)
        yield monitor, server.url


def route(url, path):
    return url.replace("/?", f"/{path}?")


def pictures(url, count):
    data = b""
    with httpx.stream("GET", route(url, "stream.mjpg")) as response:
        for chunk in response.iter_bytes():
            data += chunk
            if data.count(b"\r\n--frame\r\n") >= count:
                break
    parts = data.split(b"--frame\r\n")[1 : count + 1]
    return [cv2.imdecode(np.frombuffer(part.partition(b"\r\n\r\n")[2], np.uint8), cv2.IMREAD_COLOR) for part in parts]


def test_the_command_prints_its_url_and_ctrl_c_finishes_a_recording(clip):
    with spawn("live", clip, "--port", "0", "--no-open", "--loop") as process:
        url = process.stdout.readline().strip()
        assert urlsplit(url).hostname == "127.0.0.1"
        assert pictures(url, 2)[1].shape == (180, 320, 3)
        httpx.post(route(url, "control"), json={"record": True}).raise_for_status()
        pictures(url, 30)  # past the end of the clip, and round again
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == 0
    (mask,), (data,) = Path().glob("live-*.mask.mp4"), Path().glob("live-*.focus.jsonl")
    assert len(records(data)) >= 25
    assert decoded(mask)[0] == pytest.approx([record["time"] for record in records(data)], abs=0.001)


def test_every_route_needs_the_token_our_host_and_our_origin(clip):
    with monitoring(clip) as (monitor, url), httpx.Client() as client:
        for path in ("", "picture", "stream.mjpg", "status", "control", "unknown"):
            address = route(url, path)
            for method in ("GET", "POST"):
                attempts = [
                    client.request(method, address.partition("?")[0]),
                    client.request(method, address + "é"),
                    client.request(method, address, headers={"Host": "rebound.example"}),
                    client.request(method, address, headers={"Origin": "http://other.example"}),
                ]
                assert [response.status_code for response in attempts] == [403] * 4
        for body in ({"path": "x"}, {"style": "x"}, {"lock": [2, 0]}, {"lock": 3}, [1], {"sensitivity": "nan"}):
            assert client.post(route(url, "control"), json=body).status_code == 400
        assert client.post(route(url, "control"), content=b" " * 5000).status_code == 413
        assert monitor.look == Look()
    assert [path.name for path in Path().iterdir()] == ["clip.mp4"]


def test_stalled_viewers_hold_up_nobody_and_their_number_is_limited(clip):
    with monitoring(clip) as (monitor, url), ExitStack() as stalled:
        parts = urlsplit(url)

        def stall():
            viewer = stalled.enter_context(socket.socket())
            viewer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            viewer.connect((parts.hostname, parts.port))
            viewer.sendall(f"GET /stream.mjpg?{parts.query} HTTP/1.1\r\nHost: {parts.netloc}\r\n\r\n".encode())

        for _ in range(MOST_VIEWERS - 1):
            stall()
        assert len({picture.tobytes() for picture in pictures(url, 60)[-15:]}) >= 10
        wait_until(lambda: len(monitor.listeners) == MOST_VIEWERS - 1)
        stall()
        wait_until(lambda: len(monitor.listeners) == MOST_VIEWERS)
        assert httpx.get(route(url, "stream.mjpg")).status_code == 503
        stalled.close()
        wait_until(lambda: not monitor.listeners)


def test_a_slow_method_drops_frames_and_always_gets_a_new_one(clip):
    behind, feeds = [], []

    class Slow:
        def reset(self):
            pass

        def segment(self, frame):
            behind.extend(feed._count - frame.index for feed in feeds)
            time.sleep(0.2)
            return Segmentation(np.eye(8))

    with monitoring(clip, Slow()) as (monitor, _):
        feeds.append(monitor._feed)
        wait_until(lambda: len(behind) >= 8)
        assert monitor.status()["dropped"] > 20
    assert np.median(behind[-4:]) <= 2


def test_a_dropped_stream_is_reported_and_reconnected():
    stream = write_video("a.ts", shallow_pictures(40), options={"g": "10"}).read_bytes()
    with (
        serving(http(stream, seconds=1)) as address,
        monitoring(f"http://u:hunter2@{address}/a.ts", loop=False) as (monitor, url),
    ):
        wait_until(lambda: monitor.status()["signal"] == "reconnecting")
        assert "hunter2" not in httpx.get(route(url, "status")).text
        wait_until(lambda: monitor.status()["signal"] == "live" and monitor.status()["frame"] > 45)


def test_a_taken_port_and_a_missing_source_are_refused(clip):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port 0" in refusal("live", clip, "--no-open", "--port", taken.getsockname()[1])
    assert "neither a file nor a camera" in refusal("live", "gone.mp4", "--no-open")


def test_the_page(browser):
    shot = cat_shot(4, focus=[(2.4, 0.0), (2.5, -0.7), (3.8, -0.7), (3.9, 0.0)])
    clip = write_video("a.mp4", [picture for picture, _ in render([shot], (480, 270))])
    with monitoring(clip) as (monitor, url), browser.new_page() as page:
        problems = []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: request.url.startswith(url.partition("?")[0]) or problems.append(request))
        page.goto(url, wait_until="domcontentloaded")
        picture = page.locator("#picture")

        def shown():
            return cv2.imdecode(np.frombuffer(picture.screenshot(), np.uint8), cv2.IMREAD_COLOR)

        def see(selector, text):
            expect(page.locator(selector)).to_contain_text(text, timeout=12000)

        see("#state", "Part of the picture is in focus")
        first = shown()
        wait_until(lambda: not np.array_equal(shown(), first))
        page.keyboard.press("5")
        wait_until(lambda: np.mean((shown() < 9) | (shown() > 246)) > 0.9)
        page.get_by_role("button", name="Peaking").click()
        page.select_option("[name=colour]", "yellow")
        wait_until(lambda: (monitor.look.style, monitor.look.colour) == ("peaking", "yellow"))

        box = picture.bounding_box()
        picture.click(position={"x": 0.32 * box["width"], "y": 0.44 * box["height"]})
        see("#metering", "Locked to subject")
        see("#warning", "The locked subject is soft")
        page.keyboard.press("Escape")
        see("#metering", "Sharpest part")

        page.keyboard.press("z")
        assert picture.bounding_box()["width"] == pytest.approx(2 * box["width"], abs=1)
        page.keyboard.press("r")
        see("#tally", "00:00:01")
        page.keyboard.press("r")
        see("#notice", "Saved live-")
        page.keyboard.press("s")
        see("#notice", "Saved snapshot-")
        page.select_option("[name=method]", "ensemble")
        wait_until(lambda: monitor.method == "ensemble")
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.goto(route(url, "picture"), wait_until="domcontentloaded")
        wait_until(lambda: page.evaluate("document.images[0].naturalWidth") == 480)
        assert problems == []
    (overlay,) = Path().glob("live-*.overlay.mp4")
    assert (decoded(overlay)[0][-1] >= 0.9, decoded(overlay)[1][0].shape) == (True, (270, 480))
    assert len(list(Path().glob("snapshot-*.png"))) == 2
