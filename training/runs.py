"""What the trainings share: where they run, and checkpoints to resume from."""

import argparse
from collections.abc import Callable
from pathlib import Path

import torch

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
WORKERS = 2  # on a CPU, one thread each: faster than one process with two threads
Parts = dict[str, torch.nn.Module | torch.optim.Optimizer]


def _meeting(checkpoint: Path) -> Path:
    return checkpoint.resolve().with_suffix(".meeting")


def start_workers(train: Callable[[int, argparse.Namespace], None], options: argparse.Namespace) -> None:
    _meeting(options.checkpoint).unlink(missing_ok=True)
    torch.multiprocessing.spawn(train, (options,), nprocs=WORKERS)


def join_workers(rank: int, checkpoint: Path) -> None:
    torch.set_num_threads(1)
    torch.distributed.init_process_group(
        "gloo", init_method=_meeting(checkpoint).as_uri(), rank=rank, world_size=WORKERS
    )


def resume(checkpoint: Path, parts: Parts) -> int:
    """Load the parts if there is a checkpoint, and say how far the run had come."""
    if not checkpoint.exists():
        return 0
    saved = torch.load(checkpoint)
    for name, part in parts.items():
        part.load_state_dict(saved[name])
    return saved["done"]


def save(checkpoint: Path, parts: Parts, done: int) -> None:
    state = {name: part.state_dict() for name, part in parts.items()}
    torch.save({"done": done, **state}, partial := checkpoint.with_suffix(".part"))
    partial.replace(checkpoint)
