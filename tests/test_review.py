import dataclasses
import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import opentimelineio as otio
import pytest
from media import cat_shot, events_in, records, succeed, write_video

from focustrack.evaluation.scenes import Shot, Subject, photo, rack_focus, render

NASTY = "=<img src=x onerror=alert(1)> a|b \"q\" 'r'"


def pictures_of(shots, size=(480, 270)):
    return [picture for picture, _ in render(shots, size)]


def spans(pictures):
    return [(event.kind, event.first_frame, event.last_frame) for event in events_in(pictures)]


@pytest.fixture(scope="module")
def missed():
    """Soft from frame 20 to frame 39."""
    return pictures_of([cat_shot(2.4, focus=[(0.76, 0.0), (0.8, -0.7), (1.56, -0.7), (1.6, 0.0)])])


def test_a_miss_is_found_to_the_frame(missed):
    assert spans(missed) == [("soft", 20, 39)]


def test_a_pull_is_a_rack_and_no_miss():
    pull = dataclasses.replace(rack_focus()[0], aperture=26)  # so wide that nothing is sharp on the way
    ((kind, first, last),) = spans(pictures_of([pull]))
    assert (kind, 36 <= first <= 43, 52 <= last <= 59) == ("rack", True, True)


def test_fades_black_frames_cuts_and_a_walk_are_no_events():
    walker = Subject(photo("astronaut"), 0.0, (0.2, 0.5), (0.25, 0.7), velocity=(0.3, 0.0))
    first, second = pictures_of([cat_shot(2)]), pictures_of([Shot(photo("rocket"), 2, [walker], [(0, 0.0)])])
    gains = np.clip(np.linspace(2, -0.4, 50), 0, 1)
    fading = [(picture * gain).astype(np.uint8) for picture, gain in zip(first, gains, strict=True)]
    assert spans([*fading, *fading[::-1], *second]) == []


def test_the_threshold_is_an_option(missed):
    assert (
        "Found focus buzz (1). Verdict: check"
        in succeed("run", write_video("a.mp4", missed), "--markers", "m.edl", "--soft-above", 9).err
    )


@pytest.mark.parametrize(
    ("rate", "start", "at"), [(25, "14:03:22:10", "14:03:23:05"), (Fraction(30000, 1001), "00:00:59;20", "00:01:00;12")]
)
def test_markers_read_back_at_the_source_timecode(missed, rate, start, at):
    video = write_video(
        f"{NASTY}\n002.mov", missed, rate=rate, prepare=lambda stream: stream.metadata.update(timecode=start)
    )
    succeed("run", video, "--markers", "m.edl", "--markers", "m.otio")
    (edit,) = otio.adapters.read_from_file("m.edl", rate=float(rate)).find_clips()
    assert otio.opentime.to_timecode(edit.source_range.start_time) == at
    assert re.fullmatch(
        r"\|C:ResolveColorRed \|M:Soft focus \([\d.]+ px\) \|D:20", edit.metadata["cmx_3600"]["comments"][0]
    )
    assert Path("m.edl").read_text().count("|") == 3
    (clip,) = otio.adapters.read_from_file("m.otio").find_clips()
    (marker,) = clip.markers
    assert (otio.opentime.to_timecode(marker.marked_range.start_time), marker.marked_range.duration.value) == (at, 20)
    assert (clip.name, clip.source_range.duration.value) == (video.stem, 60)
    assert clip.media_reference.target_url == str(video.resolve())


def test_the_data_and_the_events_agree_on_what_is_soft(missed):
    video = write_video("a.mp4", missed)
    for threshold, soft in ((1.75, list(range(20, 40))), (9, [])):
        succeed("run", video, "--data", "d.jsonl", "--soft-above", threshold, "--overwrite")
        assert [record["frame"] for record in records("d.jsonl") if record["state"] == "soft"] == soft
