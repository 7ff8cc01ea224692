"""Time every command and function, against reading the file and taking its variance.

It needs Linux or macOS.
"""

import functools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tifffile

import texstat_cli as texstat
from benchmarks.inputs import Inputs
from benchmarks.pages import Page, machine
from texstat_cli.engine.arrays import Array

FLOOR = """import sys, numpy, tifffile
for path in sys.argv[1:]:
    (numpy.load if path.endswith(".npy") else tifffile.imread)(path).var()"""
# A child inherits its parent's peak, so a small process stands between.
LAUNCH = """import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
seconds = time.perf_counter() - start
print(status, seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
# A run is repeated, for its best time, until it has had this many turns or seconds.
MOST_RUNS = 3
ENOUGH_SECONDS = 0.5


@dataclass(frozen=True)
class Size:
    """One column: so many files of this side. The largest has time for the main commands only."""

    side: int
    copies: int = 1
    main_only: bool = False

    def __str__(self) -> str:
        return f"{self.side}²" if self.copies == 1 else f"{self.copies} of {self.side}²"


class Command(NamedTuple):
    """One row: a command's words, and the kinds of input that follow them."""

    words: str
    kinds: str = "plain"
    main: bool = False


class Function(NamedTuple):
    """One row: a call as it is shown, the kinds of its arrays, and the call itself."""

    shown: str
    kinds: str
    call: Callable[..., object]


class Timing(NamedTuple):
    """A process's time, and the peak memory of the largest in its family."""

    seconds: float
    mebibytes: float


SIZES = (Size(256), Size(4096), Size(8192, main_only=True), Size(512, copies=40))
QUICK_SIZES = (Size(256),)
COMMANDS = (
    Command("curve", main=True),
    Command("curve --sampling disjoint"),
    Command("curve --sampling random"),
    Command("curve --predict", main=True),
    Command("assess", main=True),
    Command("assess", "lzw"),
    Command("assess", "colour"),
    Command("assess", "shaded"),
    Command("assess", "mounted"),
    Command("assess", "labels"),
    Command("assess", "volume"),
    Command("assess --stack", "slices"),
    Command("assess", "series"),
    Command("assess --mask mask.tif"),
    Command("assess --diagnose"),
    Command("assess --plot --out out"),
    Command("assess --report report.html"),
    Command("assess --threshold otsu", "porous"),
    Command("assess --threshold auto", "porous"),
    Command("assess --threshold auto", "colour"),
    Command("assess --threshold auto --profile y", "porous"),
    Command("compare --threshold auto", "porous porous-b"),
    Command("scan", main=True),
    Command("scan", "colour"),
    Command("scan", "series"),
    Command("scan --out out"),
    Command("scan --reference good.json"),
    Command("scan --method borrowed"),
    Command("scan --method local --stride 11"),
    Command("correct --out out", "shaded", main=True),
    Command("correct --out out", "colour"),
    Command("correct --shared --out out", "shaded"),
    Command("correct --tiles --out out", "mosaic"),
    Command("correct --method local --out out", "shaded", main=True),
)
FUNCTIONS = (
    Function("curve", "plain", texstat.curve),
    *(Function("assess", kind, texstat.assess) for kind in ("plain", "colour", "shaded")),
    *(Function("assess", kind, texstat.assess) for kind in ("mounted", "labels", "volume")),
    Function(
        'assess(threshold="auto")', "porous", functools.partial(texstat.assess, threshold="auto")
    ),
    Function('assess(profile="y")', "labels", functools.partial(texstat.assess, profile="y")),
    Function(
        'compare(threshold="auto")',
        "porous porous-b",
        functools.partial(texstat.compare, threshold="auto"),
    ),
    Function("scan", "plain", texstat.scan),
    Function("scan", "series", texstat.scan),
    Function("make_reference", "plain", lambda image: texstat.make_reference([image])),
    Function("correct", "shaded", texstat.correct),
    Function("correct(tiles=True)", "mosaic", functools.partial(texstat.correct, tiles=True)),
    Function("shared_field", "shaded", lambda image: texstat.shared_field([image])),
    Function('synth("gaussian")', "plain", lambda image: texstat.synth("gaussian", image.shape)),
)


