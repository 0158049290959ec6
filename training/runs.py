"""What both trainings share: one process a core, and checkpoints to resume from."""

import argparse
from collections.abc import Callable
from pathlib import Path

import torch

WORKERS = 2  # one thread each: faster than one process with two threads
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
    """Load the parts if there is a checkpoint, and give the number of steps done."""
    if not checkpoint.exists():
        return 0
    saved = torch.load(checkpoint)
    for name, part in parts.items():
        part.load_state_dict(saved[name])
    return saved["step"]


def save(checkpoint: Path, parts: Parts, steps_done: int) -> None:
    state = {name: part.state_dict() for name, part in parts.items()}
    torch.save({"step": steps_done, **state}, partial := checkpoint.with_suffix(".part"))
    partial.replace(checkpoint)
