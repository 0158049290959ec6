"""The two matting networks. Widths are multiples of eight, which ONNX Runtime's fast layout needs."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from focustrack.measure.matting import OPEN_FROM, PATCH

FEATURES = 16  # the log odds of alpha, of not clear and of not solid; then what the second network is told besides
RAMP = 1.2  # log odds over which a patch of the trimap opens
FREE = 1.25  # of the depth, which runs to 2
KEY = 5  # further channels: the factors of Y, Cb and Cr and the constant that give alpha, and their strength
STRETCH = 0.04  # so that alpha reaches 0 and 1


def layer(inputs: int, outputs: int, side: int = 3, stride: int = 1, spacing: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, side, stride, spacing * ((side - stride) // 2), spacing, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


def halving(inputs: int, outputs: int) -> nn.Module:
    return layer(inputs, outputs, 2, 2)


def enlarged(maps: Tensor, by: int = 2) -> Tensor:
    return functional.interpolate(maps, scale_factor=float(by), mode="bilinear")


class Steering(nn.Module):
    """A smaller map scales and shifts the channels of a larger, as the coefficients of a guided filter do."""

    def __init__(self, coarse: int, fine: int, by: int = 2) -> None:
        super().__init__()
        self.scale, self.shift, self.by = nn.Conv2d(coarse, fine, 1), nn.Conv2d(coarse, fine, 1), by
        nn.init.ones_(self.scale.bias)

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        return fine * enlarged(self.scale(coarse), self.by) + enlarged(self.shift(coarse), self.by)


def _mean_nearby(maps: Tensor, weight: Tensor) -> Tensor:
    """Close cells count for most, and far ones where no close one has weight."""

    def pooled(values: Tensor) -> Tensor:
        near = functional.avg_pool2d(values, 3, 1, 1)
        return near + 0.1 * functional.avg_pool2d(functional.avg_pool2d(near, (1, 9), 1, (0, 4)), (9, 1), 1, (4, 0))

    return pooled(maps * weight) / (pooled(weight) + 1e-4)


def _passing(channels: int) -> nn.Module:
    """Starts as no change. After a convolution, ONNX Runtime enlarges a map three times as fast."""
    convolution = nn.Conv2d(channels, channels, 1, bias=False)
    nn.init.dirac_(convolution.weight)
    return convolution


class ColourKey(nn.Module):
    """Alpha as the place of a colour on the line from the nearest sure background to the nearest sure subject."""

    def __init__(self) -> None:
        super().__init__()
        self.metric = nn.Parameter(torch.tensor([0.0, 1.4, 1.4])[:, None, None])  # shading changes luma most

    def forward(self, colours: Tensor, trimap: Tensor) -> Tensor:
        clear, solid = ((-2 * trimap - 1).sigmoid() + 1e-5).split(1, 1)
        near = functional.avg_pool2d(torch.cat([colours * solid, solid, colours * clear, clear], 1), 2)
        middle = functional.avg_pool2d(functional.avg_pool2d(near, 2), 3, 1, 1)
        wide = functional.avg_pool2d(functional.avg_pool2d(middle, 5, 1, 2), 5, 1, 2)
        sums = functional.avg_pool2d(near, 3, 1, 1) + enlarged(0.1 * middle + 0.005 * wide)
        subject, ground = sums[:, :3] / sums[:, 3:4], sums[:, 4:7] / sums[:, 7:]
        direction = (subject - ground) * self.metric.exp()
        strength = (direction * (subject - ground)).sum(1, keepdim=True) + 0.004
        factors = direction / strength
        constant = 0.5 - (factors * (subject + ground)).sum(1, keepdim=True) / 2
        return enlarged(torch.cat([factors, constant, strength.log() / 2], 1))


class Placer(nn.Module):
    """Judges each patch by its likeness to the sure subject and the sure background near it."""

    def __init__(self) -> None:
        super().__init__()
        self.stem, self.looks = layer(7, 16, 4, 2), nn.Sequential(nn.Conv2d(5, 16, 2, 2), nn.BatchNorm2d(16))
        self.gain, self.middle, self.join = _passing(16), _passing(16), nn.Conv2d(16, 16, 1)
        self.eighth, self.sixteenth = layer(16, 16), nn.Sequential(halving(16, 32), layer(32, 32))
        self.down, self.sides = halving(32, 32), nn.Conv2d(32, 32, 1)
        self.context = nn.Sequential(layer(32, 32), layer(32, 32, spacing=2), layer(32, 32))
        self.steer = nn.ModuleList([Steering(32, 32), Steering(32, 16)])
        self.up = nn.ModuleList([layer(32, 32), layer(16, 16)])
        self.key = ColourKey()
        self.head, self.through = nn.Conv2d(16, FEATURES, 1), nn.Conv2d(32, FEATURES, 1)
        self.register_buffer(
            "guard", functional.pad(torch.tensor([25.0, 25, -25]), (0, FEATURES - 3))[:, None, None, None]
        )

    def forward(self, maps: Tensor) -> Tensor:
        maps = maps.float() * (1 / 64) - 2
        looks, share = self.looks(maps[:, :5]), functional.avg_pool2d(maps[:, 5:6], 8) / 4 + 0.5
        around = functional.avg_pool2d(share, 3, 1, 1, count_include_pad=False)
        coarse = functional.avg_pool2d(looks, 4)
        subject = _mean_nearby(coarse, (share * around) ** 3)
        ground = _mean_nearby(coarse, ((1 - share) * (1 - around)) ** 3)
        gain = (subject - ground) / ((subject - ground) ** 2 + 0.3)
        likeness = looks * enlarged(self.gain(gain), 4) + enlarged(self.middle(gain * (subject + ground) * -0.5), 4)
        eighth = self.eighth(self.stem(maps) + self.join(likeness.tanh()))
        sixteenth = self.sixteenth(eighth)
        wide = self.down(sixteenth) + self.sides(torch.cat([gain, subject - ground], 1))
        wide = wide + self.context(wide)
        sixteenth = self.up[0](self.steer[0](wide, sixteenth))
        features = self.head(self.up[1](self.steer[1](sixteenth, eighth)))
        # Far from the outline the score stands, so that a subject gets no holes and a background no specks.
        depth = functional.avg_pool2d(maps[:, 6:], 4)
        far = functional.conv2d(depth - depth.clamp(-FREE, FREE), self.guard)
        features = features + enlarged(self.through(sixteenth) + far)
        return torch.cat([features, self.key(functional.avg_pool2d(maps[:, :3], 2), features[:, 1:3].detach())], 1)


class Detailer(nn.Module):
    """Works on a tile's window at half the size, with a channel for each of four pixels.

    It makes a guess of its own, and says how far to go from that towards the colour key.
    """

    def __init__(self) -> None:
        super().__init__()
        self.luma, self.keyed = nn.Conv2d(1, 8, 6, 2, 2, bias=False), nn.Conv2d(4, 8, 3, 1, 1)
        self.steer, self.mix, self.head = Steering(FEATURES + 4, 8, PATCH // 2), layer(8, 8), nn.Conv2d(8, 8, 1)
        self.through = nn.Conv2d(FEATURES + 4, 8, 1)
        nn.init.zeros_(self.through.weight)
        nn.init.ones_(self.through.weight[0, 0])
        self.key = nn.Conv2d(KEY, 8, 1, bias=False).requires_grad_(False)  # see `_passing`
        nn.init.dirac_(self.key.weight)

    def forward(self, luma: Tensor, chroma: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
        """Alpha, which may overshoot, and the log odds of its own guess."""
        luma, chroma = (plane.float() * (1 / 64) - 2 for plane in (luma, chroma))
        told = torch.cat([features[:, :FEATURES].clamp(-12, 12), features[:, -4:]], 1)
        key = enlarged(self.key(features[:, FEATURES:]), PATCH // 2)
        rest = key[:, 1:2] * chroma[:, :1] + key[:, 2:3] * chroma[:, 1:] + key[:, 3:4]
        keyed = (key[:, :1] * functional.conv2d(luma, torch.eye(4).reshape(4, 1, 2, 2), stride=2) + rest).clamp(
            -0.3, 1.3
        )
        detail = functional.conv2d(luma, 8 * (self.luma.weight - self.luma.weight.mean((2, 3), True)), None, 2, 2)
        found = self.head(self.mix(self.steer(told, detail + self.keyed(4 * keyed - 2)).relu()))
        found = found + enlarged(self.through(told), PATCH // 2)
        guess, trust = found[:, :1] + found[:, 4:], found[:, 1:2].sigmoid()
        return guess.sigmoid() + 1.3 * trust * (keyed - guess.sigmoid()), guess


def finished(alpha: Tensor, features: Tensor) -> Tensor:
    """Within the trimap, from 0 to 1, and at full size."""
    openness = enlarged(((features[:, 1:3] - OPEN_FROM) / RAMP).clamp(0, 1), PATCH // 2)
    clear = (1 + STRETCH - alpha * (1 + 2 * STRETCH)).clamp(0, 1)
    return functional.pixel_shuffle(openness[:, :1] * (1 - openness[:, 1:] * clear), 2)
