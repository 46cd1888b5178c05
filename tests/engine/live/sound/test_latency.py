import numpy as np
import pytest

from melograft.engine.live.sound.latency import LatencyMeter


@pytest.mark.parametrize("frames", [256, 768, 4096])
def test_the_buffer_is_found_though_looks_come_late_or_in_the_middle_of_rendering(frames):
    meter, buffer = LatencyMeter(), frames / 48_000
    gaps = np.random.default_rng(0).choice([0.0011, 0.03], 2000, p=[0.98, 0.02])
    for time in gaps.cumsum():
        whole, part = divmod(time / buffer, 1)
        meter.watch(time, buffer * (whole + min(10 * part, 1)))  # rendering takes a tenth of the time
    assert meter.seconds == pytest.approx(1.5 * buffer)
