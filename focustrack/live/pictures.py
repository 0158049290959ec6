"""The two ways in which pictures reach a viewer: asked for one by one, or streamed."""

import asyncio
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

from focustrack.live.backlog import backlog
from focustrack.live.monitor import Monitor, Shown
from focustrack.live.status import status_of

MOST_VIEWERS = 8
STALLED_SECONDS = 10.0
LONGEST_WAIT, REPEAT_SECONDS, POLL_SECONDS = 0.2, 0.5, 0.005
SLACK = 4096  # bytes of a picture that may still be on their way when the next is sent


@contextmanager
def _woken_by(monitor: Monitor) -> Iterator[asyncio.Event]:
    fresh = asyncio.Event()
    wake = partial(asyncio.get_running_loop().call_soon_threadsafe, fresh.set)
    monitor.listeners.add(wake)
    try:
        yield fresh
    finally:
        monitor.listeners.discard(wake)


async def next_picture(monitor: Monitor, request: Request) -> Response:
    """The status as JSON, and then its picture if that is not the one `shown` already.

    A page asks when it is ready, so nothing can queue up, and it holds none of a browser's six connections for long.
    """
    known, after = int(request.query_params.get("shown", -1)), float(request.query_params.get("after", 0))
    with _woken_by(monitor) as fresh, suppress(TimeoutError):
        if not monitor.shown or monitor.shown.number == known:
            await asyncio.wait_for(fresh.wait(), LONGEST_WAIT)
    shown = monitor.shown
    status = json.dumps(status_of(monitor, shown, after)).encode()
    picture = shown.jpeg if shown and shown.number != known else b""
    return Response(status + picture, headers={"X-Status-Length": str(len(status))})


class MjpegStream:
    """Each viewer is sent the newest picture once it has taken the last, so none waits for another."""

    def __init__(self, monitor: Monitor) -> None:
        self._monitor, self.viewers = monitor, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self.viewers >= MOST_VIEWERS:
            return await PlainTextResponse(f"There are {MOST_VIEWERS} viewers already", 503)(scope, receive, send)
        self.viewers += 1
        gone = asyncio.create_task(_disconnected(receive))
        try:
            kind = b"multipart/x-mixed-replace; boundary=frame"
            await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", kind)]})
            await send({"type": "http.response.body", "body": b"--frame\r\n", "more_body": True})
            with _woken_by(self._monitor) as fresh, suppress(TimeoutError):
                while not gone.done() and not self._monitor.stopped.is_set():
                    await self._send_newest(scope, send, fresh)
                await send({"type": "http.response.body"})
        finally:
            self.viewers -= 1
            gone.cancel()

    async def _send_newest(self, scope: Scope, send: Send, fresh: asyncio.Event) -> None:
        async with asyncio.timeout(STALLED_SECONDS):
            await send({"type": "http.response.body", "more_body": True})  # waits for the socket to drain
            while (shown := self._monitor.shown) and (
                backlog(scope["server"], scope["client"]) > min(SLACK, len(shown.jpeg) // 2)
            ):
                await asyncio.sleep(POLL_SECONDS)
            fresh.clear()
            if shown := self._monitor.shown:
                await send({"type": "http.response.body", "body": _part(shown), "more_body": True})
        with suppress(TimeoutError):  # a still picture is repeated, or browsers hold it back
            await asyncio.wait_for(fresh.wait(), REPEAT_SECONDS)


def _part(shown: Shown) -> bytes:
    arrival = shown.seen.arrival
    headers = {
        "Content-Type": "image/jpeg",
        "Content-Length": len(shown.jpeg),
        "X-Frame": arrival.frame.index,
        "X-Delay-Ms": round(1000 * (time.monotonic() - arrival.at), 1),
    }
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items()) + "\r\n"
    return head.encode() + shown.jpeg + b"\r\n--frame\r\n"


async def _disconnected(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
