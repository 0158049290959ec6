"""The large network, whole: its trunk and decoder, and the scaling of their pictures."""

from functools import cache
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from teacher.decoder import Decoder, Seen, measure
from teacher.trunk import Trunk
from torch import Tensor, nn

from focustrack.measure.large_network import CELL, PATCH

SHIPPED = Path(str(files("focustrack.measure") / "best.onnx"))


@cache
def _scaling(before: int, after: int, device: torch.device) -> Tensor:
    """As a matrix, so that a GPU scales pictures just as the package does."""
    how = cv2.INTER_AREA if after < before else cv2.INTER_CUBIC
    return torch.from_numpy(cv2.resize(np.eye(before, dtype=np.float32), (before, after), interpolation=how)).to(device)


def _scaled(rgb: Tensor, height: int, width: int) -> Tensor:
    rows, columns = _scaling(rgb.shape[2], height, rgb.device), _scaling(rgb.shape[3], width, rgb.device)
    return (rows @ (rgb.float() @ columns.T)).float().round().clamp(0, 255)


class Teacher(nn.Module):
    def __init__(self, exported: Path | None = None) -> None:
        super().__init__()
        self.trunk, self.decoder = Trunk(), Decoder()
        if exported:
            ours = self.state_dict()
            for weight in onnx.load(exported, load_external_data=False).graph.initializer:
                if weight.raw_data:
                    ours[weight.name].copy_(torch.tensor(onnx.numpy_helper.to_array(weight)))

    def forward(self, rgb: Tensor, detailed: Tensor) -> Seen:
        return self.decoder(self.trunk(rgb), *measure(detailed))

    def look(self, detailed: Tensor, enlarged: float = 1.0) -> Seen:
        """At pictures (count, 3, height, width) of any size."""
        rows, columns = (round(enlarged * side / CELL) for side in detailed.shape[2:])
        detailed = _scaled(detailed, rows * CELL, columns * CELL)
        return self(_scaled(detailed, rows * PATCH, columns * PATCH), detailed)

    @torch.no_grad()
    def look_at_photo(self, rgb: np.ndarray, patches: int) -> Seen:
        """The mean of two looks, one of them mirrored."""
        photo = torch.tensor(rgb, device=self.decoder.coarse.weight.device).permute(2, 0, 1)
        both = self.look(torch.stack([photo, photo.flip(2)]), CELL * (patches / rgb[..., 0].size) ** 0.5)
        return Seen(*(((one + (other.flip(2) if other.ndim == 3 else other)) / 2).cpu() for one, other in both))
