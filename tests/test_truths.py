import json
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from media import succeed, write_video
from PIL import Image
from stills import PICTURE, TRUTH

import focustrack
from focustrack.evaluation.metrics import score_mask

ONES = TRUTH.astype(np.uint8)
CLASSES = ONES * (1 + (np.arange(320) > 100)).astype(np.uint8)


def painted(*colours):
    return np.array(colours, np.uint8)[np.minimum(CLASSES, len(colours) - 1)]


def indexed(indices, palette):
    image = Image.fromarray(indices)
    image.putpalette(palette)
    return image


MASKS = {
    "red.png": painted((0, 0, 0), (255, 0, 0)),
    "red.jpg": painted((0, 0, 0), (255, 0, 0)),
    "navy.jpg": painted((0, 0, 0), (0, 0, 128)),
    "white.jpg": ONES * 255,
    "two colours.png": painted((0, 0, 0), (64, 0, 0), (0, 255, 0)),
    "two colours.jpg": painted((0, 0, 0), (128, 0, 0), (0, 255, 0)),
    "plotted.png": painted((68, 1, 84), (253, 231, 36)),
    "ones.png": ONES,
    "classes.png": CLASSES,
    "classes.tif": CLASSES.astype(np.uint16),
    "floats.tif": TRUTH.astype(np.float32),
    "soft.png": cv2.GaussianBlur(ONES * 255, (0, 0), 3),
    "indexed.png": indexed(CLASSES, [0, 0, 0, 128, 0, 0, 0, 128, 0]),
    "white first.png": indexed(1 - ONES, [255, 255, 255, 0, 0, 0]),
    "no black.png": indexed(ONES, [255, 255, 255, 200, 0, 0]),
    "all black.png": indexed(ONES, [0] * 6),
    "black alpha.png": painted((0, 0, 0, 0), (0, 0, 0, 255)),
    "white alpha.png": painted((255, 0), (255, 255)),
    "opaque.png": painted((0, 0, 0, 255), (255, 0, 0, 255)),
    "cut-out.png": np.dstack([PICTURE, ONES * 255]),
}


def iou_of(*arguments):
    return json.loads(succeed("evaluate", *arguments, "--json").out)["iou"]


@pytest.mark.parametrize("name", MASKS)
def test_true_masks_as_they_are_saved(name):
    Image.fromarray(PICTURE).save("photo.png")
    (MASKS[name] if isinstance(MASKS[name], Image.Image) else Image.fromarray(MASKS[name])).save(name)
    expected = score_mask(focustrack.segment(PICTURE).mask, TRUTH)["iou"]
    slack = 0.03 if name.endswith("jpg") else 0.005 if "soft" in name else 1e-4
    assert iou_of("photo.png", name) == pytest.approx(expected, abs=slack)


def test_a_nearly_black_jpeg_is_empty():
    Image.fromarray(PICTURE).save("photo.png")
    Image.fromarray(ONES * 3).save("truth.jpg")
    assert iou_of("photo.png", "truth.jpg") == 0


@pytest.mark.parametrize("name", ["red.png", "two colours.png", "classes.png", "black alpha.png"])
def test_true_masks_as_video(name):
    write_video("clip.mp4", [PICTURE] * 2)
    write_video("plain.mkv", [painted((0, 0, 0), (255, 255, 255))] * 2, "ffv1", "bgr0")
    if MASKS[name].shape[2:] == (3,):
        write_video("truth.mkv", [MASKS[name]] * 2)
    else:
        with av.open("truth.mkv", "w") as container:
            kind = "gray" if MASKS[name].ndim == 2 else "bgra"
            stream = container.add_stream("ffv1", 25, width=320, height=180, pix_fmt=kind)
            for _ in range(2):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(MASKS[name], kind)))
    assert iou_of("clip.mp4", "truth.mkv") == pytest.approx(iou_of("clip.mp4", "plain.mkv"), abs=0.03)


def test_masks_from_segment_are_truths_and_not_photos():
    Path("photos").mkdir()
    Image.fromarray(PICTURE).save("photos/a.jpg")
    for out in ("photos/earlier", "truth"):
        succeed("segment", "photos", "--out", out)
    scores = json.loads(succeed("evaluate", "photos", "truth", "--json").out)
    assert (scores["photos"], scores["iou"]) == (1, 1)