def time_process(folder: Path, *words: str) -> Timing:
    """Run Python with these words in a folder, and keep its best time."""
    runs: list[Timing] = []
    while len(runs) < MOST_RUNS and sum(run.seconds for run in runs) < ENOUGH_SECONDS:
        launch = [sys.executable, "-c", LAUNCH, sys.executable, *words]
        status, seconds, peak = subprocess.check_output(launch, cwd=folder).split()
        if int(status) not in (0, 1):
            raise SystemExit(f"{words} failed")
        per_mebibyte = 2**20 if sys.platform == "darwin" else 2**10
        runs.append(Timing(float(seconds), int(peak) / per_mebibyte))
    return min(runs)


def time_call(call: Callable[[], object]) -> float:
    """Call a function at least twice, as the first call may import, and keep its best time."""
    runs: list[float] = []
    while len(runs) < MOST_RUNS and sum(runs[1:]) < ENOUGH_SECONDS:
        start = time.perf_counter()
        call()
        runs.append(time.perf_counter() - start)
    return min(runs)


def command_column(inputs: Inputs, size: Size) -> list[str]:
    """Time the floor in seconds, then each command against the floor of its own files."""

    @functools.cache
    def floor(kinds: str) -> float:
        paths = [str(path) for kind in kinds.split() for path in inputs.paths(kind)]
        # Twice, as one slow run just after the files were written would flatter every command.
        return min(time_process(inputs.folder, "-c", FLOOR, *paths) for _ in range(2)).seconds

    def cell(command: Command) -> str:
        if (size.main_only and not command.main) or (size.copies > 1 and command.kinds == "slices"):
            return ""
        least = floor(command.kinds)
        words = [*command.words.split(), "--overwrite", "--no-config", *command.kinds.split()]
        timing = time_process(inputs.folder, "-m", "texstat_cli", *words)
        return f"{timing.seconds / least:.1f}× ({timing.mebibytes:.0f})"

    return [f"{floor('plain'):.2f} s", *map(cell, COMMANDS)]


def function_column(inputs: Inputs) -> list[str]:
    """Time the floor in milliseconds, then each function against the floor of its own files."""

    def read(kinds: str) -> list[Array]:
        paths = [inputs.paths(kind)[0] for kind in kinds.split()]
        return [np.load(path) if path.suffix == ".npy" else tifffile.imread(path) for path in paths]

    def floor(kinds: str) -> float:
        return time_call(lambda: [array.var() for array in read(kinds)])

    def cell(function: Function) -> str:
        seconds = time_call(lambda: function.call(*read(function.kinds)))
        return f"{seconds / floor(function.kinds):.1f}×"

    return [f"{1000 * floor('plain'):.1f} ms", *map(cell, FUNCTIONS)]


def main() -> None:
    """Measure both tables of speed, and publish them."""
    page = Page.from_command_line("benchmarks.md", __doc__)
    commands = {}
    functions = {}
    for size in QUICK_SIZES if page.quick else SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            inputs = Inputs(Path(scratch), size.side, size.copies)
            commands[str(size)] = command_column(inputs, size)
            if size.copies == 1 and not size.main_only:
                functions[str(size)] = function_column(inputs)
    names = [(row.words.replace("--out out", "--out"), row.kinds) for row in COMMANDS]
    page.publish("commands", ["Command", "Input", *commands], _rows(names, commands), machine())
    names = [(row.shown, row.kinds) for row in FUNCTIONS]
    page.publish("functions", ["Function", "Input", *functions], _rows(names, functions))


def _rows(names: list[tuple[str, str]], columns: dict[str, list[str]]) -> list[list[str]]:
    starts = [["The floor", "plain"], *([f"`{name}`", kinds.split()[0]] for name, kinds in names)]
    return [[*start, *cells] for start, *cells in zip(starts, *columns.values(), strict=True)]


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    main()
