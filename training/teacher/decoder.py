"""From the trunk's features and a finer picture, to log odds of focus and the logits of the state."""

import torch
from teacher.trunk import TAPS
from teacher.trunk import WIDTH as TRUNK_WIDTH
from torch import Tensor, nn
from torch.nn import functional

WIDTH, BANDS, STATES = 96, 8, 3
KINSHIP_SHARPNESS = 10.0


def measure(detailed: Tensor) -> tuple[Tensor, Tensor]:
    """Bytes (1, height, width, 3), to log detail at a sixth of that size and colours at a third."""
    rgb = detailed.permute(0, 3, 1, 2).float()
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
    return grid.permute(0, 2, 3, 1).flatten(0, 2)


def as_grid(tokens: Tensor, like: Tensor) -> Tensor:
    return tokens.reshape(1, like.shape[1], like.shape[2], -1).permute(0, 3, 1, 2)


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
            kinship = (0.3 * likeness + (0.18 * asked[:, :32]) @ asked[:, 32:].T).softmax(1)
        whole = self.whole(torch.cat([normed.mean(0, keepdim=True), 0.3 * normed.amax(0, keepdim=True)], 1))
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

    def forward(self, features: Tensor, bands: Tensor, colours: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Log odds at eight cells to a patch, the state's logits, and log odds for each patch."""
        flat = features.flatten(0, 2)
        deepest = flat[:, -TRUNK_WIDTH:]
        deepest = functional.normalize(deepest - deepest.mean(0, keepdim=True), dim=1)
        likeness = (KINSHIP_SHARPNESS * deepest) @ deepest.T
        kinship = likeness.softmax(1)
        detail4 = self.detail(torch.cat([bands, bands - bands.mean((2, 3), keepdim=True)], 1))
        detail2 = self.detail2(detail4)
        projected = self.project(flat)
        tokens = projected[:, :WIDTH] + 3 * as_tokens(self.detail1(detail2))
        for block in self.blocks:
            tokens = block(tokens, likeness, kinship, features)
        tokens = self.norm(tokens)
        coarse = 2 * self.coarse(tokens)
        marked = coarse.detach().sigmoid().T
        sides = [side @ tokens / (side.sum() + 5) for side in (marked, 1 - marked)]
        state = self.state(torch.cat([*sides, tokens.mean(0, keepdim=True), marked.mean(1, keepdim=True)], 1))
        coarse = as_grid(coarse, features)
        up2 = functional.pixel_shuffle(as_grid(self.spread(torch.cat([tokens, projected[:, WIDTH:]], 1)), features), 2)
        colour4 = self.colour4(colours)
        up2 = self.merge2(up2 + detail2 + self.colour2(colour4))
        fine = functional.pixel_shuffle(self.merge4(doubled(up2) + detail4 + colour4), 2)
        return 3 * fine + functional.interpolate(coarse, scale_factor=8.0, mode="bilinear"), state, coarse
