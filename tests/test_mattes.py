import pickle
from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from media import decoded, iou, shallow_pictures, succeed, write_video
from PIL import Image, ImageCms

import focustrack
from focustrack.evaluation.scenes import photo
from focustrack.measure import matting
from focustrack.media.reading.video_pixels import planes_of
from focustrack.methods.morphology import disc
from focustrack.picture.arrays import ArrayPixels
from focustrack.render.shaping import Shaping

SIZE, CENTRE, RADIUS = (960, 540), (420, 290), 170


@cache
def furry(smear=1, strands=260):
    """A hairy ball before a blurred blue ground: the picture, its true alpha, and the ball's own colours."""
    rng, fine = np.random.default_rng(1), np.zeros((2 * SIZE[1], 2 * SIZE[0]), np.uint8)
    cv2.circle(fine, np.multiply(CENTRE, 2), 2 * RADIUS, 255, -1)
    for angle, lean, length in rng.uniform((0, -0.15, 10), (2 * np.pi, 0.15, 45), (strands, 3)):
        ends = ((angle, RADIUS - 2), (angle + lean, RADIUS + length))
        cv2.line(fine, *(np.int32(2 * (CENTRE + far * np.array([np.cos(at), np.sin(at)]))) for at, far in ends), 255, 2)
    alpha = cv2.blur(cv2.resize(fine, SIZE, interpolation=cv2.INTER_AREA) / np.float32(255), (smear, 1))
    coat = np.tile(photo("gravel"), (2, 2, 1))[: SIZE[1], : SIZE[0]] * (0.6, 0.5, 0.3) + (110, 70, 30)
    ground = cv2.GaussianBlur(cv2.resize(photo("rocket"), SIZE), (0, 0), 9) * 0.8
    return np.uint8(coat * alpha[..., None] + ground * (1 - alpha[..., None])), alpha, coat


def near_outline(alpha):
    return cv2.morphologyEx(np.uint8(alpha > 0.5), cv2.MORPH_GRADIENT, disc(12)) > 0


def test_hair_is_found_and_the_rest_is_exactly_solid_or_clear():
    picture, truth, _ = furry()
    focus, band = focustrack.segment(picture), near_outline(truth)
    matte, mask = (np.abs(alpha - truth)[band].mean() for alpha in (focus.alpha, focus.mask))
    assert matte < min(0.08, mask / 3)
    distance = np.hypot(*(np.indices(truth.shape).T - CENTRE[::-1]).T)
    assert set(focus.alpha[distance < RADIUS - 25]) == {1}
    assert set(focus.alpha[distance > RADIUS + 90]) == {0}
    strands = (distance > RADIUS + 12) & (distance < RADIUS + 40)
    assert np.corrcoef(focus.alpha[strands], truth[strands])[0, 1] > 0.85


def test_a_smeared_edge_is_a_ramp():
    picture, truth, _ = furry(smear=21, strands=0)
    alpha = focustrack.segment(picture).alpha
    sides = np.s_[CENTRE[1] - 40 : CENTRE[1] + 40]
    assert np.abs(alpha - truth)[sides][(np.abs(truth - 0.5) < 0.4)[sides]].mean() < 0.15


def test_the_edge_stands_still_under_grain():
    picture, truth, _ = furry()
    grain = np.random.default_rng(0).normal(0, 3, (8, *truth.shape, 1))
    succeed("run", write_video("a.mp4", np.uint8((picture + grain).clip(0, 255))), "--matte=m.mkv")
    near = np.array(decoded("m.mkv")[1])[:, near_outline(truth)] / 255
    assert np.abs(np.diff(near, axis=0)).mean() < 0.02


def test_every_format_holds_the_matte_that_python_gives():
    write_video("a.mp4", [furry()[0]] * 2)
    succeed("run", "a.mp4", *(f"--matte={name}" for name in ("m.mkv", "m.mp4", "m.mov", "m_%d.png")))
    (_, focus), _ = focustrack.track("a.mp4")
    assert np.abs(decoded("m.mkv")[1][0] - 255 * focus.alpha).max() <= 0.51
    assert np.abs(cv2.imread("m_0.png", cv2.IMREAD_UNCHANGED) - 65535.0 * focus.alpha).max() <= 0.51
    for name, black, white, levels in (("m.mp4", 16, 235, 200), ("m.mov", 64, 940, 800)):
        with av.open(name) as container:
            luma = planes_of(next(container.decode(video=0)))[0].astype(float)
        assert np.abs((luma - black) / (white - black) - focus.alpha).mean() < 0.001
        assert (luma[0, 0], luma[CENTRE[::-1]]) == (black, white)
        assert len(np.unique(luma)) > levels


@pytest.mark.parametrize("name", ["c.mov", "c_%d.png"])
def test_a_cutout_has_no_fringe_and_keeps_all_other_colours(name):
    picture, truth, coat = furry()
    succeed("run", write_video("a.mp4", [picture] * 2, pix_fmt="yuv444p"), "--cutout", name)
    source, rgba = decoded("a.mp4", "rgb24")[1][0].astype(int), decoded(name, "rgba")[1][0].astype(int)
    partly = (np.abs(truth - 0.5) < 0.3) & (rgba[..., 3] > 30)
    fringe, before = (np.abs((colours - coat)[partly].mean(axis=0)).max() for colours in (rgba[..., :3], source))
    assert fringe < 0.33 * before
    change = np.abs(rgba[..., :3] - source)[np.isin(rgba[..., 3], (0, 255))]
    assert change.max() == 0 if name.endswith("png") else change.mean() < 1.5


