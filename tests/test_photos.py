import csv
import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from media import focustrack, iou, records, refusal, shallow_scene, succeed, write_video
from PIL import Image

from focustrack import rank_by_colour
from focustrack.common.choices import Method
from focustrack.evaluation.metrics import flicker, score_mask
from focustrack.evaluation.scenes import Shot, Subject, photo, render, write_clip

PICTURE, TRUTH = shallow_scene(size=(480, 320))[0]


def save(name, picture=PICTURE, **options):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture).save(name, **options)


def mask(name):
    return cv2.imread(name, cv2.IMREAD_UNCHANGED) > 0


def test_photos_as_people_save_them():
    grey = cv2.cvtColor(PICTURE, cv2.COLOR_RGB2GRAY)
    sideways = Image.Exif()
    sideways[0x0112] = 6
    save("in/upper.JPG", quality=95)
    save("in/turned.jpeg", np.rot90(PICTURE), exif=sideways, quality=95)
    save("in/turned_tiff.tif", np.rot90(PICTURE), exif=sideways)
    save("in/web.webp", quality=95)
    save("in/grey.png", grey)
    save("in/deep_grey.tiff", grey.astype(np.uint16) * 257)
    save("in/sub/alpha é.png", np.dstack([PICTURE, np.full_like(grey, 200)]))
    Image.fromarray(PICTURE).convert("CMYK").save("in/print.jpg", quality=95)
    cv2.imwrite("in/deep_colour.png", PICTURE[..., ::-1].astype(np.uint16) * 257)
    Path("in/._upper.JPG").write_bytes(b"a resource fork")
    succeed("segment", "in", "--out", "out", "--data", "d.jsonl")
    found = records("d.jsonl")
    assert len(found) == 9
    assert list(found[0]) == ["file", "state", "coverage", "blur", "iterations", "regions", "faces"]
    for record in found:
        assert iou(mask(f"out/{Path(record['file']).stem}.png"), TRUTH) > 0.93, record["file"]


def test_photos_of_one_stem_keep_their_own_masks():
    save("a/x.png")
    save("a/x.jpg", PICTURE[:, ::-1])
    save("b/X.png", PICTURE[::-1])
    succeed("segment", "a", "b", "a/x.png", "--out", "out")
    expected = {"a_x.png.png": TRUTH, "x.jpg.png": TRUTH[:, ::-1], "b_X.png.png": TRUTH[::-1]}
    assert {path.name for path in Path("out").iterdir()} == set(expected)
    assert min(iou(mask(f"out/{name}"), truth) for name, truth in expected.items()) > 0.9


def test_one_bad_file_does_not_stop_the_rest():
    save("good.png")
    save("half.jpg")
    Path("half.jpg").write_bytes(Path("half.jpg").read_bytes()[:3000])
    Path("words.png").write_text("words")
    result = focustrack("segment", "half.jpg", "words.png", "gone.jpg", "good.png", "--out", "out", "--quiet")
    assert (result.status, result.err.count("\n")) == (3, 3)
    assert [path.name for path in Path("out").iterdir()] == ["good.png"]
    assert "not a photo" in refusal("segment", "words.png", "--out", "elsewhere")


def test_nothing_is_overwritten_unasked_and_a_photo_never():
    save("a.png")
    assert "is the input" in refusal("segment", "a.png", "--out", ".", "--overwrite")
    succeed("segment", ".", "--out", "out")
    assert "exists" in refusal("segment", ".", "--out", "out")
    assert "Wrote 1 mask " in succeed("segment", ".", "--out", "out", "--overwrite").err


def test_a_name_like_a_formula_stays_text():
    save('=SUM(1,"2").png')
    succeed("segment", '=SUM(1,"2").png', "--out", "out", "--data", "d.csv")
    with open("d.csv", newline="") as file:
        assert next(csv.DictReader(file))["file"] == """'=SUM(1,"2").png"""


@pytest.mark.parametrize("method", list(Method))
def test_stages_make_a_sheet_of_several_tiles(method):
    save("a.png")
    succeed("segment", "a.png", "--out", "out", "--stages", "--method", method)
    height, width, _ = cv2.imread("out/a.stages.png").shape
    assert (width, height >= 2 * 267) == (4 * 404, True)


def test_metrics_of_a_case_worked_on_paper():
    truth = np.array([1, 1, 1, 1, 1, 0, 0, 0, 0, 0], bool)
    marked = np.array([1, 1, 1, 0, 0, 1, 0, 0, 0, 0], bool)  # 3 hits, 1 false, 2 missed
    expected = {"precision": 0.75, "recall": 0.6, "distortion": 0.6, "iou": 0.5, "mae": 0.3}
    expected |= {"f_0.3": 0.585 / 0.825, "f_0.5": 0.675 / 0.975, "f_0.7": 0.765 / 1.125}
    assert score_mask(marked, truth) == pytest.approx(expected)
    assert score_mask(~truth, truth)["distortion"] == 1
    assert [score_mask(truth & False, t)["f_0.3"] for t in (truth, truth & False)] == [0, 1]
    assert flicker((truth, marked), (truth, np.roll(truth, 1))) == 0.2


def test_evaluate_photos():
    save("images/a.jpg", quality=95)
    save("masks/a.png", TRUTH)
    save("ones/a.png", (~TRUTH).astype(np.uint8))
    scores = json.loads(succeed("evaluate", "images", "masks", "--json").out)
    assert (scores["photos"], scores["iou"] > 0.93, scores["time_ms"] > 0) == (1, True, True)
    assert f"{scores['iou']:.4f}" in succeed("evaluate", "images", "ones", "--blur-is-white").out
    save("images/b.jpg")
    assert "b.jpg needs one mask" in refusal("evaluate", "images", "masks")
    save("masks/b.png", TRUTH[1:])
    assert "480x319" in refusal("evaluate", "images", "masks")


def test_evaluate_a_video(clip):
    truths = [truth for _, truth in shallow_scene(20)]
    write_clip(Path("truth.mkv"), truths)
    scores = json.loads(succeed("evaluate", clip, "truth.mkv", "--json").out)
    assert (scores["frames"], scores["iou"] > 0.9, 0 < scores["flicker"] < 0.005) == (20, True, True)
    write_video("short.mp4", [np.zeros((180, 320, 3), np.uint8)] * 3)
    assert "number of frames" in refusal("evaluate", clip, "short.mp4")


def test_ranking_by_the_subject_differs_from_ranking_by_the_whole():
    def scene(subject, backdrop):
        return next(render([Shot(backdrop, 0.04, [Subject(subject, 0.0, (0.5, 0.5))], [(0, 0.0)])]))[0]

    cat, blue_cat = photo("chelsea"), photo("chelsea")[..., ::-1]
    photos = {"same subject": scene(cat, photo("brick")), "same backdrop": scene(blue_cat, photo("rocket"))}
    query = scene(cat, photo("rocket"))
    assert rank_by_colour(query, photos)[0][0] == "same subject"
    assert rank_by_colour(query, photos, in_focus=False)[0][0] == "same backdrop"
