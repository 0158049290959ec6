"""Train the small network, on true masks and on what the large one sees. Run it again to resume."""

import argparse
from functools import partial
from pathlib import Path

import torch
from batches import Batch, Lots, Stream
from learning import half_precision, learn, parser_of
from losses import map_loss, state_loss
from network import FocusNetwork
from runs import DEVICE
from shipped import restore
from sources import load_cast
from teacher.network import SHIPPED, Teacher
from torch import Tensor
from torch.nn import functional

SIZES = ((384, 224), (352, 256), (384, 224), (224, 352), (416, 192), (352, 256))
SHARES = {
    "labelled": 0.26,
    "real": 0.13,
    "collage": 0.11,
    "plain": 0.015,
    "real_deep": 0.11,
    "staged": 0.15,
    "own_ground": 0.11,
    "portrait": 0.01,
    "layered": 0.06,
    "deep": 0.02,
    "soft": 0.025,
}
TRUNK_RATE, DECODER_RATE = 6e-4, 2e-3
TEACHER_ENLARGES = 1.5  # to about as many patches as it is used with


@torch.no_grad()
def taught(teacher: Teacher, lot: Batch) -> Batch:
    with half_precision():
        seen = teacher.look(lot.pop("detailed"), TEACHER_ENLARGES)
    chance = functional.interpolate(seen.focus.float().sigmoid(), lot["subject"].shape[2:], mode="area")
    features = functional.interpolate(seen.features, lot["sharp"].shape[2:], mode="area")
    return lot | {"taught": chance, "features": features.half()}


def inputs_of(batch: Batch) -> list[Tensor]:
    return [batch[name].float().contiguous(memory_format=torch.channels_last) for name in ("rgb", "bands")]


def loss_of(network: FocusNetwork, batch: Batch) -> Tensor:
    with half_precision():
        outputs = network(*inputs_of(batch))
    focus, shot, sharp, features = (output.float() for output in outputs)
    maps = (map_loss(focus, batch["subject"], batch) + map_loss(focus, batch["taught"], batch)) / 2
    sharpness = functional.binary_cross_entropy_with_logits(sharp, batch["sharp"])
    likeness = functional.mse_loss(features, batch["features"].float())
    return maps + 0.3 * sharpness + 0.6 * state_loss(shot, batch) + 2 * likeness


def train(options: argparse.Namespace) -> None:
    lots = Lots(load_cast(options.data, options.labels, options.taught), SHARES, SIZES, options.seed)
    stream = Stream(lots, partial(taught, Teacher(options.teacher).to(DEVICE).eval()))
    network = FocusNetwork(pretrained=not options.start).to(DEVICE, memory_format=torch.channels_last)
    if options.start:
        restore(network, options.start, inputs_of(stream.draw(64)))
    network.stem.eval()
    decoder = [p for name, p in network.named_parameters() if p.requires_grad and not name.startswith("stages")]
    learn(
        network,
        [(network.stages.parameters(), TRUNK_RATE), (decoder, DECODER_RATE)],
        lambda: loss_of(network, stream.draw(options.batch)),
        lambda _: f"{stream.made} scenes",
        options,
    )


if __name__ == "__main__":
    parser = parser_of(__doc__)
    parser.add_argument("taught", type=Path, help="folder of the large network's labels")
    parser.add_argument("--teacher", type=Path, default=SHIPPED, help="the exported large network")
    train(parser.parse_args())
