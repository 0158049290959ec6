"""The index page, and the files that carry a folder's verdicts to other programs."""

import csv
import json
import shutil
from fractions import Fraction
from pathlib import Path

import opentimelineio as otio
import pytest
from batches import batch, card, clips
from hypothesis import given
from hypothesis import strategies as st
from media import shallow_pictures, write_video
from playwright.sync_api import expect

from focustrack import check_folder
from focustrack.evaluation.spoiling import defocused
from focustrack.jobs.batch.index import index_row, write_index
from focustrack.outputs.editing.takes import TIMELINE_RATES, conformed
from focustrack.picture.timecode import Timecode

ODD = '=1+1,"é"\t<b>|M:x\n002'
TAKES = {  # rate, timecode, and soft frames
    "good": (25, "09:00:00:00", range(0)),
    "soft": (25, "14:03:22:10", range(5, 20)),
    "buzz": (25, "14:03:22:10", range(10, 14)),
    ODD: (Fraction(60000, 1001), "00:00:59;50", range(2, 28)),
}


@pytest.fixture(scope="module")
def stored_out(tmp_path_factory):
    (day := tmp_path_factory.mktemp("shoot") / "day").mkdir()
    for name, (rate, start, soft) in TAKES.items():
        pictures = [defocused(rgb, 3.5) if n in soft else rgb for n, rgb in enumerate(shallow_pictures(30))]
        write_video(day / f"{name}.mov", pictures, rate=rate, prepare=lambda s, t=start: s.metadata.update(timecode=t))
    (day / "bad.mp4").write_text("junk")
    check_folder(day, day.with_name("out"), workers=1)
    return day.with_name("out")


@pytest.fixture
def out(stored_out):
    return Path(shutil.copytree(stored_out, "out")).resolve()


def shown(page):
    return [cell.inner_text().splitlines()[0].strip()[:4] for cell in page.locator("td.file:visible").all()]


