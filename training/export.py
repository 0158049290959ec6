"""Write the averaged weights of a checkpoint as the ONNX file that the package ships."""

import argparse
from pathlib import Path

import torch
from network import FocusNetwork
from torch import Tensor


class Shipped(torch.nn.Module):
    """Takes bytes in height, width, channel order, and leaves out the training-only output."""

    def __init__(self, network: FocusNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, rgb: Tensor, bands: Tensor) -> tuple[Tensor, ...]:
        return self.network(rgb.permute(0, 3, 1, 2).float(), bands)[:3]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("onnx", type=Path)
    options = parser.parse_args()
    average = torch.optim.swa_utils.AveragedModel(FocusNetwork(pretrained=False))
    average.load_state_dict(torch.load(options.checkpoint)["average"])
    grids = {name: {2: f"{name} rows", 3: f"{name} columns"} for name in ("bands", "focus", "marks")}
    # The TorchScript exporter records no source paths in the file.
    torch.onnx.export(
        Shipped(average.module).eval(),
        (torch.zeros(1, 256, 416, 3, dtype=torch.uint8), torch.zeros(1, 4, 64, 104)),
        options.onnx,
        input_names=["rgb", "bands"],
        output_names=["focus", "shot", "marks"],
        dynamic_axes={"rgb": {1: "height", 2: "width"}} | grids,
        opset_version=18,
        dynamo=False,
    )
