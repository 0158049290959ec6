"""DINOv2-small with corrections. Its own weights keep their published names, so an export can leave them out."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from focustrack.measure.large_network import PATCH
from focustrack.measure.trunk import find_trunk, read_trunk

WIDTH, HEADS, DEPTH, PUBLISHED_GRID = 384, 6, 12, 37
TAPS = (3, 6, 9, 12)
RANK, CORRECTIONS = 16, (".down", ".up")
MEAN, SPREAD = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)


def named(**parts: nn.Module) -> nn.ModuleDict:
    return nn.ModuleDict(parts)


class Corrected(nn.Linear):
    """A frozen layer plus a trained one of low rank, after Hu and others, "LoRA" (2022)."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs)
        self.down = nn.Parameter(0.6 * torch.randn(RANK, inputs) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(outputs, RANK))

    def forward(self, tokens: Tensor) -> Tensor:
        return functional.linear(tokens, self.weight + self.up @ self.down, self.bias)


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(WIDTH, 1e-6), nn.LayerNorm(WIDTH, 1e-6)
        query, key, value, dense = (Corrected(WIDTH, WIDTH) for _ in range(4))
        self.attention = named(attention=named(query=query, key=key, value=value), output=named(dense=dense))
        self.mlp = named(fc1=Corrected(WIDTH, 4 * WIDTH), fc2=Corrected(4 * WIDTH, WIDTH))
        self.layer_scale1 = nn.ParameterDict({"lambda1": torch.ones(WIDTH)})
        self.layer_scale2 = nn.ParameterDict({"lambda1": torch.ones(WIDTH)})

    def forward(self, tokens: Tensor, pictures: int) -> Tensor:
        normed = self.norm1(tokens)
        heads = [
            part(normed).reshape(pictures, -1, HEADS, WIDTH // HEADS).transpose(1, 2)
            for part in self.attention.attention.values()
        ]
        mixed = functional.scaled_dot_product_attention(*heads).transpose(1, 2).reshape(-1, WIDTH)
        tokens = tokens + self.layer_scale1.lambda1 * self.attention.output.dense(mixed)
        return tokens + self.layer_scale2.lambda1 * self.mlp.fc2(functional.gelu(self.mlp.fc1(self.norm2(tokens))))


class Trunk(nn.Module):
    """RGB in 0..255, to the tapped layers (count, rows, columns, channels)."""

    def __init__(self) -> None:
        super().__init__()
        self.embeddings = nn.Module()
        self.embeddings.cls_token = nn.Parameter(torch.zeros(1, 1, WIDTH))
        self.embeddings.position_embeddings = nn.Parameter(torch.zeros(1, 1 + PUBLISHED_GRID**2, WIDTH))
        self.embeddings.patch_embeddings = named(projection=nn.Conv2d(3, WIDTH, PATCH, PATCH))
        self.encoder = named(layer=nn.ModuleList(Layer() for _ in range(DEPTH)))
        published = {name: torch.tensor(array) for name, array in read_trunk(find_trunk()).items()}
        for name, weight in self.named_parameters():
            if not name.endswith(CORRECTIONS):
                weight.requires_grad_(False).copy_(published[name])
        self.register_buffer("mean", torch.tensor(MEAN)[:, None, None])
        self.register_buffer("spread", torch.tensor(SPREAD)[:, None, None])

    def forward(self, rgb: Tensor) -> Tensor:
        patches = self.embeddings.patch_embeddings.projection((rgb - self.mean) / self.spread)
        count, _, rows, columns = patches.shape
        places = self.embeddings.position_embeddings[0]
        grid = places[1:].T.reshape(1, WIDTH, PUBLISHED_GRID, PUBLISHED_GRID)
        patches = patches + functional.interpolate(grid, (rows, columns), mode="bicubic")
        first = (self.embeddings.cls_token + places[:1]).expand(count, 1, WIDTH)
        tokens = torch.cat([first, patches.flatten(2).transpose(1, 2)], 1).reshape(-1, WIDTH)
        taps = []
        for depth, layer in enumerate(self.encoder.layer, 1):
            tokens = layer(tokens, count)
            if depth in TAPS:
                taps.append(functional.layer_norm(tokens, (WIDTH,)).reshape(count, -1, WIDTH)[:, 1:])
        return torch.cat(taps, 2).reshape(count, rows, columns, len(TAPS) * WIDTH)
