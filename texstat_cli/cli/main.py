"""The `texstat` command, and its exit statuses."""

import ctypes
import gc
import importlib
import io
import os
import pkgutil
import signal
import sys
import warnings
from typing import Any

import click

from texstat_cli import __version__
from texstat_cli.cli import commands
from texstat_cli.cli.help import examples
from texstat_cli.errors import TexstatError
from texstat_cli.report.text import visible

WRONG_CALL = 2
# As a shell reports them: 128 plus the number of the signal.
INTERRUPTED = 130
CLOSED_PIPE = 141
TERMINATED = 143

LIBRARY_THREADS = (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)
# From malloc.h.
TRIM_THRESHOLD = -1
MMAP_THRESHOLD = -3

COMMAND_NAMES = [module.name for module in pkgutil.iter_modules(commands.__path__)]


def _command(name: str) -> Any:
    return getattr(importlib.import_module(f"{commands.__name__}.{name}"), name)


def _print_schema(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if not wanted:
        return
    from texstat_cli.report.data import to_json
    from texstat_cli.report.schema import results_schema

    modules = (f"texstat_cli.batch.commands.{name}" for name in COMMAND_NAMES)
    layouts = [importlib.import_module(module).LAYOUT for module in modules]
    click.echo(to_json(results_schema(layouts), 1))
    context.exit()


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """Catch a closed pipe. Click would exit with 1, which means that an image failed."""
        try:
            status = super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return CLOSED_PIPE
        return status


@click.group(
    cls=_Group,
    commands=[_command(name) for name in COMMAND_NAMES],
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
    """Run a command line."""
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
    except click.Abort, KeyboardInterrupt:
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
    """Prepare the process, run `main`, and exit with its status. This is the entry point."""
    # The work is shared among the cores already, and libraries' own threads would compete with it.
    os.environ.update(dict.fromkeys(LIBRARY_THREADS, "1"))
    _prepare_streams()
    warnings.filterwarnings("ignore", module="PIL")  # of damaged tags, which are not used
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(TERMINATED))
    _keep_freed_memory()
    # Start-up makes many objects and no garbage, and a run's arrays are freed by their counts.
    gc.set_threshold(100_000)
    status = main()
    gc.freeze()
    sys.exit(status)


def _prepare_streams() -> None:
    """Stand in for streams that were closed at the start, and let any file name be printed."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _keep_freed_memory() -> None:
    """Stop glibc from handing back each band's buffers: faulting them in again costs a fifth."""
    if sys.platform != "linux":
        return
    tune = getattr(ctypes.CDLL(None), "mallopt", None)
    if tune is not None:
        tune(MMAP_THRESHOLD, 32 << 20)
        tune(TRIM_THRESHOLD, 64 << 20)
