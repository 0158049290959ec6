"""Write the averaged weights of a checkpoint as the ONNX file that the package ships."""

import argparse
from pathlib import Path

import torch
from learning import load_average
from network import FocusNetwork
from torch import Tensor


class Shipped(torch.nn.Module):
    """Takes bytes in height, width, channel order, and leaves out the training-only outputs."""

    def __init__(self, network: FocusNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, rgb: Tensor, bands: Tensor) -> tuple[Tensor, ...]:
        return self.network(rgb.permute(0, 3, 1, 2).float(), bands)[:2]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("onnx", type=Path)
    options = parser.parse_args()
    grids = {name: {2: f"{name} rows", 3: f"{name} columns"} for name in ("bands", "focus")}
    # The TorchScript exporter records no source paths in the file.
    torch.onnx.export(
        Shipped(load_average(FocusNetwork(pretrained=False), options.checkpoint)).eval(),
        (torch.zeros(1, 256, 416, 3, dtype=torch.uint8), torch.zeros(1, 4, 64, 104)),
        options.onnx,
        input_names=["rgb", "bands"],
        output_names=["focus", "shot"],
        dynamic_axes={"rgb": {1: "height", 2: "width"}} | grids,
        opset_version=18,
        dynamo=False,
    )
