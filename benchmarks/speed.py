"""Every command and function, as a ratio to reading the file and taking its variance. Needs Linux or macOS."""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tifffile

import texstat_cli as texstat
from benchmarks.pages import machine, publish

SIDES = (256, 2048, 8192)
FOLDER_FILES, FOLDER_SIDE = 100, 512
FLOOR = "import sys, tifffile\nfor path in sys.argv[1:]: tifffile.imread(path).var()"
# A child inherits its parent's peak, so a small process stands between.
LAUNCH = """import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(status, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
OUT = "--out out --overwrite"
# The input, then the options.
COMMANDS = (
    ("plain", "curve"),
    ("plain", "curve --sampling disjoint"),
    ("plain", "curve --sampling random"),
    ("plain", "curve --predict"),
    ("plain", "assess"),
    ("plain", "assess --mask mask.tif"),
    ("plain", "assess --threshold otsu"),
    ("plain", "assess --diagnose"),
    ("plain", f"assess --plot {OUT}"),
    ("plain", "assess --report report.html"),
    ("lzw", "assess"),
    ("labels", "assess"),
    ("volume", "assess"),
    ("plain", "scan"),
    ("plain", f"scan {OUT}"),
    ("plain", "scan --reference good.json"),
    ("plain", "scan --method borrowed"),
    ("plain", "scan --method local --stride 11"),
    ("shaded", f"correct {OUT}"),
    ("shaded", f"correct --shared {OUT}"),
    ("shaded", f"correct --method local {OUT}"),
)
FUNCTIONS: dict[str, tuple[str, Callable[[np.ndarray], object]]] = {
    "curve": ("plain", texstat.curve),
    "assess": ("plain", texstat.assess),
    "scan": ("plain", texstat.scan),
    "make_reference": ("plain", lambda image: texstat.make_reference([image])),
    "correct": ("shaded", texstat.correct),
    "shared_field": ("shaded", lambda image: texstat.shared_field([image])),
    'synth("gaussian")': ("plain", lambda image: texstat.synth("gaussian", image.shape)),
}


def images(side: int, seed: int) -> dict[str, np.ndarray]:
    """Sixteen-bit, with as many pixels in each."""
    options = {"dtype": "uint16", "seed": seed, "covariance": "matern", "length": 3}
    plain = texstat.synth("gaussian", side, **options).image
    return {
        "plain": plain,
        "lzw": plain,
        "labels": np.digitize(plain, [31000, 35000]).astype(np.uint8),
        "volume": texstat.synth(
            "autoregressive", (round(side ** (2 / 3)),) * 3, dtype="uint16", seed=seed
        ).image,
        "shaded": (plain * np.linspace(0.7, 1.1, side, dtype=np.float32)).astype(np.uint16),
    }


def write_inputs(folder: Path, side: int, copies: int) -> None:
    for seed in range(copies):
        for name, pixels in images(side, seed).items():
            (folder / name).mkdir(exist_ok=True)
            options = {"compression": "lzw" if name == "lzw" else None, "photometric": "minisblack"}
            tifffile.imwrite(folder / name / f"{seed}.tif", pixels, **options)
    tifffile.imwrite(
        folder / "mask.tif",
        (np.hypot(*np.ogrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]) < 0.95).astype(np.uint8),
    )
    texstat.save_reference(
        texstat.make_reference([images(512, seed)["plain"] for seed in (900, 901)]),
        folder / "good.json",
    )


def process(folder: Path, *words: str) -> tuple[float, float]:
    """The best time in seconds, of up to three runs, and the peak of the largest process in MiB."""
    runs: list[tuple[float, float]] = []
    while len(runs) < 3 and sum(seconds for seconds, _ in runs) < 1.2:
        status, seconds, peak = subprocess.check_output(
            [sys.executable, "-c", LAUNCH, sys.executable, *words], cwd=folder
        ).split()
        if int(status) > 1:
            raise SystemExit(f"{words} failed")
        runs.append((float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10)))
    return min(runs)


def commands(folder: Path) -> list[str]:
    floors = {
        name: process(folder, "-c", FLOOR, *map(str, (folder / name).iterdir()))[0]
        for name in dict(COMMANDS)
    }
    measured = (
        (floors[name], *process(folder, "-m", "texstat_cli", *words.split(), name))
        for name, words in COMMANDS
    )
    return [
        f"{floors['plain']:.2f} s",
        *(f"{seconds / floor:.1f}× ({peak:.0f})" for floor, seconds, peak in measured),
    ]


def functions(folder: Path) -> list[str]:
    def best(call: Callable[[], object]) -> float:
        start = time.perf_counter()
        call()
        first = time.perf_counter() - start
        return first if first > 1 else min(timeit.repeat(call, number=1, repeat=3))

    floor = best(lambda: tifffile.imread(folder / "plain/0.tif").var())
    times = (
        best(lambda n=name, f=function: f(tifffile.imread(folder / n / "0.tif")))
        for name, function in FUNCTIONS.values()
    )
    return [f"{1000 * floor:.1f} ms", *(f"{seconds / floor:.1f}×" for seconds in times)]


def main() -> None:
    by_command, by_function = [], []
    for side, copies in (*((side, 1) for side in SIDES), (FOLDER_SIDE, FOLDER_FILES)):
        with tempfile.TemporaryDirectory() as scratch:
            write_inputs(Path(scratch), side, copies)
            by_command.append(commands(Path(scratch)))
            by_function += [functions(Path(scratch))] if copies == 1 else []
    sizes = [f"{side}²" for side in SIDES]
    names = [
        f"`{words.replace(OUT, '--out')}`" + ("" if name in ("plain", "shaded") else f", {name}")
        for name, words in COMMANDS
    ]
    header = ["Command", *sizes, f"{FOLDER_FILES} of {FOLDER_SIDE}²"]
    publish(
        "benchmarks.md",
        "commands",
        header,
        zip(["The floor", *names], *by_command, strict=True),
        machine(),
    )
    names = [f"`{name}`" for name in FUNCTIONS]
    publish(
        "benchmarks.md",
        "functions",
        ["Function", *sizes],
        zip(["The floor", *names], *by_function, strict=True),
    )


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    main()
