import signal
from fractions import Fraction
from pathlib import Path
from urllib.parse import urlsplit

import cv2
import httpx
import numpy as np
import pytest
from media import FACE_SIZE, cat_shot, decoded, person, shallow_pictures, wait_until, write_video
from monitors import monitoring, route, screenshot, see, started, wait_for_motion
from playwright.sync_api import expect

from focustrack.evaluation.scenes import Shot, photo, render

on_both_pages = pytest.mark.parametrize("path", ["", "picture"])
PHONE = {"width": 360, "height": 640}


def is_mask(picture):
    return np.mean((picture < 20) | (picture > 230)) > 0.9


def click_at(page, x, y):
    box = page.locator("#picture").bounding_box()
    page.mouse.click(box["x"] + x * box["width"], box["y"] + y * box["height"])


def test_the_views_the_lock_and_the_zoom(page):
    shot = cat_shot(3, focus=[(1.8, 0.0), (1.9, -0.7), (2.8, -0.7), (2.9, 0.0)])
    with monitoring(write_video("a.mp4", [picture for picture, _ in render([shot], (480, 270))])) as (monitor, url):
        asked = []
        page.on("request", lambda request: asked.append(request.url.removeprefix("blob:")))
        page.goto(url)
        wait_for_motion(page)
        page.keyboard.press("5")
        wait_until(lambda: is_mask(screenshot(page)))
        page.get_by_role("button", name="Peaking").click()
        page.select_option("[name=colour]", "yellow")
        wait_until(lambda: (monitor.look.style, monitor.look.colour) == ("peaking", "yellow"))
        click_at(page, 0.32, 0.44)
        see(page, "#metering", "Locked to a")
        see(page, "#warning", "The locked subject is soft")
        page.keyboard.press("Escape")
        expect(page.locator("#unlock")).to_be_hidden()
        width = page.locator("#picture").bounding_box()["width"]
        page.keyboard.press("z")
        assert page.locator("#picture").bounding_box()["width"] == pytest.approx(2 * width, abs=1)
        page.select_option("[name=method]", "ensemble")
        wait_until(lambda: monitor.method == "ensemble")
        page.set_viewport_size(PHONE)
        assert page.evaluate("document.documentElement.scrollWidth - innerWidth") <= 0
    assert {urlsplit(address).netloc for address in asked} <= {urlsplit(url).netloc, ""}


@on_both_pages
def test_a_suspended_or_stopped_program_shows_and_the_page_recovers(page, clip, path):
    options, outage = ("--no-open", "--token-file", "key"), page.locator("#outage")
    with started(clip, *options) as (process, url):
        page.goto(route(url, path))
        wait_for_motion(page)
        process.send_signal(signal.SIGSTOP)
        see(page, "#outage", "Not live. focustrack does not answer", seconds=2)
        assert np.ptp(screenshot(page)[5:60, 5:-5].astype(int), axis=2).max() < 4  # grey
        if not path:
            see(page, "#blur", "\N{EN DASH}")
            expect(page.locator("#record")).to_be_disabled()
        process.send_signal(signal.SIGCONT)
        expect(outage).to_be_hidden()
    see(page, "#outage", "has stopped", seconds=2)
    with started(clip, "--no-open", "--port", urlsplit(url).port):
        see(page, "#outage", "a new address")
    with started(clip, *options, "--port", urlsplit(url).port):
        expect(outage).to_be_hidden(timeout=10_000)
        wait_for_motion(page)


@on_both_pages
def test_the_end_of_a_file_shows(page, clip, path):
    with monitoring(clip, loop=False) as (monitor, url):
        page.goto(route(url, path))
        wait_until(lambda: monitor.feed.signal == "ended")
        see(page, "#outage", "Not live. The clip has ended", seconds=2)
        if not path:
            see(page, "#metering", "No reading")
            expect(page.locator("#record")).to_be_disabled()


def test_a_source_that_falls_silent_shows(page, clip):
    with monitoring(clip) as (monitor, url):
        page.goto(url)
        wait_for_motion(page)
        monitor.feed.arrivals.put = lambda arrival: None
        see(page, "#outage", "Waiting for a picture", seconds=2)
        del monitor.feed.arrivals.put
        expect(page.locator("#outage")).to_be_hidden()


def test_seven_tabs_are_all_live(page, clip):
    with monitoring(clip) as (_, url):
        tabs = [page, *(page.context.new_page() for _ in range(6))]
        for tab in tabs:
            tab.goto(url)
        for tab in (tabs[0], tabs[-1]):
            tab.bring_to_front()
            wait_for_motion(tab)
            expect(tab.locator("#outage")).to_be_hidden()


