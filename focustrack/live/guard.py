"""Who may see the camera: only a request with the token, to our own name, from our own page."""

import ipaddress
import secrets
import socket
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEADERS = [
    (b"cache-control", b"no-store"),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (
        b"content-security-policy",
        b"default-src 'none'; img-src 'self' data:; connect-src 'self'; style-src 'unsafe-inline'; "
        b"script-src 'unsafe-inline'; frame-ancestors 'none'",
    ),
]


class Guard:
    def __init__(self, app: ASGIApp, token: str, host: str) -> None:
        self._app, self._token = app, token.encode()
        self._names = {"localhost", host.lower()}
        self._loopback_only = host == "localhost" or _is_loopback(host) is True
        if not self._loopback_only:
            machine = socket.gethostname().lower()
            self._names |= {machine, f"{machine}.local"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *HEADERS]
            await send(message)

        app = self._app if self._allows(HTTPConnection(scope)) else PlainTextResponse("Forbidden", 403)
        await app(scope, receive, send_with_headers)

    def _allows(self, request: HTTPConnection) -> bool:
        host = request.headers.get("host", "")
        return (
            secrets.compare_digest(request.query_params.get("token", "").encode(errors="replace"), self._token)
            and self._is_our_name(host)
            and request.headers.get("origin", f"http://{host}") == f"http://{host}"
        )

    def _is_our_name(self, host: str) -> bool:
        """A foreign name that resolves to this machine is DNS rebinding. A bare address cannot be."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        loopback = _is_loopback(name)
        return name in self._names or (loopback is not None and (loopback or not self._loopback_only))


def _is_loopback(name: str) -> bool | None:
    """None for a name that is not an address."""
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return None
