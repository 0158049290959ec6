import re
import ssl
from pathlib import Path

import pytest
import trustme
from cryptography.hazmat.primitives import padding
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from media import focustrack, records, refusal, shallow_pictures, succeed, write_video
from servers import folder, serving


def write_stream(**options):
    Path("site").mkdir()
    options = {"hls_time": "0.4", "hls_playlist_type": "vod", **options}
    write_video("site/a.m3u8", shallow_pictures(30), options={"g": "10", "bf": "0"}, container_options=options)
    return Path("site/a.m3u8")


def certified_by(authority):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    return tls


@pytest.fixture
def trusted(monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path("authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", "authority.pem")
    return certified_by(authority)


def frames_from(url):
    succeed("run", url, "--data", "d.jsonl")
    return [record["state"] for record in records("d.jsonl")]


@pytest.mark.parametrize("options", [{}, {"hls_flags": "single_file"}, {"hls_segment_type": "fmp4"}], ids=str)
def test_a_trusted_stream_is_read_through_a_redirection_and_a_login(trusted, options):
    write_stream(**options)
    with serving(folder([], {"/watch": "/site/a.m3u8"}, login="u:hunter2"), trusted) as address:
        assert frames_from(f"https://u:hunter2@{address}/watch") == ["shallow"] * 30


def test_encrypted_segments(trusted):
    playlist, key = write_stream(), bytes(range(16))
    Path("site/key").write_bytes(key)
    for segment in Path("site").glob("*.ts"):
        pad, cipher = padding.PKCS7(128).padder(), Cipher(algorithms.AES(key), modes.CBC(key[::-1])).encryptor()
        segment.write_bytes(cipher.update(pad.update(segment.read_bytes()) + pad.finalize()))
    tag = f'#EXT-X-KEY:METHOD=AES-128,URI="key",IV=0x{key[::-1].hex()}\n'
    playlist.write_text(playlist.read_text().replace("#EXTINF", f"{tag}#EXTINF", 1))
    with serving(folder([]), trusted) as address:
        assert frames_from(f"https://{address}/site/a.m3u8") == ["shallow"] * 30


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize(("segments", "status"), [(r"a\d\.ts", 2), (r"a2\.ts", 3)])
def test_no_segment_is_asked_of_an_untrusted_server(trusted, scheme, segments, status):
    playlist, asked = write_stream(), []
    with (
        serving(folder(asked), certified_by(trustme.CA())) as impostor,
        serving(folder([]), trusted if scheme == "https" else None) as address,
    ):
        playlist.write_text(re.sub(segments, rf"https://{impostor}/site/\g<0>?key=hunter2", playlist.read_text()))
        result = focustrack("run", f"{scheme}://{address}/site/a.m3u8", "--data", "d.jsonl", "--quiet")
    assert (asked, result.status, result.err.count("\n")) == ([], status, 1)
    assert ("certificate" in result.err, "hunter2" in result.err) == (True, False)


def test_a_redirection_to_an_untrusted_server_is_not_followed():
    write_stream()
    asked = []
    with (
        serving(folder(asked), certified_by(trustme.CA())) as impostor,
        serving(folder([], {"/a.ts": f"https://{impostor}/site/a0.ts"})) as address,
    ):
        refusal("run", f"http://{address}/a.ts")
    assert asked == []


def test_a_playlist_from_the_network_cannot_read_a_local_file():
    playlist = write_stream()
    playlist.write_text(re.sub(r"a\d\.ts", rf"file://{Path('site').resolve()}/\g<0>", playlist.read_text()))
    with serving(folder([])) as address:
        refusal("run", f"http://{address}/site/a.m3u8")