def test_the_address_without_its_token_says_where_the_full_one_is(page, clip):
    with monitoring(clip) as (_, url):
        assert page.goto(url.partition("?")[0]).status == 403
        see(page, "body", "printed in its terminal")
        assert url.partition("=")[2] not in page.content()


def test_the_keyboard_alone_locks_and_steers_and_keys_in_a_list_stay_there(page, clip):
    with monitoring(clip) as (monitor, url):
        page.goto(url)
        wait_for_motion(page)
        page.keyboard.press("Tab")
        assert screenshot(page)[2, 20:-20].min() > 240  # the ring
        for key in ("Shift+ArrowLeft", "Shift+ArrowLeft", "ArrowUp", "Enter"):
            page.keyboard.press(key)
        wait_until(lambda: monitor.shown.seen.meter.lock)
        assert monitor.shown.seen.meter.box.centre == pytest.approx((0.3 * 320, 0.48 * 180), abs=12)
        page.keyboard.press("z")
        left = page.locator("#picture").bounding_box()["x"]
        page.keyboard.press("Shift+ArrowRight")
        assert page.locator("#picture").bounding_box()["x"] < left - 20
        page.keyboard.press("3")
        expect(page.locator("[name=colour]")).to_be_visible()
        page.focus("[name=colour]")
        page.keyboard.type("rs5")
        page.focus("#zoom")
        page.keyboard.press("Escape")
        wait_until(lambda: not monitor.meter.lock)
        assert (monitor.recorder.recording, monitor.recorder.notice, monitor.look.style) == (None, "", "peaking")


def test_on_a_phone_no_control_hides_behind_the_picture(page, clip):
    with monitoring(clip) as (_, url):
        page.set_viewport_size(PHONE)
        page.goto(url)
        wait_for_motion(page)
        page.focus("#obs")
        for _ in range(10):
            page.keyboard.press("Shift+Tab")
            assert page.locator(":focus").bounding_box()["y"] >= page.locator("#stage").bounding_box()["height"]


def test_the_meter_names_the_eyes_and_forgets_the_peak_with_a_new_lock(page):
    shot = Shot(photo("rocket"), 0.4, [person(0.3)], [(0, 0.0)])
    with monitoring(write_video("a.mp4", [picture for picture, _ in render([shot], FACE_SIZE)])) as (_, url):
        page.goto(url)
        see(page, "#metering", "Eyes of the main face")
        see(page, "#history", "last 10 seconds")
        wait_until(lambda: (screenshot(page, "#trace")[:38, -60:, 1] > 150).any())
        assert float(page.inner_text("#best").split()[1]) < 1.5
        click_at(page, 0.72, 0.8)
        see(page, "#warning", "soft")
        assert float(page.inner_text("#best").split()[1]) > 3


def test_a_recording_follows_the_view_and_every_file_is_named(page, clip):
    with monitoring(clip) as (_, url):
        page.goto(url)
        wait_for_motion(page)
        for key in "zr":
            page.keyboard.press(key)
        see(page, "#tally", "00:00:01")
        page.keyboard.press("5")
        see(page, "#tally", "00:00:02")
        for key, kind, count in (("r", "live", 3), ("s", "snapshot", 2)):
            page.keyboard.press(key)
            see(page, "#notice", f"Saved {kind}-")
            files = list(Path().glob(f"{kind}-*"))
            assert len(files) == count
            assert all(str(part) in page.inner_text("#notice") for part in (*files, Path().resolve()))
    first, *_, last = decoded(next(Path().glob("live-*.overlay.mp4")))[1]
    assert (is_mask(first), is_mask(last), last.shape) == (False, True, (180, 320))


def test_full_screen_keeps_the_meter_and_a_squeezed_source_has_its_true_shape(page):
    clip = write_video("a.mp4", shallow_pictures(10), sample_aspect_ratio=Fraction(2))
    with monitoring(clip) as (_, url):
        page.goto(url)
        wait_for_motion(page)
        page.keyboard.press("f")
        expect(page.locator("#record")).to_be_hidden()
        for part in ("#meter", "#blur", "#trace"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        box = page.locator("#picture").bounding_box()
        assert box["width"] / box["height"] == pytest.approx(640 / 180, abs=0.02)
        page.goto(route(url, "picture"))
        page.wait_for_function("() => document.images[0].naturalWidth === 640")
        httpx.post(route(url, "control"), json={"snapshot": True})
    assert [cv2.imread(str(path)).shape for path in Path().glob("snapshot-*")] == [(180, 640, 3)] * 2
