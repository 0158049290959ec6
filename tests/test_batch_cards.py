"""Reruns and further cards never cost results."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from batches import batch, card, clips, lengths, pictures, stored
from media import masks_in, write_video


@pytest.mark.parametrize("second", ["other", "tuesday/card", "card"])
def test_a_second_card_with_the_same_names_stands_beside_the_first(second, browser):
    batch(card("card", a=3, b=4), "--masks")
    first = stored()
    Path("card").rename("shelf")
    batch(card(second, a=5, b=6), "--overwrite")
    name = Path(second).name
    both = {"a.mov": 3, "b.mov": 4, f"{name}/a.mov": 5, f"{name}/b.mov": 6}
    assert lengths() == both
    assert first.items() <= stored().items()
    assert "2 done earlier" in batch(second)
    shutil.rmtree(second)
    shutil.copytree("shelf", second, copy_function=shutil.copy)  # the first comes back, with new times
    assert "2 done earlier" in batch(second)
    assert lengths() == both
    with browser.new_page() as page:
        page.goto(Path("out/index.html").resolve().as_uri())
        links = [link.get_attribute("href") for link in page.locator("td.file a").all()]
    assert sorted(links) == sorted(f"reports/{file}/report.html" for file in both)


def test_cards_are_told_apart_even_by_equal_sizes_and_times():
    for shift in range(3):
        write_video(card("card") / "a.y4m", np.roll(pictures(3), shift * 9, 2), "rawvideo")
        os.utime("card/a.y4m", (0, 0))
        batch("card")
    assert list(clips()) == ["a.y4m", "card/a.y4m", "card (2)/a.y4m"]


def test_one_shared_clip_does_not_make_two_cards_one():
    batch(card("one", bars=3, a=4))
    shutil.copy2("one/bars.mov", card("two", a=5))
    batch("two")
    assert lengths() == {"a.mov": 4, "bars.mov": 3, "two/a.mov": 5, "two/bars.mov": 3}


def test_a_swapped_card_with_other_names_keeps_both_listed():
    batch(card("card", a=3))
    Path("card").rename("shelf")
    batch(card("card", b=4))
    batch("card")
    assert lengths() == {"a.mov": 3, "b.mov": 4}


def test_a_folder_that_is_edited_stays_one_card():
    batch(card("card", a=3, b=4, c=5))
    Path("card/c.mov").rename("c.mov")
    os.utime("card/b.mov", (5, 5))
    assert "3 clips (1 done earlier)" in batch(card("card", d=6))
    assert lengths() == {"a.mov": 3, "b.mov": 4, "d.mov": 6}
    Path("c.mov").rename("card/c.mov")
    assert "4 done earlier" in batch("card")


@pytest.mark.parametrize("options", [["--overwrite"], ["--soft-above", "0.01"]])
def test_a_rerun_without_masks_keeps_them_and_keeps_them_true(options):
    batch(card("card", a=8), "--masks")
    assert masks_in("out/reports/a.mov/mask.mp4")[-1].any()
    batch("card", *options)
    masks = masks_in("out/reports/a.mov/mask.mp4")
    assert (len(masks), masks[-1].any()) == (8, options == ["--overwrite"])
    assert "reports/a.mov/mask.mp4" in Path("out/index.html").read_text()


@pytest.mark.parametrize("name", ["a.mov", "a"])
def test_a_clip_that_has_become_unreadable_keeps_its_results(name):
    clip = (card("card", a=3) / "a.mov").rename(f"card/{name}")
    write_video("card/b.mov", pictures(4))
    batch("card", "--masks")
    first, whole = stored(f"out/reports/{name}"), clip.read_bytes()
    clip.write_text("junk")
    assert "earlier run are kept" in batch("card", "--overwrite", status=3)
    assert stored(f"out/reports/{name}") == first
    assert (lengths(), clips()[name]["earlier"]) == ({name: 3, "b.mov": 4}, True)
    clip.write_bytes(whole)
    batch("card")
    assert clips()[name]["error"] is None


def test_a_lost_ledger_is_made_again_from_the_results():
    batch(card("one", a=3))
    batch(card("two", a=4))
    Path("out/.focustrack-batch").write_text("{")
    assert "1 done earlier" in batch("two")
    assert lengths() == {"a.mov": 3, "two/a.mov": 4}


VERSION_1_RESULT = """{"made_from": {"version": 1, "size": SIZE, "modified": 1700000000000000000, "method": "guided",
"warm_start": true, "soft_above": null, "device": "cpu"}, "result": {"file": "A/a.mov", "error": null, "events": [],
"frames": 77, "seconds": 3.08, "soft_seconds": 0, "blur": 0.5, "poster": "AAAA"}}"""
VERSION_1_SUMMARY = """{"version": 1, "clips": [
{"file": "A/a.mov", "error": null, "events": [], "frames": 77, "seconds": 3.08, "soft_seconds": 0, "blur": 0.5},
{"file": "bad.mp4", "error": "bad.mp4 is empty", "events": []}]}"""


def test_a_version_1_batch_resumes_and_takes_a_second_card():
    clip = card("card/A", a=3) / "a.mov"
    os.utime(clip, (1700000000, 1700000000))
    Path("card/bad.mp4").touch()
    (results := Path("out/reports/A/a.mov")).mkdir(parents=True)
    for name in ("report.html", "markers.edl", "markers.otio", "mask.mp4"):
        (results / name).write_text(name)
    (results / "result.json").write_text(VERSION_1_RESULT.replace("SIZE", str(clip.stat().st_size)))
    Path("out/summary.json").write_text(VERSION_1_SUMMARY)
    Path("out/.focustrack-batch").touch()
    first = stored()
    batch(card("two/A", a=5).parent)
    assert lengths() == {"A/a.mov": 77, "bad.mp4": None, "two/A/a.mov": 5}
    assert "1 done earlier" in batch("card", "--masks", status=3)
    for now, then in zip(clips().values(), json.loads(VERSION_1_SUMMARY)["clips"], strict=False):
        assert now["verdict"] != "good"
        assert {name: now[name] for name in then} == then
    assert "1 done earlier" in batch(shutil.copytree("card", "copy", copy_function=shutil.copy), status=3)
    assert (len(clips()), first.items() <= stored().items()) == (3, True)
