"""Who may see the camera: only a request with the token, to our own name, from our own page."""

import ipaddress
import secrets
import socket
import time
from urllib.parse import urlencode, urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from focustrack.live.pages import page
from focustrack.live.tokens import new_token

TICKET_SECONDS = 60
HEADERS = [
    (b"cache-control", b"no-store"),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (
        b"content-security-policy",
        b"default-src 'none'; img-src 'self' data: blob:; connect-src 'self'; style-src 'unsafe-inline'; "
        b"script-src 'unsafe-inline'; frame-ancestors 'none'",
    ),
]


class Guard:
    def __init__(self, app: ASGIApp, token: str, host: str) -> None:
        self._app, self._token = app, token
        self._ticket, self._ticket_until = new_token(), 0.0
        self._refusal = HTMLResponse(page("forbidden.html"), 403)
        self._names = {"localhost", host.lower()}
        self._loopback_only = host == "localhost" or _is_loopback(host) is True
        if not self._loopback_only:
            machine = socket.gethostname().lower()
            self._names |= {machine, f"{machine}.local"}

    def ticket(self) -> str:
        """Leads to the monitor once. A browser is started with it, as any user can see a program's arguments."""
        self._ticket, self._ticket_until = new_token(), time.monotonic() + TICKET_SECONDS
        return self._ticket

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *HEADERS]
            await send(message)

        await self._answer(HTTPConnection(scope))(scope, receive, send_with_headers)

    def _answer(self, request: HTTPConnection) -> ASGIApp:
        def gives(name: str, secret: str) -> bool:
            return secrets.compare_digest(request.query_params.get(name, "").encode(errors="replace"), secret.encode())

        host = request.headers.get("host", "")
        if not self._is_our_name(host) or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return self._refusal
        if gives("ticket", self._ticket) and time.monotonic() < self._ticket_until:
            self._ticket_until = 0.0
            return RedirectResponse(f"/?{urlencode({'token': self._token})}", 303)
        return self._app if gives("token", self._token) else self._refusal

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
