"""What ONNX Runtime would do unasked."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from media import COMMAND, focustrack


@pytest.mark.parametrize(
    "command",
    [[*COMMAND, "run", "clip.mp4"], [sys.executable, "-c", "import focustrack; list(focustrack.track('clip.mp4'))"]],
    ids=["command", "python"],
)
def test_nothing_is_stored_in_the_home_folder(clip, command):
    (home := Path("home").resolve()).mkdir()
    kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    subprocess.run(command, env={**kept, "HOME": str(home)}, check=True)
    assert list(home.rglob("*")) == []


@pytest.mark.parametrize("how", ["raises", "is dropped"])
def test_a_provider_that_fails_is_refused(clip, monkeypatch, how):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    create = onnxruntime.InferenceSession._create_inference_session

    def create_without_cuda(session, providers, *others):
        if "CUDAExecutionProvider" in providers and how == "raises":
            session._fallback_providers = ["CPUExecutionProvider"]
            raise RuntimeError("CUDA failure 100: no CUDA-capable device is detected")
        create(session, ["CPUExecutionProvider"], *others)

    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    monkeypatch.setattr(onnxruntime.InferenceSession, "_create_inference_session", create_without_cuda)
    result = focustrack("run", clip, "--device", "cuda", "--data", "-")
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert "device 'cuda' cannot be used" in result.err
