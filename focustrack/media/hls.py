"""The requests of an HLS stream. FFmpeg would fetch its segments and keys without checking any certificate."""

import io
import re
import tempfile
import urllib.request
from http.client import HTTPException
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

import av

from focustrack.common.errors import reason

MOST_BYTES = 1 << 30
_ADDRESS = re.compile(r'(?<=URI=")[^"]+|^[^#\s].*?(?=\s*$)', re.MULTILINE)


class HlsFetcher:
    """PyAV's `io_open`. A request that fails gives an empty file, and the first cause is kept in `failure`."""

    def __init__(self, timeout: float) -> None:
        self.failure: str | None = None
        self._timeout = timeout
        self._passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
        self._opener = urllib.request.build_opener(
            urllib.request.HTTPBasicAuthHandler(self._passwords),
            urllib.request.HTTPDigestAuthHandler(self._passwords),
            urllib.request.HTTPCookieProcessor(),
        )

    def __call__(self, url: str, _flags: int, options: dict[str, str]) -> io.BytesIO:
        try:
            body = self._fetch(url.removeprefix("crypto+"), options)
            return io.BytesIO(_decrypted(body, options) if url.startswith("crypto+") else body)
        except (OSError, ValueError, HTTPException, av.FFmpegError) as error:
            self.failure = self.failure or _cause(error)
            return io.BytesIO()

    def _fetch(self, url: str, options: dict[str, str]) -> bytes:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https"):
            raise OSError("the playlist leads to something other than HTTP")
        host = parts.netloc.rpartition("@")[2]
        if parts.username:
            login = unquote(parts.username), unquote(parts.password or "")
            self._passwords.add_password(None, f"{parts.scheme}://{host}", *login)
        request = urllib.request.Request(parts._replace(netloc=host).geturl(), headers={"User-Agent": "focustrack"})
        if "end_offset" in options:
            request.add_header("Range", f"bytes={options['offset']}-{int(options['end_offset']) - 1}")
        with self._opener.open(request, timeout=self._timeout) as response:
            body = response.read(MOST_BYTES)
            if response.length or response.read(1):
                raise OSError("a segment is cut short, or over the limit of 1 GiB")
        if not body.startswith(b"#EXTM3U"):
            return body
        # FFmpeg cannot learn where a redirection led, so it is given whole addresses.
        return _ADDRESS.sub(lambda address: urljoin(response.url, address[0]), body.decode()).encode()


def _cause(error: Exception) -> str:
    if isinstance(error, ValueError | HTTPException):  # their messages quote the address, which may hold a key
        return "the server's answer could not be used"
    cause = getattr(error, "reason", None)
    return reason(cause if isinstance(cause, Exception) else error)


def _decrypted(body: bytes, options: dict[str, str]) -> bytes:
    """FFmpeg offers AES only as a way to read a file."""
    with tempfile.TemporaryDirectory() as folder:
        segment = Path(folder, "segment")
        segment.write_bytes(body)
        secrets = {"key": options["key"], "iv": options["iv"]}
        with av.open(f"crypto:file:{segment}", format="data", container_options=secrets) as plain:
            return b"".join(bytes(packet) for packet in plain.demux() if packet.size)
