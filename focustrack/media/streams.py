"""Network streams: how they are opened, and what of their addresses may be shown."""

import errno
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import av
from av.container import InputContainer
from av.stream import Stream

from focustrack.common.errors import RefusedError
from focustrack.media.location import STREAM_TIMEOUT, Location

SCHEMES = ("http", "https", "rtsp", "rtsps", "rtmp", "rtmps", "udp", "tcp", "rtp")
# These open further addresses, and drop the demand for a trusted certificate as they do.
PLAYLIST_FORMATS = {"hls", "dash", "concat", "imf"}


class StreamLocation(Location):
    def open(self, timeout: float = STREAM_TIMEOUT) -> InputContainer:
        try:
            return super().open(timeout)
        except RefusedError as refusal:
            if not (self.url.startswith("http") and isinstance(refusal.__cause__, av.ArgumentError)):
                raise
        return self._open_playlist(timeout)  # the format was not among those allowed

    def _open_playlist(self, timeout: float) -> InputContainer:
        from focustrack.media.hls import HlsFetcher

        fetcher = HlsFetcher(timeout)
        options = {"http_persistent": "0", "http_multiple": "0"}  # both need FFmpeg's own connections
        try:
            return self._open(timeout, format="hls", container_options=options, io_open=fetcher)
        except RefusedError:
            if fetcher.failure:
                raise RefusedError(f"{self.label}: {fetcher.failure}") from None
            raise

    def _explain(self, error: Exception, timeout: float) -> str:
        maybe_tls = "tls_verify" in self.options and getattr(error, "errno", None) == errno.EIO
        return super()._explain(error, timeout) + (", or a certificate that is not trusted" if maybe_tls else "")

    def packets(self, container: InputContainer, streams: list[Stream]) -> Iterator[av.Packet]:
        yield from itertools.takewhile(lambda packet: packet.buffer_ptr, container.demux(streams))  # to the end mark
        if failure := getattr(container.io_open, "failure", None):  # type: ignore[attr-defined]
            raise av.FFmpegError(errno.EPROTO, f"a segment is missing: {failure}")


def _public_parts(address: str) -> tuple[str, str]:
    """The host and file name of a URL. Passwords and keys hide in its user part, path and query."""
    secret, _, rest = address.rpartition("@")
    host = re.match(r"[\w.:\[\]-]*", rest)
    if "?" in secret or not host:  # the @ may be within the query, so nothing is certainly public
        return "...", ""
    name = re.search(r"/([\w -]+\.[a-z][a-z0-9]{1,3})$", unquote(re.split("[?#]", rest)[0]))
    return host[0], name[1] if name else ""


def locate_stream(scheme: str, address: str) -> Location:
    host, name = _public_parts(address)
    label = f"{scheme}://{host}/{name}".rstrip("/")
    if scheme not in SCHEMES:
        raise RefusedError(f"{label}: streams must be one of {', '.join(SCHEMES)}")
    options = {
        "protocol_whitelist": ",".join([*SCHEMES, "tls", "crypto", "httpproxy"]),
        "format_whitelist": ",".join(av.formats_available - PLAYLIST_FORMATS),
    }
    if scheme in ("http", "https", "rtsps", "rtmps"):  # plain HTTP can redirect to TLS
        import ssl

        trusted = ssl.get_default_verify_paths().cafile
        options |= {"tls_verify": "1"} | ({"ca_file": trusted} if trusted else {})
    if scheme.startswith("rtsp"):
        options["rtsp_flags"] = "prefer_tcp"
    if scheme == "udp":
        options["overrun_nonfatal"] = "1"
    return StreamLocation(label, Path(name).stem or "stream", f"{scheme}://{address}", options=options, live=True)
