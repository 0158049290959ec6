"""The focus network: a MobileNetV4 trunk and a frozen person segmenter, a pyramid decoder, and its heads."""

from typing import NamedTuple

import timm
import torch
from person import PersonNetwork
from teacher.decoder import FEATURES
from torch import Tensor, nn
from torch.nn import functional

TRUNK = "mobilenetv4_conv_small.e2400_r224_in1k"
SHOT_KINDS = ("shallow", "deep", "soft")
BANDS = 4


def pointwise(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 1, bias=False), nn.BatchNorm2d(outputs))


def separable(inputs: int, outputs: int, kernel: int = 3) -> nn.Sequential:
    depthwise = nn.Conv2d(inputs, inputs, kernel, padding=kernel // 2, groups=inputs, bias=False)
    return nn.Sequential(nn.ReLU(), depthwise, pointwise(inputs, outputs))


def doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="bilinear")


def gently(layers: nn.Sequential) -> nn.Sequential:
    """Layers that end in a normalisation, and start out adding little to what is already trained."""
    nn.init.constant_(layers[-1].weight, 0.1)
    return layers


class Kinship(nn.Module):
    """Each place hears those that look like it, so that a plain sleeve learns of its sharp face."""

    def __init__(self, width: int, looks: int) -> None:
        super().__init__()
        self.asks, self.tells, self.heard = pointwise(looks, 32), pointwise(width, 48), gently(pointwise(48, width))

    def forward(self, features: Tensor, looks: Tensor) -> Tensor:
        asks, tells = self.asks(looks).flatten(2), self.tells(features.relu())
        kinship = (0.15 * asks.transpose(1, 2) @ asks).softmax(2)
        return features + self.heard((tells.flatten(2) @ kinship.transpose(1, 2)).reshape(tells.shape))


class Outputs(NamedTuple):
    """Log odds, but for the logits of the shot."""

    focus: Tensor  # at half the size. In a deep shot it is what would be sharp if the shot were shallow.
    shot: Tensor
    sharp: Tensor  # at a sixteenth; all of a deep shot is
    features: Tensor  # a guess at the large network's, which teaches what it knows of objects


