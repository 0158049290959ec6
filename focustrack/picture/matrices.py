"""The matrices of ITU-T H.273, and RGB from those that FFmpeg cannot convert or ProRes cannot name."""

import cv2
import numpy as np

from focustrack.picture.hdr import HLG, to_linear, to_signal

BT709, UNSPECIFIED, FCC, BT470, BT601, SMPTE240, YCGCO, BT2020, BT2020_CL, YDZDX = 1, 2, 4, 5, 6, 7, 8, 9, 10, 11
DERIVED, DERIVED_CL, ICTCP, YCGCO_RE, YCGCO_RO = 12, 13, 14, 16, 17
RED_AND_BLUE = {BT709: (0.2126, 0.0722), BT601: (0.299, 0.114), BT2020: (0.2627, 0.0593)}  # shares of luma
# 0 is not here. Decoders give true GBR as RGB, so on YUV planes it means "unknown", as it does in ProRes.
RARE = {FCC, SMPTE240, YCGCO, BT2020_CL, YDZDX, DERIVED, DERIVED_CL, ICTCP, YCGCO_RE, YCGCO_RO}

_RARE_SHARES = {FCC: (0.30, 0.11), SMPTE240: (0.212, 0.087), BT2020_CL: RED_AND_BLUE[BT2020]}
_SHARES_BY_PRIMARIES = {
    4: (0.299, 0.1146), 5: (0.222, 0.0713), 6: (0.2124, 0.0866), 7: (0.2124, 0.0866),
    9: RED_AND_BLUE[BT2020], 11: (0.2095, 0.0689), 12: (0.229, 0.0793),
}  # fmt: skip
_TO_YCGCO = np.array([[1, 2, 1], [-1, 2, -1], [2, 0, -2]]) / 4
_TO_LMS = np.array([[1688, 2146, 262], [683, 2951, 462], [99, 309, 3688]]) / 4096
_TO_ICTCP_PQ = np.array([[2048, 2048, 0], [6610, -13613, 7003], [17933, -17390, -543]]) / 4096
_TO_ICTCP_HLG = np.array([[2048, 2048, 0], [3625, -7465, 3840], [9500, -9212, -288]]) / 4096
_TO_XYZ = np.array([[0.637, 0.1446, 0.1689], [0.2627, 0.678, 0.0593], [0, 0.0281, 1.061]])  # from BT.2020
_TO_YDZDX = np.array([[0, 2, 0], [0, -1, 0.986566], [1, -0.991902, 0]]) / 2


def to_rgb(
    planes: list[np.ndarray], bits: int, full_range: bool, matrix: int, primaries: int, transfer: int
) -> np.ndarray:
    """Floats from 0 to 1 under the source's transfer, from the three full-size planes of a RARE matrix."""
    codes = cv2.merge(planes).astype(np.float32)
    codes[..., 1:] -= 2 ** (bits - 1)
    bits -= {YCGCO_RE: 2, YCGCO_RO: 1}.get(matrix, 0)  # the reversible forms have bits to spare
    step = 2 ** (bits - 8)
    black, white, chroma = (0, 2**bits - 1, 2**bits - 1) if full_range else (16 * step, 219 * step, 224 * step)
    chroma = {YCGCO: white, YCGCO_RE: 2 * white, YCGCO_RO: 2 * white}.get(matrix, chroma)
    signal = (codes - np.array([black, 0, 0], np.float32)) / np.array([white, chroma, chroma], np.float32)
    if matrix in (YCGCO, YCGCO_RE, YCGCO_RO):
        return _undo(_TO_YCGCO, signal)
    if matrix in (ICTCP, YDZDX):
        to_ictcp = _TO_ICTCP_HLG if transfer == HLG else _TO_ICTCP_PQ
        of_light, of_signal = (_TO_LMS, to_ictcp) if matrix == ICTCP else (_TO_XYZ, _TO_YDZDX)
        return to_signal(_undo(of_light, to_linear(_undo(of_signal, signal), transfer)), transfer)
    red, blue = _RARE_SHARES.get(matrix) or _SHARES_BY_PRIMARIES.get(primaries, RED_AND_BLUE[BT709])
    if matrix in (BT2020_CL, DERIVED_CL):
        return _from_constant_luminance(signal, red, blue, transfer)
    return _undo(from_rgb(red, blue), signal)


def from_rgb(red: float, blue: float) -> np.ndarray:
    """To luma from 0 to 1, and colour differences from -0.5 to 0.5."""
    luma = np.array([red, 1 - red - blue, blue])
    return np.array([luma, ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)])


def _undo(matrix: np.ndarray, picture: np.ndarray) -> np.ndarray:
    return cv2.transform(picture, np.linalg.inv(matrix))


def _from_constant_luminance(signal: np.ndarray, red_share: float, blue_share: float, transfer: int) -> np.ndarray:
    luma = signal[..., 0]

    def primary(difference: np.ndarray, share: float) -> np.ndarray:
        below, above = to_signal(np.array([1 - share, share], np.float32), transfer)
        return luma + 2 * difference * np.where(difference <= 0, below, 1 - above)

    blue, red = primary(signal[..., 1], blue_share), primary(signal[..., 2], red_share)
    green = to_linear(luma, transfer) - red_share * to_linear(red, transfer) - blue_share * to_linear(blue, transfer)
    return np.dstack([red, to_signal(green / (1 - red_share - blue_share), transfer), blue])
