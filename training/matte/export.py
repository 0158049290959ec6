"""Write the averaged weights of a checkpoint as the two ONNX files that the package ships."""

import argparse
from pathlib import Path

import torch
from matte.networks import FEATURES, KEY, Detailer, Placer, finished
from torch import Tensor, nn

from focustrack.measure.matting import PATCH, WINDOW


class ShippedDetailer(Detailer):
    def forward(self, luma: Tensor, chroma: Tensor, features: Tensor) -> Tensor:
        return finished(super().forward(luma, chroma, features)[0], features)


def write(network: nn.Module, inputs: dict[str, Tensor], outputs: list[str], free: list[int], path: Path) -> None:
    axes = {name: {axis: f"{name} {axis}" for axis in free} for name in (*inputs, *outputs)}
    # The TorchScript exporter records no source paths in the file.
    names = {"input_names": list(inputs), "output_names": outputs, "dynamic_axes": axes}
    torch.onnx.export(network.eval(), tuple(inputs.values()), path, **names, opset_version=18, dynamo=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    average = torch.optim.swa_utils.AveragedModel(nn.ModuleList([Placer(), ShippedDetailer()]))
    average.load_state_dict(torch.load(options.checkpoint)["average"])
    placer, detailer = average.module
    maps = {"maps": torch.zeros(1, 7, 96, 128, dtype=torch.uint8)}
    write(placer, maps, ["features"], [2, 3], options.folder / "matte_place.onnx")
    tiles = {
        "luma": torch.zeros(2, 1, WINDOW, WINDOW, dtype=torch.uint8),
        "chroma": torch.zeros(2, 2, WINDOW // 2, WINDOW // 2, dtype=torch.uint8),
        "features": torch.zeros(2, FEATURES + KEY, WINDOW // PATCH, WINDOW // PATCH),
    }
    write(detailer, tiles, ["alpha"], [0], options.folder / "matte_detail.onnx")
