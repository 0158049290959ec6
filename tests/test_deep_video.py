import av
import numpy as np
import pytest
import tifffile
from media import iou
from stills import PICTURE, TRUTH, encode_still, error, in_bits
from test_cutouts import ALPHA, RGBA, check_cutouts, write_frames
from test_levels import TIFFS, write_tiff

import focustrack


@pytest.mark.parametrize("name", ["a_0.tif", "a_%d.tif"])
@pytest.mark.parametrize("kind", TIFFS)
def test_deep_tiffs_are_tracked_as_their_picture(kind, name):
    expected = write_tiff("a_0.tif", kind)
    ((frame, focus),) = focustrack.track(name)
    assert error(frame.rgb, expected) < 1
    assert iou(focus.mask, TRUTH) > 0.88


@pytest.mark.parametrize("form", ["10 bits", "16 bits", "floats", "dpx"])
def test_a_fade_keeps_one_scale(form):
    gains = [0.002, 0.01, 0.05, 0.2, 1, 0.2, 0.002]
    for index, gain in enumerate(gains):
        if form == "dpx":
            encode_still(f"a_{index}.dpx", in_bits(PICTURE * gain, 12), "dpx", "rgb48le")
        else:
            array = np.float32(PICTURE * gain) if form == "floats" else in_bits(PICTURE * gain, int(form[:2]))
            tifffile.imwrite(f"a_{index}.tif", array, photometric="rgb")
    for start in (0, 5):
        frames = [frame for frame, _ in focustrack.track(f"a_%d.{'dpx' if form == 'dpx' else 'tif'}", start=start / 24)]
        assert [frame.index for frame in frames] == list(range(start, 7))
        assert max(np.abs(frame.rgb - PICTURE * gains[frame.index]).mean() for frame in frames) < 1


@pytest.mark.parametrize("codec", ["libvpx", "libvpx-vp9"])
def test_webm_keeps_its_alpha(codec):
    options = {"auto-alt-ref": "0", "crf": "4", "b": "20M"}
    frame = av.VideoFrame.from_ndarray(RGBA, "rgba")
    check_cutouts(write_frames("a.webm", frame, codec, "yuva420p", options), ALPHA)


def test_a_tracker_keeps_the_scale_through_a_dark_frame():
    class Brightness:
        def reset(self):
            pass

        def segment(self, frame):
            seen.append(frame.rgb.max())
            return focustrack.Segmentation(TRUTH)

    seen, tracker = [], focustrack.Tracker(Brightness(), steady=False)
    for picture in (PICTURE, PICTURE // 5):
        tracker.update(in_bits(picture, 12))
    assert seen == [PICTURE.max(), PICTURE.max() // 5]
