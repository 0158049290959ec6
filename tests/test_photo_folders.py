import errno
import json
import os
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
import pytest
import tifffile
from media import beep, focustrack, iou, refusal, succeed, write_video
from PIL import Image
from stills import GREY, PICTURE, TRUTH, encode_still, in_bits, linear, mask

from focustrack.analysis.tracker import Tracker


@pytest.fixture(autouse=True)
def one_photo(in_empty_folder):
    Path("in").mkdir()
    Image.fromarray(PICTURE).save("in/a.jpg", quality=95)


def names(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def test_photos_are_known_by_their_content():
    image = Image.fromarray(PICTURE)
    for name in ("gif.gif", "jp2.jp2", "ppm.ppm", "tga.tga", "sgi.sgi", "qoi.qoi", "pcx.pcx"):
        image.save(f"in/{name}")
    image.save("in/bare", "PNG")
    image.save("in/misnamed.txt", "JPEG", quality=95)
    image.save("in/mpo.mpo", save_all=True, append_images=[image.resize((32, 18))], quality=95)
    sideways = Image.Exif()
    sideways[0x0112] = 6
    pillow_heif.from_pillow(image.rotate(90, expand=True)).save("in/phone.HEIC", quality=90, exif=sideways.tobytes())
    Path("in/phone_as.jpg").write_bytes(Path("in/phone.HEIC").read_bytes())
    encode_still("in/exr_as.png", linear(PICTURE), "exr", "gbrpf32le")
    encode_still("in/dpx.dpx", in_bits(PICTURE, 10), "dpx", "gbrp10le")
    for depth, planes in ((8, PICTURE), (16, in_bits(PICTURE, 16).astype(">u2"))):
        header = b"8BPS\0\1" + bytes(6) + np.array([3, 0, 180, 0, 320, depth, 3], ">u2").tobytes() + bytes(14)
        Path(f"in/psd{depth}.psd").write_bytes(header + planes.transpose(2, 0, 1).tobytes())
    expected = sorted(f"{path.stem}.png" for path in Path("in").iterdir())
    sidecars = {
        "a.xmp": "<x:xmpmeta/>",
        "a.AAE": "<?xml version='1.0'?><plist/>",
        "a.txt": "P1 is best\n" * 99,
        "e": "",
    }
    for name, text in sidecars.items():
        Path("in", name).write_text(text)
    Path("in/index.bin").write_bytes(np.random.default_rng(0).bytes(4000))
    assert succeed("segment", "in", "--out", "out", "--quiet").err == ""
    assert names("out") == expected
    assert [name for name in expected if iou(mask(f"out/{name}"), TRUTH) < 0.88] == []


def test_pictures_that_cannot_be_read_are_named(monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("a program was run"))
    for name in ("a.NEF", "renamed.tif"):
        with tifffile.TiffWriter(f"in/{name}") as file:
            file.write(PICTURE, subfiletype=1, subifds=1)
            file.write(in_bits(GREY, 14), photometric="cfa")
    Path("in/fuji").write_bytes(b"FUJIFILMCCD-RAW " + Path("in/a.jpg").read_bytes())
    Path("in/new.jxl").write_bytes(b"\xff\x0a" + bytes(200))
    Path("in/empty.jpg").touch()
    Image.fromarray(PICTURE).save("in/print.eps")
    write_video("in/live.mov", [PICTURE] * 2, sound=("aac", beep(0.1, 0))).rename("in/live.dat")
    Path("in/gone").symlink_to("nowhere")
    result = focustrack("segment", "in", "--out", "out", "--quiet")
    causes = {"a.NEF": "RAW", "renamed.tif": "RAW", "fuji": "RAW", "new.jxl": "JPEG XL", "empty.jpg": "damaged"}
    causes |= {"print.eps": "PostScript", "live.dat": "video", "gone": "not there"}
    lines = {Path(line.split()[1].rstrip(":")).name: line for line in result.err.splitlines()}
    assert {name: causes[name] in line for name, line in lines.items()} == dict.fromkeys(causes, True)
    assert (result.status, names("out")) == (3, ["a.png"])
    assert "RAW" in refusal("segment", "in/renamed.tif", "--out", "other")


def test_an_animation_is_not_cut_to_one_picture_in_silence():
    Image.fromarray(PICTURE).save("in/b.gif", save_all=True, append_images=[Image.fromarray(GREY)])
    assert "b.gif holds several" in succeed("segment", "in", "--out", "out", "--quiet").err


@pytest.mark.parametrize("command", [("segment", "in", "--out", "out"), ("evaluate", "in", "truth", "--json")])
def test_links_are_followed_and_an_unreadable_folder_costs_only_itself(command, monkeypatch):
    for folder in ("in/locked", "card", "truth"):
        Path(folder).mkdir()
    Image.fromarray(PICTURE).save("card/b", "PNG")
    Path("in/$card").symlink_to("../card")
    for stem in "ab":
        Image.fromarray(TRUTH).save(f"truth/{stem}.png")

    def denying(list_folder):  # permissions do not bind every user
        def listing(path="."):
            if str(path).endswith("locked"):
                raise PermissionError(errno.EACCES, "Permission denied", path)
            return list_folder(path)

        return listing

    for name in ("listdir", "scandir"):
        monkeypatch.setattr(os, name, denying(getattr(os, name)))
    result = focustrack(*command)
    assert (result.status, "locked: Permission denied" in result.err) == (3, True)
    assert (json.loads(result.out)["photos"] if result.out else len(names("out"))) == 2


@pytest.mark.parametrize("failure", [MemoryError(), ZeroDivisionError("odd"), OSError(errno.ENOSPC, "No space")])
def test_an_unexpected_error_costs_one_photo(failure, monkeypatch):
    Image.fromarray(PICTURE[:100]).save("in/0.png")
    update = Tracker.update

    def failing(self, picture):
        if picture.size[1] == 100:
            raise failure
        return update(self, picture)

    monkeypatch.setattr(Tracker, "update", failing)
    result = focustrack("segment", "in", "--out", "out")
    if isinstance(failure, OSError):
        assert (result.status, Path("out").exists()) == (1, False)
    else:
        assert (result.status, names("out"), "0.png: " in result.err) == (3, ["a.png"], True)


@pytest.mark.parametrize("first", ["in", "in/masks", "in/earlier"])
@pytest.mark.parametrize("signed", [True, False])
@pytest.mark.parametrize("feather", [0, 3, 40])
def test_a_second_run_leaves_out_the_masks(first, signed, feather):
    succeed("segment", "in", "--out", first, "--stages", "--feather", feather)
    for file in () if signed else Path(first).glob("*.png"):
        cv2.imwrite(file, cv2.imread(file, cv2.IMREAD_UNCHANGED))
    result = succeed("segment", "in", "--out", first.replace("earlier", "masks"), "--overwrite")
    assert ("Wrote 1 mask " in result.err, "taken for a mask" in result.err) == (True, not signed)


@pytest.mark.parametrize("photo", [PICTURE, GREY, cv2.convertScaleAbs(GREY, alpha=2)])
def test_a_photo_in_the_output_folder_is_neither_skipped_nor_replaced(photo):
    Path("in/best").mkdir()
    cv2.imwrite("in/best/b.png", photo)
    cv2.imwrite("in/b.jpg", PICTURE)
    assert "Wrote 3 masks" in succeed("segment", "in", "--out", "in/best").err
    assert "is a photo" in refusal("segment", "in/b.jpg", "--out", "in/best", "--overwrite")
    assert np.array_equal(cv2.imread("in/best/b.png", cv2.IMREAD_UNCHANGED), photo)
