"""Where the people are, whether sharp or not: a linear probe on the trunk, taught by face boxes."""

from collections.abc import Callable

import numpy as np
import torch
from photos import Photo
from teacher.decoder import Seen
from teacher.trunk import WIDTH
from torch import Tensor
from torch.nn import functional


def deepest(seen: Seen) -> Tensor:
    return seen.features[-WIDTH:].permute(1, 2, 0)


def fit_probe(portraits: list[tuple[Photo, list[int]]], look: Callable[[Photo], Seen]) -> Callable[[Seen], np.ndarray]:
    """Head and chest are a person; what lies well clear of them is not."""
    inside, outside = [], []
    for photo, (left, top, width, height) in portraits:
        tokens = deepest(look(photo))
        y, x = (np.indices(tokens.shape[:2]) + 0.5) * photo.mask.shape[0] / tokens.shape[0]
        across, down = np.abs(x - left - width / 2) / width, (y - top) / height
        inside.append(
            tokens[((across < 0.5) & (down > -0.2) & (down < 3.5)) | ((across < 0.9) & (abs(down - 2.2) < 0.7))]
        )
        outside.append(tokens[(down < -0.6) | (across > 3) | ((across > 1.3) & (down < 0.7))][::2])
    tokens = torch.cat(inside + outside)
    truth = (torch.arange(len(tokens)) < sum(map(len, inside))).float()[:, None]
    probe = torch.nn.Linear(WIDTH, 1)
    optimiser = torch.optim.AdamW(probe.parameters(), 3e-3, weight_decay=0.1)
    for batch in torch.randint(len(tokens), (600, 512), generator=torch.Generator().manual_seed(0)):
        optimiser.zero_grad()
        functional.binary_cross_entropy_with_logits(probe(tokens[batch]), truth[batch]).backward()
        optimiser.step()
    return lambda seen: probe(deepest(seen))[..., 0].detach().numpy()
