"""Train the matting networks on stored examples. Run it again with the same arguments to resume."""

import argparse
import time
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from footage import add_graphics
from matte.networks import Detailer, Placer, finished
from matte.rough import rough_score
from numpy.random import Generator
from runs import WORKERS, join_workers, resume, save, start_workers
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from focustrack.measure.matting import CELL, PATCH, WINDOW, cell_maps
from focustrack.picture.arrays import ArrayPixels
from focustrack.picture.geometry import resize

BATCH, WINDOWS = 10, 14  # examples, and windows on the outline of each
PEAK_RATE = 5e-3
NOISE = np.random.default_rng(0).standard_normal((800, 800), np.float32)
Stored = tuple[np.ndarray, np.ndarray, bool]


class Batch(NamedTuple):
    maps: Tensor
    cover: Tensor  # of each patch: the mean alpha, and whether it is not all clear and not all solid
    trust: Tensor
    corners: Tensor  # of the windows, in patches
    luma: Tensor
    chroma: Tensor
    alpha: Tensor


def example(rng: Generator, stored: Stored) -> tuple[np.ndarray | float, ...]:
    rgb, alpha, exact = stored
    turn, mirrored = int(rng.integers(4)), rng.random() < 0.5
    rgb, alpha = (cv2.rotate(part, turn) if turn < 3 else part for part in (rgb, alpha))
    rgb, alpha = (cv2.flip(part, 1) if mirrored else part for part in (rgb, alpha))
    mix = np.eye(3)[rng.permutation(3) if rng.random() < 0.3 else slice(None)] * rng.uniform(0.85, 1.25, 3)
    rgb = add_graphics(rng, rgb.copy()) if rng.random() < 0.1 else rgb
    luma, *chroma = ArrayPixels(cv2.transform(rgb, mix)).yuv.planes
    side, (top, left) = len(luma), rng.integers(400, size=2)
    grain = NOISE[top : top + side, left : left + side]
    luma = cv2.addWeighted(luma, 1, grain, 3 * rng.random() ** 3, 0, dtype=cv2.CV_8U)
    chroma, alpha = [resize(plane, (side // 2,) * 2) for plane in chroma], alpha * np.float32(1 / 255)
    cells, patch = resize(alpha, (side // CELL,) * 2), np.ones((PATCH, PATCH), np.uint8)
    roughness = rng.uniform(0.3, 1.2) ** 0.7
    score, mean = rough_score(rng, cells, roughness), resize(cells, (side // PATCH,) * 2)
    most, least = (extreme(alpha, patch, anchor=(0, 0))[::PATCH, ::PATCH] for extreme in (cv2.dilate, cv2.erode))
    cover = np.stack([mean, most > 0.08, least < 0.92], dtype=np.float32)
    span = WINDOW // PATCH
    disputed = cover[1] * cover[2] + 0.7 * np.abs(resize(score, mean.shape) - mean) + 1e-3
    chances = cv2.blur(disputed, (3, 3))[span // 2 : -(span // 2), span // 2 : -(span // 2)].astype(float)
    corners = np.transpose(
        np.unravel_index(rng.choice(chances.size, WINDOWS, p=chances.ravel() / chances.sum()), chances.shape)
    )

    def windows(planes: np.ndarray, by: int) -> np.ndarray:
        return np.stack([planes[:, y : y + WINDOW // by, x : x + WINDOW // by] for y, x in corners * PATCH // by])

    close = windows(luma[None], 1), windows(np.stack(chroma), 2), windows(alpha[None], 1)
    return cell_maps(luma, chroma, score, roughness), cover, np.float32(1 if exact else 0.5), corners, *close


def make_batch(stored: list[Stored], seed: list[int]) -> Batch:
    rng = np.random.default_rng(seed)
    examples = [example(rng, stored[index]) for index in rng.integers(len(stored), size=BATCH)]
    *whole, luma, chroma, alpha = (torch.from_numpy(np.stack(part)) for part in zip(*examples, strict=True))
    return Batch(*whole, *(part.flatten(0, 1) for part in (luma, chroma, alpha)))


class Both(nn.ModuleList):
    def forward(self, batch: Batch) -> tuple[Tensor, ...]:
        """All the features, those of the windows, and what the second network makes of those."""
        features = self[0](batch.maps.contiguous(memory_format=torch.channels_last))
        span = torch.arange(WINDOW // PATCH)
        rows, columns = batch.corners[..., 0, None, None] + span[:, None], batch.corners[..., 1, None, None] + span
        close = features.permute(0, 2, 3, 1)[torch.arange(len(features))[:, None, None, None], rows, columns]
        close = close.flatten(0, 1).permute(0, 3, 1, 2)
        return features, close, *self[1](batch.luma, batch.chroma, close)


def tiles(windows: Tensor) -> Tensor:
    return windows[..., CELL:-CELL, CELL:-CELL]


def loss_of(features: Tensor, alpha: Tensor, guess: Tensor, batch: Batch) -> Tensor:
    entropy = functional.binary_cross_entropy_with_logits(features[:, :3], batch.cover, reduction="none").mean((2, 3))
    placed = 4 * entropy[:, 0] + 2 * batch.trust * entropy[:, 1:].sum(1)
    alpha, guess, truth = *(tiles(functional.pixel_shuffle(part, 2)) for part in (alpha, guess)), tiles(batch.alpha)
    error = torch.where(truth > 0.99, alpha.clamp(max=1), torch.where(truth < 0.01, alpha.clamp(min=0), alpha)) - truth
    close = error.abs().mean((1, 2, 3)) * 3
    close += 0.1 * functional.binary_cross_entropy_with_logits(guess, truth, reduction="none").mean((1, 2, 3))
    trust = batch.trust.repeat_interleave(WINDOWS)
    crisp = sum(error.diff(dim=axis).abs().mean((1, 2, 3)) for axis in (2, 3))  # or strands would be left a haze
    return placed.mean() + (trust * close + 5 * trust**3 * crisp).mean()


@torch.no_grad()
def validate(networks: nn.Module, batches: list[Batch]) -> float:
    found = [networks(batch)[1:] for batch in batches]
    alphas = (finished(alpha, features) for features, alpha, _ in found)
    return float(np.mean([tiles(a - batch.alpha).abs().mean() for a, batch in zip(alphas, batches, strict=True)]))


def load(paths: list[Path]) -> list[Stored]:
    files = map(np.load, paths)
    return [each for file in files for each in zip(file["rgb"], file["alpha"], file["exact"], strict=True)]


def train(rank: int, options: argparse.Namespace) -> None:
    cv2.setNumThreads(1)
    torch.set_flush_denormal(True)
    join_workers(rank, options.checkpoint)
    torch.manual_seed(0)
    stored = load(sorted(options.store.glob("train*.npz"))[rank::WORKERS])
    held = load(sorted(options.store.glob("held*.npz")))
    held_out = [make_batch(held, [number]) for number in range(25 if rank == 0 else 0)]
    networks = Both([Placer(), Detailer()]).to(memory_format=torch.channels_last)
    average = AveragedModel(networks, multi_avg_fn=get_ema_multi_avg_fn(0.995), use_buffers=True)
    optimiser = torch.optim.AdamW(networks.parameters(), betas=(0.9, 0.99), weight_decay=0.02, fused=True)
    parts = {"networks": networks, "average": average, "optimiser": optimiser}
    first_step = resume(options.checkpoint, parts)
    parallel = nn.parallel.DistributedDataParallel(networks, forward_sync_buffers=False)
    started, losses = time.monotonic(), []
    for step in range(first_step, options.steps):
        optimiser.param_groups[0]["lr"] = PEAK_RATE * min((step + 1) / 100, 1, 2 * (1 - step / options.steps) + 0.005)
        batch = make_batch(stored, [step, rank])
        features, _, alpha, guess = parallel(batch)
        loss = loss_of(features, alpha, guess, batch)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(networks.parameters(), 2.0, foreach=True)
        optimiser.step()
        losses.append(loss.item())
        if rank == 0:
            average.update_parameters(networks)
            if (step + 1) % 500 == 0 or step + 1 == options.steps:
                save(options.checkpoint, parts, step + 1)
                error, minutes = validate(average.module.eval(), held_out), (time.monotonic() - started) / 60
                print(
                    f"step {step + 1} loss {np.mean(losses[-500:]):.3f} error {error:.4f} {minutes:.1f} min", flush=True
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--steps", type=int, default=12000)
    start_workers(train, parser.parse_args())
