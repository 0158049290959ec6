"""From the trunk's features and a finer picture, to log odds of focus and the logits of the state."""

from typing import NamedTuple

import torch
from teacher.trunk import TAPS
from teacher.trunk import WIDTH as TRUNK_WIDTH
from torch import Tensor, nn
from torch.nn import functional

WIDTH, BANDS, STATES = 96, 8, 3
KINSHIP_SHARPNESS = 10.0
FEATURES = WIDTH + TRUNK_WIDTH


class Seen(NamedTuple):
    focus: Tensor  # log odds, at eight cells to a patch. In a deep shot, of what would be sharp if it were shallow.
    shot: Tensor
    features: Tensor  # of each patch: the decoder's, then the trunk's deepest


def measure(rgb: Tensor) -> tuple[Tensor, Tensor]:
    """Log detail at a sixth of the picture's size, and colours at a third."""
    colours = functional.avg_pool2d(rgb, 3)
    colours = colours - colours.mean((1, 2, 3), keepdim=True)
    spread = (colours.square().mean((1, 2, 3), keepdim=True) + 16.0).sqrt()

    def smoothed(level: Tensor) -> Tensor:
        level = functional.pad(level, (1, 1, 1, 1), "replicate")
        level = level[..., :-2] + 2 * level[..., 1:-1] + level[..., 2:]
        return (level[:, :, :-2] + 2 * level[:, :, 1:-1] + level[:, :, 2:]) / 16

    finest = 0.299 * rgb[:, :1] + 0.587 * rgb[:, 1:2] + 0.114 * rgb[:, 2:]
    fine = smoothed(finest)
    middle = functional.avg_pool2d(fine, 2)
    coarse = smoothed(middle)
    bands = []
    for level, cell in ((finest, 6), (fine, 6), (middle, 3), (coarse, 3)):
        dog = (level - smoothed(level)).abs()
        bands += [functional.avg_pool2d(dog, cell), 0.4 * functional.max_pool2d(dog, cell)]
    return (torch.cat(bands, 1) / spread + 0.001).log() + 4.5, colours / spread


def doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="bilinear")


def as_tokens(grid: Tensor) -> Tensor:
    return grid.permute(0, 2, 3, 1).flatten(1, 2)


def as_grid(tokens: Tensor, like: Tensor) -> Tensor:
    return tokens.reshape(like.shape[0], like.shape[1], like.shape[2], -1).permute(0, 3, 1, 2)


class Block(nn.Module):
    """Each patch hears its neighbours, the patches of its own object, and the picture as a whole."""

    def __init__(self, attends: bool) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.near = nn.Conv2d(WIDTH, WIDTH, 3, padding=1, groups=WIDTH)
        self.asks = nn.Linear(WIDTH, 64) if attends else None
        self.kin, self.whole = nn.Linear(WIDTH, WIDTH), nn.Linear(2 * WIDTH, WIDTH)
        self.mlp = nn.Sequential(nn.Linear(WIDTH, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, WIDTH))

    def forward(self, tokens: Tensor, likeness: Tensor, kinship: Tensor, features: Tensor) -> Tensor:
        normed = self.norm1(tokens)
        if self.asks is not None:
            asked = self.asks(normed)
            kinship = (0.3 * likeness + (0.18 * asked[..., :32]) @ asked[..., 32:].transpose(1, 2)).softmax(2)
        whole = self.whole(torch.cat([normed.mean(1, keepdim=True), 0.3 * normed.amax(1, keepdim=True)], 2))
        tokens = tokens + as_tokens(self.near(as_grid(normed, features))) + self.kin(kinship @ normed) + whole
        return tokens + self.mlp(self.norm2(tokens))


def refiner(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.ReLU(), nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU())


class Decoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(len(TAPS) * TRUNK_WIDTH, WIDTH + 32)
        self.detail = nn.Sequential(nn.Conv2d(2 * BANDS, 16, 1), nn.ReLU())
        self.detail2 = nn.Sequential(nn.Conv2d(16, 32, 2, 2), nn.ReLU())
        self.detail1 = nn.Conv2d(32, WIDTH, 2, 2)
        self.blocks = nn.ModuleList(Block(attends) for attends in (False, True, False))
        self.norm = nn.LayerNorm(WIDTH)
        self.coarse = nn.Linear(WIDTH, 1)
        self.state = nn.Sequential(nn.Linear(3 * WIDTH + 1, 64), nn.ReLU(), nn.Linear(64, STATES))
        self.spread = nn.Linear(WIDTH + 32, 4 * 32)
        self.colour4 = nn.Sequential(nn.Conv2d(3, 16, 4, 2, 1), nn.ReLU())
        self.colour2 = nn.Conv2d(16, 32, 2, 2)
        self.merge2 = nn.Sequential(refiner(32, 32), nn.Conv2d(32, 16, 1))
        self.merge4 = nn.Sequential(refiner(16, 16), nn.Conv2d(16, 4, 3, padding=1))

    def forward(self, features: Tensor, bands: Tensor, colours: Tensor) -> Seen:
        flat = features.flatten(1, 2)
        deepest = flat[..., -TRUNK_WIDTH:]
        centred = functional.normalize(deepest - deepest.mean(1, keepdim=True), dim=2)
        likeness = (KINSHIP_SHARPNESS * centred) @ centred.transpose(1, 2)
        kinship = likeness.softmax(2)
        if self.training:
            flat = flat * functional.dropout(torch.ones_like(flat[:, :1]), 0.1)
        detail4 = self.detail(torch.cat([bands, bands - bands.mean((2, 3), keepdim=True)], 1))
        detail2 = self.detail2(detail4)
        projected = self.project(flat)
        tokens = projected[..., :WIDTH] + 3 * as_tokens(self.detail1(detail2))
        for block in self.blocks:
            tokens = block(tokens, likeness, kinship, features)
        tokens = self.norm(tokens)
        coarse = 2 * self.coarse(tokens)
        marked = coarse.detach().sigmoid().transpose(1, 2)
        sides = [side @ tokens / (side.sum(2, keepdim=True) + 5) for side in (marked, 1 - marked)]
        state = self.state(torch.cat([*sides, tokens.mean(1, keepdim=True), marked.mean(2, keepdim=True)], 2))[:, 0]
        spread = self.spread(torch.cat([tokens, projected[..., WIDTH:]], 2))
        up2 = functional.pixel_shuffle(as_grid(spread, features), 2)
        colour4 = self.colour4(colours)
        up2 = self.merge2(up2 + detail2 + self.colour2(colour4))
        fine = functional.pixel_shuffle(self.merge4(doubled(up2) + detail4 + colour4), 2)
        focus = 3 * fine + functional.interpolate(as_grid(coarse, features), scale_factor=8.0, mode="bilinear")
        return Seen(focus, state, as_grid(torch.cat([tokens, deepest], 2), features))
