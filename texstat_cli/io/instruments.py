"""What microscopes and their software write in a TIFF's tags."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from texstat_cli.units import in_metres

Sizes = tuple[float | None, float | None, float | None]
# Dots an inch that are a printer's or a screen's setting, or ImageJ's "none", and not a measurement.
PRINTER_SETTINGS = {1, 72, 96, 100, 120, 144, 150, 180, 200, 240, 300, 400, 600, 1200}
# A maker's tag may be damaged or of another version. The pixels are still good.
UNREADABLE = (
    StopIteration,
    KeyError,
    TypeError,
    ValueError,
    IndexError,
    AttributeError,
    ZeroDivisionError,
    SyntaxError,
)


def pixel_size(tiff: Any, key: Any, *, volume: bool) -> tuple[float, ...] | None:
    """Metres along each axis, if the file gives them all."""
    for read in (_fei, _zeiss, _ome, _imagej):
        with suppress(*UNREADABLE):
            sizes = read(tiff, key)[0 if volume else 1 :]
            if all(sizes):
                return tuple(size for size in sizes if size)
    return None


def texture_rows(tiff: Any, key: Any) -> int | None:
    """FEI adds its bar below the scanned rows. A picture that was resized keeps stale tags."""
    with suppress(*UNREADABLE):
        scanned = tiff.fei_metadata["Image"]
        if (
            scanned["ResolutionX"] == key.imagewidth
            and 0 < scanned["ResolutionY"] <= key.imagelength
        ):
            return int(scanned["ResolutionY"])
    return None


def channel_names(tiff: Any, key: Any) -> tuple[str, ...]:
    with suppress(*UNREADABLE):
        if tiff.is_ome:
            return tuple(
                channel.attrib["Name"] for channel in _ome_pixels(tiff, key).iterfind("{*}Channel")
            )
        return tuple(map(str, tiff.imagej_metadata["Labels"][: tiff.imagej_metadata["channels"]]))
    return ()


def _fei(tiff: Any, key: Any) -> Sizes:
    scan, scanned = tiff.fei_metadata["Scan"], tiff.fei_metadata.get("Image", {})
    if scanned.get("ResolutionX", key.imagewidth) != key.imagewidth:  # perhaps resized since
        return None, None, None
    return (
        None,
        in_metres(float(scan["PixelHeight"]), "m"),
        in_metres(float(scan["PixelWidth"]), "m"),
    )


def _zeiss(tiff: Any, key: Any) -> Sizes:
    tags = tiff.sem_metadata
    if "ap_image_pixel_size" in tags:
        size = in_metres(*tags["ap_image_pixel_size"][1:])
    else:  # the older tag is for a picture 1024 wide
        size = in_metres(tags["ap_pixel_size"][1] * 1024 / key.imagewidth, tags["ap_pixel_size"][2])
    return None, size, size


def _ome_pixels(tiff: Any, key: Any) -> Any:
    """The file may describe an overview or a label before the picture."""
    from xml.etree import ElementTree

    images = ElementTree.fromstring(tiff.ome_metadata).iterfind(".//{*}Pixels")
    shape = key.imagelength, key.imagewidth
    return next(
        pixels
        for pixels in images
        if (int(pixels.attrib["SizeY"]), int(pixels.attrib["SizeX"])) == shape
    )


def _ome(tiff: Any, key: Any) -> Sizes:
    if not tiff.is_ome:
        return None, None, None
    pixels = _ome_pixels(tiff, key)
    z, y, x = (
        in_metres(
            float(pixels.get(f"PhysicalSize{a}", 0)), pixels.get(f"PhysicalSize{a}Unit", "um")
        )
        for a in "ZYX"
    )
    return z, y, x


def _imagej(tiff: Any, key: Any) -> Sizes:
    tags = tiff.imagej_metadata
    unit, (across, down) = tags["unit"], key.resolution
    if unit == "inch" and round(across, 2) in PRINTER_SETTINGS:
        return None, None, None
    spacing = abs(float(tags.get("spacing", 1)))
    return (
        in_metres(spacing, tags.get("zunit", unit)),
        in_metres(1 / down, tags.get("yunit", unit)),
        in_metres(1 / across, unit),
    )
