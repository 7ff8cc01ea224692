"""`synth`: make images, and write each with its truth."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import numpy as np

from texstat_cli.batch.job import head
from texstat_cli.batch.task import Delivery, Desk
from texstat_cli.engine.arrays import MOST_CLIPPED, Array
from texstat_cli.engine.field import Field
from texstat_cli.io.discover import Input
from texstat_cli.io.write import write_npy, write_png, write_tiff
from texstat_cli.methods.synth.compose import synthesise
from texstat_cli.models import SynthSettings
from texstat_cli.report.data import SCHEMA, to_json
from texstat_cli.report.outcome import Outcome
from texstat_cli.report.views.synth import describe
from texstat_cli.results import plain

WRITERS: dict[str, Callable[[Path, Array], None]] = {
    "tif": write_tiff,
    "png": write_png,
    "npy": write_npy,
}
TRUTH_SUFFIXES = (
    ".truth.json",
    *(f".truth.{name}.{kind}" for name in ("trend", "anomalies") for kind in ("tif", "npy")),
)


def make(settings: SynthSettings, index: int, stem: str, kind: str, delivery: Delivery) -> Outcome:
    result = synthesise(settings, index)
    item = Input(str(Path(delivery.out or "", f"{stem}.{kind}")), f"{stem}.{kind}")
    desk, map_kind = Desk(item, item.name, stem, delivery), "npy" if kind == "npy" else "tif"
    desk.write("image", f".{kind}", lambda path: WRITERS[kind](path, result.image))
    desk.write_text(
        "truth", ".truth.json", lambda: to_json({"schema": SCHEMA, **plain(result.truth)}, 2) + "\n"
    )
    if (trend := result.trend) is not None:
        desk.write("trend", f".truth.trend.{map_kind}", lambda path: WRITERS[map_kind](path, trend))
    if (anomalies := result.anomalies) is not None:
        desk.write(
            "anomalies",
            f".truth.anomalies.{map_kind}",
            lambda path: WRITERS[map_kind](path, anomalies * np.uint8(255)),
        )
    if delivery.plot:
        from texstat_cli.report.plots.figures import synth_figure

        desk.plot("truth", synth_figure(Field(result.image), item.name))
    if result.truth.clipped > MOST_CLIPPED:
        desk.warnings.append(
            f"{result.truth.clipped:.1%} of the pixels were clipped. Lower --contrast, or use --dtype float32."
        )
    record = head(item) | {
        "shape": list(settings.shape),
        "warnings": desk.warnings,
        "outputs": desk.written,
        "truth": plain(result.truth),
    }
    return Outcome(item.name, record, describe(result.truth))
