"""Train the edge network on stored examples, and export it. Run it again with the same arguments to resume."""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from runs import WORKERS, join_workers, resume, save, start_workers
from torch import Tensor, nn
from torch.nn import functional

from focustrack.measure.edge_network import PATCH

FRAMES, EDGES = 24, 12  # in a batch, and of each frame
PEAK_RATE = 5e-3


def tower(*widths: int) -> nn.Module:
    layers = []
    for inputs, outputs in zip((1, *widths), widths, strict=False):
        layers += [
            nn.Conv2d(inputs, outputs, 4 if inputs == 1 else 3, 2, 1, bias=False),
            nn.BatchNorm2d(outputs),
            nn.ReLU(),
        ]
    return nn.Sequential(*layers, nn.Conv2d(widths[-1], 64, 4))


class EdgeNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.close, self.wide, self.levels = tower(16, 24, 32), tower(8, 16, 32), nn.Conv2d(4, 64, 1)
        self.head = nn.Sequential(
            nn.Flatten(), nn.BatchNorm1d(64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 4)
        )

    def forward(self, patches: Tensor) -> Tensor:
        """The log of sigma, and log odds of a graphic, of smear and of enlargement."""
        patches = patches.float()
        mean = patches.mean((2, 3), keepdim=True)
        spread = (patches - mean).abs().mean((2, 3), keepdim=True) + 3
        patches = (patches - mean) / spread
        levels = self.levels(torch.cat([mean / 128 - 1, spread.log() - 3], 1))
        return self.head(self.close(patches[:, :1]) + self.wide(patches[:, 1:]) + levels)


def losses(found: Tensor, truths: Tensor, kinds: Tensor) -> Tensor:
    """Smear and enlargement are the frame's, so they are judged by the mean over its edges."""
    least, most, graphic = truths.unbind(2)
    picture = (graphic == 0).float()
    log_sigma = found[..., 0]
    wide_enough = (least.log().clamp(-0.7, 2.1) - log_sigma).relu() + (log_sigma - most.log().clamp(min=-0.5)).relu()
    told = functional.binary_cross_entropy_with_logits(found[..., 1], graphic.nan_to_num(), reduction="none")
    votes = (found[..., 2:] * picture[..., None]).sum(1) / (picture.sum(1, keepdim=True) + 1)
    whole = functional.binary_cross_entropy_with_logits(votes, kinds, reduction="none").mean(0)
    return torch.stack([(wide_enough * picture).mean(), (told * graphic.isfinite()).mean(), *whole])


def load(paths: list[Path]) -> list[Tensor]:
    return [
        torch.from_numpy(np.concatenate([np.load(p)[name] for p in paths])) for name in ("patches", "truths", "kinds")
    ]


def train(rank: int, options: argparse.Namespace) -> None:
    torch.set_flush_denormal(True)
    join_workers(rank, options.checkpoint)
    torch.manual_seed(0)
    patches, truths, kinds = load(sorted(options.store.glob("train*.npz"))[rank::WORKERS])
    held, *held_truths = load(sorted(options.store.glob("held*.npz")))
    network = EdgeNetwork().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.99), weight_decay=0.05, fused=True)
    parts = {"network": network, "optimiser": optimiser}
    first_step, started = resume(options.checkpoint, parts), time.monotonic()
    parallel = nn.parallel.DistributedDataParallel(network, forward_sync_buffers=False)
    for step in range(first_step, options.steps):
        optimiser.param_groups[0]["lr"] = PEAK_RATE * min((step + 1) / 100, 1, 1.5 * (1 - step / options.steps))
        torch.manual_seed(step * WORKERS + rank)
        frames, edges = torch.randint(len(kinds), (FRAMES, 1)), torch.rand(FRAMES, truths.shape[1]).argsort()[:, :EDGES]
        seen = patches[frames, edges].flatten(0, 1)
        seen = seen.flip([axis for axis in (2, 3) if torch.rand(1) < 0.5])
        found = parallel(seen.transpose(2, 3) if torch.rand(1) < 0.3 else seen).unflatten(0, (FRAMES, EDGES))
        optimiser.zero_grad()
        (losses(found, truths[frames, edges], kinds[frames[:, 0]]) * torch.tensor([2, 2, 0.5, 0.5])).sum().backward()
        optimiser.step()
        if rank == 0 and ((step + 1) % 2000 == 0 or step + 1 == options.steps):
            save(options.checkpoint, parts, step + 1)
            with torch.no_grad():
                scores = losses(torch.stack([network.eval()(each) for each in held]), *held_truths).numpy().round(3)
            network.train()
            print(
                f"step {step + 1} held-out losses {scores} {(time.monotonic() - started) / 60:.1f} min",
                flush=True,
            )
    if rank == 0:
        names = {"input_names": ["patches"], "output_names": ["found"], "dynamic_axes": {"patches": [0], "found": [0]}}
        example = (torch.zeros(2, 2, PATCH, PATCH, dtype=torch.uint8),)
        torch.onnx.export(network.eval(), example, options.onnx, **names, opset_version=18, dynamo=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("onnx", type=Path)
    parser.add_argument("--steps", type=int, default=12000)
    start_workers(train, parser.parse_args())
