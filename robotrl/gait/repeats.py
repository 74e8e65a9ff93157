"""Whether poses over time repeat, and how soon."""

import numpy as np

from robotrl.body.kinematics import Array

_REPEATS = 0.35  # mismatch, where 0 is an exact repeat and 1 no likeness at all


def first_repeat_s(times_s: Array, angles: Array) -> float | None:
    """The shortest delay after which the whole pose repeats."""
    step_s = times_s[-1] / (4 * (len(times_s) - 1))
    even_s = np.arange(0, times_s[-1], step_s)
    count = len(even_s)
    products, squares = np.zeros(count), np.zeros(count)
    for column in angles.T:
        even = np.interp(even_s, times_s, column)
        even -= even.mean()
        products += np.fft.irfft(np.abs(np.fft.rfft(even, 2 * count)) ** 2)[:count]
        squares += even**2
    differences = squares.cumsum()[::-1] + squares[::-1].cumsum()[::-1] - 2 * products
    differences = np.maximum(differences / np.arange(count, 0, -1), 1e-12)
    # Against the mean of all shorter delays, so that a pose does not count as repeating itself.
    mismatch = differences * np.arange(1, count + 1) / differences.cumsum()
    mismatch[:8] = 1
    if mismatch.min() > _REPEATS:
        return None
    # Any multiple of the period matches as well, so take the first dip that is about as deep.
    first = int(np.argmax(mismatch <= min(mismatch.min() + 0.15, _REPEATS)))
    return float(even_s[first + np.argmin(differences[first : round(1.4 * first)])])
