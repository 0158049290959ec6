"""What the server answers."""

import asyncio
import dataclasses
import json
import time
from contextlib import suppress
from functools import partial
from importlib.resources import files
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from focustrack.common.choices import Backdrop, Colour, Method, Style
from focustrack.common.errors import FocustrackError, reason
from focustrack.live.lock import SubjectLock
from focustrack.live.monitor import Monitor

MOST_VIEWERS = 8
STALLED_SECONDS = 10.0
MOST_BODY_BYTES = 4096


def _page(name: str) -> str:
    """Styles and scripts go inline, as a separate request would need the token too."""
    folder = files(__package__) / "page"
    html = (folder / name).read_text("utf-8")
    for part in ("monitor.css", "monitor.js"):
        html = html.replace(f"/* {part} */", (folder / part).read_text("utf-8"))
    return html


def _share(value: Any) -> float:
    if not 0 <= float(value) <= 1:
        raise ValueError(f"{value} is not between 0 and 1")
    return float(value)


def _apply(monitor: Monitor, changes: dict[str, Any]) -> None:
    looks: dict[str, Any] = {"style": Style, "backdrop": Backdrop, "colour": Colour, "sensitivity": _share}
    for name, value in changes.items():
        if name in looks:
            monitor.look = dataclasses.replace(monitor.look, **{name: looks[name](value)})
        elif name == "method":
            monitor.use_method(Method(value))
        elif name == "lock":
            monitor.lock = None if value is None else SubjectLock(*map(_share, value))
        elif name == "record":
            monitor.record(value is True)
        elif name == "snapshot":
            monitor.snapshot()
        else:
            raise ValueError(f"there is no control {name!r}")


class MjpegStream:
    """Each viewer is sent the newest picture when it is ready for one, so none waits for another."""

    def __init__(self, monitor: Monitor) -> None:
        self._monitor = monitor

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if len(self._monitor.listeners) >= MOST_VIEWERS:
            return await PlainTextResponse(f"There are {MOST_VIEWERS} viewers already", 503)(scope, receive, send)
        fresh = asyncio.Event()
        wake = partial(asyncio.get_running_loop().call_soon_threadsafe, fresh.set)
        self._monitor.listeners.add(wake)
        gone = asyncio.create_task(_disconnected(receive))
        try:
            kind = b"multipart/x-mixed-replace; boundary=frame"
            await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", kind)]})
            await send({"type": "http.response.body", "body": b"--frame\r\n", "more_body": True})
            with suppress(TimeoutError):
                while not gone.done() and not self._monitor.stopped.is_set():
                    await self._send_newest(send, fresh)
                await send({"type": "http.response.body"})
        finally:
            self._monitor.listeners.discard(wake)
            gone.cancel()

    async def _send_newest(self, send: Send, fresh: asyncio.Event) -> None:
        async with asyncio.timeout(STALLED_SECONDS):
            await send({"type": "http.response.body", "more_body": True})  # waits for the socket to drain
            fresh.clear()
            if shown := self._monitor.shown:
                arrival = shown.seen.arrival
                headers = {
                    "Content-Type": "image/jpeg",
                    "Content-Length": len(shown.jpeg),
                    "X-Frame": arrival.frame.index,
                    "X-Delay-Ms": round(1000 * (time.monotonic() - arrival.at), 1),
                }
                head = "".join(f"{name}: {value}\r\n" for name, value in headers.items()) + "\r\n"
                body = head.encode() + shown.jpeg + b"\r\n--frame\r\n"
                await send({"type": "http.response.body", "body": body, "more_body": True})
        with suppress(TimeoutError):  # a still picture is repeated, or browsers hold it back
            await asyncio.wait_for(fresh.wait(), 0.5)


async def _disconnected(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


def create_app(monitor: Monitor) -> Starlette:
    def status(after: float = 0.0) -> Response:
        return Response(json.dumps(monitor.status(after)), media_type="application/json")

    async def get_status(request: Request) -> Response:
        try:
            return status(float(request.query_params.get("after", 0)))
        except ValueError as error:
            return PlainTextResponse(reason(error), 400)

    async def control(request: Request) -> Response:
        if not 0 < int(request.headers.get("content-length", 0)) <= MOST_BODY_BYTES:
            return PlainTextResponse(f"Send a JSON object of at most {MOST_BODY_BYTES} bytes", 413)
        try:
            await run_in_threadpool(_apply, monitor, dict(await request.json()))
        except (FocustrackError, OSError) as error:
            return PlainTextResponse(reason(error), 500)
        except (ValueError, TypeError, OverflowError, RecursionError) as error:
            return PlainTextResponse(reason(error), 400)
        return status(time.monotonic())

    return Starlette(
        routes=[
            Route("/", HTMLResponse(_page("monitor.html")), methods=["GET"]),
            Route("/picture", HTMLResponse(_page("picture.html")), methods=["GET"]),
            Route("/stream.mjpg", MjpegStream(monitor), methods=["GET"]),
            Route("/status", get_status),
            Route("/control", control, methods=["POST"]),
        ]
    )
