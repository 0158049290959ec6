"""The learned focus cue. docs/model-card.md says how it was trained."""

import os
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import cv2
import numpy as np

from focustrack.common.errors import RefusedError, reason

SHALLOW, DEEP, SOFT = range(3)


class Look(NamedTuple):
    cue: np.ndarray  # log odds of focus
    shot: np.ndarray  # the logits of shallow, deep and soft


def chance(log_odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def open_session(file: str, device: str, threads: int, external: dict[str, np.ndarray] | None = None) -> Any:
    """One of the package's graphs, with the `external` weights that its file leaves out."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read as the library loads, when it would store a device id
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for the Windows builds that ignore the variable
    installed = {
        provider.removesuffix("ExecutionProvider").lower(): provider
        for provider in onnxruntime.get_available_providers()
        if provider != "AzureExecutionProvider"  # a remote endpoint, not a device
    }
    if device.lower() not in installed:
        raise RefusedError(f"device {device!r} is not installed; ONNX Runtime has: {', '.join(installed)}")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # idle threads would slow the decoder
    values = {name: onnxruntime.OrtValue.ortvalue_from_numpy(array) for name, array in (external or {}).items()}
    if values:
        options.add_external_initializers(list(values), list(values.values()))
    options.log_severity_level = 3
    weights = files(__package__).joinpath(file).read_bytes()
    provider = installed[device.lower()]
    try:
        session = onnxruntime.InferenceSession(weights, options, providers=[provider], enable_fallback=False)
    except Exception as error:  # the library's errors have no common base
        raise RefusedError(f"device {device!r} cannot be used: {reason(error)}") from error
    if provider not in session.get_providers():  # one whose libraries are missing is dropped without an error
        raise RefusedError(f"device {device!r} cannot be used: {provider} did not start; check its drivers")
    session.external_weights = values  # the library may read them in place
    return session


@cache
def _session(device: str) -> Any:
    return open_session("focus.onnx", device, threads=1)  # decoding and encoding use the other cores


class FocusNetwork:
    def __init__(self, device: str = "cpu") -> None:
        self._session = _session(device)

    def __call__(self, rgb: np.ndarray, bands: np.ndarray, mirrored: bool = False) -> Look:
        """The sides of `rgb` are multiples of 32, and the cue is half its size. Mirroring gives a second opinion."""
        if mirrored:
            rgb, bands = cv2.flip(rgb, 1), np.ascontiguousarray(bands[..., ::-1])
        focus, shot = self._session.run(["focus", "shot"], {"rgb": rgb[None], "bands": bands[None]})
        return Look(cv2.flip(focus[0, 0], 1) if mirrored else focus[0, 0], shot[0])
