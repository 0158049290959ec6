"""HLG and PQ (ITU-R BT.2100) to BT.709, for analysis and for overlays.

The tone curve is applied to luma, and chroma is scaled by the curve's slope and widened from
BT.2020 to BT.709. That is exact for greys, close for natural colours, and a few table look-ups.
"""

from functools import cache

import cv2
import numpy as np

from focustrack.picture.geometry import resize, size_of

PQ, HLG = 16, 18
TRANSFERS = (PQ, HLG)
REFERENCE_WHITE = 203.0  # cd/m2, from ITU-R BT.2408
# BT.2020 to BT.709 primaries, linearised about grey, acting on (Cb, Cr).
_WIDEN = np.array([[1.143, 0.017], [-0.026, 1.768]], np.float32)
_UNIT = 127  # a slope of 1, in the table of bytes
_M1, _M2, _C1, _C2, _C3 = 0.1593017578, 78.84375, 0.8359375, 18.8515625, 18.6875  # of PQ
_A, _B, _C = 0.17883277, 0.28466892, 0.55991073  # of HLG


def to_linear(signal: np.ndarray, transfer: int) -> np.ndarray:
    """Both from 0 to 1. Any transfer but PQ and HLG is taken as that of BT.709 and BT.2020."""
    signal = np.clip(signal, 0, 1)
    if transfer == PQ:
        power = signal ** (1 / _M2)
        return (np.maximum(power - _C1, 0) / (_C2 - _C3 * power)) ** (1 / _M1)
    if transfer == HLG:
        return np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - _C) / _A) + _B) / 12)
    return np.where(signal < 0.081, signal / 4.5, ((signal + 0.099) / 1.099) ** (1 / 0.45))


def to_signal(light: np.ndarray, transfer: int) -> np.ndarray:
    """The inverse of `to_linear`."""
    light = np.clip(light, 0, 1)
    if transfer == PQ:
        power = light**_M1
        return ((_C1 + _C2 * power) / (1 + _C3 * power)) ** _M2
    if transfer == HLG:
        return np.where(light <= 1 / 12, np.sqrt(3 * light), _A * np.log(np.maximum(12 * light, 1) - _B) + _C)
    return np.where(light < 0.018, 4.5 * light, 1.099 * light**0.45 - 0.099)


def _light(signal: np.ndarray, transfer: int) -> np.ndarray:
    """Display light of a grey, in cd/m2."""
    linear = to_linear(signal, transfer)
    return 10000 * linear if transfer == PQ else 1000 * linear**1.2


@cache
def _tables(transfer: int) -> tuple[np.ndarray, np.ndarray]:
    light = _light((np.arange(256) - 16) / 219, transfer) / REFERENCE_WHITE
    knee = 0.5
    rolled = np.where(light < knee, light, 1 - knee**2 / np.maximum(light, knee))
    luma = 16 + 219 * rolled ** (1 / 2.4)
    return luma.round().astype(np.uint8), np.rint(_UNIT * np.clip(np.gradient(luma), 0.5, 2)).astype(np.uint8)


def to_sdr(planes: list[np.ndarray], transfer: int) -> list[np.ndarray]:
    """Video-range 4:2:0 planes in, and out."""
    curve, slope = _tables(transfer)
    gain = cv2.LUT(resize(planes[0], size_of(planes[1])), slope)
    chroma = []
    for blue, red in _WIDEN.tolist():  # in eighths of a level, as whole numbers are several times faster
        wide = cv2.addWeighted(planes[1], 8 * blue, planes[2], 8 * red, -8 * 128 * (blue + red), dtype=cv2.CV_16S)
        scaled = cv2.multiply(wide, gain, scale=1 / 8 / _UNIT, dtype=cv2.CV_16S)
        chroma.append(cv2.addWeighted(scaled, 1, scaled, 0, 128, dtype=cv2.CV_8U))
    return [cv2.LUT(planes[0], curve), *chroma]