class FocusNetwork(nn.Module):
    """From RGB in 0..255 and its detail bands."""

    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        trunk = timm.create_model(TRUNK, pretrained=pretrained)
        self.stem = nn.Sequential(trunk.conv_stem, trunk.bn1, trunk.blocks[0]).requires_grad_(False)
        self.stages = trunk.blocks[1:4]
        self.detail4 = nn.Sequential(pointwise(2 * BANDS, 16), nn.ReLU())
        self.detail8 = nn.Sequential(nn.Conv2d(16, 32, 3, 2, 1, bias=False), nn.BatchNorm2d(32), nn.ReLU())
        self.into_trunk = gently(pointwise(32, 64))
        self.person = PersonNetwork()
        self.person32, self.person16 = gently(pointwise(128, 96)), gently(pointwise(25, 64))
        self.person8, self.person_into_trunk = gently(pointwise(17, 48)), gently(pointwise(17, 64))
        self.kinship = Kinship(48, 96 + 25 + 48)
        self.outline = nn.Sequential(pointwise(16 + 32 + 8, 24), separable(24, 16), nn.ReLU(), nn.Conv2d(16, 4, 1))
        self.contrast = nn.Sequential(nn.Linear(2 * (48 + 32) + 2, 64), nn.ReLU(), nn.Linear(64, len(SHOT_KINDS)))
        self.detail_side4, self.detail_side8 = pointwise(16, 16), pointwise(32, 48)
        self.detail_side16 = nn.Sequential(nn.AvgPool2d(2), pointwise(32, 64))
        self.side4, self.side8 = pointwise(32, 16), pointwise(64, 48)
        self.side16, self.side32 = pointwise(96, 64), pointwise(128, 96)
        self.summary = nn.Sequential(nn.Linear(2 * (32 + 64 + 96 + 128), 128), nn.ReLU())
        self.context32, self.context16 = nn.Linear(128, 96), nn.Linear(128, 64)
        self.shot = nn.Linear(128, len(SHOT_KINDS))
        self.merge32 = nn.Sequential(separable(96, 96, 5), separable(96, 64, 5))
        self.merge16 = nn.Sequential(separable(64, 64, 5), separable(64, 48))
        self.merge8 = nn.Sequential(separable(48, 48), separable(48, 16))
        self.merge4 = nn.Sequential(separable(16, 16), nn.ReLU())
        self.focus = nn.Conv2d(16, 1, 1)
        self.coarse_focus = nn.Conv2d(48, 1, 1)
        self.guess = nn.Sequential(pointwise(96 + 128 + 48 + 25, 384), nn.ReLU(), gently(pointwise(384, FEATURES)))

    def forward(self, rgb: Tensor, bands: Tensor) -> Outputs:
        # Each frame is standardised, so exposure and a flat profile do not change the answer.
        centred = rgb - rgb.mean(dim=(1, 2, 3), keepdim=True)
        spread = (centred.square().mean(dim=(1, 2, 3), keepdim=True) + 16.0).sqrt()
        levels = (bands / spread + 0.004).log()
        detail4 = self.detail4(torch.cat([levels + 3, levels - levels.mean((2, 3), keepdim=True)], dim=1))
        detail8 = self.detail8(detail4)
        standard = centred / spread
        half = functional.interpolate(standard, scale_factor=0.5, mode="bilinear")
        person32, person16, person8, person = self.person((half * 0.235 + 0.45).clamp(0, 1))
        person = (person / 4).tanh()
        person8 = torch.cat([person8, functional.avg_pool2d(person, 4)], 1)
        person16 = torch.cat([person16, functional.avg_pool2d(person8[:, -1:], 2)], 1)
        by4 = self.stem(standard)
        by8 = self.stages[0](by4)
        by16 = self.stages[1](by8 + self.into_trunk(detail8) + self.person_into_trunk(person8))
        by32 = self.stages[2](by16)
        # Focus is relative: a place is judged against the sharpest and the usual of its frame.
        pooled = [pool(f, (2, 3)) for f in (detail8, by8, by16, by32) for pool in (torch.mean, torch.amax)]
        summary = self.summary(0.25 * torch.cat(pooled, dim=1))
        up32 = self.merge32(self.side32(by32) + self.person32(person32) + self.context32(summary)[..., None, None])
        up16 = self.side16(by16) + doubled(up32) + self.context16(summary)[..., None, None]
        up16 = self.merge16(up16 + self.detail_side16(detail8) + self.person16(person16))
        up16 = self.kinship(up16, torch.cat([by16, person16, up16], 1))
        broad = doubled(up16)
        up8 = self.merge8(self.side8(by8) + self.detail_side8(detail8) + self.person8(person8) + broad)
        up4 = self.merge4(self.side4(by4) + self.detail_side4(detail4) + doubled(up8))
        focus, sharp = self.focus(up4), self.coarse_focus(up16)
        cells = functional.pixel_unshuffle(torch.cat([person, half[:, 1:2]], 1), 2)
        outline = functional.pixel_shuffle(self.outline(torch.cat([up4, by4, cells], 1)), 2)
        # A shot is shallow by how the subject differs from the rest.
        inside, evidence = functional.avg_pool2d(focus.detach(), 2).sigmoid(), torch.cat([broad / 2, detail8], 1)
        sides = [(evidence * side).mean((2, 3)) / (side.mean((2, 3)) + 0.02) for side in (inside, 1 - inside)]
        contrast = self.contrast(torch.cat([*sides, inside.mean((2, 3)), sharp.sigmoid().mean((2, 3))], 1))
        features = self.guess(torch.cat([by16, doubled(by32), up16, person16], 1))
        return Outputs(doubled(focus) + 2 * outline, self.shot(summary) + contrast, sharp, features)
