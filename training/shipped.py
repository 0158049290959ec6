"""Trainable weights from an exported graph, so that a later training can go on from the shipped one."""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn


def module_name(node: str) -> str:
    """The exporter's `/network/stages.1/stages.1.0/conv/Conv` is the module `stages.1.0.conv`."""
    names: list[str] = []
    for part in node.split("/")[2:-1]:
        if names and part.startswith(f"{names[-1]}."):
            names.pop()
        names.append(part)
    return ".".join(names)


@torch.no_grad()
def restore(network: nn.Module, graph: Path, inputs: list[Tensor]) -> None:
    """The export folds each normalisation into its convolution. They are parted again, to suit typical `inputs`."""
    exported = onnx.load(graph).graph
    device = inputs[0].device
    values = {value.name: torch.tensor(numpy_helper.to_array(value), device=device) for value in exported.initializer}
    layers = [(name, layer) for name, layer in network.named_modules() if list(layer.parameters(recurse=False))]
    following = {name: layer for (name, _), (_, layer) in pairwise(layers)}
    hooks = []
    for node in exported.node:
        name = module_name(node.name)
        if node.op_type not in ("Conv", "Gemm"):
            continue
        layer, weight, norm = network.get_submodule(name), values[node.input[1]], following.get(name)
        if layer.bias is not None:
            layer.bias.copy_(values[node.input[2]])
        elif isinstance(norm, nn.BatchNorm2d):
            # Filters of one length all learn at one rate.
            lengths = weight.flatten(1).norm(dim=1).clamp(1e-8)
            weight = weight / lengths[:, None, None, None]
            hooks.append(norm.register_forward_pre_hook(_unfolder(lengths, values[node.input[2]])))
        layer.weight.copy_(weight)
    network.eval()(*inputs)
    for hook in hooks:
        hook.remove()
    network.train()


def _unfolder(scale: Tensor, bias: Tensor) -> Callable[[nn.BatchNorm2d, tuple[Tensor]], None]:
    def unfold(norm: nn.BatchNorm2d, inputs: tuple[Tensor]) -> None:
        variance, mean = torch.var_mean(inputs[0], (0, 2, 3))
        norm.running_mean, norm.running_var = mean, variance
        norm.weight.copy_(scale * (variance + norm.eps).sqrt())
        norm.bias.copy_(scale * mean + bias)

    return unfold
