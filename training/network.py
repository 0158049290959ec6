"""The focus network: a MobileNetV4 trunk, a pyramid decoder and a head for the kind of shot."""

import timm
import torch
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


class FocusNetwork(nn.Module):
    """RGB in 0..255 and its detail bands, to quarter-size focus logits and shot logits."""

    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        trunk = timm.create_model(TRUNK, pretrained=pretrained)
        self.stem = nn.Sequential(trunk.conv_stem, trunk.bn1, trunk.blocks[0]).requires_grad_(False)
        self.stages = trunk.blocks[1:4]
        self.detail4 = nn.Sequential(pointwise(2 * BANDS, 16), nn.ReLU())
        self.detail8 = nn.Sequential(nn.Conv2d(16, 32, 3, 2, 1, bias=False), nn.BatchNorm2d(32), nn.ReLU())
        self.into_trunk = pointwise(32, 64)
        nn.init.constant_(self.into_trunk[1].weight, 0.1)  # the pretrained stages meet it gently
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

    def forward(self, rgb: Tensor, bands: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        # Each frame is standardised, so exposure and a flat profile do not change the answer.
        centred = rgb - rgb.mean(dim=(1, 2, 3), keepdim=True)
        spread = (centred.square().mean(dim=(1, 2, 3), keepdim=True) + 16.0).sqrt()
        levels = (bands / spread + 0.004).log()
        detail4 = self.detail4(torch.cat([levels + 3, levels - levels.mean((2, 3), keepdim=True)], dim=1))
        detail8 = self.detail8(detail4)
        by4 = self.stem(centred / spread)
        by8 = self.stages[0](by4)
        by16 = self.stages[1](by8 + self.into_trunk(detail8))
        by32 = self.stages[2](by16)
        # Focus is relative: a place is judged against the sharpest and the usual of its frame.
        pooled = [pool(f, (2, 3)) for f in (detail8, by8, by16, by32) for pool in (torch.mean, torch.amax)]
        summary = self.summary(0.25 * torch.cat(pooled, dim=1))
        up32 = self.merge32(self.side32(by32) + self.context32(summary)[..., None, None])
        up16 = self.side16(by16) + doubled(up32) + self.context16(summary)[..., None, None]
        up16 = self.merge16(up16 + self.detail_side16(detail8))
        up8 = self.merge8(self.side8(by8) + self.detail_side8(detail8) + doubled(up16))
        up4 = self.merge4(self.side4(by4) + self.detail_side4(detail4) + doubled(up8))
        return self.focus(up4), self.shot(summary), self.coarse_focus(up16)
