"""A folder of pictures, each beside its segmentation."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Pixels
from texstat_cli.errors import InputError, about
from texstat_cli.io import masks
from texstat_cli.io.discover import OWN_OUTPUT
from texstat_cli.io.formats import is_image
from texstat_cli.io.read import open_pictures
from texstat_cli.settings.reading import ReadSettings

SUFFIX = ".segmentation"


def read_examples(
    folder: Path, settings: ReadSettings, files: ExitStack
) -> Iterator[tuple[str, Field, Pixels]]:
    """Give each example's path, field and labels. They can be read until `files` is closed."""
    settings = replace(settings, crop=None, slices=False)
    for path, segmentation in example_pairs(folder):
        with about(f"the example {path}"):
            field = next(iter(files.enter_context(open_pictures(path, settings)).values()))().field
            labels = masks.read_labels(segmentation, files, "segmentation")
            yield str(path), field, masks.fitted(labels, field, "segmentation")


def example_pairs(folder: Path) -> list[tuple[Path, Path]]:
    """Pair each picture with its NAME.segmentation.tif, or refuse one that has no partner."""
    if not folder.is_dir():
        raise InputError(f"the examples {folder} are not a folder.")
    paths = sorted(path for path in folder.iterdir() if is_image(path.name) and path.name[0] != ".")
    labels = {path.stem.removesuffix(SUFFIX): path for path in paths if path.stem.endswith(SUFFIX)}
    pairs = []
    for path in paths:
        if path.stem.endswith(SUFFIX) or OWN_OUTPUT.search(path.name):
            continue
        partner = labels.pop(path.name, None) or labels.pop(path.stem, None)
        if partner is None:
            raise InputError(f"the example {path} has no {path.stem}{SUFFIX}.tif beside it.")
        pairs.append((path, partner))
    for name, path in labels.items():
        raise InputError(f"the example {path} has no picture beside it. Copy {name} there.")
    if not pairs:
        raise InputError(f"{folder} has no examples: pictures, each beside its NAME{SUFFIX}.tif.")
    return pairs
