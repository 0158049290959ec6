"""Scenes as tensors, and a stream of them that keeps a GPU busy."""

import os
import random
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile

import cv2
import numpy as np
import torch
from runs import DEVICE
from scenes import Cast, Scenes
from torch import Tensor
from torch.utils.data import DataLoader, Dataset, default_collate

from focustrack.measure.detail import detail_bands
from focustrack.picture.arrays import ArrayPixels
from focustrack.picture.geometry import Size, resize

Batch = dict[str, Tensor]  # pictures and maps are (count, channels, height, width)
LOT = 32 if DEVICE.type == "cuda" else 16  # examples of one size, made together
RENDERERS = max(1, (os.cpu_count() or 1) - 2)
KEPT_LOTS = 750 if DEVICE.type == "cuda" else 50


@dataclass(frozen=True)
class Lots(Dataset[Batch]):
    cast: Cast
    shares: dict[str, float]
    sizes: tuple[Size, ...]
    seed: int

    def __getitem__(self, number: int) -> Batch:
        cv2.setNumThreads(0)
        rng, size = np.random.default_rng([self.seed, number]), self.sizes[number % len(self.sizes)]
        return default_collate([self._example(rng, size) for _ in range(LOT)])

    def _example(self, rng: np.random.Generator, size: Size) -> dict[str, np.ndarray | int]:
        scene = Scenes(self.cast, rng, *size).scene(self.shares)

        def shrunk(truth: np.ndarray | None, by: int) -> np.ndarray:
            shape = size[1] // by, size[0] // by
            return np.float32(np.full(shape, np.nan) if truth is None else resize(truth, shape[::-1]))[None]

        return {
            "detailed": scene.rgb.transpose(2, 0, 1),
            "rgb": resize(scene.rgb, size).transpose(2, 0, 1),
            "bands": detail_bands(ArrayPixels(scene.rgb), size),
            "subject": shrunk(scene.subject, 2),
            "sharp": shrunk(scene.focus, 16),
            "kind": scene.kind,
            "loose": scene.loose,
        }


def on_device(batch: Batch) -> Batch:
    return {name: part.to(DEVICE, non_blocking=True) for name, part in batch.items()}


def mirrored(batch: Batch) -> Batch:
    return {name: part.flip(3) if part.ndim == 4 else part for name, part in batch.items()}


class Stream:
    """Draws from the latest lots, each of them several times if learning is faster than rendering."""

    def __init__(self, lots: Lots, finish: Callable[[Batch], Batch]) -> None:
        self.made = 0
        self._kept: dict[torch.Size, deque[Batch]] = defaultdict(lambda: deque(maxlen=KEPT_LOTS // len(lots.sizes)))
        self._ready, self._ended = threading.Event(), False
        loader = DataLoader(
            lots, None, sampler=range(2**40), num_workers=RENDERERS, pin_memory=DEVICE.type == "cuda", in_order=False
        )
        threading.Thread(target=self._fill, args=(iter(loader), finish)).start()

    def _fill(self, lots: Iterator[Batch], finish: Callable[[Batch], Batch]) -> None:
        try:
            # The main thread counts as ended while the interpreter waits for this one.
            for lot in takewhile(lambda _: threading.main_thread().is_alive(), lots):
                self._kept[lot["rgb"].shape].append(finish(on_device(lot)))
                self.made += LOT
                if self.made >= KEPT_LOTS * LOT // 25:
                    self._ready.set()
        finally:
            self._ended = True
            self._ready.set()

    def draw(self, count: int) -> Batch:
        self._ready.wait()
        if self._ended:
            raise SystemExit("no more scenes are being rendered")
        alike = random.choice([lots for lots in list(self._kept.values()) if lots])
        drawn = [mirrored(lot) if random.random() < 0.5 else lot for lot in random.choices(alike, k=count // LOT)]
        return {name: torch.cat([lot[name] for lot in drawn]) for name in drawn[0]}