def test_the_table_reads_back_and_names_stay_text(out):
    with (out / "summary.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["file"]: row for row in csv.DictReader(file)}
    verdicts = {
        f"'{ODD}.mov": "soft",
        "bad.mp4": "unknown",
        "buzz.mov": "check",
        "good.mov": "good",
        "soft.mov": "soft",
    }
    assert {file: row["verdict"] for file, row in rows.items()} == verdicts
    assert [rows["soft.mov"][column] for column in ("timecode", "end_timecode", "soft", "notes")] == [
        *("14:03:22:10", "14:03:23:14", "1", "Soft focus at 14:03:22:15")
    ]


def test_the_ale_reads_back_with_one_row_a_clip(out):
    collection = otio.adapters.read_from_file(str(out / "summary.ale"))
    read = {clip.name: clip for clip in collection}
    assert list(read) == ['=1+1,"é"_<b>|M:x_002', "bad", "buzz", "good", "soft"]
    assert [clip.metadata["ALE"]["Focus Verdict"] for clip in read.values()] == [c["verdict"] for c in clips().values()]
    span = read["soft"].source_range
    assert (span.start_time.to_timecode(), span.duration.value) == ("14:03:22:10", 30)


def test_the_folders_markers_lie_on_one_timeline(out):
    timeline = otio.adapters.read_from_file(str(out / "markers.otio"))
    marks = [(clip, marker) for clip in timeline.find_clips() for marker in clip.markers]
    assert [(clip.name, marker.marked_range.start_time.to_timecode()) for clip, marker in marks] == [
        *((ODD, "00:00:59;52"), ("buzz", "14:03:22:20"), ("soft", "14:03:22:15"))
    ]
    assert all(Path(clip.media_reference.target_url).is_file() for clip in timeline.find_clips())
    edits = list(otio.adapters.read_from_file(str(out / "markers.edl"), rate=25).find_clips())
    assert [edit.source_range.start_time.to_timecode() for edit in edits[1:]] == ["14:03:22:20", "14:03:22:15"]
    assert [edit.name for edit in edits] == ['=1+1,"é"_<b>_M:x_002', "buzz", "soft"]
    places = [line.split()[6] for line in (out / "markers.edl").read_text("utf-8").splitlines() if line[:3].isdigit()]
    for (clip, marker), place in zip(marks, places, strict=True):
        at = clip.transformed_time(marker.marked_range.start_time, timeline.tracks) + timeline.global_start_time
        assert otio.opentime.from_timecode(place, 25).to_seconds() == pytest.approx(at.to_seconds(), abs=0.021)


@given(st.sampled_from(sorted(TIMELINE_RATES)), st.sampled_from(sorted(TIMELINE_RATES)), st.integers(0, 2_000_000))
def test_a_timecode_keeps_its_second_at_any_rate(own, other, frame):
    timecode = Timecode(own, frame)
    assert str(conformed(timecode, Timecode(other)))[:8] == str(timecode)[:8]
    assert conformed(dropping := Timecode(own, frame, round(own) % 30 == 0), dropping) == dropping


def test_a_table_that_somebody_made_or_edited_is_kept():
    batch(card("card", a=3))
    batch(card("card", b=4))
    assert list(Path("out").glob("*earlier*")) == []
    Path("out/summary.csv").write_text("my notes")
    batch("card")
    assert Path("out/summary.earlier-1.csv").read_text() == "my notes"
    assert "b.mov" in Path("out/summary.csv").read_text()


def test_results_that_hold_no_timecode_take_it_from_their_markers(out, stored_out):
    expected = (out / "markers.otio").read_text("utf-8").count("Marker.2")
    for record in out.glob("reports/*/result.json"):
        stored = json.loads(record.read_text())
        del stored["result"]["rate"], stored["result"]["timecode"]
        for event in stored["result"]["events"]:
            del event["end_timecode"], event["blur"]
        record.write_text(json.dumps(stored))
        record.with_name("poster.jpg").unlink()
    assert "4 done earlier" in batch(stored_out.with_name("day"), status=3)
    assert [clip.get("timecode") for clip in clips().values()][:3] == ["00:00:59;50", None, "14:03:22:10"]
    assert (out / "markers.otio").read_text("utf-8").count("Marker.2") == expected
    assert len(list(out.glob("reports/*/poster.jpg"))) == 4


def test_the_index_ranks_sorts_filters_and_searches(page, out):
    page.goto((out / "index.html").as_uri())
    assert shown(page) == ["=1+1", "soft", "bad.", "buzz", "good"]
    page.wait_for_function("() => [...document.images].filter((image) => image.naturalWidth).length === 4")
    page.get_by_role("button", name="Start").click()
    assert shown(page)[:3] == ["bad.", "=1+1", "good"]
    page.get_by_role("button", name="Start").click()
    page.select_option("[name=verdict]", "soft")
    assert shown(page) == ["soft", "=1+1"]
    page.fill("[name=search]", "14:03 SOFT")
    page.reload()
    assert shown(page) == ["soft"]


def test_the_index_keeps_its_verdicts_on_a_phone_and_without_scripts(browser, out):
    with browser.new_page(viewport={"width": 340, "height": 900}, java_script_enabled=False) as page:
        page.goto((out / "index.html").as_uri())
        for cell in (*page.locator("td.word").all(), *page.locator("td.start").all()):
            box = cell.bounding_box()
            assert 0 <= box["x"] < box["x"] + box["width"] <= 340
        assert page.locator("td.word").all_inner_texts() == ["soft", "soft", "unknown", "check", "good"]


def test_the_index_and_a_report_lead_to_each_other_and_to_named_markers(page, out):
    page.goto(index := (out / "index.html").as_uri())
    link = page.locator("tr", has_text="soft.mov").get_by_role("link", name="edl").get_attribute("href")
    assert link == "reports/soft.mov/soft.edl"
    assert (out / link).read_bytes() == (out / "reports/soft.mov/markers.edl").read_bytes()
    page.get_by_role("link", name="soft.mov").click()
    page.get_by_role("link", name="All clips").click()
    expect(page).to_have_url(index)


def test_an_index_of_2000_clips_is_small_and_grows_by_itself(page, out):
    result = clips()["soft.mov"]
    rows = [index_row(result | {"file": f"A{n:04}.mov"}, "day", frozenset({"poster.jpg"})) for n in range(2000)]
    write_index(out / "index.html", rows[:-1], ["day"], [], running=True)
    assert (out / "index.html").stat().st_size < 1_800_000
    page.goto((out / "index.html").as_uri())
    page.fill("[name=search]", "a199")
    expect(page.locator("[name=count]")).to_have_text("9 of 1999")
    write_index(out / "index.html", rows, ["day"], [], running=False)
    expect(page.locator("[name=count]")).to_have_text("10 of 2000", timeout=15_000)


def test_the_index_says_that_it_is_running_only_while_it_is():
    running = []

    def look(*_):
        running.append('id="running"' in Path("out/index.html").read_text())

    check_folder(card("card", a=3), "out", workers=1, progress=look)
    look()
    assert (running[0], running[-1]) == (True, False)
