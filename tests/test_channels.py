from fractions import Fraction

import av
import numpy as np
import pytest
from media import succeed


def pitches(count):
    return [400 + 130 * channel for channel in range(count)]


def write_tones(name, codec, layout, tones):
    with av.open(name, "w") as container:
        video = container.add_stream("libx264", 10, width=64, height=64)
        audio = container.add_stream(codec, 48000, layout=layout)
        waves = 0.3 * np.sin(2 * np.pi * np.outer(np.arange(24000) / 48000, tones))
        frame = av.AudioFrame.from_ndarray(waves.astype(np.float32).reshape(1, -1), "flt", layout)
        frame.rate, frame.pts, frame.time_base = 48000, 0, Fraction(1, 48000)
        container.mux(audio.encode(frame) + audio.encode(None))
        for _ in range(5):
            container.mux(video.encode(av.VideoFrame.from_ndarray(np.zeros((64, 64, 3), np.uint8), "rgb24")))
        container.mux(video.encode(None))


def heard(name, tones):
    """For each track, for each channel, the tones that are in it."""
    tracks = []
    with av.open(name) as container:
        count = len(container.streams.audio)
    for track in range(count):
        with av.open(name) as container:
            packed = av.AudioResampler("flt")
            frames = [even for frame in container.decode(audio=track) for even in packed.resample(frame)]
        waves = np.vstack([frame.to_ndarray().reshape(frame.samples, -1) for frame in frames])[4800:14400]
        loudness = np.abs(np.fft.rfft(waves, axis=0))[np.array(tones) // 5] / 4800
        assert (loudness.max(axis=0) > 0.25).all()
        tracks.append([[tone for tone, level in zip(tones, own, strict=True) if level > 0.005] for own in loudness.T])
    return tracks


@pytest.mark.parametrize("layout", [*(f"{n} channels" for n in (*range(1, 17), 24, 32)), "quad", "5.1", "7.1", "7.1.4"])
@pytest.mark.parametrize("source", ["a.mov", "a.mkv"])
def test_every_channel_is_kept_unmixed(layout, source):
    tones = pitches(av.AudioLayout(layout).nb_channels)
    write_tones(source, "pcm_s24le", layout, tones)
    for output in ("o.mp4", "o.mov", "o.mkv"):
        succeed("run", source, "--overlay", output)
        assert [channel for track in heard(output, tones) for channel in track] == [[tone] for tone in tones], output


def test_a_surround_mix_stays_one_track():
    tones = [400, 530, 660, 60, 920, 1050]
    write_tones("a.mkv", "ac3", "5.1(side)", tones)
    succeed("run", "a.mkv", "--overlay", "o.mp4")
    assert heard("o.mp4", tones) == [[[tone] for tone in tones]]


def test_the_first_track_of_a_surround_master_holds_the_speech():
    write_tones("a.mov", "pcm_s24le", "5.1", pitches(6))
    succeed("run", "a.mov", "--overlay", "o.mp4")
    assert heard("o.mp4", pitches(6))[0] == [[tone] for tone in pitches(3)]
