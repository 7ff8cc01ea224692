"""What microscopes and their software write in a TIFF's tags.

Each function takes tifffile's `TiffFile` and the picture's first page, its `key`.
"""

from contextlib import suppress
from typing import Any

from texstat_cli.errors import InputError
from texstat_cli.io import imagej
from texstat_cli.io.formats import GWYDDION
from texstat_cli.io.sidecars import Record, tescan_record
from texstat_cli.io.stored import all_known
from texstat_cli.units import in_metres

# Metres along z, y and x.
Sizes = tuple[float | None, float | None, float | None]
UNKNOWN = (None, None, None)

OLYMPUS_TAG = 33560
PHENOM_TAG = 34683
TESCAN_TAG = 50431
PARK_HEIGHTS_TAG = 50434
# DigitalMicrograph's tags for the scale and its unit, along z, y and x.
GATAN_TAGS = ((65011, 65005), (65010, 65004), (65009, 65003))
# A maker's tag may be damaged or of another version. The pixels are still good.
UNREADABLE = (
    StopIteration,
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    ArithmeticError,
    SyntaxError,
)


def pixel_size(tiff: Any, key: Any, *, volume: bool) -> tuple[float, ...] | None:
    """Find the pixel size in any maker's tags."""
    for read in (_fei, _zeiss, _tescan, _phenom, _olympus, _gatan, _ome, imagej.pixel_size):
        with suppress(*UNREADABLE):
            sizes = all_known(read(tiff, key)[0 if volume else 1 :])
            if sizes:
                return sizes
    return None


def texture_rows(tiff: Any, key: Any) -> int | None:
    """Find where the data bar starts."""
    for read in (_fei_rows, _tescan_rows, _phenom_rows):
        with suppress(*UNREADABLE):
            rows = read(tiff, key)
            if rows and 0 < rows <= key.imagelength:
                return rows
    return None


def channel_names(tiff: Any, key: Any) -> tuple[str, ...]:
    """Find the channels' names, in OME's description or ImageJ's labels."""
    with suppress(*UNREADABLE):
        if tiff.is_ome:
            channels = _ome_pixels(tiff, key).iterfind("{*}Channel")
            return tuple(channel.attrib["Name"] for channel in channels)
        return tuple(map(str, tiff.imagej_metadata["Labels"][: tiff.imagej_metadata["channels"]]))
    return ()


def require_measured(key: Any) -> None:
    """Refuse a picture that only illustrates what the instrument measured."""
    if PARK_HEIGHTS_TAG in key.tags:
        raise InputError(f"is a Park AFM file, whose picture is only a preview. {GWYDDION}")


def _fei(tiff: Any, key: Any) -> Sizes:
    scanned_width = tiff.fei_metadata.get("Image", {}).get("ResolutionX", key.imagewidth)
    if scanned_width != key.imagewidth:  # a picture that was resized keeps stale tags
        return UNKNOWN
    scan = tiff.fei_metadata["Scan"]
    down = in_metres(float(scan["PixelHeight"]), "m")
    across = in_metres(float(scan["PixelWidth"]), "m")
    return None, down, across


def _fei_rows(tiff: Any, key: Any) -> int | None:
    scanned = tiff.fei_metadata["Image"]
    return int(scanned["ResolutionY"]) if scanned["ResolutionX"] == key.imagewidth else None


def _zeiss(tiff: Any, key: Any) -> Sizes:
    tags = tiff.sem_metadata
    if "ap_image_pixel_size" in tags:
        _, value, unit = tags["ap_image_pixel_size"]
    else:  # the older tag is for a picture 1024 wide
        _, value, unit = tags["ap_pixel_size"]
        value *= 1024 / key.imagewidth
    return None, in_metres(value, unit), in_metres(value, unit)


def _tescan_record(key: Any) -> Record:
    text = key.tags[TESCAN_TAG].value.decode("latin-1")
    return tescan_record(text, (key.imagelength, key.imagewidth))


def _tescan(tiff: Any, key: Any) -> Sizes:
    down, across = _tescan_record(key).pixel_size or (None, None)
    return None, down, across


def _tescan_rows(tiff: Any, key: Any) -> int | None:
    return _tescan_record(key).texture_rows


def _phenom(tiff: Any, key: Any) -> Sizes:
    record = _xml(key.tags[PHENOM_TAG].value)
    lengths = (record.find("pixelHeight"), record.find("pixelWidth"))
    down, across = (in_metres(float(length.text), length.get("unit")) for length in lengths)
    return None, down, across


def _phenom_rows(tiff: Any, key: Any) -> int | None:
    bar = int(_xml(key.tags[PHENOM_TAG].value).findtext("databarHeight"))
    return int(key.imagelength) - bar if bar else None


def _olympus(tiff: Any, key: Any) -> Sizes:
    record = key.tags[OLYMPUS_TAG].value
    if record["pixelsizex"] == 1:  # never calibrated
        return UNKNOWN
    return None, in_metres(record["pixelsizey"], "m"), in_metres(record["pixelsizex"], "m")


def _gatan(tiff: Any, key: Any) -> Sizes:
    """A diffraction pattern's unit is 1/nm, which is no length."""
    deep, down, across = (
        in_metres(key.tags.valueof(scale, 0), key.tags.valueof(unit, ""))
        for scale, unit in GATAN_TAGS
    )
    return deep, down, across


def _ome(tiff: Any, key: Any) -> Sizes:
    if not tiff.is_ome:
        return UNKNOWN
    pixels = _ome_pixels(tiff, key)
    deep, down, across = (
        in_metres(float(pixels.get(name, 0)), pixels.get(f"{name}Unit", "um"))
        for name in ("PhysicalSizeZ", "PhysicalSizeY", "PhysicalSizeX")
    )
    return deep, down, across


def _ome_pixels(tiff: Any, key: Any) -> Any:
    """The file may describe an overview or a label before the picture."""
    shape = (key.imagelength, key.imagewidth)
    return next(
        pixels
        for pixels in _xml(tiff.ome_metadata).iterfind(".//{*}Pixels")
        if (int(pixels.attrib["SizeY"]), int(pixels.attrib["SizeX"])) == shape
    )


def _xml(text: str) -> Any:
    from xml.etree import ElementTree

    return ElementTree.fromstring(text)
