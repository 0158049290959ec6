"""Train the focus network on CPU cores. Run it again with the same arguments to resume."""

import argparse
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from network import FocusNetwork, Outputs
from runs import WORKERS, join_workers, resume, save, start_workers
from scenes import Cast, Scenes
from shipped import restore
from sources import load_cast, part_of
from torch import Tensor
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from focustrack.measure.detail import detail_bands
from focustrack.measure.network import SHALLOW
from focustrack.picture.arrays import ArrayPixels
from focustrack.picture.geometry import Size, resize

BATCH = 8
SIZES = ((384, 224), (320, 256), (352, 192), (384, 224), (224, 320), (384, 224), (288, 256), (416, 192))
PEAK_RATES = 6e-4, 2e-3  # of the trunk and of the rest
HOLD_OUT_UNTIL = 0.7  # the share of the run for which a tenth of the photos only validate


class Batch(NamedTuple):
    rgb: Tensor
    bands: Tensor
    kind: Tensor
    subject: Tensor  # NaN where it is not known, as in `marks`
    loose: Tensor
    sharp: Tensor
    marks: Tensor


def example(cast: Cast, rng: np.random.Generator, size: Size) -> tuple[np.ndarray | int, ...]:
    scene = Scenes(cast, rng, *size).scene()

    def shrunk(truth: np.ndarray | None, by: int, channels: int = 1) -> np.ndarray:
        shape = size[1] // by, size[0] // by, channels
        values = np.full(shape, np.nan, np.float32) if truth is None else resize(truth, shape[1::-1])
        return values.astype(np.float32).reshape(shape).transpose(2, 0, 1)

    rgb, bands = resize(scene.rgb, size), detail_bands(ArrayPixels(scene.rgb), size)
    marks = np.concatenate([shrunk(scene.faces, 8, 2), shrunk(scene.graphics, 8)])
    return rgb, bands, scene.kind, shrunk(scene.subject, 2), scene.loose, shrunk(scene.focus, 16), marks


def make_batch(cast: Cast, seed: list[int], count: int = BATCH) -> Batch:
    rng = np.random.default_rng(seed)
    examples = [example(cast, rng, SIZES[seed[1] % len(SIZES)]) for _ in range(count)]
    rgb, bands, *truths = (torch.from_numpy(np.stack(part)) for part in zip(*examples, strict=True))
    return Batch(rgb.permute(0, 3, 1, 2).float(), bands.contiguous(memory_format=torch.channels_last), *truths)


def map_loss(logits: Tensor, truth: Tensor, weight: Tensor | float = 1.0, slack: float = 50) -> Tensor:
    """Cross-entropy and IoU, for each map of each example. It is 0 where the truth is not known."""
    known, truth, chance = truth[..., 0, 0].isfinite(), truth.nan_to_num(), logits.sigmoid()
    entropy = (weight * functional.binary_cross_entropy_with_logits(logits, truth, reduction="none")).mean((2, 3))
    shared = (chance * truth).sum((2, 3))
    return known * (entropy + 1 - (shared + slack) / ((chance + truth).sum((2, 3)) - shared + slack))


def loss_of(outputs: Outputs, batch: Batch) -> Tensor:
    nearby = functional.avg_pool2d(batch.subject.nan_to_num(), 4)
    outline = functional.interpolate(4 * nearby * (1 - nearby), scale_factor=4.0, mode="bilinear")
    # A loose outline must not teach the edge.
    weight = 1 + outline * torch.where(batch.loose, -0.6, 2.0)[:, None, None, None]
    # Deep and soft shots are the shot head's business; the map stays keen on small differences.
    focus = map_loss(outputs.focus, batch.subject, weight)[:, 0] * torch.where(batch.kind == SHALLOW, 1.0, 0.25)
    sharp = functional.binary_cross_entropy_with_logits(outputs.sharp, batch.sharp)
    shot = functional.cross_entropy(outputs.shot, batch.kind, label_smoothing=0.02)
    return focus.mean() + 0.3 * sharp + 0.6 * shot + 0.15 * map_loss(outputs.marks, batch.marks, 8.0, 5).mean()


@torch.no_grad()
def validate(network: torch.nn.Module, batches: list[Batch]) -> str:
    scores = defaultdict(list)
    for batch in batches:
        outputs = network(batch.rgb, batch.bands)
        for focus, shot, truth, kind, loose in zip(*outputs[:2], batch.subject, batch.kind, batch.loose, strict=True):
            scores[f"state{kind}"].append(shot.argmax() == kind)
            if kind == SHALLOW:
                mask, truth = focus > 0, truth > 0.5
                scores["loose IoU" if loose else "IoU"].append((mask & truth).sum() / (mask | truth).sum().clamp(1))
    return ", ".join(f"{name} {np.mean(values):.3f}" for name, values in sorted(scores.items()))


def train(rank: int, options: argparse.Namespace) -> None:
    cv2.setNumThreads(1)
    torch.set_flush_denormal(True)
    join_workers(rank, options.checkpoint)
    torch.manual_seed(options.seed)
    everything = load_cast(options.data, options.labels, options.taught)
    rest, held = part_of(everything, "train"), part_of(everything, "held")
    held_out = [make_batch(held, [0, number]) for number in range(40 if rank == 0 else 0)]
    network = FocusNetwork().to(memory_format=torch.channels_last)
    if options.start:
        restore(network, options.start, make_batch(rest, [0, 0], 48)[:2])
    network.stem.eval()
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.996), use_buffers=True)
    trunk = list(network.stages.parameters())
    decoder = [p for name, p in network.named_parameters() if p.requires_grad and not name.startswith("stages")]
    optimiser = torch.optim.AdamW([{"params": trunk}, {"params": decoder}], weight_decay=0.05, fused=True)
    parts = {"network": network, "average": average, "optimiser": optimiser}
    first_step = resume(options.checkpoint, parts)
    parallel = torch.nn.parallel.DistributedDataParallel(network, forward_sync_buffers=False)
    started, losses = time.monotonic(), []
    for step in range(first_step, options.steps):
        progress = step / options.steps
        for group, peak in zip(optimiser.param_groups, PEAK_RATES, strict=True):
            group["lr"] = peak * min((step + 1) / 100, 1, (1 - progress) / 0.7 + 0.01)
        torch.manual_seed((options.seed << 32) + step * WORKERS + rank)
        batch = make_batch(rest if progress < HOLD_OUT_UNTIL else everything, [options.seed, step, rank])
        loss = loss_of(parallel(batch.rgb, batch.bands), batch)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trunk + decoder, 3.0, foreach=True)
        optimiser.step()
        losses.append(loss.item())
        if rank == 0:
            average.update_parameters(network)
            if (step + 1) % 250 == 0 or step + 1 == options.steps:
                save(options.checkpoint, parts, step + 1)
                scores, minutes = validate(average.module.eval(), held_out), (time.monotonic() - started) / 60
                print(f"step {step + 1} loss {np.mean(losses[-250:]):.3f} {scores} {minutes:.1f} min", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder that holds cuhk/train, ecssd, pool, pool.tsv and faces.jsonl")
    parser.add_argument("labels", type=Path, help="folder of the reviewed pictures' masks")
    parser.add_argument("taught", type=Path, help="folder of the large network's labels")
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--steps", type=int, default=12000)
    parser.add_argument("--start", type=Path, help="an exported network to go on from")
    parser.add_argument("--seed", type=int, default=0)
    start_workers(train, parser.parse_args())
