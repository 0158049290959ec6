"""Write the graph and the trained weights as the ONNX file that the package ships, and check it against PyTorch."""

import argparse
import io
import time
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from learning import load_average
from teacher.network import Teacher
from torch import Tensor

from focustrack.measure.large_network import CELL, PATCHES, feeds_of, fitted, grid_of
from focustrack.measure.network import open_session
from focustrack.measure.trunk import FILE, find_trunk, read_trunk

TOLERANCE = 0.02  # in log odds


class Shipped(Teacher):
    """Takes bytes in height, width, channel order, and leaves out the features."""

    def forward(self, rgb: Tensor, detailed: Tensor) -> tuple[Tensor, Tensor]:
        return super().forward(rgb.permute(0, 3, 1, 2).float(), detailed.permute(0, 3, 1, 2).float())[:2]


def graph_of(network: Shipped) -> onnx.ModelProto:
    feeds, written = feeds_of(np.zeros((16 * CELL, 29 * CELL, 3), np.uint8)), io.BytesIO()
    # The TorchScript exporter records no source paths. Folding would rename the trunk's weights.
    torch.onnx.export(
        network,
        tuple(map(torch.from_numpy, feeds.values())),
        written,
        input_names=list(feeds),
        output_names=["focus", "shot"],
        dynamic_axes={
            "rgb": {1: "height", 2: "width"},
            "detailed": {1: "detailed_height", 2: "detailed_width"},
            "focus": {2: "rows", 3: "columns"},
        },
        opset_version=18,
        do_constant_folding=False,
        dynamo=False,
    )
    return onnx.load_from_string(written.getvalue())


def leave_out_trunk(model: onnx.ModelProto) -> None:
    """Turn the published weights into external ones, under their published names."""
    published = {f"trunk.{name}" for name in read_trunk(find_trunk())}
    for node in model.graph.node:
        node.input[:] = [name.removeprefix("trunk.") if name in published else name for name in node.input]
    for weight in model.graph.initializer:
        if weight.name in published:
            weight.name = weight.name.removeprefix("trunk.")
            onnx.external_data_helper.set_external_data(weight, FILE)
            weight.ClearField("raw_data")


def check(network: Shipped, path: Path, rgb: np.ndarray) -> None:
    session = open_session(str(path.resolve()), "cpu", 1, read_trunk(find_trunk()))
    for aspect in (16 / 9, 2.39, 1, 9 / 16, 12):
        feeds = feeds_of(fitted(rgb, grid_of((aspect, 1), PATCHES), CELL))
        session.run(None, feeds)
        started = time.process_time()
        outputs = session.run(None, feeds)
        seconds = time.process_time() - started
        expected = network(*map(torch.from_numpy, feeds.values()))
        gap = max(float(np.abs(got - wanted.numpy()).max()) for got, wanted in zip(outputs, expected, strict=True))
        print(f"aspect {aspect:.2f}: {seconds:.2f} s on one core, at most {gap:.5f} from PyTorch")
        if not gap < TOLERANCE:
            raise SystemExit("ONNX Runtime and PyTorch disagree")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("onnx", type=Path)
    parser.add_argument("photo", type=Path, help="any photo, on which to compare the two")
    arguments = parser.parse_args()
    shipped = load_average(Shipped(), arguments.checkpoint).requires_grad_(False)
    graph = graph_of(shipped)
    leave_out_trunk(graph)
    arguments.onnx.write_bytes(graph.SerializeToString())
    check(shipped, arguments.onnx, cv2.imread(str(arguments.photo), cv2.IMREAD_COLOR_RGB))
