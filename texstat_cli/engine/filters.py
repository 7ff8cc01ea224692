"""Filters over a pixel's neighbours, in one to three dimensions."""

import math

import numpy as np

from texstat_cli.engine.arrays import Array, ratio
from texstat_cli.engine.field import Band
from texstat_cli.engine.morphology import grown
from texstat_cli.engine.opencv import cv2
from texstat_cli.engine.robust import noise_level

ROWS_AT_ONCE = 8


def radius_of(width: float) -> int:
    """Find how far `denoised` reaches on each side."""
    return math.ceil(3 * width)


def noise_gain(width: float, ndim: int) -> float:
    """Find the share of white noise's standard deviation that `denoised` leaves."""
    return float((_twiced(width) ** 2).sum() ** (ndim / 2)) if width else 1.0


def denoised(band: Band, width: float) -> Array:
    """Filter each axis by 2 g - g * g, where g is a Gaussian: Tukey's twicing.

    That kernel's second moment is 0, so it shrinks small pores far less than a Gaussian.
    """
    values = filled_in(band, width)
    return _convolved(values, _twiced(width)) if width else values


def filled_in(band: Band, width: float) -> Array:
    """Give the pixels that do not count the mean of those near them, or else 0."""
    values, valid = band
    if valid is None:
        return values
    values = np.where(valid, values, 0)
    if not width:
        return values
    window = _gaussian(2 * width, radius_of(width))
    nearby = ratio(_convolved(values, window), _convolved(valid.astype(values.dtype), window))
    return np.where(valid, values, nearby)


def noise_of(band: Band) -> float:
    """Estimate the noise from the median second difference, which edges hardly move."""
    values = band.values.ravel()
    valid = np.ones(values.size, bool) if band.valid is None else band.valid.ravel()
    places = np.arange(2, values.size - 2, 1 + 2 * (values.size // 2**14))
    places = places[valid[places - 2] & valid[places] & valid[places + 2]]
    return noise_level(values[places - 2] - 2 * values[places] + values[places + 2]) / math.sqrt(6)


def gaussian(values: Array, sigma: float) -> Array:
    """Smooth every axis with a Gaussian."""
    return _convolved(values, _gaussian(sigma, radius_of(sigma)))


def differences(values: Array) -> list[Array]:
    """Take the central difference along each axis."""
    if values.ndim == 2:  # OpenCV is several times faster
        return [cv2.Sobel(values, -1, *order, ksize=1, scale=0.5) for order in ((0, 1), (1, 0))]
    return [np.gradient(values, axis=axis) for axis in range(values.ndim)]


def slopes_of(band: Band) -> Array:
    """Measure the size of the gradient, which is 0 beside a pixel that does not count."""
    slopes = np.sqrt(sum(part * part for part in differences(band.values)))
    return np.asarray(slopes if band.valid is None else slopes * ~grown(~band.valid, 1))


def _gaussian(width: float, radius: int) -> Array:
    weights = np.exp(-0.5 * (np.arange(-radius, radius + 1) / width) ** 2)
    return np.asarray(weights / weights.sum())


def _twiced(width: float) -> Array:
    once = _gaussian(width, radius_of(width))
    kernel = 2 * once - np.convolve(once, once, "same")
    return np.asarray(kernel / kernel.sum())


def _convolved(values: Array, kernel: Array) -> Array:
    if values.ndim == 1:
        return cv2.sepFilter2D(values[None], -1, kernel, np.ones(1)).ravel()
    if values.ndim == 2:
        return cv2.sepFilter2D(values, -1, kernel, kernel)
    filtered = np.empty(values.shape, values.dtype)
    # Slices are too long to be OpenCV's rows, so a few of their rows go at a time.
    for top in range(0, values.shape[1], ROWS_AT_ONCE):
        part = values[:, top : top + ROWS_AT_ONCE]
        across = cv2.sepFilter2D(part.reshape(len(part), -1), -1, np.ones(1), kernel)
        filtered[:, top : top + ROWS_AT_ONCE] = across.reshape(part.shape)
    for plane in filtered:
        plane[...] = cv2.sepFilter2D(plane, -1, kernel, kernel)
    return filtered
