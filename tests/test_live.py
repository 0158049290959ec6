import os
import signal
import socket
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import urlopen

import cv2
import httpx
import numpy as np
import pytest
from media import decoded, records, refusal, shallow_pictures, spawn, wait_until, write_video
from monitors import monitoring, route, started
from servers import http, serving

from focustrack import Segmentation
from focustrack.live.pictures import MOST_VIEWERS
from focustrack.live.status import status_of
from focustrack.render.views import Look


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
        said = process.stderr.read()
    (mask,), (data,) = Path().glob("live-*.mask.mp4"), Path().glob("live-*.focus.jsonl")
    assert len(records(data)) >= 25
    assert all(str(part) in said for part in (mask, data, Path().resolve()))
    assert decoded(mask)[0] == pytest.approx([record["time"] for record in records(data)], abs=0.001)


def test_every_route_needs_the_token_our_host_and_our_origin(clip):
    with monitoring(clip) as (monitor, url), httpx.Client() as client:
        for path in ("", "picture", "next", "stream.mjpg", "status", "control", "unknown"):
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
        feeds.append(monitor.feed)
        wait_until(lambda: len(behind) >= 8)
        assert monitor.dropped > 20
    assert np.median(behind[-4:]) <= 2


def test_a_dropped_stream_is_reported_and_reconnected():
    stream = write_video("a.ts", shallow_pictures(40), options={"g": "10"}).read_bytes()
    with (
        serving(http(stream, seconds=1)) as address,
        monitoring(f"http://u:hunter2@{address}/a.ts", loop=False) as (monitor, url),
    ):
        wait_until(lambda: status_of(monitor, monitor.shown)["signal"] == "reconnecting")
        assert "hunter2" not in httpx.get(route(url, "status")).text
        wait_until(
            lambda: (
                status_of(monitor, monitor.shown)["signal"] == "live"
                and status_of(monitor, monitor.shown)["frame"] > 45
            )
        )


def test_a_taken_port_and_a_missing_source_are_refused(clip):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port 0" in refusal("live", clip, "--no-open", "--port", taken.getsockname()[1])
    assert "neither a file nor a camera" in refusal("live", "gone.mp4", "--no-open")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells what a viewer has not read")
@pytest.mark.parametrize("rate", [10, 2])
def test_a_slow_viewer_gets_fewer_pictures_and_no_old_ones(clip, rate):
    with monitoring(clip) as (monitor, url), urlopen(route(url, "stream.mjpg")) as stream:
        behind = []
        for _ in range(3 * rate):
            stream.readline()
            headers = dict(line.decode().split(": ") for line in iter(stream.readline, b"\r\n"))
            stream.read(int(headers["Content-Length"]) + 2)
            behind.append(monitor.shown.seen.arrival.frame.index - int(headers["X-Frame"]))
            time.sleep(1 / rate)
    assert np.median(behind[-4:]) <= 25 / rate + 3


def test_a_token_file_keeps_the_address_and_out_of_every_command_line(clip):
    Path("browser").write_text(f"#!/bin/sh\necho $1 > {Path('opened').resolve()}\n")
    Path("browser").chmod(0o700)
    with started(clip, "--token-file", "key", env=os.environ | {"BROWSER": "./browser"}) as (_, url):
        wait_until(lambda: Path("opened").exists() and Path("opened").read_text())
        token, opened = Path("key").read_text().strip(), Path("opened").read_text().strip()
        assert (url.endswith(f"?token={token}"), token in opened) == (True, False)
        assert httpx.get(opened, follow_redirects=True).url == url
        assert httpx.get(opened).status_code == 403
    assert Path("key").stat().st_mode & 0o077 == 0
    Path("key").write_text(f"\ufeff{token}\r\n", encoding="utf-8")  # as Notepad saves it
    with started(clip, "--token-file", "key", "--no-open", "--port", urlsplit(url).port) as (_, again):
        assert (again, httpx.get(again).status_code) == (url, 200)
    with started(clip, "--no-open") as (_, other):
        assert token not in other


@pytest.mark.parametrize("content", [b"", b"short", b"a long enough token", ("x" * 20).encode("utf-16")])
def test_a_token_file_that_would_be_no_secret_is_refused(clip, content):
    Path("key").write_bytes(content)
    assert "16 to 256" in refusal("live", clip, "--no-open", "--token-file", "key")


def test_a_recording_ends_with_its_file():
    with monitoring(write_video("a.mp4", shallow_pictures(40)), loop=False) as (monitor, _):
        monitor.record(True)
        wait_until(lambda: monitor.recorder.notice)
        assert len(list(Path().glob("live-*"))) == 3
