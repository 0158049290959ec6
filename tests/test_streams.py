import socket
import ssl
import threading
import time
from pathlib import Path

import pytest
import trustme
from media import decoded, focustrack, records, refusal, shallow_pictures, succeed, write_video
from servers import free_udp_port, http, packets, rtsp, serving


@pytest.fixture(scope="module")
def stream(tmp_path_factory):
    return write_video(
        tmp_path_factory.mktemp("ts") / "a.ts", shallow_pictures(40), options={"g": "10", "bf": "0"}
    ).read_bytes()


def test_http_with_secrets_that_reach_no_message_or_file(stream):
    with serving(http(stream)) as address:
        url = f"http://user:hunter2@{address}/cam.ts?key=hunter2"
        result = succeed("run", url)
        result.err += succeed("run", url, "--report", "r.html", "--markers", "m.otio", "--markers", "m.edl").err
    assert len(decoded("cam.mask.mp4")[0]) == 40
    assert "hunter2" not in result.err
    assert not [path for path in Path().iterdir() if b"hunter2" in path.read_bytes() or "hunter2" in path.name]


@pytest.mark.parametrize(
    "form", ["u:hunter2@{}/a.ts", "u:hun%40ter2@{}", "{}/user=a&password=hunter2.sdp", "{}/a?u=me@x&p=hunter2"]
)
def test_a_refused_stream_does_not_show_the_password(form):
    with serving(lambda connection: connection.wfile.write(b"HTTP/1.0 403 Forbidden\r\n\r\n")) as address:
        message = refusal("run", "http://" + form.format(address))
    assert "403" in message
    assert "ter2" not in message


def test_https_needs_a_trusted_certificate(stream, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("localhost").configure_cert(tls)
    authority.cert_pem.write_to_path("authority.pem")
    with serving(http(stream), tls) as address:
        url = f"https://{address.replace('127.0.0.1', 'localhost')}/a.ts"
        refusal("run", url)
        monkeypatch.setenv("SSL_CERT_FILE", "authority.pem")
        succeed("run", url, "--data", "d.jsonl", "--end", "1")
    assert len(records("d.jsonl")) == 25


def test_rtsp(stream):
    with serving(rtsp(stream)) as address:
        succeed("run", f"rtsp://{address}/cam", "--data", "d.jsonl", "--end", "1")
    assert [record["state"] for record in records("d.jsonl")] == ["shallow"] * 25


def test_udp_ends_at_its_time_out(stream):
    port = free_udp_port()

    def send():
        time.sleep(0.7)
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            for piece in packets(stream):
                sender.sendto(piece, ("127.0.0.1", port))
                time.sleep(0.002)

    threading.Thread(target=send).start()
    result = focustrack("run", f"udp://127.0.0.1:{port}?localaddr=127.0.0.1", "--data", "d.jsonl", "--timeout", "2")
    assert (result.status, "stopped answering" in result.err) == (3, True)
    assert len(records("d.jsonl")) >= 38


def test_a_silent_server_times_out():
    with serving(lambda connection: time.sleep(5)) as address:
        assert "no answer within 0.5 seconds" in refusal("run", f"http://{address}/a.ts", "--timeout", "0.5")


def test_a_stream_that_stalls_keeps_what_came(stream):
    with serving(http(stream, then_wait=9)) as address:
        result = focustrack("run", f"http://{address}/a.ts", "--mask", "m.mp4", "--timeout", "1")
    assert (result.status, "stopped answering" in result.err) == (3, True)
    assert len(decoded("m.mp4")[0]) >= 38
