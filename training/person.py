"""MediaPipe's selfie segmenter (Apache-2.0), read from its makers' package and run as a frozen PyTorch module."""

from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import tflite
import torch
from torch import Tensor, nn
from torch.nn import functional

MODEL = "mediapipe/modules/selfie_segmentation/selfie_segmentation_landscape.tflite"
TAPS = (174, 201, 228, 258)  # its tensors at 1/16, 1/8 and 1/4 of the size, and the log odds of a person
SIMPLE = {
    "ADD": torch.add,
    "MUL": torch.mul,
    "RELU": torch.relu,
    "LOGISTIC": torch.sigmoid,
    "HARD_SWISH": functional.hardswish,
    "MEAN": lambda maps: maps.mean((2, 3), keepdim=True),
    "RESIZE_BILINEAR": lambda maps: functional.interpolate(maps, scale_factor=2.0, mode="bilinear"),
}


def convolution(kind: str, weight: Tensor, bias: Tensor, stride: int) -> nn.Module:
    if kind == "CUSTOM":
        layer: nn.Module = nn.ConvTranspose2d(weight.shape[3], weight.shape[0], 2, 2)
        layer.load_state_dict({"weight": weight.permute(3, 0, 1, 2), "bias": bias})
        return layer
    weight = weight.permute(0, 3, 1, 2) if kind == "CONV_2D" else weight.permute(3, 0, 1, 2)
    outputs, inputs, side, _ = weight.shape
    groups = 1 if kind == "CONV_2D" else outputs
    before, after = (side - stride) // 2, (side - stride + 1) // 2  # TensorFlow pads the far side more
    layer = nn.Conv2d(inputs * groups, outputs, side, stride, before * (before == after), groups=groups)
    layer.load_state_dict({"weight": weight, "bias": bias})
    return layer if before == after else nn.Sequential(nn.ZeroPad2d((before, after) * 2), layer)


class PersonNetwork(nn.Module):
    """RGB in 0..1, with sides in multiples of 16, to the maps of `TAPS`."""

    def __init__(self) -> None:
        super().__init__()
        model = tflite.Model.GetRootAsModel(Path(distribution("mediapipe").locate_file(MODEL)).read_bytes(), 0)
        graph, weights = model.Subgraphs(0), {}
        self.convolutions, self.steps = nn.ModuleDict(), []
        for operator in map(graph.Operators, range(graph.OperatorsLength() - 1)):  # all but the last sigmoid
            kind = tflite.opcode2name(model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
            inputs, output = operator.InputsAsNumpy().tolist(), operator.Outputs(0)
            first = graph.Tensors(inputs[0])
            if kind == "DEQUANTIZE":
                values = model.Buffers(first.Buffer()).DataAsNumpy().view(np.float16)
                weights[output] = torch.tensor(values.reshape(first.ShapeAsNumpy())).float()
                continue
            if kind not in SIMPLE:
                stride = first.Shape(1) // graph.Tensors(output).Shape(1)
                self.convolutions[str(output)] = convolution(kind, weights[inputs[1]], weights[inputs[2]], stride)
            self.steps.append((kind, inputs if kind in ("ADD", "MUL") else inputs[:1], output))
        self.requires_grad_(False)

    def forward(self, rgb: Tensor) -> list[Tensor]:
        maps = {0: rgb}
        for kind, inputs, output in self.steps:
            step = SIMPLE.get(kind) or self.convolutions[str(output)]
            maps[output] = step(*(maps[number] for number in inputs))
        return [maps[number] for number in TAPS]
