"""What users keep between runs: versioned JSON, never a pickle."""

import base64
import json
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from texstat_cli.errors import SettingsError
from texstat_cli.io.write import write_text
from texstat_cli.results import plain
from texstat_cli.results.correct import Shading
from texstat_cli.results.scan import Memory, Mixture, Peaks, Reference
from texstat_cli.settings.scan import ScanSettings

SHADING = "texstat shading field"
SHADING_VERSION = 1
REFERENCE = "texstat reference"
REFERENCE_VERSION = 3
# Brightness and eight traits of structure; in colour, two more.
TRAIT_COUNTS = (9, 11)


def save_field(shading: Shading, path: str | Path) -> None:
    """Keep a shading for later images.

    Parameters
    ----------
    shading
        From `shared_field`.
    path
        The .json file to write.
    """
    _save(Path(path), SHADING, SHADING_VERSION, plain(shading))


def load_field(path: str | Path) -> Shading:
    """Read a shading written by `save_field` or `--save-field`.

    Parameters
    ----------
    path
        The .json file.

    Returns
    -------
    Shading
        Pass it to `correct`.

    Raises
    ------
    TexstatError
        If the file is missing, damaged, of another kind, or from a later texstat.
    """

    def build(content: dict[str, Any]) -> Shading:
        offset = np.array(content["offset"], float)
        gain = np.array(content["gain"], float)
        shape = tuple(map(int, content["shape"]))
        if (
            offset.shape != gain.shape
            or gain.ndim != len(shape)
            or not (np.isfinite(offset + gain).all() and gain.min() > 0)
        ):
            raise ValueError("its offset and gain do not make a field")
        return Shading(offset, gain, shape, str(content["dtype"]))

    return _load(Path(path), SHADING, SHADING_VERSION, build)


def save_reference(reference: Reference, path: str | Path) -> None:
    """Keep a reference, for `scan` to compare later images with.

    Parameters
    ----------
    reference
        From `make_reference` or `load_reference`.
    path
        The .json file to write. It holds pixels of the good images.
    """
    content = plain(reference) | {"pixels": base64.b64encode(reference.pixels).decode()}
    if reference.memory:
        points = zlib.compress(reference.memory.points.astype("<f2").tobytes())
        content["memory"]["points"] = base64.b64encode(points).decode()
    _save(Path(path), REFERENCE, REFERENCE_VERSION, content)


def load_reference(path: str | Path) -> Reference:
    """Read a reference written by `save_reference` or `--save-reference`, in any version.

    Parameters
    ----------
    path
        The .json file.

    Returns
    -------
    Reference
        Pass it to `scan`.

    Raises
    ------
    TexstatError
        If the file is missing, damaged, of another kind, or from a later texstat.
    """

    def build(content: dict[str, Any]) -> Reference:
        # Version 1 kept no pixels, and version 2 no memory. The rest means what it did.
        content = ({"pixels": "", "memory": None} if content["version"] < 3 else {}) | content
        traits, between, within = (
            _numbers(content[key]) for key in ("traits", "between", "within")
        )
        if (
            not len(traits) == len(between) == len(within) in TRAIT_COUNTS
            or min(_numbers([content["images"], content["area"]])) < 1
            or min(between + within) < 0
        ):
            raise ValueError("its traits do not go together")
        ScanSettings(**content["detector"])
        mixture = content["mixture"]
        size = content["pixel_size"]
        scales = [*(size or ()), *(mixture["variances"] + mixture["weights"] if mixture else ())]
        if min(_numbers(scales), default=1) <= 0:
            raise ValueError("a size or a variance is not positive")
        return Reference(
            images=int(content["images"]),
            dtype=str(content["dtype"]),
            pixel_size=size and _numbers(size),
            detector=content["detector"],
            traits=traits,
            between=between,
            within=within,
            area=float(content["area"]),
            peaks={name: _peaks(peaks) for name, peaks in dict(content["peaks"]).items()},
            mixture=mixture
            and Mixture(
                *np.array([_numbers(mixture[key]) for key in ("weights", "means", "variances")])
            ),
            pixels=_archive(content["pixels"]),
            memory=content["memory"] and _memory(content["memory"]),
        )

    return _load(Path(path), REFERENCE, REFERENCE_VERSION, build)


def _peaks(content: dict[str, Any]) -> Peaks:
    return Peaks(_numbers(content["heights"]), *_numbers([content["area"]]))


def _memory(content: dict[str, Any]) -> Memory:
    units = _numbers(content["units"])
    points = np.frombuffer(zlib.decompress(base64.b64decode(content["points"])), "<f2")
    held_out = tuple(map(_peaks, content["held_out"]))
    heights = [height for peaks in held_out for height in peaks.heights]
    (stretch,) = _numbers([content["stretch"]])
    area = sum(peaks.area for peaks in held_out)
    if min(*units, *heights, stretch, area, points.size) <= 0 or not np.isfinite(points).all():
        raise ValueError("its memory has no scale")
    return Memory(
        points.reshape(-1, len(units) + 1),
        units,
        stretch,
        bool(content["is_plain"]),
        held_out,
    )


def _archive(text: str) -> bytes:
    archive = base64.b64decode(text, validate=True)
    if archive:
        from texstat_cli.methods.scan.reference.pixels import unpacked

        unpacked(archive)
    return archive


def _numbers(values: list[Any]) -> tuple[float, ...]:
    numbers = tuple(map(float, values))
    if not np.isfinite(numbers).all():
        raise ValueError("a number is not finite")
    return numbers


def _save(path: Path, kind: str, version: int, content: dict[str, Any]) -> None:
    write_text(
        path, json.dumps({"format": kind, "version": version, **content}, allow_nan=False) + "\n"
    )


def _load[Document](
    path: Path, kind: str, version: int, build: Callable[[dict[str, Any]], Document]
) -> Document:
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise SettingsError(f"{path}: cannot be opened: {error.strerror}.") from error
    except ValueError as error:
        raise SettingsError(f"{path}: is not a {kind}, or is cut short.") from error
    if not isinstance(content, dict) or content.get("format") != kind:
        raise SettingsError(f"{path}: is not a {kind}.")
    if content.get("version") not in range(1, version + 1):
        raise SettingsError(
            f"{path}: has format version {content.get('version')}, and this texstat reads up to "
            f"{version}. Upgrade texstat."
        )
    try:
        return build(content)
    except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise SettingsError(f"{path}: is a damaged {kind} ({error}).") from error
