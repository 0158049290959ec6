"""Small real servers on loopback that send a clip."""

import base64
import re
import socket
import socketserver
import struct
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def serving(talk, tls=None):
    """Calls `talk(connection)` for each client, and gives the address."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            with suppress(OSError):
                talk(self)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def read_request(connection):
    return b"".join(iter(lambda: connection.rfile.readline() or b"\r\n", b"\r\n")).decode()


def http(body, then_wait=0.0, seconds=0.0):
    def talk(connection):
        read_request(connection)
        connection.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        pieces = packets(body)
        for piece in pieces:
            connection.wfile.write(piece)
            time.sleep(seconds / len(pieces))
        time.sleep(then_wait)

    return talk


def folder(asked, redirections=(), login=None):
    """Serves the current folder, with ranges, and notes each path in `asked`."""

    def talk(connection):
        if not (request := read_request(connection)):
            return
        asked.append(path := request.split()[1].partition("?")[0])
        head, body = "404 Not Found", b""
        if login and base64.b64encode(login.encode()).decode() not in request:
            head = '401 Unauthorized\r\nWWW-Authenticate: Basic realm="test"'
        elif path in redirections:
            head = f"302 Found\r\nLocation: {redirections[path]}"
        elif Path(path[1:]).is_file():
            head, body = "200 OK\r\nContent-Type: application/x-mpegurl", Path(path[1:]).read_bytes()
            if part := re.search(r"Range: bytes=(\d+)-(\d+)", request):
                head = f"206 Partial Content\r\nContent-Range: bytes {part[1]}-{part[2]}/{len(body)}"
                body = body[int(part[1]) : int(part[2]) + 1]
        connection.wfile.write(
            f"HTTP/1.0 {head}\r\nConnection: close\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body
        )

    return talk


def packets(transport_stream):
    return [transport_stream[start : start + 1316] for start in range(0, len(transport_stream), 1316)]


def rtsp(transport_stream):
    """MPEG-TS over RTP (RFC 2250), interleaved in the RTSP connection (RFC 2326)."""
    description = "v=0\r\ns=test\r\nm=video 0 RTP/AVP 33\r\na=control:track\r\n"
    answers = {
        "DESCRIBE": f"Content-Type: application/sdp\r\nContent-Length: {len(description)}\r\n\r\n{description}",
        "SETUP": "Session: 1\r\nTransport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n\r\n",
    }

    def talk(connection):
        while request := read_request(connection):
            method, number = request.split()[0], re.search(r"CSeq: (\d+)", request)[1]
            rest = answers.get(method, "\r\n")
            connection.wfile.write(f"RTSP/1.0 200 OK\r\nCSeq: {number}\r\n{rest}".encode())
            if method == "PLAY":
                for index, piece in enumerate(packets(transport_stream)):
                    packet = struct.pack(">BBHII", 0x80, 33, index, 90 * index, 1) + piece
                    connection.wfile.write(b"$\0" + struct.pack(">H", len(packet)) + packet)
                return

    return talk


def free_udp_port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
