"""Train the large network's decoder, and the corrections to its trunk. Run it again to resume."""

import argparse
import random
from collections import defaultdict

import numpy as np
import torch
from batches import RENDERERS, Batch, Lots, Stream, on_device
from learning import half_precision, learn, parser_of
from losses import map_loss, state_loss
from runs import DEVICE
from scenes import UNSURE
from sources import load_cast, part_of
from teacher.network import Teacher
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader

from focustrack.measure.network import SHALLOW

SIZES = ((384, 224), (464, 256), (512, 288), (416, 272), (528, 224), (384, 288), (320, 320), (256, 368))
SHARES = {
    "labelled": 0.27,
    "real": 0.19,
    "collage": 0.05,
    "plain": 0.025,
    "real_deep": 0.09,
    "staged": 0.16,
    "own_ground": 0.1,
    "portrait": 0.015,
    "layered": 0.07,
    "deep": 0.01,
    "soft": 0.02,
}
PATCHES = (480, 720, 720)
CORRECTION_RATE, DECODER_RATE = 3e-4, 8e-4
HELD_LOTS = 24 if DEVICE.type == "cuda" else 2


def answers(teacher: Teacher, batch: Batch, patches: int) -> tuple[Tensor, Tensor]:
    """Log odds of focus at the size of the truth, and the logits of the state."""
    with half_precision():
        seen = teacher.look(batch["detailed"], (patches / batch["sharp"][0].numel()) ** 0.5)
    return functional.interpolate(seen.focus.float(), batch["subject"].shape[2:], mode="bilinear"), seen.shot.float()


def loss_of(teacher: Teacher, batch: Batch) -> Tensor:
    focus, shot = answers(teacher, batch, random.choice(PATCHES))
    return map_loss(focus, batch["subject"], batch) + 0.3 * state_loss(shot, batch)


@torch.no_grad()
def validate(teacher: Teacher, held: list[Batch]) -> str:
    scores = defaultdict(list)
    for lot in held:
        focus, shot = (answer.cpu() for answer in answers(teacher, on_device(lot), max(PATCHES)))
        for mask, state, truth, kind, loose in zip(
            focus > 0, shot.argmax(1), lot["subject"] > 0.5, lot["kind"], lot["loose"], strict=True
        ):
            if kind != UNSURE:
                scores[f"state{kind}"].append(state == kind)
            if kind == SHALLOW:
                scores["loose IoU" if loose else "IoU"].append((mask & truth).sum() / (mask | truth).sum().clamp(1))
    return ", ".join(f"{name} {np.mean(values):.3f}" for name, values in sorted(scores.items()))


def train(options: argparse.Namespace) -> None:
    cast = load_cast(options.data, options.labels)
    held = list(
        DataLoader(Lots(part_of(cast, "held"), SHARES, SIZES, 0), None, sampler=range(HELD_LOTS), num_workers=RENDERERS)
    )
    stream = Stream(Lots(part_of(cast, "train"), SHARES, SIZES, options.seed), lambda lot: lot)
    teacher = Teacher(options.start).to(DEVICE)
    print("At the start:", validate(teacher.eval(), held), flush=True)
    corrections = [weight for weight in teacher.trunk.parameters() if weight.requires_grad]
    learn(
        teacher.train(),
        [(corrections, CORRECTION_RATE), (teacher.decoder.parameters(), DECODER_RATE)],
        lambda: loss_of(teacher, stream.draw(options.batch)),
        lambda average: f"{stream.made} scenes, {validate(average, held)}",
        options,
    )


if __name__ == "__main__":
    train(parser_of(__doc__).parse_args())
