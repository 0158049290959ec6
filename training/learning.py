"""The loop that trains both focus networks, for a given time."""

import argparse
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import torch
from runs import DEVICE, resume, save
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

REPORT_SECONDS = 60
WARM_UP_STEPS, FALLING_SHARE = 150, 0.75


def parser_of(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="folder that holds cuhk/train, ecssd, pool, pool.tsv and faces.jsonl")
    parser.add_argument("labels", type=Path, help="folder of the reviewed pictures' masks")
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--minutes", type=float, required=True)
    parser.add_argument("--start", type=Path, help="an exported network to go on from")
    parser.add_argument("--batch", type=int, default=64 if DEVICE.type == "cuda" else 16)
    parser.add_argument("--seed", type=int, default=0)
    return parser


def half_precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.float16, enabled=DEVICE.type == "cuda")


def learn(
    network: nn.Module,
    peak_rates: list[tuple[Iterable[nn.Parameter], float]],
    next_loss: Callable[[], Tensor],
    report: Callable[[nn.Module], str],
    options: argparse.Namespace,
) -> None:
    """The checkpoint holds a running average of the weights, which `report` is given now and then."""
    optimiser = torch.optim.AdamW(
        [{"params": list(weights), "peak": peak} for weights, peak in peak_rates], weight_decay=0.05, fused=True
    )
    trained = [weight for group in optimiser.param_groups for weight in group["params"]]
    scaler = torch.amp.GradScaler(DEVICE.type, 1024.0, enabled=DEVICE.type == "cuda")
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.98), use_buffers=True).eval()
    parts = {"network": network, "average": average, "optimiser": optimiser}
    reported = seconds = resume(options.checkpoint, parts)
    began, steps, losses = time.monotonic() - seconds, 0, []
    while (progress := seconds / (60 * options.minutes)) < 1:
        steps += 1
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * min(steps / WARM_UP_STEPS, 1, (1 - progress) / FALLING_SHARE + 0.01)
        loss = next_loss()
        optimiser.zero_grad()
        scaler.scale(loss).backward()
        scaler.unscale_(optimiser)
        nn.utils.clip_grad_norm_(trained, 2.0)
        scaler.step(optimiser)
        scaler.update()
        losses.append(loss.detach())
        if steps % 10 == 1:
            average.update_parameters(network)
        seconds = int(time.monotonic() - began)
        if seconds - reported >= REPORT_SECONDS or seconds >= 60 * options.minutes:
            save(options.checkpoint, parts, seconds)
            mean = torch.stack(losses).mean()
            print(f"{seconds} s, step {steps}, loss {mean:.3f}, {report(average.module)}", flush=True)
            reported, losses = seconds, []


def load_average(network: nn.Module, checkpoint: Path) -> nn.Module:
    average = AveragedModel(network)
    average.load_state_dict(torch.load(checkpoint, "cpu")["average"])
    return average.module.eval()
