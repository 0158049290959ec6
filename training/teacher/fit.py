"""Train the decoder on stored examples. Run it again with the same arguments to resume."""

import argparse
import time
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import torch
from runs import WORKERS, join_workers, resume, save, start_workers
from samples import SHALLOW
from teacher.decoder import Decoder, measure
from teacher.store import FEATURE_STEPS, UNSURE
from torch import Tensor, distributed
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

BATCH = 4
PEAK_RATE, DROPPED = 1.2e-3, 0.15


@cache
def measured(path: Path) -> tuple[Tensor, Tensor, Tensor, Tensor, int]:
    """About a megabyte an example, kept in memory."""
    with np.load(path) as stored:
        bands, colours = measure(torch.from_numpy(stored["detailed"])[None])
        features, truth = torch.from_numpy(stored["features"])[None], torch.from_numpy(stored["truth"])[None, None]
        return features, bands.half(), colours.half(), truth, int(stored["kind"])


def load(path: Path, augment: bool) -> tuple[list[Tensor], Tensor, int]:
    features, bands, colours, truth, kind = measured(path)
    gains = torch.full(features.shape[-1:], 1 / FEATURE_STEPS)
    bands, colours, truth = bands.float(), colours.float(), truth / 255
    if augment:
        gains = functional.dropout(gains, DROPPED)
        bands = bands + 0.12 * torch.randn(1)
        colours = colours[:, torch.randperm(3)] * (0.2 * torch.randn(1)).exp()
    last = torch.channels_last
    return (
        [features.float().mul_(gains), bands.contiguous(memory_format=last), colours.contiguous(memory_format=last)],
        truth,
        kind,
    )


def loss_of(outputs: tuple[Tensor, Tensor, Tensor], truth: Tensor, kind: int, loose: bool) -> Tensor:
    fine, state, coarse = outputs
    nearby = functional.interpolate(functional.avg_pool2d(truth, 4), scale_factor=4.0, mode="bilinear")
    outline = (4 * nearby * (1 - nearby)).sqrt()
    weight = 1 - 0.8 * outline if loose else 1 + 1.5 * outline  # hand-drawn outlines must not teach the edge
    chance = fine.sigmoid()
    shared = (chance * truth).sum()
    iou = (shared + 100) / ((chance + truth).sum() - shared + 100)
    maps = functional.binary_cross_entropy_with_logits(fine, truth, weight) + 1 - iou
    maps = maps + 0.3 * functional.binary_cross_entropy_with_logits(coarse, functional.avg_pool2d(truth, 8))
    if kind == UNSURE:
        return maps + 0 * state.sum()
    # Deep and soft shots are the state's business; the map stays keen on small differences.
    named = functional.cross_entropy(state, torch.tensor([kind]), label_smoothing=0.02)
    return maps * (1.0 if kind == SHALLOW else 0.2) + 0.3 * named


@torch.no_grad()
def validate(decoder: torch.nn.Module, folder: Path) -> str:
    scores = defaultdict(list)
    for path in sorted(folder.glob("*/*.npz")):
        inputs, truth, kind = load(path, augment=False)
        fine, state, _ = decoder(*inputs)
        mask, truth, group = fine > 0, truth > 0.5, path.parent.name
        if kind in (SHALLOW, UNSURE):
            scores[f"{group} IoU"].append(float((mask & truth).sum() / (mask | truth).sum().clamp(1)))
            scores[f"{group} MAE"].append(float((mask != truth).float().mean()))
        if kind != UNSURE:
            scores[f"{group} state{kind}"].append(int(state.argmax()) == kind)
    return ", ".join(f"{name} {np.mean(values):.3f}" for name, values in sorted(scores.items()))


def train(rank: int, options: argparse.Namespace) -> None:
    torch.set_flush_denormal(True)
    join_workers(rank, options.checkpoint)
    torch.manual_seed(0)
    paths = sorted((options.store / "train").glob("*/*.npz"))[rank::WORKERS]
    decoder = Decoder().to(memory_format=torch.channels_last)
    if options.start:
        decoder.load_state_dict(torch.load(options.start)["decoder"])
    average = AveragedModel(decoder, multi_avg_fn=get_ema_multi_avg_fn(0.995))
    optimiser = torch.optim.AdamW(decoder.parameters(), betas=(0.9, 0.98), weight_decay=0.1, foreach=True)
    parts = {"decoder": decoder, "average": average, "optimiser": optimiser}
    first_step = resume(options.checkpoint, parts)
    order = np.concatenate(
        [
            np.random.default_rng(epoch).permutation(len(paths))
            for epoch in range(options.steps * BATCH // len(paths) + 1)
        ]
    )
    started, losses = time.monotonic(), []
    for step in range(first_step, options.steps):
        optimiser.param_groups[0]["lr"] = PEAK_RATE * min((step + 1) / 60, 1, (1 - step / options.steps) / 0.75 + 0.01)
        torch.manual_seed(step * WORKERS + rank)
        optimiser.zero_grad()
        for index in order[step * BATCH : (step + 1) * BATCH]:
            inputs, truth, kind = load(paths[index], augment=True)
            loss = loss_of(decoder(*inputs), truth, kind, loose=paths[index].parent.name.startswith("cuhk"))
            (loss / (BATCH * WORKERS)).backward()
            losses.append(loss.item())
        for pending in [distributed.all_reduce(part.grad, async_op=True) for part in decoder.parameters()]:
            pending.wait()
        torch.nn.utils.clip_grad_norm_(decoder.parameters(), 1.0, foreach=True)
        optimiser.step()
        if rank == 0:
            average.update_parameters(decoder)
            if (step + 1) % 250 == 0 or step + 1 == options.steps:
                save(options.checkpoint, parts, step + 1)
                scores, minutes = validate(average.module, options.store / "held"), (time.monotonic() - started) / 60
                print(f"step {step + 1} loss {np.mean(losses[-2000:]):.3f} {scores} {minutes:.1f} min", flush=True)


def averaged(checkpoint: Path) -> torch.nn.Module:
    average = AveragedModel(Decoder())
    average.load_state_dict(torch.load(checkpoint)["average"])
    return average.module.requires_grad_(False).eval()


def decode(decoder: torch.nn.Module, features: np.ndarray, detailed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Log odds of focus, and the logits of shallow, deep and soft, from what `inputs_of` gives."""
    focus, state, _ = decoder(
        torch.from_numpy(features)[None] / FEATURE_STEPS, *measure(torch.from_numpy(detailed)[None])
    )
    return focus[0, 0].numpy(), state[0].numpy()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path, help="folder that holds the stored examples")
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--start", type=Path, help="an earlier round's checkpoint")
    start_workers(train, parser.parse_args())
