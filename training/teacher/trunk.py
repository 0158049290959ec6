"""DINOv2-small, frozen. Its parameters keep their published names, so the exported graph can leave them out."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from focustrack.measure.large_network import PATCH
from focustrack.measure.trunk import find_trunk, read_trunk

WIDTH, HEADS, DEPTH, PUBLISHED_GRID = 384, 6, 12, 37
TAPS = (3, 6, 9, 12)
MEAN, SPREAD = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)


def named(**parts: nn.Module) -> nn.ModuleDict:
    return nn.ModuleDict(parts)


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(WIDTH, 1e-6), nn.LayerNorm(WIDTH, 1e-6)
        query, key, value, dense = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.attention = named(attention=named(query=query, key=key, value=value), output=named(dense=dense))
        self.mlp = named(fc1=nn.Linear(WIDTH, 4 * WIDTH), fc2=nn.Linear(4 * WIDTH, WIDTH))
        self.layer_scale1 = nn.ParameterDict({"lambda1": torch.ones(WIDTH)})
        self.layer_scale2 = nn.ParameterDict({"lambda1": torch.ones(WIDTH)})

    def forward(self, tokens: Tensor) -> Tensor:
        normed = self.norm1(tokens)
        heads = [
            part(normed).reshape(1, -1, HEADS, WIDTH // HEADS).transpose(1, 2)
            for part in self.attention.attention.values()
        ]
        mixed = functional.scaled_dot_product_attention(*heads).transpose(1, 2).reshape(-1, WIDTH)
        tokens = tokens + self.layer_scale1.lambda1 * self.attention.output.dense(mixed)
        return tokens + self.layer_scale2.lambda1 * self.mlp.fc2(functional.gelu(self.mlp.fc1(self.norm2(tokens))))


class Trunk(nn.Module):
    """One picture as bytes (1, height, width, 3), to its tapped layers (1, rows, columns, channels)."""

    def __init__(self) -> None:
        super().__init__()
        self.embeddings = nn.Module()
        self.embeddings.cls_token = nn.Parameter(torch.zeros(1, 1, WIDTH))
        self.embeddings.position_embeddings = nn.Parameter(torch.zeros(1, 1 + PUBLISHED_GRID**2, WIDTH))
        self.embeddings.patch_embeddings = named(projection=nn.Conv2d(3, WIDTH, PATCH, PATCH))
        self.encoder = named(layer=nn.ModuleList(Layer() for _ in range(DEPTH)))
        self.load_state_dict({name: torch.tensor(array) for name, array in read_trunk(find_trunk()).items()})
        self.requires_grad_(False).eval()

    def forward(self, rgb: Tensor) -> Tensor:
        scaled = (rgb.float() - torch.tensor(MEAN)) / torch.tensor(SPREAD)
        patches = self.embeddings.patch_embeddings.projection(scaled.permute(0, 3, 1, 2))
        rows, columns = patches.shape[2:]
        places = self.embeddings.position_embeddings[0]
        grid = places[1:].T.reshape(1, WIDTH, PUBLISHED_GRID, PUBLISHED_GRID)
        patches = patches + functional.interpolate(grid, (rows, columns), mode="bicubic")
        tokens = torch.cat([self.embeddings.cls_token[0] + places[:1], patches.reshape(WIDTH, -1).T])
        taps = []
        for depth, layer in enumerate(self.encoder.layer, 1):
            tokens = layer(tokens)
            if depth in TAPS:
                taps.append(functional.layer_norm(tokens[1:], (WIDTH,)))
        return torch.cat(taps, 1).reshape(1, rows, columns, len(TAPS) * WIDTH)
