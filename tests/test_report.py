import base64
import dataclasses
import re
from fractions import Fraction
from pathlib import Path
from unittest import mock

import cv2
import numpy as np
import opentimelineio as otio
import pytest
from media import FACE_SIZE, cat_shot, face_of, person, records, shallow_pictures, succeed, write_video
from monitors import screenshot
from playwright.sync_api import expect

from focustrack.analysis.events.timeline import Event, Timeline
from focustrack.evaluation.scenes import Shot, Subject, photo, rack_focus, render
from focustrack.evaluation.spoiling import defocused
from focustrack.outputs.report.page import write_report

NASTY = "=<img src=x onerror=alert(1)> a|b \"q\" 'r'"


def pictures_of(shots, size=FACE_SIZE):
    return [picture for picture, _ in render(shots, size)]


def reported(folder, pictures, name="a.mov", **how):
    video = write_video(folder / name, pictures, prepare=lambda s: s.metadata.update(timecode="14:03:22:10"), **how)
    succeed("run", video, "--report", folder / "r.html", "--data", folder / "d.jsonl")
    return folder / "r.html"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Soft from frame 10 to 29, and a buzz from 44 to 46."""
    sigmas = dict.fromkeys(range(10, 30), 4) | dict.fromkeys(range(44, 47), 7)
    pictures = [defocused(rgb, sigmas[n]) if n in sigmas else rgb for n, rgb in enumerate(pictures_of([cat_shot(2.4)]))]
    return reported(tmp_path_factory.mktemp("report"), pictures, f"{NASTY}.mov")


def decode(uri):
    return cv2.imdecode(np.frombuffer(base64.b64decode(uri.partition(",")[2]), np.uint8), cv2.IMREAD_GRAYSCALE)


def first_pair(page, report):
    page.goto(report.resolve().as_uri())
    return [decode(image.get_attribute("src")) for image in page.locator(".moment").first.locator(".pair img").all()]


def alike(first, second):
    return np.corrcoef([cv2.GaussianBlur(picture, (0, 0), 8).ravel() for picture in (first, second)])[0, 1]


def detail(picture):
    return cv2.Laplacian(cv2.GaussianBlur(picture, (0, 0), 1), cv2.CV_32F).std()


def test_it_is_one_file_that_reads_without_scripts(browser, report):
    with browser.new_page(java_script_enabled=False) as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())
        assert page.inner_text("h1") == f"{NASTY}.mov"
        assert "A soft take. Soft focus in 1 place, 0.8 s" in page.inner_text(".verdict")
        assert page.locator("tr").nth(1).inner_text().split("\t")[:4] == [
            *("Soft focus", "14:03:22:20", "14:03:23:14", "10 to 29")
        ]
        assert [url for url in requests if not url.startswith("data:")] in ([page.url], [])
    assert "<script" not in report.read_text()


def test_each_miss_has_a_pair_that_can_be_enlarged(page, report):
    here, best = first_pair(page, report)
    assert page.locator(".moment figcaption b").all_inner_texts()[:2] == ["Soft focus", "Focus buzz"]
    assert (here.shape, alike(here, best) > 0.95, detail(best) > 2 * detail(here)) == ((360, 480), True, True)
    for image in (images := page.locator(".moment").first.locator(".pair img").all())[:1]:
        image.click()
    assert [image.bounding_box()["width"] for image in images] == [960, 960]
    page.mouse.click(200, 200)
    assert images[0].bounding_box()["width"] <= 480


def test_the_pair_of_a_soft_face_shows_that_face(page):
    shot = Shot(photo("rocket"), 1.2, [person(0.7)], [(0, 0.0)])
    pictures = [defocused(rgb, 4, face_of(0.7)) if n > 12 else rgb for n, rgb in enumerate(pictures_of([shot]))]
    here, best = first_pair(page, reported(Path(), np.pad(pictures, [(0, 0), (0, 0), (400, 200), (0, 0)], "edge")))
    assert page.inner_text(".moment figcaption b") == "Soft face"
    face = cv2.cvtColor(pictures[0][face_of(0.7).slices], cv2.COLOR_RGB2GRAY)
    _, fit, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(best, face, cv2.TM_CCOEFF_NORMED))
    eyes = np.s_[y + 25 : y + 60, x + 20 : x + 88]
    assert (fit > 0.9, x + 54, detail(best[eyes]) > 3 * detail(here[eyes])) == (True, pytest.approx(240, abs=20), True)


@pytest.mark.parametrize("soft", [range(14), range(16, 30)], ids=["at the start", "at the end"])
def test_the_pair_stays_on_a_moving_subject(page, soft):
    walker = Subject(photo("chelsea"), 0.0, (0.4, 0.5), (0.3, 0.7), velocity=(0.15, 0))
    pictures = pictures_of([Shot(photo("rocket"), 1.2, [walker], [(0, 0.0)])], (1280, 720))
    here, best = first_pair(
        page, reported(Path(), [defocused(p, 5) if n in soft else p for n, p in enumerate(pictures)])
    )
    assert (alike(here, best) > 0.85, detail(best) > 2 * detail(here)) == (True, True)


def test_the_chart_agrees_with_the_data_and_leads_to_pictures(page, report):
    page.goto(report.as_uri())
    columns, data = page.locator(".column"), records(report.with_name("d.jsonl"))
    tips = [float(re.search(r"([\d.]+) px", tip)[1]) for tip in columns.all_text_contents()]
    assert tips == pytest.approx([record["blur"] for record in data], abs=0.06)
    levels = {float(level.inner_text()[:-3]): level.bounding_box() for level in page.locator(".level").all()}
    heights = [box["y"] + box["height"] / 2 for box in levels.values()]
    plot, drawn = page.locator(".plot").bounding_box(), screenshot(page, ".plot")
    row = drawn[:, round(45.5 / 60 * drawn.shape[1])].min(axis=1).argmax()
    slope = np.polyfit(heights, np.log(list(levels)), 1)
    assert np.exp(np.polyval(slope, plot["y"] + row)) == pytest.approx(data[45]["blur"], rel=0.06)
    columns.nth(45).hover()
    assert re.fullmatch(r"14:03:24:05 · frame 45 · .* · Focus buzz", page.locator(".column span:visible").inner_text())
    columns.nth(45).click()
    assert page.inner_text(":target figcaption b") == "Focus buzz"
    columns.nth(52).click()
    expect(page.locator(":target img")).to_have_attribute("alt", "Frame 52")
    expect(page.locator(":target")).to_be_in_viewport()


def test_the_chart_keeps_its_axes_on_a_phone(page, report):
    page.set_viewport_size({"width": 340, "height": 640})
    page.goto(report.as_uri())
    ticks = [tick.bounding_box() for tick in page.locator(".ticks span:visible").all()]
    edges = [edge for box in ticks for edge in (box["x"], box["x"] + box["width"])]
    assert (len(ticks), edges, edges[-1] <= 340) == (3, sorted(edges), True)
    assert all(level.bounding_box()["x"] >= 0 for level in page.locator(".level").all())
    assert page.evaluate("document.documentElement.scrollWidth - innerWidth") <= 0


@pytest.mark.skipif("config.getoption('firefox')", reason="Playwright cannot make Firefox show the print style")
def test_in_print_the_curve_is_dark_on_white(page, report):
    page.emulate_media(media="print")
    page.goto(report.as_uri())
    drawn = screenshot(page, ".plot").max(axis=2)
    assert (np.median(drawn) > 200, (drawn.min(axis=0) < 110).mean() > 0.9) == (True, True)


def test_its_markers_are_named_after_the_clip_and_name_no_folder(page, report):
    page.goto(report.as_uri())
    links = {link.get_attribute("download"): link.get_attribute("href") for link in page.locator("nav a").all()}
    assert list(links) == [f"{NASTY}.edl", f"{NASTY}.otio"]
    texts = [base64.b64decode(uri.partition(",")[2]).decode() for uri in links.values()]
    (clip,) = otio.adapters.read_from_string(texts[1]).find_clips()
    assert (len(clip.markers), texts[0].count("|M:"), clip.media_reference.target_url) == (2, 2, f"{NASTY}.mov")


def test_a_pull_is_called_that_on_the_page_and_in_markers(page):
    succeed(
        "run", write_video("a.mp4", pictures_of(rack_focus()[:1], (320, 180))), "--report=r.html", "--markers=m.edl"
    )
    page.goto(Path("r.html").resolve().as_uri())
    for text in (page.text_content("body"), Path("m.edl").read_text()):
        assert ("Focus pull" in text, "rack" in text.lower()) == (True, False)


def test_a_squeezed_clip_has_its_true_shape(page):
    page.goto(reported(Path(), shallow_pictures(10), sample_aspect_ratio=Fraction(2)).resolve().as_uri())
    for part in (".strip img", ".views > img", ".travel"):
        box = page.locator(part).first.bounding_box()
        assert box["width"] / box["height"] == pytest.approx(640 / 180, rel=0.03)
    assert decode(page.locator(".pair img").first.get_attribute("src")).shape == (180, 480)


def test_the_report_of_two_hours_stays_small():
    with mock.patch("focustrack.outputs.report.output.write_report", wraps=write_report) as written:
        succeed("run", write_video("a.mp4", [shallow_pictures(1)[0][:96, :160]] * 700), "--report", "r.html")
    short = written.call_args.args[0]
    assert 24 <= len(short.thumbnails) <= 48
    count, rng = 180_000, np.random.default_rng(0)
    frame, blur = np.arange(count), rng.uniform(0, 5, count)
    timeline = Timeline(frame, frame / 25, (frame + 1) / 25, frame // 40, frame % 30 < 10, blur, *np.ones((7, count)))
    events = [Event("soft", n, n + 9, n / 25, n / 25 + 0.4, 3.0) for n in range(0, count, 30)]
    long = dataclasses.replace(
        short, timeline=timeline, events=events, blur=blur, centres=rng.uniform(0, 96, (count, 2))
    )
    write_report(long, Path("long.html"))
    assert Path("long.html").stat().st_size < Path("r.html").stat().st_size + 700_000
