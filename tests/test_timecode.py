from fractions import Fraction

import opentimelineio as otio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from focustrack.picture.timecode import Timecode, parse_rate, position_in_seconds

RATES = [
    (Fraction(24000, 1001), False),
    (Fraction(25), False),
    (Fraction(30000, 1001), True),
    (Fraction(60000, 1001), True),
]


@given(st.sampled_from(RATES), st.integers(0, 2_000_000) | st.sampled_from([1799, 1800, 17981, 17982, 3600]))
def test_labels_agree_with_opentimelineio_and_read_back(kind, frame):
    rate, drop_frame = kind
    timecode = Timecode(rate, frame, drop_frame)
    assert str(timecode) == otio.opentime.to_timecode(
        otio.opentime.RationalTime(frame, float(rate)), float(rate), drop_frame
    )
    assert Timecode.parse(str(timecode), rate) == timecode


@pytest.mark.parametrize(
    ("text", "seconds"), [("12.5", 12.5), ("1:02.5", 62.5), ("1:00:00", 3600), ("00:00:00:05", 1.2)]
)
def test_positions_in_a_clip_that_runs_over_midnight(text, seconds):
    assert position_in_seconds(text, Timecode.parse("23:59:59:00", Fraction(25)), 0) == seconds


@pytest.mark.parametrize(
    ("text", "rate"), [("23.976", (24000, 1001)), ("29.97", (30000, 1001)), ("12.5", (25, 2)), ("1", (1, 1))]
)
def test_rates(text, rate):
    assert parse_rate(text) == Fraction(*rate)
