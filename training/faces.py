"""Convert MediaPipe's full-range face detector (Apache-2.0), read from its makers' package, to ONNX."""

import argparse
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import onnx
import tflite
from onnx import TensorProto, helper, numpy_helper

MODEL = "mediapipe/modules/face_detection/face_detection_full_range_sparse.tflite"


def values(model: tflite.Model, tensor: tflite.Tensor) -> np.ndarray:
    """Half floats, of which a sparse tensor stores only those that are not zero, row by row."""
    stored, shape = model.Buffers(tensor.Buffer()).DataAsNumpy().view(np.float16), tensor.ShapeAsNumpy()
    if not tensor.Sparsity():
        return stored.reshape(shape)
    rows = tensor.Sparsity().DimMetadata(3)
    vectors = []
    for table, kind in (
        (rows.ArraySegments(), rows.ArraySegmentsType()),
        (rows.ArrayIndices(), rows.ArrayIndicesType()),
    ):
        vector = (tflite.Int32Vector, tflite.Uint16Vector, tflite.Uint8Vector)[kind - 1]()
        vector.Init(table.Bytes, table.Pos)
        vectors.append(vector.ValuesAsNumpy().astype(int))
    dense = np.zeros((shape[:3].prod(), shape[3]), np.float16)
    dense[np.arange(len(dense)).repeat(np.diff(vectors[0])), vectors[1]] = stored
    return dense.reshape(shape)


class Converter:
    def __init__(self) -> None:
        self.model = tflite.Model.GetRootAsModel(Path(distribution("mediapipe").locate_file(MODEL)).read_bytes(), 0)
        self.graph, self.nodes, self.constants = self.model.Subgraphs(0), [], []
        self.weights: dict[int, np.ndarray] = {}
        self.padded: dict[int, int] = {}  # a padded tensor, and the one that it was made from
        self.heads: list[str] = []
        planes = self.node("Transpose", [self.node("Cast", ["rgb"], to=TensorProto.FLOAT)], perm=(0, 3, 1, 2))
        self.maps = {0: self.node("Sub", [self.node("Div", [planes, self.constant(127.5)]), self.constant(1)])}
        for operator in map(self.graph.Operators, range(self.graph.OperatorsLength())):
            self.convert(operator)
        self.nodes.append(helper.make_node("Concat", self.heads, ["found"], axis=1))

    def node(self, kind: str, inputs: list[str], **attributes: object) -> str:
        self.nodes.append(helper.make_node(kind, inputs, [name := f"n{len(self.nodes)}"], **attributes))
        return name

    def constant(self, value: object) -> str:
        self.constants.append(numpy_helper.from_array(np.array(value, np.float16), name := f"c{len(self.constants)}"))
        return self.node("Cast", [name], to=TensorProto.FLOAT)

    def convert(self, operator: tflite.Operator) -> None:
        kind = tflite.opcode2name(self.model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
        (first, *others), output = operator.InputsAsNumpy().tolist(), operator.Outputs(0)
        if kind in ("DENSIFY", "DEQUANTIZE"):
            known = self.weights.get(first)
            self.weights[output] = values(self.model, self.graph.Tensors(first)) if known is None else known
        elif kind == "PAD":
            self.padded[output] = first
        elif kind == "RESHAPE":
            self.heads.append(self.maps[first])
        elif kind == "DEPTH_TO_SPACE":
            self.maps[output] = self.node("DepthToSpace", [self.maps[first]], blocksize=2)
        elif kind == "RESIZE_BILINEAR":
            self.maps[output] = self.node("Resize", [self.maps[first], "", self.constant((1, 1, 2, 2))], mode="linear")
        else:
            names = {"ADD": "Add", "CONV_2D": "Conv2D", "DEPTHWISE_CONV_2D": "DepthwiseConv2D"}
            options = getattr(tflite, f"{names[kind]}Options")()
            options.Init(operator.BuiltinOptions().Bytes, operator.BuiltinOptions().Pos)
            if kind == "ADD":
                result = self.node("Add", [self.maps[first], self.maps[others[0]]])
            else:
                result = self.convolution(kind == "CONV_2D", first, others, options.StrideW())
            self.maps[output] = self.node("Relu", [result]) if options.FusedActivationFunction() else result

    def convolution(self, dense: bool, source: int, parameters: list[int], stride: int) -> str:
        weight, bias = (self.weights[number] for number in parameters)
        weight = weight.transpose((0, 3, 1, 2) if dense else (3, 0, 1, 2))
        inputs = [self.maps[self.padded.get(source, source)], self.constant(weight), self.constant(bias)]
        shape = {"strides": [stride] * 2, "pads": [int(source in self.padded)] * 4}
        return self.node("Conv", inputs, group=1 if dense else len(weight), **shape)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("onnx", type=Path)
    converter = Converter()
    rgb = helper.make_tensor_value_info("rgb", TensorProto.UINT8, (1, "height", "width", 3))
    found = helper.make_tensor_value_info("found", TensorProto.FLOAT, (1, 17, "rows", "columns"))
    graph = helper.make_graph(converter.nodes, "faces", [rgb], [found], converter.constants)
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=8), parser.parse_args().onnx
    )
