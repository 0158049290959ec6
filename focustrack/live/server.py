"""Serving a monitor until it stops."""

import socket
import threading
from typing import Self
from urllib.parse import urlencode

import uvicorn

from focustrack.common.errors import RefusedError, reason
from focustrack.live.guard import Guard
from focustrack.live.monitor import Monitor
from focustrack.live.routes import create_app
from focustrack.live.tokens import new_token

SEND_BUFFER = 128 * 1024  # where a viewer's backlog cannot be seen, a larger one would hold seconds of stale pictures


class Server:
    """Listens from the moment it is made, so `url` can be opened at once."""

    def __init__(self, monitor: Monitor, host: str = "127.0.0.1", port: int = 0, token: str | None = None) -> None:
        self._monitor = monitor
        try:
            self._socket = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            cause = reason(error).partition(" (while")[0]
            raise RefusedError(f"cannot listen on {host} port {port}: {cause}; --port 0 takes a free one") from None
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        token = token or new_token()
        shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
        self._root = f"http://{shown}:{self._socket.getsockname()[1]}/"
        self.url = f"{self._root}?{urlencode({'token': token})}"
        self._guard = Guard(create_app(monitor), token, host)
        config = uvicorn.Config(
            self._guard,
            log_config=None,
            log_level="critical",  # the access log would hold the token
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([self._socket],), daemon=True, name="http")

    def url_for_once(self) -> str:
        return f"{self._root}?ticket={self._guard.ticket()}"

    def __enter__(self) -> Self:
        self._monitor.start()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._monitor.stop()
        finally:
            self._server.should_exit = True
            self._thread.join(5)
