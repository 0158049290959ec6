"""What both focus networks are marked on."""

import torch
from batches import Batch
from scenes import UNSURE
from torch import Tensor
from torch.nn import functional

from focustrack.measure.network import DEEP, SOFT

SLACK = 50  # cells, so that an empty map has an IoU


def map_loss(logits: Tensor, truth: Tensor, batch: Batch) -> Tensor:
    """Cross-entropy and IoU. An example whose truth is NaN adds nothing."""
    known, truth, chance = truth[:, 0, 0, 0].isfinite(), truth.nan_to_num(), logits.sigmoid()
    nearby = functional.avg_pool2d(truth, 4)
    outline = functional.interpolate(4 * nearby * (1 - nearby), scale_factor=4.0, mode="bilinear")
    # A loose outline must not teach the edge.
    weight = 1 + outline * torch.where(batch["loose"], -0.6, 2.0)[:, None, None, None]
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, weight, reduction="none").mean((1, 2, 3))
    shared = (chance * truth).sum((1, 2, 3))
    iou = (shared + SLACK) / ((chance + truth).sum((1, 2, 3)) - shared + SLACK)
    # Deep and soft shots are the state's business; the map stays keen on small differences.
    share = torch.where((batch["kind"] == DEEP) | (batch["kind"] == SOFT), 0.25, 1.0)
    return (known * share * (entropy + 1 - iou)).mean()


def state_loss(logits: Tensor, batch: Batch) -> Tensor:
    return functional.cross_entropy(logits, batch["kind"], ignore_index=UNSURE, label_smoothing=0.02)
