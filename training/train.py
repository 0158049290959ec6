"""Train the focus network on CPU cores. Run it again with the same arguments to resume."""

import argparse
import dataclasses
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from network import FocusNetwork
from photos import Library, Photo, load_library
from runs import WORKERS, join_workers, resume, save, start_workers
from samples import Sampler
from torch import Tensor
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from focustrack.measure.detail import detail_bands
from focustrack.measure.network import SHALLOW
from focustrack.picture.arrays import ArrayPixels
from focustrack.picture.geometry import working_size

BATCH = 8
HEAVY_GRAIN_FROM = 3000  # this step; by then the network knows what sharp detail is
HOLD_OUT_EVERY = 10
HOLD_OUT_UNTIL = 0.7  # the share of the run for which these photos only validate


def make_batch(library: Library, seed: list[int]) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    rng = np.random.default_rng(seed)
    size = ((288, 256), (320, 224), (352, 224), (224, 320))[seed[1] % 4]
    sampler = Sampler(library, rng, *size, heavy_grain=seed[1] >= HEAVY_GRAIN_FROM)
    examples = [sampler.example() for _ in range(BATCH)]
    rgb, bands, focus, kind = (torch.from_numpy(np.stack(part)) for part in zip(*examples, strict=True))
    bands = bands.contiguous(memory_format=torch.channels_last)
    return rgb.permute(0, 3, 1, 2).float(), bands, focus.float()[:, None], kind


def loss_of(outputs: tuple[Tensor, Tensor, Tensor], truth: Tensor, kind: Tensor) -> Tensor:
    fine, shot, coarse = outputs

    def cross_entropy(logits: Tensor, target: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(logits, target, reduction="none").mean((1, 2, 3))

    logits = functional.interpolate(fine, scale_factor=2.0, mode="bilinear")
    chance = logits.sigmoid()
    shared = (chance * truth).sum((1, 2, 3))
    iou = (shared + 50) / ((chance + truth).sum((1, 2, 3)) - shared + 50)
    maps = cross_entropy(logits, truth) + 1 - iou + 0.3 * cross_entropy(coarse, functional.avg_pool2d(truth, 8))
    # Deep and soft shots are the shot head's business; the map stays keen on small differences.
    weights = torch.where(kind == SHALLOW, 1.0, 0.2)
    return (maps * weights).mean() + 0.3 * functional.cross_entropy(shot, kind, label_smoothing=0.02)


@torch.no_grad()
def validate(network: torch.nn.Module, photos: list[Photo]) -> str:
    scores = []
    for photo in photos:
        pixels = ArrayPixels(photo.rgb)
        size = working_size(pixels.size)
        rgb, bands = (torch.from_numpy(part) for part in (pixels.small_rgb(size), detail_bands(pixels, size)))
        logits, shot, _ = network(rgb.permute(2, 0, 1).float()[None], bands[None])
        mask, truth = cv2.resize(logits[0, 0].numpy(), photo.mask.shape[::-1]) > 0, photo.mask > 127
        f_measure = 1.3 * (mask & truth).sum() / (0.3 * truth.sum() + mask.sum())
        scores.append((f_measure, (mask != truth).mean(), int(shot.argmax()) == 0))
    return "F {:.3f} MAE {:.3f} shallow {:.2f}".format(*np.mean(scores, axis=0))


def train(rank: int, options: argparse.Namespace) -> None:
    cv2.setNumThreads(1)
    join_workers(rank, options.checkpoint)
    torch.manual_seed(options.seed)
    everything = load_library(options.data)
    held_out = everything.labelled[::HOLD_OUT_EVERY]
    rest = [photo for i, photo in enumerate(everything.labelled) if i % HOLD_OUT_EVERY]
    network = FocusNetwork().to(memory_format=torch.channels_last)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.995), use_buffers=True)
    trunk = list(network.stages.parameters())
    decoder = [p for name, p in network.named_parameters() if not name.startswith(("stem", "stages"))]
    peak_rates = (8e-4, 2.5e-3)
    optimiser = torch.optim.AdamW([{"params": trunk}, {"params": decoder}], weight_decay=0.05, fused=True)
    parts = {"network": network, "average": average, "optimiser": optimiser}
    first_step = resume(options.checkpoint, parts)
    parallel = torch.nn.parallel.DistributedDataParallel(network, forward_sync_buffers=False)
    started, losses = time.monotonic(), []
    for step in range(first_step, options.steps):
        progress = step / options.steps
        for group, peak in zip(optimiser.param_groups, peak_rates, strict=True):
            group["lr"] = peak * min((step + 1) / 150, 1, (1 - progress) / 0.7 + 0.01)
        library = dataclasses.replace(everything, labelled=rest) if progress < HOLD_OUT_UNTIL else everything
        torch.manual_seed((options.seed << 32) + step * WORKERS + rank)
        pictures, bands, focus, kind = make_batch(library, [options.seed, step, rank])
        loss = loss_of(parallel(pictures, bands), focus, kind)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trunk + decoder, 3.0, foreach=True)
        optimiser.step()
        losses.append(loss.item())
        if rank == 0:
            average.update_parameters(network)
            if (step + 1) % 250 == 0 or step + 1 == options.steps:
                save(options.checkpoint, parts, step + 1)
                scores = validate(average.module.eval(), held_out)
                minutes = (time.monotonic() - started) / 60
                print(f"step {step + 1} loss {np.mean(losses[-250:]):.3f} {scores} {minutes:.1f} min", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder that holds cuhk/train and ecssd")
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--steps", type=int, default=12000)
    parser.add_argument("--seed", type=int, default=0)
    start_workers(train, parser.parse_args())
