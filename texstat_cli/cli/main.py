"""The `texstat` command, and its exit statuses."""

from __future__ import annotations

import ctypes
import gc
import io
import os
import signal
import sys
from typing import Any

import click

from texstat_cli import __version__
from texstat_cli.cli.assess import assess
from texstat_cli.cli.correct import correct
from texstat_cli.cli.curve import curve
from texstat_cli.cli.help import examples
from texstat_cli.cli.scan import scan
from texstat_cli.cli.synth import synth
from texstat_cli.errors import TexstatError
from texstat_cli.report.text import visible

WRONG_CALL, INTERRUPTED, CLOSED_PIPE, TERMINATED = 2, 130, 141, 143
LIBRARY_THREADS = (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)
TRIM_THRESHOLD, MMAP_THRESHOLD = -1, -3  # from malloc.h


def _print_schema(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        from texstat_cli.report.data import to_json
        from texstat_cli.report.schema import results_schema

        click.echo(to_json(results_schema(), 1))
        context.exit()


class Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """Click would exit with 1 when a pipe closes, and that means a failed image."""
        try:
            status = super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return CLOSED_PIPE
        return status


@click.group(
    cls=Group,
    commands=[assess, curve, scan, correct, synth],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=examples(
        "assess micrographs", "scan weld.tif --out maps --plot", "correct shaded.tif --out flat"
    ),
)
@click.option(
    "--schema",
    is_flag=True,
    expose_value=False,
    callback=_print_schema,
    help="Print the JSON Schema of the results.",
)
@click.version_option(__version__, prog_name="texstat", message="%(prog)s %(version)s")
def texstat() -> None:
    """Is this micrograph statistically uniform, and large enough to measure?"""


def main(arguments: list[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    try:
        status = texstat.main(arguments, "texstat", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return WRONG_CALL
    except click.ClickException as error:
        return _refuse(error.format_message())
    except TexstatError as error:
        return _refuse(str(error))
    except MemoryError:
        return _refuse("There is not enough memory for that.")
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except OSError as error:
        return _refuse(f"{error.filename or 'standard output'}: {error.strerror}.")
    except Exception as error:  # Python would exit with 1, which means that an image failed
        return _refuse(f"met a fault ({type(error).__name__}: {error}). Please report it.")
    return int(status)


def _refuse(message: str) -> int:
    print(f"texstat: {visible(message)}", file=sys.stderr)
    return WRONG_CALL


def run() -> None:
    """The entry point: prepare the process, then `main`."""
    # The work is shared among the cores already, and libraries' own threads would compete with it.
    os.environ.update(dict.fromkeys(LIBRARY_THREADS, "1"))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(TERMINATED))
    _keep_freed_memory()
    # Start-up makes many objects and no garbage, and a run's arrays are freed by their counts.
    gc.set_threshold(100_000)
    status = main()
    gc.freeze()
    sys.exit(status)


def _keep_freed_memory() -> None:
    """By default glibc hands each band's buffers back to the system, and faulting them in again costs a fifth."""
    if sys.platform == "linux" and (tune := getattr(ctypes.CDLL(None), "mallopt", None)):
        tune(MMAP_THRESHOLD, 32 << 20)
        tune(TRIM_THRESHOLD, 64 << 20)
