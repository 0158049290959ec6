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


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])
