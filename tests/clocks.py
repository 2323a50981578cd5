"""A phantom with six arteries and six veins. The disc is at pixel (400, 400)."""

import numpy as np
from phantoms import drawn_vessels

WIDTHS = [12, 15, 11, 14, 10, 13, 9, 12, 8, 11, 7, 10]  # artery, vein, artery…


def ray(hour, start=0.5, end=1.9):
    return np.multiply([start, end], np.exp(1j * np.pi * (hour - 3) / 6))


def clock(**evidence):
    """A vessel at each hour from 1 to 12; ``h2=0.5`` sets the artery log-odds of one."""
    return drawn_vessels(*(
        (ray(hour), width, evidence.get(f"h{hour}", 9 if hour % 2 else -9))
        for hour, width in enumerate(WIDTHS, 1)
    ))  # fmt: skip
