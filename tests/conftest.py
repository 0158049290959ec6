import shutil

import pytest
from hypothesis import settings
from media import shallow_pictures, write_video

from focustrack import FocustrackError
from focustrack.measure.trunk import find_trunk

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def stored_clip(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("clip") / "clip.mp4", shallow_pictures(20))


@pytest.fixture
def clip(stored_clip, tmp_path):
    """Twenty frames of a sharp subject before a blurred backdrop, as clip.mp4 in the current folder."""
    return shutil.copy(stored_clip, tmp_path / "clip.mp4")


@pytest.fixture(scope="session")
def trunk():
    try:
        return find_trunk()
    except FocustrackError as error:
        if not str(error).startswith("cannot download"):
            raise
        pytest.skip(str(error))


def pytest_addoption(parser):
    parser.addoption("--firefox", action="store_true", help="Try the pages in Firefox instead of Chromium.")


@pytest.fixture(scope="session")
def browser(pytestconfig):
    from playwright.sync_api import sync_playwright

    firefox = pytestconfig.getoption("firefox")
    names = ["firefox", "firefox-esr"] if firefox else ["chromium", "chromium-browser", "google-chrome"]
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip(f"{names[0]} is not on the PATH")
    with sync_playwright() as playwright:
        if firefox:
            yield playwright.firefox.launch(executable_path=program, channel="moz-firefox")
        else:
            yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.fixture
def page(browser):
    """One whose scripts must not fail."""
    with browser.new_context() as context:
        errors, page = [], context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert errors == []
