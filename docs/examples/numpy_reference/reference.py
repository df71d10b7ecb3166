import numpy as np
from numpy.typing import NDArray


def cfar_threshold(
    cells: int, window: int, gain: float, echo: NDArray[np.complex128]
) -> NDArray[np.float64]:
    taps = np.concatenate([np.ones(window), np.zeros(3), np.ones(window)]) / (2 * window)
    power = np.pad(np.abs(echo) ** 2, window + 1)
    return gain * np.convolve(power, taps, mode="valid")
