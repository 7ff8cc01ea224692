"""`synth` to files: each image, with its truth beside it."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NoReturn

import numpy as np

from texstat_cli.batch import guard
from texstat_cli.batch.job import empty_record
from texstat_cli.batch.names import OutputNames
from texstat_cli.batch.outputs import Outputs, Wanted
from texstat_cli.batch.run import Workers, run_all
from texstat_cli.engine.arrays import MOST_CLIPPED, Array
from texstat_cli.engine.machine import cores
from texstat_cli.errors import SettingsError
from texstat_cli.io.discover import Input
from texstat_cli.io.write import write_npy, write_png, write_tiff
from texstat_cli.methods.synth.compose import synthesise
from texstat_cli.report.data import SCHEMA, to_json
from texstat_cli.report.deliver import deliver
from texstat_cli.report.outcome import Layout, Outcome, Run
from texstat_cli.report.views import synth as view
from texstat_cli.results import plain
from texstat_cli.results.synth import SynthResult
from texstat_cli.settings.batch import OutputSettings
from texstat_cli.settings.option import require
from texstat_cli.settings.synth import FileType, SynthBatchSettings, SynthSettings

WRITERS: dict[str, Callable[[Path, Array], None]] = {
    "tif": write_tiff,
    "png": write_png,
    "npy": write_npy,
}
LAYOUT = Layout(
    command="synth",
    title="Test textures",
    columns=view.COLUMNS,
    suffixes=(
        ".truth.json",
        *(f".truth.{name}.{kind}" for name in ("trend", "anomalies") for kind in ("tif", "npy")),
    ),
    result=SynthResult,
)


def run(settings: SynthSettings, files: SynthBatchSettings, output: OutputSettings) -> int:
    """Make and write the images, and return the exit status."""
    if not output.out:
        raise SettingsError("synth needs --out, the folder for the images.")
    file_type = _file_type(settings, files)
    name = files.name or settings.texture.model
    stems = _stems(name, files.count)
    wanted = Wanted(out=output.out, plot=output.plot_format if output.plot else None)
    calls = [(settings, index, stem, file_type, wanted) for index, stem in enumerate(stems)]
    workers = Workers(min(files.count, output.jobs or cores()), out=output.out)
    with guard.locked(output.out, LAYOUT.command, name):
        truth_suffixes = (*LAYOUT.suffixes, f".truth.{wanted.plot}")
        truths = dict(OutputNames(output.out, stems, truth_suffixes).existing())
        images = dict(OutputNames(output.out, stems, [f".{file_type}"]).existing())
        if not output.overwrite:
            guard.refuse_replacing([*images, *truths])
        for path, stem in truths.items():
            if path.name.startswith(stem):  # it would pass for the truth of the new image
                path.unlink()
        with closing(run_all(_write_image, calls, workers, _out_of_memory)) as made:
            started = Run(layout=LAYOUT, settings=plain(settings), inputs=files.count)
            return deliver(started, ([outcome] for outcome in made), output)


def _file_type(settings: SynthSettings, files: SynthBatchSettings) -> FileType:
    ndim = len(settings.shape)
    if ndim == 1:
        require(files.type in (None, "npy"), "A series is written as npy.")
        return "npy"
    if files.type == "png":
        require(ndim == 2 and settings.dtype != "float32", "A PNG holds one image of integers.")
    return files.type or "tif"


def _stems(name: str, count: int) -> list[str]:
    if count == 1:
        return [name]
    digits = max(3, len(str(count - 1)))
    return [f"{name}_{index:0{digits}d}" for index in range(count)]


def _out_of_memory(call: object, why: str) -> NoReturn:
    raise MemoryError


def _write_image(
    settings: SynthSettings, index: int, stem: str, file_type: FileType, wanted: Wanted
) -> Outcome:
    result = synthesise(settings, index)
    name = f"{stem}.{file_type}"
    item = Input(str(Path(wanted.out or "", name)), name)
    outputs = Outputs(item=item, name=name, stem=stem, wanted=wanted)
    outputs.write("image", f".{file_type}", lambda path: WRITERS[file_type](path, result.image))
    _write_truth(result, outputs, as_npy=file_type == "npy")
    if wanted.plot:
        from texstat_cli.report.sheets.synth import synth_sheet

        outputs.show("truth", synth_sheet(result))
    if result.truth.clipped > MOST_CLIPPED:
        outputs.warnings.append(
            f"{result.truth.clipped:.1%} of the pixels were clipped. "
            "Lower --contrast, or use --dtype float32."
        )
    record = empty_record(item) | {
        "shape": list(settings.shape),
        "warnings": outputs.warnings,
        "outputs": outputs.written,
        **plain(result),
    }
    return Outcome(name, record, view.describe(result.truth))


def _write_truth(result: SynthResult, outputs: Outputs, *, as_npy: bool) -> None:
    truth = {"schema": SCHEMA, **plain(result.truth)}
    outputs.write_text("truth", ".truth.json", lambda: to_json(truth, 2) + "\n")
    if result.trend is not None:
        outputs.write_map("trend", result.trend, None, ".truth", as_npy=as_npy)
    if result.anomalies is not None:
        outputs.write_map(
            "anomalies", result.anomalies * np.uint8(255), None, ".truth", as_npy=as_npy
        )
