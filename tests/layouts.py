"""A fundus photograph as it turns up in other pictures, and pictures that only resemble one."""

import cv2
import numpy as np


def on_ground(image, colour, shape, top, left):
    picture = np.full((*np.multiply(image.shape[:2], shape).astype(int), 3), colour, np.uint8)
    top, left = int(top * image.shape[0]), int(left * image.shape[1])
    window = np.s_[top : top + image.shape[0], left : left + image.shape[1]]
    picture[window] = image
    return picture, window


def with_text(picture, x, y, colour, lines=3):
    size = picture.shape[1] / 1400
    for line in range(lines):
        place = (int(x * picture.shape[1]), int(y * picture.shape[0] + 34 * size * line))
        cv2.putText(
            picture, "DOE, JANE 1950-03-01 OS", place, 0, size, colour, max(1, round(2 * size))
        )


def white_page(image):
    picture, window = on_ground(image, 255, (2.2, 1.55), 0.35, 0.25)
    with_text(picture, 0.1, 0.04, (0, 0, 0))
    with_text(picture, 0.1, 0.68, (0, 0, 0), lines=12)
    return picture, window


def screenshot(image):
    picture, window = on_ground(image, (45, 48, 56), (1.35, 2.1), 0.2, 0.7)
    height, width = picture.shape[:2]
    picture[: height // 14] = (30, 110, 200)
    picture[height // 14 :, : width // 4] = 235
    picture[-height // 20 :] = (15, 15, 20)
    with_text(picture, 0.005, 0.2, (20, 20, 20), lines=9)
    picture[window] = image
    return picture, window


def padded(image):
    return on_ground(image, 0, (3.2, 3.6), 0.9, 1.6)


def two_eyes(image):
    return np.hstack([image, image[:, ::-1]])


def montage(image):
    first, second = (on_ground(image, 0, (1.3, 1.6), *at)[0] for at in ((0, 0), (0.25, 0.55)))
    return np.maximum(first, second)


def stretched(image, factor=1.33):
    return cv2.resize(image, None, fx=factor, fy=1)


def angiogram(image, fov):
    green = image[..., 1].astype(np.float32)
    detail = cv2.medianBlur(image[..., 1], len(image) // 30 | 1) - green
    return ((70 + 5 * detail).clip(0, 255) * fov).astype(np.uint8)


def oct_scan():
    rows, columns = np.indices((496, 768))
    depth = (
        rows
        - 200
        - 25 * np.sin(columns / 250)
        - 50 * np.exp(-(((columns - 384) / 60) ** 2)) * (rows < 270)
    )
    layers = sum(
        h * np.exp(-(((depth - d) / w) ** 2))
        for h, d, w in ((170, 0, 7), (90, 30, 14), (70, 60, 8), (220, 105, 8), (80, 135, 22))
    )
    return (
        ((layers + 14) * np.random.default_rng(0).gamma(6, 1 / 6, rows.shape))
        .clip(0, 255)
        .astype(np.uint8)
    )
