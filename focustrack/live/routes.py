"""What the server answers."""

import dataclasses
import json
import time
from functools import partial
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from focustrack.common.choices import Backdrop, Colour, Method, Style
from focustrack.common.errors import FocustrackError, reason
from focustrack.live.lock import SubjectLock
from focustrack.live.monitor import Monitor
from focustrack.live.pages import page
from focustrack.live.pictures import MjpegStream, next_picture
from focustrack.live.status import status_of

MOST_BODY_BYTES = 4096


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
            monitor.meter.lock = None if value is None else SubjectLock(*map(_share, value))
        elif name == "record":
            monitor.record(value is True)
        elif name == "snapshot":
            monitor.snapshot()
        else:
            raise ValueError(f"there is no control {name!r}")


async def _failed(_: Request, error: Exception) -> Response:
    return PlainTextResponse(reason(error), 500 if isinstance(error, FocustrackError | OSError) else 400)


def create_app(monitor: Monitor) -> Starlette:
    def status(after: float) -> Response:
        return Response(json.dumps(status_of(monitor, monitor.shown, after)), media_type="application/json")

    async def get_status(request: Request) -> Response:
        return status(float(request.query_params.get("after", 0)))

    async def control(request: Request) -> Response:
        if not 0 < int(request.headers.get("content-length", 0)) <= MOST_BODY_BYTES:
            return PlainTextResponse(f"Send a JSON object of at most {MOST_BODY_BYTES} bytes", 413)
        await run_in_threadpool(_apply, monitor, dict(await request.json()))
        return status(time.monotonic())

    failures = (FocustrackError, OSError, ValueError, TypeError, OverflowError, RecursionError)
    return Starlette(
        routes=[
            Route("/", HTMLResponse(page("monitor.html")), methods=["GET"]),
            Route("/picture", HTMLResponse(page("picture.html")), methods=["GET"]),
            Route("/next", partial(next_picture, monitor)),
            Route("/stream.mjpg", MjpegStream(monitor), methods=["GET"]),
            Route("/status", get_status),
            Route("/control", control, methods=["POST"]),
        ],
        exception_handlers=dict.fromkeys(failures, _failed),
    )