def test_an_inverted_cutout_loses_the_subject():
    picture, truth, _ = furry()
    Image.fromarray(picture).save("a.png")
    succeed("segment", "a.png", "--out=out", "--cutout", "--invert")
    rgba = np.asarray(Image.open("out/a.cutout.png"))
    partly = (np.abs(truth - 0.5) < 0.3) & (rgba[..., 3] < 225)
    assert (rgba[0, 0, 3], rgba[CENTRE[::-1]][3]) == (255, 0)
    assert rgba[partly, 0].mean() < 0.6 * picture[partly, 0].mean()  # the subject is the red one


def test_photos_get_mattes_and_cutouts_that_later_runs_leave_alone():
    picture, truth, _ = furry()
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    opacity = np.full(truth.shape, 255, np.uint8)
    opacity[CENTRE[::-1]] = 40
    Image.fromarray(np.dstack([picture, opacity])).save("a.png", icc_profile=profile)
    for _ in range(2):
        succeed("segment", ".", "--out=out", "--matte", "--cutout", "--overwrite")
    assert {path.name for path in Path("out").iterdir()} == {"a.png", "a.matte.png", "a.cutout.png"}
    alpha, cutout = focustrack.segment(picture).alpha, Image.open("out/a.cutout.png")
    assert np.abs(np.asarray(Image.open("out/a.matte.png")) / 65535 - alpha).max() < 1e-4
    assert np.abs(np.asarray(cutout)[..., 3] - alpha * opacity).max() <= 0.51
    assert cutout.info["icc_profile"] == profile


def test_a_photo_named_like_anothers_matte_keeps_its_own_mask():
    for name in ("a.jpg", "a.matte.jpg"):
        Image.fromarray(shallow_pictures()[0]).save(name)
    succeed("segment", "a.jpg", "a.matte.jpg", "--out=out", "--matte")
    assert len(list(Path("out").iterdir())) == 4


def test_a_run_that_asks_for_no_matte_finds_none(clip, monkeypatch):
    monkeypatch.setattr(matting, "_session", None)
    succeed("run", clip)
    succeed("run", clip, "--cutout=c.mov", "--hard-cutout", "--overlay=o.mp4")


def test_a_spotlight_follows_the_matte_where_there_is_one():
    picture, truth, _ = furry()
    succeed("run", write_video("a.mp4", [picture] * 2), "--overlay=hard.mp4", "--style=spotlight")
    succeed("run", "a.mp4", "--overlay=soft.mp4", "--style=spotlight", "--matte=m.mkv")
    expected = decoded("a.mp4")[1][0] * (0.28 + 0.72 * truth)
    hard, soft = (
        np.abs(decoded(name)[1][0] - expected)[near_outline(truth)].mean() for name in ("hard.mp4", "soft.mp4")
    )
    assert soft < 0.6 * hard


def test_bars_deep_and_soft_frames():
    boxed = np.pad(shallow_pictures()[0], [(30, 30), (0, 0), (0, 0)])
    focus = focustrack.segment(boxed)
    assert iou(focus.alpha > 0.5, focus.mask) > 0.9
    assert not focus.alpha[:30].any()
    assert focustrack.segment(photo("gravel")).alpha.min() == 1
    assert focustrack.segment(cv2.GaussianBlur(photo("gravel"), (0, 0), 6)).alpha.max() == 0


def test_the_matte_is_of_the_picture_as_it_was_given():
    picture = furry()[0].copy()
    expected, focus = focustrack.segment(picture).alpha, focustrack.segment(picture)
    picture[:] = 0
    assert np.array_equal(pickle.loads(pickle.dumps(focus)).alpha, expected)


@pytest.mark.parametrize(("limit", "most"), [("MOST_AT_ONE_GO", 0.08), ("MOST_PIXELS", 0.21)])
def test_a_large_picture_is_done_in_steps(limit, most, monkeypatch):
    picture, truth, _ = furry()
    monkeypatch.setattr(matting, limit, truth.size - 1)
    band = near_outline(truth)
    error = np.abs(focustrack.segment(picture).alpha - truth)[band].mean()
    assert error < most


@given(st.integers(1, 150), st.integers(1, 150), st.integers(0, 9))
def test_any_size_gets_a_matte(width, height, seed):
    rng = np.random.default_rng(seed)
    pixels = ArrayPixels(rng.integers(256, size=(height, width, 3), dtype=np.uint8))
    alpha = matting.find_alpha(pixels, rng.random((3, 4), np.float32))
    assert alpha.shape == (height, width)
    assert 0 <= alpha.min() <= alpha.max() <= 1


@given(st.integers(1, 60))
def test_growing_a_point_gives_a_disc(radius):
    alpha = np.zeros((131, 131), np.float32)
    alpha[65, 65] = 0.5
    grown, distance = Shaping(grow=radius).matte(alpha), np.hypot(*(np.indices(alpha.shape) - 65))
    assert set(grown[distance <= 0.92 * radius - 1.5]) <= {0.5}
    assert not grown[distance > 1.03 * radius + 0.5].any()
    assert np.array_equal(Shaping(grow=-radius, invert=True).matte(1 - alpha), grown)


@given(st.floats(0.1, 30))
def test_feathering_leaves_solid_and_clear_parts_exact(feather):
    alpha = np.float32(np.tile(np.arange(300) < 150, (20, 1)))
    row = Shaping(feather=feather).matte(alpha)[10]
    assert (row[0], row[-1], row[149] + row[150]) == (1, 0, pytest.approx(1, abs=0.02))
