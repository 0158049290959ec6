"""Propose masks for the pool: the large network's map, snapped to whole objects by SAM 2. They need reviewing."""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch
from photos import Photo
from sources import read_faces, reviewed_pool
from teacher.decoder import Seen
from teacher.network import SHIPPED, Teacher
from teacher.people import fit_probe
from teacher.trunk import MEAN, SPREAD
from transformers import Sam2Config, Sam2Model

SEGMENTER, SIDE = "facebook/sam2.1-hiera-tiny", 512  # half its published side, for a quarter of the time
GRID = SIDE // 4
WORKERS, POINTS, PATCHES = 2, 4, 480
WORTH_TAKING = 0.35  # below a half, so that a doubtful sleeve comes with its sharp face


def load_segmenter() -> Sam2Model:
    config = Sam2Config.from_pretrained(SEGMENTER)
    config.prompt_encoder_config.image_size = SIDE
    config.vision_config.backbone_feature_sizes = [[SIDE // stride] * 2 for stride in (4, 8, 16)]
    return Sam2Model.from_pretrained(SEGMENTER, config=config).eval()


def spread_points(inside: np.ndarray) -> list[list[float]]:
    """Points deep inside a mask and far from one another."""
    depth = cv2.distanceTransform(np.pad(inside, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    rows, columns = np.indices(depth.shape)
    points, room = [], np.full(depth.shape, float(GRID))
    for _ in range(POINTS):
        y, x = np.unravel_index((np.sqrt(depth) * room).argmax(), depth.shape)
        points.append([4.0 * x + 2, 4.0 * y + 2])
        room = np.minimum(room, np.hypot(rows - y, columns - x))
    return points


@torch.no_grad()
def objects_in(segmenter: Sam2Model, rgb: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Log odds of the objects that boxes round, and points in, the marked area select."""
    square = (cv2.resize(rgb, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC) - np.float32(MEAN)) / np.float32(SPREAD)
    embeddings = segmenter.get_image_embeddings(torch.from_numpy(square).permute(2, 0, 1)[None])
    _, _, parts, _ = cv2.connectedComponentsWithStats(inside.astype(np.uint8))
    largest = sorted(parts[1:].tolist(), key=lambda part: -part[4])[:2]
    boxes = 4.0 * torch.tensor([[[x, y, x + width, y + height] for x, y, width, height, _ in largest]])
    points = torch.tensor(spread_points(inside), dtype=torch.float32)
    prompts = ({"input_boxes": boxes}, {"input_points": points[None, :, None]}, {"input_points": points[None, None]})
    found = torch.cat([segmenter(image_embeddings=embeddings, **asked).pred_masks.flatten(0, 2) for asked in prompts])
    return found.numpy()


def snapped(objects: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """Log odds of the union of objects that best covers what is likely sharp. Crisp objects are preferred."""
    union = np.full(chance.shape, -20.0, np.float32)
    for _ in range(4):
        new = union <= 0
        gains = ((objects > 0) * new * (chance - WORTH_TAKING)).sum((1, 2))
        gains -= 0.4 * ((np.abs(objects) < 1) * new).sum((1, 2))
        if gains.max() < 0.015 * chance.sum():
            break
        union = np.maximum(union, objects[gains.argmax()])
    return union


def cleaned(odds: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """A mask without specks, pinholes or the seams between objects."""
    odds = cv2.morphologyEx(odds.clip(-6, 6), cv2.MORPH_CLOSE, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
    for sign in (1, -1):
        _, numbers, parts, _ = cv2.connectedComponentsWithStats((sign * odds > 0).astype(np.uint8), connectivity=4)
        odds[(parts[:, 4] < 0.002 * odds.size)[numbers] & (numbers > 0)] = -6 * sign
    odds = cv2.resize(cv2.GaussianBlur(odds, (0, 0), 0.6), size, interpolation=cv2.INTER_CUBIC)
    return np.clip(128 + 128 * odds, 0, 255).astype(np.uint8)


def likely_subject(row: dict[str, str], faces: int, sharp: np.ndarray, person: np.ndarray) -> np.ndarray:
    """The map of focus cannot be trusted in a plain or deep picture, and may miss a dark coat."""
    sharp, person = (1 / (1 + np.exp(-cv2.resize(odds, (GRID, GRID)))) for odds in (sharp, person))
    if row["subject"] == "thing":
        return sharp
    if row["state"] != "shallow":
        return person
    return person * (sharp if faces > 1 else 0.7 + 0.3 * sharp)


def propose(rank: int, options: argparse.Namespace) -> None:
    torch.set_num_threads(1)
    teacher, segmenter = Teacher(options.teacher).eval(), load_segmenter()
    pool, faces = reviewed_pool(options.data, options.labels), read_faces(options.data)

    def look(photo: Photo) -> Seen:
        return teacher.look_at_photo(photo.rgb, PATCHES)

    alone = [
        (photo, faces[photo.name][0]["box"])
        for photo, row in pool
        if row["subject"] == "person" and len(faces.get(photo.name, ())) == 1
    ]
    person_odds = fit_probe(alone, look)
    for photo, row in pool[rank::WORKERS]:
        path = options.labels / f"{photo.name}.png"
        if path.exists() or row["subject"] == "none":
            continue
        seen = look(photo)
        sharp, person = seen.focus[0].numpy(), person_odds(seen)
        chance = likely_subject(row, len(faces.get(photo.name, ())), sharp, person)
        if (chance > 0.5).any():
            odds = snapped(objects_in(segmenter, photo.rgb, chance > 0.5), chance)
            path.parent.mkdir(exist_ok=True)
            cv2.imwrite(str(path), cleaned(odds, photo.mask.shape[::-1]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("labels", type=Path, help="folder for the masks; look at them, and delete the bad ones")
    parser.add_argument("--teacher", type=Path, default=SHIPPED, help="the exported large network")
    torch.multiprocessing.spawn(propose, (parser.parse_args(),), nprocs=WORKERS)
