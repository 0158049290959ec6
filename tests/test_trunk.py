"""Where the trunk of `--quality best` comes from. The hub's part is played by a local server."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from batches import card
from media import refusal, shallow_pictures, spawn, succeed, wait_until
from PIL import Image
from servers import read_request, serving

from focustrack.measure.trunk import REVISION, SHA256

RUN = ("run", "clip.mp4", "--end", "0.08", "--data", "d.jsonl", "--quality", "best", "--quiet")


def hub(requests, body, size):
    """Stalls if `body` is shorter than `size`."""

    def talk(connection):
        requests.append(request := read_request(connection))
        head = f'HTTP/1.0 200 OK\r\nContent-Length: {size}\r\nETag: "{SHA256}"\r\nX-Repo-Commit: {REVISION}\r\n\r\n'
        connection.wfile.write(head.encode())
        if request.startswith("GET"):
            connection.wfile.write(body)
            time.sleep(30 * (len(body) < size))

    return talk


def new_user(address):
    kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    return {**kept, "HOME": str(Path.cwd()), "HF_ENDPOINT": f"http://{address}"}


def ended(process):
    message = process.communicate(timeout=60)[1]
    return process.returncode, message


def test_it_is_downloaded_once_and_that_is_said(trunk, clip):
    requests, weights = [], trunk.read_bytes()
    with serving(hub(requests, weights, len(weights))) as address:
        status, message = ended(spawn(*RUN, env=new_user(address)))
        assert (status, message) == (0, "Downloading facebook/dinov2-small (88 MB) for the best quality, once\n")
        assert {request.split()[1] for request in requests} == {
            f"/facebook/dinov2-small/resolve/{REVISION}/model.safetensors"
        }
        requests.clear()
        assert (ended(spawn(*RUN, "--overwrite", env=new_user(address))), requests) == ((0, ""), [])


def test_a_hub_that_does_not_answer_gets_one_line_and_one_try(clip):
    requests = []
    with serving(lambda connection: requests.append(read_request(connection))) as address:
        status, message = ended(spawn(*RUN, env=new_user(address)))
    assert (status, message.count("\n"), len(requests)) == (2, 1, 1)
    assert "cannot download facebook/dinov2-small" in message
    assert "FOCUSTRACK_TRUNK" in message
    assert not Path("d.jsonl").exists()


@pytest.mark.parametrize(
    "command", ["run clip.mp4", "segment a.png --out out", "batch day --out out", "evaluate a.png a.png"]
)
def test_ctrl_c_ends_a_download(clip, command):
    card("day", a=2)
    Image.fromarray(shallow_pictures()[0]).save("a.png")
    requests, before = [], set(Path().iterdir())
    with serving(hub(requests, b"start", 1000)) as address:
        process = spawn(*command.split(), "--quality", "best", env=new_user(address))
        wait_until(lambda: any(request.startswith("GET") for request in requests))
        process.send_signal(signal.SIGINT)
        assert process.wait(8) == 130
    assert set(Path().iterdir()) - before == {Path(".cache")}


def test_a_folder_stands_in_for_the_hub(trunk, clip):
    requests = []
    with serving(hub(requests, b"", 0)) as address:
        environment = new_user(address) | {"FOCUSTRACK_TRUNK": str(trunk.parent)}
        assert (ended(spawn(*RUN, env=environment)), requests) == ((0, ""), [])


def test_a_folder_without_the_right_file_is_refused(clip, monkeypatch):
    monkeypatch.setenv("FOCUSTRACK_TRUNK", str(Path.cwd()))
    assert "No such file" in refusal(*RUN)
    Path("model.safetensors").write_bytes(b"version https://git-lfs.github.com/spec/v1")
    assert "is damaged, or is not" in refusal(*RUN)


@pytest.mark.parametrize("library", ["huggingface_hub", "safetensors"])
def test_without_the_extra_only_best_is_refused(clip, monkeypatch, library):
    monkeypatch.setitem(sys.modules, library, None)
    assert 'pip install ".[best]"' in refusal(*RUN)
    assert succeed("run", clip, "--data", "-").out.count("shallow") == 20


def test_the_default_loads_none_of_it(clip):
    program = """import sys, focustrack
list(focustrack.track("clip.mp4"))
print({"huggingface_hub", "safetensors", "focustrack.measure.trunk"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
